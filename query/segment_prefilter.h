// Skips the samples of a segment that cannot match a literal search, with one pass over the
// segment's bytes.
#pragma once

#include "query/search.h"

typedef struct {
    const SampleSearch *search; // nullptr disables skipping
    const Segment *segment;
    Sample *sample;
    size_t match_offset; // offset of the next match; SIZE_MAX if none, 0 before the first search
} SegmentPrefilter;

// `sample` must have entered `segment`. `search` may be nullptr.
SegmentPrefilter segment_prefilter_create(const SampleSearch *search, const Segment *segment,
                                          Sample *sample);
// Returns the first index >= `entry` that may match, or the segment's count.
uint32_t segment_prefilter_find_next(SegmentPrefilter *prefilter, uint32_t entry);
