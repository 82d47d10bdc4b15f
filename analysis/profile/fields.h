// Accumulates per-field statistics for one PCollection. Zero-initialized means empty.
#pragma once

#include "analysis/profile/profile.h"

typedef struct FieldAccumulator FieldAccumulator;

typedef struct {
    HashMap paths; // path to index in `items`
    VEC(FieldAccumulator *) items;
    Arena keys;
    Buffer path; // scratch buffer
    size_t samples;
} FieldSet;

// `random_bits` determines which of the element's numbers are sampled.
void fields_add(FieldSet *fields, Sample *sample, uint64_t random_bits);
void fields_merge(FieldSet *into, const FieldSet *from);
// Returns `items.count` profiles, allocated in the builder's arena.
const FieldProfile *fields_summarize(const FieldSet *fields, ValueBuilder *builder);
void fields_free(FieldSet *fields);

#define NO_TIME_RANGE ((TimeRange){TIME_UNKNOWN, TIME_UNKNOWN})
void time_range_merge(TimeRange *range, TimeRange other);
