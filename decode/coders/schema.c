// Row coders from Beam's Schema message (schema.proto).
#include "decode/coders/go.h"
#include "decode/coders/rows.h"
#include "decode/value/compare.h"

enum { SCHEMA_FIELDS = 1, SCHEMA_OPTIONS = 3, SCHEMA_HAS_POSITIONS = 4 };
enum { FIELD_NAME = 1, FIELD_TYPE = 3, FIELD_POSITION = 5 };
enum {
    TYPE_NULLABLE = 1,
    TYPE_ATOMIC,
    TYPE_ARRAY,
    TYPE_ITERABLE,
    TYPE_MAP,
    TYPE_ROW,
    TYPE_LOGICAL
};
enum { LOGICAL_URN = 1, LOGICAL_PAYLOAD = 2, LOGICAL_REPRESENTATION = 3, LOGICAL_ARGUMENT = 5 };
enum { OPTION_NAME = 1, OPTION_VALUE = 3 };
enum { VALUE_ATOMIC = 1, ATOMIC_STRING = 7, ATOMIC_BOOLEAN = 8 };

static const Coder *make_row_coder(const CoderRequest *request, Slice schema, unsigned depth);
static const Coder *make_type_coder(const CoderRequest *request, Slice type, unsigned depth);

static const Coder *get_atomic_coder(const CoderRequest *request, uint64_t atomic) {
    static const Coder *const coders[] = {
        nullptr,      &int8_coder,   &int16_coder, &varint32_coder, &varint_coder,
        &float_coder, &double_coder, &utf8_coder,  &bool_coder,     &bytes_coder,
    };
    const Coder *coder = atomic < COUNT_OF(coders) ? coders[atomic] : nullptr;
    if (request->sdk == SDK_GO && coder == &int8_coder)
        return &uint8_coder;
    return request->has_varint_int16 && coder == &int16_coder ? &varint_coder : coder;
}

static const Coder *make_logical_coder(const CoderRequest *request, Slice logical, unsigned depth) {
    Slice urn = proto_get_bytes(logical, LOGICAL_URN);
    if (request->has_varint_int16 && slice_equal(urn, S("uint16")))
        return &uvarint_coder;
    const CoderType *registered = coder_type_find_by_urn(urn);
    if (registered && !coder_type_is_standard(registered))
        return coder_type_instantiate(
            registered, &(CoderRequest){.payload = proto_get_bytes(logical, LOGICAL_PAYLOAD),
                                        .sdk = request->sdk,
                                        .arena = request->arena});
    const Coder *representation =
        make_type_coder(request, proto_get_bytes(logical, LOGICAL_REPRESENTATION), depth + 1);
    return coder_new_logical(request->arena, urn, proto_get_bytes(logical, LOGICAL_ARGUMENT),
                             representation);
}

static CODER_READER(read_sorted_map) {
    if (!coder_read_collection(coder, input, nested, value))
        return false;
    // The pairs were just allocated and are not shared yet, so sorting in place is safe.
    if (value->count > 1)
        qsort((Value *)value->items, value->count, 2 * sizeof(Value), compare_by_kind_and_value);
    return true;
}

static const Coder *make_map_coder(const CoderRequest *request, Slice type, unsigned depth) {
    const Coder *key = make_type_coder(request, proto_get_bytes(type, 1), depth + 1);
    Coder *map = BIND_CODER(request->arena, &map_coder, key,
                            make_type_coder(request, proto_get_bytes(type, 2), depth + 1));
    // Go prints entries in the order of their keys, but encodes them in that of the keys' bytes.
    if (request->sdk == SDK_GO &&
        (key->kind == CODER_STRING || key->kind == CODER_INTEGER || key->kind == CODER_FLOAT))
        map->read = read_sorted_map;
    return map;
}

static const Coder *make_non_null_coder(const CoderRequest *request, Slice type, unsigned depth) {
    for (ProtoField field; depth <= LIMIT_NESTING && proto_read_field(&type, &field);) {
        Slice first = proto_get_bytes(field.bytes, 1);
        switch (field.number) {
        case TYPE_ATOMIC:
            return get_atomic_coder(request, field.integer);
        case TYPE_ARRAY:
        case TYPE_ITERABLE:
            return BIND_CODER(request->arena, &iterable_coder,
                              make_type_coder(request, first, depth + 1));
        case TYPE_MAP:
            return make_map_coder(request, field.bytes, depth);
        case TYPE_ROW:
            return make_row_coder(request, first, depth + 1);
        case TYPE_LOGICAL:
            return make_logical_coder(request, field.bytes, depth);
        default:
            break;
        }
    }
    return nullptr;
}

static const Coder *make_type_coder(const CoderRequest *request, Slice type, unsigned depth) {
    const Coder *coder = make_non_null_coder(request, type, depth);
    if (!coder)
        coder = coder_new_unknown(request->arena, S("of a row's field"));
    return proto_get_integer(type, TYPE_NULLABLE)
               ? BIND_CODER(request->arena, &nullable_coder, coder)
               : coder;
}

// Returns the AtomicTypeValue of option `name`, or an absent slice.
static Slice find_option_value(Slice schema, Slice name) {
    for (Slice option; proto_read_bytes(&schema, SCHEMA_OPTIONS, &option);)
        if (slice_equal(proto_get_bytes(option, OPTION_NAME), name))
            return proto_get_bytes(proto_get_bytes(option, OPTION_VALUE), VALUE_ATOMIC);
    return (Slice){};
}

// Returns nullptr unless the encoding positions are a permutation of the fields.
static const size_t *parse_encoding_order(Arena *arena, Slice schema, size_t count) {
    size_t *order = ARENA_ARRAY(arena, size_t, count);
    bool *is_used = ARENA_ARRAY(arena, bool, count);
    Slice field;
    for (size_t index = 0; proto_read_bytes(&schema, SCHEMA_FIELDS, &field); index++) {
        uint64_t position = proto_get_integer(field, FIELD_POSITION);
        if (position >= count || is_used[position])
            return nullptr;
        is_used[position] = true;
        order[position] = index;
    }
    return order;
}

static const Coder *make_row_coder(const CoderRequest *request, Slice schema, unsigned depth) {
    if (!proto_is_message(schema))
        return nullptr;
    Slice go_type =
        proto_get_bytes(find_option_value(schema, S("beam:schema:go:logical:v1")), ATOMIC_STRING);
    if (slice_equal(go_type, S("time.Time")))
        return &go_time_coder;

    size_t count = proto_count_fields(schema, SCHEMA_FIELDS);
    Slice *names = ARENA_ARRAY(request->arena, Slice, count);
    const Coder **fields = ARENA_ARRAY(request->arena, const Coder *, count);
    Slice field, rest = schema;
    for (size_t i = 0; proto_read_bytes(&rest, SCHEMA_FIELDS, &field); i++) {
        names[i] = proto_get_bytes(field, FIELD_NAME);
        fields[i] = make_type_coder(request, proto_get_bytes(field, FIELD_TYPE), depth);
    }

    RowFormat *format = ARENA_NEW(request->arena, RowFormat);
    format->sdk = request->sdk;
    format->is_static = proto_get_integer(
        find_option_value(schema, S("beam:option:row:static_encoding")), ATOMIC_BOOLEAN);
    if (proto_get_integer(schema, SCHEMA_HAS_POSITIONS)) {
        format->order = parse_encoding_order(request->arena, schema, count);
        if (!format->order)
            return nullptr;
    }
    Coder *coder = coder_new_row_from_fields(request->arena, names, fields, count);
    coder->config = format;
    return coder;
}

const Coder *coder_new_row(const CoderRequest *request) {
    return make_row_coder(request, request->payload, 0);
}
