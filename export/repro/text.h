// The only ways in which a job's text enters generated code: as a literal, a comment or a name.
#pragma once

#include "export/repro/code.h"

Code *python_make_string(Arena *arena, Slice text);
Code *python_make_bytes(Arena *arena, Slice bytes);
// ASCII only, as javac's encoding is unknown. `text` must fit in one string constant.
Code *java_make_literal(Arena *arena, Slice text);

// Appends one line that starts with `start`, its indent and comment marker. Truncates long text.
void append_comment(Buffer *out, const char *start, Slice text);

typedef enum { SNAKE_CASE, CAMEL_CASE } NameCase;
// Appends the ASCII words as `_price_value_error` or `PriceValueError`. Truncates long text.
void append_words(Buffer *out, Slice text, NameCase name_case);
// ASCII letters, digits and underscores, and none of `reserved`, which has spaces between words.
bool is_plain_name(Slice name, const char *reserved);
