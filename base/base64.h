// Base64, by libcrypto.
#pragma once

#include "base/buffer.h"

void append_base64(Buffer *out, Slice bytes);
// Accepts the standard and the URL alphabet, padded or not, without white space. On failure
// `out->size` is unchanged.
bool base64_decode(Buffer *out, Slice text);
