// Classes of the Kafka and BigQuery connectors whose toString methods follow no common style.
#include "decode/coders/coder_internal.h"
#include "decode/coders/java/classes.h"
#include "decode/repr/java_value.h"

// Consumes the text up to `offset` as `part`, and then `separator`.
static bool consume_until_offset(Slice *text, size_t offset, Slice separator, Slice *part) {
    if (offset == SLICE_NOT_FOUND)
        return false;
    *part = slice_limit(*text, offset);
    *text = slice_skip(*text, offset + separator.size);
    return true;
}

static bool consume_until(Slice *text, Slice separator, Slice *part) {
    return consume_until_offset(text, slice_find(*text, separator), separator, part);
}

static bool consume_until_last(Slice *text, Slice separator, Slice *part) {
    return consume_until_offset(text, slice_find_last(*text, separator), separator, part);
}

// The hint for field `name`, if `hint` describes a class that has it.
static TypeHint get_field_hint(TypeHint hint, Slice name) {
    return hint_get_component(hint, CODER_ROW, hint_find_field(hint, name, 0));
}

// `items` has the form: RecordHeader(key = h, value = [104, 105]), ...
static Value read_headers(ValueBuilder *builder, Slice items, bool is_read_only) {
    size_t mark = builder_get_mark(builder);
    for (Slice rest = items, key, bytes; rest.size; slice_strip_prefix(&rest, S(", "))) {
        Value value = value_make_null();
        if (!slice_strip_prefix(&rest, S("RecordHeader(key = ")) ||
            !consume_until(&rest, S(", value = "), &key) || !consume_until(&rest, S(")"), &bytes) ||
            !(slice_equal(bytes, S("null")) || java_parse_bytes(bytes, builder->arena, &value)) ||
            !builder_push(builder,
                          java_make_record_header(builder, value_make_string(key), value))) {
            builder_rewind(builder, mark);
            return value_make_text(items);
        }
    }
    return java_make_record_headers(builder, builder_close_list(builder, mark, SHAPE_PLAIN),
                                    is_read_only);
}

// A JSON payload is more often a string than an Avro record, which prints identically.
static Value read_payload(JavaReader reader, Slice text, TypeHint hint) {
    if (hint.coder || !slice_starts_with(text, S("{\"")))
        return java_read_value(reader, text, hint);
    reader.builder->has_inferred = true;
    return value_make_string(text);
}

bool java_parse_producer_record(JavaReader reader, JavaBracketed record, TypeHint hint,
                                Value *value) {
    Slice rest = record.body, topic, partition, headers, is_read_only, payload, key;
    if (!slice_strip_prefix(&rest, S("topic=")) ||
        !consume_until(&rest, S(", partition="), &topic) ||
        !consume_until(&rest, S(", headers=RecordHeaders(headers = ["), &partition) ||
        !consume_until(&rest, S("], isReadOnly = "), &headers) ||
        !consume_until(&rest, S("), key="), &is_read_only) ||
        !consume_until_last(&rest, S(", timestamp="), &payload) ||
        !consume_until(&payload, S(", value="), &key))
        return false;
    ValueBuilder *builder = reader.builder;
    size_t mark = builder_get_mark(builder);
    TypeHint number = {&varint_coder, .nullable = true};
    builder->has_inferred |= slice_contains(payload, S(", value="));
    builder_push_field(builder, S("topic"), value_make_string(topic));
    builder_push_field(builder, S("partition"), java_read_token(reader, partition, number));
    builder_push_field(builder, S("headers"),
                       read_headers(builder, headers, slice_equal(is_read_only, S("true"))));
    builder_push_field(builder, S("key"),
                       read_payload(reader, key, get_field_hint(hint, S("key"))));
    builder_push_field(builder, S("value"),
                       read_payload(reader, payload, get_field_hint(hint, S("value"))));
    builder_push_field(builder, S("timestamp"), java_read_token(reader, rest, number));
    *value = builder_close_object(builder, mark, record.name);
    return true;
}

bool java_parse_table_destination(JavaReader reader, Slice text, TypeHint hint, Value *value) {
    if (!slice_strip_prefix(&text, S("tableSpec: ")))
        return false;
    ValueBuilder *builder = reader.builder;
    size_t mark = builder_get_mark(builder);
    Slice table = text;
    bool has_description = consume_until(&text, S(" tableDescription: "), &table);
    builder->has_inferred |= !hint.coder;
    builder_push_field(builder, S("tableSpec"), value_make_string(table));
    builder_push_field(builder, S("tableDescription"),
                       has_description ? value_make_string(text) : value_make_null());
    *value = builder_close_object(builder, mark, S("TableDestination"));
    return true;
}

bool java_parse_numbered_shard(JavaReader reader, Slice text, TypeHint hint, Value *value) {
    Slice key;
    if (!slice_strip_prefix(&text, S("key: ")) || !consume_until_last(&text, S(" shard: "), &key) ||
        !is_canonical_integer(text) || !java_enter_container(&reader, key))
        return false;
    ValueBuilder *builder = reader.builder;
    size_t mark = builder_get_mark(builder);
    builder->has_inferred |= !hint.coder;
    builder_push_field(builder, S("key"),
                       java_read_value(reader, key, get_field_hint(hint, S("key"))));
    builder_push_field(builder, S("shardNumber"), value_from_digits(text));
    *value = builder_close_object(builder, mark, S("ShardedKey"));
    return true;
}

bool java_parse_sharded_key(JavaReader reader, JavaBracketed object, TypeHint hint, Value *value) {
    ValueBuilder *builder = reader.builder;
    Slice rest = object.body, key;
    Value shard_id;
    if (!slice_strip_prefix(&rest, S("key=")) ||
        !consume_until_last(&rest, S(", shardId="), &key) ||
        !java_parse_bytes(rest, builder->arena, &shard_id))
        return false;
    size_t mark = builder_get_mark(builder);
    builder->has_inferred |= !hint.coder;
    builder_push_field(builder, S("key"),
                       java_read_value(reader, key, get_field_hint(hint, S("key"))));
    builder_push_field(builder, S("shardId"), shard_id);
    *value = builder_close_object(builder, mark, object.name);
    return true;
}
