#include "decode/coders/rows.h"

typedef struct {
    uint64_t count;
    Slice null_bits;
} RowHeader;

static bool is_null(const RowHeader *header, size_t position) {
    return position / 8 < header->null_bits.size &&
           header->null_bits.data[position / 8] >> position % 8 & 1;
}

// Go encodes a nil slice or map as null, but prints it as empty.
static Value get_absent_value(const Coder *field, Sdk sdk) {
    if (sdk == SDK_GO && field->kind == CODER_BYTES)
        return value_make_bytes(S(""));
    if (sdk == SDK_GO && (field->kind == CODER_LIST || field->kind == CODER_MAP))
        return (Value){.kind = field->kind == CODER_LIST ? VALUE_LIST : VALUE_MAP};
    return value_make_null();
}

static bool can_be_nil(const Coder *field) {
    return field->kind == CODER_NULLABLE || get_absent_value(field, SDK_GO).kind != VALUE_NULL;
}

static bool consume_row_header(const Coder *coder, CoderInput *input, RowHeader *header) {
    const RowFormat *format = coder->config;
    *header = (RowHeader){.count = coder->component_count};
    if (format->is_static)
        return true;
    if (!coder_consume_varint(input, &header->count) ||
        !coder_consume_bytes(input, true, &header->null_bits))
        return false;
    // Go also counts a struct's unexported fields, which take no bytes and are not in the schema.
    return header->count <= coder->component_count || format->sdk == SDK_GO ||
           coder_fail(input, "a row has %llu fields, but its schema has %zu",
                      (unsigned long long)header->count, coder->component_count);
}

CODER_READER(coder_read_row) {
    const RowFormat *format = coder->config;
    size_t count = coder->component_count;
    RowHeader header;
    if (!consume_row_header(coder, input, &header) || !builder_count(input->builder, 2 * count))
        return false;
    Value *pairs = arena_alloc(input->builder->arena, (2 * count + 1) * sizeof *pairs);
    for (size_t position = 0, unexported = 0; position < count; position++) {
        size_t index = format->order ? format->order[position] : position;
        const Coder *field = coder->components[index];
        // Python indexes null bits in schema order, Java in encoding order.
        size_t bit = format->sdk == SDK_PYTHON ? index : position;
        while (count + unexported < header.count && is_null(&header, bit + unexported) &&
               !can_be_nil(field))
            unexported++;
        pairs[2 * index] = value_make_string(coder->field_names[index]);
        Value *slot = &pairs[2 * index + 1];
        // A row written before fields were added to its schema has fewer fields.
        if (position >= header.count || is_null(&header, bit + unexported))
            *slot = get_absent_value(field, format->sdk);
        else if (!coder_read(field->kind == CODER_NULLABLE ? field->components[0] : field, input,
                             true, slot))
            return error_locate(input->error, "field %.*s", SLICE_ARG(coder->field_names[index]));
    }
    *value = coder_make_record(coder, pairs, SHAPE_ROW);
    return true;
}

Coder *coder_new_row_from_fields(Arena *arena, const Slice *names, const Coder *const *fields,
                                 size_t count) {
    static const RowFormat standard = {};
    Coder *coder = coder_new(arena, CODER_ROW, S("row"), coder_read_row, fields, count);
    coder->field_names = names;
    coder->config = &standard;
    return coder;
}
