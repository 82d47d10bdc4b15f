#include "decode/value/value.h"

#include "base/number.h"

#include <inttypes.h>
#include <math.h>

Value value_make_typed(Arena *arena, Slice type, Slice text) {
    Value *parts = arena_alloc(arena, 2 * sizeof *parts);
    parts[0] = value_make_string(type);
    parts[1] = value_make_string(text);
    return (Value){.kind = VALUE_TYPED, .items = parts};
}

Value value_from_digits(Slice digits) {
    int64_t integer;
    return parse_int64(digits, &integer) ? value_make_int(integer)
                                         : value_make_chars(VALUE_BIG_INT, digits);
}

Value value_make_uint(Arena *arena, uint64_t integer) {
    if (integer <= INT64_MAX)
        return value_make_int((int64_t)integer);
    return value_make_chars(VALUE_BIG_INT, arena_format(arena, "%" PRIu64, integer));
}

const Value *value_find(const Value *value, Slice name) {
    if (!value || !value_has_pairs(value))
        return nullptr;
    for (size_t i = 0; i < value->count; i++) {
        const Value *key = value_get_key(value, i);
        // Many keys have the same size, but few the same last byte too.
        if (key->kind == VALUE_STRING && key->count == name.size &&
            (!name.size || key->chars[name.size - 1] == name.data[name.size - 1]) &&
            slice_equal(value_get_chars(key), name))
            return value_get_member(value, i);
    }
    return nullptr;
}

// How many values `items` holds.
static size_t count_stored_items(const Value *value) {
    switch (value->kind) {
    case VALUE_TYPED:
        return 2;
    case VALUE_LIST:
        return value->count;
    case VALUE_MAP:
        return 2 * (size_t)value->count;
    case VALUE_OBJECT:
        return 2 * (size_t)value->count + 1;
    default:
        return 0;
    }
}

bool value_equal(const Value *a, const Value *b) {
    if (a->kind != b->kind || a->count != b->count)
        return false;
    if (value_has_chars(a))
        return slice_equal(value_get_chars(a), value_get_chars(b));
    if (a->kind == VALUE_BOOL)
        return a->boolean == b->boolean;
    if (a->kind == VALUE_INT)
        return a->integer == b->integer;
    if (a->kind == VALUE_FLOAT)
        return a->real == b->real || (isnan(a->real) && isnan(b->real));
    for (size_t i = 0, count = count_stored_items(a); i < count; i++)
        if (!value_equal(&a->items[i], &b->items[i]))
            return false;
    return true;
}

Value value_copy(Arena *arena, const Value *value) {
    Value copy = *value;
    size_t count = count_stored_items(value);
    if (value_has_chars(value)) {
        copy.chars = arena_copy(arena, value_get_chars(value)).data;
    } else if (count) {
        Value *items = arena_alloc(arena, count * sizeof *items);
        for (size_t i = 0; i < count; i++)
            items[i] = value_copy(arena, &value->items[i]);
        copy.items = items;
    }
    return copy;
}

bool builder_push_field(ValueBuilder *builder, Slice name, Value value) {
    return builder_push(builder, value_make_string(name)) && builder_push(builder, value);
}

static Value close_items(ValueBuilder *builder, size_t mark, ValueKind kind, ValueShape shape) {
    size_t count = builder->stack.count - mark;
    Value *items = arena_alloc(builder->arena, count * sizeof *items);
    if (count)
        memcpy(items, builder->stack.items + mark, count * sizeof *items);
    builder->stack.count = mark;
    return (Value){.kind = (uint8_t)kind,
                   .shape = (uint8_t)shape,
                   .count = (uint32_t)(kind == VALUE_LIST ? count : count / 2),
                   .items = items};
}

Value builder_close_list(ValueBuilder *builder, size_t mark, ValueShape shape) {
    return close_items(builder, mark, VALUE_LIST, shape);
}

Value builder_close_map(ValueBuilder *builder, size_t mark, ValueShape shape) {
    return close_items(builder, mark, VALUE_MAP, shape);
}

Value builder_close_object(ValueBuilder *builder, size_t mark, Slice type) {
    // A push past the limit can leave a key without its value.
    builder->stack.count -= (builder->stack.count - mark) % 2;
    VEC_PUSH(builder->stack, value_make_string(type));
    return close_items(builder, mark, VALUE_OBJECT, SHAPE_PLAIN);
}

void builder_reset(ValueBuilder *builder) {
    builder->stack.count = builder->pushed = 0;
    builder->limit_error = nullptr;
    builder->has_inferred = false;
}

void builder_free(ValueBuilder *builder) {
    VEC_FREE(builder->stack);
}
