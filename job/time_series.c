#include "job/time_series.h"

#include "base/hash_map.h"
#include "job/api_json.h"

#define METRIC_PREFIX "dataflow.googleapis.com/job/"

// Series are ingested with different delays, so a value stands in for later, missing ones.
constexpr Micros MAX_CARRY_FORWARD = 10 * MICROS_PER_MINUTE;

static const char *const metric_types[SERIES_METRIC_COUNT] = {
    [SERIES_STAGE_SYSTEM_LAG] = METRIC_PREFIX "per_stage_system_lag",
    [SERIES_STAGE_WATERMARK_AGE] = METRIC_PREFIX "per_stage_data_watermark_age",
    [SERIES_BACKLOG_BYTES] = METRIC_PREFIX "backlog_bytes",
    [SERIES_BACKLOG_TIME] = METRIC_PREFIX "estimated_backlog_processing_time",
    [SERIES_SYSTEM_LAG] = METRIC_PREFIX "system_lag",
    [SERIES_WATERMARK_AGE] = METRIC_PREFIX "data_watermark_age",
    [SERIES_BOTTLENECK] = METRIC_PREFIX "is_bottleneck",
    [SERIES_THROUGHPUT] = METRIC_PREFIX "elements_produced_count",
};

typedef VEC(SeriesPoint) PointList;

typedef struct {
    TimeSeries series;
    PointList points;
} SeriesBuilder;

const char *series_metric_get_type(SeriesMetric metric) {
    return metric_types[metric];
}

bool job_has_time_series(const Job *job) {
    return slice_equal(job->type, S("STREAMING")) && job_has_run(job);
}

static SeriesMetric find_metric(Slice type) {
    SeriesMetric metric = 0;
    while (metric < SERIES_METRIC_COUNT && !slice_equal(type, make_slice(metric_types[metric])))
        metric++;
    return metric;
}

// Dataflow reports an unknown value as a negative one. A delta is converted to a rate.
static bool parse_point(json_t *json, bool is_delta, SeriesPoint *point) {
    json_t *value = api_get(json, "value"), *flag = api_get(value, "boolValue");
    json_t *number = api_get(value, "int64Value");
    point->time = api_get_time(json, "interval.endTime");
    point->value = flag ? json_is_true(flag)
                        : api_to_number(number ? number : api_get(value, "doubleValue"), -1);
    if (point->time < 0 || !(point->value >= 0 && point->value < 1e18))
        return false;
    Micros start = is_delta ? api_get_time(json, "interval.startTime") : TIME_UNKNOWN;
    if (start >= 0 && start < point->time)
        point->value *= (double)MICROS_PER_SECOND / (double)(point->time - start);
    point->time -= point->time % MICROS_PER_MINUTE;
    return true;
}

int compare_series_points(const void *left, const void *right) {
    return ORDER_OF(((const SeriesPoint *)left)->time, ((const SeriesPoint *)right)->time);
}

// Sorts `points`, keeps the maximum of each time, and moves them into `series`.
static void move_points(PointList *points, TimeSeries *series, Arena *arena) {
    VEC_SORT(*points, compare_series_points);
    size_t count = 0;
    for (size_t i = 0; i < points->count; i++) {
        SeriesPoint point = points->items[i];
        if (count && points->items[count - 1].time == point.time)
            points->items[count - 1].value = MAX_OF(points->items[count - 1].value, point.value);
        else
            points->items[count++] = point;
    }
    series->count = points->count = count;
    series->points = ARENA_COPY_VEC(arena, *points);
    VEC_FREE(*points);
}

// A series can span pages, and has several parts if the service did not reduce it.
static void add_series(HashMap *builders, json_t *json, Arena *arena) {
    SeriesMetric metric = find_metric(api_get_text(json, "metric.type"));
    if (metric == SERIES_METRIC_COUNT)
        return;
    Slice stage = api_get_text(json, "metric.labels.stage"),
          cause = api_get_text(json, "metric.labels.likely_cause");
    Slice key = arena_format(arena, "%d %.*s %.*s", metric, SLICE_ARG(stage), SLICE_ARG(cause));
    SeriesBuilder *builder = map_get(builders, key);
    if (!builder) {
        builder = ARENA_NEW(arena, SeriesBuilder);
        builder->series = (TimeSeries){metric, arena_copy(arena, stage),
                                       .likely_cause = arena_copy(arena, cause)};
        map_put(builders, key, builder);
    }
    bool is_delta = slice_equal(api_get_text(json, "metricKind"), S("DELTA"));
    size_t i;
    json_t *item;
    json_array_foreach(api_get(json, "points"), i, item) {
        SeriesPoint point;
        if (parse_point(item, is_delta, &point))
            VEC_PUSH(builder->points, point);
    }
}

TimeSeriesList time_series_parse(json_t *document, Arena *arena) {
    CLEANUP(map_free) HashMap builders = {};
    size_t index;
    json_t *item;
    json_array_foreach(api_get(document, "timeSeries"), index, item) {
        add_series(&builders, item, arena);
    }
    TimeSeries *items = ARENA_ARRAY(arena, TimeSeries, builders.entries.count);
    TimeSeriesList list = {items, .end = api_get_time(document, "endTime")};
    for (size_t i = 0; i < builders.entries.count; i++) {
        SeriesBuilder *builder = builders.entries.items[i].value;
        move_points(&builder->points, &builder->series, arena);
        if (!builder->series.count)
            continue;
        items[list.count++] = builder->series;
        list.end = MAX_OF(list.end, builder->series.points[builder->series.count - 1].time);
    }
    return list;
}

bool time_series_check_complete(json_t *document, Error *error) {
    json_t *failure = json_array_get(api_get(document, "executionErrors"), 0);
    Slice location = api_to_slice(json_array_get(api_get(document, "unreachable"), 0));
    if (failure)
        return error_set(error, ERROR_FAILED, "the reply is partial (%.*s)",
                         SLICE_ARG(api_get_text(failure, "message")));
    return !location.size || error_set(error, ERROR_FAILED, "Cloud Monitoring could not reach %.*s",
                                       SLICE_ARG(location));
}

static void merge_series(SeriesPoint *points, size_t count, const TimeSeries *series,
                         bool is_summed) {
    size_t next = 0;
    for (size_t i = 0; i < count; i++) {
        while (next < series->count && series->points[next].time <= points[i].time)
            next++;
        if (next == 0 || points[i].time - series->points[next - 1].time > MAX_CARRY_FORWARD)
            continue;
        double value = series->points[next - 1].value;
        points[i].value = is_summed ? points[i].value + value : MAX_OF(points[i].value, value);
    }
}

TimeSeries time_series_combine(const TimeSeriesList *list, SeriesMetric metric, bool is_summed,
                               Arena *arena) {
    PointList times = {};
    for (const TimeSeries *series = list->items; series < list->items + list->count; series++)
        for (size_t i = 0; series->metric == metric && i < series->count; i++)
            VEC_PUSH(times, (SeriesPoint){.time = series->points[i].time});
    TimeSeries combined = {.metric = metric};
    move_points(&times, &combined, arena);
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].metric == metric)
            merge_series((SeriesPoint *)combined.points, combined.count, &list->items[i],
                         is_summed);
    return combined;
}
