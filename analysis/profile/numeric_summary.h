// The exact range and mean of a series of numbers, and a random sample for its quantiles. Sampling
// depends only on each number's random bits, not on order. Zero-initialized means empty.
#pragma once

#include "analysis/profile/profile.h"

// A minimum or maximum that owns its digits.
typedef struct {
    Value value;
    double nearest;
    Buffer digits;
} Extremum;

typedef struct [[gnu::packed]] {
    double number;
    uint8_t level; // the leading zeros of its random bits
} SampledNumber;

typedef struct {
    size_t count, increase_count;
    double previous;
    long double sum;
    int64_t integer_sum; // of small integers, which are not in `sum` since long double is slow
    Extremum min, max;
    // The sample: the numbers whose random bits have at least `level` leading zeros.
    unsigned level;
    VEC(SampledNumber) sampled;
} NumberAccumulator;

// `nearest` is the finite double nearest to `value`.
void numbers_add(NumberAccumulator *numbers, const Value *value, double nearest,
                 uint64_t random_bits);
void numbers_add_size(NumberAccumulator *numbers, size_t size, uint64_t random_bits);
void numbers_merge(NumberAccumulator *into, const NumberAccumulator *from);
// The result is allocated in `arena`.
Distribution numbers_summarize(const NumberAccumulator *numbers, Arena *arena);
void numbers_free(NumberAccumulator *numbers);
