// Converts a pickled object's arguments, state and items to a value.
#include "decode/coders/python/classes.h"
#include "decode/coders/python/pickle_graph.h"
#include "decode/coders/windows.h"

#include <stdckdint.h>

static bool is_class(const PickledClass *type, Slice module, Slice name) {
    return slice_equal(type->name, name) && slice_equal(type->module, module);
}

// Protocol 2 has no bytes opcode, so it pickles bytes as _codecs.encode(text, "latin1").
static bool convert_latin1_bytes(const Value *args, Arena *arena, Value *value) {
    const Value *string = python_get_argument(args, 0, VALUE_STRING);
    const Value *encoding = python_get_argument(args, 1, VALUE_STRING);
    return string && encoding && slice_equal(value_get_chars(encoding), S("latin1")) &&
           value_encode_latin1(value_get_chars(string), arena, value);
}

static bool convert_uuid(const Value *state, Arena *arena, Value *value) {
    const Value *number = value_find(state, S("int"));
    uint32_t words[4] = {}; // the most significant first
    if (number && number->kind == VALUE_INT && number->integer >= 0) {
        words[2] = (uint32_t)(number->integer >> 32);
        words[3] = (uint32_t)number->integer;
    } else if (!number || number->kind != VALUE_BIG_INT || number->chars[0] == '-') {
        return false;
    }
    for (size_t digit = 0; digit < number->count; digit++) {
        uint64_t carry = (uint64_t)(number->chars[digit] - '0');
        for (size_t i = COUNT_OF(words); i-- > 0; carry >>= 32)
            words[i] = (uint32_t)(carry += (uint64_t)words[i] * 10);
        if (carry)
            return false;
    }
    *value = value_make_uuid(arena, (uint64_t)words[0] << 32 | words[1],
                             (uint64_t)words[2] << 32 | words[3]);
    return true;
}

// Older releases store `micros`; newer ones `_seconds`, `_subseconds` and `_precision`.
static bool convert_timestamp(const Value *state, ValueBuilder *builder, Value *value) {
    int64_t micros, seconds, fraction, digits;
    if (!get_integer_field(state, S("micros"), &micros)) {
        if (!get_integer_field(state, S("_seconds"), &seconds) ||
            !get_integer_field(state, S("_subseconds"), &fraction) ||
            !get_integer_field(state, S("_precision"), &digits) || digits < 0 || digits > 6 ||
            fraction < 0 || fraction >= MICROS_PER_SECOND)
            return false;
        for (; digits < 6; digits++)
            fraction *= 10;
        // Avoid overflow: the minimum timestamp is in range only after its fraction is added.
        if (seconds < 0) {
            seconds++;
            fraction -= MICROS_PER_SECOND;
        }
        if (ckd_mul(&micros, seconds, MICROS_PER_SECOND) || ckd_add(&micros, micros, fraction))
            return false;
    }
    *value = python_make_timestamp(builder, micros);
    return true;
}

// Cython lists the attributes by name (end micros, end, start micros, start), as the state or as an
// argument.
static bool convert_interval_window(const PickledObject *object, ValueBuilder *builder,
                                    Value *value) {
    const Value *state = object->args.count ? object->args.items : &object->state;
    const Value *end = python_get_argument(state, 0, VALUE_INT);
    const Value *start = python_get_argument(state, 2, VALUE_INT);
    if (start && end)
        *value = python_make_interval_window(builder, start->integer, end->integer);
    return start && end;
}

// PubsubMessage's repr has only `data` and `attributes`, so show other fields only if set.
static bool convert_pubsub_message(const Value *state, ValueBuilder *builder, Value *value) {
    if (state->kind != VALUE_MAP)
        return false;
    size_t mark = builder_get_mark(builder);
    for (size_t i = 0; i < state->count; i++) {
        const Value *key = value_get_key(state, i), *field = value_get_member(state, i);
        bool unset = field->kind == VALUE_NULL || (field->kind == VALUE_STRING && !field->count);
        if (key->kind == VALUE_STRING && (i < 2 || !unset))
            builder_push_field(builder, value_get_chars(key), *field);
    }
    *value = builder_close_object(builder, mark, S("PubsubMessage"));
    return true;
}

// Converts classes whose state differs from their repr.
static bool convert_known_state(const PickledObject *object, ValueBuilder *builder, Value *value) {
    const PickledClass *type = &object->type;
    if (is_class(type, S("uuid"), S("UUID")))
        return convert_uuid(&object->state, builder->arena, value);
    if (is_class(type, S("apache_beam.utils.timestamp"), S("Timestamp")))
        return convert_timestamp(&object->state, builder, value);
    if (is_class(type, S("apache_beam.transforms.window"), S("IntervalWindow")))
        return convert_interval_window(object, builder, value);
    if (is_class(type, S("apache_beam.io.gcp.pubsub"), S("PubsubMessage")))
        return convert_pubsub_message(&object->state, builder, value);
    if (!is_class(type, S("apache_beam.transforms.window"), S("GlobalWindow")))
        return false;
    *value = make_window_value(builder, &(Window){.kind = WINDOW_GLOBAL});
    return true;
}

static bool convert_enum_member(const PickledObject *object, Arena *arena, Value *value) {
    const Value *members = &object->type.members;
    for (size_t i = 0; members->kind == VALUE_MAP && object->args.count == 1 && i < members->count;
         i++) {
        const Value *name = value_get_key(members, i);
        if (name->kind == VALUE_STRING &&
            value_equal(value_get_member(members, i), object->args.items)) {
            *value = value_make_typed(arena, object->type.name, value_get_chars(name));
            return true;
        }
    }
    return false;
}

static bool is_attribute_map(const Value *value) {
    for (size_t i = 0; value->kind == VALUE_MAP && i < value->count; i++)
        if (value_get_key(value, i)->kind != VALUE_STRING)
            return false;
    return value->kind == VALUE_MAP;
}

static void push_attributes(ValueBuilder *builder, const Value *attributes) {
    for (size_t i = 0; i < attributes->count; i++)
        builder_push_field(builder, value_get_chars(value_get_key(attributes, i)),
                           *value_get_member(attributes, i));
}

// Pushes the items of `list` under `names` if each has one, else the list under `label`.
static void push_positional(ValueBuilder *builder, const Value *names, Slice label,
                            const Value *list) {
    bool named = list->kind == VALUE_LIST && names->count == list->count;
    for (size_t i = 0; named && i < list->count; i++)
        named = python_get_argument(names, i, VALUE_STRING);
    for (size_t i = 0; named && i < list->count; i++)
        builder_push_field(builder, value_get_chars(&names->items[i]), list->items[i]);
    if (!named)
        builder_push_field(builder, label, *list);
}

// `state` is a __dict__, a (__dict__, slots) pair, or any result of __getstate__.
static void push_state(ValueBuilder *builder, const PickledClass *type, const Value *state) {
    bool has_slots = state->kind == VALUE_LIST && state->shape == SHAPE_TUPLE &&
                     state->count == 2 &&
                     (state->items[0].kind == VALUE_NULL || is_attribute_map(&state->items[0])) &&
                     is_attribute_map(&state->items[1]);
    const Value *model = value_find(state, S("__dict__"));
    if (model && is_attribute_map(model) && value_find(state, S("__pydantic_fields_set__"))) {
        const Value *extra = value_find(state, S("__pydantic_extra__"));
        push_attributes(builder, model);
        if (extra && is_attribute_map(extra))
            push_attributes(builder, extra);
    } else if (has_slots) {
        push_attributes(builder, &state->items[0]);
        push_attributes(builder, &state->items[1]);
    } else if (is_attribute_map(state)) {
        push_attributes(builder, state);
    } else if (state->kind != VALUE_NULL) {
        push_positional(builder, &type->fields, S("$state"), state);
    }
}

static Value convert_plain_object(const PickledObject *object, ValueBuilder *builder) {
    size_t mark = builder_get_mark(builder), pushed = builder->pushed;
    if (object->args.count)
        push_positional(builder, &object->type.fields, S("$args"), &object->args);
    if (is_attribute_map(&object->keywords))
        push_attributes(builder, &object->keywords);
    push_state(builder, &object->type, &object->state);
    if (object->items.count)
        builder_push_field(builder, S("$items"), object->items);
    Value fields = builder_close_map(builder, mark, SHAPE_PLAIN);
    builder->pushed = pushed; // the values were counted when they were converted

    Slice name = slice_skip(object->type.name, slice_find_last(object->type.name, S(".")) + 1);
    return python_make_object(builder, name.size ? name : S("object"), &fields);
}

// A row of a class that Beam generated is pickled as its schema and its values.
static bool convert_schema_row(const PickledObject *object, ValueBuilder *builder, Value *value) {
    enum { SCHEMA_FIELDS = 1, FIELD_NAME = 1 };
    const Value *schema = python_get_argument(&object->args, 0, VALUE_BYTES);
    const Value *values = python_get_argument(&object->args, 1, VALUE_LIST);
    if (!schema || !values)
        return false;
    size_t mark = builder_get_mark(builder), count = 0;
    Slice rest = value_get_chars(schema), field;
    for (; count < values->count && proto_read_bytes(&rest, SCHEMA_FIELDS, &field); count++)
        builder_push_field(builder, proto_get_bytes(field, FIELD_NAME), values->items[count]);
    *value = builder_close_map(builder, mark, SHAPE_ROW);
    return count == values->count;
}

static bool convert_known_call(const PickledObject *object, ValueBuilder *builder, Value *value) {
    const PickledClass *type = &object->type;
    if (is_class(type, S("_codecs"), S("encode")))
        return convert_latin1_bytes(&object->args, builder->arena, value);
    if (is_class(type, S("apache_beam.typehints.schemas"), S("_hydrate_namedtuple_instance")))
        return convert_schema_row(object, builder, value);
    PythonCall call = {type->module, type->name, object->args, object->keywords};
    return convert_enum_member(object, builder->arena, value) ||
           (type->module.size && python_construct(&call, builder, value));
}

Value pickled_object_convert(const PickledObject *object, ValueBuilder *builder) {
    Value value;
    bool has_state = object->state.kind != VALUE_NULL &&
                     (object->state.kind != VALUE_MAP || object->state.count);
    if (pickled_object_convert_numpy(object, builder, &value) ||
        (!object->items.count && convert_known_state(object, builder, &value)))
        return value;
    if (has_state)
        return convert_plain_object(object, builder);
    if (object->items.count)
        return object->items;
    return convert_known_call(object, builder, &value) ? value
                                                       : convert_plain_object(object, builder);
}
