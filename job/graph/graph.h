// A job's steps and PCollections, from the Job resource and the pipeline proto. Their addresses are
// stable. Workers may call the find functions and read any field not marked "main thread only".
#pragma once

#include "base/hash_map.h"
#include "decode/coders/coder.h"
#include "job/graph/metrics.h"
#include "job/job.h"

#include <stdatomic.h>

typedef struct Step Step;
typedef struct PCollection PCollection;

typedef struct {
    Slice label, value;
} DisplayItem;

struct Step {
    Slice name;   // in full: Revenue/Sum/GroupByKey
    Slice label;  // its last part
    Slice kind;   // PAR_DO, GROUP_BY_KEY, READ…; absent if unknown
    Step *parent; // the composite that it is part of
    unsigned depth;
    bool is_composite;
    Slice function;                 // the DoFn's class; absent if unknown
    VEC(DisplayItem) display_items; // the rest of its display data
    // Main thread only:
    size_t index;                       // in Graph.steps
    VEC(PCollection *) inputs, outputs; // none for a composite
    StepMetric *metrics;                // a linked list
};

struct PCollection {
    Slice name;         // Parse.out0; a raw id that the graph lacks; absent if unknown
    Slice tag;          // of its step's output; may be absent
    Step *producer;     // nullptr if unknown
    const Coder *coder; // windowed; nullptr if unknown
    // For a raw id: the graph's PCollection, inferred from failing transforms.
    _Atomic(PCollection *) inferred;
    VEC(Step *) consumers;
    // Main thread only:
    size_t index;          // in Graph.pcollections
    int64_t element_count; // from the job's metrics; -1 if unknown
    int64_t mean_bytes;    // 0 if unknown
    ElementRate rate;
    size_t sample_count; // exception samples included
};

typedef struct {
    // Main thread only. Producers precede consumers, and a composite directly precedes its
    // children. Those known only from sample files are appended.
    VEC(Step *) steps;
    VEC(PCollection *) pcollections;
    Micros max_window_duration;    // a window's size or a session's gap; 0 if none is known
    size_t described_pcollections; // how many of them the job itself describes

    HashMap step_ids, pcollection_ids; // every name and alias
    HashMap name_suffixes;             // c and b/c for a step a/b/c
    HashMap flattened_ids; // without their punctuation; nullptr where PCollections share one
    bool initials[256];    // first bytes of those ids, to skip flattening most texts
    HashMap interned_steps, interned_pcollections; // main thread only
    Arena arena;
} Graph;

// Never nullptr. `pipeline` may be absent, and `descriptors` nullptr.
Graph *graph_new(const Job *job, Slice pipeline, const Descriptors *descriptors);
void graph_free(Graph *graph);
// Sets the counts, sizes, rates and steps' metrics from a reply to /metrics.
void graph_set_element_counts(Graph *graph, json_t *metrics);
// The counts in any run's reply, indexed by PCollection.index; -1 where it has none.
int64_t *graph_read_element_counts(const Graph *graph, json_t *reply, Arena *arena);
// The metric with the kind, name and namespace of `like`, or nullptr.
StepMetric *step_find_metric(const Step *step, const StepMetric *like);

// Looks up a name or alias. Returns nullptr if it is unknown or ambiguous.
PCollection *graph_find_pcollection(const Graph *graph, Slice id);
// Also true for an ambiguous flattened id.
bool graph_has_pcollection(const Graph *graph, Slice id);
Step *graph_find_step(const Graph *graph, Slice id);
// The full name for a transform id; for one that the graph lacks, the id without -ptransform-N.
Slice graph_get_step_name(const Graph *graph, Slice id);

// As the find functions, but add what the graph lacks. `producer` may be absent.
Step *graph_intern_step(Graph *graph, Slice id);
PCollection *graph_intern_pcollection(Graph *graph, Slice id, Slice producer);

// The step that produced it, known or inferred; nullptr if neither.
const Step *pcollection_get_step(const PCollection *pcollection);
// Whether it is the composite or one of its parts. `step` may be nullptr.
bool step_is_within(const Step *step, const Step *composite);
// Whether an output of one of the composite's parts is read outside it, or not at all.
bool pcollection_is_output(const PCollection *pcollection, const Step *composite);
// Whether the step's full name is `name` or lies inside the composite of that name.
bool step_name_is_within(Slice step, Slice name);
