// Reads a step's display data. A step keeps the items of the first description that has any.
#pragma once

#include "job/graph/graph.h"

// `items` is a list of the Job resource's DisplayData, or a submitted step's display_data.
void step_read_display_json(Step *step, json_t *items, Arena *arena);
// `transform` is a PTransform message, which must outlive `step`.
void step_read_display_proto(Step *step, Slice transform, Arena *arena);
