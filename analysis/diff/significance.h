// Two-sample significance tests.
#pragma once

#include <stddef.h>

// `count` of `total` values. Values from one element are correlated, so `effective_size` may be
// less than `total`.
typedef struct {
    size_t count, total;
    double effective_size;
} Proportion;

double proportion_get_rate(Proportion proportion);
// Fisher's exact test, two-sided.
double compute_fisher_p_value(Proportion a, Proportion b);
// The minimum p-value attainable with these marginal totals.
double compute_min_fisher_p_value(Proportion a, Proportion b);

typedef struct {
    const double *ascending;
    size_t count;
    double effective_size;
} SortedSample;

// The Kolmogorov-Smirnov test. Sets `distance` to the test statistic.
double compute_ks_p_value(SortedSample a, SortedSample b, double *distance);
