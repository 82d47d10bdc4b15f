// Streaming decompression of the formats below, which are recognised by their magic numbers.
#pragma once

#include "base/buffer.h"

typedef enum {
    COMPRESSION_NONE,
    COMPRESSION_GZIP,
    COMPRESSION_ZLIB,
    COMPRESSION_BZIP2,
    COMPRESSION_ZSTD,
    COMPRESSION_XZ,
    COMPRESSION_DEFLATE, // a zip entry's; it has no magic number
    COMPRESSION_UTF16,   // an encoding, decoded by the same interface: PowerShell's default
} Compression;

// The bytes that detect_compression needs. Text can be mistaken for zlib, whose header is only a
// checksum.
#define COMPRESSION_MAGIC_BYTES 10
Compression detect_compression(Slice head);
const char *get_compression_name(Compression compression);

typedef struct Inflater Inflater;
typedef enum { INFLATE_MORE, INFLATE_ENDED, INFLATE_CORRUPT } InflateStatus;

Inflater *inflater_new(Compression compression);
// Consumes `input` and appends at most `capacity` bytes, until either runs out or the stream ends.
InflateStatus inflater_run(Inflater *inflater, Slice *input, Buffer *out, size_t capacity);
void inflater_free(Inflater *inflater);

// Appends a complete stream. Returns false if it is invalid, truncated or exceeds `max_bytes`.
[[nodiscard]] bool inflate_all(Slice input, Buffer *out, size_t max_bytes);
