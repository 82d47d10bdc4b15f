// Counts occurrences per value. Beyond 512 distinct values it keeps only frequent ones (lossy
// counting) and estimates the cardinality (HyperLogLog). Zero-initialized means empty.
#pragma once

#include "analysis/profile/profile.h"

typedef struct SketchEntry SketchEntry;

typedef struct {
    VEC(SketchEntry) entries;
    // A hash table of indexes into `entries`, plus one. Unlike an IdMap it stores no keys, so it
    // can be sparse enough to have few collisions and still fit the CPU's cache.
    uint16_t *slots;
    size_t slot_count;
    size_t total;
    size_t max_error; // upper bound on the count of an evicted value
    Buffer chars;
    uint8_t *registers; // HyperLogLog; nullptr until the first eviction
} FrequencySketch;

void sketch_add(FrequencySketch *sketch, const Value *value);
void sketch_merge(FrequencySketch *into, const FrequencySketch *from);
// The result is allocated in the builder's arena.
TopValues sketch_summarize(const FrequencySketch *sketch, ValueBuilder *builder);
void sketch_free(FrequencySketch *sketch);
