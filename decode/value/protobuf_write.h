// Writes protobuf's wire format.
#pragma once

#include "base/buffer.h"

void proto_append_varint(Buffer *out, uint64_t value);
void proto_append_integer(Buffer *out, uint32_t number, uint64_t value);
// Appends nothing if `bytes` is absent.
void proto_append_bytes(Buffer *out, uint32_t number, Slice bytes);
// Frees `message`.
void proto_append_message(Buffer *out, uint32_t number, Buffer *message);
// One entry of a map with string keys and length-delimited values.
void proto_append_entry(Buffer *out, uint32_t number, Slice key, Slice value);
