// Follows the element counts through the graph. Call on the event loop's thread.
#pragma once

#include "job/graph/roles.h"

// Each count is -1 if unknown.
typedef struct {
    int64_t input;
    int64_t output;       // not counting error outputs; -1 for a sink
    int64_t error_output; // 0 if there is none
} StepFlow;

// The input that is not a side input. nullptr for a source or a Flatten of several.
const PCollection *step_get_main_input(const Step *step);
// For a step that is not a composite.
StepFlow step_compute_flow(const Step *step);
// The count of `output` over its step's input; -1 if unknown or if the input is empty.
double compute_output_share(const PCollection *output);
// The tag that the pipeline's author gave `output`; absent for a default or generated one.
Slice pcollection_get_tag(const PCollection *output);

// Whether `output` has no count although its step has input, and nothing came of it downstream.
bool is_presumed_empty(const PCollection *output);

// A step's output against that of another run, relative to the same PCollection upstream.
typedef struct {
    const Step *step; // where the count changes most; it may be one that the other run lacks
    const PCollection *output;
    int64_t old_input, new_input; // -1 if no count upstream is known in both runs
    int64_t old_output, new_output;
} FlowComparison;

// `old_counts` is indexed by PCollection.index. Returns false if either run lacks `output`'s count.
bool compare_output(const PCollection *output, const int64_t *old_counts,
                    FlowComparison *comparison);
// The counts in `other` of the PCollections of `graph`, matched by name; -1 where there is none.
int64_t *match_element_counts(const Graph *graph, const Graph *other, Arena *arena);
