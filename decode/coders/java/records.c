// Beam classes whose coders encode their fields in sequence.
#include "decode/coders/java/classes.h"
#include "decode/coders/java/coders.h"
#include "decode/coders/rows.h"

#include <assert.h>

#define RECORD_CODER(type, ...)                                                                    \
    STATIC_CODER(CODER_ROW, type, coder_read_record, .type_name = NAME(type), __VA_ARGS__)
#define NULLABLE(value)                                                                            \
    &(const Coder)STATIC_CODER(CODER_NULLABLE, "nullable", coder_read_nullable, COMPONENTS(value), \
                               .passes_context = true)
#define KV(key, value)                                                                             \
    &(const Coder)STATIC_CODER(CODER_KV, "kv", coder_read_kv, COMPONENTS(key, value))
#define ITERABLE(item)                                                                             \
    &(const Coder)STATIC_CODER(CODER_LIST, "iterable", coder_read_collection, COMPONENTS(item))
#define TEXT NULLABLE(&utf8_coder)

static CODER_READER(read_no_attributes) {
    *value = (Value){.kind = VALUE_MAP};
    return true;
}

static const Coder no_attributes = STATIC_CODER(CODER_MAP, "map", read_no_attributes);
static const Coder attributes =
    STATIC_CODER(CODER_MAP, "map", coder_read_collection, COMPONENTS(&utf8_coder, &utf8_coder),
                 .passes_context = true);

const Coder java_pubsub_message =
    RECORD_CODER("PubsubMessage",
                 FIELD_NAMES(NAME("topic"), NAME("payload"), NAME("attributeMap"),
                             NAME("messageId"), NAME("orderingKey")),
                 COMPONENTS(TEXT, &bytes_coder, &attributes, TEXT, TEXT));

// The fields of java_pubsub_message, and one that is always left empty.
enum { TOPIC, PAYLOAD, ATTRIBUTES, ID, ORDERING_KEY, PUBLISH_TIME };

static const Coder pubsub_layouts[] = {
    [PUBSUB_PAYLOAD] = {STEPS({ATTRIBUTES, &no_attributes}, {.field = PAYLOAD}),
                        .passes_context = true},
    [PUBSUB_ATTRIBUTES] = {STEPS({.field = PAYLOAD}, {ATTRIBUTES, NULLABLE(&attributes)}),
                           .passes_context = true},
    [PUBSUB_ID] = {STEPS({.field = PAYLOAD}, {ATTRIBUTES, &no_attributes}, {ID, &utf8_coder})},
    [PUBSUB_ATTRIBUTES_ID] = {STEPS({.field = PAYLOAD}, {ATTRIBUTES, NULLABLE(&attributes)},
                                    {ID, &utf8_coder})},
    [PUBSUB_ORDERED] = {STEPS({.field = PAYLOAD}, {ATTRIBUTES, NULLABLE(&attributes)},
                              {ID, &utf8_coder}, {PUBLISH_TIME, &bytes_coder},
                              {.field = ORDERING_KEY})},
    [PUBSUB_TOPIC] = {STEPS({.field = PAYLOAD}, {ATTRIBUTES, NULLABLE(&attributes)}, {.field = ID},
                            {.field = TOPIC})},
};

const Coder *coder_new_java_pubsub(Arena *arena, PubsubLayout layout) {
    static const size_t row_order[] = {PAYLOAD, TOPIC, ATTRIBUTES, ID, ORDERING_KEY};
    static const RowFormat row_format = {.order = row_order};
    assert(layout <= PUBSUB_ROW);
    Coder *coder = coder_copy(arena, &java_pubsub_message);
    coder->read = layout == PUBSUB_ROW ? coder_read_row : coder_read_record;
    coder->config = layout == PUBSUB_ROW ? &row_format : pubsub_layouts[layout].config;
    coder->passes_context = layout != PUBSUB_ROW && pubsub_layouts[layout].passes_context;
    return coder;
}

#define STRING(literal) {VALUE_STRING, .count = sizeof literal - 1, .chars = literal}
static const Value timestamp_names[] = {STRING("NO_TIMESTAMP_TYPE"), STRING("CREATE_TIME"),
                                        STRING("LOG_APPEND_TIME")};
static const Coder timestamp_type = TYPED_CODER(
    "KafkaTimestampType", "KafkaTimestampType", coder_read_enum, COMPONENTS(&varint32_coder),
    .config = &(const Value){VALUE_LIST, .count = 3, .items = timestamp_names});

const Coder java_kafka_record_coder = RECORD_CODER(
    "KafkaRecord",
    FIELD_NAMES(NAME("topic"), NAME("partition"), NAME("offset"), NAME("timestamp"),
                NAME("timestampType"), NAME("headers"), NAME("kv")),
    COMPONENTS(&utf8_coder, &varint32_coder, &varint_coder, &varint_coder, &timestamp_type,
               ITERABLE(KV(&utf8_coder, NULLABLE(&bytes_coder))), PARAMETER));

// A varint in which the sentinel at `coder->config` means null.
static CODER_READER(read_optional_number) {
    int64_t null_value = *(const int64_t *)coder->config;
    if (!coder_read(null_value < 0 ? &varint32_coder : &varint_coder, input, nested, value))
        return false;
    if (value->integer == null_value)
        *value = value_make_null();
    return true;
}

static CODER_READER(read_record_headers) {
    if (!coder_read(coder->components[0], input, nested, value))
        return false;
    *value = java_make_record_headers(input->builder, *value, false);
    return true;
}

static const Coder partition =
    STATIC_CODER(CODER_INTEGER, "partition", read_optional_number, .config = &(const int64_t){-1});
static const Coder timestamp = STATIC_CODER(CODER_INTEGER, "timestamp", read_optional_number,
                                            .config = &(const int64_t){INT64_MAX});
static const Coder header = RECORD_CODER("RecordHeader", FIELD_NAMES(NAME("key"), NAME("value")),
                                         COMPONENTS(&utf8_coder, &bytes_coder));
static const Coder headers =
    STATIC_CODER(CODER_ANY, "RecordHeaders", read_record_headers, COMPONENTS(ITERABLE(&header)));

const Coder java_producer_record_coder = RECORD_CODER(
    "ProducerRecord",
    FIELD_NAMES(NAME("topic"), NAME("partition"), NAME("headers"), NAME("key"), NAME("value"),
                NAME("timestamp")),
    COMPONENTS(&utf8_coder, &partition, &headers, PARAMETER, PARAMETER, &timestamp),
    STEPS({.field = 0}, {.field = 1}, {.field = 5}, {.field = 2}, {.field = 3}, {.field = 4}));

const Coder java_numbered_shard_coder =
    RECORD_CODER("ShardedKey", FIELD_NAMES(NAME("key"), NAME("shardNumber")),
                 COMPONENTS(PARAMETER, &varint32_coder));

// Each version adds a field.
#define TABLE_DESTINATION(...)                                                                     \
    RECORD_CODER("TableDestination",                                                               \
                 FIELD_NAMES(NAME("tableSpec"), NAME("tableDescription"),                          \
                             NAME("jsonTimePartitioning"), NAME("jsonClustering")),                \
                 COMPONENTS(&utf8_coder, __VA_ARGS__))
const Coder java_table_destination_coders[] = {
    TABLE_DESTINATION(TEXT), TABLE_DESTINATION(TEXT, TEXT), TABLE_DESTINATION(TEXT, TEXT, TEXT)};

// The dead-letter class of Google's templates.
#define FAILSAFE_ELEMENT(payload)                                                                  \
    RECORD_CODER("FailsafeElement",                                                                \
                 FIELD_NAMES(NAME("originalPayload"), NAME("payload"), NAME("errorMessage"),       \
                             NAME("stacktrace")),                                                  \
                 COMPONENTS(payload, payload, TEXT, TEXT))
const Coder java_failsafe_coder = FAILSAFE_ELEMENT(PARAMETER);
const Coder java_failsafe_element = FAILSAFE_ELEMENT(&(const Coder){.kind = CODER_ANY});

const Coder java_insert_error_coder =
    RECORD_CODER("BigQueryInsertError", FIELD_NAMES(NAME("row"), NAME("error"), NAME("table")),
                 COMPONENTS(&java_table_row_coder, &utf8_coder, &utf8_coder),
                 STEPS({.field = 1}, {.field = 0}, {.field = 2}));

// Older versions of Beam do not encode the last field.
static CODER_READER(read_trailing_string) {
    *value = value_make_null();
    return !input->rest.size || coder_read(coder->components[0], input, nested, value);
}

static const Coder trailing_table =
    STATIC_CODER(CODER_ANY, "table", read_trailing_string, COMPONENTS(TEXT));
const Coder java_storage_insert_error_coder = RECORD_CODER(
    "BigQueryStorageApiInsertError", FIELD_NAMES(NAME("row"), NAME("errorMessage"), NAME("table")),
    COMPONENTS(&java_table_row_coder, TEXT, &trailing_table));

const Coder java_timestamped_coder =
    RECORD_CODER("TimestampedValue", FIELD_NAMES(NAME("value"), NAME("timestamp")),
                 COMPONENTS(PARAMETER, &instant_coder));

const Coder java_with_record_id_coder = RECORD_CODER(
    "ValueWithRecordId", FIELD_NAMES(NAME("id"), NAME("value")),
    COMPONENTS(&bytes_coder, PARAMETER), STEPS({.field = 1}, {.field = 0}), .passes_context = true);
