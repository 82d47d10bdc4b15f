#include "query/filter_operand.h"

#include "decode/value/json.h"
#include "decode/value/quoted.h"

#define MAX_QUOTED_TOKEN_BYTES 40

// The keys of the record's fixed objects, so that a misspelled key is an error.
static const struct {
    RecordField field;
    const char *names;
} known_keys[] = {
    {RECORD_PANE, "first last timing index on_time_index"},
    {RECORD_EXCEPTION, "step type message frame group instruction_id trace"},
};

bool parser_accept(FilterParser *parser, Slice symbol) {
    slice_skip_space(&parser->rest);
    return slice_strip_prefix(&parser->rest, symbol);
}

bool parser_accept_keyword(FilterParser *parser, Slice word) {
    slice_skip_space(&parser->rest);
    Slice after = slice_skip(parser->rest, word.size);
    if (!slice_equal_nocase(slice_limit(parser->rest, word.size), word) ||
        (after.size && (is_word_char(after.data[0]) || after.data[0] == '.')))
        return false;
    parser->rest = after;
    return true;
}

static Slice peek_token(Slice text) {
    size_t size = 0;
    while (size < text.size && !is_space(text.data[size]) &&
           (size == 0 || !strchr("(),]=<>!~&|", text.data[size])))
        size++;
    return slice_limit(text, size);
}

bool parser_fail_expected(FilterParser *parser, const char *expected) {
    slice_skip_space(&parser->rest);
    if (parser->rest.size == 0)
        return error_set(parser->error, ERROR_USAGE, "expected %s, but the filter ends", expected);
    Slice token = slice_limit(peek_token(parser->rest), MAX_QUOTED_TOKEN_BYTES);
    return error_set(parser->error, ERROR_USAGE, "expected %s, not '%.*s'", expected,
                     SLICE_ARG(token));
}

bool parser_rewind_to_error(FilterParser *parser, Slice location) {
    parser->rest = slice_from_range(location.data, slice_get_end(parser->rest));
    return false;
}

static bool reject_unknown_root(FilterParser *parser, Slice root, Slice source) {
    error_set(parser->error, ERROR_USAGE, "a sample has no '%.*s'", SLICE_ARG(root));
    CLEANUP(buffer_free) Buffer names = {};
    for (RecordField field = 0; field < RECORD_FIELD_COUNT; field++)
        buffer_format(&names, "%s%.*s", field ? ", " : "", SLICE_ARG(record_get_field_name(field)));
    error_advise(parser->error,
                 "Write value.%.*s for a field of the element, or \"%.*s\" for text. A sample has "
                 "%s.",
                 SLICE_ARG(slice_limit(source, MAX_QUOTED_TOKEN_BYTES)),
                 SLICE_ARG(slice_limit(
                     peek_token(slice_from_range(source.data, slice_get_end(parser->rest))),
                     MAX_QUOTED_TOKEN_BYTES)),
                 buffer_get_text(&names));
    return parser_rewind_to_error(parser, root);
}

static bool check_known_keys(FilterParser *parser, const FilterOperand *operand) {
    const FieldPath *path = &operand->path;
    if (path->count == 0 || path->steps[0].kind != PATH_KEY)
        return true;
    Slice key = path->steps[0].key, location = slice_skip(operand->source, path->root.size);
    if (operand->field == RECORD_WINDOWS) {
        error_set(parser->error, ERROR_USAGE, "windows is a list");
        error_advise(parser->error,
                     "Write windows[0].%.*s for the first, or windows[*].%.*s for any.",
                     SLICE_ARG(key), SLICE_ARG(key));
        return parser_rewind_to_error(parser, location);
    }
    for (size_t i = 0; i < COUNT_OF(known_keys); i++) {
        if (known_keys[i].field != operand->field || slice_is_among(key, known_keys[i].names))
            continue;
        error_set(parser->error, ERROR_USAGE, "%.*s has no '%.*s'", SLICE_ARG(path->root),
                  SLICE_ARG(key));
        error_advise(parser->error, "It has: %s.", known_keys[i].names);
        return parser_rewind_to_error(parser, slice_skip(location, 1));
    }
    return true;
}

static bool parse_path(FilterParser *parser, FilterOperand *operand) {
    slice_skip_space(&parser->rest);
    const char *start = parser->rest.data;
    if (!path_consume(&parser->rest, &parser->filter->arena, &operand->path, parser->error))
        return parser->rest.data > start ? false
                                         : parser_fail_expected(parser, "a field or a value");
    operand->source = slice_from_range(start, parser->rest.data);
    operand->field = record_find_field(operand->path.root);
    if (operand->field == RECORD_FIELD_COUNT)
        return reject_unknown_root(parser, operand->path.root, operand->source);
    return check_known_keys(parser, operand);
}

bool parse_argument(FilterParser *parser, FilterOperand *operand) {
    return parse_path(parser, operand) &&
           (parser_accept(parser, S(")")) || parser_fail_expected(parser, ")"));
}

// A non-integer keeps its digits, so that comparison with a decimal is exact.
static bool parse_number(FilterParser *parser, Value *value) {
    Slice token = peek_token(parser->rest), digits = token;
    if (!is_decimal_text(token)) {
        error_set(parser->error, ERROR_USAGE, "'%.*s' is not a number",
                  SLICE_ARG(slice_limit(token, MAX_QUOTED_TOKEN_BYTES)));
        return error_advise(parser->error, "Put text, dates and times in quotes.");
    }
    parser->rest = slice_skip(parser->rest, token.size);
    slice_strip_prefix(&digits, S("+"));
    Slice after = digits;
    bool is_json = json_consume(&after, JSON_PLAIN, &parser->builder, value) && after.size == 0;
    if (!is_json || value->kind == VALUE_FLOAT)
        *value = value_make_typed(&parser->filter->arena, S("Decimal"), digits);
    return true;
}

static bool parse_literal(FilterParser *parser, Value *value) {
    char first = parser->rest.data[0];
    if (first == '[' || first == '{')
        return json_consume(&parser->rest, JSON_TAGGED, &parser->builder, value) ||
               error_set(parser->error, ERROR_USAGE, "the literal is not valid JSON");
    if (!slice_starts_with_one_of(parser->rest, "\"'"))
        return parse_number(parser, value);
    Slice text;
    if (!read_quoted_string(&parser->rest, ESCAPES_TEXT, &parser->filter->arena, &text,
                            parser->error))
        return false;
    *value = value_make_string(text);
    return true;
}

static bool accept_constant(FilterParser *parser, Value *value) {
    if (parser_accept_keyword(parser, S("null")) || parser_accept_keyword(parser, S("None")))
        *value = value_make_null();
    else if (parser_accept_keyword(parser, S("true")))
        *value = value_make_bool(true);
    else if (parser_accept_keyword(parser, S("false")))
        *value = value_make_bool(false);
    else
        return false;
    return true;
}

static bool parse_function(FilterParser *parser, FilterOperand *operand, OperandKind kind) {
    operand->kind = kind;
    return (parser_accept(parser, S("(")) || parser_fail_expected(parser, "(")) &&
           parse_argument(parser, operand);
}

static bool reject_function(FilterParser *parser, Slice name) {
    error_set(parser->error, ERROR_USAGE, "unknown or misplaced function '%.*s'",
              SLICE_ARG(slice_limit(name, MAX_QUOTED_TOKEN_BYTES)));
    return error_advise(parser->error,
                        "len(PATH) and type(PATH) are operands; missing(PATH) and exists(PATH) are "
                        "complete conditions.");
}

bool parse_operand(FilterParser *parser, FilterOperand *operand) {
    slice_skip_space(&parser->rest);
    Slice start = parser->rest, token = peek_token(start);
    *operand = (FilterOperand){.kind = OPERAND_LITERAL};
    bool parsed = true;
    if (parser_accept_keyword(parser, S("len"))) {
        parsed = parse_function(parser, operand, OPERAND_LENGTH);
    } else if (parser_accept_keyword(parser, S("type"))) {
        parsed = parse_function(parser, operand, OPERAND_TYPE);
    } else if (start.size && (is_digit(start.data[0]) || is_one_of(start.data[0], "\"'[{+-."))) {
        parsed = parse_literal(parser, &operand->literal);
    } else if (token.size && is_letter(token.data[0]) &&
               slice_starts_with(slice_skip(start, token.size), S("("))) {
        parsed = reject_function(parser, token);
    } else if (!accept_constant(parser, &operand->literal)) {
        operand->kind = OPERAND_PATH;
        parsed = parse_path(parser, operand);
    }
    operand->source = slice_from_range(start.data, parser->rest.data);
    return parsed;
}

static bool ends_in_key(const FilterOperand *operand, const char *keys) {
    const FieldPath *path = &operand->path;
    return operand->kind == OPERAND_PATH && path->count &&
           slice_is_among(path->steps[path->count - 1].key, keys);
}

static bool is_always_time(const FilterOperand *operand) {
    if (operand->field == RECORD_WINDOWS)
        return operand->path.count == 2 && ends_in_key(operand, "start end");
    return operand->kind == OPERAND_PATH &&
           (operand->field == RECORD_SAMPLED_AT || operand->field == RECORD_EVENT_TIME);
}

// The space-separated values of an enumerated operand, or nullptr.
static const char *get_allowed_values(const FilterOperand *left) {
    if (left->kind == OPERAND_TYPE)
        return "null boolean integer float decimal string bytes time enum text list object";
    if (left->field == RECORD_PANE && ends_in_key(left, "timing"))
        return "EARLY ON_TIME LATE UNKNOWN";
    return nullptr;
}

static bool coerce_enum_literal(FilterParser *parser, const FilterOperand *left,
                                FilterOperand *right, const char *words) {
    for (Slice rest = make_slice(words), each; slice_split(&rest, ' ', &each);) {
        if (right->literal.kind == VALUE_STRING &&
            slice_equal_nocase(value_get_chars(&right->literal), each)) {
            right->literal = value_make_string(each);
            return true;
        }
    }
    error_set(parser->error, ERROR_USAGE, "%.*s is never %.*s", SLICE_ARG(left->source),
              SLICE_ARG(right->source));
    error_advise(parser->error, "It is one of these, in quotes: %s.", words);
    return parser_rewind_to_error(parser, right->source);
}

bool coerce_literal(FilterParser *parser, const FilterOperand *left, FilterOperand *right) {
    if (right->kind != OPERAND_LITERAL || right->literal.kind == VALUE_NULL)
        return true;
    const char *words = get_allowed_values(left);
    if (words)
        return coerce_enum_literal(parser, left, right, words);
    if (!is_always_time(left)) {
        right->is_time = value_to_time(&right->literal, &right->time);
        return true;
    }
    Slice text =
        right->literal.kind == VALUE_STRING ? value_get_chars(&right->literal) : right->source;
    right->is_time = parse_user_time(text, parser->now, &right->time, parser->error);
    return right->is_time || parser_rewind_to_error(parser, right->source);
}
