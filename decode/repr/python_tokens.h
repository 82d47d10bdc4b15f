// Scans the tokens of a Python repr: enums and opaque text.
#pragma once

#include "decode/value/value.h"

typedef struct {
    const char *end; // the comma or closing bracket that follows, or the end of the text
    bool balanced;
    bool enclosed; // as in <...> or Name(...): no other end is possible
} OpaqueText;

// Finds the end of a repr of unknown form. A dictionary's key also ends at a colon.
OpaqueText python_skip_opaque(const char *at, const char *end, bool is_key);

// <Color.RED: 1>
bool python_read_enum(Slice text, Arena *arena, Value *value);
