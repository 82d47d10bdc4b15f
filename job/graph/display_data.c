#include "job/graph/display_data.h"

#include "decode/value/protobuf.h"
#include "job/api_json.h"

// Field numbers of beam_runner_api.proto.
enum { TRANSFORM_DISPLAY_DATA = 6, DISPLAY_URN = 1, DISPLAY_PAYLOAD = 2 };
enum { ITEM_LABEL = 1, ITEM_STRING, ITEM_BOOL, ITEM_DOUBLE, ITEM_INTEGER, ITEM_KEY };

static void add_item(Step *step, Slice key, Slice label, Slice value) {
    if (!value.size)
        return;
    // Python lists the wrapper of a plain function under the same key as the function.
    if (slice_equal(key, S("fn"))) {
        if (!step->function.size || slice_contains(step->function, S("CallableWrapperDoFn")))
            step->function = value;
    } else if (label.size || key.size) {
        VEC_PUSH(step->display_items, (DisplayItem){label.size ? label : key, value});
    }
}

static bool has_display_data(const Step *step) {
    return step->function.size || step->display_items.count;
}

static Slice format_json_value(json_t *item, Arena *arena) {
    static const char *const value_keys[] = {"strValue",      "int64Value",     "floatValue",
                                             "boolValue",     "javaClassValue", "timestampValue",
                                             "durationValue", "value"};
    json_t *value = nullptr;
    for (size_t i = 0; !value && i < COUNT_OF(value_keys); i++)
        value = api_get(item, value_keys[i]);
    if (!value || json_is_string(value))
        return arena_copy(arena, api_to_slice(value));
    AUTO_FREE char *json =
        json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15));
    return arena_copy(arena, make_slice(json));
}

void step_read_display_json(Step *step, json_t *items, Arena *arena) {
    size_t index;
    json_t *item, *unread_items = has_display_data(step) ? nullptr : items;
    json_array_foreach(unread_items, index, item) {
        add_item(step, arena_copy(arena, api_get_text(item, "key")),
                 arena_copy(arena, api_get_text(item, "label")), format_json_value(item, arena));
    }
}

static Slice format_proto_value(Slice item, Arena *arena) {
    for (ProtoField field; proto_read_field(&item, &field);) {
        if (field.number == ITEM_STRING)
            return field.bytes;
        if (field.number == ITEM_BOOL)
            return field.integer ? S("true") : S("false");
        if (field.number == ITEM_INTEGER)
            return arena_format(arena, "%lld", (long long)field.integer);
        if (field.number == ITEM_DOUBLE) {
            double real;
            memcpy(&real, &field.integer, sizeof real);
            return arena_format(arena, "%.15g", real);
        }
    }
    return (Slice){};
}

void step_read_display_proto(Step *step, Slice transform, Arena *arena) {
    if (has_display_data(step))
        return;
    for (Slice data; proto_read_bytes(&transform, TRANSFORM_DISPLAY_DATA, &data);) {
        Slice item = proto_get_bytes(data, DISPLAY_PAYLOAD);
        if (slice_equal(proto_get_bytes(data, DISPLAY_URN), S("beam:display_data:labelled:v1")))
            add_item(step, proto_get_bytes(item, ITEM_KEY), proto_get_bytes(item, ITEM_LABEL),
                     format_proto_value(item, arena));
    }
}
