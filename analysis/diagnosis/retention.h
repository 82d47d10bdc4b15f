// Bounds a command's memory: reduces each scanned segment to the samples that the diagnosis may
// read, and applies backpressure to the loader. Call on the event loop's thread.
#pragma once

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/diagnosis/healthy_samples.h"
#include "analysis/diagnosis/key_counts.h"
#include "analysis/diagnosis/occurrences.h"

// What has been retained of the exception samples of one site.
typedef struct {
    size_t input_count, input_bytes, variant_count;
} SiteRetention;

typedef struct {
    LoadedJob *run;
    const DiagnosisOptions *options;
    Sample *sample;
    // Of the segments reduced so far.
    size_t segment_count;
    HealthySamples healthy;
    KeyCounts keys;
    bool has_keys;

    VEC(SiteRetention) sites;   // parallel to OccurrenceLog.sites
    IdMap inputs, variants;     // the retained ones, by site
    VEC(SampleNumber) failures; // to retain from the segments not reduced yet; ascending
} SampleRetainer;

// `options` must outlive the result.
SampleRetainer *sample_retainer_new(LoadedJob *run, const DiagnosisOptions *options);
// Add the occurrences in store order, before their segment is reduced.
void sample_retainer_add_occurrence(SampleRetainer *retainer, const Occurrence *occurrence);
// Reduces the segments that `scan` and the options' `other_scan` have finished.
void sample_retainer_reduce_segments(SampleRetainer *retainer, const Scan *scan);
bool sample_retainer_is_caught_up(const SampleRetainer *retainer);
// Accepts nullptr.
void sample_retainer_free(SampleRetainer *retainer);
