// Spanner's Mutation and MutationGroup: insert(Table{a=1,b=x}), delete(Table{[1,x],[2,y]}).
#include "decode/repr/java_split.h"
#include "decode/repr/java_value.h"

// Value.toString truncates a longer string to this many UTF-16 units, of which three are dots.
constexpr size_t MAX_PRINTED_STRING_LENGTH = 36;

static const struct {
    const char *prefix, *constant;
} operations[] = {
    {"insert(", "INSERT"}, {"insert_or_update(", "INSERT_OR_UPDATE"},
    {"update(", "UPDATE"}, {"replace(", "REPLACE"},
    {"delete(", "DELETE"},
};

// Consumes the operation and its parenthesis. Returns Mutation.Op's constant, or nullptr.
static const char *consume_operation(Slice *text) {
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (slice_strip_prefix(text, make_slice(operations[i].prefix)))
            return operations[i].constant;
    return nullptr;
}

static bool is_truncated(Slice text) {
    size_t length = 0;
    for (size_t i = 0; i < text.size; i++)
        length += ((text.data[i] & 0xc0) != 0x80) + ((text.data[i] & 0xf8) == 0xf0);
    return length == MAX_PRINTED_STRING_LENGTH && slice_ends_with(text, S("..."));
}

static Value read_scalar(JavaReader reader, Slice text, Slice null_spelling) {
    if (slice_equal(text, null_spelling))
        return value_make_null();
    if (slice_equal(text, S("null")))
        return value_make_string(text);
    return is_truncated(text) ? value_make_text(text) : java_read_token(reader, text, (TypeHint){});
}

static Value read_scalars(JavaReader reader, Slice items, Slice null_spelling) {
    size_t mark = builder_get_mark(reader.builder);
    bool is_empty = items.size == 0;
    for (Slice item; !is_empty && slice_split(&items, ',', &item);)
        if (!builder_push(reader.builder, read_scalar(reader, item, null_spelling)))
            break;
    return builder_close_list(reader.builder, mark, SHAPE_PLAIN);
}

static Value read_column_value(JavaReader reader, Slice text) {
    Slice items = text;
    // Arrays have no quotes, and no space after a comma: those are a string's or a JSON value's.
    bool is_array = slice_strip_prefix(&items, S("[")) && slice_strip_suffix(&items, S("]")) &&
                    !slice_contains(items, S("\"")) && !slice_contains(items, S(", "));
    return is_array ? read_scalars(reader, items, S("NULL")) : read_scalar(reader, text, S("NULL"));
}

static size_t get_column_name_size(Slice text) {
    size_t size = measure_java_identifier(text);
    return size < text.size && text.data[size] == '=' ? size : 0;
}

// Brackets are ignored, since truncation leaves them unbalanced.
static Value read_columns(JavaReader reader, Slice columns) {
    ValueBuilder *builder = reader.builder;
    size_t mark = builder_get_mark(builder);
    Slice rest = columns;
    for (size_t name_size; (name_size = get_column_name_size(rest));) {
        size_t end = name_size + 1;
        while (end < rest.size &&
               (rest.data[end] != ',' || !get_column_name_size(slice_skip(rest, end + 1))))
            end++;
        Value value = read_column_value(reader, slice_skip(slice_limit(rest, end), name_size + 1));
        if (!builder_push_field(builder, slice_limit(rest, name_size), value))
            break;
        rest = slice_skip(rest, end + 1);
    }
    if (!rest.size && !has_repeated_key(builder, mark))
        return builder_close_map(builder, mark, SHAPE_PLAIN);
    builder_rewind(builder, mark);
    return value_make_text(columns);
}

// A set with a key range, or with all keys, stays text.
static Value read_key_set(JavaReader reader, Slice keys) {
    Slice rest = keys;
    if (!slice_strip_prefix(&rest, S("[")) || !slice_strip_suffix(&rest, S("]")) ||
        slice_starts_with(rest, S("[")) || slice_contains(rest, S(",[[")) ||
        slice_contains(rest, S(",([")))
        return value_make_text(keys);
    size_t mark = builder_get_mark(reader.builder);
    for (size_t end = 0; end != SLICE_NOT_FOUND; rest = slice_skip(slice_skip(rest, end), 3)) {
        end = slice_find(rest, S("],["));
        if (!builder_push(reader.builder,
                          read_scalars(reader, slice_limit(rest, end), S("<null>"))))
            break;
    }
    return builder_close_list(reader.builder, mark, SHAPE_PLAIN);
}

bool java_parse_mutation(JavaReader reader, Slice text, Value *mutation) {
    const char *operation = slice_strip_suffix(&text, S("})")) ? consume_operation(&text) : nullptr;
    size_t brace = operation ? slice_find(text, S("{")) : SLICE_NOT_FOUND;
    Slice table = slice_limit(text, brace);
    if (brace == SLICE_NOT_FOUND || !measure_java_identifier(table) ||
        slice_contains(table, S(" ")))
        return false;
    ValueBuilder *builder = reader.builder;
    size_t mark = builder_get_mark(builder);
    Slice body = slice_skip(text, brace + 1);
    builder_push_field(builder, S("table"), value_make_string(table));
    builder_push_field(builder, S("operation"),
                       value_make_typed(builder->arena, S("Op"), make_slice(operation)));
    if (strcmp(operation, "DELETE") == 0)
        builder_push_field(builder, S("keySet"), read_key_set(reader, body));
    else
        builder_push_field(builder, S("values"), read_columns(reader, body));
    builder->has_inferred = true;
    *mutation = builder_close_object(builder, mark, S("Mutation"));
    return true;
}

// Returns the size of the first mutation in `list`.
static size_t get_mutation_size(Slice list) {
    for (Slice rest = list; rest.size;) {
        size_t end = slice_find(rest, S("}), "));
        rest = slice_skip(slice_skip(rest, end), 4);
        if (consume_operation(&(Slice){rest.data, rest.size}))
            return list.size - rest.size - 2;
    }
    return list.size;
}

Value java_read_mutation_group(JavaReader reader, JavaBracketed group) {
    ValueBuilder *builder = reader.builder;
    size_t mark = builder_get_mark(builder);
    Slice rest = group.body;
    bool is_valid = slice_strip_prefix(&rest, S("[")) && slice_strip_suffix(&rest, S("]"));
    while (is_valid && rest.size) {
        size_t size = get_mutation_size(rest);
        Value mutation;
        is_valid = java_parse_mutation(reader, slice_limit(rest, size), &mutation) &&
                   builder_push(builder, mutation);
        rest = slice_skip(rest, size + 2);
    }
    if (!is_valid) {
        builder_rewind(builder, mark);
        return value_make_text(group.full_text);
    }
    builder_push_field(builder, S("mutations"), builder_close_list(builder, mark, SHAPE_PLAIN));
    return builder_close_object(builder, mark, group.name);
}
