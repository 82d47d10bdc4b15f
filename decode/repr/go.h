// Parses values as Go's fmt prints them with %v: unquoted, space-separated, without field names.
#pragma once

#include "decode/repr/unquoted.h"

// FullValue.String: "VALUE [@TIME:[WINDOWS]:{PANE}]".
[[nodiscard]] bool go_parse_header(Slice text, Arena *arena, Element *element, Slice *value_text);
Value go_parse_value(Slice text, const Coder *coder, ValueBuilder *builder);

extern const TokenSyntax go_token_syntax;
// Whether `token` is a nested pointer, which prints as its address.
bool is_go_address(Slice token);
// Whether `token` has only zeros, empty strings and empty containers.
bool is_go_zero_value(Slice token);
// Returns the size of the time.Time that `text` starts with, or 0.
size_t go_measure_time(Slice text);
// `text` is exactly one time.Time. Returns it in RFC 3339, as its coder does.
Value go_parse_time(Arena *arena, Slice text);
// Parses a protobuf message, which prints in the text format on one line.
Value go_parse_message(Slice text, ValueBuilder *builder, unsigned depth);

// A stack of separator offsets, shared by nested containers.
typedef VEC(uint32_t) SeparatorOffsets;

// Pushes the offset of each `separator` outside a time.Time and, if `nest`, outside brackets.
// Returns false and pushes nothing if `nest` and the brackets are unbalanced.
bool go_find_separators(Slice text, char separator, bool nest, SeparatorOffsets *separators);
