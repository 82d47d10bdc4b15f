#include "decode/value/compare.h"

#include "base/number.h"
#include "decode/value/field_path.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

// Every integer up to this is a double.
#define EXACT_IN_DOUBLE (INT64_C(1) << 53)
#define MAX_EXPONENT INT64_C(1000000000000)
#define MAX_TIME_BYTES 80

// sign × 0.DIGITS × 10^exponent. The digits start with one that is not 0, and may hold the point.
typedef struct {
    int sign;
    Slice digits;
    int64_t exponent;
} DecimalText;

static bool read_exponent(Slice text, int64_t *exponent) {
    *exponent = 0;
    if (text.size == 0)
        return true;
    if (!slice_strip_prefix(&text, S("e")) && !slice_strip_prefix(&text, S("E")))
        return false;
    bool plus = slice_strip_prefix(&text, S("+"));
    return parse_int64(text, exponent) && !(plus && text.data[0] == '-') &&
           *exponent < MAX_EXPONENT && *exponent > -MAX_EXPONENT;
}

static bool read_decimal(Slice text, DecimalText *decimal) {
    bool negative = slice_strip_prefix(&text, S("-"));
    if (!negative)
        slice_strip_prefix(&text, S("+"));
    size_t end = 0, point = SLICE_NOT_FOUND, first = SLICE_NOT_FOUND;
    for (; end < text.size; end++) {
        char c = text.data[end];
        if (c == '.' && point == SLICE_NOT_FOUND)
            point = end;
        else if (!is_digit(c))
            break;
        else if (c != '0' && first == SLICE_NOT_FOUND)
            first = end;
    }
    *decimal = (DecimalText){};
    if (end == (point != SLICE_NOT_FOUND) ||
        !read_exponent(slice_skip(text, end), &decimal->exponent))
        return false;
    if (first == SLICE_NOT_FOUND)
        return true;
    point = MIN_OF(point, end);
    decimal->sign = negative ? -1 : 1;
    decimal->digits = (Slice){text.data + first, end - first};
    decimal->exponent += (int64_t)point - (int64_t)first + (first > point);
    return true;
}

bool is_decimal_text(Slice text) {
    return read_decimal(text, &(DecimalText){});
}

static int consume_digit(Slice *digits) {
    slice_strip_prefix(digits, S("."));
    int digit = digits->size ? digits->data[0] : '0';
    *digits = slice_skip(*digits, 1);
    return digit;
}

static Ordering compare_decimals(DecimalText a, DecimalText b) {
    if (a.sign != b.sign || a.sign == 0)
        return GET_ORDERING(a.sign, b.sign);
    int order = ORDER_OF(a.exponent, b.exponent);
    while (order == 0 && (a.digits.size || b.digits.size))
        order = consume_digit(&a.digits) - consume_digit(&b.digits);
    return GET_ORDERING(order * a.sign, 0);
}

bool value_to_double(const Value *value, double *number) {
    if (value->kind == VALUE_INT || value->kind == VALUE_FLOAT) {
        *number = value->kind == VALUE_INT ? (double)value->integer : value->real;
        return true;
    }
    return (value->kind == VALUE_BIG_INT ||
            (value->kind == VALUE_TYPED && get_field_type(value) == TYPE_DECIMAL)) &&
           is_decimal_text(value_get_chars(value)) && parse_double(value_get_chars(value), number);
}

bool value_to_time(const Value *value, Micros *time) {
    if (value->kind != VALUE_STRING && value->kind != VALUE_TYPED)
        return false;
    Slice text = value_get_chars(value);
    if (text.size < sizeof "2026-03-02" - 1 || text.size > MAX_TIME_BYTES || text.data[4] != '-' ||
        text.data[7] != '-' || !is_digit(text.data[0]))
        return false;
    return parse_time(text, time) || parse_user_time(text, 0, time, nullptr);
}

typedef struct {
    char text[DBL_MAX_10_EXP + 8];
} DigitBuffer;

// `value` must be a number, and integral if it is a float.
static DecimalText convert_to_decimal(const Value *value, DigitBuffer *scratch) {
    Slice text = {scratch->text, 0};
    if (value->kind == VALUE_INT)
        text.size =
            (size_t)snprintf(scratch->text, sizeof scratch->text, "%" PRId64, value->integer);
    else if (value->kind == VALUE_FLOAT)
        text.size = (size_t)snprintf(scratch->text, sizeof scratch->text, "%.0f", value->real);
    else
        text = value_get_chars(value);
    DecimalText decimal;
    read_decimal(text, &decimal);
    return decimal;
}

// Rounding is monotonic, so digits are compared only if both round to the same double.
static Ordering compare_numbers(const Value *a, double near_a, const Value *b, double near_b) {
    if (isnan(near_a) || isnan(near_b))
        return isnan(near_a) && isnan(near_b) ? IS_EQUAL : IS_UNORDERED;
    if (near_a != near_b)
        return GET_ORDERING(near_a, near_b);
    if (a->kind == VALUE_FLOAT || b->kind == VALUE_FLOAT) {
        // A float stands for its shortest text, so 0.1 equals the decimal 0.1.
        if (a->kind == b->kind || fabs(near_a) < (double)EXACT_IN_DOUBLE)
            return IS_EQUAL;
        if (isinf(near_a))
            return (a->kind == VALUE_FLOAT) == (near_a > 0) ? IS_GREATER : IS_LESS;
        if (a->kind == VALUE_TYPED || b->kind == VALUE_TYPED)
            return IS_EQUAL;
    }
    DigitBuffer scratch_a, scratch_b;
    return compare_decimals(convert_to_decimal(a, &scratch_a), convert_to_decimal(b, &scratch_b));
}

static bool has_text(const Value *value) {
    return value->kind == VALUE_TYPED || (value_has_chars(value) && value->kind != VALUE_BIG_INT);
}

static bool are_values_equal(const Value *a, const Value *b) {
    return compare_values(a, b) == IS_EQUAL;
}

// Pairs usually have the same order, so the search starts at `start_index`.
static bool has_pair(const Value *map, const Value *key, const Value *value, size_t start_index) {
    for (size_t tried = 0; tried < map->count; tried++) {
        size_t at = (start_index + tried) % map->count;
        if (are_values_equal(value_get_key(map, at), key))
            return are_values_equal(value_get_member(map, at), value);
    }
    return false;
}

static bool are_containers_equal(const Value *a, const Value *b) {
    if (a->count != b->count || (a->kind == VALUE_LIST) != (b->kind == VALUE_LIST))
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (a->kind == VALUE_LIST ? !are_values_equal(&a->items[i], &b->items[i])
                                  : !has_pair(b, value_get_key(a, i), value_get_member(a, i), i))
            return false;
    return true;
}

Ordering compare_values(const Value *a, const Value *b) {
    if (a->kind == VALUE_INT && b->kind == VALUE_INT)
        return GET_ORDERING(a->integer, b->integer);
    double near_a, near_b;
    bool a_is_number = value_to_double(a, &near_a), b_is_number = value_to_double(b, &near_b);
    if (a_is_number || b_is_number)
        return a_is_number && b_is_number ? compare_numbers(a, near_a, b, near_b) : IS_UNORDERED;
    if (has_text(a) && has_text(b)) {
        int order = slice_compare(value_get_chars(a), value_get_chars(b));
        return GET_ORDERING(order, 0);
    }
    if (a->kind == VALUE_BOOL && b->kind == VALUE_BOOL)
        return GET_ORDERING(a->boolean, b->boolean);
    if (a->kind >= VALUE_LIST && b->kind >= VALUE_LIST)
        return are_containers_equal(a, b) ? IS_EQUAL : IS_UNORDERED;
    return a->kind == VALUE_NULL && b->kind == VALUE_NULL ? IS_EQUAL : IS_UNORDERED;
}

int compare_by_kind_and_value(const void *first, const void *second) {
    const Value *a = first, *b = second;
    if (a->kind != b->kind)
        return ORDER_OF(a->kind, b->kind);
    Ordering ordering = compare_values(a, b);
    return (ordering == IS_GREATER) - (ordering == IS_LESS);
}
