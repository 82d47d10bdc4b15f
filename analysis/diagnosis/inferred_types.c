// Java and Go print strings without quotes, so a value's types, fields and items may be inferred.
// Only differences in the printed text are reported, not those that the inference introduced.
#include "analysis/diagnosis/predicates.h"

// Approximates the text that `value` was read from.
static void append_unquoted(Buffer *out, const Value *value) {
    bool is_list = value->kind == VALUE_LIST;
    if (!is_list && !value_has_pairs(value)) {
        append_plain_value(out, value);
        return;
    }
    if (value->kind == VALUE_OBJECT)
        buffer_append(out, value_get_type(value));
    buffer_push(out, is_list ? '[' : '{');
    for (size_t i = 0; i < (is_list ? 1 : 2) * (size_t)value->count; i++) {
        if (i > 0)
            buffer_append(out, is_list || i % 2 == 0 ? S(", ") : S("="));
        append_unquoted(out, &value->items[i]);
    }
    buffer_push(out, is_list ? ']' : '}');
}

static ValueCell convert_to_text(InputComparison *comparison, ValueCell cell) {
    if (cell.kind == TYPE_STRING)
        return cell;
    Buffer text = {};
    append_unquoted(&text, cell.outer);
    Value *string = ARENA_NEW(comparison->scratch, Value);
    *string = value_make_string(arena_move(comparison->scratch, &text));
    cell.value = cell.outer = string;
    cell.kind = TYPE_STRING;
    return cell;
}

static bool is_token_kind(int kind) {
    return kind == TYPE_STRING || kind == TYPE_INTEGER || kind == TYPE_FLOAT ||
           kind == TYPE_BOOLEAN;
}

static bool is_container_kind(int kind) {
    return kind == TYPE_LIST || kind == TYPE_OBJECT;
}

static bool has_inferred_cell(ValueCells cells) {
    for (size_t i = 0; i < cells.count; i++)
        if (cells.items[i].is_inferred)
            return true;
    return false;
}

ValueCells compare_inferred_kinds(InputComparison *comparison, ValueCells failing,
                                  ValueCells healthy) {
    if (!comparison->is_unquoted)
        return failing;
    size_t counts[KIND_COUNT] = {};
    int usual = count_kinds(healthy, counts);
    bool is_healthy_inferred = has_inferred_cell(healthy);
    ValueCells remaining = allocate_cells(comparison, failing.count);
    ValueCells texts = allocate_cells(comparison, failing.count);
    for (const ValueCell *cell = failing.items; cell < failing.items + failing.count; cell++) {
        // A container that could not be split is not a string.
        if (cell->value->kind == VALUE_TEXT && is_container_kind(usual))
            continue;
        bool is_rare = (double)counts[cell->kind] <= MAX_HEALTHY_PROPORTION * (double)healthy.count;
        if (is_rare && is_token_kind(usual) && (cell->is_inferred || is_healthy_inferred) &&
            (is_token_kind(cell->kind) || is_container_kind(cell->kind)))
            texts.items[texts.count++] = convert_to_text(comparison, *cell);
        else
            remaining.items[remaining.count++] = *cell;
    }
    ValueCells healthy_texts = allocate_cells(comparison, texts.count ? healthy.count : 0);
    for (size_t i = 0; texts.count && i < healthy.count; i++)
        if (healthy.items[i].kind != TYPE_NULL)
            healthy_texts.items[healthy_texts.count++] =
                convert_to_text(comparison, healthy.items[i]);
    if (healthy_texts.count)
        compare_scalars(comparison, texts, healthy_texts);
    return remaining;
}

// Whether ", name=value" after `value` may be part of the same string. `healthy` has the same
// field. A number, an id or a value that healthy samples have is complete.
static bool can_continue_string(const Value *value, ValueCells healthy) {
    if (value->kind != VALUE_STRING)
        return false;
    Slice text = value_get_chars(value);
    bool has_string = false, is_complete = false;
    for (size_t i = 0; i < text.size; i++)
        is_complete |= is_digit(text.data[i]);
    for (size_t i = 0; i < healthy.count; i++) {
        has_string |= healthy.items[i].kind == TYPE_STRING;
        is_complete |= value_equal(value, healthy.items[i].value);
    }
    return has_string && (slice_contains(text, S(" ")) || !is_complete);
}

static ValueCells get_healthy_cells(const HashMap *fields, const Value *key) {
    const FieldCells *field =
        key->kind == VALUE_STRING ? map_get(fields, value_get_chars(key)) : nullptr;
    return field ? field->sides[1] : (ValueCells){};
}

static bool is_unknown_field(const InputComparison *comparison, const HashMap *fields,
                             const Value *key) {
    return key->kind == VALUE_STRING && !get_healthy_cells(fields, key).count &&
           !references_have_field(&comparison->references, value_get_chars(key));
}

// Returns `object` itself if nothing is joined.
static const Value *join_fields(InputComparison *comparison, const Value *object,
                                const HashMap *fields) {
    Value *pairs = ARENA_ARRAY(comparison->scratch, Value, 2 * (size_t)object->count + 1);
    size_t count = 0;
    for (size_t i = 0; i < object->count; count++) {
        const Value *key = value_get_key(object, i), *value = value_get_member(object, i++);
        Buffer text = {};
        for (;
             i < object->count && is_unknown_field(comparison, fields, value_get_key(object, i)) &&
             (text.size || can_continue_string(value, get_healthy_cells(fields, key)));
             i++) {
            buffer_append(&text, text.size ? S("") : value_get_chars(value));
            buffer_format(&text, ", %.*s=", SLICE_ARG(value_get_chars(value_get_key(object, i))));
            append_unquoted(&text, value_get_member(object, i));
        }
        pairs[2 * count] = *key;
        pairs[2 * count + 1] =
            text.size ? value_make_string(arena_move(comparison->scratch, &text)) : *value;
    }
    if (count == object->count)
        return object;
    if (object->kind == VALUE_OBJECT)
        pairs[2 * count] = value_make_string(value_get_type(object));
    Value *joined = ARENA_NEW(comparison->scratch, Value);
    *joined = *object;
    joined->count = (uint32_t)count;
    joined->items = pairs;
    return joined;
}

bool join_inferred_fields(InputComparison *comparison, ValueCells failing, const HashMap *fields) {
    bool has_joined = false;
    for (ValueCell *cell = failing.items; cell < failing.items + failing.count; cell++) {
        const Value *joined =
            cell->is_inferred ? join_fields(comparison, cell->value, fields) : cell->value;
        if (joined == cell->value)
            continue;
        cell->value = cell->outer = joined;
        has_joined = true;
    }
    return has_joined;
}

bool has_inferred_length(ValueCells lists) {
    for (const ValueCell *list = lists.items; list < lists.items + lists.count; list++)
        for (size_t i = 0; list->is_inferred && list->value->count > 1 && i < list->value->count;
             i++)
            if (list->value->items[i].kind == VALUE_STRING)
                return true;
    return false;
}
