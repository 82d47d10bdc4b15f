// The figures from a job's metrics that the graph holds.
#pragma once

#include "base/slice.h"
#include "base/timestamp.h"

typedef enum {
    METRIC_COUNTER,
    METRIC_DISTRIBUTION,
    METRIC_DROPPED, // Beam's count of late elements
    METRIC_TIME,    // milliseconds spent processing elements, on all workers
} StepMetricKind;

typedef struct StepMetric {
    StepMetricKind kind;
    Slice name, name_space;
    double value; // of a distribution, the mean
    // Of a distribution only.
    int64_t count;
    double min, max;
    struct StepMetric *next;
} StepMetric;

// Known once two replies are far enough apart, as while a job is followed.
typedef struct {
    bool is_known;
    double per_second;
    int64_t base_count; // the start of the next interval
    Micros base_time;
} ElementRate;
