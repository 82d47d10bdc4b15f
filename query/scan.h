// Maps a job's samples on worker threads, in batches, and merges the results as the job loads.
// Exports, tables, exception groups and profiles are all scans.
#pragma once

#include "query/query.h"

// Workers share `context`, so they must not modify it.
typedef struct {
    // On a worker: `begin` allocates a batch result; `visit` gets each matching sample in order.
    void *(*begin)(const void *context);
    void (*visit)(const void *context, void *batch, Sample *sample);
    // On the event loop's thread, in store order. Returns false to end the scan.
    bool (*merge)(void *context, void *batch);
    // Frees a batch result, whether or not it was merged.
    void (*free_batch)(void *batch);
    size_t batch_samples; // target batch size; 0 for the default
} ScanOps;

typedef struct {
    const Query *query;             // may be nullptr; must outlive the scan
    const PCollection *pcollection; // scan only this PCollection; may be nullptr
    bool only_failed;
    bool opens_dead_letters; // so that they count as failed; see sample_open_dead_letter
    // Waits until a sample's record is final: an exception sample waits for messages and logs, and
    // an unattributed PCollection for all files. Commands set it.
    bool waits_for_final_data;
    // This scan is the job's only reader: it frees visited samples and applies backpressure to the
    // loader, so memory is bounded.
    bool frees_samples;
    // Where batches end depends only on the files and not on timing, for a result that depends on
    // it.
    bool has_fixed_batches;
} ScanOptions;

typedef struct Scan Scan;

// Invokes no callback before it returns.
Scan *scan_start(LoadedJob *run, const ScanOptions *options, const ScanOps *ops, void *context);
// Whether every loaded sample has been merged, or `merge` ended the scan.
bool scan_is_caught_up(const Scan *scan);
// Whether it is caught up and the job is idle, the job failed to load, or `merge` ended the scan.
bool scan_is_finished(const Scan *scan);
// The number of samples scanned, matching or not.
size_t scan_get_progress(const Scan *scan);
// Ends the scan without waiting. Returns true once scan_free would not wait either; may be
// repeated.
bool scan_cancel(Scan *scan);
// Whether a failure in a later file may still attribute a raw PCollection id of `segment` to a
// step.
bool segment_awaits_attribution(const LoadedJob *run, const Segment *segment);
// Cancels the scan; on return no worker uses `context`. Accepts nullptr. Do not call from `merge`.
void scan_free(Scan *scan);
