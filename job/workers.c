#include "job/workers.h"

#include "job/api_json.h"

constexpr double MAX_PLAUSIBLE_WORKER_COUNT = 1e6;

static int64_t get_worker_count(json_t *object, const char *path) {
    double count = api_to_number(api_get(object, path), 0);
    return count > 0 && count < MAX_PLAUSIBLE_WORKER_COUNT ? (int64_t)count : 0;
}

// The result maps each event's time to the worker count. The API omits a count of zero.
void autoscaling_events_merge(json_t **events, Slice messages) {
    if (!slice_contains(messages, S("\"autoscalingEvents\"")))
        return;
    json_t *reply = api_parse(messages, nullptr), *event;
    size_t i;
    json_array_foreach(api_get(reply, "autoscalingEvents"), i, event) {
        int64_t count = get_worker_count(event, "currentNumWorkers");
        if (!count &&
            !slice_equal(api_get_text(event, "eventType"), S("CURRENT_NUM_WORKERS_CHANGED")))
            continue;
        if (!*events)
            *events = json_object();
        json_object_set_new(*events, api_get_text(event, "time").data, json_integer(count));
    }
    json_decref(reply);
}

// An in-flight update overrides the launch options.
static int64_t find_max_count(const Job *job, json_t *settings) {
    json_t *options = job_get_options(job);
    const int64_t counts[] = {
        get_worker_count(job->resource, "runtimeUpdatableParams.maxNumWorkers"),
        get_worker_count(settings, "maxNumWorkers"),
        get_worker_count(options, "maxNumWorkers"),
        get_worker_count(options, "max_num_workers"),
    };
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (counts[i])
            return counts[i];
    return 0;
}

static bool is_autoscaling_off(const Job *job, json_t *settings) {
    json_t *options = job_get_options(job);
    return slice_ends_with(api_get_text(settings, "algorithm"), S("NONE")) ||
           slice_equal(api_get_text(options, "autoscalingAlgorithm"), S("NONE")) ||
           slice_equal(api_get_text(options, "autoscaling_algorithm"), S("NONE"));
}

WorkerPool worker_pool_parse(const Job *job, json_t *events, Arena *arena) {
    json_t *pool = json_array_get(api_get(job->resource, "environment.workerPools"), 0);
    json_t *settings = api_get(pool, "autoscalingSettings"), *count;
    SeriesPoint *points = ARENA_ARRAY(arena, SeriesPoint, json_object_size(events));
    WorkerPool workers = {points, .max_count = find_max_count(job, settings),
                          .is_autoscaling_off = is_autoscaling_off(job, settings)};
    const char *time;
    json_object_foreach(events, time, count) {
        points[workers.point_count].value = json_number_value(count);
        workers.point_count += parse_time(make_slice(time), &points[workers.point_count].time);
    }
    qsort(points, workers.point_count, sizeof *points, compare_series_points);
    // The pool of a job that has ended is empty; its last size is the relevant one.
    for (size_t i = 0; i < workers.point_count; i++)
        if (points[i].value > 0 || !job_has_ended(job))
            workers.current_count = (int64_t)points[i].value;
    return workers;
}
