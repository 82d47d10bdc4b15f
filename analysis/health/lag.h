// Detects a streaming job that is behind its input, and fills in the charts.
#pragma once

#include "analysis/health/health.h"
#include "analysis/health/trend.h"
#include "job/graph/stages.h"
#include "job/workers.h"

typedef enum {
    LAG_BACKLOG_BYTES,
    LAG_BACKLOG_TIME,
    LAG_SYSTEM_LAG,
    LAG_WATERMARK_AGE,
    LAG_MEASURE_COUNT,
} LagMeasure;

typedef struct {
    Slice label;        // as Cloud Monitoring names it; absent for the whole job
    const Stage *stage; // nullptr if the job does not describe it
} StageReference;

// The details of SYMPTOM_LAGGING. As a note, the job is catching up or only has a bottleneck.
typedef struct {
    StageReference stage; // the first that is behind
    // A measure that the stage lacks or that is not high has a `value` of 0.
    Trend trends[LAG_MEASURE_COUNT];
    StageReference bottleneck; // its label is absent if Dataflow reports none
    Slice bottleneck_cause;    // the `likely_cause` label; may be absent
    WorkerPool workers;
} LagDetails;

// No lower value of `metric` is ever high; 0 for a metric that does not measure lag.
double get_min_lag_threshold(SeriesMetric metric);
void detect_lag(const HealthInput *input, Health *health);
