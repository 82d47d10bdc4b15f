// Java coders whose layout differs from every standard coder's.
#include "base/number.h"
#include "decode/coders/java/coders.h"
#include "decode/coders/java/stream.h"
#include "decode/value/json.h"

#include <assert.h>
#include <snappy-c.h>

// Snappy expands 3 bytes to at most 64.
constexpr size_t MAX_SNAPPY_RATIO = 22;

static CODER_READER(read_void) {
    *value = value_make_null();
    return true;
}

const Coder java_void_coder = STATIC_CODER(CODER_ANY, "void", read_void);

static CODER_READER(read_textual_integer) {
    Slice digits;
    *value = value_make_int(0);
    return coder_consume_bytes(input, nested, &digits) &&
           (parse_int64(digits, &value->integer) ||
            coder_fail(input, "a TextualIntegerCoder value is not an integer"));
}

const Coder java_textual_integer_coder =
    STATIC_CODER(CODER_INTEGER, "textual_integer", read_textual_integer);

static CODER_READER(read_duration) {
    uint64_t millis;
    if (!coder_consume_varint(input, &millis))
        return false;
    *value = java_make_joda_duration(input->builder->arena, (int64_t)millis);
    return true;
}

const Coder java_duration_coder = TYPED_CODER("duration", "Duration", read_duration);

static CODER_READER(read_bit_set) {
    Slice bytes;
    size_t mark = builder_get_mark(input->builder);
    if (!coder_consume_bytes(input, nested, &bytes))
        return false;
    for (size_t bit = 0; bit < 8 * bytes.size; bit++)
        if (bytes.data[bit / 8] >> bit % 8 & 1 &&
            !builder_push(input->builder, value_make_int((int64_t)bit)))
            return false;
    *value = builder_close_list(input->builder, mark, SHAPE_SET);
    return true;
}

const Coder java_bit_set_coder = STATIC_CODER(CODER_LIST, "bitset", read_bit_set);

static CODER_READER(read_table_row) {
    Slice json;
    if (!coder_consume_bytes(input, nested, &json))
        return false;
    if (!json_parse(json, JSON_PLAIN, input->builder, value, nullptr) || value->kind != VALUE_MAP)
        return coder_fail(input, "a TableRow is not a JSON object");
    value->shape = SHAPE_TABLE_ROW;
    return true;
}

const Coder java_table_row_coder = STATIC_CODER(CODER_ANY, "tablerow", read_table_row);

static CODER_READER(read_serializable) {
    return java_stream_consume(input, STREAM_ELEMENT, value);
}

const Coder java_serializable_coder = STATIC_CODER(CODER_ANY, "serializable", read_serializable);

const Coder java_map_coder =
    STATIC_CODER(CODER_MAP, "map", coder_read_collection, .passes_context = true);
const Coder java_optional_coder = STATIC_CODER(CODER_OPTIONAL, "optional", coder_read_nullable);
const Coder java_sequence_coder = STATIC_CODER(CODER_ANY, "sequence", coder_read_tuple,
                                               .config = &(const ValueShape){SHAPE_PLAIN});

bool append_from_snappy(Buffer *out, Slice block) {
    size_t size;
    if (snappy_uncompressed_length(block.data, block.size, &size) != SNAPPY_OK ||
        size / MAX_SNAPPY_RATIO > block.size || size > out->limit - out->size ||
        snappy_uncompress(block.data, block.size, buffer_reserve(out, size), &size) != SNAPPY_OK)
        return false;
    out->size += size;
    return true;
}

static CODER_READER(read_snappy) {
    Slice block;
    if (!coder_consume_bytes(input, true, &block))
        return false;
    Buffer content = {.limit = LIMIT_ELEMENT_BYTES};
    bool inflated = append_from_snappy(&content, block);
    Slice bytes = arena_move(input->builder->arena, &content);
    if (!inflated)
        return coder_fail(input, "a Snappy block is corrupt or exceeds the element size limit");
    // Charge for the size, so that nested blocks cannot multiply it.
    return builder_count(input->builder, bytes.size / sizeof(Value)) &&
           coder_read_within(coder->components[0], input, bytes, value);
}

// CODER_LENGTH_PREFIX, since it too is transparent to type hints.
const Coder java_snappy_coder = STATIC_CODER(CODER_LENGTH_PREFIX, "snappy", read_snappy);

static CODER_READER(read_union) {
    uint64_t tag;
    size_t mark = builder_get_mark(input->builder);
    if (!coder_consume_varint(input, &tag))
        return false;
    if (tag >= coder->component_count)
        return coder_fail(input, "a union's tag is out of range");
    if (!coder_read(coder->components[tag], input, nested, value) ||
        !builder_push_field(input->builder, S("unionTag"), value_make_int((int64_t)tag)) ||
        !builder_push_field(input->builder, S("value"), *value))
        return false;
    *value = builder_close_object(input->builder, mark, S("RawUnionValue"));
    return true;
}

const Coder java_union_coder = STATIC_CODER(CODER_ANY, "union", read_union);

CODER_READER(coder_read_enum) {
    const Value *names = coder->config;
    if (!coder_read(coder->components[0], input, nested, value))
        return false;
    if ((uint64_t)value->integer >= names->count ||
        names->items[value->integer].kind != VALUE_STRING)
        return coder_fail(input, "an enum has no constant number %lld", (long long)value->integer);
    *value = value_make_typed(input->builder->arena, coder->type_name,
                              value_get_chars(&names->items[value->integer]));
    return true;
}

const Coder *coder_new_enum(Arena *arena, Slice type, const Coder *number, Value names) {
    assert(names.kind == VALUE_LIST);
    Coder *coder = coder_new(arena, CODER_TYPED, type, coder_read_enum, &number, 1);
    Value *names_copy = ARENA_NEW(arena, Value);
    *names_copy = names;
    coder->type_name = type;
    coder->config = names_copy;
    return coder;
}
