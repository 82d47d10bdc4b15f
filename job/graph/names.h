// Matches the arguments of --step and --pcollection.
#pragma once

#include "job/graph/graph.h"

// From any thread. `typed` is a step's full name or id, a composite's name, or, where the job has
// no step of that name, whole words of a name in any letter case.
bool step_is_named(const Graph *graph, Slice step, Slice typed);
bool pcollection_is_named(const Graph *graph, const PCollection *pcollection, Slice typed);

// Unless `typed` matches exactly one, returns false with an error that suggests the nearest names.
bool check_step_name(const Graph *graph, Slice typed, Error *error);
bool check_pcollection_name(const Graph *graph, Slice typed, Error *error);
