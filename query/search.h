// Matches a pattern against a sample: its stored text (or its JSON, if it is binary), each key and
// string of its decoded value, and its exception.
#pragma once

#include "base/pattern.h"
#include "store/sample.h"

typedef struct {
    Pattern *pattern; // nullptr matches every sample
    unsigned
        synthesized_kinds; // bit set of the kinds of synthesized text that the pattern could match
} SampleSearch;

// The caller still frees `pattern`, which may be nullptr.
SampleSearch search_create(Pattern *pattern);
bool search_matches(const SampleSearch *search, Sample *sample);
