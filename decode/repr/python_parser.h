// Parser state shared by python_repr.c (known forms) and python_free_form.c (all others).
#pragma once

#include "decode/value/value.h"

typedef struct {
    const char *at, *end;
    ValueBuilder *builder;
    unsigned depth;
    int64_t rescan_budget;
    size_t long_fraction_count;
    bool is_multiline;
} PythonParser;

// An item's position, which determines the tokens that can end a free-form repr.
typedef enum {
    ITEM_FIRST,         // of a sequence: another item
    ITEM_SUBSEQUENT,    // likewise
    ITEM_KEY,           // a colon, or in a set another item
    ITEM_DICT_VALUE,    // another key
    ITEM_KEYWORD_VALUE, // another name and "="
} ItemContext;

static inline bool is_python_delimiter(char c) {
    return c == ',' || c == ':' || c == ')' || c == ']' || c == '}';
}

// Parses a literal, container or call at `parser->at`. On failure `at` is where parsing stopped.
[[nodiscard]] bool python_read_expression(PythonParser *parser, Value *value);
// Parses the item at `start`, for which python_read_expression has failed.
[[nodiscard]] bool python_read_free_form(PythonParser *parser, const char *start,
                                         ItemContext context, Value *value);
