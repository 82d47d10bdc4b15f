#include "decode/repr/unquoted.h"

#include "base/hash_map.h"
#include "base/number.h"

#include <math.h>

// Above this key count, hashing is faster than pairwise comparison.
constexpr size_t MAX_PAIRWISE_KEY_COUNT = 16;
// Prevents quadratic time for a row whose fields are printed in another order.
constexpr size_t MAX_SEARCHED_FIELD_COUNT = 256;

TypeHint make_type_hint(const Coder *coder) {
    TypeHint hint = {};
    for (; coder && coder->component_count; coder = coder->components[0]) {
        if (coder->kind == CODER_NULLABLE)
            hint.nullable = true;
        else if (coder->kind != CODER_WINDOWED && coder->kind != CODER_LENGTH_PREFIX)
            break;
    }
    if (coder && coder->kind != CODER_UNKNOWN && coder->kind != CODER_ANY)
        hint.coder = coder;
    return hint;
}

TypeHint hint_get_component(TypeHint hint, CoderKind container, size_t index) {
    if (!hint.coder || hint.coder->kind != container || index >= hint.coder->component_count)
        return (TypeHint){};
    return make_type_hint(hint.coder->components[index]);
}

size_t hint_find_field(TypeHint hint, Slice name, size_t likely) {
    if (hint_get_kind(hint) != CODER_ROW || !hint.coder->field_names)
        return SLICE_NOT_FOUND;
    size_t count = hint.coder->component_count;
    for (size_t i = 0; i < MIN_OF(count, MAX_SEARCHED_FIELD_COUNT); i++) {
        size_t index = (likely + i) % count;
        if (slice_equal(hint.coder->field_names[index], name))
            return index;
    }
    return SLICE_NOT_FOUND;
}

bool hint_is_atom(TypeHint hint) {
    CoderKind kind = hint_get_kind(hint);
    return kind == CODER_INTEGER || kind == CODER_FLOAT || kind == CODER_BOOL;
}

bool is_canonical_integer(Slice token) {
    bool negative = slice_strip_prefix(&token, S("-"));
    return slice_consists_of(token, is_digit) &&
           (token.data[0] != '0' || (token.size == 1 && !negative));
}

static bool read_boolean(Slice token, Value *value) {
    *value = value_make_bool(token.size == 4);
    return slice_equal(token, S("true")) || slice_equal(token, S("false"));
}

static bool read_float(Slice token, const TokenSyntax *syntax, bool accepts_any_syntax,
                       Value *value) {
    double real;
    if (slice_equal(token, syntax->nan))
        real = NAN;
    else if (slice_equal(token, syntax->infinity))
        real = INFINITY;
    else if (slice_equal(token, syntax->negative_infinity))
        real = -INFINITY;
    else if (!(accepts_any_syntax || syntax->is_float(token)) || !parse_double(token, &real) ||
             !isfinite(real))
        return false;
    *value = value_make_float(real);
    return true;
}

Value parse_unquoted_token(Slice token, TypeHint hint, const TokenSyntax *syntax, Arena *arena) {
    CoderKind kind = hint_get_kind(hint);
    if ((kind != CODER_STRING || hint.nullable) && slice_equal(token, syntax->null))
        return value_make_null();
    if (kind == CODER_STRING)
        return value_make_string(token);
    if (kind == CODER_TYPED)
        return value_make_typed(arena, hint.coder->type_name, token);
    Value value;
    bool any = kind == CODER_ANY;
    if ((any || kind == CODER_INTEGER) && is_canonical_integer(token))
        return value_from_digits(token);
    if ((any || kind == CODER_BOOL) && read_boolean(token, &value))
        return value;
    if ((any || kind == CODER_FLOAT) && read_float(token, syntax, !any, &value))
        return value;
    return any ? value_make_string(token) : value_make_text(token);
}

// Container keys are assumed to be distinct.
static bool has_repeated_hashed_key(const Value *pairs, size_t count) {
    HashMap seen[2] = {};
    bool added = true;
    for (size_t i = 0; i < count && added; i++) {
        const Value *key = &pairs[2 * i];
        if (value_has_chars(key))
            map_add(&seen[0], value_get_chars(key), &added);
        else if (key->kind == VALUE_INT)
            map_add(&seen[1], AS_MAP_KEY(key->integer), &added);
    }
    map_free(&seen[0]);
    map_free(&seen[1]);
    return !added;
}

bool has_repeated_key(const ValueBuilder *builder, size_t mark) {
    size_t count = (builder->stack.count - mark) / 2;
    if (count < 2)
        return false;
    const Value *pairs = builder->stack.items + mark;
    if (count > MAX_PAIRWISE_KEY_COUNT)
        return has_repeated_hashed_key(pairs, count);
    for (size_t i = 1; i < count; i++)
        for (size_t j = 0; j < i; j++)
            if (pairs[2 * i].count == pairs[2 * j].count &&
                value_equal(&pairs[2 * i], &pairs[2 * j]))
                return true;
    return false;
}

void check_unparsed_depth(ValueBuilder *builder, int depth, Slice text) {
    for (size_t i = 0; i < text.size && builder_allows_depth(builder, depth); i++) {
        char c = text.data[i];
        depth += (c == '[' || c == '{') - (depth > 0 && (c == ']' || c == '}'));
    }
}
