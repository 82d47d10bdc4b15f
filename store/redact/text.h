// Searches strings, through layers of encoding, for embedded fields and repeats of hidden values.
#pragma once

#include "store/redact/rules.h"

// Whether the text names a hidden field, also when escaped, URL-encoded or in base64.
bool text_mentions_hidden_field(const Redaction *redaction, Slice text, Arena *arena);
// Whether the text has fields without usable names: truncated JSON or a line of CSV, also in those
// encodings, or compressed data in base64.
bool text_has_unnamed_fields(Slice text, Arena *arena);
// The bytes that `text` encodes; absent if it is not base64.
Slice decode_base64_text(Slice text, Arena *arena);
// Whether the character at `index` separates two columns. Prose has a space after each comma.
bool is_column_delimiter(Slice text, size_t index);

// Longer values are matched by their prefix.
constexpr size_t MAX_REPEAT_BYTES = 256;

// Values to find in other text, in any letter case and escaping. Zero-initialized, it is empty.
typedef struct {
    VEC(Slice) texts; // unescaped and folded
    bool is_sorted;
    size_t min_size;
    bool has_size[MAX_REPEAT_BYTES + 1], has_first_byte[256];
} RepeatSet;

// Ignores a text that is short enough to repeat by coincidence.
void repeat_set_add_text(RepeatSet *set, Slice text, Arena *arena);
// Adds every scalar in the value, also from JSON in strings.
void repeat_set_add_value(RepeatSet *set, const Value *value, ValueBuilder *builder);
// Returns `text` with REDACTED for each repeat, or an absent slice if it has none.
Slice repeat_set_replace(RepeatSet *set, Slice text, Arena *arena);
void repeat_set_free(RepeatSet *set);
// The text of a string, number or typed value; absent for any other value.
Slice format_scalar(const Value *value, Arena *arena);
