// Beam's Row, which prints over several lines. Newer releases indent, quote strings and leave
// out null fields:        older ones quote nothing:
//     {                       Row:
//       town: "Ede",          town:Ede
//       bays: [               bays:[1, ]
//         1                   note:<null>
//       ]
//     }
#include "base/number.h"
#include "base/unescape.h"
#include "decode/coders/rows.h"
#include "decode/repr/java_split.h"
#include "decode/repr/java_value.h"

static bool consume_value(JavaReader reader, Slice *text, TypeHint hint, Value *value);

static void skip_indent(Slice *text) {
    while (slice_strip_prefix(text, S(" ")))
        continue;
}

static bool consume_string(Slice *text, Arena *arena, Value *value) {
    const char *end = slice_get_end(*text), *quote = find_closing_quote(text->data + 1, end, '"');
    if (quote == end)
        return false;
    Slice content = slice_from_range(text->data + 1, quote);
    *text = slice_from_range(quote + 1, end);
    bool is_escaped = memchr(content.data, '\\', content.size);
    *value =
        value_make_string(is_escaped ? unescape_string(content, ESCAPES_QUOTES, arena) : content);
    return true;
}

// Strings are quoted in this format, so an unquoted non-number is a time or a decimal.
static Value read_unquoted(JavaReader reader, Slice token, TypeHint hint) {
    Value value = java_read_token(reader, token, hint);
    Micros time;
    double real;
    if (value.kind != VALUE_STRING)
        return value;
    if (parse_time(token, &time))
        return java_read_token(reader, token, make_type_hint(&instant_coder));
    return parse_double(token, &real)
               ? java_read_token(reader, token, make_type_hint(&decimal_coder))
               : value_make_text(token);
}

// Consumes up to the end of the line or of a map key.
static Slice consume_token(Slice *text) {
    size_t size = 0;
    while (size < text->size && text->data[size] != '\n' &&
           !slice_starts_with(slice_skip(*text, size), S(": ")))
        size++;
    Slice token = slice_limit(*text, size);
    slice_strip_suffix(&token, S(","));
    *text = slice_skip(*text, token.size);
    return token;
}

// Pushes null for the fields with indexes [*next, end).
static void push_omitted(ValueBuilder *builder, TypeHint hint, size_t *next, size_t end) {
    if (hint_get_kind(hint) != CODER_ROW || end > hint.coder->component_count)
        return;
    for (; *next < end; (*next)++)
        builder_push_field(builder, hint.coder->field_names[*next], value_make_null());
}

static bool consume_field(JavaReader reader, Slice *text, TypeHint hint, size_t *next) {
    Slice name = consume_token(text);
    size_t field_index = hint_find_field(hint, name, *next);
    if (field_index != SLICE_NOT_FOUND) {
        push_omitted(reader.builder, hint, next, field_index);
        *next = MAX_OF(*next, field_index + 1);
    }
    Value value;
    return slice_strip_prefix(text, S(": ")) &&
           consume_value(reader, text, hint_get_component(hint, CODER_ROW, field_index), &value) &&
           builder_push_field(reader.builder, name, value);
}

static bool consume_item(JavaReader reader, Slice *text, TypeHint hint) {
    Value item;
    return consume_value(reader, text, hint, &item) && builder_push(reader.builder, item);
}

static bool consume_entry(JavaReader reader, Slice *text, TypeHint hint) {
    return consume_item(reader, text, hint_get_component(hint, CODER_MAP, 0)) &&
           slice_strip_prefix(text, S(": ")) &&
           consume_item(reader, text, hint_get_component(hint, CODER_MAP, 1));
}

static bool consume_closer(Slice *text, Slice closer) {
    if (!slice_strip_prefix(text, S("\n")))
        return false;
    skip_indent(text);
    return slice_strip_prefix(text, closer);
}

static bool consume_list(JavaReader reader, Slice *text, TypeHint hint, Value *list) {
    size_t mark = builder_get_mark(reader.builder);
    do {
        skip_indent(text);
        if (!consume_item(reader, text, hint_get_component(hint, CODER_LIST, 0)))
            return false;
    } while (slice_strip_prefix(text, S(",\n")));
    *list = builder_close_list(reader.builder, mark, SHAPE_PLAIN);
    return consume_closer(text, S("]"));
}

// `text` starts after the opening brace.
static bool consume_row_or_map(JavaReader reader, Slice *text, TypeHint hint, Value *value) {
    ValueBuilder *builder = reader.builder;
    size_t mark = builder_get_mark(builder), next = 0;
    bool is_row = hint_get_kind(hint) == CODER_ROW;
    if (!slice_strip_prefix(text, S("}"))) {
        if (!slice_strip_prefix(text, S("\n  ")))
            return false;
        skip_indent(text);
        is_row |= hint_get_kind(hint) != CODER_MAP && measure_java_identifier(*text) > 0;
        do {
            skip_indent(text);
            if (!(is_row ? consume_field(reader, text, hint, &next)
                         : consume_entry(reader, text, hint)))
                return false;
        } while (slice_strip_prefix(text, S(",\n")));
        if (!consume_closer(text, S("}")) || has_repeated_key(builder, mark))
            return false;
    }
    push_omitted(builder, hint, &next, hint.coder ? hint.coder->component_count : 0);
    *value = builder_close_map(builder, mark, is_row ? SHAPE_ROW : SHAPE_PLAIN);
    return true;
}

// A logical type prints as its representation, such as a date as a day count.
static bool consume_logical(JavaReader reader, Slice *text, const Coder *type, Value *value) {
    const char *start = text->data;
    if (!consume_value(reader, text, (TypeHint){}, value))
        return false;
    if (value->kind != VALUE_NULL && !coder_convert_logical(type, reader.builder->arena, value))
        *value = value_make_text(slice_from_range(start, text->data));
    return true;
}

static bool consume_value(JavaReader reader, Slice *text, TypeHint hint, Value *value) {
    if (hint_get_kind(hint) == CODER_TYPED && hint.coder->component_count)
        return consume_logical(reader, text, hint.coder, value);
    if (slice_starts_with(*text, S("\"")))
        return consume_string(text, reader.builder->arena, value);
    reader.depth++;
    if (slice_strip_prefix(text, S("{")))
        return builder_allows_depth(reader.builder, reader.depth) &&
               consume_row_or_map(reader, text, hint, value);
    if (slice_strip_prefix(text, S("[\n")))
        return builder_allows_depth(reader.builder, reader.depth) &&
               consume_list(reader, text, hint, value);
    Slice token = consume_token(text);
    if (slice_equal(token, S("[]")) && hint_get_kind(hint) != CODER_BYTES)
        *value = builder_close_list(reader.builder, builder_get_mark(reader.builder), SHAPE_PLAIN);
    else if (!java_parse_bytes(token, reader.builder->arena, value)) // only bytes print on one line
        *value = read_unquoted(reader, token, hint);
    return token.size > 0;
}

bool java_parse_row(JavaReader reader, Slice text, TypeHint hint, Value *row) {
    size_t mark = builder_get_mark(reader.builder);
    bool parsed = slice_strip_prefix(&text, S("{")) &&
                  (hint.coder || measure_java_identifier(slice_skip(text, 3)) > 0) &&
                  consume_row_or_map(reader, &text, hint, row) && text.size == 0;
    builder_rewind(reader.builder, mark);
    return parsed;
}

// In older releases, ", " follows every item of a list or map.
static bool split_old_items(ValueBuilder *builder, Slice body, bool are_entries) {
    JavaSplitter splitter = splitter_init(body, S(", "), '[');
    for (Slice item; splitter_next_item(&splitter, &item) && !splitter.done;) {
        size_t at = 0;
        if (are_entries &&
            (!slice_strip_prefix(&item, S("(")) || !slice_strip_suffix(&item, S(")")) ||
             (at = find_unique_separator(item, S(", "))) == SLICE_NOT_FOUND ||
             !builder_push(builder, value_make_text(slice_limit(item, at)))))
            return false;
        if (!builder_push(builder, value_make_text(slice_skip(item, are_entries ? at + 2 : 0))))
            return false;
    }
    return !splitter.unbalanced && splitter.rest.size == 0;
}

static void read_old_in_place(JavaReader reader, size_t index, TypeHint hint);

static Value read_old_value(JavaReader reader, Slice text, TypeHint hint) {
    ValueBuilder *builder = reader.builder;
    Value bytes;
    if (slice_equal(text, S("<null>")))
        return value_make_null();
    bool is_map = slice_starts_with(text, S("{")) && slice_ends_with(text, S("), }"));
    bool is_list = slice_starts_with(text, S("[")) && slice_ends_with(text, S(", ]"));
    if (hint_get_kind(hint) == CODER_STRING || !(is_map || is_list)) {
        if (!hint.coder && text.size > 2 && java_parse_bytes(text, builder->arena, &bytes))
            return bytes;
        hint.nullable = false;
        bool is_container = slice_starts_with(text, S("Row: \n")) || text.size == 2;
        return is_container || hint.coder     ? java_read_value(reader, text, hint)
               : slice_equal(text, S("null")) ? value_make_string(text)
                                              : java_infer_token(reader, text, hint);
    }
    size_t mark = builder_get_mark(builder);
    if (!java_enter_container(&reader, text) ||
        !split_old_items(builder, (Slice){text.data + 1, text.size - 2}, is_map) ||
        (is_map && has_repeated_key(builder, mark))) {
        builder_rewind(builder, mark);
        return value_make_text(text);
    }
    builder->has_inferred |= hint_allows_string(hint_get_component(hint, CODER_LIST, 0));
    for (size_t i = mark, end = builder_get_mark(builder); i < end; i++)
        read_old_in_place(reader, i,
                          is_map ? hint_get_component(hint, CODER_MAP, (i - mark) % 2)
                                 : hint_get_component(hint, CODER_LIST, 0));
    return is_map ? builder_close_map(builder, mark, SHAPE_PLAIN)
                  : builder_close_list(builder, mark, SHAPE_PLAIN);
}

static void read_old_in_place(JavaReader reader, size_t index, TypeHint hint) {
    Value value =
        read_old_value(reader, value_get_chars(&reader.builder->stack.items[index]), hint);
    reader.builder->stack.items[index] = value;
}

// A nested row extends to an empty line.
static bool consume_old_field(JavaSplitter *lines, Slice *name, Slice *value) {
    Slice line;
    if (!splitter_next_item(lines, &line) || lines->done)
        return false;
    *name = slice_limit(line, measure_java_identifier(line));
    *value = slice_skip(line, name->size);
    if (name->size == 0 || !slice_strip_prefix(value, S(":")))
        return false;
    for (size_t open = slice_equal(*value, S("Row: ")); open > 0;) {
        if (!splitter_next_item(lines, &line) || lines->done)
            return false;
        open += slice_ends_with(line, S(":Row: "));
        open -= line.size == 0;
        *value = slice_from_range(value->data, slice_get_end(line));
    }
    return true;
}

Value java_read_old_row(JavaReader reader, Slice text, TypeHint hint) {
    ValueBuilder *builder = reader.builder;
    size_t mark = builder_get_mark(builder);
    JavaSplitter lines = splitter_init(slice_skip(text, S("Row: \n").size), S("\n"), '[');
    bool split = true;
    for (Slice name, value; split && lines.rest.size;)
        split = consume_old_field(&lines, &name, &value) &&
                builder_push_field(builder, name, value_make_text(value));
    size_t end = builder_get_mark(builder);
    if (!split || has_repeated_key(builder, mark) ||
        (hint_get_kind(hint) == CODER_ROW && end - mark != 2 * hint.coder->component_count)) {
        builder_rewind(builder, mark);
        return value_make_text(text);
    }
    for (size_t i = mark; i < end; i += 2)
        read_old_in_place(reader, i + 1, hint_get_component(hint, CODER_ROW, (i - mark) / 2));
    return builder_close_map(builder, mark, SHAPE_ROW);
}
