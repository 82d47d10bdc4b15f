// The one value tree that every printed form and coder yields.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/limits.h"

typedef enum {
    VALUE_NULL,
    VALUE_BOOL,
    VALUE_INT,
    VALUE_BIG_INT, // chars: the decimal digits, with any minus, of an integer past int64_t
    VALUE_FLOAT,
    VALUE_STRING, // chars; if they are not UTF-8, JSON gets them as $bytes
    VALUE_BYTES,  // chars
    VALUE_TEXT,   // chars: what cannot be split safely, exactly as printed
    VALUE_TYPED,  // a decimal, date, time or enum: a type's name and a text
    VALUE_LIST,   // `count` items
    VALUE_MAP,    // `count` pairs of any key and value
    VALUE_OBJECT, // `count` pairs of string key and value, and a type's name
} ValueKind;

// What a list or map was in its SDK. JSON does not show it; reproducers rebuild from it.
typedef enum {
    SHAPE_PLAIN,
    SHAPE_KV,
    SHAPE_TUPLE,
    SHAPE_SET,
    SHAPE_ROW,
    SHAPE_TABLE_ROW,
    SHAPE_MESSAGE,  // a printed protobuf message
    SHAPE_UNQUOTED, // a scalar whose type is inferred: a string would print as the same token
} ValueShape;

// Points into the input or into an arena, so both must outlive it.
typedef struct Value {
    uint8_t kind;  // ValueKind
    uint8_t shape; // ValueShape
    uint32_t count;
    union {
        bool boolean;
        int64_t integer;
        double real;
        const char *chars;
        const struct Value *items; // pairs are stored as key, value, key, value
    };
} Value;

static inline Value value_make_null() {
    return (Value){.kind = VALUE_NULL};
}

static inline Value value_make_bool(bool boolean) {
    return (Value){.kind = VALUE_BOOL, .boolean = boolean};
}

static inline Value value_make_int(int64_t integer) {
    return (Value){.kind = VALUE_INT, .integer = integer};
}

static inline Value value_make_float(double real) {
    return (Value){.kind = VALUE_FLOAT, .real = real};
}

static inline Value value_make_chars(ValueKind kind, Slice chars) {
    return (Value){.kind = (uint8_t)kind, .count = (uint32_t)chars.size, .chars = chars.data};
}

static inline Value value_make_string(Slice text) {
    return value_make_chars(VALUE_STRING, text);
}

static inline Value value_make_bytes(Slice bytes) {
    return value_make_chars(VALUE_BYTES, bytes);
}

static inline Value value_make_text(Slice printed) {
    return value_make_chars(VALUE_TEXT, printed);
}

static inline Value value_make_optional(Slice text) {
    return text.data ? value_make_string(text) : value_make_null();
}

Value value_make_typed(Arena *arena, Slice type, Slice text);
// From an optional minus and digits without leading zeros, of any length.
Value value_from_digits(Slice digits);
Value value_make_uint(Arena *arena, uint64_t integer);

static inline bool value_has_chars(const Value *value) {
    return value->kind == VALUE_STRING || value->kind == VALUE_BYTES || value->kind == VALUE_TEXT ||
           value->kind == VALUE_BIG_INT;
}

static inline bool value_has_pairs(const Value *value) {
    return value->kind == VALUE_MAP || value->kind == VALUE_OBJECT;
}

// Of a value that has chars, or the text of a VALUE_TYPED.
static inline Slice value_get_chars(const Value *value) {
    if (value->kind == VALUE_TYPED)
        value = &value->items[1];
    return (Slice){value->chars, value->count};
}

// Of a VALUE_OBJECT or VALUE_TYPED.
static inline Slice value_get_type(const Value *value) {
    return value_get_chars(&value->items[2 * (size_t)value->count]);
}

static inline const Value *value_get_key(const Value *value, size_t pair) {
    return &value->items[2 * pair];
}

static inline const Value *value_get_member(const Value *value, size_t pair) {
    return &value->items[2 * pair + 1];
}

// nullptr if the value, which may itself be nullptr, has no such string key.
const Value *value_find(const Value *value, Slice name);
// As JSON would see them: shapes make no difference, and NaN equals itself.
bool value_equal(const Value *a, const Value *b);
// Returns a deep copy in `arena`.
Value value_copy(Arena *arena, const Value *value);

// Builds containers on a stack: get the mark, push the items, and close at the mark.
typedef struct {
    Arena *arena;
    VEC(Value) stack;
    size_t pushed;
    const char *limit_error; // names the exceeded limit; if set, the value is invalid
    bool has_inferred;       // a parser chose among several parses of unquoted text
} ValueBuilder;

// Counts values that bypass the stack. Returns false past LIMIT_ELEMENT_VALUES.
static inline bool builder_count(ValueBuilder *builder, size_t count) {
    builder->pushed += count;
    if (builder->pushed <= LIMIT_ELEMENT_VALUES)
        return true;
    builder->limit_error = "has more than the limit of 4,194,304 values";
    return false;
}

// False past LIMIT_ELEMENT_VALUES, when a parser should stop.
static inline bool builder_push(ValueBuilder *builder, Value value) {
    if (!builder_count(builder, 1))
        return false;
    VEC_PUSH(builder->stack, value);
    return true;
}

static inline size_t builder_get_mark(const ValueBuilder *builder) {
    return builder->stack.count;
}

// Drops what was pushed since the mark.
static inline void builder_rewind(ValueBuilder *builder, size_t mark) {
    builder->pushed -= builder->stack.count - mark;
    builder->stack.count = mark;
}

// False past LIMIT_NESTING, when a parser should stop. The outermost container has depth 1.
static inline bool builder_allows_depth(ValueBuilder *builder, unsigned depth) {
    if (depth > LIMIT_NESTING)
        builder->limit_error = "is nested deeper than the limit of 200";
    return depth <= LIMIT_NESTING;
}

bool builder_push_field(ValueBuilder *builder, Slice name, Value value);
Value builder_close_list(ValueBuilder *builder, size_t mark, ValueShape shape);
Value builder_close_map(ValueBuilder *builder, size_t mark, ValueShape shape);
Value builder_close_object(ValueBuilder *builder, size_t mark, Slice type);
// Prepares for the next element. The caller resets the arena.
void builder_reset(ValueBuilder *builder);
void builder_free(ValueBuilder *builder);
