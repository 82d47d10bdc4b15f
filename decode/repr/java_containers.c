// Parses lists, maps and KVs as Java and Scala print them.
#include "decode/repr/java_split.h"
#include "decode/repr/java_value.h"

static Value fall_back_to_text(JavaReader reader, size_t mark, JavaBracketed container) {
    builder_rewind(reader.builder, mark);
    return value_make_text(container.full_text);
}

Value java_read_list(JavaReader reader, JavaBracketed list, Slice separator, TypeHint hint,
                     ValueShape shape) {
    size_t mark = builder_get_mark(reader.builder);
    TypeHint item_hint = hint_get_component(hint, CODER_LIST, 0);
    // Without a separator the list has one string, even if its brackets are unbalanced.
    if (hint_get_kind(item_hint) == CODER_STRING && list.body.size &&
        !slice_contains(list.body, separator)) {
        builder_push(reader.builder, java_read_value(reader, list.body, item_hint));
        return builder_close_list(reader.builder, mark, shape);
    }
    JavaSplitter splitter = splitter_init(list.body, separator, list.opener);
    for (Slice item; splitter_next_item(&splitter, &item);) {
        // Scala prints no space after its commas, so this comma may be inside a string.
        bool is_ambiguous = separator.size == 1 && slice_starts_with(item, S(" "));
        if (is_ambiguous || !builder_push(reader.builder, value_make_text(item)))
            return fall_back_to_text(reader, mark, list);
    }
    size_t end = builder_get_mark(reader.builder);
    // [1,2] is a list of one string, or a string of JSON.
    bool maybe_json = !hint.coder && end == mark + 1 && list.opener == '[' &&
                      is_digit(list.body.data[0]) && slice_contains(list.body, S(","));
    if (splitter.unbalanced || maybe_json)
        return fall_back_to_text(reader, mark, list);
    reader.builder->has_inferred |= hint_allows_string(item_hint);
    for (size_t i = mark; i < end; i++)
        java_read_in_place(reader, i, item_hint);
    return builder_close_list(reader.builder, mark, shape);
}

// Returns the offset of the `arrow` that ends the key, or SLICE_NOT_FOUND if that is ambiguous.
static size_t find_arrow(Slice entry, Slice arrow, TypeHint key, TypeHint value) {
    size_t first = slice_find(entry, arrow);
    if (first == SLICE_NOT_FOUND || hint_is_atom(key))
        return first;
    if (hint_is_atom(value))
        return slice_find_last(entry, arrow);
    Slice after = slice_skip(entry, first + arrow.size);
    for (size_t i = 0; i < first; i++)
        if (entry.data[i] == '{' || entry.data[i] == '[')
            return slice_contains(after, arrow) ? SLICE_NOT_FOUND : first;
    // Further arrows belong to the value if they follow an opening bracket or are base64 padding.
    size_t plain = 0;
    while (plain < after.size && after.data[plain] != '{' && after.data[plain] != '[' &&
           after.data[plain] != '(')
        plain++;
    Slice start = slice_limit(after, plain);
    if (plain == after.size && plain % 4 == 0 && !slice_strip_suffix(&start, S("==")))
        slice_strip_suffix(&start, S("="));
    return slice_contains(start, arrow) ? SLICE_NOT_FOUND : first;
}

Value java_read_map(JavaReader reader, JavaBracketed map, Slice arrow, TypeHint hint) {
    ValueBuilder *builder = reader.builder;
    TypeHint key = hint_get_component(hint, CODER_MAP, 0),
             value = hint_get_component(hint, CODER_MAP, 1);
    size_t mark = builder_get_mark(builder);
    size_t first_arrow =
        hint_get_kind(hint) == CODER_MAP ? slice_find(map.body, arrow) : SLICE_NOT_FOUND;
    // With one arrow the map has one entry, regardless of commas and brackets.
    if (first_arrow != SLICE_NOT_FOUND && first_arrow == slice_find_last(map.body, arrow)) {
        builder_push(builder, java_read_value(reader, slice_limit(map.body, first_arrow), key));
        builder_push(builder, java_read_value(
                                  reader, slice_skip(map.body, first_arrow + arrow.size), value));
        return builder_close_map(builder, mark, SHAPE_PLAIN);
    }
    JavaSplitter splitter = splitter_init(map.body, S(", "), map.opener);
    for (Slice entry; splitter_next_item(&splitter, &entry);) {
        size_t at = find_arrow(entry, arrow, key, value);
        if (at == SLICE_NOT_FOUND ||
            !builder_push_field(builder, slice_limit(entry, at),
                                value_make_text(slice_skip(entry, at + arrow.size))))
            return fall_back_to_text(reader, mark, map);
    }
    if (splitter.unbalanced || has_repeated_key(builder, mark))
        return fall_back_to_text(reader, mark, map);
    builder->has_inferred |=
        !hint.coder || (map.body.size && (hint_allows_string(key) || hint_allows_string(value)));
    for (size_t i = mark, end = builder_get_mark(builder); i < end; i += 2) {
        if (!reader.in_table_row)
            java_read_in_place(reader, i, key);
        java_read_in_place(reader, i + 1, value);
    }
    return builder_close_map(builder, mark, SHAPE_PLAIN);
}

// Whether the brackets of `text` enclose a complete value that matches `hint`.
static bool is_complete_value(Slice text, TypeHint hint) {
    if (hint_get_kind(hint) == CODER_ANY)
        return slice_starts_with(text, S("GenericData{classInfo=["));
    return hint_get_kind(hint) != CODER_STRING && java_is_bracketed(text);
}

// Of several top-level commas, selects the one next to a bracketed key or value.
static size_t find_bracketed_part(Slice body, TypeHint key, TypeHint value) {
    JavaSplitter splitter = splitter_init(body, S(", "), '{');
    Slice first, last;
    if (splitter_next_item(&splitter, &first) && !splitter.done && is_complete_value(first, key))
        return first.size;
    for (last = first; splitter_next_item(&splitter, &last);)
        continue;
    // A string key's brackets may be unbalanced, but a TableRow's prefix is unambiguous.
    if (splitter.unbalanced)
        return value.coder ? SLICE_NOT_FOUND : slice_find(body, S(", GenericData{classInfo=["));
    return last.size < body.size && is_complete_value(last, value) ? body.size - last.size - 2
                                                                   : SLICE_NOT_FOUND;
}

static size_t find_pair_separator(JavaReader reader, Slice body, TypeHint key, TypeHint value) {
    if (hint_is_atom(key))
        return slice_find(body, S(", "));
    if (hint_is_atom(value))
        return slice_find_last(body, S(", "));
    size_t at = find_unique_separator(body, S(", "));
    if (at == SLICE_NOT_FOUND)
        at = find_bracketed_part(body, key, value);
    // Between two strings, a split chosen by their brackets is only an inference.
    reader.builder->has_inferred |= at != SLICE_NOT_FOUND && hint_allows_string(key) &&
                                    hint_allows_string(value) &&
                                    slice_find(body, S(", ")) != slice_find_last(body, S(", "));
    return at;
}

Value java_read_pair(JavaReader reader, JavaBracketed pair, TypeHint hint) {
    TypeHint key = hint_get_component(hint, CODER_KV, 0),
             value = hint_get_component(hint, CODER_KV, 1);
    size_t at = find_pair_separator(reader, pair.body, key, value);
    reader.builder->has_inferred |= at != SLICE_NOT_FOUND && !hint.coder;
    size_t mark = builder_get_mark(reader.builder);
    if (at == SLICE_NOT_FOUND ||
        !builder_push(reader.builder, java_read_value(reader, slice_limit(pair.body, at), key)) ||
        !builder_push(reader.builder,
                      java_read_value(reader, slice_skip(pair.body, at + 2), value)))
        return fall_back_to_text(reader, mark, pair);
    return builder_close_list(reader.builder, mark, SHAPE_KV);
}
