// Copies a protobuf message while replacing nested fields. Everything else keeps its bytes.
#pragma once

#include "base/buffer.h"

// Appends the replacement for `value` to `out`, which is empty.
typedef void FieldEditor(void *context, Slice value, Buffer *out);

#define FIELD_PATH(...) ((const uint32_t[]){__VA_ARGS__, 0})

// Appends `message` to `out`, with each length-delimited field at `path` edited. `path` lists field
// numbers and ends with 0.
void edit_fields(Slice message, const uint32_t *path, FieldEditor *edit, void *context,
                 Buffer *out);
// A FieldEditor whose context is the replacement, a `Slice *`.
void replace_value(void *replacement, Slice value, Buffer *out);
