// Encodings specific to the Go SDK.
#pragma once

#include "decode/coders/coder_internal.h"

extern const Coder go_time_coder;

// Whether a pipeline's Components come from a Go SDK before 2.78, whose rows hold an int16 or a
// uint16 as a varint instead of two bytes.
bool go_writes_int16_as_varint(Slice components);
