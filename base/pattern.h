// A search pattern: a PCRE2 regular expression or a literal. Thread-safe.
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct Pattern Pattern;

// Returns nullptr if `regex` is malformed, and sets `offset` to the error's position.
Pattern *pattern_from_regex(Slice regex, size_t *offset, Error *error);
Pattern *pattern_from_text(Slice text, bool any_case);
// Accepts nullptr.
void pattern_free(Pattern *pattern);

// The arena is scratch space. `match` may be nullptr.
bool pattern_find(const Pattern *pattern, Slice text, Arena *arena, Slice *match);
// Returns false only if the pattern matches no substring of `text` taken in isolation.
bool pattern_may_match_substring(const Pattern *pattern, Slice text, Arena *arena);
// Whether it may match a substring but not the enclosing text, as ^a does.
bool pattern_needs_context(const Pattern *pattern);
// Returns the text that every match equals, ignoring case; absent if unknown.
Slice pattern_get_literal(const Pattern *pattern);
// Counts the texts on which PCRE2 reached its backtracking limit. They count as no match.
size_t pattern_count_undecided(const Pattern *pattern);

// Appends a regular expression that matches just this text.
void append_regex_literal(Buffer *out, Slice text);
