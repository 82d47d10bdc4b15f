// Row coders: schema.c builds them, rows.c decodes, and logical_types.c converts logical values.
#pragma once

#include "decode/coders/coder_internal.h"

typedef struct {
    Sdk sdk;
    bool is_static;      // the encoding has no field count and no null bits
    const size_t *order; // the field index for each encoding position; nullptr for schema order
} RowFormat;

CoderRead coder_read_row;

// A nullable field is a CODER_NULLABLE whose flag is in the row's null bits. `names` must outlive
// the coder, whose `config` is a RowFormat.
Coder *coder_new_row_from_fields(Arena *arena, const Slice *names, const Coder *const *fields,
                                 size_t count);

// `urn` and `argument` are a LogicalType message's. Returns `representation` for an unknown `urn`.
const Coder *coder_new_logical(Arena *arena, Slice urn, Slice argument,
                               const Coder *representation);
// Converts `value` in place. Returns false if `coder` is not logical or `value` is invalid for it.
[[nodiscard]] bool coder_convert_logical(const Coder *coder, Arena *arena, Value *value);
