// Parses one operand of a filter predicate: a path, a literal or a function call.
#pragma once

#include "query/filter_tree.h"

// After a failure, `rest` starts at the error location.
typedef struct {
    Slice rest;
    Filter *filter;
    ValueBuilder builder;
    Micros now;
    Error *error;
} FilterParser;

// Both skip leading spaces. A keyword is case-insensitive and must be a whole word.
bool parser_accept(FilterParser *parser, Slice symbol);
bool parser_accept_keyword(FilterParser *parser, Slice word);
// Sets the error "expected WHAT, not …" and returns false.
bool parser_fail_expected(FilterParser *parser, const char *expected);
// Rewinds the parser to `location` and returns false.
bool parser_rewind_to_error(FilterParser *parser, Slice location);

[[nodiscard]] bool parse_operand(FilterParser *parser, FilterOperand *operand);
// Parses a function's path argument and the closing parenthesis.
[[nodiscard]] bool parse_argument(FilterParser *parser, FilterOperand *operand);
// Converts the literal `right` to a time where possible. Fails if `left` can never equal it.
[[nodiscard]] bool coerce_literal(FilterParser *parser, const FilterOperand *left,
                                  FilterOperand *right);
