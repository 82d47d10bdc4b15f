// Counts for the graph: samples per PCollection, and failures per step.
#pragma once

#include "analysis/diagnosis/diagnosis.h"

typedef struct SampleCounts SampleCounts;

// Counts the samples that match `query`, which may be nullptr.
SampleCounts *sample_counts_start(LoadedJob *run, const Query *query);
const Scan *sample_counts_get_scan(const SampleCounts *counts);
size_t sample_counts_get_count(const SampleCounts *counts, const PCollection *pcollection);
void sample_counts_free(SampleCounts *counts);

// nullptr if the group's step is unknown or not in `graph`.
const Step *find_failing_step(const Graph *graph, const ExceptionGroup *group);
// Indexed by Step.index; a failure counts only for the step that threw. The caller frees the
// result.
size_t *count_failures_by_step(const Graph *graph, const Diagnosis *diagnosis);
