#include "decode/value/json.h"

#include "base/base64.h"
#include "base/json_grammar.h"
#include "base/number.h"

#include <math.h>

// A $map takes three levels of JSON for one of the value, and a record adds its own.
#define TAGGED_NESTING (3 * LIMIT_NESTING + 8)

typedef struct {
    Slice rest;
    JsonDialect dialect;
    ValueBuilder *builder;
} JsonParser;

static bool parse_container(JsonParser *parser, bool is_object, unsigned depth, Value *value);

[[gnu::always_inline]] static inline bool convert_scalar(const JsonScalar *scalar, Arena *arena,
                                                         Value *value) {
    switch (scalar->kind) {
    case JSON_STRING:
        Slice chars = json_decode_string(*scalar, arena);
        *value = value_make_string(chars);
        return chars.data;
    case JSON_INTEGER:
        *value = value_from_digits(scalar->text);
        break;
    case JSON_REAL:
        double real = 0;
        bool is_valid = parse_double(scalar->text, &real);
        *value = value_make_float(real);
        return is_valid;
    case JSON_NON_FINITE:
        *value = value_make_float(scalar->text.data[0] == 'N'   ? NAN
                                  : scalar->text.data[0] == 'I' ? INFINITY
                                                                : -INFINITY);
        break;
    default:
        *value = scalar->kind == JSON_NULL ? value_make_null()
                                           : value_make_bool(scalar->text.data[0] == 't');
    }
    return true;
}

[[gnu::always_inline]] static inline bool parse_value(JsonParser *parser, unsigned depth,
                                                      Value *value) {
    JsonContainer container;
    JsonScalar scalar;
    if (!json_enter_container(&parser->rest, &container))
        return json_read_scalar(&parser->rest, true, &scalar) == PARSED_COMPLETE &&
               convert_scalar(&scalar, parser->builder->arena, value);
    // A separate variable, so that `value` can stay in registers for scalars.
    Value compound = {};
    bool parsed = parse_container(parser, container.is_object, depth + 1, &compound);
    *value = compound;
    return parsed;
}

static bool parse_special_float(Slice text, Value *value) {
    if (slice_equal(text, S("nan")))
        *value = value_make_float(NAN);
    else if (slice_equal(text, S("inf")) || slice_equal(text, S("-inf")))
        *value = value_make_float(text.data[0] == '-' ? -INFINITY : INFINITY);
    else
        return false;
    return true;
}

static bool parse_bytes(Arena *arena, Slice base64, Value *value) {
    Buffer bytes = {};
    bool valid = base64_decode(&bytes, base64);
    *value = value_make_bytes(arena_move(arena, &bytes));
    return valid;
}

static bool push_map_pairs(ValueBuilder *builder, const Value *list) {
    for (size_t i = 0; list->kind == VALUE_LIST && i < list->count; i++) {
        const Value *pair = &list->items[i];
        if (pair->kind != VALUE_LIST || pair->count != 2)
            return false;
        VEC_PUSH(builder->stack, pair->items[0]);
        VEC_PUSH(builder->stack, pair->items[1]);
    }
    return list->kind == VALUE_LIST;
}

typedef enum { TAG_TYPE, TAG_TEXT, TAG_BYTES, TAG_FLOAT, TAG_MAP, TAG_NONE } JsonTag;

static JsonTag find_tag(const Value *key) {
    static const char *const names[] = {"$type", "$text", "$bytes", "$float", "$map"};
    JsonTag tag = key->count && key->chars[0] == '$' ? TAG_TYPE : TAG_NONE;
    while (tag < TAG_NONE && !slice_equal(value_get_chars(key), make_slice(names[tag])))
        tag++;
    return tag;
}

// Converts an object with $ tags to the value that they encode. Other tools reorder keys, and add
// as null the keys that other objects of the column have.
[[gnu::noinline]] static bool resolve_tags(ValueBuilder *builder, Value *value) {
    const Value fields = *value, *type = nullptr, *content = nullptr;
    JsonTag tag = TAG_NONE;
    size_t non_null_count = 0;
    for (size_t i = 0; i < fields.count; i++) {
        const Value *field = value_get_member(&fields, i);
        JsonTag key = find_tag(value_get_key(&fields, i));
        if (field->kind == VALUE_NULL)
            continue;
        non_null_count += key != TAG_TYPE;
        if (key == TAG_TYPE) {
            type = field;
        } else if (key != TAG_NONE) {
            tag = key;
            content = field;
        }
    }
    if ((type && type->kind != VALUE_STRING) || (content && non_null_count > 1))
        return false;
    Slice text = content && content->kind == VALUE_STRING ? value_get_chars(content) : (Slice){};
    if (tag == TAG_BYTES)
        return text.data && parse_bytes(builder->arena, text, value);
    if (tag == TAG_FLOAT)
        return parse_special_float(text, value);
    if (tag == TAG_TEXT) {
        *value = type ? value_make_typed(builder->arena, value_get_chars(type), text)
                      : value_make_text(text);
        return text.data != nullptr;
    }
    size_t mark = builder_get_mark(builder);
    if (content && !push_map_pairs(builder, content)) {
        builder->stack.count = mark;
        return false;
    }
    for (size_t i = 0; !content && i < fields.count; i++) {
        if (find_tag(value_get_key(&fields, i)) == TAG_NONE) {
            VEC_PUSH(builder->stack, *value_get_key(&fields, i));
            VEC_PUSH(builder->stack, *value_get_member(&fields, i));
        }
    }
    *value = type ? builder_close_object(builder, mark, value_get_chars(type))
                  : builder_close_map(builder, mark, SHAPE_PLAIN);
    return true;
}

[[gnu::hot, gnu::flatten]] static bool parse_container(JsonParser *parser, bool is_object,
                                                       unsigned depth, Value *value) {
    ValueBuilder *builder = parser->builder;
    JsonContainer container = {.is_object = is_object};
    bool tagged = parser->dialect == JSON_TAGGED;
    if (!(tagged && depth <= TAGGED_NESTING) && !builder_allows_depth(builder, depth))
        return false;
    size_t mark = builder_get_mark(builder);
    while (json_next_member(&parser->rest, true, &container)) {
        Slice key = is_object ? json_decode_string(container.key, builder->arena) : (Slice){};
        Value item;
        if ((is_object && !(key.data && builder_push(builder, value_make_string(key)))) ||
            !parse_value(parser, depth, &item) || !builder_push(builder, item))
            return false;
    }
    if (container.status != PARSED_COMPLETE)
        return false;
    *value = (is_object ? builder_close_map : builder_close_list)(builder, mark, SHAPE_PLAIN);
    for (size_t i = 0; is_object && tagged && i < value->count; i++)
        if (find_tag(value_get_key(value, i)) != TAG_NONE)
            return resolve_tags(builder, value);
    return true;
}

bool json_consume(Slice *text, JsonDialect dialect, ValueBuilder *builder, Value *value) {
    JsonParser parser = {*text, dialect, builder};
    size_t mark = builder_get_mark(builder), pushed = builder->pushed;
    slice_skip_space(&parser.rest);
    bool parsed = parse_value(&parser, 0, value);
    if (!parsed) {
        builder->stack.count = mark;
        builder->pushed = pushed;
    }
    *text = parser.rest;
    return parsed;
}

bool json_parse(Slice text, JsonDialect dialect, ValueBuilder *builder, Value *value,
                Error *error) {
    Slice rest = text;
    if (json_consume(&rest, dialect, builder, value) && slice_trim(rest).size == 0)
        return true;
    if (builder->limit_error)
        return error_set(error, ERROR_LIMIT, "the JSON %s", builder->limit_error);
    return error_set(error, ERROR_CORRUPT,
                     rest.size ? "not valid JSON at byte %zu" : "the JSON is truncated at byte %zu",
                     text.size - rest.size);
}

bool json_unfold(const Value *value, ValueBuilder *builder, Value *inner) {
    if (!value_has_chars(value))
        return false;
    Slice text = slice_trim(value_get_chars(value));
    if (text.size < 2 || (text.data[0] != '{' && text.data[0] != '['))
        return false;
    // JSON that exceeds a limit stays a string, and does not fail the enclosing element.
    const char *limit_error = builder->limit_error;
    bool unfolded = json_parse(text, JSON_PLAIN, builder, inner, nullptr);
    builder->limit_error = limit_error;
    return unfolded;
}
