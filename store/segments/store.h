// A job's samples, as immutable segments with a small entry per sample. Values are decoded on
// demand (store/sample.h).
#pragma once

#include "job/graph/graph.h"
#include "store/segments/spillable_buffer.h"

// A sample's zero-based index in its store.
typedef uint32_t SampleNumber;

// A range of a segment's bytes. An absent text has offset 0.
typedef struct {
    uint32_t offset, size;
} SegmentRange;

typedef struct {
    SegmentRange element;
    Micros sampled_at;
    uint32_t position;        // index among its file's samples
    unsigned origin : 12;     // index in Segment.origins
    unsigned synthesized : 4; // prefilter flags: the kinds of text that decoding synthesizes
    unsigned detail : 16;     // index in Segment.details plus one; 0 if it has none
} SampleEntry;

// The attributes shared by many samples of a segment.
typedef struct {
    PCollection *pcollection;
    ElementHints hints;
    bool may_hold_dead_letters, is_error_output;
    const Step *catching_step; // of its dead letters; nullptr if unknown
} SampleOrigin;

typedef struct {
    bool failed;
    SegmentRange error, failed_transform, instruction, unmapped;
} SampleDetail;

typedef struct {
    const char *url;
    uint64_t name_hash;
} SampleFile;

typedef struct {
    const SampleFile *file;
    SampleNumber first;
    uint32_t count, exception_count, origin_count;
    SampleEntry *entries;
    SampleOrigin *origins;
    SampleDetail *details;
    uint16_t *indexes; // nullptr unless it is an excerpt: each entry's number minus `first`
    SpillableBuffer bytes;
} Segment;

typedef struct {
    VEC(Segment *) segments; // nullptr where released
    VEC(SampleNumber) first_numbers;
    size_t sample_count, exception_count;
    size_t held_bytes; // of the segments that are neither released nor excerpts
    SpillFile *spill, *excerpt_spill;
} SampleStore;

void store_init(SampleStore *store);
void store_free(SampleStore *store);
// Takes ownership of `segment` and numbers its samples.
void store_append_segment(SampleStore *store, Segment *segment);
// Frees a segment that nothing will read again.
void store_release_segment(SampleStore *store, size_t index);
const Segment *store_find_segment(const SampleStore *store, SampleNumber number);

// Copies `parts` and its arrays into one allocation, which takes over `parts->bytes`.
Segment *segment_pack(const Segment *parts, size_t detail_count);
void segment_free(Segment *segment);
