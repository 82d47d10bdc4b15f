// The messages and enums of a protobuf FileDescriptorSet.
#pragma once

#include "decode/coders/coder.h"

// As in descriptor.proto.
typedef enum {
    PROTO_DOUBLE = 1,
    PROTO_FLOAT,
    PROTO_INT64,
    PROTO_UINT64,
    PROTO_INT32,
    PROTO_FIXED64,
    PROTO_FIXED32,
    PROTO_BOOL,
    PROTO_STRING,
    PROTO_GROUP,
    PROTO_MESSAGE,
    PROTO_BYTES,
    PROTO_UINT32,
    PROTO_ENUM,
    PROTO_SFIXED32,
    PROTO_SFIXED64,
    PROTO_SINT32,
    PROTO_SINT64,
} ProtoScalar;

typedef struct ProtoType ProtoType;

// A message's field, or an enum's value.
typedef struct {
    int32_t number;
    Slice name;
    uint64_t scalar; // a ProtoScalar, unless the set is corrupt
    bool repeated;
    Slice type_name;
    const ProtoType *type; // of a message or enum field, if the set holds it
} ProtoMember;

struct ProtoType {
    Slice name, full_name;
    size_t package_size; // of the package prefix of `full_name`, including its dot
    bool is_enum, is_map_entry;
    ProtoMember *members; // sorted by number
    size_t member_count;
};

// `name` is a full name, or a generated class's name that matches exactly one message. Returns
// nullptr if there is no match or `descriptors` is nullptr.
const ProtoType *descriptors_find(const Descriptors *descriptors, Slice name);
// Returns nullptr if `number` is unknown or `type` is nullptr.
const ProtoMember *proto_type_find_member(const ProtoType *type, int32_t number);
