// Parsers that add nodes to a tree. On truncated input they keep the nodes parsed so far, and mark
// the incomplete ones.
#pragma once

#include "base/parse_status.h"
#include "decode/container/tree.h"

// The maximum size of a map key that becomes a path step.
#define MAX_MAP_KEY_BYTES 100

// The value of `tree->limit_error` for a compression bomb in a field.
extern const char field_inflation_error[];

// These advance `rest` past the bytes that they consume. The first two parse one field as a child
// of `parent`.
[[nodiscard]] ParseStatus parse_proto_field(RecordTree *tree, SchemaPath *parent, Slice *rest);
[[nodiscard]] ParseStatus parse_text_field(RecordTree *tree, SchemaPath *parent, Slice *rest);
// One value, at `path`.
[[nodiscard]] ParseStatus parse_json_value(RecordTree *tree, SchemaPath *path, Slice *rest);
// An object or array whose members become children of `parent`.
[[nodiscard]] ParseStatus parse_json_members(RecordTree *tree, SchemaPath *parent, Slice *rest);

// Returns the total size of the length-delimited field at the start of `bytes`, or 0.
uint64_t measure_proto_field(Slice bytes);
// Whether `bytes` starts with a proto2 group whose end is missing.
bool is_truncated_group(Slice bytes);

// Whether the text starts with a field of protobuf's text format.
bool starts_with_text_field(Slice text);
// Skips whitespace, comments and separators.
void skip_text_filler(Slice *rest);

// Adds a string node, with any structure that it parses as below it. infer_structure decides later
// whether that structure is used.
void add_string(RecordTree *tree, SchemaPath *path, Slice bytes, bool is_truncated);
