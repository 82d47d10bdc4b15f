// A streaming job's time series from Cloud Monitoring, reduced to one series per metric and stage.
#pragma once

#include "base/arena.h"
#include "job/job.h"

typedef enum {
    SERIES_STAGE_SYSTEM_LAG,    // seconds
    SERIES_STAGE_WATERMARK_AGE, // seconds
    SERIES_BACKLOG_BYTES,
    SERIES_BACKLOG_TIME,  // seconds that the backlog would take to process
    SERIES_SYSTEM_LAG,    // of the whole job
    SERIES_WATERMARK_AGE, // of the whole job
    SERIES_BOTTLENECK,    // 0 or 1
    SERIES_THROUGHPUT,    // elements per second in the busiest PCollection
    SERIES_METRIC_COUNT,
} SeriesMetric;

typedef struct {
    Micros time;
    double value;
} SeriesPoint;

typedef struct {
    SeriesMetric metric;
    Slice stage;               // a name such as F56; absent for the whole job
    Slice likely_cause;        // of a bottleneck
    const SeriesPoint *points; // oldest first, at most one per minute
    size_t count;              // at least 1
} TimeSeries;

typedef struct {
    const TimeSeries *items;
    size_t count;
    Micros end; // of the interval that was queried; TIME_UNKNOWN if there is no series
} TimeSeriesList;

// For qsort: orders SeriesPoint by time.
int compare_series_points(const void *left, const void *right);
// The `metric.type` in Cloud Monitoring.
const char *series_metric_get_type(SeriesMetric metric);
// Whether Cloud Monitoring can hold lag data of `job`: it is a streaming job that has started.
bool job_has_time_series(const Job *job);

// `document` is a reply to timeSeries.list, and may be nullptr. The result is allocated in `arena`.
TimeSeriesList time_series_parse(json_t *document, Arena *arena);
// Returns false, with the reason in `error`, if `document` reports that series are missing.
bool time_series_check_complete(json_t *document, Error *error);
// The sum of all series of `metric` if `is_summed`, else their maximum. Its `count` may be 0.
TimeSeries time_series_combine(const TimeSeriesList *list, SeriesMetric metric, bool is_summed,
                               Arena *arena);
