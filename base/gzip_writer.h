// Streaming gzip compression by ISA-L; zlib would be slower than the workers.
#pragma once

#include "base/buffer.h"

typedef struct GzipWriter GzipWriter;

GzipWriter *gzip_writer_new();
// Returns the compressed output, valid until the next call. `is_last` ends the stream.
Slice gzip_writer_add(GzipWriter *writer, Slice bytes, bool is_last);
// Accepts nullptr.
void gzip_writer_free(GzipWriter *writer);
