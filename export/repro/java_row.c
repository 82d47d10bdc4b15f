// A Row with its schema, which comes from the coder and else from the values.
#include "export/repro/java.h"

static Code *make_fields(Codegen *codegen, const char *function, const Value *row, TypeHint hint,
                         bool with_values);

// The first item that is not null, of every `stride` from `start` on.
static const Value *find_non_null_item(const Value *container, size_t start, size_t stride) {
    for (size_t i = start; container && i < container->count * stride; i += stride)
        if (container->items[i].kind != VALUE_NULL)
            return &container->items[i];
    return nullptr;
}

static Code *make_field_type(Codegen *codegen, const Value *value, TypeHint hint);

static Code *make_non_null_type(Codegen *codegen, const Value *value, TypeHint hint) {
    Arena *arena = codegen->arena;
    CoderKind kind = !value                      ? hint_get_kind(hint)
                     : value->kind == VALUE_LIST ? CODER_LIST
                     : value->kind != VALUE_MAP  ? CODER_ANY
                     : value->shape == SHAPE_ROW ? CODER_ROW
                                                 : CODER_MAP;
    if (kind == CODER_LIST)
        return code_new_call(arena, "FieldType.array",
                             make_field_type(codegen, find_non_null_item(value, 0, 1),
                                             hint_get_component(hint, kind, 0)));
    if (kind == CODER_ROW)
        return make_fields(codegen, "rowType", value, hint, false);
    if (kind != CODER_MAP)
        return code_new_atom(arena, java_get_field_type(value, hint));
    Code *map = code_new_call(arena, "FieldType.map", nullptr);
    for (size_t i = 0; i < 2; i++)
        code_add(map, make_field_type(codegen, find_non_null_item(value, i, 2),
                                      hint_get_component(hint, kind, i)));
    return map;
}

// `value` may be nullptr. A field without a coder is nullable.
static Code *make_field_type(Codegen *codegen, const Value *value, TypeHint hint) {
    Code *type = ++codegen->depth <= MAX_REBUILT_DEPTH
                     ? make_non_null_type(codegen, value, hint)
                     : code_new_atom(codegen->arena, S("FieldType.STRING"));
    codegen->depth--;
    return hint.nullable || !hint.coder ? code_new_call(codegen->arena, "nullable", type) : type;
}

static Code *make_fields(Codegen *codegen, const char *function, const Value *row, TypeHint hint,
                         bool with_values) {
    Code *fields = code_new_group(codegen->arena, S(""), S(""));
    size_t count = row ? row->count : hint.coder->field_names ? hint.coder->component_count : 0;
    for (size_t i = 0; i < count; i++) {
        const Value *key = row ? value_get_key(row, i) : nullptr;
        const Value *value = row ? value_get_member(row, i) : nullptr;
        Slice name = !key                   ? hint.coder->field_names[i]
                     : value_has_chars(key) ? value_get_chars(key)
                                            : S("");
        TypeHint own = hint_get_component(hint, CODER_ROW, hint_find_field(hint, name, i));
        Code *field = code_join(
            codegen->arena, java_make_string(codegen, name), S(", "),
            make_field_type(codegen, value && value->kind != VALUE_NULL ? value : nullptr, own));
        if (with_values && value)
            code_add(field, java_make_value(codegen, value, (JavaContext){own, .in_row = true}));
        code_add(fields, field);
    }
    return java_add_varargs(codegen, code_new_call(codegen->arena, function, nullptr), fields,
                            JAVA_MAX_WEIGHT);
}

Code *java_make_row(Codegen *codegen, const Value *row, TypeHint hint) {
    codegen->features |= JAVA_ROW;
    return make_fields(codegen, "row", row, hint, true);
}
