// The language of --where and the UI's filter (docs/filters.md). Thread-safe once parsed.
#pragma once

#include "store/sample.h"

typedef struct Filter Filter;

// Copies `text`. Relative times such as "15m" are relative to `now`. Returns nullptr on a syntax
// error, and sets `offset` to its byte offset in `text`.
[[nodiscard]] Filter *filter_parse(Slice text, Micros now, size_t *offset, Error *error);
// Accepts nullptr.
void filter_free(Filter *filter);

bool filter_matches(const Filter *filter, Sample *sample);
// The sum of pattern_count_undecided over its regular expressions.
size_t filter_count_undecided(const Filter *filter);
