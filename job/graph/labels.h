// Matches a name as a view shows it: a step's label, the joined labels of nested composites, or
// either of them shortened with an ellipsis. Safe to call from any thread.
#pragma once

#include "job/graph/graph.h"

// Whether `typed` is the last components of some step's name, or has an ellipsis.
bool is_displayed_label(const Graph *graph, Slice typed);
// Whether `label` matches the last components of `name`. An ellipsis matches any text.
bool name_ends_with_label(Slice name, Slice label);
// Whether `label` matches `step` or one of its composites. `step` may be nullptr.
bool step_is_within_label(const Step *step, Slice label);
// Whether `label` is its tag, or names it as an output of its producer or of a composite it leaves.
bool pcollection_has_label(const PCollection *pcollection, Slice label);
