// What steps and outputs are for, judged by their names, tags and element types.
#pragma once

#include "job/graph/graph.h"

// The step that the pipeline's author named: Parse for Parse/ParMultiDo(Parse).
const Step *find_user_step(const Graph *graph, const Step *step);
// Whether `step` groups, combines, batches or writes, so that its count shrinks by design.
bool step_reduces_by_design(const Step *step);
// Whether `output` carries the elements that its step could not process.
bool is_error_output(const PCollection *output);
// The last step of the chain that reads `output`; nullptr if nothing reads it.
const Step *find_writing_step(const Graph *graph, const PCollection *output);
