// UTF-8, strictly: no overlong forms, no surrogates, nothing past U+10FFFF.
#pragma once

#include "base/buffer.h"

// Decodes the first character of `text`, which must not be empty. Returns its size, or 0 if
// invalid.
size_t utf8_decode(Slice text, uint32_t *code_point);
// Writes 1 to 4 bytes and returns their count.
size_t utf8_encode(uint32_t code_point, char out[4]);
bool utf8_is_valid(Slice text);
// Valid, and free of control characters other than tab and line ends.
bool utf8_is_text(Slice text);
