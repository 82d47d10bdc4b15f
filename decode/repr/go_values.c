// Parses Go's printed containers. Fields are separated by spaces, which strings may also contain,
// so a container is split only if its coder or token types allow exactly one split.
#include "base/number.h"
#include "base/timestamp.h"
#include "decode/coders/coder_internal.h"
#include "decode/repr/go.h"
#include "decode/value/compare.h"

// An upper bound for a number, boolean or time.Time.
constexpr size_t MAX_SCALAR_BYTES = 96;

// Each nesting level rescans its text. Past this many scans per byte, the rest stays text.
constexpr size_t MAX_SCANS_PER_BYTE = 32;

typedef struct {
    ValueBuilder *builder;
    size_t budget; // bytes that may still be scanned
    SeparatorOffsets separators;
    unsigned depth;
} GoParser;

// A text split at its separators.
typedef struct {
    Slice text;
    size_t mark, count;
    bool nests; // separators inside brackets were skipped
} SplitText;

// Parses a container's contents. Returns false if they are invalid or ambiguous.
typedef bool GoContainerReader(GoParser *parser, SplitText parts, TypeHint hint, Value *value);

static Value read_value(GoParser *parser, Slice text, TypeHint hint);

// Unbalanced brackets belong to strings, so the split then ignores all brackets.
static SplitText split_text(GoParser *parser, Slice text, char separator) {
    size_t mark = parser->separators.count;
    bool nests = go_find_separators(text, separator, true, &parser->separators);
    if (!nests)
        go_find_separators(text, separator, false, &parser->separators);
    return (SplitText){text, mark, parser->separators.count - mark + 1, nests};
}

// Returns parts [first, end), including the separators between them.
static Slice join_parts(const GoParser *parser, SplitText parts, size_t first, size_t end) {
    size_t start = first ? parser->separators.items[parts.mark + first - 1] + 1 : 0;
    size_t stop =
        end < parts.count ? parser->separators.items[parts.mark + end - 1] : parts.text.size;
    return slice_skip(slice_limit(parts.text, stop), start);
}

static Slice get_part(const GoParser *parser, SplitText parts, size_t index) {
    return join_parts(parser, parts, index, index + 1);
}

// Keeps a protobuf coder in the hint, so that the message is not parsed as a string.
static TypeHint make_go_hint(const Coder *coder) {
    const Coder *inner = coder_get_value_coder(coder);
    return inner && coder_is_protobuf(inner) ? (TypeHint){.coder = inner} : make_type_hint(coder);
}

static TypeHint get_component_hint(TypeHint hint, CoderKind container, size_t index) {
    bool exists = hint_get_kind(hint) == container && index < hint.coder->component_count;
    return make_go_hint(exists ? hint.coder->components[index] : nullptr);
}

static bool strip_delimiters(Slice *text, Slice open, Slice close) {
    Slice inside = *text;
    if (!slice_strip_prefix(&inside, open) || !slice_strip_suffix(&inside, close))
        return false;
    *text = inside;
    return true;
}

static bool is_time(Slice text) {
    return text.size && go_measure_time(text) == text.size;
}

static bool is_typed_hint(TypeHint hint, Slice type) {
    return hint_get_kind(hint) == CODER_TYPED && slice_equal(hint.coder->type_name, type);
}

static bool is_time_hint(TypeHint hint) {
    return is_typed_hint(hint, S("Time"));
}

// Whether the value may be any text. A nullable field is a pointer, which prints as its address.
static bool is_free_text(TypeHint hint) {
    return !hint.nullable &&
           (hint_get_kind(hint) == CODER_STRING || hint_get_kind(hint) == CODER_ANY);
}

// Whether `text` can match `hint`. Checks only a container's brackets.
static bool matches_hint(Slice text, TypeHint hint) {
    if (hint.nullable && (slice_equal(text, go_token_syntax.null) || is_go_address(text)))
        return true;
    if (hint_is_atom(hint))
        return text.size <= MAX_SCALAR_BYTES &&
               parse_unquoted_token(text, hint, &go_token_syntax, nullptr).kind != VALUE_TEXT;
    switch (hint_get_kind(hint)) {
    case CODER_TYPED:
        return !is_time_hint(hint) || is_time(text);
    case CODER_BYTES:
    case CODER_LIST:
        return strip_delimiters(&text, S("["), S("]"));
    case CODER_MAP:
        return strip_delimiters(&text, S("map["), S("]"));
    case CODER_ROW:
        return strip_delimiters(&text, S("{"), S("}")) || strip_delimiters(&text, S("&{"), S("}"));
    case CODER_KV:
        return strip_delimiters(&text, S("KV<"), S(">")) ||
               strip_delimiters(&text, S("KV<"), S("}]"));
    default:
        return !hint.nullable;
    }
}

static bool push_value(GoParser *parser, Slice text, TypeHint hint) {
    return builder_push(parser->builder, read_value(parser, text, hint));
}

// Returns the index of the only split that matches `key` and `value`; 0 if none or several do.
static size_t find_unique_split(const GoParser *parser, SplitText parts, TypeHint key,
                                TypeHint value) {
    size_t found = 0;
    for (size_t split_index = 1; split_index < parts.count; split_index++) {
        if (!matches_hint(join_parts(parser, parts, 0, split_index), key) ||
            !matches_hint(join_parts(parser, parts, split_index, parts.count), value))
            continue;
        if (found)
            return 0;
        found = split_index;
    }
    return found;
}

static bool read_kv(GoParser *parser, SplitText parts, TypeHint hint, Value *value) {
    TypeHint key = get_component_hint(hint, CODER_KV, 0),
             item = get_component_hint(hint, CODER_KV, 1);
    size_t split_index = parts.count == 2 ? 1 : find_unique_split(parser, parts, key, item);
    size_t mark = builder_get_mark(parser->builder);
    if (!split_index || !push_value(parser, join_parts(parser, parts, 0, split_index), key) ||
        !push_value(parser, join_parts(parser, parts, split_index, parts.count), item))
        return false;
    *value = builder_close_list(parser->builder, mark, SHAPE_KV);
    return true;
}

static bool read_bytes(GoParser *parser, Slice text, Value *value) {
    char *bytes = arena_alloc(parser->builder->arena, text.size / 2 + 1);
    size_t count = 0;
    for (Slice token; text.size && slice_split(&text, ' ', &token);) {
        int64_t byte;
        if (!is_canonical_integer(token) || !parse_int64(token, &byte) || byte < 0 || byte > 255)
            return false;
        bytes[count++] = (char)byte;
    }
    *value = value_make_bytes((Slice){bytes, count});
    return true;
}

static bool read_list(GoParser *parser, SplitText parts, TypeHint hint, Value *value) {
    TypeHint item = get_component_hint(hint, CODER_LIST, 0);
    size_t mark = builder_get_mark(parser->builder);
    for (size_t i = 0; i < parts.count && parts.text.size; i++) {
        Slice text = get_part(parser, parts, i);
        if (!push_value(parser, text, item))
            return false;
        // [New York] is one string or two.
        if (parts.count > 1 && (VEC_LAST(parser->builder->stack).kind == VALUE_STRING ||
                                !(matches_hint(text, item) || is_go_address(text))))
            return false;
    }
    *value = builder_close_list(parser->builder, mark, SHAPE_PLAIN);
    return true;
}

// Returns the offset of the colon between the key and value of `entry`, or SLICE_NOT_FOUND.
static size_t find_colon(GoParser *parser, Slice entry, TypeHint key, TypeHint item) {
    SplitText parts = split_text(parser, entry, ':');
    size_t split_index = find_unique_split(parser, parts, key, item);
    size_t colon = split_index ? join_parts(parser, parts, 0, split_index).size : SLICE_NOT_FOUND;
    parser->separators.count = parts.mark;
    return colon;
}

// Prevents a URL or time of day in a string value from being parsed as the next entry.
static bool may_be_string_content(Slice entry, size_t colon, TypeHint key) {
    Slice after = slice_skip(entry, colon + 1);
    return after.size == 0 || slice_starts_with(after, S("//")) ||
           (hint_get_kind(key) == CODER_STRING && is_canonical_integer(slice_limit(entry, colon)) &&
            is_digit(after.data[0]));
}

static bool push_entry(GoParser *parser, Slice entry, size_t colon, TypeHint key, TypeHint item) {
    return colon != SLICE_NOT_FOUND && push_value(parser, slice_limit(entry, colon), key) &&
           push_value(parser, slice_skip(entry, colon + 1), item);
}

static bool push_entries(GoParser *parser, SplitText parts, TypeHint key, TypeHint item) {
    for (size_t first = 0, last = 0; last < parts.count; last++) {
        Slice token = get_part(parser, parts, last),
              entry = join_parts(parser, parts, first, last + 1);
        size_t colon = find_colon(parser, token, key, item);
        // If values cannot contain spaces, a word without a colon belongs to the next key.
        if (colon == SLICE_NOT_FOUND && is_free_text(key) && !is_free_text(item) &&
            last + 1 < parts.count && !slice_contains(token, S(":")))
            continue;
        if (colon == SLICE_NOT_FOUND ||
            (last > 0 && is_free_text(item) && may_be_string_content(token, colon, key)) ||
            !push_entry(parser, entry, entry.size - token.size + colon, key, item))
            return false;
        first = last + 1;
    }
    return true;
}

// fmt sorts keys, so unsorted keys indicate a wrong split.
static bool are_keys_sorted(const ValueBuilder *builder, size_t mark) {
    for (size_t i = mark + 2; i < builder->stack.count; i += 2) {
        const Value *before = &builder->stack.items[i - 2], *key = &builder->stack.items[i];
        if ((before->kind == VALUE_STRING) != (key->kind == VALUE_STRING) ||
            (key->kind == before->kind && key->kind <= VALUE_STRING &&
             compare_by_kind_and_value(before, key) >= 0))
            return false;
    }
    return true;
}

static bool read_map(GoParser *parser, SplitText parts, TypeHint hint, Value *value) {
    TypeHint key = get_component_hint(hint, CODER_MAP, 0),
             item = get_component_hint(hint, CODER_MAP, 1);
    ValueBuilder *builder = parser->builder;
    size_t mark = builder_get_mark(builder);
    if (parts.text.size) {
        size_t colon = parts.count > 1 ? find_colon(parser, parts.text, key, item) : 0;
        bool is_one_entry =
            parts.count > 1 && colon != SLICE_NOT_FOUND && is_free_text(key) && is_free_text(item);
        if (is_one_entry
                ? !push_entry(parser, parts.text, colon, key, item)
                : !push_entries(parser, parts, key, item) || !are_keys_sorted(builder, mark))
            return false;
    }
    *value = builder_close_map(builder, mark, SHAPE_PLAIN);
    return true;
}

// Assigns parts to a struct's fields by glob matching, with free-text fields as lazy wildcards,
// starting from the left or `from_right`. Pushes each field's part count.
static bool assign_parts(GoParser *parser, SplitText parts, TypeHint row, bool from_right) {
    size_t fields = row.coder->component_count, base = parser->separators.count;
    VEC_RESERVE(parser->separators, base + fields);
    parser->separators.count += fields;
    uint32_t *widths = parser->separators.items + base, *wildcard = nullptr;
    size_t field = 0, after_wildcard = 0, wildcard_end = 0;
    for (size_t part = 0; part < parts.count;) {
        size_t index = from_right ? fields - 1 - field : field;
        TypeHint hint = get_component_hint(row, CODER_ROW, index);
        Slice text = get_part(parser, parts, from_right ? parts.count - 1 - part : part);
        if (field < fields && (is_free_text(hint) || matches_hint(text, hint))) {
            widths[index] = 1;
            field++;
            part++;
            if (is_free_text(hint)) {
                wildcard = &widths[index];
                after_wildcard = field;
                wildcard_end = part;
            }
        } else if (wildcard) {
            ++*wildcard;
            field = after_wildcard;
            part = ++wildcard_end;
        } else {
            return false;
        }
    }
    return field == fields;
}

static bool has_unique_assignment(GoParser *parser, SplitText parts, TypeHint row) {
    size_t fields = row.coder->component_count, base = parser->separators.count;
    // With unbalanced brackets, spaces in a nested container look like field separators.
    for (size_t field = 0; field < fields && !parts.nests; field++) {
        TypeHint hint = get_component_hint(row, CODER_ROW, field);
        if (!hint.nullable && !is_free_text(hint) && !hint_is_atom(hint) && !is_time_hint(hint))
            return false;
    }
    return assign_parts(parser, parts, row, false) && assign_parts(parser, parts, row, true) &&
           memcmp(parser->separators.items + base, parser->separators.items + base + fields,
                  fields * sizeof(uint32_t)) == 0;
}

// The schema omits unexported fields, which print as zero values. A zero value at either end of a
// string may therefore be such a field.
static bool may_hold_unexported(const GoParser *parser, SplitText parts, size_t first, size_t end) {
    return end - first > 1 && (is_go_zero_value(get_part(parser, parts, first)) ||
                               is_go_zero_value(get_part(parser, parts, end - 1)));
}

static bool read_struct(GoParser *parser, SplitText parts, TypeHint hint, Value *value) {
    size_t fields = hint.coder->component_count, widths = parser->separators.count;
    size_t mark = builder_get_mark(parser->builder);
    bool one_each = parts.count == fields;
    if (fields ? parts.count < fields || !(one_each || has_unique_assignment(parser, parts, hint))
               : parts.text.size > 0)
        return false;
    for (size_t field = 0, part = 0; field < fields; field++) {
        size_t end = part + (one_each ? 1 : parser->separators.items[widths + field]);
        if (may_hold_unexported(parser, parts, part, end) ||
            !builder_push(parser->builder, value_make_string(hint.coder->field_names[field])) ||
            !push_value(parser, join_parts(parser, parts, part, end),
                        get_component_hint(hint, CODER_ROW, field)))
            return false;
        part = end;
    }
    *value = builder_close_map(parser->builder, mark, SHAPE_ROW);
    return true;
}

// Whether another value of the same coder prints the same text as `container`.
static bool is_ambiguous_container(const Value *container, TypeHint hint) {
    if (hint_get_kind(hint) == CODER_LIST)
        return container->count == 0 && is_free_text(get_component_hint(hint, CODER_LIST, 0));
    if (hint_get_kind(hint) == CODER_MAP)
        return container->count > 1 && (is_free_text(get_component_hint(hint, CODER_MAP, 0)) ||
                                        is_free_text(get_component_hint(hint, CODER_MAP, 1)));
    return !hint.coder;
}

static Value read_container(GoParser *parser, Slice text, Slice inside, TypeHint hint,
                            GoContainerReader *read) {
    if (inside.size > parser->budget) {
        check_unparsed_depth(parser->builder, (int)parser->depth, text);
        return value_make_text(text);
    }
    parser->budget -= inside.size;
    size_t mark = builder_get_mark(parser->builder);
    SplitText parts = split_text(parser, inside, read == read_kv ? ',' : ' ');
    Value value;
    bool is_read = builder_allows_depth(parser->builder, ++parser->depth) &&
                   (parts.nests || hint.coder || read == read_kv) &&
                   read(parser, parts, hint, &value);
    parser->depth--;
    parser->separators.count = parts.mark;
    if (is_read) {
        parser->builder->has_inferred |= is_ambiguous_container(&value, hint);
        return value;
    }
    builder_rewind(parser->builder, mark);
    return value_make_text(text);
}

// A nested KV prints its own empty header.
static bool strip_kv(GoParser *parser, Slice *text) {
    Slice bare = *text;
    if (!slice_starts_with(bare, S("KV<")))
        return false;
    if (!go_parse_header(*text, parser->builder->arena, &(Element){}, &bare))
        bare = *text;
    if (!strip_delimiters(&bare, S("KV<"), S(">")))
        return false;
    *text = bare;
    return true;
}

// A MicrosInstant prints as RFC 3339, a MillisInstant as the private fields of time.Time.
static Value read_instant(Arena *arena, Slice text) {
    Micros time;
    return parse_time(text, &time)
               ? value_make_typed(arena, S("Timestamp"), arena_format_time(arena, time))
               : value_make_text(text);
}

static Value read_value(GoParser *parser, Slice text, TypeHint hint) {
    CoderKind kind = hint_get_kind(hint);
    bool any = kind == CODER_ANY;
    Arena *arena = parser->builder->arena;
    Slice inside = text;
    Value value;
    if (any && hint.coder)
        return go_parse_message(text, parser->builder, parser->depth);
    if ((any || hint.nullable) && is_go_address(text))
        return value_make_text(text);
    if ((any || is_time_hint(hint)) && is_time(text))
        return mark_inferred_token(parser->builder, go_parse_time(arena, text), hint);
    if ((any || kind == CODER_KV) && strip_kv(parser, &inside))
        return read_container(parser, text, inside, hint, read_kv);
    if ((any || kind == CODER_MAP) && strip_delimiters(&inside, S("map["), S("]")))
        return read_container(parser, text, inside, hint, read_map);
    if ((any || kind == CODER_LIST) && strip_delimiters(&inside, S("["), S("]")))
        return read_container(parser, text, inside, hint, read_list);
    if (kind == CODER_BYTES && strip_delimiters(&inside, S("["), S("]")))
        return read_bytes(parser, inside, &value) ? value : value_make_text(text);
    if ((any || kind == CODER_ROW) &&
        (strip_delimiters(&inside, S("{"), S("}")) || strip_delimiters(&inside, S("&{"), S("}"))))
        return any ? value_make_text(text)
                   : read_container(parser, text, inside, hint, read_struct);
    if (is_time_hint(hint) && !slice_equal(text, go_token_syntax.null))
        return value_make_text(text);
    if (is_typed_hint(hint, S("Timestamp")) && !slice_equal(text, go_token_syntax.null))
        return read_instant(arena, text);
    // A string pointer prints as its address, so <nil> is unambiguous there.
    value = parse_unquoted_token(text, hint, &go_token_syntax, arena);
    return hint.nullable ? value : mark_inferred_token(parser->builder, value, hint);
}

Value go_parse_value(Slice text, const Coder *coder, ValueBuilder *builder) {
    GoParser parser = {.builder = builder, .budget = MAX_SCANS_PER_BYTE * text.size + MIB};
    Value value = read_value(&parser, text, make_go_hint(coder));
    VEC_FREE(parser.separators);
    return value;
}
