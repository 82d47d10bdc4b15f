#include "decode/repr/protobuf_text.h"

#include "base/utf8.h"
#include "decode/repr/unquoted.h"
#include "decode/value/prototext.h"

static bool is_any_float(Slice token) {
    return token.size && (is_digit(token.data[0]) || token.data[0] == '-') &&
           (slice_contains(token, S(".")) || slice_contains(token, S("e")));
}

static bool parse_scalar(const PrototextField *field, Arena *arena, Value *value) {
    // Java's spelling, then that of Python and Go.
    static const TokenSyntax syntaxes[] = {
        {{"null", 4}, {"NaN", 3}, {"Infinity", 8}, {"-Infinity", 9}, is_any_float},
        {{"null", 4}, {"nan", 3}, {"inf", 3}, {"-inf", 4}, is_any_float},
    };
    Slice text = field->text;
    if (field->kind == PROTOTEXT_STRING) {
        // Strings and bytes print identically, so only invalid UTF-8 is known to be bytes.
        *value = value_make_chars(utf8_is_valid(text) ? VALUE_STRING : VALUE_BYTES,
                                  arena_copy(arena, text));
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(syntaxes); i++) {
        *value = parse_unquoted_token(text, (TypeHint){}, &syntaxes[i], arena);
        if (value->kind != VALUE_STRING)
            return true;
    }
    // An enum constant. Require upper case, to reject prose that resembles a field.
    *value = value_make_typed(arena, S("Enum"), text);
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] >= 'a' && text.data[i] <= 'z')
            return false;
    return slice_consists_of(text, is_word_char) && is_letter(text.data[0]);
}

// The text does not show which fields are repeated or bytes. These are tf.train.Example's.
typedef struct {
    const char *parent, *name;
    bool holds_bytes;
} RepeatedField;

static const RepeatedField *find_repeated_field(Slice parent, Slice name) {
    static const RepeatedField fields[] = {{"features", "feature", false},
                                           {"bytes_list", "value", true},
                                           {"float_list", "value", false},
                                           {"int64_list", "value", false}};
    for (size_t i = 0; parent.size && i < COUNT_OF(fields); i++)
        if (slice_equal(parent, make_slice(fields[i].parent)) &&
            slice_equal(name, make_slice(fields[i].name)))
            return &fields[i];
    return nullptr;
}

typedef struct {
    PrototextVisitor visitor;
    ValueBuilder *builder;
    unsigned depth;
    Slice parent;   // the name of the field that holds the message; empty for the outermost one
    Slice run_name; // of the latest field, whose consecutive values start at `run_mark`
    size_t run_mark;
} MessageVisitor;

// Groups the values of the latest field. A single value is a list only for a known field.
static bool close_run(MessageVisitor *message) {
    ValueBuilder *builder = message->builder;
    size_t mark = message->run_mark, count = builder_get_mark(builder) - mark;
    if (message->run_name.size == 0)
        return true;
    const RepeatedField *known = find_repeated_field(message->parent, message->run_name);
    for (size_t i = mark; known && known->holds_bytes && i < mark + count; i++)
        if (builder->stack.items[i].kind == VALUE_STRING)
            builder->stack.items[i].kind = VALUE_BYTES;
    Value value = count == 1 && !known ? builder->stack.items[--builder->stack.count]
                                       : builder_close_list(builder, mark, SHAPE_PLAIN);
    return builder_push_field(builder, message->run_name, value);
}

static bool close_message(MessageVisitor *message, size_t mark, Value *value) {
    if (!close_run(message) || has_repeated_key(message->builder, mark))
        return false;
    *value = builder_close_map(message->builder, mark, SHAPE_MESSAGE);
    return true;
}

static bool is_blank(char c) {
    return is_space(c) && c != '\n';
}

static bool is_at_line_end(Slice text) {
    slice_consume_while(&text, is_blank);
    return text.size == 0 || text.data[0] == '\n';
}

static void skip_line_break(Slice *text) {
    slice_consume_while(text, is_blank);
    consume_byte(text, '\n');
    slice_consume_while(text, is_blank);
}

// Accepts only the spelling of a printed message, to reject prose that resembles one.
static ParseStatus push_field(PrototextVisitor *visitor, const PrototextField *field, Slice *rest) {
    MessageVisitor *message = (MessageVisitor *)visitor;
    ValueBuilder *builder = message->builder;
    if (!field->is_canonical || !slice_consists_of(field->name, is_word_char))
        return PARSED_CORRUPT;
    if (!slice_equal(field->name, message->run_name)) {
        if (!close_run(message))
            return PARSED_CORRUPT;
        message->run_name = field->name;
        message->run_mark = builder_get_mark(builder);
    }
    MessageVisitor inner = {*visitor, builder, message->depth + 1, .parent = field->name};
    size_t mark = builder_get_mark(builder);
    Value value;
    bool is_read = field->kind != PROTOTEXT_MESSAGE
                       ? parse_scalar(field, builder->arena, &value)
                       : is_at_line_end(slice_skip(*rest, 1)) &&
                             builder_allows_depth(builder, inner.depth) &&
                             prototext_parse_message(&inner.visitor, rest) == PARSED_COMPLETE &&
                             close_message(&inner, mark, &value);
    return is_read && is_at_line_end(*rest) && builder_push(builder, value) ? PARSED_COMPLETE
                                                                            : PARSED_CORRUPT;
}

bool protobuf_text_consume(Slice *text, ValueBuilder *builder, unsigned depth, Value *message) {
    CLEANUP(buffer_free) Buffer scratch = {};
    MessageVisitor outer = {{push_field, skip_line_break, &scratch}, builder, .depth = depth};
    size_t mark = builder_get_mark(builder);
    bool parsed = true;
    while (parsed && text->size && !slice_starts_with_one_of(*text, ",)]}")) {
        slice_consume_while(text, is_blank);
        parsed = prototext_parse_field(&outer.visitor, text) == PARSED_COMPLETE;
        slice_read_line(text, &(Slice){});
    }
    parsed = parsed && close_message(&outer, mark, message);
    builder_rewind(builder, mark);
    return parsed;
}

bool protobuf_text_parse(Slice text, ValueBuilder *builder, unsigned depth, Value *message) {
    return protobuf_text_consume(&text, builder, depth, message) && text.size == 0;
}
