// Compares one field's numeric distribution and top values in two runs.
#include "analysis/diff/diff_fields.h"
#include "decode/value/compare.h"

#include <math.h>

#define MAX_TESTED_TOP_VALUES 20
// Minimum effect sizes: of the Kolmogorov-Smirnov statistic, and of a value's proportion.
#define MIN_KS_DISTANCE 0.1
#define MIN_RATE_SHIFT 0.05
#define MIN_NEW_VALUE_RATE 0.01

static bool has_id_suffix(Slice path) {
    static const char *const endings[] = {"_id", ".id",    "Id",    "ID",     "_no",
                                          "seq", "offset", "index", "number", "Number"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (slice_ends_with(path, make_slice(endings[i])))
            return true;
    return false;
}

// Seconds, milliseconds, microseconds or nanoseconds since 1970, from 2010 to 2060; or 20260302.
static bool is_numeric_timestamp(const Distribution *distribution) {
    static const double spans[][2] = {{1.26e9, 2.84e9},
                                      {1.26e12, 2.84e12},
                                      {1.26e15, 2.84e15},
                                      {1.26e18, 2.84e18},
                                      {20100101, 20600101}};
    for (size_t i = 0; distribution->count && i < COUNT_OF(spans); i++)
        if (distribution->sampled[0] >= spans[i][0] &&
            distribution->sampled[distribution->sampled_count - 1] < spans[i][1])
            return true;
    return false;
}

// Times, ids and counters differ between any two runs.
static bool is_volatile_field(const FieldProfile *field) {
    const Distribution *numbers = &field->numbers;
    if (2 * (field->time_count + field->types[TYPE_TIME]) > field->top.total ||
        is_numeric_timestamp(numbers))
        return true;
    return field_get_dominant_type(field) == TYPE_INTEGER &&
           2 * field->top.distinct > field->top.total &&
           (has_id_suffix(field->path) ||
            (10 * field->top.distinct >= 9 * field->top.total &&
             10 * (numbers->increase_count + 1) >= 9 * numbers->count));
}

static SortedSample get_sorted_sample(const FieldProfile *field) {
    const Distribution *distribution = &field->numbers;
    return (SortedSample){
        distribution->sampled, distribution->sampled_count,
        fmin((double)distribution->sampled_count,
             make_field_proportion(field, 0, distribution->count).effective_size)};
}

// The proportion of `sorted` that is outside the range of `other` by more than that range's width.
static Proportion count_outliers(SortedSample sorted, SortedSample other) {
    double low = other.ascending[0], high = other.ascending[other.count - 1];
    Proportion outliers = {0, sorted.count, sorted.effective_size};
    for (size_t i = 0; i < sorted.count; i++)
        outliers.count +=
            sorted.ascending[i] > high + (high - low) || sorted.ascending[i] < low - (high - low);
    return outliers;
}

static bool compare_ranges(FieldComparison *comparison) {
    const FieldProfile *old_field = comparison->fields[DIFF_OLD];
    const FieldProfile *new_field = comparison->fields[DIFF_NEW];
    if (old_field->numbers.count == 0 || new_field->numbers.count == 0)
        return false;
    TestFamily *family = &comparison->values;
    SortedSample before = get_sorted_sample(old_field), after = get_sorted_sample(new_field);
    double distance, p_value = compute_ks_p_value(before, after, &distance);
    // The p-value of two fully separated samples is the minimum attainable.
    Proportion none = {0, before.count, before.effective_size},
               all = {after.count, after.count, after.effective_size};
    double min_p_value = compute_fisher_p_value(none, all);
    if (distance == 1)
        p_value = min_p_value;
    bool shifted =
        is_significant(comparison, family, p_value, min_p_value) && distance >= MIN_KS_DISTANCE;
    if (!shifted &&
        !test_proportions(comparison, family, none, count_outliers(after, before), &p_value))
        return false;
    add_field_change(comparison,
                     (Change){.kind = CHANGE_RANGE, .p_value = p_value, .side = DIFF_NEW});
    return true;
}

// A value that contains a date, such as a daily file name, differs between any two runs.
static bool contains_date(const Value *value) {
    Slice text = value->kind == VALUE_STRING ? value_get_chars(value) : S("");
    static const char shape[] = "20dd-dd-dd";
    for (size_t at = 0; at + sizeof shape - 1 <= text.size; at++) {
        size_t same = 0;
        for (char c; shape[same] && (c = text.data[at + same]); same++)
            if (shape[same] == 'd' ? !is_digit(c)
                                   : c != shape[same] && (shape[same] != '-' || c != '/'))
                break;
        if (!shape[same])
            return true;
    }
    return false;
}

static const TopValue *find_top_value(const TopValues *top, const TopValue *target) {
    for (size_t i = 0; i < top->count; i++)
        if (compare_values(&top->items[i].value, &target->value) == IS_EQUAL)
            return &top->items[i];
    return nullptr;
}

static bool has_shifted(FieldComparison *comparison, ValueShift *shift) {
    const FieldProfile *const *fields = comparison->fields;
    for (size_t side = 0; side < 2; side++) {
        const TopValue *found = find_top_value(&fields[side]->top, shift->value);
        shift->proportions[side] =
            make_field_proportion(fields[side], found ? found->count : 0, fields[side]->top.total);
    }
    // Counts may be underestimates, so use the upper bound of the smaller proportion.
    size_t smaller =
        proportion_get_rate(shift->proportions[1]) < proportion_get_rate(shift->proportions[0]);
    Proportion low = shift->proportions[smaller], high = shift->proportions[!smaller];
    low.count = MIN_OF(low.count + 2 * fields[smaller]->top.max_error, low.total);
    double difference = proportion_get_rate(high) - proportion_get_rate(low);
    return test_proportions(comparison, &comparison->values, low, high, &shift->p_value) &&
           difference >= (low.count ? MIN_RATE_SHIFT : MIN_NEW_VALUE_RATE);
}

// Increases come first, since the decreases are usually their consequence.
static int compare_shifts(const void *a, const void *b) {
    const ValueShift *x = a, *y = b;
    double increase_x =
        proportion_get_rate(x->proportions[1]) - proportion_get_rate(x->proportions[0]);
    double increase_y =
        proportion_get_rate(y->proportions[1]) - proportion_get_rate(y->proportions[0]);
    if ((increase_x > 0) != (increase_y > 0))
        return increase_x > 0 ? -1 : 1;
    return x->p_value != y->p_value ? ORDER_OF(x->p_value, y->p_value)
                                    : ORDER_OF(fabs(increase_y), fabs(increase_x));
}

// Whether a difference between the values' types is reported as a type change.
static bool are_types_certain(const FieldComparison *comparison) {
    return !field_has_inferred_type(comparison->fields[DIFF_OLD]) &&
           !field_has_inferred_type(comparison->fields[DIFF_NEW]);
}

static void compare_top_values(FieldComparison *comparison) {
    const FieldProfile *const *fields = comparison->fields;
    ValueShift shifts[2 * MAX_TESTED_TOP_VALUES];
    size_t count = 0;
    TopValues tested = fields[0]->top;
    tested.count = MIN_OF(tested.count, MAX_TESTED_TOP_VALUES);
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < MIN_OF(fields[side]->top.count, MAX_TESTED_TOP_VALUES); i++) {
            const TopValue *value = &fields[side]->top.items[i];
            shifts[count] = (ValueShift){.value = value};
            if (!value->is_truncated &&
                (fields[!side]->types[get_field_type(&value->value)] ||
                 !are_types_certain(comparison)) &&
                !contains_date(&value->value) && !(side == 1 && find_top_value(&tested, value)))
                count += has_shifted(comparison, &shifts[count]);
        }
    }
    if (count == 0)
        return;
    qsort(shifts, count, sizeof *shifts, compare_shifts);
    bool has_decreased =
        proportion_get_rate(shifts->proportions[1]) < proportion_get_rate(shifts->proportions[0]);
    void *copy = ARENA_ARRAY(&comparison->result->arena, ValueShift, count);
    add_field_change(comparison, (Change){.kind = CHANGE_TOP_VALUE,
                                          .p_value = shifts->p_value,
                                          .side = has_decreased ? DIFF_OLD : DIFF_NEW,
                                          .shifts = memcpy(copy, shifts, count * sizeof *shifts),
                                          .shift_count = count});
}

void compare_field_values(FieldComparison *comparison) {
    const FieldProfile *before = comparison->fields[DIFF_OLD],
                       *after = comparison->fields[DIFF_NEW];
    if (is_volatile_field(before) && is_volatile_field(after))
        return;
    // A type or range change makes the top value changes redundant.
    if (!compare_ranges(comparison) &&
        (field_get_dominant_type(before) == field_get_dominant_type(after) ||
         !are_types_certain(comparison)))
        compare_top_values(comparison);
}
