// What a job's metrics, stages and time series show: symptoms, notes and the data for charts.
#pragma once

#include "job/graph/stages.h"
#include "store/loaded_job.h"

typedef enum {
    SYMPTOM_RETRY_LOOP,
    SYMPTOM_ERRORS,
    SYMPTOM_STUCK,
    SYMPTOM_HOT_KEY,
    SYMPTOM_HOT_KEY_STRAGGLER,
    SYMPTOM_STRAGGLER,
    SYMPTOM_LAGGING,
    SYMPTOM_SDK,
    SYMPTOM_CAUGHT_ERROR,
    SYMPTOM_DEAD_LETTERS,
    SYMPTOM_LOW_OUTPUT,
    SYMPTOM_LATE_DATA,
    SYMPTOM_KIND_COUNT,
} SymptomKind;

typedef struct {
    SymptomKind kind;
    bool is_note;                 // worth showing, but the job is not unhealthy for it
    Slice step;                   // may be absent
    Micros first_seen, last_seen; // may be TIME_UNKNOWN

    // The evidence, which the UI opens. Each may be nullptr.
    const struct ExceptionGroup *group;
    const JobError *error;
    const PCollection *pcollection;
    const char *filter;  // selects the relevant samples, in the language of --where
    const void *details; // of a type that `kind` determines
} Symptom;

typedef VEC(Symptom) SymptomList;

typedef enum {
    CHART_THROUGHPUT,    // elements per second
    CHART_SYSTEM_LAG,    // seconds
    CHART_WATERMARK_AGE, // seconds
    CHART_BACKLOG,       // bytes
    CHART_WORKERS,       // each value holds until the next point
    CHART_COUNT,
} ChartKind;

typedef struct {
    Micros time;
    double value;
} ChartPoint;

typedef struct {
    const ChartPoint *points; // oldest first
    size_t count;
} ChartSeries;

// All that it points to is in the arena of its HealthInput, or in the job's graph.
typedef struct {
    SymptomList symptoms;
    ChartSeries charts[CHART_COUNT];
    int64_t max_worker_count; // 0 if unknown
    StageList stages;         // empty without execution details
} Health;

typedef struct {
    const LoadedJob *run;
    const LoadedJob *baseline; // may be nullptr
    Arena *arena;
} HealthInput;

// Call on the event loop's thread, once the job has its graph. The caller frees `symptoms`.
Health health_compute(const HealthInput *input);
