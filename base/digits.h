// Reads runs of decimal digits eight at a time, without a branch per digit.
#pragma once

#include "base/slice.h"

// `exponent` must be at most 8.
static inline uint32_t get_power_of_ten(size_t exponent) {
    static const uint32_t powers[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    return powers[exponent];
}

// `digits` holds one digit's value in each byte, the most significant in the lowest.
static inline uint64_t combine_eight_digits(uint64_t digits) {
    uint64_t pairs = (digits * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ff;
    uint64_t quads = (pairs * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffff;
    return (quads * (UINT64_C(10000) << 32 | 1)) >> 32;
}

// Appends the digits that start at `at` to `number`, modulo 2^64. Returns the position after them.
[[gnu::always_inline]] static inline const char *accumulate_digits(const char *at, const char *end,
                                                                   uint64_t *number) {
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    const uint64_t ones = 0x0101010101010101;
    for (uint64_t word; end - at >= 8; at += 8) {
        memcpy(&word, at, sizeof word);
        uint64_t digits = word - ones * '0';
        uint64_t non_digits = (digits | (word + ones * (0x7f - '9'))) & ones << 7;
        if (non_digits) {
            size_t count = (size_t)__builtin_ctzll(non_digits) / 8;
            // Two shifts, since one by 64 is undefined.
            *number = *number * get_power_of_ten(count) +
                      combine_eight_digits(digits << 8 << (56 - 8 * count));
            return at + count;
        }
        *number = *number * get_power_of_ten(8) + combine_eight_digits(digits);
    }
#endif
    for (; at < end && is_digit(*at); at++)
        *number = *number * 10 + (uint64_t)(*at - '0');
    return at;
}
