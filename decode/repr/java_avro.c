// Parses Avro records, which print as JSON. Only the schema distinguishes bytes and enums from
// strings.
#include "decode/coders/coder_internal.h"
#include "decode/repr/java_value.h"
#include "decode/value/json.h"

// Avro prints one space after each colon and comma, and none elsewhere. Other JSON is a string's
// content.
static bool has_avro_spacing(Slice text) {
    bool quoted = false;
    for (size_t i = 0; i + 1 < text.size; i++) {
        char c = text.data[i];
        if (c == '"')
            quoted = !quoted;
        else if (quoted)
            i += c == '\\';
        else if (c == ':' || c == ',' ? text.data[++i] != ' ' : is_space(c))
            return false;
    }
    return true;
}

// `bytes` prints as a Latin-1 string, and `fixed` as a list of signed numbers.
static Value convert_to_bytes(Arena *arena, const Value *printed) {
    Value latin1;
    if (printed->kind == VALUE_STRING)
        return value_encode_latin1(value_get_chars(printed), arena, &latin1) ? latin1 : *printed;
    char *bytes = arena_alloc(arena, printed->count);
    for (size_t i = 0; i < printed->count; i++) {
        if (printed->items[i].kind != VALUE_INT)
            return *printed;
        bytes[i] = (char)printed->items[i].integer;
    }
    return value_make_bytes((Slice){bytes, printed->count});
}

static Value apply_schema(JavaReader reader, const Value *json, TypeHint hint);

static Value apply_container_schema(JavaReader reader, const Value *json, TypeHint hint) {
    ValueBuilder *builder = reader.builder;
    size_t mark = builder_get_mark(builder);
    bool is_record = hint_get_kind(hint) == CODER_ROW;
    for (size_t i = 0; i < json->count; i++) {
        Value item;
        if (json->kind == VALUE_LIST) {
            item = apply_schema(reader, &json->items[i], hint_get_component(hint, CODER_LIST, 0));
        } else {
            const Value *key = value_get_key(json, i);
            size_t field_index = is_record ? hint_find_field(hint, value_get_chars(key), i) : 1;
            VEC_PUSH(builder->stack, *key);
            item = apply_schema(
                reader, value_get_member(json, i),
                hint_get_component(hint, is_record ? CODER_ROW : CODER_MAP, field_index));
        }
        VEC_PUSH(builder->stack, item);
    }
    if (json->kind == VALUE_LIST)
        return builder_close_list(builder, mark, SHAPE_PLAIN);
    return is_record && hint.coder->type_name.size
               ? builder_close_object(builder, mark, hint.coder->type_name)
               : builder_close_map(builder, mark, SHAPE_PLAIN);
}

static Value apply_schema(JavaReader reader, const Value *json, TypeHint hint) {
    CoderKind kind = hint_get_kind(hint);
    if (kind == CODER_BYTES && (json->kind == VALUE_STRING || json->kind == VALUE_LIST))
        return convert_to_bytes(reader.builder->arena, json);
    if (kind == CODER_TYPED && json->kind == VALUE_STRING)
        return value_make_typed(reader.builder->arena, hint.coder->type_name,
                                value_get_chars(json));
    if (kind == CODER_FLOAT && json->kind == VALUE_STRING) // NaN and the infinities
        return java_read_token(reader, value_get_chars(json), hint);
    if (kind != CODER_ANY && (json->kind == VALUE_LIST || json->kind == VALUE_MAP))
        return apply_container_schema(reader, json, hint);
    return *json;
}

bool java_parse_avro(JavaReader reader, Slice text, TypeHint hint, Value *record) {
    Value json;
    if (!slice_starts_with(text, S("{\"")) || !has_avro_spacing(text) ||
        !json_parse(text, JSON_PLAIN, reader.builder, &json, nullptr))
        return false;
    *record = apply_schema(reader, &json, hint);
    return true;
}
