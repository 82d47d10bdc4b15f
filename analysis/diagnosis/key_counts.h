// Counts the samples that have a hot key, in the inputs and outputs of the step that reported it.
#pragma once

#include "store/sample.h"

// Zero-initialized, it counts nothing. Add the steps and keys before the first segment.
typedef struct {
    VEC(const Step *) steps;
    HashMap keys;         // as the worker printed them
    HashMap pcollections; // KeyCounter by name; nullptr for one that is not counted
    Buffer scratch;
    Arena arena;
} KeyCounts;

typedef struct {
    const PCollection *pcollection;
    size_t match_count, sample_count;
    SampleNumber last_match;
    Slice filter; // selects the samples that have the key
} KeyMatches;

// The worker names a part of the step, such as Sum/GroupByKey/Read, which the graph may lack.
// Returns nullptr if the graph has no step that encloses `name`.
const Step *find_enclosing_step(const Graph *graph, Slice name);

// Adds every step and key that the job's logs and stragglers report as hot.
void key_counts_add_reported_keys(KeyCounts *counts, const LoadedJob *run);
// Add the segments in store order. `sample` is a scratch cursor.
void key_counts_add_segment(KeyCounts *counts, const Segment *segment, const LogSnapshot *logs,
                            Sample *sample);
// The input or output of `step` in which most samples have `key`; all zero if none has.
KeyMatches key_counts_find_matches(const KeyCounts *counts, const Step *step, Slice key);
void key_counts_free(KeyCounts *counts);
