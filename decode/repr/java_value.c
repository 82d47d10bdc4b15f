#include "decode/repr/java_value.h"

#include "decode/coders/coder_internal.h"
#include "decode/repr/java_split.h"
#include "decode/repr/protobuf_text.h"
#include "decode/value/json.h"

// Each nesting level rescans its text. Past this many scans per byte, the rest stays text.
constexpr size_t MAX_SCANS_PER_BYTE = 24;
constexpr size_t MIN_SCAN_BUDGET = 256 * KIB;

// Double.toString: plain from 10^-3 up to 10^7, else scientific, without trailing zeros.
static bool is_java_float(Slice token) {
    slice_strip_prefix(&token, S("-"));
    Slice integer_part = slice_consume_while(&token, is_digit);
    if (!is_canonical_integer(integer_part) || !slice_strip_prefix(&token, S(".")))
        return false;
    Slice fraction = slice_consume_while(&token, is_digit);
    if (fraction.size == 0 || (fraction.size > 1 && slice_ends_with(fraction, S("0"))))
        return false;
    bool below_one = integer_part.data[0] == '0';
    if (slice_strip_prefix(&token, S("E")))
        return integer_part.size == 1 && !below_one && fraction.size <= 17 && token.size <= 4 &&
               is_canonical_integer(token) &&
               (token.size > 1 + (token.data[0] == '-' ? 1U : 0U) ||
                *(slice_get_end(token) - 1) >= (token.data[0] == '-' ? '4' : '7'));
    if (below_one)
        return token.size == 0 && fraction.size <= 19 && !slice_starts_with(fraction, S("000"));
    return token.size == 0 && integer_part.size <= 7 && integer_part.size + fraction.size <= 17;
}

static bool has_nanoseconds(Slice time) {
    Slice fraction = slice_skip(time, slice_find(time, S(".")));
    return slice_strip_prefix(&fraction, S(".")) &&
           slice_consume_while(&fraction, is_digit).size > 6;
}

Value java_read_token(JavaReader reader, Slice token, TypeHint hint) {
    static const TokenSyntax syntax = {
        {"null", 4}, {"NaN", 3}, {"Infinity", 8}, {"-Infinity", 9}, is_java_float};
    Arena *arena = reader.builder->arena;
    Micros time;
    // Normalize a timestamp to the text that its coder decodes to.
    if (hint_get_kind(hint) == CODER_TYPED && slice_equal(hint.coder->type_name, S("Timestamp")) &&
        !has_nanoseconds(token) && parse_time(token, &time))
        token = arena_format_time(arena, time);
    return parse_unquoted_token(token, hint, &syntax, arena);
}

Value java_infer_token(JavaReader reader, Slice token, TypeHint hint) {
    return mark_inferred_token(reader.builder, java_read_token(reader, token, hint), hint);
}

bool java_parse_bytes(Slice text, Arena *arena, Value *bytes) {
    if (!slice_strip_prefix(&text, S("[")) || !slice_strip_suffix(&text, S("]")))
        return false;
    char *start = arena_alloc(arena, text.size / 3 + 1), *out = start;
    while (text.size) {
        if (out > start && !slice_strip_prefix(&text, S(", ")))
            return false;
        bool negative = slice_strip_prefix(&text, S("-"));
        int magnitude = 0;
        size_t digits = 0;
        for (; digits < MIN_OF(text.size, 3) && is_digit(text.data[digits]); digits++)
            magnitude = magnitude * 10 + (text.data[digits] - '0');
        if (digits == 0 || magnitude > 127 + negative)
            return false;
        *out++ = (char)(negative ? -magnitude : magnitude);
        text = slice_skip(text, digits);
    }
    *bytes = value_make_bytes(slice_from_range(start, out));
    return true;
}

// Returns the size of the optionally qualified class name that `text` starts with, or 0.
static size_t measure_class_name(Slice text) {
    size_t size = 0;
    for (size_t part; (part = measure_java_identifier(slice_skip(text, size))); size++) {
        bool capital = is_upper(text.data[size]);
        size += part;
        if (size == text.size || text.data[size] != '.')
            return capital ? size : 0;
    }
    return 0;
}

// Returns the size of a leading Object.toString, such as Class@1f2e3d or [B@3c87521, or 0.
static size_t measure_identity_string(Slice text, size_t name_size) {
    size_t at = name_size;
    if (slice_starts_with(text, S("["))) {
        while (at < text.size && text.data[at] == '[')
            at++;
        at += measure_class_name(slice_skip(text, at));
        at += at < text.size && text.data[at] == ';';
    }
    if (at == 0 || at == text.size || text.data[at] != '@')
        return 0;
    size_t digits = 0;
    for (at++; at < text.size && parse_hex_digit(text.data[at]) >= 0; at++)
        digits++;
    return digits >= 1 && digits <= 8 ? at : 0;
}

static bool find_brackets(Slice text, size_t name_size, JavaBracketed *found) {
    Slice rest = slice_skip(text, name_size);
    if (name_size && slice_starts_with(rest, S(" ["))) // as Eclipse writes toString
        rest = slice_skip(rest, 1);
    if (rest.size < 2 || !is_bracket_pair(rest.data[0], rest.data[rest.size - 1]))
        return false;
    *found = (JavaBracketed){text, slice_limit(text, name_size),
                             slice_limit(slice_skip(rest, 1), rest.size - 2), rest.data[0]};
    return true;
}

bool java_is_bracketed(Slice text) {
    return find_brackets(text, measure_class_name(text), &(JavaBracketed){});
}

// Whether `text` is JSON that no Java collection prints, and so the content of a string.
static bool is_json_string(JavaReader reader, JavaBracketed text) {
    Slice start = slice_trim(slice_limit(text.body, 64));
    while (slice_strip_prefix(&start, S("{")) || slice_strip_prefix(&start, S("[")))
        start = slice_trim(start);
    if (!slice_starts_with(start, S("\"")) && !slice_contains(slice_limit(text.body, 1), S("\n")))
        return false;
    CLEANUP(builder_free) ValueBuilder trial = {.arena = reader.builder->arena};
    Value unused;
    return json_parse(text.full_text, JSON_PLAIN, &trial, &unused, nullptr);
}

// Unlike prose, Scala prints no space after a tuple's commas.
static bool has_bare_comma(Slice text) {
    for (size_t i = 0; i + 1 < text.size; i++)
        if (text.data[i] == ',' && text.data[i + 1] != ' ')
            return true;
    return false;
}

static Value read_unnamed(JavaReader reader, JavaBracketed text, TypeHint hint) {
    CoderKind kind = hint_get_kind(hint);
    bool may_be_record = kind == CODER_ROW || (kind == CODER_ANY && !reader.in_table_row);
    Value value;
    if (text.opener == '(') {
        bool is_tuple = !reader.in_table_row && has_bare_comma(text.body);
        reader.in_scala = true;
        return is_tuple ? java_read_list(reader, text, S(","), (TypeHint){}, SHAPE_TUPLE)
                        : java_read_token(reader, text.full_text, hint);
    }
    if (text.opener == '{' && may_be_record &&
        (java_parse_row(reader, text.full_text, hint, &value) ||
         java_parse_avro(reader, text.full_text, hint, &value)))
        return value;
    if (kind == CODER_ANY && is_json_string(reader, text))
        return value_make_string(text.full_text);
    if (kind == CODER_LIST || (kind == CODER_ANY && text.opener == '['))
        return java_read_list(reader, text, S(", "), hint, SHAPE_PLAIN);
    return text.opener == '{' ? java_read_map(reader, text, S("="), hint)
                              : value_make_text(text.full_text);
}

bool java_enter_container(JavaReader *reader, Slice text) {
    if (!builder_allows_depth(reader->builder, ++reader->depth) || reader->builder->limit_error)
        return false;
    if (text.size > *reader->budget) {
        check_unparsed_depth(reader->builder, (int)reader->depth - 1, text);
        return false;
    }
    *reader->budget -= text.size;
    return true;
}

static Value read_lines(JavaReader reader, Slice text, TypeHint hint) {
    Value message;
    if (reader.in_table_row)
        return java_read_token(reader, text, hint);
    if (!java_enter_container(&reader, text))
        return value_make_text(text);
    if (slice_starts_with(text, S("Row: \n")))
        return java_read_old_row(reader, text, hint);
    return protobuf_text_parse(text, reader.builder, reader.depth, &message)
               ? message
               : java_read_token(reader, text, hint);
}

static Value read_unbracketed(JavaReader reader, Slice text, size_t name_size, TypeHint hint) {
    if (name_size || slice_starts_with(text, S("["))) {
        if (!reader.in_table_row && measure_identity_string(text, name_size) == text.size)
            return value_make_text(text);
        if (reader.in_scala && slice_equal(text, S("None")))
            return value_make_null();
    }
    if (!reader.in_table_row && slice_equal(text, S("Optional.empty")))
        return value_make_null();
    Value object;
    if (!name_size && !reader.in_table_row && !is_digit(text.data[0]) &&
        (java_parse_mutation(reader, text, &object) ||
         java_parse_table_destination(reader, text, hint, &object) ||
         java_parse_numbered_shard(reader, text, hint, &object)))
        return object;
    return slice_ends_with(text, S("\n")) ? read_lines(reader, text, hint)
                                          : java_infer_token(reader, text, hint);
}

Value java_read_value(JavaReader reader, Slice text, TypeHint hint) {
    CoderKind kind = hint_get_kind(hint);
    Value bytes;
    if (kind == CODER_STRING || hint_is_atom(hint) || text.size < 2)
        return java_infer_token(reader, text, hint);
    if (kind == CODER_BYTES)
        return java_parse_bytes(text, reader.builder->arena, &bytes)
                   ? bytes
                   : java_read_token(reader, text, hint);
    size_t name_size = measure_class_name(text);
    JavaBracketed bracketed;
    if (!find_brackets(text,
                       name_size ? MAX_OF(name_size, measure_identity_string(text, name_size)) : 0,
                       &bracketed))
        return read_unbracketed(reader, text, name_size, hint);
    if (!java_enter_container(&reader, text))
        return value_make_text(text);
    // A CODER_TYPED hint describes only a token, not bracketed text.
    if (kind == CODER_TYPED)
        hint = (TypeHint){};
    return name_size ? java_read_named(reader, bracketed, hint)
                     : read_unnamed(reader, bracketed, hint);
}

void java_read_in_place(JavaReader reader, size_t index, TypeHint hint) {
    Value value =
        java_read_value(reader, value_get_chars(&reader.builder->stack.items[index]), hint);
    reader.builder->stack.items[index] = value;
}

Value java_parse_value(Slice text, const Coder *coder, ValueBuilder *builder) {
    size_t budget = MIN_SCAN_BUDGET + MAX_SCANS_PER_BYTE * text.size;
    return java_read_value((JavaReader){builder, &budget, 0, false, false}, text,
                           make_type_hint(coder));
}
