#include "base/number.h"

#include "base/digits.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

// The C library converts floats with bignums, at a microsecond each, and has no shortest form.
// Numbers of common magnitudes fit 128 bits, so they are converted exactly here.
__extension__ typedef unsigned __int128 Uint128;

#define MAX_FIVE_EXPONENT 27

static uint64_t get_power_of_five(int exponent) {
    static const uint64_t small[] = {1, 5, 25, 125, 625, 3125, 15625};
    static const uint64_t large[] = {1, 78125, 6103515625, 476837158203125};
    return small[exponent % 7] * large[exponent / 7];
}

bool parse_int64(Slice text, int64_t *number) {
    bool negative = slice_strip_prefix(&text, S("-"));
    uint64_t magnitude = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (!is_digit(text.data[i]) || magnitude > (uint64_t)INT64_MAX / 10)
            return false;
        magnitude = magnitude * 10 + (uint64_t)(text.data[i] - '0');
    }
    if (text.size == 0 || magnitude > (uint64_t)INT64_MAX + negative)
        return false;
    *number = (int64_t)(negative ? 0 - magnitude : magnitude);
    return true;
}

static bool is_exponent(Slice text) {
    if (!slice_strip_prefix(&text, S("e")) && !slice_strip_prefix(&text, S("E")))
        return false;
    if (!slice_strip_prefix(&text, S("-")))
        slice_strip_prefix(&text, S("+"));
    return slice_consists_of(text, is_digit);
}

// The program sets only LC_CTYPE, so strtod and printf always use a point.
[[gnu::noinline]] static double call_strtod(Slice text) {
    char scratch[64];
    char *copy = text.size < sizeof scratch ? scratch : must_alloc(text.size + 1);
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    double number = strtod(copy, nullptr);
    if (copy != scratch)
        free(copy);
    return number;
}

// Returns mantissa / 10^scale, correctly rounded, for a `scale` of up to 19.
static double divide_by_ten(uint64_t mantissa, int scale) {
    uint64_t divisor = get_power_of_five(scale) << scale;
    if (mantissa >> DBL_MANT_DIG == 0)
        return (double)mantissa / (double)divisor;
    int shift = __builtin_clzll(mantissa) + 63 - __builtin_clzll(divisor);
    Uint128 dividend = (Uint128)mantissa << shift;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    // A sticky bit, below a double's precision, keeps a remainder from being rounded as a tie.
    return ldexp((double)(quotient | ((Uint128)quotient * divisor != dividend)), -shift);
}

bool parse_double(Slice text, double *number) {
    if (text.size == 0)
        return false;
    const char *start = text.data + slice_starts_with_one_of(text, "+-"),
               *end = slice_get_end(text);
    uint64_t mantissa = 0;
    const char *point = accumulate_digits(start, end, &mantissa);
    const char *fraction = point + (point < end && *point == '.');
    const char *at = accumulate_digits(fraction, end, &mantissa);
    ptrdiff_t scale = at - fraction, digit_count = point - start + scale;
    if (digit_count == 0 || (at < end && !is_exponent(slice_from_range(at, end))))
        return false;
    if (at < end || digit_count > 19) {
        *number = call_strtod(text);
        return true;
    }
    double magnitude = divide_by_ten(mantissa, (int)scale);
    *number = text.data[0] == '-' ? -magnitude : magnitude;
    return true;
}

// Writes the digits so that they end at `end`.
static inline Slice format_digits(uint64_t number, char *end) {
    char *start = end;
    for (; number >= 100; number /= 100)
        memcpy(start -= 2, get_digit_pair((unsigned)(number % 100)), 2);
    memcpy(start - 2, get_digit_pair((unsigned)number), 2);
    return slice_from_range(start - 1 - (number >= 10), end);
}

void append_int64(Buffer *out, int64_t number) {
    // A copy of constant size is inlined.
    enum { MAX_DIGITS = 20 };
    char scratch[2 * MAX_DIGITS] = {};
    if (number < 0)
        buffer_push(out, '-');
    Slice digits =
        format_digits(number < 0 ? 0 - (uint64_t)number : (uint64_t)number, scratch + MAX_DIGITS);
    memcpy(buffer_reserve(out, MAX_DIGITS), digits.data, MAX_DIGITS);
    out->size += digits.size;
}

// mantissa × 10^exponent
typedef struct {
    uint64_t mantissa;
    int exponent;
} ScaledInteger;

// Scales the range of reals that read as this double to integers of 17 or 18 digits, and drops
// digits for as long as the range still holds one. False outside about 1e-10 to 1e15.
static bool try_fast_decimal(double magnitude, ScaledInteger *decimal) {
    int binary;
    uint64_t mantissa = (uint64_t)(frexp(magnitude, &binary) * 0x1p53);
    int decimals = 17 - (int)floor(binary * 0.30103), shift = 55 - binary - decimals;
    if (decimals > MAX_FIVE_EXPONENT || shift < 2)
        return false;
    // The ends are odd multiples of a half at best, so neither is itself an integer.
    Uint128 scale = get_power_of_five(decimals), middle = 4 * mantissa * scale;
    uint64_t below = (uint64_t)((middle - (mantissa == 1ULL << 52 ? 1 : 2) * scale) >> shift);
    uint64_t last = (uint64_t)((middle + 2 * scale) >> shift), unit = 1;
    for (; below / 10000 < last / 10000; decimals -= 4, unit *= 10000)
        below /= 10000, last /= 10000;
    for (; below / 10 < last / 10; decimals--, unit *= 10)
        below /= 10, last /= 10;
    uint64_t nearest = last;
    if (last - below > 1) {
        uint64_t under = (uint64_t)(middle >> shift) / unit;
        Uint128 halfway = ((Uint128)(2 * under + 1) * unit) << (shift - 1);
        nearest = under + (middle > halfway || (middle == halfway && under % 2));
    }
    *decimal = (ScaledInteger){MIN_OF(MAX_OF(nearest, below + 1), last), -decimals};
    return true;
}

static ScaledInteger round_to_decimal(double magnitude, int digits) {
    char text[40];
    snprintf(text, sizeof text, "%.*e", digits - 1, magnitude);
    ScaledInteger decimal = {};
    const char *at = text;
    for (; *at != 'e'; at++)
        if (is_digit(*at))
            decimal.mantissa = decimal.mantissa * 10 + (uint64_t)(*at - '0');
    decimal.exponent = (int)strtol(at + 1, nullptr, 10) - (digits - 1);
    return decimal;
}

static double convert_to_double(ScaledInteger decimal) {
    char text[40];
    snprintf(text, sizeof text, "%llue%d", (unsigned long long)decimal.mantissa, decimal.exponent);
    return strtod(text, nullptr);
}

static ScaledInteger find_shortest_decimal(double magnitude) {
    ScaledInteger decimal = {};
    if (magnitude == 0 || try_fast_decimal(magnitude, &decimal))
        return decimal;
    for (int digits = magnitude < DBL_MIN ? 1 : DBL_DIG; digits < DBL_DECIMAL_DIG; digits++) {
        decimal = round_to_decimal(magnitude, digits);
        if (convert_to_double(decimal) == magnitude)
            return decimal;
        // Above a power of two doubles lie twice as far apart, so the next decimal may still fit.
        int unused;
        decimal.mantissa++;
        if (frexp(magnitude, &unused) == 0.5 && convert_to_double(decimal) == magnitude)
            return decimal;
    }
    return round_to_decimal(magnitude, DBL_DECIMAL_DIG);
}

static void append_decimal(Buffer *out, ScaledInteger decimal) {
    for (; decimal.mantissa && decimal.mantissa % 10 == 0; decimal.exponent++)
        decimal.mantissa /= 10;
    char scratch[20];
    Slice digits = format_digits(decimal.mantissa, scratch + sizeof scratch);
    int point = (int)digits.size + decimal.exponent;
    if (point > 16 || point < -3) {
        buffer_format(out, "%c%s%.*se%+03d", digits.data[0], digits.size > 1 ? "." : "",
                      SLICE_ARG(slice_skip(digits, 1)), point - 1);
    } else if (point <= 0) {
        buffer_append(out, slice_limit(S("0.000"), (size_t)(2 - point)));
        buffer_append(out, digits);
    } else if (decimal.exponent >= 0) {
        buffer_append(out, digits);
        buffer_repeat(out, '0', (size_t)decimal.exponent);
        buffer_append(out, S(".0"));
    } else {
        buffer_append(out, slice_limit(digits, (size_t)point));
        buffer_push(out, '.');
        buffer_append(out, slice_skip(digits, (size_t)point));
    }
}

void append_double(Buffer *out, double number) {
    if (isnan(number)) {
        buffer_append(out, S("nan"));
        return;
    }
    if (signbit(number))
        buffer_push(out, '-');
    if (isinf(number))
        buffer_append(out, S("inf"));
    else
        append_decimal(out, find_shortest_decimal(fabs(number)));
}

double widen_float(float number) {
    for (int digits = fabsf(number) < FLT_MIN ? 1 : FLT_DIG; digits <= FLT_DECIMAL_DIG; digits++) {
        char text[40];
        snprintf(text, sizeof text, "%.*e", digits - 1, (double)number);
        if (strtof(text, nullptr) == number)
            return strtod(text, nullptr);
    }
    return number;
}

void append_count(Buffer *out, int64_t count) {
    if (count > -1000 && count < 1000) {
        append_int64(out, count);
        return;
    }
    append_count(out, count / 1000);
    buffer_format(out, ",%03d", abs((int)(count % 1000)));
}

static void append_scaled(Buffer *out, double amount, const char *const units[7]) {
    size_t unit = 0;
    for (; fabs(amount) >= 999.5; unit++)
        amount /= 1000;
    buffer_format(out, "%.*f%s", unit > 0 && fabs(amount) < 9.95, amount, units[unit]);
}

void append_short_count(Buffer *out, int64_t count) {
    append_scaled(out, (double)count, (const char *const[]){"", "k", "M", "G", "T", "P", "E"});
}

void append_byte_size(Buffer *out, uint64_t bytes) {
    append_scaled(out, (double)bytes,
                  (const char *const[]){" B", " kB", " MB", " GB", " TB", " PB", " EB"});
}
