#include "decode/value/prototext.h"

#include "base/unescape.h"

constexpr size_t MAX_EXTENSION_NAME_BYTES = 200;

Slice prototext_consume_name(Slice *text) {
    size_t size = 0;
    if (slice_starts_with(*text, S("["))) {
        size = slice_find(slice_limit(*text, MAX_EXTENSION_NAME_BYTES), S("]"));
        size = size == SLICE_NOT_FOUND ? 0 : size + 1;
    } else {
        while (size < text->size &&
               (is_word_char(text->data[size]) ||
                (size && (text->data[size] == '-' || text->data[size] == '.'))))
            size++;
    }
    return slice_consume(text, size);
}

static bool starts_with_quote(Slice text) {
    return slice_starts_with_one_of(text, "\"'");
}

// Appends the literal's bytes to `out`. An invalid escape loses its backslash.
static ParseStatus consume_literal(Slice *text, Buffer *out, PrototextField *field) {
    char quote = slice_consume(text, 1).data[0];
    for (;;) {
        size_t size = 0;
        while (size < text->size && text->data[size] != quote && text->data[size] != '\\' &&
               text->data[size] != '\n')
            size++;
        buffer_append(out, slice_consume(text, size));
        if (consume_byte(text, quote))
            return PARSED_COMPLETE;
        if (text->size == 0 || text->data[0] == '\n')
            return get_failure_status(*text);
        size = consume_escape(text, ESCAPES_PROTOBUF, buffer_reserve(out, 4));
        out->size += size;
        if (size == 0) {
            field->is_canonical = false;
            buffer_append(out, slice_skip(slice_consume(text, 2), 1));
        }
    }
}

// Adjacent literals are concatenated.
static ParseStatus parse_string(PrototextVisitor *visitor, PrototextField field, Slice *rest) {
    ParseStatus parsed = PARSED_COMPLETE;
    visitor->scratch->size = 0;
    for (Slice next = *rest; parsed == PARSED_COMPLETE && starts_with_quote(next);
         slice_skip_space(&next)) {
        field.is_canonical &= field.kind != PROTOTEXT_STRING && next.data[0] == '"';
        field.kind = PROTOTEXT_STRING;
        parsed = consume_literal(&next, visitor->scratch, &field);
        *rest = next;
    }
    field.text = buffer_view(visitor->scratch);
    field.is_truncated = parsed == PARSED_TRUNCATED;
    return parsed == PARSED_CORRUPT || visitor->on_field(visitor, &field, rest) == PARSED_CORRUPT
               ? PARSED_CORRUPT
               : parsed;
}

static bool is_word_byte(char c) {
    return c > ' ' && !is_one_of(c, ",;}>]");
}

static ParseStatus parse_value(PrototextVisitor *visitor, PrototextField field, Slice *rest) {
    if (starts_with_quote(*rest))
        return parse_string(visitor, field, rest);
    field.kind = slice_starts_with_one_of(*rest, "{<") ? PROTOTEXT_MESSAGE : PROTOTEXT_WORD;
    if (field.kind == PROTOTEXT_WORD &&
        (field.text = slice_consume_while(rest, is_word_byte)).size == 0)
        return get_failure_status(*rest);
    return visitor->on_field(visitor, &field, rest);
}

ParseStatus prototext_parse_field(PrototextVisitor *visitor, Slice *rest) {
    PrototextField field = {.name = prototext_consume_name(rest)};
    if (field.name.size == 0)
        return get_failure_status(*rest);
    slice_skip_space(rest);
    bool has_equals = consume_byte(rest, '=');
    if (has_equals && slice_starts_with(*rest, S(" ")) && !starts_with_quote(slice_skip(*rest, 1)))
        return visitor->on_field(visitor, &field, rest); // key= with nothing after it
    bool has_colon = has_equals || consume_byte(rest, ':');
    slice_skip_space(rest);
    if (!has_colon && !slice_starts_with_one_of(*rest, "{<["))
        return get_failure_status(*rest);
    if (!consume_byte(rest, '[')) {
        Slice separator = slice_from_range(slice_get_end(field.name), rest->data);
        field.is_canonical =
            slice_equal(separator, slice_starts_with(*rest, S("{")) ? S(" ") : S(": ")) &&
            !slice_starts_with(*rest, S("<"));
        return parse_value(visitor, field, rest);
    }
    ParseStatus parsed = visitor->on_field(visitor, &field, rest);
    while (parsed == PARSED_COMPLETE && (visitor->skip_filler(rest), !consume_byte(rest, ']')))
        parsed = parse_value(visitor, field, rest);
    return parsed;
}

ParseStatus prototext_parse_message(PrototextVisitor *visitor, Slice *rest) {
    char closer = slice_consume(rest, 1).data[0] == '{' ? '}' : '>';
    ParseStatus parsed = PARSED_COMPLETE;
    while (parsed == PARSED_COMPLETE && (visitor->skip_filler(rest), !consume_byte(rest, closer)))
        parsed = prototext_parse_field(visitor, rest);
    return parsed;
}
