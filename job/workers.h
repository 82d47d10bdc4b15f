// A job's worker count over time, and its autoscaling limit.
#pragma once

#include "job/time_series.h"

typedef struct {
    const SeriesPoint *points; // the count after each change, oldest first
    size_t point_count;
    int64_t current_count, max_count; // 0 if unknown
    bool is_autoscaling_off;
} WorkerPool;

// Adds the autoscaling events of `messages`, a reply to messages.list, to `*events`, which starts
// as nullptr. Events that it already has are ignored, since refreshes overlap.
void autoscaling_events_merge(json_t **events, Slice messages);
// `events` is the result of autoscaling_events_merge. The points are allocated in `arena`.
WorkerPool worker_pool_parse(const Job *job, json_t *events, Arena *arena);
