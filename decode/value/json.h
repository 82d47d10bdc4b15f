// JSON for users' values, which must pass through exactly: integers of any size, the shortest
// floats, NaN, and bytes. docs/record.md gives the $ tags.
#pragma once

#include "decode/value/value.h"

// Output is safe for a terminal: what append_safe would escape is written as \u.
void json_write(Buffer *out, const Value *value);
// Pretty-prints `value`; `level` is the initial indentation depth.
void json_write_indented(Buffer *out, const Value *value, unsigned level);
// Always a JSON string: each byte that is not UTF-8 becomes U+FFFD.
void json_write_string(Buffer *out, Slice text);

typedef enum {
    JSON_PLAIN,  // standard JSON, plus Python's and Java's NaN and Infinity
    JSON_TAGGED, // the output of json_write: $ tags are converted back to values
} JsonDialect;

// The whole text must be one value, with white space around it at most.
bool json_parse(Slice text, JsonDialect dialect, ValueBuilder *builder, Value *value, Error *error);
// Consumes one value from `text`. On failure `text` starts at the error.
bool json_consume(Slice *text, JsonDialect dialect, ValueBuilder *builder, Value *value);

// The object or array that a string, bytes or text holds as JSON, if it does.
bool json_unfold(const Value *value, ValueBuilder *builder, Value *inner);
