// The fields, values and offsets of the input that an error's message and line of code refer to.
#pragma once

#include "decode/traces/trace.h"

#define MAX_REFERENCE_COUNT 16

typedef struct {
    Slice quoted[MAX_REFERENCE_COUNT]; // each may be a value or a field's name
    size_t quoted_count;
    Slice names[MAX_REFERENCE_COUNT];
    size_t name_count;
    Slice missing_key; // of a KeyError whose key is a literal in the code
    Slice source, blamed;
    // A position in a string: a zero-based offset, or else a one-based line and column. -1 if
    // absent.
    int64_t offset, line, column;
    bool counts_bytes;
} MessageReferences;

MessageReferences parse_references(Slice message, const Trace *trace);
// weight_kg, weightKg and getWeightKg are equivalent.
bool references_have_field(const MessageReferences *references, Slice name);
bool references_have_value(const MessageReferences *references, const Value *value);
bool code_has_identifier(Slice code, Slice name);
// The byte offset in `text` that the message names, or SLICE_NOT_FOUND.
size_t references_find_offset(const MessageReferences *references, Slice text);
