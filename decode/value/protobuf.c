#include "decode/value/protobuf.h"

#define MAX_GROUP_DEPTH 32
enum { GROUP_START = 3, GROUP_END = 4 };

// Most tags and lengths have one byte.
[[gnu::always_inline]] static inline bool read_short_varint(Slice *rest, uint64_t *number) {
    if (rest->size == 0 || rest->data[0] & 0x80)
        return read_varint(rest, number);
    *number = (unsigned char)rest->data[0];
    *rest = (Slice){rest->data + 1, rest->size - 1};
    return true;
}

static inline bool consume_tag(Slice *rest, ProtoField *field) {
    uint64_t tag;
    if (!read_short_varint(rest, &tag) || tag >> 3 == 0 || tag > UINT32_MAX)
        return false;
    *field = (ProtoField){.number = (uint32_t)(tag >> 3), .type = (WireType)(tag & 7)};
    return true;
}

[[gnu::always_inline]] static inline bool consume_payload(Slice *rest, ProtoField *field) {
    uint64_t size;
    switch (field->type) {
    case WIRE_VARINT:
        return read_varint(rest, &field->integer);
    case WIRE_FIXED64:
        return read_little_endian(rest, 8, &field->integer);
    case WIRE_FIXED32:
        return read_little_endian(rest, 4, &field->integer);
    case WIRE_BYTES:
        return read_short_varint(rest, &size) && read_slice(rest, size, &field->bytes);
    }
    return false;
}

bool proto_enter_group(Slice *message) {
    Slice rest = *message;
    ProtoField field;
    if (!consume_tag(&rest, &field) || (int)field.type != GROUP_START)
        return false;
    *message = rest;
    return true;
}

[[gnu::noinline]] static bool consume_group(Slice *message, ProtoField *group) {
    Slice rest = *message;
    if (!proto_enter_group(&rest))
        return false;
    const char *start = rest.data, *end = start;
    ProtoField field;
    for (int depth = 1; depth <= MAX_GROUP_DEPTH && consume_tag(&rest, &field); end = rest.data) {
        int change = ((int)field.type == GROUP_START) - ((int)field.type == GROUP_END);
        depth += change;
        if (depth == 0 && field.number == group->number) {
            *group = (ProtoField){group->number, WIRE_BYTES, 0, slice_from_range(start, end)};
            *message = rest;
            return true;
        }
        if (depth == 0 || (change == 0 && !consume_payload(&rest, &field)))
            return false;
    }
    return false;
}

bool proto_read_field(Slice *message, ProtoField *field) {
    Slice rest = *message;
    if (!consume_tag(&rest, field))
        return false;
    if (!consume_payload(&rest, field))
        return consume_group(message, field);
    *message = rest;
    return true;
}

bool proto_read_bytes(Slice *message, uint32_t number, Slice *bytes) {
    for (ProtoField field; proto_read_field(message, &field);) {
        if (field.number == number && field.type == WIRE_BYTES) {
            *bytes = field.bytes;
            return true;
        }
    }
    return false;
}

bool proto_read_entry(Slice *message, uint32_t number, Slice *key, Slice *value) {
    Slice entry;
    if (!proto_read_bytes(message, number, &entry))
        return false;
    *key = proto_get_bytes(entry, 1);
    *value = proto_get_bytes(entry, 2);
    return true;
}

Slice proto_get_bytes(Slice message, uint32_t number) {
    Slice last = {};
    while (proto_read_bytes(&message, number, &last))
        continue;
    return last;
}

uint64_t proto_get_integer(Slice message, uint32_t number) {
    uint64_t last = 0;
    for (ProtoField field; proto_read_field(&message, &field);)
        if (field.number == number && field.type != WIRE_BYTES)
            last = field.integer;
    return last;
}

size_t proto_count_fields(Slice message, uint32_t number) {
    size_t count = 0;
    for (Slice bytes; proto_read_bytes(&message, number, &bytes);)
        count++;
    return count;
}

bool proto_is_message(Slice bytes) {
    for (ProtoField field; proto_read_field(&bytes, &field);)
        continue;
    return bytes.size == 0;
}
