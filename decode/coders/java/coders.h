// The Java SDK's coders. A pipeline stores each as a serialized Coder object, its "description".
#pragma once

#include "decode/coders/coder_internal.h"

// readers.c
extern const Coder java_void_coder, java_textual_integer_coder, java_duration_coder;
extern const Coder java_bit_set_coder, java_table_row_coder, java_serializable_coder;
// Prototypes. A sequence has one value per component, and a union the one that a varint selects.
extern const Coder java_map_coder, java_optional_coder, java_snappy_coder;
extern const Coder java_sequence_coder, java_union_coder;
// Decodes an index into `names`, a list of strings that must outlive the coder.
const Coder *coder_new_enum(Arena *arena, Slice type, const Coder *number, Value names);
CoderRead coder_read_enum; // `config` points to the names
// Decompresses one raw Snappy block. Fails if the result exceeds `out->limit`.
[[nodiscard]] bool append_from_snappy(Buffer *out, Slice block);

// records.c: objects whose fields are encoded in sequence.
typedef enum {
    PUBSUB_PAYLOAD,
    PUBSUB_ATTRIBUTES,
    PUBSUB_ID,
    PUBSUB_ATTRIBUTES_ID,
    PUBSUB_ORDERED,
    PUBSUB_TOPIC,
    PUBSUB_ROW,
} PubsubLayout;
const Coder *coder_new_java_pubsub(Arena *arena, PubsubLayout layout);
extern const Coder java_insert_error_coder, java_storage_insert_error_coder;
extern const Coder java_table_destination_coders[3]; // by version
// Prototypes.
extern const Coder java_kafka_record_coder, java_producer_record_coder, java_numbered_shard_coder;
extern const Coder java_failsafe_coder, java_timestamped_coder, java_with_record_id_coder;

// types.c: `class` and `schema` come from a description, and may be nullptr or malformed. The name
// is that of a Class or a TypeDescriptor; empty if it has none.
Slice java_get_class_name(const Value *class);
const Coder *coder_new_java_serializable(Arena *arena, const Value *class);
// Returns nullptr if `schema` is malformed.
const Coder *coder_new_java_schema(Arena *arena, const Value *schema);
