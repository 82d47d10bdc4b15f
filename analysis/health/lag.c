// docs/health.md has the rules.
#include "analysis/health/lag.h"

// Points appear up to 7 minutes late. An older series belongs to a stage that no longer reports.
constexpr Micros MAX_POINT_AGE = 20 * MICROS_PER_MINUTE;
// A new job starts behind its input, and autoscaling takes minutes to react.
constexpr Micros MIN_JOB_AGE = 15 * MICROS_PER_MINUTE;
constexpr Micros MIN_HIGH_DURATION = 4 * MICROS_PER_MINUTE;
constexpr double SAWTOOTH_TOLERANCE = 1.1;
constexpr double MINUTES = 60;
constexpr double GIGABYTES = 1e9;

// The least values that are high: of a growing series, and of any other.
static const struct {
    double if_growing, otherwise;
} thresholds[LAG_MEASURE_COUNT] = {
    [LAG_BACKLOG_BYTES] = {1 * GIGABYTES, 10 * GIGABYTES},
    [LAG_BACKLOG_TIME] = {5 * MINUTES, 10 * MINUTES},
    [LAG_SYSTEM_LAG] = {5 * MINUTES, 5 * MINUTES},
    [LAG_WATERMARK_AGE] = {10 * MINUTES, 30 * MINUTES},
};

static const LagMeasure measures[SERIES_METRIC_COUNT] = {
    [SERIES_STAGE_SYSTEM_LAG] = LAG_SYSTEM_LAG, [SERIES_STAGE_WATERMARK_AGE] = LAG_WATERMARK_AGE,
    [SERIES_BACKLOG_BYTES] = LAG_BACKLOG_BYTES, [SERIES_BACKLOG_TIME] = LAG_BACKLOG_TIME,
    [SERIES_SYSTEM_LAG] = LAG_SYSTEM_LAG,       [SERIES_WATERMARK_AGE] = LAG_WATERMARK_AGE,
    [SERIES_BOTTLENECK] = LAG_MEASURE_COUNT,    [SERIES_THROUGHPUT] = LAG_MEASURE_COUNT,
};

typedef struct {
    TimeSeriesList series;
    StageList stages;
    double max_window_duration; // in seconds
    bool is_draining;           // the job's total backlog is high and falling
} LagContext;

// A series whose latest values are high.
typedef struct {
    const TimeSeries *series;
    Trend trend;
    Micros since;
    bool is_recovering;
} HighSeries;

typedef VEC(HighSeries) HighSeriesList;

double get_min_lag_threshold(SeriesMetric metric) {
    return measures[metric] == LAG_MEASURE_COUNT ? 0 : thresholds[measures[metric]].if_growing;
}

static const SeriesPoint *get_last_point(const TimeSeries *series) {
    return &series->points[series->count - 1];
}

static bool is_current(const LagContext *context, const TimeSeries *series) {
    return series->count && get_last_point(series)->time >= context->series.end - MAX_POINT_AGE;
}

// For a job with high throughput, gigabytes are seconds of work.
static bool has_short_backlog(const LagContext *context, Slice stage) {
    for (size_t i = 0; i < context->series.count; i++) {
        const TimeSeries *series = &context->series.items[i];
        if (series->metric == SERIES_BACKLOG_TIME && slice_equal(series->stage, stage) &&
            is_current(context, series))
            return get_last_point(series)->value > 0 && get_last_point(series)->value < MINUTES;
    }
    return false;
}

static double compute_threshold(const LagContext *context, const TimeSeries *series, Trend trend) {
    LagMeasure measure = measures[series->metric];
    double threshold = trend.direction == TREND_STEADY ? thresholds[measure].otherwise
                                                       : thresholds[measure].if_growing;
    // A window or a timer holds the watermark until it fires, which gives a sawtooth.
    if (measure == LAG_WATERMARK_AGE)
        return MAX_OF(threshold + context->max_window_duration,
                      SAWTOOTH_TOLERANCE * find_sawtooth_peak(series));
    return threshold;
}

static bool check_high(const LagContext *context, const TimeSeries *series, HighSeries *high) {
    LagMeasure measure = measures[series->metric];
    if (measure == LAG_MEASURE_COUNT || !is_current(context, series) ||
        (measure == LAG_BACKLOG_BYTES && has_short_backlog(context, series->stage)))
        return false;
    Trend trend = trend_compute(series);
    size_t start = find_run_start(series, compute_threshold(context, series, trend));
    if (start == series->count ||
        get_last_point(series)->time - series->points[start].time < MIN_HIGH_DURATION)
        return false;
    // The watermark waits for the oldest element of a backlog, however fast the rest drains.
    bool follows_backlog = measure == LAG_WATERMARK_AGE || trend.direction == TREND_STEADY;
    *high = (HighSeries){
        series, trend, series->points[start].time,
        .is_recovering = trend.direction == TREND_FALLING ||
                         (context->is_draining && follows_backlog && measure != LAG_BACKLOG_BYTES)};
    return true;
}

static StageReference resolve_stage(const LagContext *context, Slice label) {
    return (StageReference){label, stages_find(&context->stages, label)};
}

// Described stages rank in the graph's order, then other stages, then the whole job.
static size_t get_stage_rank(const LagContext *context, const TimeSeries *series) {
    const Stage *stage = stages_find(&context->stages, series->stage);
    return stage ? (size_t)(stage - context->stages.items)
                 : context->stages.count + (series->stage.size == 0);
}

static void find_bottleneck(const LagContext *context, LagDetails *details) {
    const TimeSeries *found = nullptr;
    for (size_t i = 0; i < context->series.count; i++) {
        const TimeSeries *series = &context->series.items[i];
        if (series->metric != SERIES_BOTTLENECK || !is_current(context, series) ||
            get_last_point(series)->value == 0)
            continue;
        // A changed cause starts a new series, and the old one stops.
        int order = found ? ORDER_OF(get_last_point(series)->time, get_last_point(found)->time) : 1;
        if (order > 0 ||
            (order == 0 && get_stage_rank(context, series) < get_stage_rank(context, found)))
            found = series;
    }
    if (found) {
        details->bottleneck = resolve_stage(context, found->stage);
        details->bottleneck_cause = found->likely_cause;
    }
}

// Returns nullptr if `list` is empty. A series that is not recovering outranks any that is.
static const HighSeries *find_first_behind(const LagContext *context, const HighSeriesList *list) {
    const HighSeries *first = list->count ? list->items : nullptr;
    for (size_t i = 1; i < list->count; i++) {
        const HighSeries *high = &list->items[i];
        if (high->is_recovering != first->is_recovering
                ? first->is_recovering
                : get_stage_rank(context, high->series) < get_stage_rank(context, first->series))
            first = high;
    }
    return first;
}

// The whole job's series supply the measures that the stage lacks.
static void copy_trends(const HighSeriesList *list, const HighSeries *first, LagDetails *details,
                        Symptom *symptom) {
    symptom->first_seen = first->since;
    symptom->last_seen = get_last_point(first->series)->time;
    for (size_t i = 0; i < list->count; i++) {
        const HighSeries *high = &list->items[i];
        Trend *trend = &details->trends[measures[high->series->metric]];
        if (!slice_equal(high->series->stage, first->series->stage) &&
            (high->series->stage.size || trend->value > 0))
            continue;
        *trend = high->trend;
        if (high->is_recovering == first->is_recovering)
            symptom->first_seen = MIN_OF(symptom->first_seen, high->since);
    }
}

static void add_lag_symptom(const LagContext *context, LagDetails *details, Health *health) {
    AUTO_FREE HighSeriesList list = {};
    for (size_t i = 0; i < context->series.count; i++) {
        HighSeries high;
        if (check_high(context, &context->series.items[i], &high))
            VEC_PUSH(list, high);
    }
    const HighSeries *first = find_first_behind(context, &list);
    find_bottleneck(context, details);
    Symptom symptom = {SYMPTOM_LAGGING, .is_note = !first || first->is_recovering,
                       .first_seen = TIME_UNKNOWN, .last_seen = TIME_UNKNOWN, .details = details};
    if (first) {
        details->stage = resolve_stage(context, first->series->stage);
        copy_trends(&list, first, details, &symptom);
    }
    symptom.step = stage_get_first_step(details->stage.stage ? details->stage.stage
                                                             : details->bottleneck.stage);
    if (first || details->bottleneck.label.size)
        VEC_PUSH(health->symptoms, symptom);
}

static ChartSeries make_chart(const SeriesPoint *points, size_t count, Arena *arena) {
    ChartPoint *copies = ARENA_ARRAY(arena, ChartPoint, count);
    for (size_t i = 0; i < count; i++)
        copies[i] = (ChartPoint){points[i].time, points[i].value};
    return (ChartSeries){copies, count};
}

static void fill_charts(const TimeSeriesList *list, Health *health, Arena *arena) {
    static const struct {
        ChartKind chart;
        SeriesMetric metric;
    } sources[] = {
        // A chart takes the first of its metrics that has points.
        {CHART_THROUGHPUT, SERIES_THROUGHPUT},
        {CHART_SYSTEM_LAG, SERIES_SYSTEM_LAG},
        {CHART_SYSTEM_LAG, SERIES_STAGE_SYSTEM_LAG},
        {CHART_WATERMARK_AGE, SERIES_WATERMARK_AGE},
        {CHART_WATERMARK_AGE, SERIES_STAGE_WATERMARK_AGE},
        {CHART_BACKLOG, SERIES_BACKLOG_BYTES},
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        ChartKind chart = sources[i].chart;
        if (health->charts[chart].count)
            continue;
        TimeSeries series =
            time_series_combine(list, sources[i].metric, chart == CHART_BACKLOG, arena);
        // The newest alignment period may lack points that are still in transit, and so have too
        // low a rate.
        if (chart == CHART_THROUGHPUT && series.count > 2)
            series.count--;
        health->charts[chart] = make_chart(series.points, series.count, arena);
    }
}

void detect_lag(const HealthInput *input, Health *health) {
    const ResourceStatus *resources = loaded_job_get_status(input->run)->resources;
    const Job *job = loaded_job_get_latest(input->run);
    const Graph *graph = loaded_job_get_graph(input->run);
    Arena *arena = input->arena;
    LagDetails *details = ARENA_NEW(arena, LagDetails);
    details->workers = worker_pool_parse(job, resources[RESOURCE_MESSAGES].json, arena);
    health->max_worker_count = details->workers.max_count;
    health->charts[CHART_WORKERS] =
        make_chart(details->workers.points, details->workers.point_count, arena);

    LagContext context = {.series = time_series_parse(resources[RESOURCE_TIME_SERIES].json, arena)};
    fill_charts(&context.series, health, arena);
    if (!context.series.count || job->created > context.series.end - MIN_JOB_AGE)
        return;
    context.stages = stages_parse(job, graph, nullptr, arena);
    context.max_window_duration = (double)graph->max_window_duration / (double)MICROS_PER_SECOND;
    TimeSeries backlog = time_series_combine(&context.series, SERIES_BACKLOG_BYTES, true, arena);
    HighSeries high;
    context.is_draining = check_high(&context, &backlog, &high) && high.is_recovering;
    add_lag_symptom(&context, details, health);
}
