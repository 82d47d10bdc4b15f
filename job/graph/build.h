// Functions with which the resource and pipeline readers build a graph.
#pragma once

#include "job/graph/graph.h"

// The step of that full name, made together with its composites if it is new.
Step *graph_add_step(Graph *graph, Slice name);
// The PCollection of that name, made if it is new.
PCollection *graph_add_pcollection(Graph *graph, Slice name);
// The step's next output: NAME.out0, then NAME.out1.
PCollection *graph_add_next_output(Graph *graph, Step *step);
// Registers `id` as an alias, unless it already is one.
void graph_alias_step(Graph *graph, Slice id, Step *step);
void graph_alias_pcollection(Graph *graph, Slice id, PCollection *pcollection);
void step_add_input(Step *step, PCollection *pcollection);
void step_add_output(Step *step, PCollection *pcollection);

void graph_read_resource(Graph *graph, json_t *resource);
// Call after graph_read_resource, whose names take precedence. `pipeline` must outlive the graph.
void graph_read_pipeline(Graph *graph, Slice pipeline, const Descriptors *descriptors);
void graph_sort(Graph *graph);
