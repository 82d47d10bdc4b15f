#include "analysis/triage/lag_screen.h"

#include "analysis/health/lag.h"
#include "gcs/monitoring.h"
#include "job/api_json.h"

// Points appear up to 7 minutes late.
constexpr Micros SCREENED_DURATION = 20 * MICROS_PER_MINUTE;
// If the project-wide queries fail, this many jobs are queried one by one.
constexpr size_t MAX_UNSCREENED_JOB_COUNT = 25;

static bool is_series_high(json_t *series) {
    CLEANUP(arena_free) Arena arena = {};
    json_auto_t *document = json_pack("{s[O]}", "timeSeries", series);
    TimeSeriesList list = time_series_parse(document, &arena);
    bool is_high = false;
    for (size_t i = 0; list.count && i < list.items->count; i++)
        is_high |= list.items->points[i].value >= get_min_lag_threshold(list.items->metric);
    return is_high;
}

static void on_series(void *context, Slice text, const Error *error) {
    LagScreen *screen = context;
    screen->is_pending = false;
    Error reply_error;
    json_t *reply = error ? nullptr : api_parse(text, &reply_error), *series;
    if (!error && (!reply || !time_series_check_complete(reply, &reply_error)))
        error = &reply_error;
    CLEANUP(map_free) HashMap high_jobs = {};
    size_t index;
    json_array_foreach(api_get(reply, "timeSeries"), index, series) {
        if (is_series_high(series))
            map_add(&high_jobs, api_get_text(series, "metric.labels.job_id"), nullptr);
    }
    for (size_t i = 0; i < screen->checks.count; i++) {
        JobCheck *check = screen->checks.items[i];
        if (map_find(&high_jobs, check->job.id) != MAP_ABSENT ||
            (error && error->kind != ERROR_DENIED && i < MAX_UNSCREENED_JOB_COUNT))
            job_check_read_time_series(check);
        else if (error)
            job_check_set_resource(check, RESOURCE_TIME_SERIES, (Slice){}, error);
    }
    json_decref(reply);
}

void lag_screen_add_job(LagScreen *screen, JobCheck *check) {
    if (!job_has_ended(&check->job) && job_has_time_series(&check->job))
        VEC_PUSH(screen->checks, check);
}

void lag_screen_start(LagScreen *screen, const char *project) {
    TimeSeriesQuery queries[SERIES_METRIC_COUNT];
    size_t count = 0;
    Micros now = get_wall_time();
    for (SeriesMetric metric = 0; metric < SERIES_METRIC_COUNT; metric++)
        if (get_min_lag_threshold(metric) > 0)
            queries[count++] = (TimeSeriesQuery){.metric_type = series_metric_get_type(metric),
                                                 .aligner = "ALIGN_MAX",
                                                 .reducer = "REDUCE_MAX",
                                                 .group_by = "metric.labels.job_id",
                                                 .start = now - SCREENED_DURATION,
                                                 .end = now,
                                                 .alignment_period = SCREENED_DURATION};
    screen->is_pending = screen->checks.count > 0;
    if (screen->is_pending)
        monitoring_list_time_series(&screen->calls, &(JobAddress){.project = project}, queries,
                                    count, on_series, screen);
}

void lag_screen_free(LagScreen *screen) {
    call_group_cancel(&screen->calls);
    VEC_FREE(screen->checks);
}
