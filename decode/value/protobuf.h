// Protobuf's wire format, walked without a schema and without copying.
#pragma once

#include "base/slice.h"

typedef enum { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 } WireType;

typedef struct {
    uint32_t number;
    WireType type;
    uint64_t integer; // of a varint or fixed field
    Slice bytes;      // of a length-delimited field; else absent
} ProtoField;

// These consume from `input`, which is unchanged on failure.
static inline bool read_varint(Slice *input, uint64_t *number) {
    uint64_t result = 0;
    for (size_t i = 0; i < input->size && i < 10; i++) {
        uint64_t byte = (unsigned char)input->data[i];
        result |= (byte & 0x7f) << (7 * i);
        if (byte < 0x80) {
            *number = result;
            *input = (Slice){input->data + i + 1, input->size - i - 1};
            return true;
        }
    }
    return false;
}

static inline bool read_slice(Slice *input, uint64_t size, Slice *bytes) {
    if (size > input->size)
        return false;
    *bytes = (Slice){input->data, (size_t)size};
    *input = slice_skip(*input, (size_t)size);
    return true;
}

// Of 1 to 8 bytes.
static inline bool read_big_endian(Slice *input, size_t size, uint64_t *number) {
    Slice bytes;
    if (!read_slice(input, size, &bytes))
        return false;
    *number = 0;
    for (size_t i = 0; i < size; i++)
        *number = *number << 8 | (unsigned char)bytes.data[i];
    return true;
}

static inline bool read_little_endian(Slice *input, size_t size, uint64_t *number) {
    if (size == 0 || !read_big_endian(input, size, number))
        return false;
    *number = __builtin_bswap64(*number) >> (64 - 8 * size);
    return true;
}

// `bits` is a two's complement number of 1 to 8 bytes.
static inline int64_t extend_sign(uint64_t bits, size_t size) {
    return (int64_t)(bits << (64 - 8 * size)) >> (64 - 8 * size);
}

static inline int64_t zigzag_decode(uint64_t bits) {
    return (int64_t)(bits >> 1 ^ -(bits & 1));
}

// Returns false at the end of `message`, or at a malformed field, which is not consumed. A proto2
// group is returned as a length-delimited field.
bool proto_read_field(Slice *message, ProtoField *field);
// Consumes only a group's start tag, for a group whose end is not buffered.
bool proto_enter_group(Slice *message);
// The next length-delimited field of that number.
bool proto_read_bytes(Slice *message, uint32_t number, Slice *bytes);
// The next entry of a map with string keys and length-delimited values.
bool proto_read_entry(Slice *message, uint32_t number, Slice *key, Slice *value);

// Returns the last field of that number, as protobuf specifies; absent or 0 if there is none.
Slice proto_get_bytes(Slice message, uint32_t number);
uint64_t proto_get_integer(Slice message, uint32_t number);
// How many length-delimited fields have that number.
size_t proto_count_fields(Slice message, uint32_t number);
// Whether the bytes are whole fields and nothing else.
bool proto_is_message(Slice bytes);
