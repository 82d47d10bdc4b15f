// Decodes the text encodings in which users paste bytes.
#pragma once

#include "base/buffer.h"

// In detection order.
typedef enum {
    INPUT_LITERAL, // Python's b'…', Java's [3, -1], Go's [3 255], or dfpeek's {"$bytes":…}
    INPUT_HEX,     // with any separators and prefixes, or as xxd and hexdump -C write it
    INPUT_BASE64,
    INPUT_RAW,
    INPUT_ENCODING_COUNT,
} InputEncoding;

const char *input_encoding_get_name(InputEncoding encoding);
// Replaces the contents of `out`. Returns false if `text` is not valid in `encoding`.
bool input_encoding_decode(Slice text, InputEncoding encoding, Buffer *out);
