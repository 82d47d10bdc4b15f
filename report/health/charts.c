#include "report/health/charts.h"

#include "base/number.h"
#include "base/sparkline.h"
#include "decode/value/abbreviate.h"

#include <math.h>

constexpr int LABEL_WIDTH = 15;
constexpr int FIGURES_WIDTH = 30;
constexpr int DEFAULT_WIDTH = 100;
// Fits the two times of the axis.
constexpr int MIN_COLUMN_COUNT = 30;
constexpr int MAX_COLUMN_COUNT = 120;
constexpr double BAR_RESOLUTION = 1000;

static void append_rate(Buffer *out, double value) {
    if (value < 10)
        buffer_format(out, "%.2g", value);
    else
        append_short_count(out, llround(value));
    buffer_append(out, S("/s"));
}

static void append_seconds(Buffer *out, double value) {
    append_duration(out, llround(fmin(value, 1e12)) * MICROS_PER_SECOND);
}

static void append_bytes(Buffer *out, double value) {
    append_byte_size(out, (uint64_t)llround(value));
}

static void append_integer(Buffer *out, double value) {
    append_count(out, llround(value));
}

static const struct {
    const char *label;
    void (*append_value)(Buffer *out, double value);
} charts[CHART_COUNT] = {
    [CHART_THROUGHPUT] = {"throughput", append_rate},
    [CHART_SYSTEM_LAG] = {"system lag", append_seconds},
    [CHART_WATERMARK_AGE] = {"watermark age", append_seconds},
    [CHART_BACKLOG] = {"backlog", append_bytes},
    [CHART_WORKERS] = {"workers", append_integer},
};

typedef struct {
    Micros start, end;
    size_t column_count;
} TimeAxis;

// The workers' series can start days before the others, so it does not widen the axis.
static TimeAxis compute_axis(const Health *health, int width) {
    int available = (width ? width : DEFAULT_WIDTH) - LABEL_WIDTH - FIGURES_WIDTH - 4;
    TimeAxis axis = {INT64_MAX, INT64_MIN,
                     (size_t)MIN_OF(MAX_OF(available, MIN_COLUMN_COUNT), MAX_COLUMN_COUNT)};
    for (ChartKind kind = 0; kind < CHART_WORKERS; kind++) {
        const ChartSeries *series = &health->charts[kind];
        if (series->count > 1) {
            axis.start = MIN_OF(axis.start, series->points->time);
            axis.end = MAX_OF(axis.end, series->points[series->count - 1].time);
        }
    }
    return axis;
}

// Sets each column to the maximum of its points, or else to the point before it. A column before
// the first point is NAN. Returns the maximum of all.
static double resample_series(const ChartSeries *series, const TimeAxis *axis, double *columns) {
    double previous = NAN, peak = 0;
    size_t index = 0;
    for (; index < series->count && series->points[index].time < axis->start; index++)
        previous = series->points[index].value;
    for (size_t column = 0; column < axis->column_count; column++) {
        Micros end = axis->start +
                     (axis->end - axis->start) * (Micros)(column + 1) / (Micros)axis->column_count;
        columns[column] = NAN;
        for (; index < series->count && series->points[index].time <= end; index++) {
            previous = series->points[index].value;
            columns[column] = fmax(columns[column], previous);
        }
        columns[column] = isnan(columns[column]) ? previous : columns[column];
        peak = fmax(peak, columns[column]);
    }
    return peak;
}

static void add_chart(Document *document, const Health *health, ChartKind kind,
                      const TimeAxis *axis) {
    const ChartSeries *series = &health->charts[kind];
    double columns[MAX_COLUMN_COUNT], peak = resample_series(series, axis, columns);
    size_t heights[MAX_COLUMN_COUNT];
    for (size_t i = 0; i < axis->column_count; i++)
        heights[i] = isnan(columns[i]) ? BAR_UNKNOWN
                     : columns[i] > 0  ? (size_t)ceil(columns[i] / peak * BAR_RESOLUTION)
                                       : 0;
    document_add_line(document, (LineOptions){.kind = LINE_CODE, .is_clipped = true});
    document_append_cell(document, STYLE_FAINT, make_slice(charts[kind].label), LABEL_WIDTH);
    append_bars(document_begin_style(document, STYLE_NAME), heights, axis->column_count,
                BARS_BASELINE | (locale_is_utf8() ? 0 : BARS_ASCII));
    double latest = fmax(series->points[series->count - 1].value, 0);
    document_append_string(document, STYLE_PLAIN, "  ");
    charts[kind].append_value(document_begin_style(document, STYLE_STRONG), latest);
    Buffer *out = document_begin_style(document, STYLE_FAINT);
    if (kind == CHART_WORKERS && health->max_worker_count) {
        buffer_format(out, " of at most %lld", (long long)health->max_worker_count);
    } else if (peak > latest) {
        buffer_append(out, S(", peak "));
        charts[kind].append_value(out, peak);
    }
}

static void add_axis(Document *document, const TimeAxis *axis) {
    CLEANUP(buffer_free) Buffer end = {};
    append_brief_time(&end, axis->end, false);
    document_add_line(document, (LineOptions){.kind = LINE_CODE, .is_clipped = true});
    document_append_cell(document, STYLE_FAINT, S("time (UTC)"), LABEL_WIDTH);
    append_brief_time(document_begin_style(document, STYLE_FAINT), axis->start, false);
    document_pad_line(document, LABEL_WIDTH + (int)(axis->column_count - end.size));
    document_append(document, STYLE_FAINT, buffer_view(&end));
}

void report_add_charts(Document *document, const Health *health) {
    TimeAxis axis = compute_axis(health, document->width);
    if (axis.start >= axis.end)
        return;
    document_add_heading(document, "Over time");
    for (ChartKind kind = 0; kind < CHART_COUNT; kind++)
        if (health->charts[kind].count)
            add_chart(document, health, kind, &axis);
    add_axis(document, &axis);
}
