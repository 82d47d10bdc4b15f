// Numbers to and from text, exactly and without regard to the locale.
#pragma once

#include "base/buffer.h"

// An optional minus and digits, nothing else. False past the range of int64_t.
bool parse_int64(Slice text, int64_t *number);
// A decimal number with optional sign, fraction and exponent, correctly rounded.
bool parse_double(Slice text, double *number);

// Returns the two digits of `number`, which must be below 100; not NUL-terminated.
static inline const char *get_digit_pair(unsigned number) {
    static const char pairs[] = "0001020304050607080910111213141516171819"
                                "2021222324252627282930313233343536373839"
                                "4041424344454647484950515253545556575859"
                                "6061626364656667686970717273747576777879"
                                "8081828384858687888990919293949596979899";
    return &pairs[2 * number];
}

void append_int64(Buffer *out, int64_t number);
// The shortest text that reads back the same, spelled as Python's repr: 1.0, 1e+16, 1e-05, nan.
void append_double(Buffer *out, double number);
// Converts through the float's shortest text: 0.1f becomes 0.1, not 0.10000000149.
double widen_float(float number);

// Human-readable forms: 1,204,113; 1.2M; 3.4 MB.
void append_count(Buffer *out, int64_t count);
void append_short_count(Buffer *out, int64_t count);
void append_byte_size(Buffer *out, uint64_t bytes);
