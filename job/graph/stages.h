// A job's fused stages: their steps, states, times and stragglers.
#pragma once

#include "job/graph/graph.h"

typedef struct {
    int64_t count; // 0 if the stage has none
    Micros start;  // of the earliest recent one; may be TIME_UNKNOWN
    bool has_hot_key;
    Slice hot_key; // the oldest; absent unless the job logs hot keys
    bool is_key_truncated;
    Micros hot_key_age; // 0 if unknown
} StageStragglers;

typedef struct {
    Slice name, id;           // F56 and S16; either may be absent
    const Step *const *steps; // in the graph's order
    size_t step_count;
    Slice state;       // without its prefix: RUNNING, SUCCEEDED; may be absent
    Micros start, end; // TIME_UNKNOWN until the stage starts, and until it ends
    double progress;   // 0 to 1, or negative if unknown
    StageStragglers stragglers;
} Stage;

typedef struct {
    const Stage *items; // upstream first; those without known steps are last
    size_t count;
} StageList;

// `details` is a reply to executionDetails, and may be nullptr. The result is allocated in `arena`,
// and points into `graph`.
StageList stages_parse(const Job *job, const Graph *graph, json_t *details, Arena *arena);
// Looks up a name or an id. Returns nullptr if it is unknown.
const Stage *stages_find(const StageList *stages, Slice label);
// The name of the first step; absent if there is none. Accepts nullptr.
Slice stage_get_first_step(const Stage *stage);
