// Declarations shared by the Java expression and file generators.
#pragma once

#include "decode/repr/unquoted.h"
#include "export/repro/repro.h"

enum {
    JAVA_LIST = FIRST_LANGUAGE_FEATURE,
    JAVA_SET = FIRST_LANGUAGE_FEATURE << 1,
    JAVA_MAP = FIRST_LANGUAGE_FEATURE << 2,
    JAVA_KV = FIRST_LANGUAGE_FEATURE << 3,
    JAVA_ROW = FIRST_LANGUAGE_FEATURE << 4,
    JAVA_TABLE_ROW = FIRST_LANGUAGE_FEATURE << 5,
    JAVA_PUBSUB = FIRST_LANGUAGE_FEATURE << 6,
    JAVA_KAFKA = FIRST_LANGUAGE_FEATURE << 7,
    JAVA_OBJECT = FIRST_LANGUAGE_FEATURE << 8,
    JAVA_UTF8 = FIRST_LANGUAGE_FEATURE << 9,
    JAVA_BASE64 = FIRST_LANGUAGE_FEATURE << 10,
    JAVA_DECIMAL = FIRST_LANGUAGE_FEATURE << 11,
    JAVA_BIG_INTEGER = FIRST_LANGUAGE_FEATURE << 12,
    JAVA_CONCAT = FIRST_LANGUAGE_FEATURE << 13,
    JAVA_JOINED = FIRST_LANGUAGE_FEATURE << 14,
    JAVA_CONSTANT = FIRST_LANGUAGE_FEATURE << 15,
    JAVA_AVRO = FIRST_LANGUAGE_FEATURE << 16,
    JAVA_BITS = FIRST_LANGUAGE_FEATURE << 17,
    JAVA_PAIRS = JAVA_MAP | JAVA_TABLE_ROW | JAVA_OBJECT,
};

// java_limits.c: a method and a string constant hold 65,535 bytes, and a class as many constants.
// Code with a greater weight moves into anonymous classes, which have separate limits.
#define JAVA_MAX_WEIGHT 500
// Adds `items` to a call that takes `Object...`. They move to anonymous classes if their weight
// exceeds `max_weight`.
Code *java_add_varargs(Codegen *codegen, Code *call, Code *items, size_t max_weight);
// Moves `value` into an anonymous class if its weight exceeds JAVA_MAX_WEIGHT.
Code *java_limit_weight(Codegen *codegen, Code *value);
Code *java_make_string(Codegen *codegen, Slice text);

// Coders are copied, so compare their names and not their addresses.
static inline bool hint_has_coder(TypeHint hint, const char *coder_name) {
    return hint.coder && slice_is_among(hint.coder->name, coder_name);
}

// java_make_value.c
typedef struct {
    TypeHint hint;
    bool in_object, in_row;
} JavaContext;

Code *java_make_element(Codegen *codegen, const Element *element, const Coder *coder);
Code *java_make_value(Codegen *codegen, const Value *value, JavaContext context);

// java_make_scalar.c
// nullptr if it cannot be rebuilt.
Code *java_make_scalar(Codegen *codegen, const Value *value, JavaContext context);
// Of a Row's field. Either of the value and the hint's coder may be nullptr.
Slice java_get_field_type(const Value *value, TypeHint hint);

// java_make_row.c
Code *java_make_row(Codegen *codegen, const Value *row, TypeHint hint);
