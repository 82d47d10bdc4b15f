#include "job/secrets/repeats.h"

#include "base/base64.h"
#include "base/utf8.h"
#include "job/secrets/matchers.h"
#include "job/secrets/names.h"

#include <assert.h>

constexpr size_t MIN_VALUE_BYTES = 6;
constexpr size_t GRAM_BYTES = sizeof(uint32_t);
constexpr size_t MAX_STRIDE = 16;
constexpr unsigned BUCKET_BITS = 13;
// A shorter value of only letters or only digits also occurs inside other words and numbers.
constexpr size_t MIN_UNBOUNDED_BYTES = 12;

// Every needle has an entry for each of its first `stride` 4-grams, so a search that reads every
// `stride`-th 4-gram of a text meets each occurrence.
typedef struct {
    uint32_t gram, offset;
    uint32_t next; // in the bucket: an index in `entries`, plus one
    bool needs_word_bounds;
    Slice needle;
} GramEntry;

struct RepeatIndex {
    HashMap needles;
    size_t stride;
    VEC(GramEntry) entries;
    uint32_t buckets[1 << BUCKET_BITS];
};

bool is_distinctive_value(Slice value) {
    static const char common_values[] =
        "password secret default hidden postgres oracle cassandra elastic dataflow example unused "
        "ignored enabled disabled required optional string google apache python public private";
    return value.size >= MIN_VALUE_BYTES && !slice_is_among(value, common_values) &&
           !slice_contains(value, S("<hidden")) && !slice_starts_with(value, S("<**")) &&
           memcmp(value.data, value.data + 1, value.size - 1) != 0;
}

static void add_needle(RepeatIndex *index, Buffer *needle) {
    if (needle->size >= MIN_VALUE_BYTES)
        map_add(&index->needles, buffer_view(needle), nullptr);
    needle->size = 0;
}

static void add_url_forms(RepeatIndex *index, Slice value, Buffer *needle) {
    // Python's quote and quote_plus, Java's URLEncoder and JavaScript's encodeURIComponent.
    static const char *const unescaped_sets[] = {"-._~", "-._~/", "-._*", "-._~!*'()"};
    for (size_t variant = 0; variant < 4 * COUNT_OF(unescaped_sets); variant++) {
        for (size_t i = 0; i < value.size; i++) {
            char c = value.data[i];
            if (is_alphanumeric(c) || is_one_of(c, unescaped_sets[variant / 4]))
                buffer_push(needle, c);
            else if (c == ' ' && variant & 1)
                buffer_push(needle, '+');
            else
                buffer_format(needle, variant & 2 ? "%%%02x" : "%%%02X", (unsigned char)c);
        }
        add_needle(index, needle);
    }
}

typedef struct {
    const char *backslashed, *numeric; // the ASCII characters that get \c and \u00XX
    const char *non_ascii;             // "u" for \uXXXX, "x" for \xXX, "" to leave as it is
} EscapeStyle;

static void append_escaped(Buffer *out, Slice text, const EscapeStyle *style) {
    while (text.size) {
        char c = *text.data;
        uint32_t code = (unsigned char)c;
        size_t size = code >= 0x80 && *style->non_ascii == 'u' ? utf8_decode(text, &code) : 0;
        if (size && code > 0xffff)
            buffer_format(out, "\\u%04x\\u%04x", 0xd7c0 + (code >> 10), 0xdc00 + (code & 0x3ff));
        else if (size || is_one_of(c, style->numeric))
            buffer_format(out, "\\u%04x", code);
        else if (code >= 0x80 && *style->non_ascii == 'x')
            buffer_format(out, "\\x%02x", code);
        else if (is_one_of(c, "\n\r\t"))
            buffer_format(out, "\\%c", c == '\n' ? 'n' : c == '\r' ? 'r' : 't');
        else if (is_one_of(c, style->backslashed))
            buffer_format(out, "\\%c", c);
        else
            buffer_push(out, c);
        text = slice_skip(text, MAX_OF(size, 1));
    }
}

// Each form is also escaped twice, as is JSON inside a printed string.
static void add_escaped_forms(RepeatIndex *index, Slice value, Buffer *needle) {
    static const EscapeStyle styles[] = {
        {"\\\"", "", ""},      {"\\\"", "", "u"},   {"\\\"/", "", "u"}, // JSON
        {"\\\"", "<>&='", ""}, {"\\\"", "<>&", ""},                     // Gson, Go
        {"\\", "", ""},        {"\\'", "", ""},     {"\\", "", "x"},    {"\\'", "", "x"}, // repr
    };
    CLEANUP(buffer_free) Buffer once = {};
    for (size_t inner = 0; inner < COUNT_OF(styles); inner++) {
        append_escaped(&once, value, &styles[inner]);
        for (size_t outer = 0; outer < COUNT_OF(styles); outer++) {
            append_escaped(needle, buffer_view(&once), &styles[outer]);
            add_needle(index, needle);
        }
        add_needle(index, &once);
    }
}

// At each alignment, the characters that depend on no neighbouring byte, in both alphabets.
static void add_base64_forms(RepeatIndex *index, Slice value, Buffer *needle) {
    CLEANUP(buffer_free) Buffer padded = {}, encoded = {};
    for (size_t variant = 0; variant < 6; variant++) {
        size_t offset = variant / 2;
        padded.size = encoded.size = 0;
        buffer_repeat(&padded, '\0', offset);
        buffer_append(&padded, value);
        append_base64(&encoded, buffer_view(&padded));
        for (size_t i = (8 * offset + 5) / 6; i < 8 * padded.size / 6; i++) {
            char c = encoded.data[i];
            buffer_push(needle, variant & 1 ? (char)(c == '+' ? '-' : c == '/' ? '_' : c) : c);
        }
        add_needle(index, needle);
    }
}

static uint32_t load_gram(const char *bytes) {
    uint32_t gram;
    memcpy(&gram, bytes, sizeof gram);
    return gram;
}

static size_t hash_gram(uint32_t gram) {
    return gram * UINT32_C(0x9e3779b1) >> (32 - BUCKET_BITS);
}

RepeatIndex *repeat_index_new(const HashMap *values) {
    assert(values->entries.count > 0);
    RepeatIndex *index = NEW(RepeatIndex);
    CLEANUP(buffer_free) Buffer scratch = {};
    for (size_t i = 0; i < values->entries.count; i++) {
        Slice value = values->entries.items[i].key;
        map_add(&index->needles, value, nullptr);
        add_url_forms(index, value, &scratch);
        add_escaped_forms(index, value, &scratch);
        add_base64_forms(index, value, &scratch);
    }
    index->stride = MAX_STRIDE;
    for (size_t i = 0; i < index->needles.entries.count; i++)
        index->stride =
            MIN_OF(index->stride, index->needles.entries.items[i].key.size - GRAM_BYTES + 1);
    for (size_t i = 0; i < index->needles.entries.count; i++) {
        Slice needle = index->needles.entries.items[i].key;
        bool is_word = needle.size < MIN_UNBOUNDED_BYTES && !is_random_text(needle, 0) &&
                       get_leading_run(needle, "").size == needle.size &&
                       map_find(values, needle) != MAP_ABSENT;
        for (uint32_t offset = 0; offset < index->stride; offset++) {
            uint32_t gram = load_gram(needle.data + offset);
            uint32_t *bucket = &index->buckets[hash_gram(gram)];
            VEC_PUSH(index->entries, (GramEntry){gram, offset, *bucket, is_word, needle});
            *bucket = (uint32_t)index->entries.count;
        }
    }
    return index;
}

void repeat_index_free(RepeatIndex *index) {
    map_free(&index->needles);
    VEC_FREE(index->entries);
    free(index);
}

static bool is_match(const GramEntry *entry, Slice text, size_t start) {
    Slice rest = slice_skip(text, start);
    return slice_strip_prefix(&rest, entry->needle) &&
           !(entry->needs_word_bounds && (is_word_char(get_first_char(rest)) ||
                                          is_word_char(get_last_char(slice_limit(text, start)))));
}

void find_repeats(const RepeatIndex *index, Slice text, SliceList *matches) {
    for (size_t i = 0; index && i + GRAM_BYTES <= text.size; i += index->stride) {
        uint32_t gram = load_gram(text.data + i);
        for (uint32_t next = index->buckets[hash_gram(gram)]; next;) {
            const GramEntry *entry = &index->entries.items[next - 1];
            if (entry->gram == gram && entry->offset <= i &&
                is_match(entry, text, i - entry->offset))
                VEC_PUSH(*matches, (Slice){text.data + i - entry->offset, entry->needle.size});
            next = entry->next;
        }
    }
}
