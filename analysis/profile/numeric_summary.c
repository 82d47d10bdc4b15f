#include "analysis/profile/numeric_summary.h"

#include "base/number.h"
#include "decode/value/compare.h"

#include <math.h>
#include <stdio.h>

#define MAX_SAMPLE_SIZE 4096
// `integer_sum` holds 2^39 such integers, far more than one batch has.
#define MAX_SUMMED_INTEGER (1 << 24)

static long double get_sum(const NumberAccumulator *numbers) {
    return numbers->sum + (long double)numbers->integer_sum;
}

// `storage` holds a decimal's type name and digits.
static Value get_extremum_value(const Extremum *extremum, Value storage[2]) {
    Slice digits = buffer_view(&extremum->digits);
    if (extremum->value.kind == VALUE_BIG_INT)
        return value_make_chars(VALUE_BIG_INT, digits);
    if (extremum->value.kind != VALUE_TYPED)
        return extremum->value;
    storage[0] = value_make_string(S("Decimal"));
    storage[1] = value_make_string(digits);
    return (Value){.kind = VALUE_TYPED, .items = storage};
}

static void update_extremum(Extremum *extremum, bool is_first, Ordering direction, Value value,
                            double nearest) {
    if (!is_first) {
        Value storage[2], known = get_extremum_value(extremum, storage);
        Ordering outcome = nearest == extremum->nearest ? compare_values(&value, &known)
                                                        : GET_ORDERING(nearest, extremum->nearest);
        if (outcome != direction)
            return;
    }
    extremum->value = value;
    extremum->nearest = nearest;
    extremum->digits.size = 0;
    if (value.kind == VALUE_BIG_INT || value.kind == VALUE_TYPED)
        buffer_append(&extremum->digits, value_get_chars(&value));
}

static void downsample_numbers(NumberAccumulator *numbers, unsigned level) {
    SampledNumber *items = numbers->sampled.items;
    size_t kept_count = 0;
    for (size_t i = 0, count = numbers->sampled.count; i < count; i++) {
        items[kept_count] = items[i];
        kept_count += items[i].level >= level;
    }
    numbers->sampled.count = kept_count;
    numbers->level = level;
}

static inline void sample_number(NumberAccumulator *numbers, double number, unsigned level) {
    if (level < numbers->level)
        return;
    // Grows in large steps, since each batch fills its own samples from empty.
    if (numbers->sampled.count == numbers->sampled.capacity)
        VEC_RESERVE(numbers->sampled, 8 * numbers->sampled.count);
    VEC_PUSH(numbers->sampled, (SampledNumber){number, (uint8_t)level});
    while (numbers->sampled.count >= MAX_SAMPLE_SIZE)
        downsample_numbers(numbers, numbers->level + 1);
}

// Counts and lengths equal an extremum most of the time.
static bool is_same_integer(const Value *value, const Extremum *extremum) {
    return value->kind == VALUE_INT &&
           (extremum->value.kind == VALUE_INT) & (value->integer == extremum->value.integer);
}

[[gnu::noinline]] static void update_range(NumberAccumulator *numbers, bool is_first, Value value,
                                           double nearest) {
    if (is_first || nearest <= numbers->min.nearest)
        update_extremum(&numbers->min, is_first, IS_LESS, value, nearest);
    if (is_first || nearest >= numbers->max.nearest)
        update_extremum(&numbers->max, is_first, IS_GREATER, value, nearest);
}

[[gnu::always_inline]] static inline void add_number(NumberAccumulator *numbers, Value value,
                                                     double nearest, uint64_t random_bits) {
    bool is_first = numbers->count++ == 0;
    numbers->increase_count += !is_first & (nearest > numbers->previous);
    numbers->previous = nearest;
    if (value.kind == VALUE_INT && fabs(nearest) < MAX_SUMMED_INTEGER)
        numbers->integer_sum += value.integer;
    else
        numbers->sum += nearest;
    sample_number(numbers, nearest, (unsigned)__builtin_clzll(random_bits | 1));
    // No branch for each comparison: a series that often equals an extremum would mispredict them.
    bool is_low = (nearest <= numbers->min.nearest) & !is_same_integer(&value, &numbers->min);
    bool is_high = (nearest >= numbers->max.nearest) & !is_same_integer(&value, &numbers->max);
    if (is_first | is_low | is_high)
        update_range(numbers, is_first, value, nearest);
}

void numbers_add(NumberAccumulator *numbers, const Value *value, double nearest,
                 uint64_t random_bits) {
    add_number(numbers, *value, nearest, random_bits);
}

void numbers_add_size(NumberAccumulator *numbers, size_t size, uint64_t random_bits) {
    add_number(numbers, value_make_int((int64_t)size), (double)(int64_t)size, random_bits);
}

void numbers_merge(NumberAccumulator *into, const NumberAccumulator *from) {
    if (from->count == 0)
        return;
    Value storage[2], value = get_extremum_value(&from->min, storage);
    into->increase_count +=
        from->increase_count + (into->count && from->min.nearest > into->previous);
    update_extremum(&into->min, into->count == 0, IS_LESS, value, from->min.nearest);
    value = get_extremum_value(&from->max, storage);
    update_extremum(&into->max, into->count == 0, IS_GREATER, value, from->max.nearest);
    into->count += from->count;
    into->previous = from->previous;
    into->sum += get_sum(from);
    if (from->level > into->level)
        downsample_numbers(into, from->level);
    const SampledNumber *items = from->sampled.items;
    for (size_t i = 0, count = from->sampled.count; i < count; i++)
        if (__builtin_expect(items[i].level >= into->level, false))
            sample_number(into, items[i].number, items[i].level);
}

// Returns the double nearest to steps * 10^exponent, so that an edge prints as 0.3 and not
// 0.30000000000000004.
static double round_edge(double steps, int exponent) {
    char text[64];
    int size = snprintf(text, sizeof text, "%.0fe%d", steps, exponent);
    double edge = 0;
    parse_double((Slice){text, (size_t)size}, &edge);
    return edge;
}

// The bin width is 1, 2 or 5 times a power of ten, and at least 1 for integers.
static void compute_bin_edges(Distribution *distribution, double low, double high,
                              bool all_integers) {
    static const int widths[] = {1, 2, 5};
    double min_width =
        fmax(high / HISTOGRAM_BINS - low / HISTOGRAM_BINS, fmax(fabs(low), fabs(high)) * 1e-14);
    int exponent = (int)floor(log10(fmax(min_width, all_integers ? 1 : 1e-300)));
    for (size_t tried = 0;; tried++) {
        int width = widths[tried % COUNT_OF(widths)];
        int power = exponent + (int)(tried / COUNT_OF(widths));
        double first = floor(low / pow(10, power) / width) + 1;
        while (round_edge(first * width, power) > low)
            first--;
        for (size_t i = 0; i < HISTOGRAM_BINS; i++) {
            double steps = (first + (double)i) * width;
            distribution->bins[i] =
                (HistogramBin){round_edge(steps, power), round_edge(steps + width, power), 0};
            distribution->bin_count = i + 1;
            if (distribution->bins[i].high > high)
                return;
        }
    }
}

// Scales the sampled counts so that they sum to `count`.
static void fill_bins(Distribution *distribution) {
    size_t at = 0, before = 0;
    for (size_t i = 0; i < distribution->bin_count; i++) {
        while (at < distribution->sampled_count &&
               distribution->sampled[at] < distribution->bins[i].high)
            at++;
        size_t through = (size_t)llround((double)at * (double)distribution->count /
                                         (double)distribution->sampled_count);
        // The first and last bins contain the minimum and maximum, even if those were not sampled.
        if (i + 1 < distribution->bin_count)
            through = MIN_OF(MAX_OF(through, 1), distribution->count - 1);
        distribution->bins[i].count = through - before;
        before = through;
    }
}

static int compare_doubles(const void *a, const void *b) {
    return ORDER_OF(*(const double *)a, *(const double *)b);
}

static Value copy_extremum(const Extremum *extremum, Arena *arena) {
    Value storage[2], value = get_extremum_value(extremum, storage);
    return value_copy(arena, &value);
}

Distribution numbers_summarize(const NumberAccumulator *numbers, Arena *arena) {
    size_t count = numbers->sampled.count;
    if (count == 0)
        return (Distribution){};
    double *sampled = arena_alloc(arena, count * sizeof *sampled);
    for (size_t i = 0; i < count; i++)
        sampled[i] = numbers->sampled.items[i].number;
    qsort(sampled, count, sizeof *sampled, compare_doubles);
    Distribution distribution = {.count = numbers->count,
                                 .increase_count = numbers->increase_count,
                                 .min = copy_extremum(&numbers->min, arena),
                                 .max = copy_extremum(&numbers->max, arena),
                                 .mean = (double)(get_sum(numbers) / (long double)numbers->count),
                                 .median = sampled[(count - 1) / 2] / 2 + sampled[count / 2] / 2,
                                 .p95 = sampled[(95 * count + 99) / 100 - 1],
                                 .sampled = sampled,
                                 .sampled_count = count};
    bool all_integers = true;
    for (size_t i = 0; i < count; i++)
        all_integers &= sampled[i] == floor(sampled[i]);
    // Near DBL_MAX the outer bin edges would overflow.
    if (fmax(-numbers->min.nearest, numbers->max.nearest) < 1e300)
        compute_bin_edges(&distribution, numbers->min.nearest, numbers->max.nearest, all_integers);
    fill_bins(&distribution);
    return distribution;
}

void numbers_free(NumberAccumulator *numbers) {
    buffer_free(&numbers->min.digits);
    buffer_free(&numbers->max.digits);
    VEC_FREE(numbers->sampled);
}
