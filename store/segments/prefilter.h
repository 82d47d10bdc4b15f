// Rejects samples by their stored bytes, without decoding them. A Python or Java repr contains
// every string, key and number of the value verbatim, except for escapes, bytes printed as a list
// of numbers, and text that the decoder synthesizes (times, and the keys of classes that print
// none). An element with none of those can only match text that its stored bytes contain.
#pragma once

#include "base/slice.h"

// The keys that the decoder synthesizes, each followed by a space, besides Scala's _1, _2, ...
#define SYNTHESIZED_KEY_NAMES "data attributes local tzinfo fold value timestamp true false null "

// Whether `text` could be a substring of a synthesized key or time.
bool can_match_synthesized_key(Slice text);
bool can_match_synthesized_time(Slice text);
bool has_escapable_punctuation(Slice text);

typedef enum {
    SYNTHESIZED_KEY = 1,
    SYNTHESIZED_TIME = 2,
    SYNTHESIZED_PUNCTUATION = 4, // the result of an escape such as \" or \n
    SYNTHESIZED_ANYTHING = 8,
} SynthesizedText;

// Whether `stored` contains all of the element's text verbatim. Only the kinds of synthesized text
// in the `kinds` bit set are considered.
bool is_stored_verbatim(Slice stored, unsigned kinds);
// Returns the bit set of the kinds of synthesized text that the element may contain.
unsigned find_synthesized_kinds(Slice stored);

// Returns false only if every occurrence of `key` is followed by a number that fails `test`.
bool can_contain_number(Slice stored, Slice key, bool (*test)(const void *context, double number),
                        const void *context);
