// Reads ObjectData in chunks, from memory, a path or a descriptor. Usable on any thread.
#pragma once

#include "source/source.h"

typedef struct {
    ObjectData *data;
    Buffer chunk;
    bool has_returned_head;
} ObjectStream;

// Whether the next read will not block, waiting up to `timeout_ms`. Only a pipe can block.
bool object_stream_is_ready(const ObjectStream *stream, int timeout_ms);
// `*bytes` is valid until the next call, and empty at the end of the data.
[[nodiscard]] bool object_stream_read(ObjectStream *stream, Slice *bytes, Error *error);
// Does not free `stream->data`.
void object_stream_free(ObjectStream *stream);
