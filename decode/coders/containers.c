// Coders that have components.
#include "decode/coders/coder_internal.h"

CODER_READER(coder_read_kv) {
    Value *pair = arena_alloc(input->builder->arena, 2 * sizeof *pair);
    *value = (Value){.kind = VALUE_LIST, .shape = SHAPE_KV, .count = 2, .items = pair};
    return builder_count(input->builder, 2) &&
           coder_read(coder->components[0], input, true, &pair[0]) &&
           coder_read(coder->components[1], input, nested, &pair[1]);
}

bool coder_push_items(const Coder *coder, CoderInput *input, bool nested, uint64_t count) {
    Value value;
    for (nested |= !coder->passes_context; count > 0; count--)
        for (size_t i = 0; i < coder->component_count; i++)
            if (!coder_read(coder->components[i], input,
                            nested || count > 1 || i + 1 < coder->component_count, &value) ||
                !builder_push(input->builder, value))
                return false;
    return true;
}

// The remaining items are in runner state, so push a placeholder with the continuation token.
static bool push_continuation(CoderInput *input) {
    ValueBuilder *builder = input->builder;
    size_t mark = builder_get_mark(builder);
    Slice token;
    return coder_consume_bytes(input, true, &token) &&
           builder_push_field(builder, S("token"), value_make_bytes(token)) &&
           builder_push(builder, builder_close_object(builder, mark, S("MoreInRunnerState")));
}

static bool push_batches(const Coder *coder, CoderInput *input) {
    for (uint64_t count; coder_consume_varint(input, &count);) {
        if (count == 0)
            return true;
        if (count == UINT64_MAX)
            return push_continuation(input);
        if (!coder_push_items(coder, input, true, count))
            break;
    }
    return false;
}

// A 4-byte count and the items, or for a list -1 and batches that each start with a varint count.
CODER_READER(coder_read_collection) {
    uint64_t count;
    if (!coder_consume_fixed(input, 4, &count))
        return false;
    bool is_list = coder->kind == CODER_LIST, in_batches = is_list && count == UINT32_MAX;
    if (count > INT32_MAX && !in_batches)
        return coder_fail(input, "an item count is negative");
    size_t mark = builder_get_mark(input->builder);
    if (in_batches ? !push_batches(coder, input) : !coder_push_items(coder, input, nested, count))
        return false;
    *value = (is_list ? builder_close_list : builder_close_map)(input->builder, mark, SHAPE_PLAIN);
    return true;
}

CODER_READER(coder_read_tuple) {
    size_t mark = builder_get_mark(input->builder);
    if (!coder_push_items(coder, input, nested, 1))
        return false;
    *value = builder_close_list(input->builder, mark, *(const ValueShape *)coder->config);
    return true;
}

CODER_READER(coder_read_nullable) {
    bool present;
    *value = value_make_null();
    return coder_consume_flag(input, &present) &&
           (!present ||
            coder_read(coder->components[0], input, nested || !coder->passes_context, value));
}

CODER_READER(coder_read_length_prefix) {
    Slice bytes;
    return coder_consume_bytes(input, true, &bytes) &&
           coder_read_within(coder->components[0], input, bytes, value);
}

CODER_READER(coder_read_record) {
    const RecordStep *step = coder->config;
    size_t count = coder->component_count;
    if (!builder_count(input->builder, 2 * count))
        return false;
    Value *pairs = arena_alloc(input->builder->arena, (2 * count + 1) * sizeof *pairs), discarded;
    *value = coder_make_record(coder, pairs, SHAPE_PLAIN);
    for (size_t i = 0; i < count; i++) {
        pairs[2 * i] = value_make_string(coder->field_names[i]);
        pairs[2 * i + 1] = value_make_null();
        if (!step && !coder_read(coder->components[i], input, true, &pairs[2 * i + 1]))
            return false;
    }
    for (; step && step->field != SIZE_MAX; step++)
        if (!coder_read(step->coder ? step->coder : coder->components[step->field], input,
                        nested || !coder->passes_context || step[1].field != SIZE_MAX,
                        step->field < count ? &pairs[2 * step->field + 1] : &discarded))
            return false;
    return true;
}

const Coder kv_coder = STATIC_CODER(CODER_KV, "kv", coder_read_kv);
const Coder iterable_coder = STATIC_CODER(CODER_LIST, "iterable", coder_read_collection);
const Coder map_coder = STATIC_CODER(CODER_MAP, "map", coder_read_collection);
const Coder tuple_coder =
    STATIC_CODER(CODER_ANY, "tuple", coder_read_tuple, .config = &(const ValueShape){SHAPE_TUPLE},
                 .passes_context = true);
const Coder nullable_coder =
    STATIC_CODER(CODER_NULLABLE, "nullable", coder_read_nullable, .passes_context = true);
const Coder length_prefix_coder =
    STATIC_CODER(CODER_LENGTH_PREFIX, "length_prefix", coder_read_length_prefix);
const Coder sharded_key_coder =
    STATIC_CODER(CODER_ROW, "sharded_key", coder_read_record, .type_name = NAME("ShardedKey"),
                 FIELD_NAMES(NAME("key"), NAME("shardId")), COMPONENTS(PARAMETER, &bytes_coder),
                 STEPS({.field = 1}, {.field = 0}));
