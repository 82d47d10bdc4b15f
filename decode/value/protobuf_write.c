#include "decode/value/protobuf_write.h"

#include "decode/value/protobuf.h"

void proto_append_varint(Buffer *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        buffer_push(out, (char)(value | 0x80));
    buffer_push(out, (char)value);
}

void proto_append_integer(Buffer *out, uint32_t number, uint64_t value) {
    proto_append_varint(out, (uint64_t)number << 3 | WIRE_VARINT);
    proto_append_varint(out, value);
}

void proto_append_bytes(Buffer *out, uint32_t number, Slice bytes) {
    if (!bytes.data)
        return;
    proto_append_varint(out, (uint64_t)number << 3 | WIRE_BYTES);
    proto_append_varint(out, bytes.size);
    buffer_append(out, bytes);
}

void proto_append_message(Buffer *out, uint32_t number, Buffer *message) {
    proto_append_bytes(out, number, buffer_view(message));
    buffer_free(message);
}

void proto_append_entry(Buffer *out, uint32_t number, Slice key, Slice value) {
    Buffer entry = {};
    proto_append_bytes(&entry, 1, key);
    proto_append_bytes(&entry, 2, value);
    proto_append_message(out, number, &entry);
}
