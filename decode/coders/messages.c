// Decodes protobuf messages to values, with field names from descriptors or else field numbers.
#include "base/utf8.h"
#include "decode/coders/coder_internal.h"
#include "decode/coders/descriptors.h"

typedef struct {
    ProtoField field;
    size_t index;
} IndexedField;

static bool decode_message(CoderInput *input, const ProtoType *type, Slice bytes, Value *value);

// Prefer text: short words often parse as a message, while a message is rarely valid text.
static bool decode_untyped_bytes(CoderInput *input, Slice bytes, Value *value) {
    bool is_text = utf8_is_text(bytes);
    // The tags of field 1 are whitespace: a line feed if length-delimited, a tab if fixed64.
    bool starts_as_field = bytes.size && bytes.data[0] < ' ';
    if ((!is_text || starts_as_field) && proto_is_message(bytes))
        return decode_message(input, nullptr, bytes, value);
    *value = is_text ? value_make_string(bytes) : value_make_bytes(bytes);
    return true;
}

static bool decode_untyped_field(CoderInput *input, const ProtoField *field, Value *value) {
    Arena *arena = input->builder->arena;
    if (field->type == WIRE_BYTES)
        return decode_untyped_bytes(input, field->bytes, value);
    if (field->type == WIRE_VARINT) {
        *value = value_make_int((int64_t)field->integer);
        return true;
    }
    // The wire type does not distinguish integers from floats, so show both.
    size_t size = field->type == WIRE_FIXED64 ? 8 : 4;
    *value = value_make_typed(arena, size == 8 ? S("fixed64") : S("fixed32"),
                              arena_format(arena, "%llu or %.*g",
                                           (unsigned long long)field->integer, size == 8 ? 15 : 7,
                                           value_decode_float_bits(field->integer, size).real));
    return true;
}

static WireType get_wire_type(const ProtoMember *member) {
    static const WireType types[PROTO_SINT64] = {
        [PROTO_DOUBLE] = WIRE_FIXED64,   [PROTO_FIXED64] = WIRE_FIXED64,
        [PROTO_SFIXED64] = WIRE_FIXED64, [PROTO_FLOAT] = WIRE_FIXED32,
        [PROTO_FIXED32] = WIRE_FIXED32,  [PROTO_SFIXED32] = WIRE_FIXED32,
        [PROTO_STRING] = WIRE_BYTES,     [PROTO_BYTES] = WIRE_BYTES,
        [PROTO_GROUP] = WIRE_BYTES,      [PROTO_MESSAGE] = WIRE_BYTES};
    return member->scalar < COUNT_OF(types) ? types[member->scalar] : WIRE_VARINT;
}

static Value decode_enum(Arena *arena, const ProtoType *type, int32_t number) {
    const ProtoMember *named = proto_type_find_member(type, number);
    return named ? value_make_typed(arena, type->name, named->name) : value_make_int(number);
}

static Value decode_scalar(Arena *arena, const ProtoMember *member, const ProtoField *field) {
    switch (member->scalar) {
    case PROTO_DOUBLE:
    case PROTO_FLOAT:
        return value_decode_float_bits(field->integer, member->scalar == PROTO_DOUBLE ? 8 : 4);
    case PROTO_INT64:
    case PROTO_SFIXED64:
        return value_make_int((int64_t)field->integer);
    case PROTO_INT32:
    case PROTO_SFIXED32:
        return value_make_int((int32_t)field->integer);
    case PROTO_SINT32:
    case PROTO_SINT64:
        return value_make_int(zigzag_decode(field->integer));
    case PROTO_BOOL:
        return value_make_bool(field->integer);
    case PROTO_STRING:
        return value_make_string(field->bytes);
    case PROTO_BYTES:
        return value_make_bytes(field->bytes);
    case PROTO_ENUM:
        return decode_enum(arena, member->type, (int32_t)field->integer);
    default:
        return value_make_uint(arena, field->integer);
    }
}

static bool decode_field(CoderInput *input, const ProtoMember *member, const ProtoField *field,
                         Value *value) {
    if (!member)
        return decode_untyped_field(input, field, value);
    if (field->type != get_wire_type(member))
        return coder_fail(input, "the protobuf field %.*s is not of its declared type",
                          SLICE_ARG(member->name));
    if (member->scalar == PROTO_MESSAGE || member->scalar == PROTO_GROUP)
        return decode_message(input, member->type, field->bytes, value);
    *value = decode_scalar(input->builder->arena, member, field);
    return true;
}

static bool push_field_value(CoderInput *input, const ProtoMember *member,
                             const ProtoField *field) {
    Value value;
    return decode_field(input, member, field, &value) && builder_push(input->builder, value);
}

static bool push_packed(CoderInput *input, const ProtoMember *member, Slice packed) {
    ProtoField item = {.type = get_wire_type(member)};
    while (packed.size) {
        if (item.type == WIRE_VARINT
                ? !read_varint(&packed, &item.integer)
                : !read_little_endian(&packed, item.type == WIRE_FIXED64 ? 8 : 4, &item.integer))
            return coder_fail_truncated(input, "a packed protobuf field");
        if (!push_field_value(input, member, &item))
            return false;
    }
    return true;
}

// An omitted key or value has its default value.
static bool push_map_entry(CoderInput *input, const ProtoType *type, Slice entry) {
    for (uint32_t number = 1; number <= 2; number++) {
        const ProtoMember *member = proto_type_find_member(type, (int32_t)number);
        ProtoField found = {.type = member ? get_wire_type(member) : WIRE_VARINT, .bytes = S("")};
        Slice rest = entry;
        for (ProtoField field; proto_read_field(&rest, &field);)
            if (field.number == number)
                found = field;
        if (!push_field_value(input, member, &found))
            return false;
    }
    return true;
}

// Decodes all `count` occurrences of one field number.
static bool decode_occurrences(CoderInput *input, const ProtoMember *member,
                               const IndexedField *occurrences, size_t count, Value *value) {
    if (member ? !member->repeated : count == 1)
        return decode_field(input, member, &occurrences[count - 1].field, value);
    bool is_map = member && member->type && member->type->is_map_entry;
    size_t mark = builder_get_mark(input->builder);
    for (size_t i = 0; i < count; i++) {
        const ProtoField *field = &occurrences[i].field;
        bool is_packed = member && field->type == WIRE_BYTES && get_wire_type(member) != WIRE_BYTES;
        if (is_map      ? !push_map_entry(input, member->type, field->bytes)
            : is_packed ? !push_packed(input, member, field->bytes)
                        : !push_field_value(input, member, field))
            return false;
    }
    *value = (is_map ? builder_close_map : builder_close_list)(input->builder, mark, SHAPE_PLAIN);
    return true;
}

static int compare_indexed_fields(const void *first, const void *second) {
    const IndexedField *a = first, *b = second;
    return a->field.number != b->field.number ? ORDER_OF(a->field.number, b->field.number)
                                              : ORDER_OF(a->index, b->index);
}

// Stable sort by field number. Returns nullptr on failure.
static IndexedField *parse_sorted_fields(CoderInput *input, Slice bytes, size_t *count) {
    Slice rest = bytes;
    *count = 0;
    for (ProtoField field; proto_read_field(&rest, &field);)
        ++*count;
    if (rest.size) {
        (void)coder_fail(input, "a protobuf message is truncated or malformed");
        return nullptr;
    }
    if (!builder_count(input->builder, *count))
        return nullptr;
    IndexedField *fields = arena_alloc(input->builder->arena, *count * sizeof *fields);
    bool in_order = true;
    for (size_t i = 0; i < *count; i++) {
        proto_read_field(&bytes, &fields[i].field);
        fields[i].index = i;
        in_order = in_order && (i == 0 || fields[i - 1].field.number <= fields[i].field.number);
    }
    if (!in_order)
        qsort(fields, *count, sizeof *fields, compare_indexed_fields);
    return fields;
}

static bool push_fields(CoderInput *input, const ProtoType *type, Slice bytes) {
    size_t count;
    const IndexedField *fields = parse_sorted_fields(input, bytes, &count);
    if (!fields)
        return false;
    for (size_t start = 0, end = 0; start < count; start = end) {
        uint32_t number = fields[start].field.number;
        while (end < count && fields[end].field.number == number)
            end++;
        const ProtoMember *member = proto_type_find_member(type, (int32_t)number);
        Slice name = member ? member->name : arena_format(input->builder->arena, "%u", number);
        Value value;
        if (!decode_occurrences(input, member, &fields[start], end - start, &value) ||
            !builder_push_field(input->builder, name, value))
            return false;
    }
    return true;
}

static bool decode_message(CoderInput *input, const ProtoType *type, Slice bytes, Value *value) {
    ValueBuilder *builder = input->builder;
    size_t mark = builder_get_mark(builder);
    // Count two levels, since a repeated field adds a list between nested messages.
    input->depth += 2;
    bool read = builder_allows_depth(builder, input->depth) && push_fields(input, type, bytes);
    input->depth -= 2;
    if (read)
        *value = type ? builder_close_object(builder, mark, type->name)
                      : builder_close_map(builder, mark, SHAPE_PLAIN);
    return read;
}

static CODER_READER(read_message) {
    Slice bytes;
    return coder_consume_bytes(input, nested, &bytes) &&
           decode_message(input, coder->config, bytes, value);
}

const Coder *coder_new_protobuf(Arena *arena, const Descriptors *descriptors, Slice type_name) {
    Coder *coder = coder_new(arena, CODER_ANY, S("proto"), read_message, nullptr, 0);
    coder->config = descriptors_find(descriptors, type_name);
    return coder;
}

bool coder_is_protobuf(const Coder *coder) {
    return coder->read == read_message;
}
