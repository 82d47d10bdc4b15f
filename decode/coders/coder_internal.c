#include "decode/coders/coder_internal.h"

Coder *coder_copy(Arena *arena, const Coder *coder) {
    return memcpy(arena_alloc(arena, sizeof *coder), coder, sizeof *coder);
}

Coder *coder_bind(Arena *arena, const Coder *prototype, const Coder *const *arguments,
                  size_t argument_count) {
    Coder *coder = coder_copy(arena, prototype);
    if (!prototype->components)
        coder->component_count = argument_count;
    const Coder **components = ARENA_ARRAY(arena, const Coder *, coder->component_count);
    for (size_t i = 0, bound_count = 0; i < coder->component_count; i++) {
        components[i] = prototype->components ? prototype->components[i] : PARAMETER;
        if (components[i] == PARAMETER && bound_count < argument_count)
            components[i] = arguments[bound_count++];
    }
    coder->components = components;
    return coder;
}

Coder *coder_new(Arena *arena, CoderKind kind, Slice name, CoderRead *read,
                 const Coder *const *components, size_t component_count) {
    return coder_bind(arena, &(Coder){.kind = kind, .name = name, .read = read}, components,
                      component_count);
}

// Consumes all remaining input, so any component after it fails to decode.
static bool read_unknown(const Coder *coder, CoderInput *input, bool nested, Value *value) {
    input->has_unknown_coder = true;
    if (nested && input->rest.size == 0)
        return coder_fail(input, "the coder %.*s is unknown", SLICE_ARG(coder->name));
    *value = value_make_bytes(input->rest);
    input->rest = slice_skip(input->rest, input->rest.size);
    return true;
}

const Coder unknown_coder = STATIC_CODER(CODER_UNKNOWN, "unknown", read_unknown);

const Coder *coder_new_unknown(Arena *arena, Slice name) {
    return coder_new(arena, CODER_UNKNOWN, name, read_unknown, nullptr, 0);
}

const Coder *coder_get_value_coder(const Coder *coder) {
    while (coder && (coder->kind == CODER_WINDOWED || coder->kind == CODER_LENGTH_PREFIX))
        coder = coder->components[0];
    return coder;
}

bool coder_read(const Coder *coder, CoderInput *input, bool nested, Value *value) {
    input->has_prefixable_coder |= coder->prefixed_from != PREFIX_NOTHING;
    if (coder->prefixed_from && input->prefix >= coder->prefixed_from) {
        Slice bytes;
        return coder_consume_bytes(input, true, &bytes) &&
               coder_read_within(coder, input, bytes, value);
    }
    // The innermost coder is a scalar and does not count against the depth limit.
    if (!builder_allows_depth(input->builder, input->depth))
        return false;
    input->depth++;
    bool read = coder->read(coder, input, nested, value);
    input->depth--;
    return read;
}

bool coder_expect_end(CoderInput *input) {
    size_t remaining_size = input->rest.size;
    return remaining_size == 0 || coder_fail(input, "%zu byte%s left over after the value",
                                             remaining_size, remaining_size == 1 ? " is" : "s are");
}

bool coder_read_within(const Coder *coder, CoderInput *input, Slice bytes, Value *value) {
    CoderInput inner = *input;
    inner.rest = bytes;
    inner.prefix = PREFIX_NOTHING;
    inner.has_unknown_coder = false;
    size_t mark = builder_get_mark(input->builder);
    if (coder_read(coder, &inner, false, value) && coder_expect_end(&inner))
        return true;
    // An unknown component hides the offsets of the others, but the total length is known.
    builder_rewind(input->builder, mark);
    *value = value_make_bytes(bytes);
    return inner.has_unknown_coder && !input->builder->limit_error;
}

bool coder_consume_flag(CoderInput *input, bool *flag) {
    uint64_t byte;
    if (!coder_consume_fixed(input, 1, &byte))
        return false;
    *flag = byte;
    return byte <= 1 || coder_fail(input, "a flag must be 0 or 1, not %d", (int)byte);
}

bool coder_consume_time(CoderInput *input, Micros *time) {
    uint64_t shifted;
    if (!read_big_endian(&input->rest, 8, &shifted))
        return coder_fail_truncated(input, "a timestamp");
    return event_time_from_millis((int64_t)(shifted ^ UINT64_C(1) << 63), time) ||
           coder_fail(input, "a timestamp is outside Beam's range");
}
