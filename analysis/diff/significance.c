#include "analysis/diff/significance.h"

#include <math.h>

// A 2x2 contingency table: `hits` of the `first + second` observations, `first_hits` in the first
// sample.
typedef struct {
    double first, second, hits, first_hits;
} ContingencyTable;

double proportion_get_rate(Proportion proportion) {
    return proportion.total ? (double)proportion.count / (double)proportion.total : 0;
}

static ContingencyTable make_contingency_table(Proportion a, Proportion b) {
    ContingencyTable table = {.first = round(a.effective_size), .second = round(b.effective_size)};
    table.first_hits = round(proportion_get_rate(a) * table.first);
    table.hits = table.first_hits + round(proportion_get_rate(b) * table.second);
    return table;
}

static double compute_log_binomial(double n, double k) {
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1);
}

// Twice the hypergeometric tail that contains `first_hits`.
static double compute_two_tailed_p_value(ContingencyTable table) {
    double total = table.first + table.second;
    if (table.first_hits * total < table.hits * table.first)
        table = (ContingencyTable){table.second, table.first, table.hits,
                                   table.hits - table.first_hits};
    double k = table.first_hits, sum = 0;
    double term = exp(compute_log_binomial(table.first, k) +
                      compute_log_binomial(table.second, table.hits - k) -
                      compute_log_binomial(total, table.hits));
    while (term > sum * 1e-12) {
        sum += term;
        term *=
            (table.first - k) * (table.hits - k) / ((k + 1) * (table.second - table.hits + k + 1));
        k++;
    }
    return fmin(1, 2 * sum);
}

double compute_fisher_p_value(Proportion a, Proportion b) {
    return compute_two_tailed_p_value(make_contingency_table(a, b));
}

double compute_min_fisher_p_value(Proportion a, Proportion b) {
    ContingencyTable upper = make_contingency_table(a, b), lower = upper;
    upper.first_hits = fmin(upper.hits, upper.first);
    lower.first_hits = fmax(0, upper.hits - upper.second);
    return fmin(compute_two_tailed_p_value(upper), compute_two_tailed_p_value(lower));
}

double compute_ks_p_value(SortedSample a, SortedSample b, double *distance) {
    *distance = 0;
    for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
        double next = fmin(a.ascending[i], b.ascending[j]);
        while (i < a.count && a.ascending[i] == next)
            i++;
        while (j < b.count && b.ascending[j] == next)
            j++;
        *distance =
            fmax(*distance, fabs((double)i / (double)a.count - (double)j / (double)b.count));
    }
    // The first term of Kolmogorov's series, which is an upper bound on the series.
    double size = a.effective_size * b.effective_size / (a.effective_size + b.effective_size);
    return fmin(1, 2 * exp(-2 * size * *distance * *distance));
}
