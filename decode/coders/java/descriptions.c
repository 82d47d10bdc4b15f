// Builds a coder from a serialized Java Coder object, by its class name.
#include "base/lookup.h"
#include "decode/coders/java/coders.h"

#include "decode/coders/java/avro.h"
#include "decode/coders/java/classes.h"
#include "decode/coders/java/stream.h"

// Far above the largest real description, a SchemaCoder with its functions.
constexpr size_t MAX_DESCRIPTION_BYTES = 16 * MIB;
// Limit the value count: back-references let a few bytes expand to millions of retained coders.
constexpr size_t MIN_VALUE_BUDGET = 16 * KIB;
constexpr size_t VALUES_PER_BYTE = 32;

typedef struct JavaCoderClass JavaCoderClass;

typedef struct {
    const CoderRequest *request;
    const JavaCoderClass *class;
    const Value *description;
} JavaCoderSource;

// Has either `make`, or `coder`, which is a prototype if `fields` names the Java fields that hold
// its components.
struct JavaCoderClass {
    const char *name;
    const Coder *coder;
    const char *fields[2];
    const Coder *(*make)(const JavaCoderSource *source);
    PubsubLayout pubsub;
};

static const Coder *make_from_description(const CoderRequest *request, const Value *description);

static const Value *get_field(const JavaCoderSource *source, const char *field) {
    return value_find(source->description, make_slice(field));
}

static const Coder *make_component(const JavaCoderSource *source, const char *field) {
    return make_from_description(source->request, get_field(source, field));
}

static const Coder *make_pubsub(const JavaCoderSource *source) {
    return coder_new_java_pubsub(source->request->arena, source->class->pubsub);
}

static const Coder *make_serializable(const JavaCoderSource *source) {
    return coder_new_java_serializable(source->request->arena, get_field(source, "type"));
}

// A SchemaCoder's rows represent objects of its TypeDescriptor's class.
static const Coder *wrap_row_in_class(Arena *arena, const Value *type, const Coder *row) {
    Slice class = java_get_class_name(type);
    if (slice_equal(class, S("org.apache.beam.sdk.io.gcp.pubsub.PubsubMessage")))
        return coder_new_java_pubsub(arena, PUBSUB_ROW);
    if (!row || row->kind != CODER_ROW || class.size == 0 ||
        slice_equal(class, S("org.apache.beam.sdk.values.Row")))
        return row;
    Coder *object = coder_copy(arena, row);
    object->name = object->type_name = java_get_simple_name(class);
    return object;
}

static const Coder *make_schema(const JavaCoderSource *source) {
    Arena *arena = source->request->arena;
    return wrap_row_in_class(arena, get_field(source, "typeDescriptor"),
                             coder_new_java_schema(arena, get_field(source, "schema")));
}

static const Coder *make_avro(const JavaCoderSource *source) {
    const Value *schema = value_find(get_field(source, "schemaSupplier"), S("schema"));
    bool generic = slice_starts_with(java_get_class_name(get_field(source, "typeDescriptor")),
                                     S("org.apache.avro.generic."));
    if (!schema || schema->kind != VALUE_STRING)
        return nullptr;
    return coder_new_avro(source->request->arena, value_get_chars(schema),
                          generic ? AVRO_AS_GENERIC : AVRO_AS_CLASS, nullptr);
}

static const Coder *make_protobuf(const JavaCoderSource *source) {
    return coder_new_protobuf(source->request->arena, source->request->descriptors,
                              java_get_class_name(get_field(source, "protoMessageClass")));
}

static const Coder *make_string_delegate(const JavaCoderSource *source) {
    Slice type = java_get_simple_name(java_get_class_name(get_field(source, "clazz")));
    return coder_copy(source->request->arena,
                      &(Coder){CODER_TYPED, type, coder_read_typed_string, .type_name = type});
}

static CODER_READER(read_intermediate) {
    return coder_read(coder->components[0], input, nested, value);
}

// The bytes encode an intermediate type, which is no hint for the value's printed text.
static const Coder *make_delegate(const JavaCoderSource *source) {
    const Coder *intermediate = make_component(source, "coder");
    if (intermediate->kind == CODER_UNKNOWN)
        return intermediate;
    return coder_new(source->request->arena, CODER_ANY, intermediate->name, read_intermediate,
                     &intermediate, 1);
}

static const Coder *make_optional(const JavaCoderSource *source) {
    const Value *value = value_find(get_field(source, "nullableCoder"), S("valueCoder"));
    return BIND_CODER(source->request->arena, &java_optional_coder,
                      make_from_description(source->request, value));
}

// A CoGbkResult has a list for each branch of its union.
static const Coder *make_union(const JavaCoderSource *source) {
    Arena *arena = source->request->arena;
    const Value *joined = get_field(source, "unionCoder");
    const Value *list =
        find_field_with_kind(joined ? joined : source->description, S("elementCoders"), VALUE_LIST);
    size_t count = list ? list->count : 0;
    const Coder **branches = ARENA_ARRAY(arena, const Coder *, count);
    for (size_t i = 0; i < count; i++) {
        const Coder *branch = make_from_description(source->request, &list->items[i]);
        branches[i] = joined ? BIND_CODER(arena, &iterable_coder, branch) : branch;
    }
    return coder_bind(arena, joined ? &java_sequence_coder : &java_union_coder, branches, count);
}

static const Coder *make_producer_record(const JavaCoderSource *source) {
    const Coder *kv = make_component(source, "kvCoder");
    return kv->kind == CODER_KV
               ? coder_bind(source->request->arena, &java_producer_record_coder, kv->components, 2)
               : nullptr;
}

#define PUBSUB(name, layout)                                                                       \
    {"io.gcp.pubsub.PubsubMessage" name, .make = make_pubsub, .pubsub = layout}

// Class names relative to org.apache.beam.sdk.
static const JavaCoderClass beam_classes[] = {
    {"coders.BigDecimalCoder", .coder = &decimal_coder},
    {"coders.BigEndianIntegerCoder", .coder = &int32_coder},
    {"coders.BigEndianLongCoder", .coder = &int64_coder},
    {"coders.BigEndianShortCoder", .coder = &int16_coder},
    {"coders.BigIntegerCoder", .coder = &big_integer_coder},
    {"coders.BitSetCoder", .coder = &java_bit_set_coder},
    {"coders.BooleanCoder", .coder = &bool_coder},
    {"coders.ByteArrayCoder", .coder = &bytes_coder},
    {"coders.ByteCoder", .coder = &int8_coder},
    {"coders.CollectionCoder", &iterable_coder, .fields = {"elementCoder"}},
    {"coders.DelegateCoder", .make = make_delegate},
    {"coders.DequeCoder", &iterable_coder, .fields = {"elementCoder"}},
    {"coders.DoubleCoder", .coder = &double_coder},
    {"coders.DurationCoder", .coder = &java_duration_coder},
    {"coders.FloatCoder", .coder = &float_coder},
    {"coders.InstantCoder", .coder = &instant_coder},
    {"coders.IterableCoder", &iterable_coder, .fields = {"elementCoder"}},
    {"coders.KvCoder", &kv_coder, .fields = {"keyCoder", "valueCoder"}},
    {"coders.LengthPrefixCoder", &length_prefix_coder, .fields = {"valueCoder"}},
    {"coders.ListCoder", &iterable_coder, .fields = {"elementCoder"}},
    {"coders.MapCoder", &java_map_coder, .fields = {"keyCoder", "valueCoder"}},
    {"coders.NullableCoder", &nullable_coder, .fields = {"valueCoder"}},
    {"coders.OptionalCoder", .make = make_optional},
    {"coders.RowCoder", .make = make_schema},
    {"coders.SerializableCoder", .make = make_serializable},
    {"coders.SetCoder", &iterable_coder, .fields = {"elementCoder"}},
    {"coders.ShardedKeyCoder", &java_numbered_shard_coder, .fields = {"keyCoder"}},
    {"coders.SnappyCoder", &java_snappy_coder, .fields = {"innerCoder"}},
    {"coders.SortedMapCoder", &java_map_coder, .fields = {"keyCoder", "valueCoder"}},
    {"coders.StringDelegateCoder", .make = make_string_delegate},
    {"coders.StringUtf8Coder", .coder = &utf8_coder},
    {"coders.TextualIntegerCoder", .coder = &java_textual_integer_coder},
    {"coders.VarIntCoder", .coder = &varint32_coder},
    {"coders.VarLongCoder", .coder = &varint_coder},
    {"coders.VoidCoder", .coder = &java_void_coder},
    {"coders.AvroCoder", .make = make_avro}, // before it moved to the extension
    {"extensions.avro.coders.AvroCoder", .make = make_avro},
    {"extensions.avro.coders.AvroGenericCoder", .make = make_avro},
    {"extensions.protobuf.ByteStringCoder", .coder = &bytes_coder},
    {"extensions.protobuf.ProtoCoder", .make = make_protobuf},
    {"io.gcp.bigquery.BigQueryInsertErrorCoder", .coder = &java_insert_error_coder},
    {"io.gcp.bigquery.BigQueryStorageApiInsertErrorCoder",
     .coder = &java_storage_insert_error_coder},
    {"io.gcp.bigquery.TableDestinationCoder", .coder = &java_table_destination_coders[0]},
    {"io.gcp.bigquery.TableDestinationCoderV2", .coder = &java_table_destination_coders[1]},
    {"io.gcp.bigquery.TableDestinationCoderV3", .coder = &java_table_destination_coders[2]},
    {"io.gcp.bigquery.TableRowJsonCoder", .coder = &java_table_row_coder},
    PUBSUB("PayloadOnlyCoder", PUBSUB_PAYLOAD),
    PUBSUB("WithAttributesCoder", PUBSUB_ATTRIBUTES),
    PUBSUB("WithMessageIdCoder", PUBSUB_ID),
    PUBSUB("WithAttributesAndMessageIdCoder", PUBSUB_ATTRIBUTES_ID),
    PUBSUB("WithAttributesAndMessageIdAndOrderingKeyCoder", PUBSUB_ORDERED),
    PUBSUB("WithTopicCoder", PUBSUB_TOPIC),
    {"io.kafka.KafkaRecordCoder", &java_kafka_record_coder, .fields = {"kvCoder"}},
    {"io.kafka.ProducerRecordCoder", .make = make_producer_record},
    {"schemas.SchemaCoder", .make = make_schema},
    {"transforms.join.CoGbkResult$CoGbkResultCoder", .make = make_union},
    {"transforms.join.UnionCoder", .make = make_union},
    {"util.ShardedKey$Coder", &sharded_key_coder, .fields = {"keyCoder"}},
    {"values.TimestampedValue$TimestampedValueCoder", &java_timestamped_coder,
     .fields = {"valueCoder"}},
    {"values.ValueWithRecordId$ValueWithRecordIdCoder", &java_with_record_id_coder,
     .fields = {"valueCoder"}},
};

static const JavaCoderClass *find_class(Slice name) {
    static const JavaCoderClass failsafe = {
        .coder = &java_failsafe_coder, .fields = {"originalPayloadCoder", "currentPayloadCoder"}};
    // Google's templates have it in several packages, and users copy it into theirs.
    if (slice_ends_with(name, S(".FailsafeElementCoder")))
        return &failsafe;
    return slice_strip_prefix(&name, S("org.apache.beam.sdk.")) ? FIND_ROW(beam_classes, name)
                                                                : nullptr;
}

static const Coder *instantiate_class(const JavaCoderSource *source) {
    const JavaCoderClass *class = source->class;
    const Coder *components[COUNT_OF(class->fields)];
    size_t count = 0;
    for (; count < COUNT_OF(components) && class->fields[count]; count++)
        components[count] = make_component(source, class->fields[count]);
    return class->make ? class->make(source)
                       : coder_bind(source->request->arena, class->coder, components, count);
}

// Recursion is bounded: the stream reader limits the description's depth and size.
static const Coder *make_from_description(const CoderRequest *request, const Value *description) {
    Slice name = description && description->kind == VALUE_OBJECT ? value_get_type(description)
                                                                  : S("of Java");
    JavaCoderSource source = {request, find_class(name), description};
    const Coder *coder = source.class ? instantiate_class(&source) : nullptr;
    return coder ? coder : coder_new_unknown(request->arena, name);
}

// snappy-java's SnappyOutputStream format: a header, then length-prefixed blocks.
static bool inflate_description(Slice payload, Buffer *out) {
    Slice versions, block;
    if (!slice_strip_prefix(&payload, S("\x82SNAPPY\0")) || !read_slice(&payload, 8, &versions))
        return false;
    for (uint64_t size; payload.size;)
        if (!read_big_endian(&payload, 4, &size) || !read_slice(&payload, size, &block) ||
            !append_from_snappy(out, block))
            return false;
    return true;
}

static bool read_description(Arena *arena, Slice payload, Value *description) {
    CLEANUP(buffer_free) Buffer stream = {.limit = MAX_DESCRIPTION_BYTES};
    CLEANUP(builder_free) ValueBuilder builder = {.arena = arena};
    CoderInput input = {.builder = &builder};
    if (inflate_description(payload, &stream))
        input.rest = arena_copy(arena, buffer_view(&stream));
    size_t allowed = MIN_VALUE_BUDGET + VALUES_PER_BYTE * input.rest.size;
    builder.pushed = LIMIT_ELEMENT_VALUES - MIN_OF(allowed, LIMIT_ELEMENT_VALUES);
    return java_stream_consume(&input, STREAM_CODER, description);
}

static const Coder *make_described(const CoderRequest *request) {
    Value description;
    return read_description(request->arena, request->payload, &description)
               ? make_from_description(request, &description)
               : nullptr;
}

// The payload is a SchemaCoderPayload: the schema is a proto, and only the class is
// Java-serialized.
static const Coder *make_portable_schema(const CoderRequest *request) {
    enum { PAYLOAD_SCHEMA = 1, PAYLOAD_INFOS = 4, INFO_URN = 1, INFO_PAYLOAD = 2 };
    Slice rest = request->payload;
    const Coder *row = coder_new_row(&(CoderRequest){proto_get_bytes(rest, PAYLOAD_SCHEMA),
                                                     .sdk = request->sdk, .arena = request->arena});
    for (Slice info; proto_read_bytes(&rest, PAYLOAD_INFOS, &info);) {
        if (!slice_equal(proto_get_bytes(info, INFO_URN), S("beam:typedescriptor:javasdk:v1")))
            continue;
        Value type;
        bool read = read_description(request->arena, proto_get_bytes(info, INFO_PAYLOAD), &type);
        return read ? wrap_row_in_class(request->arena, &type, row) : row;
    }
    return row;
}

static const Coder *make_avro_from_schema(const CoderRequest *request) {
    bool is_python = request->sdk == SDK_PYTHON;
    const Coder *coder =
        coder_new_avro(request->arena, request->payload,
                       is_python ? AVRO_AS_PYTHON : AVRO_AS_GENERIC, request->error);
    // Python length-prefixes a nested record, and samples use the nested context.
    return coder && is_python ? BIND_CODER(request->arena, &length_prefix_coder, coder) : coder;
}

static const Coder *make_named_pubsub(const CoderRequest *request) {
    static const char *const names[] = {"",        "attributes", "id", "attributes_id",
                                        "ordered", "topic",      "row"};
    for (size_t layout = 0; layout < COUNT_OF(names); layout++)
        if (slice_equal_nocase(request->payload, make_slice(names[layout])))
            return coder_new_java_pubsub(request->arena, (PubsubLayout)layout);
    error_set(request->error, ERROR_USAGE,
              "pubsub takes nothing, attributes, id, attributes_id, ordered, topic or row");
    return nullptr;
}

static const Coder *make_named_kafka(const CoderRequest *request) {
    return BIND_CODER(request->arena, &java_kafka_record_coder,
                      coder_bind(request->arena, &kv_coder, request->components, 2));
}

const CoderType java_coder_types[] = {
    {nullptr, "beam:coders:javasdk:0.1", ARITY_VARIADIC, .make = make_described},
    {nullptr, "beam:coder:schema:v1", ARITY_VARIADIC, .make = make_portable_schema},
    {"avro", "beam:coder:avro:generic:v1", ARITY_TEXT, .make = make_avro_from_schema},
    {"serializable", .coder = &java_serializable_coder},
    {"tablerow", .coder = &java_table_row_coder},
    {"pubsub", nullptr, ARITY_TEXT, .make = make_named_pubsub},
    {"kafka", nullptr, 2, .make = make_named_kafka},
    {},
};
