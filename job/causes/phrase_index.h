// Finds hundreds of phrases in one pass over a text. A phrase starts at the start of a word, and *
// in it matches any text. Letter case, quotes, backslashes and the kind and amount of white space
// are ignored, because logs wrap, quote and escape one message in many ways.
#pragma once

#include "base/arena.h"

constexpr unsigned PHRASE_BUCKET_BITS = 12;
constexpr unsigned PHRASE_FILTER_BITS = 15;

typedef struct Phrase {
    Slice text;   // normalized
    Slice prefix; // the part of `text` before its first *
    size_t value;
    const struct Phrase *next;
} Phrase;

// All zero is empty. Threads may share an index once it is filled.
typedef struct {
    const Phrase *buckets[1 << PHRASE_BUCKET_BITS]; // by the hash of a phrase's first 4 bytes
    bool filter[1 << PHRASE_FILTER_BITS]; // by the hash of its first 8 bytes, or 4 if it has fewer
    Arena arena;
} PhraseIndex;

// `offset` is where the phrase starts in the normalized text.
typedef void OnPhrase(const Phrase *phrase, size_t offset, void *context);

// Writes the form in which texts are compared to `out`, up to `capacity` bytes.
Slice normalize_phrase_text(Slice text, char *out, size_t capacity);
// `text` must have at least 4 bytes before its first *.
void phrase_index_add(PhraseIndex *index, Slice text, size_t value);
// Calls `on_phrase` for each occurrence of each phrase in `normalized`.
void phrase_index_search(const PhraseIndex *index, Slice normalized, OnPhrase *on_phrase,
                         void *context);
