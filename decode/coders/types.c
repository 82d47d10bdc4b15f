// The registry of coder types by URN and name. Defines the standard ones; each SDK defines its own.
#include "decode/coders/descriptors.h"
#include "decode/coders/rows.h"
#include "decode/coders/windows.h"

#include <assert.h>

static const CoderType *const families[] = {
    standard_coder_types,
    go_coder_types,
    python_coder_types,
    java_coder_types,
};

static const Coder *make_windowed(const CoderRequest *request) {
    return coder_new_windowed(request->arena, request->components[0], request->components[1]);
}

static const Coder *make_row_of_fields(const CoderRequest *request) {
    return coder_new_row_from_fields(request->arena, request->field_names, request->components,
                                     request->component_count);
}

static const Coder *make_protobuf(const CoderRequest *request) {
    Slice name = request->payload;
    if (name.size == 0 || descriptors_find(request->descriptors, name))
        return coder_new_protobuf(request->arena, request->descriptors, name);
    error_set(request->error, ERROR_USAGE, "the protobuf message name %.*s is unknown or ambiguous",
              SLICE_ARG(name));
    error_advise(request->error,
                 "Use its full name and a --descriptor-set that defines it. Or write "
                 "proto alone to see fields by number.");
    return nullptr;
}

const CoderType standard_coder_types[] = {
    {"bytes", "beam:coder:bytes:v1", .coder = &bytes_coder},
    {"utf8", "beam:coder:string_utf8:v1", .coder = &utf8_coder},
    {"bool", "beam:coder:bool:v1", .coder = &bool_coder},
    {"varint", "beam:coder:varint:v1", .coder = &varint_coder},
    {"double", "beam:coder:double:v1", .coder = &double_coder},
    {"kv", "beam:coder:kv:v1", 2, .coder = &kv_coder},
    {"iterable", "beam:coder:iterable:v1", 1, .coder = &iterable_coder},
    {nullptr, "beam:coder:state_backed_iterable:v1", 1, .coder = &iterable_coder},
    {"nullable", "beam:coder:nullable:v1", 1, .coder = &nullable_coder},
    {"length_prefix", "beam:coder:length_prefix:v1", 1, .coder = &length_prefix_coder},
    {"windowed", "beam:coder:windowed_value:v1", 2, .make = make_windowed},
    {nullptr, "beam:coder:param_windowed_value:v1", 2, .make = coder_new_param_windowed},
    {"global", "beam:coder:global_window:v1", .coder = &global_window_coder},
    {"interval", "beam:coder:interval_window:v1", .coder = &interval_window_coder},
    {"pane", .coder = &pane_coder},
    {"custom_window", "beam:coder:custom_window:v1", 1, .coder = &custom_window_coder},
    {"timer", "beam:coder:timer:v1", 2, .coder = &timer_coder},
    {"sharded_key", "beam:coder:sharded_key:v1", 1, .coder = &sharded_key_coder},
    {nullptr, "beam:coder:row:v1", .make = coder_new_row},
    {"row", nullptr, ARITY_FIELDS, .make = make_row_of_fields},
    {"map", nullptr, 2, .coder = &map_coder},
    {"varint32", .coder = &varint32_coder},
    {"uvarint", .coder = &uvarint_coder},
    {"int8", .coder = &int8_coder},
    {"int16", .coder = &int16_coder},
    {"int32", .coder = &int32_coder},
    {"int64", .coder = &int64_coder},
    {"uint8", .coder = &uint8_coder},
    {"float", .coder = &float_coder},
    {"instant", .coder = &instant_coder},
    {"bigint", .coder = &big_integer_coder},
    {"decimal", .coder = &decimal_coder},
    {"proto", nullptr, ARITY_TEXT, .make = make_protobuf},
    {"unknown", .coder = &unknown_coder},
    {},
};

#define FOR_EACH_TYPE(type)                                                                        \
    for (size_t family = 0; family < COUNT_OF(families); family++)                                 \
        for (const CoderType *type = families[family]; type->name || type->urn; type++)

const CoderType *coder_type_find_by_urn(Slice urn) {
    FOR_EACH_TYPE(type) {
        if (type->urn && slice_equal(make_slice(type->urn), urn))
            return type;
    }
    return nullptr;
}

const CoderType *coder_type_find_by_name(Slice name) {
    FOR_EACH_TYPE(type) {
        if (type->name && slice_equal_nocase(make_slice(type->name), name))
            return type;
    }
    return nullptr;
}

bool coder_type_is_standard(const CoderType *type) {
    for (size_t i = 0; i < COUNT_OF(standard_coder_types); i++)
        if (type == &standard_coder_types[i])
            return true;
    return false;
}

void append_coder_names(Buffer *out) {
    FOR_EACH_TYPE(type) {
        if (type->name)
            buffer_format(out, "%s%s", type == standard_coder_types ? "" : ", ", type->name);
    }
}

const Coder *coder_type_instantiate(const CoderType *type, const CoderRequest *request) {
    assert(type->coder || type->make);
    if (type->arity >= 0 && request->component_count != (size_t)type->arity) {
        error_set(request->error, ERROR_USAGE, "%s takes %d coder%s, not %zu",
                  type->name ? type->name : type->urn, type->arity, type->arity == 1 ? "" : "s",
                  request->component_count);
        return nullptr;
    }
    if (type->make)
        return type->make(request);
    return type->arity ? coder_bind(request->arena, type->coder, request->components,
                                    request->component_count)
                       : type->coder;
}
