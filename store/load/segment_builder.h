// Packs the samples of one file into segments, on the worker that reads the file.
#pragma once

#include "decode/container/reader.h"
#include "store/segments/store.h"

// Names to resolve in the graph, which only the event loop's thread may modify.
typedef struct {
    Slice pcollection, producer;
} OriginNames;

typedef struct {
    uint16_t origin;
    Slice transform;
} FailureSite;

// A segment that is not yet published. Its origins have no PCollection yet.
typedef struct {
    Segment *segment;
    VEC(OriginNames) names; // one for each origin
    VEC(FailureSite) failures;
    Arena arena;
} PendingSegment;

void pending_segment_free(PendingSegment *pending);

typedef struct {
    const SampleFile *file;
    SpillFile *spill;
    bool prepares_search; // computes prefilter flags, which pays off only for repeated searches

    PendingSegment pending;
    Buffer bytes, key;
    VEC(SampleEntry) entries;
    VEC(SampleOrigin) origins;
    VEC(SampleDetail) details;
    HashMap origin_numbers, failure_sites, texts;
    VEC(SegmentRange) text_spans;
    uint16_t last_origin;
    uint32_t exception_count;
} SegmentBuilder;

// `producer` is the step name from an exported record, or absent.
void segment_builder_add_sample(SegmentBuilder *builder, const RawSample *sample, Slice producer,
                                uint32_t position);
bool segment_builder_is_full(const SegmentBuilder *builder);
// Moves out the samples added since the last call. Returns false if there are none.
[[nodiscard]] bool segment_builder_flush(SegmentBuilder *builder, PendingSegment *pending);
void segment_builder_free(SegmentBuilder *builder);
