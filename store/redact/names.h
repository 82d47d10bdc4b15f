// Field names: normalization, edit distance and roles.
#pragma once

#include "base/hash_map.h"

// Longer names are compared by their first bytes.
constexpr size_t MAX_NAME_BYTES = 96;

// Letters, digits and non-ASCII bytes.
static inline bool is_word_byte(char c) {
    return is_alphanumeric(c) || c & 0x80;
}

// Consumes the first character of `text`, which is not empty, and writes it to `out` in lower case
// and without a Latin-1 accent. Returns the byte count, which is 0 for an invisible character.
size_t consume_folded_char(Slice *text, char out[4]);
// Folded, and without spaces, quotes, dots, underscores and hyphens: weight_kg is weightKg.
Slice normalize_name(Slice name, char buffer[MAX_NAME_BYTES]);
// Whether `text` starts with a word whose normal form is `normal_name`.
bool starts_with_name(Slice text, Slice normal_name);
// Consumes the next part of a flattened key such as user.email, cf:email or user__email.
bool consume_key_segment(Slice *key, Slice *segment);
// False for a map key or label that is probably data: an address, an id, a sentence.
bool is_name_like(Slice text);

constexpr unsigned NOT_SIMILAR = ~0U;
// The edit distance from the typed `normal_name` to the field `name`, or NOT_SIMILAR.
unsigned compute_name_distance(Slice normal_name, Slice name);

typedef enum {
    ROLE_GENERIC = 1,  // does not describe its content: payload, value, row
    ROLE_CHANGE = 2,   // holds a version of a value that a label names: old, new
    ROLE_LABEL = 4,    // its value may be a field's name: field, column, qualifier
    ROLE_CATEGORY = 8, // its value may equal a field's name by coincidence: channel: "email"
    ROLE_PAIRS = 16,   // a list of (name, value) pairs: headers
    ROLE_POSITION = 32 // only a number: _1, col2, protobuf's 3
} NameRole;

void add_name_roles(HashMap *roles);
// A set of NameRole; 0 for an ordinary name.
unsigned get_name_roles(const HashMap *roles, Slice name, Slice normal_name);
