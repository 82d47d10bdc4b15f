#include "analysis/health/trend.h"

#include <assert.h>
#include <math.h>

constexpr Micros PEAK_WINDOW = MICROS_PER_HOUR;
constexpr Micros GROWTH_WINDOW = 30 * MICROS_PER_MINUTE;
constexpr Micros DECLINE_WINDOW = 20 * MICROS_PER_MINUTE;
constexpr size_t MIN_WINDOW_POINT_COUNT = 3;
constexpr size_t MAX_WINDOW_POINT_COUNT = PEAK_WINDOW / MICROS_PER_MINUTE + 1;
constexpr double NOISE_FACTOR = 3;
constexpr double MIN_HOURLY_GROWTH = 0.01; // as a fraction of the value
constexpr double MAX_DRAIN_HOURS = 24;

// The index of the first point within `duration` of the last.
static size_t find_window_start(const TimeSeries *series, Micros duration) {
    size_t start = series->count - MIN_OF(series->count, MIN_WINDOW_POINT_COUNT);
    Micros min_time = series->points[series->count - 1].time - duration;
    while (start > 0 && series->points[start - 1].time >= min_time)
        start--;
    return start;
}

static double get_hours_before_end(const TimeSeries *series, size_t index) {
    return (double)(series->points[series->count - 1].time - series->points[index].time) /
           (double)MICROS_PER_HOUR;
}

// The least-squares slope per hour of the points from `start` on.
static double compute_slope(const TimeSeries *series, size_t start) {
    double count = (double)(series->count - start), sum_x = 0, sum_y = 0, sum_xx = 0, sum_xy = 0;
    for (size_t i = start; i < series->count; i++) {
        double x = -get_hours_before_end(series, i), y = series->points[i].value;
        sum_x += x;
        sum_y += y;
        sum_xx += x * x;
        sum_xy += x * y;
    }
    return count < 2 ? 0 : (count * sum_xy - sum_x * sum_y) / (count * sum_xx - sum_x * sum_x);
}

static int compare_magnitudes(const void *left, const void *right) {
    return ORDER_OF(*(const double *)left, *(const double *)right);
}

// The median second difference, which is 0 for any straight line.
static double estimate_noise(const TimeSeries *series, size_t start) {
    double differences[MAX_WINDOW_POINT_COUNT];
    size_t count = 0;
    const SeriesPoint *points = series->points;
    assert(series->count - start <= MAX_WINDOW_POINT_COUNT);
    for (size_t i = start + 2; i < series->count; i++)
        differences[count++] =
            fabs(points[i].value - 2 * points[i - 1].value + points[i - 2].value);
    qsort(differences, count, sizeof *differences, compare_magnitudes);
    return count ? differences[(count - 1) / 2] : 0;
}

Trend trend_compute(const TimeSeries *series) {
    assert(series->count > 0);
    const SeriesPoint *points = series->points;
    double value = points[series->count - 1].value;
    size_t peak = find_window_start(series, PEAK_WINDOW);
    double min_change = NOISE_FACTOR * estimate_noise(series, peak);
    for (size_t i = peak; i < series->count; i++)
        if (points[i].value >= points[peak].value)
            peak = i;

    // Measured from the peak, so that the growth before it does not hide a recent recovery.
    size_t start = MAX_OF(peak, find_window_start(series, DECLINE_WINDOW));
    double slope = compute_slope(series, start);
    if (series->count - start >= MIN_WINDOW_POINT_COUNT &&
        points[peak].value - value > min_change && -slope * MAX_DRAIN_HOURS > value)
        return (Trend){TREND_FALLING, value, slope};

    start = find_window_start(series, GROWTH_WINDOW);
    slope = compute_slope(series, start);
    bool is_growing = slope > MIN_HOURLY_GROWTH * value &&
                      slope * get_hours_before_end(series, start) > min_change;
    return (Trend){is_growing ? TREND_GROWING : TREND_STEADY, value, slope};
}

size_t find_run_start(const TimeSeries *series, double threshold) {
    size_t start = series->count;
    while (start > 0 && series->points[start - 1].value >= threshold)
        start--;
    return start;
}

double find_sawtooth_peak(const TimeSeries *series) {
    double peak = 0;
    // The first points are skipped: a new job's watermark starts in the distant past.
    for (size_t i = MIN_WINDOW_POINT_COUNT; i < series->count; i++) {
        const SeriesPoint *top = &series->points[i - 1];
        if (top[1].value < top->value / 2 && top[-2].value < top->value)
            peak = MAX_OF(peak, top->value);
    }
    return peak;
}
