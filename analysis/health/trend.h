// The recent direction of a time series.
#pragma once

#include "job/time_series.h"

typedef enum { TREND_STEADY, TREND_GROWING, TREND_FALLING } TrendDirection;

typedef struct {
    TrendDirection direction;
    double value;         // the latest
    double rate_per_hour; // negative if falling
} Trend;

// A change counts only if it exceeds the series' noise. `series` must have a point.
Trend trend_compute(const TimeSeries *series);
// The index of the first of the trailing points that are all at least `threshold`; `series->count`
// if the last is below it.
size_t find_run_start(const TimeSeries *series, double threshold);
// The highest value from which the series fell by more than half between two points, or 0.
double find_sawtooth_peak(const TimeSeries *series);
