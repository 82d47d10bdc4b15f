// Builds a Python coder that has no URN from its pickle, which includes its components.
#include "base/lookup.h"
#include "decode/coders/python/classes.h"
#include "decode/coders/python/coders.h"
#include "decode/coders/python/pickle.h"

// Bounds the coders that a small pickle can expand to; far above any real coder.
constexpr size_t MAX_DESCRIPTION_VALUE_COUNT = 64 * KIB;

// Classes that have a SPEC equivalent, and the attributes that hold their components.
static const struct {
    const char *class_name, *spec_name, *attributes[2];
} classes[] = {
    {"StrUtf8Coder", "utf8", {}},
    {"BytesCoder", "bytes", {}},
    {"ToBytesCoder", "bytes", {}},
    {"BooleanCoder", "bool", {}},
    {"VarIntCoder", "varint", {}},
    {"VarInt32Coder", "varint32", {}},
    {"ByteCoder", "uint8", {}},
    {"BigEndianShortCoder", "int16", {}},
    {"BigIntegerCoder", "bigint", {}},
    {"FloatCoder", "double", {}},
    {"SinglePrecisionFloatCoder", "float", {}},
    {"DecimalCoder", "decimal", {}},
    {"TimestampCoder", "instant", {}},
    {"GlobalWindowCoder", "global", {}},
    {"IntervalWindowCoder", "interval", {}},
    {"PaneInfoCoder", "pane", {}},
    {"PickleCoder", "pickle", {}},
    {"DillCoder", "pickle", {}},
    {"CloudpickleCoder", "pickle", {}},
    {"Base64PickleCoder", "pickle", {}},
    {"_MemoizingPickleCoder", "pickle", {}},
    {"MapCoder", "map", {"_key_coder", "_value_coder"}},
    {"DeterministicMapCoder", "map", {"_key_coder", "_value_coder"}},
    {"NullableCoder", "nullable", {"_value_coder"}},
    {"LengthPrefixCoder", "length_prefix", {"_value_coder"}},
    {"IterableCoder", "iterable", {"_elem_coder"}},
    {"ListCoder", "iterable", {"_elem_coder"}},
    {"TupleSequenceCoder", "iterable", {"_elem_coder"}},
    {"ShardedKeyCoder", "sharded_key", {"_key_coder"}},
    {"TimestampPrefixingWindowCoder", "custom_window", {"_window_coder"}},
    {"WindowedValueCoder", "windowed", {"wrapped_value_coder", "window_coder"}},
};

static const Coder *make_from_description(const Value *description, const CoderRequest *outer);

// A user's coder that defines encode and decode is length-prefixed.
static CODER_READER(read_user_defined) {
    input->has_unknown_coder = true;
    return coder_read(&bytes_coder, input, nested, value);
}

static const Coder *make_user_defined(Arena *arena, Slice name) {
    return coder_new(arena, CODER_UNKNOWN, arena_copy(arena, name), read_user_defined, nullptr, 0);
}

static const Coder *instantiate_type(const CoderType *type, const Coder *const *components,
                                     size_t count, Slice payload, const CoderRequest *outer) {
    CoderRequest request = *outer;
    request.components = components;
    request.component_count = count;
    request.payload = arena_copy(outer->arena, payload);
    request.sdk = SDK_PYTHON;
    return type ? coder_type_instantiate(type, &request) : nullptr;
}

static const Coder *make_from_table(Slice name, const Value *description,
                                    const CoderRequest *outer) {
    auto class = FIND_ROW(classes, name);
    if (!class)
        return nullptr;
    const Coder *components[2];
    size_t count = 0;
    for (; count < 2 && class->attributes[count]; count++)
        components[count] = make_from_description(
            value_find(description, make_slice(class->attributes[count])), outer);
    return instantiate_type(coder_type_find_by_name(make_slice(class->spec_name)), components,
                            count, S(""), outer);
}

static const Coder *make_tuple(const Value *list, const CoderRequest *outer) {
    const Coder **components = ARENA_ARRAY(outer->arena, const Coder *, list->count);
    for (size_t i = 0; i < list->count; i++)
        components[i] = make_from_description(&list->items[i], outer);
    return coder_bind(outer->arena, &tuple_coder, components, list->count);
}

static const Value *find_either_field(const Value *description, Slice name, Slice other) {
    const Value *field = value_find(description, name);
    return field ? field : value_find(description, other);
}

static const Coder *make_builtin_coder(Slice name, const Value *description,
                                       const CoderRequest *outer) {
    const Value *attribute =
        find_either_field(description, S("_fallback_coder"), S("_underlying_coder"));
    if (attribute && slice_contains(name, S("FastPrimitivesCoder")))
        return coder_new_fast_primitives(outer->arena, make_from_description(attribute, outer),
                                         outer->descriptors);
    attribute = value_find(description, S("_coders"));
    if (attribute && attribute->kind == VALUE_LIST && slice_equal(name, S("TupleCoder")))
        return make_tuple(attribute, outer);
    attribute =
        find_either_field(description, S("proto_message_type"), S("proto_plus_message_type"));
    if (attribute)
        return coder_new_protobuf(outer->arena, outer->descriptors,
                                  arena_copy(outer->arena, value_has_chars(attribute)
                                                               ? value_get_chars(attribute)
                                                               : S("")));
    attribute = value_find(description, S("schema"));
    if (attribute && attribute->kind == VALUE_STRING && slice_equal(name, S("AvroGenericCoder")))
        return instantiate_type(coder_type_find_by_urn(S("beam:coder:avro:generic:v1")), nullptr, 0,
                                value_get_chars(attribute), outer);
    return make_from_table(name, description, outer);
}

static const Coder *make_from_description(const Value *description, const CoderRequest *outer) {
    if (!description || description->kind != VALUE_OBJECT)
        return coder_new_unknown(outer->arena, S("a Python coder"));
    Slice full_name = value_get_type(description), name = full_name;
    const Value *schema = python_get_argument(value_find(description, S("$args")), 0, VALUE_BYTES);
    const Coder *coder = nullptr;
    // dill pickles RowCoder.from_payload by value, without its class and module.
    if (schema && slice_ends_with(name, S(".from_payload")))
        coder = instantiate_type(coder_type_find_by_urn(S("beam:coder:row:v1")), nullptr, 0,
                                 value_get_chars(schema), outer);
    else if (slice_strip_prefix(&name, S("apache_beam.coders.coders.")))
        coder = make_builtin_coder(name, description, outer);
    return coder ? coder : make_user_defined(outer->arena, full_name);
}

// The payload is a BytesValue with the class name, a dollar sign and the packed pickle.
const Coder *coder_new_from_pickle(const CoderRequest *request) {
    Slice packed = proto_get_bytes(request->payload, 1), name, bytes;
    if (!slice_split(&packed, '$', &name))
        return nullptr;
    CLEANUP(arena_free) Arena scratch = {};
    CLEANUP(builder_free) ValueBuilder builder = {
        .arena = &scratch, .pushed = LIMIT_ELEMENT_VALUES - MAX_DESCRIPTION_VALUE_COUNT};
    CoderInput input = {.builder = &builder};
    Value description;
    bool read = pickle_unpack(packed, &input, &bytes) &&
                pickle_read(bytes, PICKLE_FULL_NAMES, &input, &description);
    return read ? make_from_description(&description, request)
                : coder_new_unknown(request->arena, arena_copy(request->arena, name));
}
