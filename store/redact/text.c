#include "store/redact/text.h"

#include "base/base64.h"
#include "base/unescape.h"
#include "base/utf8.h"
#include "decode/value/json.h"

constexpr size_t MIN_REPEAT_BYTES = 3;
// A repeat of this size counts even inside a word.
constexpr size_t MIN_EMBEDDED_REPEAT_BYTES = 8;
constexpr size_t MIN_BASE64_BYTES = 8;
// A field's own value may well have one comma, as a decimal has.
constexpr size_t MIN_DELIMITER_COUNT = 2;
constexpr unsigned MAX_ENCODING_DEPTH = 4;

// A text after a transformation, with the offset in the original of each byte and of the end.
typedef struct {
    char *data;
    size_t size;
    uint32_t *offsets;
} MappedText;

static int parse_hex_byte(Slice text) {
    return text.size >= 2 && parse_hex_digit(text.data[0]) >= 0 &&
                   parse_hex_digit(text.data[1]) >= 0
               ? 16 * parse_hex_digit(text.data[0]) + parse_hex_digit(text.data[1])
               : -1;
}

static size_t consume_html_entity(Slice *text, char out[4]) {
    static const char *const named_entities[] = {"&&amp;", "<&lt;", ">&gt;", "\"&quot;", "'&apos;"};
    for (size_t i = 0; i < COUNT_OF(named_entities); i++) {
        out[0] = named_entities[i][0];
        if (slice_strip_prefix(text, make_slice(named_entities[i] + 1)))
            return 1;
    }
    Slice rest = *text;
    uint32_t base = slice_strip_prefix(&rest, S("&#x"))  ? 16
                    : slice_strip_prefix(&rest, S("&#")) ? 10
                                                         : 0;
    uint32_t code_point = 0;
    for (; base && rest.size && parse_hex_digit(rest.data[0]) >= 0 && code_point < 0x10000;
         rest = slice_skip(rest, 1))
        code_point = code_point * base + (uint32_t)parse_hex_digit(rest.data[0]);
    if (!code_point || !slice_strip_prefix(&rest, S(";")))
        return 0;
    *text = rest;
    return utf8_encode(code_point, out);
}

// Consumes one byte, or one escape of a URL, JSON, Python or HTML. A plus is a space in a query.
static size_t consume_unescaped_char(Slice *text, char out[4]) {
    char first = text->data[0];
    int byte = first == '%' ? parse_hex_byte(slice_skip(*text, 1)) : -1;
    if (byte >= 0) {
        out[0] = (char)byte;
        *text = slice_skip(*text, 3);
        return 1;
    }
    Slice rest = *text;
    size_t size = first == '&'    ? consume_html_entity(&rest, out)
                  : first == '\\' ? consume_escape(&rest, ESCAPES_TEXT, out)
                                  : 0;
    if (size) {
        *text = rest;
        return size;
    }
    out[0] = first == '+' ? ' ' : text->data[0];
    *text = slice_skip(*text, 1);
    return 1;
}

static bool has_escape(Slice text) {
    return slice_span_until(text, "%\\&+") < text.size;
}

// `consume_char` writes at most twice the bytes that it consumes.
static inline MappedText map_text(MappedText source, size_t (*consume_char)(Slice *, char[4]),
                                  Arena *arena) {
    size_t capacity = 2 * source.size + 4;
    MappedText result = {arena_alloc(arena, capacity), 0,
                         source.offsets ? arena_alloc(arena, capacity * sizeof(uint32_t))
                                        : nullptr};
    for (Slice rest = {source.data, source.size}; rest.size;) {
        size_t offset = source.size - rest.size;
        size_t size = consume_char(&rest, result.data + result.size);
        for (size_t i = 0; result.offsets && i < size; i++)
            result.offsets[result.size + i] = source.offsets[offset];
        result.size += size;
    }
    if (result.offsets)
        result.offsets[result.size] = source.offsets[source.size];
    return result;
}

static Slice get_mapped_slice(MappedText text) {
    return (Slice){text.data, text.size};
}

static MappedText unescape_text(MappedText text, Arena *arena) {
    for (unsigned depth = 0; depth < MAX_ENCODING_DEPTH && has_escape(get_mapped_slice(text));
         depth++) {
        size_t previous_size = text.size;
        text = map_text(text, consume_unescaped_char, arena);
        if (text.size == previous_size)
            break;
    }
    return text;
}

static MappedText normalize_text(Slice text, bool tracks_offsets, Arena *arena) {
    MappedText source = {(char *)text.data, text.size, nullptr};
    if (tracks_offsets) {
        source.offsets = arena_alloc(arena, (text.size + 1) * sizeof(uint32_t));
        for (size_t i = 0; i <= text.size; i++)
            source.offsets[i] = (uint32_t)i;
    }
    return map_text(unescape_text(source, arena), consume_folded_char, arena);
}

Slice decode_base64_text(Slice text, Arena *arena) {
    for (size_t i = 0; i < text.size; i++)
        if (!is_word_char(text.data[i]) && !is_one_of(text.data[i], "+/-="))
            return (Slice){};
    CLEANUP(buffer_free) Buffer bytes = {};
    return base64_decode(&bytes, text) ? arena_copy(arena, buffer_view(&bytes)) : (Slice){};
}

static bool is_compressed(Slice bytes) {
    return slice_starts_with(bytes, S("\x1f\x8b")) || slice_starts_with(bytes, S("\x78\x9c")) ||
           slice_starts_with(bytes, S("\x28\xb5\x2f\xfd"));
}

// Removes one layer of base64 or of escapes; absent if there is none.
static Slice decode_layer(Slice text, Arena *arena) {
    Slice bytes = text.size >= MIN_BASE64_BYTES ? decode_base64_text(text, arena) : (Slice){};
    if (bytes.size && (utf8_is_text(bytes) || is_compressed(bytes)))
        return bytes;
    MappedText unescaped =
        unescape_text((MappedText){(char *)text.data, text.size, nullptr}, arena);
    return unescaped.size < text.size ? get_mapped_slice(unescaped) : (Slice){};
}

bool text_mentions_hidden_field(const Redaction *redaction, Slice text, Arena *arena) {
    for (unsigned depth = 0; text.size; depth++, text = decode_layer(text, arena))
        if (depth > MAX_ENCODING_DEPTH || redaction_is_mentioned(redaction, text))
            return true;
    return false;
}

bool is_column_delimiter(Slice text, size_t index) {
    char c = text.data[index];
    return c == '\t' || c == '|' ||
           ((c == ',' || c == ';') && index + 1 < text.size && text.data[index + 1] != ' ');
}

static bool has_unnamed_fields(Slice text) {
    size_t delimiter_count = 0;
    for (size_t i = 0; i < text.size; i++)
        delimiter_count += is_column_delimiter(text, i);
    text = slice_trim(text);
    // JSON, or the repr of a list or tuple, also when an error message quotes it.
    return delimiter_count >= MIN_DELIMITER_COUNT || is_compressed(text) ||
           slice_starts_with(text, S("{")) || slice_starts_with(text, S("[{")) ||
           slice_starts_with(text, S("[\"")) || slice_contains(text, S("', '")) ||
           (delimiter_count && slice_contains(text, S("\",\"")));
}

bool text_has_unnamed_fields(Slice text, Arena *arena) {
    for (unsigned depth = 0; text.size; depth++, text = decode_layer(text, arena))
        if (depth > MAX_ENCODING_DEPTH || has_unnamed_fields(text))
            return true;
    return false;
}

Slice format_scalar(const Value *value, Arena *arena) {
    if (value_has_chars(value) || value->kind == VALUE_TYPED)
        return value_get_chars(value);
    if (value->kind != VALUE_INT && value->kind != VALUE_FLOAT)
        return (Slice){};
    Buffer text = {};
    json_write(&text, value);
    return arena_move(arena, &text);
}

void repeat_set_add_text(RepeatSet *set, Slice text, Arena *arena) {
    if (text.size < MIN_REPEAT_BYTES || slice_equal(text, S(REDACTED)))
        return;
    text = slice_limit(text, 4 * MAX_REPEAT_BYTES);
    text = slice_limit(slice_trim(get_mapped_slice(normalize_text(text, false, arena))),
                       MAX_REPEAT_BYTES);
    if (text.size < MIN_REPEAT_BYTES)
        return;
    set->min_size = set->texts.count ? MIN_OF(set->min_size, text.size) : text.size;
    set->has_size[text.size] = set->has_first_byte[(uint8_t)text.data[0]] = true;
    set->is_sorted = false;
    VEC_PUSH(set->texts, text);
}

static void add_scalars(RepeatSet *set, const Value *value, ValueBuilder *builder, unsigned depth) {
    if (value->kind < VALUE_LIST)
        repeat_set_add_text(set, format_scalar(value, builder->arena), builder->arena);
    value = depth < LIMIT_NESTING ? path_unfold(value, builder) : value;
    size_t step = value->kind == VALUE_LIST ? 1 : 2;
    for (size_t i = step - 1; value->kind >= VALUE_LIST && i < step * value->count; i += step)
        add_scalars(set, &value->items[i], builder, depth + 1);
}

void repeat_set_add_value(RepeatSet *set, const Value *value, ValueBuilder *builder) {
    add_scalars(set, value, builder, 0);
}

static int compare_slices(const void *left, const void *right) {
    return slice_compare(*(const Slice *)left, *(const Slice *)right);
}

static bool is_word_boundary(Slice text, size_t index) {
    return index == 0 || index == text.size || !is_word_byte(text.data[index - 1]) ||
           !is_word_byte(text.data[index]);
}

// The size of the longest repeat at `start`, or 0.
static size_t match_repeat(const RepeatSet *set, Slice text, size_t start) {
    Slice rest = slice_skip(text, start);
    for (size_t size = MIN_OF(rest.size, MAX_REPEAT_BYTES); size >= set->min_size; size--) {
        if (!set->has_size[size])
            continue;
        Slice candidate = slice_limit(rest, size);
        // Part of a longer number is another number.
        bool may_be_embedded = size >= MIN_EMBEDDED_REPEAT_BYTES && !is_digit(rest.data[size - 1]);
        if ((may_be_embedded || size == MAX_REPEAT_BYTES ||
             (is_word_boundary(text, start) && is_word_boundary(text, start + size))) &&
            bsearch(&candidate, set->texts.items, set->texts.count, sizeof(Slice), compare_slices))
            // Only the start of a long value is compared, so all that follows it goes too.
            return size == MAX_REPEAT_BYTES ? rest.size : size;
    }
    return 0;
}

// Advances `start` to the next repeat and returns its size, or 0.
static size_t find_repeat(const RepeatSet *set, Slice text, size_t *start) {
    for (; *start + set->min_size <= text.size; ++*start) {
        size_t size =
            set->has_first_byte[(uint8_t)text.data[*start]] ? match_repeat(set, text, *start) : 0;
        if (size)
            return size;
    }
    return 0;
}

static bool contains_repeat(const RepeatSet *set, Slice text, Arena *arena) {
    return find_repeat(set, get_mapped_slice(normalize_text(text, false, arena)), &(size_t){});
}

// Whether a run of base64 characters, such as a token in a URL, encodes a repeat.
static bool contains_base64_repeat(const RepeatSet *set, Slice text, Arena *arena) {
    for (size_t start = 0, end = 0; start < text.size; start = ++end) {
        while (end < text.size &&
               (is_word_char(text.data[end]) || text.data[end] == '-' || text.data[end] == '+'))
            end++;
        Slice run = slice_skip(slice_limit(text, end), start);
        Slice bytes =
            run.size >= MAX_OF(MIN_BASE64_BYTES, set->min_size * 4 / 3)
                ? decode_base64_text(slice_limit(run, run.size - (run.size % 4 == 1)), arena)
                : (Slice){};
        if (bytes.size && contains_repeat(set, bytes, arena))
            return true;
    }
    Slice decoded = slice_contains(text, S("/")) ? decode_base64_text(text, arena) : (Slice){};
    return decoded.size && contains_repeat(set, decoded, arena);
}

Slice repeat_set_replace(RepeatSet *set, Slice text, Arena *arena) {
    if (set->texts.count == 0 || 2 * text.size < set->min_size)
        return (Slice){};
    if (!set->is_sorted)
        VEC_SORT(set->texts, compare_slices);
    set->is_sorted = true;
    if (contains_base64_repeat(set, text, arena))
        return S(REDACTED);
    if (!contains_repeat(set, text, arena))
        return (Slice){};
    MappedText normal = normalize_text(text, true, arena);
    Buffer out = {};
    size_t copied = 0;
    for (size_t start = 0, size; (size = find_repeat(set, get_mapped_slice(normal), &start));
         start += size) {
        buffer_append(&out, slice_skip(slice_limit(text, normal.offsets[start]), copied));
        buffer_append(&out, S(REDACTED));
        copied = normal.offsets[start + size];
    }
    buffer_append(&out, slice_skip(text, copied));
    return arena_move(arena, &out);
}

void repeat_set_free(RepeatSet *set) {
    VEC_FREE(set->texts);
}
