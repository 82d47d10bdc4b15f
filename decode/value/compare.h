// The order of values, exact for integers and decimals of any size.
#pragma once

#include "base/timestamp.h"
#include "decode/value/value.h"

// Each is a bit, so that an operator is the set of outcomes that satisfy it.
typedef enum { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4, IS_UNORDERED = 8 } Ordering;

#define GET_ORDERING(a, b) ((a) < (b) ? IS_LESS : (a) > (b) ? IS_GREATER : IS_EQUAL)

// Whether all of the text is a number, such as -12, 1.50 or 1e-3.
bool is_decimal_text(Slice text);
// Converts an integer, a float or a decimal to the nearest double.
bool value_to_double(const Value *value, double *number);
// Converts a value whose text is a date or a date and time. The default zone is UTC.
bool value_to_time(const Value *value, Micros *time);

// Numbers of any type compare as numbers, and strings, bytes, times and enums by their text.
// Containers are equal or unordered. Values of different categories are unordered.
Ordering compare_values(const Value *a, const Value *b);
// A qsort comparator for Values. Unordered values of one kind are equal.
int compare_by_kind_and_value(const void *first, const void *second);
