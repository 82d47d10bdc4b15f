#include "source/cloud/lag_queries.h"

#include "job/time_series.h"

constexpr Micros HISTORY_DURATION = 6 * MICROS_PER_HOUR;
constexpr Micros BOTTLENECK_HISTORY_DURATION = 30 * MICROS_PER_MINUTE;
constexpr int MAX_POINTS_PER_SERIES = 180;

#define BY_STAGE "ALIGN_MAX", "REDUCE_MAX", "metric.labels.stage"

// Reads are billed per series, so each query is reduced to one series per stage, or to one in all.
static const struct {
    const char *aligner, *reducer, *group_by;
    bool is_optional;
} aggregations[SERIES_METRIC_COUNT] = {
    [SERIES_STAGE_SYSTEM_LAG] = {BY_STAGE, false},
    [SERIES_STAGE_WATERMARK_AGE] = {BY_STAGE, false},
    [SERIES_BACKLOG_BYTES] = {BY_STAGE, false},
    [SERIES_BACKLOG_TIME] = {BY_STAGE, true},
    [SERIES_SYSTEM_LAG] = {"ALIGN_MAX", .is_optional = false},
    [SERIES_WATERMARK_AGE] = {"ALIGN_MAX", .is_optional = false},
    [SERIES_BOTTLENECK] = {"ALIGN_NEXT_OLDER", .is_optional = true},
    [SERIES_THROUGHPUT] = {"ALIGN_RATE", "REDUCE_MAX", .is_optional = true},
};

void read_lag_series(CallGroup *calls, const JobAddress *address, const Job *job,
                     DocumentCallback *done, void *context) {
    Micros end = job_has_ended(job) && job->state_changed != TIME_UNKNOWN ? job->state_changed
                                                                          : get_wall_time();
    Micros start = MIN_OF(MAX_OF(job->created, end - HISTORY_DURATION), end - MICROS_PER_MINUTE);
    Micros period_minutes = (end - start - 1) / (MAX_POINTS_PER_SERIES * MICROS_PER_MINUTE) + 1;
    TimeSeriesQuery queries[SERIES_METRIC_COUNT];
    for (SeriesMetric metric = 0; metric < SERIES_METRIC_COUNT; metric++)
        queries[metric] = (TimeSeriesQuery){
            .metric_type = series_metric_get_type(metric),
            .aligner = aggregations[metric].aligner,
            .reducer = aggregations[metric].reducer,
            .group_by = aggregations[metric].group_by,
            .start = metric == SERIES_BOTTLENECK ? end - BOTTLENECK_HISTORY_DURATION : start,
            .end = end,
            .alignment_period = period_minutes * MICROS_PER_MINUTE,
            .is_optional = aggregations[metric].is_optional,
        };
    monitoring_list_time_series(calls, address, queries, COUNT_OF(queries), done, context);
}
