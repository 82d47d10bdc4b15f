#include "decode/repr/python_repr.h"

#include "base/digits.h"
#include "base/number.h"
#include "base/unescape.h"
#include "decode/coders/python/classes.h"
#include "decode/coders/windows.h"
#include "decode/repr/protobuf_text.h"
#include "decode/repr/python_libraries.h"
#include "decode/repr/python_parser.h"
#include "decode/repr/python_tokens.h"

// numpy rounds an array's floats to this many decimal digits.
constexpr size_t NUMPY_PRECISION = 8;
// Any integer of this many digits fits int64_t.
constexpr size_t MAX_INT64_DIGITS = 18;
// Text that fails to parse is rescanned as opaque, at worst once per enclosing container.
constexpr int RESCANS_PER_BYTE = 8;

static inline char peek_char(const PythonParser *parser) {
    return (char)(parser->at < parser->end ? *parser->at : '\0');
}

static inline Slice get_remaining_text(const PythonParser *parser) {
    return slice_from_range(parser->at, parser->end);
}

static inline void skip_space(PythonParser *parser) {
    while (parser->at < parser->end && is_space(*parser->at))
        parser->at++;
}

static inline bool consume_char(PythonParser *parser, char token) {
    if (peek_char(parser) != token)
        return false;
    parser->at++;
    return true;
}

static inline bool consume_separator(PythonParser *parser, char token) {
    bool found = consume_char(parser, token);
    skip_space(parser);
    return found;
}

[[gnu::always_inline]] static inline bool read_string(PythonParser *parser, ValueKind kind,
                                                      Value *value) {
    const char *start = parser->at + 1,
               *stop = find_quote_or_backslash(start, parser->end, *parser->at);
    if (stop < parser->end && *stop != '\\') {
        *value = value_make_chars(kind, slice_from_range(start, stop));
        parser->at = stop + 1;
        return true;
    }
    parser->at = stop = find_closing_quote(stop, parser->end, start[-1]);
    if (stop == parser->end)
        return false;
    Slice chars = unescape_string(slice_from_range(start, stop),
                                  kind == VALUE_BYTES ? ESCAPES_PYTHON_BYTES : ESCAPES_PYTHON_STR,
                                  parser->builder->arena);
    *value = value_make_chars(kind, chars);
    parser->at += chars.data != nullptr;
    return chars.data;
}

// Returns the number of digits, and appends them to `number`.
[[gnu::always_inline]] static inline size_t consume_digits(PythonParser *parser, uint64_t *number) {
    const char *start = parser->at;
    parser->at = accumulate_digits(start, parser->end, number);
    return (size_t)(parser->at - start);
}

static inline size_t skip_digits(PythonParser *parser) {
    return consume_digits(parser, &(uint64_t){});
}

[[gnu::always_inline]] static inline bool read_number(PythonParser *parser, Value *value) {
    const char *start = parser->at;
    bool negative = consume_char(parser, '-'), leading_zero = peek_char(parser) == '0';
    uint64_t magnitude = 0;
    size_t digits = consume_digits(parser, &magnitude);
    if (digits == 0 && negative && slice_starts_with(get_remaining_text(parser), S("inf"))) {
        parser->at += 3;
        *value = value_make_float(-__builtin_inf());
        return true;
    }
    if (digits == 0 || (leading_zero && digits > 1))
        return false;
    bool is_float = consume_char(parser, '.');
    if (is_float && skip_digits(parser) >= NUMPY_PRECISION)
        parser->long_fraction_count++;
    if (consume_char(parser, 'e')) {
        is_float = true;
        if ((!consume_char(parser, '+') && !consume_char(parser, '-')) || !skip_digits(parser))
            return false;
    }
    Slice text = slice_from_range(start, parser->at);
    double real;
    if (is_float && !parse_double(text, &real))
        return false;
    *value = is_float ? value_make_float(real)
             : digits > MAX_INT64_DIGITS
                 ? value_from_digits(text)
                 : value_make_int(negative ? -(int64_t)magnitude : (int64_t)magnitude);
    return true;
}

static bool read_container(PythonParser *parser, PythonCall *call, Value *value);
static bool read_named(PythonParser *parser, Value *value);

[[gnu::always_inline]] static inline bool read_expression(PythonParser *parser, Value *value) {
    char first = peek_char(parser);
    if (first == '\'' || first == '"')
        return read_string(parser, VALUE_STRING, value);
    if (is_digit(first) || first == '-')
        return read_number(parser, value);
    // A separate variable, so that `value` can stay in registers for scalars.
    Value compound = {};
    bool known = first == '(' || first == '[' || first == '{'
                     ? read_container(parser, nullptr, &compound)
                     : read_named(parser, &compound);
    *value = compound;
    return known;
}

static bool push_item(PythonParser *parser, ItemContext context) {
    const char *start = parser->at;
    size_t mark = builder_get_mark(parser->builder);
    bool had_inferred = parser->builder->has_inferred;
    Value value;
    bool known = read_expression(parser, &value);
    if (known && !is_python_delimiter(peek_char(parser))) {
        // numpy pads an array's items, but nothing pads a dictionary's.
        skip_space(parser);
        known = is_python_delimiter(peek_char(parser)) &&
                (peek_char(parser) != '}' || parser->at[-1] != ' ');
    }
    if (known && (peek_char(parser) != ':' || context == ITEM_KEY))
        return builder_push(parser->builder, value);
    builder_rewind(parser->builder, mark);
    parser->builder->has_inferred = had_inferred;
    Value free_form;
    return python_read_free_form(parser, start, context, &free_form) &&
           builder_push(parser->builder, free_form);
}

// Parses [0.0, 60.0), starting after the bracket.
static bool read_interval(PythonParser *parser, Value *value) {
    Micros bounds[2];
    for (size_t i = 0; i < 2; i++) {
        const char *start = parser->at;
        if (!read_number(parser, value) || value->kind != VALUE_FLOAT ||
            !python_parse_seconds(slice_from_range(start, parser->at), &bounds[i]) ||
            !consume_separator(parser, i ? ')' : ','))
            return false;
    }
    *value = python_make_interval_window(parser->builder, bounds[0], bounds[1]);
    return true;
}

static bool read_sequence(PythonParser *parser, char closer, Value *value) {
    ValueBuilder *builder = parser->builder;
    const char *start = parser->at;
    size_t mark = builder_get_mark(builder);
    bool after_comma = false;
    skip_space(parser);
    // A comma and one space before the closer indicate an item with an empty repr.
    while ((after_comma && parser->at[-1] == ' ' && parser->at[-2] == ',') ||
           !consume_char(parser, closer)) {
        if (!push_item(parser, after_comma ? ITEM_SUBSEQUENT : ITEM_FIRST))
            return false;
        after_comma = consume_separator(parser, ',');
        if (after_comma || peek_char(parser) == closer)
            continue;
        if (closer != ']' || builder_get_mark(builder) != mark + 2)
            return false;
        builder_rewind(builder, mark);
        PythonParser again = *parser;
        again.at = start;
        if (!read_interval(&again, value))
            return false;
        parser->at = again.at;
        return true;
    }
    *value = builder_close_list(builder, mark, closer == ')' ? SHAPE_TUPLE : SHAPE_PLAIN);
    // Parentheses around one item without a comma, as in (1+2j), are not a tuple.
    return closer != ')' || value->count != 1 || after_comma;
}

// A dictionary or a set.
static bool read_braces(PythonParser *parser, Value *value) {
    size_t mark = builder_get_mark(parser->builder);
    bool is_set = false;
    skip_space(parser);
    while (!consume_char(parser, '}')) {
        bool is_first = builder_get_mark(parser->builder) == mark;
        if (!push_item(parser, ITEM_KEY))
            return false;
        bool has_value = consume_separator(parser, ':');
        is_set = is_first ? !has_value : is_set;
        if (has_value == is_set || (has_value && !push_item(parser, ITEM_DICT_VALUE)) ||
            (!consume_separator(parser, ',') && peek_char(parser) != '}'))
            return false;
    }
    *value = is_set ? builder_close_list(parser->builder, mark, SHAPE_SET)
                    : builder_close_map(parser->builder, mark, SHAPE_PLAIN);
    return true;
}

static inline Slice consume_identifier(PythonParser *parser) {
    const char *start = parser->at;
    while (is_identifier_byte(peek_char(parser)))
        parser->at++;
    return slice_from_range(start, parser->at);
}

static inline bool consume_keyword(PythonParser *parser, Slice *keyword) {
    const char *start = parser->at;
    *keyword = consume_identifier(parser);
    if (keyword->size && consume_char(parser, '='))
        return true;
    parser->at = start;
    return false;
}

static bool read_arguments(PythonParser *parser, PythonCall *call) {
    ValueBuilder *builder = parser->builder;
    size_t mark = builder_get_mark(builder);
    Slice keyword;
    skip_space(parser);
    bool named = consume_keyword(parser, &keyword);
    for (; !named && peek_char(parser) != ')'; named = consume_keyword(parser, &keyword))
        if (!push_item(parser, ITEM_FIRST) ||
            (!consume_separator(parser, ',') && peek_char(parser) != ')'))
            return false;
    call->args = builder_close_list(builder, mark, SHAPE_TUPLE);
    for (; named; named = consume_separator(parser, ',') && consume_keyword(parser, &keyword))
        if (!builder_push(builder, value_make_string(keyword)) ||
            !push_item(parser, ITEM_KEYWORD_VALUE))
            return false;
    call->keywords = builder_close_map(builder, mark, SHAPE_PLAIN);
    return consume_char(parser, ')');
}

// Beam's times exceed a double's precision, so parse them from the text.
static bool read_beam_time(PythonParser *parser, const PythonCall *call, Value *value) {
    const char *start = parser->at;
    Micros micros;
    if (!read_number(parser, value))
        return false;
    Slice seconds = slice_from_range(start, parser->at);
    const char *point = memchr(seconds.data, '.', seconds.size);
    if ((point && parser->at - point > 7) || !python_parse_exact_seconds(seconds, &micros))
        return false;
    *value = slice_equal(call->name, S("Timestamp"))
                 ? python_make_timestamp(parser->builder, micros)
                 : python_make_duration(parser->builder, micros);
    return consume_char(parser, ')');
}

static bool read_call(PythonParser *parser, PythonCall *call, Value *value) {
    if ((is_digit(peek_char(parser)) || peek_char(parser) == '-') && !call->module.size &&
        (slice_equal(call->name, S("Timestamp")) || slice_equal(call->name, S("Duration"))))
        return read_beam_time(parser, call, value);
    Slice rest = get_remaining_text(parser);
    if (slice_equal(call->name, S("FileMetadata")) &&
        python_consume_file_metadata(&rest, parser->builder, value)) {
        parser->at = rest.data;
        return true;
    }
    size_t long_fractions = parser->long_fraction_count;
    if (!read_arguments(parser, call))
        return false;
    if (slice_equal(call->name, S("array")) && parser->long_fraction_count != long_fractions)
        return false;
    if (python_construct(call, parser->builder, value))
        return true;
    // Positional arguments of an unknown class have no known meaning.
    if (call->args.count)
        return false;
    *value = python_make_object(parser->builder, call->name, &call->keywords);
    return true;
}

static bool read_constant(PythonParser *parser, Slice word, Value *value) {
    if (slice_equal(word, S("None")))
        *value = value_make_null();
    else if (slice_equal(word, S("True")) || slice_equal(word, S("np.True_")))
        *value = value_make_bool(true);
    else if (slice_equal(word, S("False")) || slice_equal(word, S("np.False_")))
        *value = value_make_bool(false);
    else if (slice_equal(word, S("nan")) || slice_equal(word, S("inf")))
        *value = value_make_float(word.data[0] == 'n' ? __builtin_nan("") : __builtin_inf());
    else if (slice_equal(word, S("datetime.timezone.utc")))
        *value = python_make_utc();
    else if (slice_equal(word, S("NaT")))
        *value = value_make_text(word);
    else if (slice_equal(word, S("GlobalWindow")))
        *value = make_window_value(parser->builder, &(Window){.kind = WINDOW_GLOBAL});
    else
        return false;
    return true;
}

static bool read_container(PythonParser *parser, PythonCall *call, Value *value) {
    if (!builder_allows_depth(parser->builder, parser->depth + 1))
        return false;
    parser->depth++;
    char opener = *parser->at++;
    bool read = call            ? read_call(parser, call, value)
                : opener == '{' ? read_braces(parser, value)
                                : read_sequence(parser, opener == '(' ? ')' : ']', value);
    parser->depth--;
    return read;
}

// A constant, bytes, or a call such as run.<locals>.Order(id=1).
static bool read_named(PythonParser *parser, Value *value) {
    const char *start = parser->at;
    PythonCall call = {.module = {start, 0}, .name = consume_identifier(parser)};
    if (slice_equal(call.name, S("b")) && (peek_char(parser) == '\'' || peek_char(parser) == '"'))
        return read_string(parser, VALUE_BYTES, value);
    while (call.name.size && consume_char(parser, '.')) {
        call.module = slice_from_range(start, parser->at - 1);
        if (slice_starts_with(get_remaining_text(parser), S("<locals>.")))
            parser->at += sizeof "<locals>." - 1;
        call.name = consume_identifier(parser);
    }
    if (call.name.size && peek_char(parser) == '(')
        return read_container(parser, &call, value);
    return read_constant(parser, slice_from_range(start, parser->at), value);
}

bool python_read_expression(PythonParser *parser, Value *value) {
    return read_expression(parser, value);
}

// With a KV coder, all text after the key is the value.
static bool read_pair(PythonParser *parser, Value *value) {
    size_t mark = builder_get_mark(parser->builder);
    parser->depth = 1;
    if (!consume_char(parser, '(') || parser->end[-1] != ')' || !push_item(parser, ITEM_FIRST) ||
        !consume_char(parser, ',') || !consume_char(parser, ' ') ||
        !builder_push(parser->builder,
                      value_make_text(slice_from_range(parser->at, parser->end - 1))))
        return false;
    *value = builder_close_list(parser->builder, mark, SHAPE_TUPLE);
    return true;
}

Value python_parse_repr(Slice text, const Coder *coder, ValueBuilder *builder) {
    Slice trimmed = slice_trim(text);
    const PythonParser initial_state = {trimmed.data, slice_get_end(trimmed), builder,
                                        .rescan_budget = RESCANS_PER_BYTE * (int64_t)text.size,
                                        .is_multiline =
                                            text.size && memchr(text.data, '\n', text.size)};
    PythonParser parser = initial_state;
    size_t mark = builder_get_mark(builder);
    Value value;
    bool known = python_read_expression(&parser, &value) && parser.at == parser.end;
    coder = coder_get_value_coder(coder);
    CoderKind kind = coder ? coder->kind : CODER_ANY;
    // A string without a header was printed by str(), which adds no quotes.
    if (kind == CODER_STRING && (!known || value.kind != VALUE_STRING)) {
        builder_rewind(builder, mark);
        builder->has_inferred = false;
        return value_make_string(text);
    }
    bool is_misread_pair =
        known && kind == CODER_KV && value.kind == VALUE_LIST && builder->has_inferred &&
        (value.count != 2 ||
         (value.items[0].kind != VALUE_TEXT && value.items[1].kind == VALUE_TEXT));
    if (known && !is_misread_pair)
        return value;
    builder_rewind(builder, mark);
    builder->has_inferred = false;
    parser = initial_state;
    if (kind == CODER_KV && read_pair(&parser, &value))
        return value;
    builder_rewind(builder, mark);
    parser = initial_state;
    if (peek_char(&parser) == '<' &&
        python_read_free_form(&parser, initial_state.at, ITEM_KEY, &value) &&
        parser.at == parser.end)
        return value;
    if (trimmed.size && slice_ends_with(text, S("\n")) &&
        protobuf_text_parse(text, builder, 1, &value))
        return value;
    return value_make_text(text);
}
