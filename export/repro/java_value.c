// Containers and objects as Java expressions. They call the template's helpers, which take and
// return Object: javac needs exponential time to infer the types of nested generic calls.
#include "export/repro/java.h"

#include <inttypes.h>

static Code *make_helper_call(Codegen *codegen, const char *name, unsigned features) {
    codegen->features |= features;
    return code_new_call(codegen->arena, name, nullptr);
}

static JavaContext get_inner_context(JavaContext context, CoderKind kind, size_t index) {
    context.hint = hint_get_component(context.hint, kind, index);
    return context;
}

static Code *make_collection(Codegen *codegen, Code *call, const Value *list, JavaContext context) {
    Code *items = code_new_group(codegen->arena, S(""), S(""));
    for (size_t i = 0; i < list->count; i++)
        code_add(items, java_make_value(codegen, &list->items[i],
                                        get_inner_context(context, CODER_LIST, 0)));
    return java_add_varargs(codegen, call, items, JAVA_MAX_WEIGHT);
}

static Code *make_sequence(Codegen *codegen, const Value *list, JavaContext context) {
    if (hint_has_coder(context.hint, "bitset"))
        return make_collection(codegen, make_helper_call(codegen, "bitSet", JAVA_BITS), list,
                               context);
    if (context.in_row || (list->shape != SHAPE_KV && list->shape != SHAPE_SET))
        return make_collection(codegen, make_helper_call(codegen, "list", JAVA_LIST), list,
                               context);
    if (list->shape == SHAPE_SET)
        return make_collection(codegen, make_helper_call(codegen, "set", JAVA_SET), list, context);
    Code *pair = make_helper_call(codegen, "kv", JAVA_KV);
    for (size_t i = 0; i < list->count; i++)
        code_add(pair, java_make_value(codegen, &list->items[i],
                                       get_inner_context(context, CODER_KV, i)));
    return pair;
}

static JavaContext get_pair_context(const Value *map, size_t pair, JavaContext context) {
    const Value *key = value_get_key(map, pair);
    if (hint_get_kind(context.hint) == CODER_ROW && key->kind == VALUE_STRING)
        return get_inner_context(context, CODER_ROW,
                                 hint_find_field(context.hint, value_get_chars(key), pair));
    return get_inner_context(context, CODER_MAP, 1);
}

static bool holds_kafka_headers(const Value *record, size_t pair) {
    return record->kind == VALUE_OBJECT && slice_is_among(value_get_type(record), "KafkaRecord") &&
           slice_is_among(value_get_chars(value_get_key(record, pair)), "headers") &&
           value_get_member(record, pair)->kind == VALUE_LIST;
}

static Code *add_pairs(Codegen *codegen, Code *call, const Value *map, JavaContext context) {
    Code *pairs = code_new_group(codegen->arena, S(""), S(""));
    for (size_t i = 0; i < map->count; i++) {
        Code *key = java_make_value(codegen, value_get_key(map, i),
                                    get_inner_context(context, CODER_MAP, 0));
        Code *value =
            java_make_value(codegen, value_get_member(map, i), get_pair_context(map, i, context));
        if (holds_kafka_headers(map, i))
            value = code_add(make_helper_call(codegen, "headers", JAVA_KAFKA), value);
        code_add(pairs, code_join(codegen->arena, key, S(", "), value));
    }
    return java_add_varargs(codegen, call, pairs, JAVA_MAX_WEIGHT);
}

static Code *make_object(Codegen *codegen, const Value *value, JavaContext context) {
    Slice type = value_get_type(value);
    // Spanner's Mutation prints other fields than it declares.
    if (context.in_row || slice_is_among(type, NAMELESS_TYPES) ||
        (slice_is_among(type, "Mutation") && value_find(value, S("operation"))))
        return nullptr;
    if (slice_is_among(type, "PubsubMessage") && value_find(value, S("payload")))
        return add_pairs(codegen,
                         make_helper_call(codegen, "pubsubMessage", JAVA_PUBSUB | JAVA_MAP), value,
                         context);
    context.in_object = true;
    Code *call =
        code_add(make_helper_call(codegen, "object", JAVA_OBJECT), java_make_string(codegen, type));
    add_pairs(codegen, call, value, context);
    if (!context.hint.coder || !context.hint.coder->generic_schema.size)
        return call;
    Code *schema = java_make_string(codegen, context.hint.coder->generic_schema);
    return code_add(code_add(make_helper_call(codegen, "genericRecord", JAVA_AVRO), schema), call);
}

// nullptr if it cannot be rebuilt.
static Code *make_container(Codegen *codegen, const Value *value, JavaContext context) {
    if (value->kind == VALUE_LIST)
        return make_sequence(codegen, value, context);
    if (value->kind == VALUE_OBJECT)
        return make_object(codegen, value, context);
    if (value->shape == SHAPE_MESSAGE)
        codegen->features |= MISSING_MESSAGE;
    if (value->shape == SHAPE_TABLE_ROW)
        return add_pairs(codegen, make_helper_call(codegen, "tableRow", JAVA_TABLE_ROW), value,
                         context);
    // A schema encodes nested classes as rows; the enclosing field's declared type is more
    // specific.
    if (value->shape == SHAPE_ROW && !context.in_object)
        return java_make_row(codegen, value, context.hint);
    return add_pairs(codegen, make_helper_call(codegen, "map", JAVA_MAP), value, context);
}

Code *java_make_value(Codegen *codegen, const Value *value, JavaContext context) {
    Code *code;
    if (value->kind == VALUE_LIST || value_has_pairs(value)) {
        code = ++codegen->depth <= MAX_REBUILT_DEPTH ? make_container(codegen, value, context)
                                                     : nullptr;
        codegen->depth--;
    } else {
        code = java_make_scalar(codegen, value, context);
    }
    if (!code)
        code = code_new_call(codegen->arena, "asText",
                             java_make_string(codegen, format_fallback_text(codegen, value)));
    return java_limit_weight(codegen, code);
}

// Returns an argument for at() or window().
static Code *make_time(Codegen *codegen, Micros time) {
    Slice text = format_calendar_time(codegen->arena, time);
    if (text.data)
        return java_make_literal(codegen->arena, text);
    if (time == EVENT_TIME_MIN || time == EVENT_TIME_MAX)
        return code_new_atom(codegen->arena, time < 0 ? S("BoundedWindow.TIMESTAMP_MIN_VALUE")
                                                      : S("BoundedWindow.TIMESTAMP_MAX_VALUE"));
    return code_new_atom(codegen->arena,
                         arena_format(codegen->arena, "%" PRId64 "L", time / MICROS_PER_MILLI));
}

static bool is_join(const Coder *coder) {
    return slice_is_among(coder->name, "sequence");
}

Code *java_make_element(Codegen *codegen, const Element *element, const Coder *coder) {
    Code *call = code_new_call(
        codegen->arena, "element",
        java_make_value(codegen, &element->value, (JavaContext){.hint = make_type_hint(coder)}));
    // A CoGbkResult cannot be rebuilt without the pipeline's TupleTags.
    if (coder_contains(coder, is_join))
        codegen->features |= MISSING_TAGS;
    Code *windows = make_window_calls(codegen, element, make_time);
    if (has_fired_pane(element))
        codegen->features |= MISSING_PANE;
    if (!has_event_time(element) && windows->count == 0)
        return call;
    Micros time = has_event_time(element) ? element->time : EVENT_TIME_MIN;
    code_add(call, code_new_call(codegen->arena, "at", make_time(codegen, time)));
    return java_add_varargs(codegen, call, windows, JAVA_MAX_WEIGHT);
}
