#include "job/causes/phrase_index.h"

#include "base/simd.h"

#include <assert.h>

constexpr size_t KEY_BYTES = sizeof(uint32_t);
constexpr size_t LONG_KEY_BYTES = sizeof(uint64_t);

static size_t compute_bucket(const char *bytes) {
    uint32_t key;
    memcpy(&key, bytes, KEY_BYTES);
    return (key * 0x9e3779b1U) >> (32 - PHRASE_BUCKET_BITS);
}

// Messages share words with many phrases, but rarely two words with one.
static size_t compute_filter_slot(const char *bytes, size_t size) {
    uint64_t key = 0;
    memcpy(&key, bytes, size);
    return (key * 0x9e3779b97f4a7c15) >> (64 - PHRASE_FILTER_BITS);
}

// `text` has at least KEY_BYTES.
static bool may_start_phrase(const PhraseIndex *index, Slice text) {
    return index->filter[compute_filter_slot(text.data, KEY_BYTES)] ||
           (text.size >= LONG_KEY_BYTES &&
            index->filter[compute_filter_slot(text.data, LONG_KEY_BYTES)]);
}

// Copies in lower case the start of `text` that loses no character, up to one vector of it.
// `out` has the capacity of `text.size`.
static size_t copy_plain_bytes(Slice text, char *out) {
    ByteVector lanes = load_padded_lanes(text.data, text.size);
    unsigned spaces = get_lane_bits((LaneFlags)(lanes == ' '));
    unsigned stops = get_lane_bits((LaneFlags)((lanes < ' ') | (lanes == '"') | (lanes == '\'') |
                                               (lanes == '`') | (lanes == '\\')));
    size_t size = (size_t)__builtin_ctz(stops | (spaces & (spaces << 1 | 1)) | 1 << sizeof lanes);
    lanes |= (ByteVector)((lanes >= 'A') & (lanes <= 'Z')) & 0x20;
    // A copy of constant size is one instruction.
    if (text.size >= sizeof lanes)
        memcpy(out, &lanes, sizeof lanes);
    else
        memcpy(out, &lanes, size);
    return size;
}

Slice normalize_phrase_text(Slice text, char *out, size_t capacity) {
    size_t size = 0;
    for (size_t i = 0; i < text.size && size < capacity;) {
        size_t plain_size =
            copy_plain_bytes(slice_limit(slice_skip(text, i), capacity - size), out + size);
        i += plain_size;
        size += plain_size;
        if (plain_size)
            continue;
        char c = text.data[i++];
        bool is_escaped_space = c == '\\' && i < text.size && is_one_of(text.data[i], "nt");
        i += is_escaped_space;
        if (is_escaped_space || is_space(c)) {
            if (size && out[size - 1] != ' ')
                out[size++] = ' ';
        } else if (c != '"' && c != '\'' && c != '`' && c != '\\') {
            out[size++] = c;
        }
    }
    return (Slice){out, size};
}

void phrase_index_add(PhraseIndex *index, Slice text, size_t value) {
    Phrase *phrase = ARENA_NEW(&index->arena, Phrase);
    phrase->text = normalize_phrase_text(text, arena_alloc(&index->arena, text.size), text.size);
    phrase->prefix = slice_limit(phrase->text, slice_find(phrase->text, S("*")));
    assert(phrase->prefix.size >= KEY_BYTES);
    phrase->value = value;
    size_t key_size = phrase->prefix.size < LONG_KEY_BYTES ? KEY_BYTES : LONG_KEY_BYTES;
    index->filter[compute_filter_slot(phrase->prefix.data, key_size)] = true;
    const Phrase **bucket = &index->buckets[compute_bucket(phrase->prefix.data)];
    phrase->next = *bucket;
    *bucket = phrase;
}

static bool starts_with_phrase(Slice text, const Phrase *phrase) {
    if (!slice_strip_prefix(&text, phrase->prefix))
        return false;
    Slice rest = slice_skip(phrase->text, phrase->prefix.size + 1);
    for (Slice part; rest.size && slice_split(&rest, '*', &part);) {
        size_t offset = slice_find(text, part);
        if (offset == SLICE_NOT_FOUND)
            return false;
        text = slice_skip(text, offset + part.size);
    }
    return true;
}

void phrase_index_search(const PhraseIndex *index, Slice normalized, OnPhrase *on_phrase,
                         void *context) {
    unsigned letters = 0;
    for (size_t start = 0; start < normalized.size; start += sizeof(ByteVector)) {
        unsigned follows_letter = letters >> (sizeof(ByteVector) - 1);
        ByteVector lanes = load_padded_lanes(normalized.data + start, normalized.size - start);
        letters = get_lane_bits((LaneFlags)((lanes >= 'a') & (lanes <= 'z')));
        for (unsigned bits = ~(letters << 1 | follows_letter) & 0xffff; bits; bits &= bits - 1) {
            size_t offset = start + (size_t)__builtin_ctz(bits);
            if (offset + KEY_BYTES > normalized.size)
                return;
            if (!may_start_phrase(index, slice_skip(normalized, offset)))
                continue;
            for (const Phrase *phrase = index->buckets[compute_bucket(normalized.data + offset)];
                 phrase; phrase = phrase->next)
                if (starts_with_phrase(slice_skip(normalized, offset), phrase))
                    on_phrase(phrase, offset, context);
        }
    }
}
