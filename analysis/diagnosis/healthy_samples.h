// Selects, for each PCollection, the healthy samples that failing inputs are compared with. The
// stride doubles as samples are added, so the selection is evenly spread and bounded.
#pragma once

#include "store/segments/store.h"

constexpr size_t MAX_HEALTHY_COUNT = 4096;
// A comparison reads the values of each side in order, until they reach this size.
constexpr size_t MAX_COMPARED_BYTES = 8 * 1024 * 1024;

// Selects the healthy samples whose index is a multiple of `stride`.
typedef struct {
    VEC(SampleNumber) selected;
    size_t seen, stride;
    // Element n is the size of the needed samples whose index is a multiple of 2^n.
    size_t needed_bytes[33];
} HealthySampler;

// Zero-initialized, it is empty.
typedef struct {
    HashMap samplers; // HealthySampler by PCollection name
    // The job's FileFilter.min_update_time. Earlier samples are ignored, so that the result does
    // not depend on which of them share a file with later ones.
    Micros min_time;
} HealthySamples;

// Add the segments in store order. Unless `is_needed` is nullptr, sets its element for each entry
// that a comparison may read, whatever segments follow.
void healthy_samples_add_segment(HealthySamples *samples, const Segment *segment, bool is_redacted,
                                 bool *is_needed);
// Never nullptr.
const HealthySampler *healthy_samples_get_sampler(const HealthySamples *samples, Slice pcollection);
void healthy_samples_free(HealthySamples *samples);

// What an entry counts towards MAX_COMPARED_BYTES at least, estimated without decoding it.
size_t estimate_compared_bytes(const Segment *segment, uint32_t entry, bool is_redacted);
