// Finds scalars and lengths outside the healthy distribution. Ids and times differ in every sample,
// so a new value is weighted by how often healthy values repeat.
#include "analysis/diagnosis/predicates.h"

#include "base/hash.h"
#include "base/number.h"

#include <math.h>

#define MAX_SHAPE_BYTES 256

int get_cell_kind(const Value *value, const Value *outer) {
    FieldType type = get_field_type(value);
    return value != outer ? KIND_JSON : type == TYPE_TEXT ? TYPE_STRING : (int)type;
}

static bool is_number(int kind) {
    return kind == TYPE_INTEGER || kind == TYPE_FLOAT || kind == TYPE_DECIMAL;
}

static double convert_to_double(const Value *value) {
    double number = NAN;
    if (value->kind == VALUE_INT || value->kind == VALUE_FLOAT)
        return value->kind == VALUE_INT ? (double)value->integer : value->real;
    parse_double(value_get_chars(value), &number);
    return number;
}

static uint64_t hash_value(const Value *value) {
    if (value_has_chars(value) || value->kind == VALUE_TYPED)
        return hash_bytes(value_get_chars(value), 0);
    return hash_number(value->kind == VALUE_BOOL ? value->boolean : (uint64_t)value->integer, 0);
}

// A run of digits or of letters counts once: 12.5 and 3.25 have the same shape, and 12kg another.
static uint64_t hash_shape(const Value *value) {
    Slice text = slice_limit(value_get_chars(value), MAX_SHAPE_BYTES);
    uint64_t hash = 0;
    int last = -1;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        int class = is_digit(c) ? '9' : is_letter(c) ? 'a' : c & 0x80 ? 0x80 : c;
        if (class != last)
            hash = hash_number((uint64_t)class, hash);
        last = class;
    }
    return hash;
}

static uint64_t hash_feature(PredicateTest test, const Value *value) {
    return test == TEST_SHAPE ? hash_shape(value) : hash_value(value);
}

static double get_measure(PredicateTest test, const Value *value) {
    return test == TEST_LENGTH ? value->count : convert_to_double(value);
}

static int compare_hashes(const void *a, const void *b) {
    return ORDER_OF(*(const uint64_t *)a, *(const uint64_t *)b);
}

bool predicate_matches_value(const ValuePredicate *predicate, const Value *value,
                             const Value *outer) {
    if (predicate->test == TEST_PRESENT)
        return true;
    if (predicate->test == TEST_LACKS_KEY)
        return value_has_pairs(value) && !value_find(value, predicate->key);
    if (predicate->test == TEST_LENGTH && value->kind == VALUE_LIST)
        outer = value;
    if (get_cell_kind(value, outer) != predicate->kind)
        return false;
    if (predicate->test == TEST_KIND)
        return true;
    if (predicate->test == TEST_NUMBER || predicate->test == TEST_LENGTH) {
        double measure = get_measure(predicate->test, value);
        return !(measure >= predicate->low && measure <= predicate->high);
    }
    uint64_t feature = hash_feature(predicate->test, value);
    return !bsearch(&feature, predicate->healthy_hashes, predicate->healthy_hash_count,
                    sizeof feature, compare_hashes);
}

size_t count_matching_samples(ValueCells cells, const ValuePredicate *predicate) {
    size_t count = 0;
    uint32_t last_sample = 0;
    for (size_t i = 0; i < cells.count; i++) {
        const ValueCell *cell = &cells.items[i];
        if ((!count || last_sample != cell->sample_index) &&
            (!predicate || predicate_matches_value(predicate, cell->value, cell->outer))) {
            last_sample = cell->sample_index;
            count++;
        }
    }
    return count;
}

// The first distinct values of the cells that match `predicate`, or of all if it is nullptr.
static DifferenceSide collect_examples(ValueCells cells, const ValuePredicate *predicate) {
    DifferenceSide side = {.count = count_matching_samples(cells, predicate)};
    for (size_t i = 0; i < cells.count && side.value_count < MAX_EXAMPLE_COUNT; i++) {
        const Value *value = cells.items[i].value;
        bool is_new = !predicate || predicate_matches_value(predicate, value, cells.items[i].outer);
        for (size_t j = 0; is_new && j < side.value_count; j++)
            is_new = hash_value(&side.values[j]) != hash_value(value);
        if (is_new)
            side.values[side.value_count++] = *value;
    }
    return side;
}

// Sets the predicate's `healthy_hashes`. Returns the Good-Turing probability that a new
// healthy value has none of them: the proportion that occurred once.
static double collect_healthy_hashes(InputComparison *comparison, ValuePredicate *predicate,
                                     ValueCells healthy) {
    uint64_t *usual = ARENA_ARRAY(comparison->scratch, uint64_t, healthy.count);
    for (size_t i = 0; i < healthy.count; i++)
        usual[i] = hash_feature(predicate->test, healthy.items[i].value);
    qsort(usual, healthy.count, sizeof *usual, compare_hashes);
    size_t singles = 0, distinct = 0;
    for (size_t start = 0, end = 0; start < healthy.count; start = end) {
        while (end < healthy.count && usual[end] == usual[start])
            end++;
        singles += end - start == 1;
        usual[distinct++] = usual[start];
    }
    predicate->healthy_hashes = usual;
    predicate->healthy_hash_count = distinct;
    return (double)(singles + 1) / (double)(healthy.count + 1);
}

static bool is_named_as_id_or_time(Slice name) {
    static const char *const endings[] = {"_id", "Id",  "ID",   "_at",  "At",    "_ts",
                                          "_ms", "_no", "Time", "Date", "_time", "_date"};
    static const char *const names[] = {"id",     "uuid", "ts",  "time", "timestamp", "date",
                                        "offset", "seq",  "day", "hour", "sequence"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (slice_ends_with(name, make_slice(endings[i])))
            return true;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (slice_equal_nocase(name, make_slice(names[i])))
            return true;
    return false;
}

static bool is_time_like(const ValueCell *cell) {
    Slice text = cell->kind == TYPE_STRING ? value_get_chars(cell->value) : (Slice){};
    return cell->kind == TYPE_TIME || (text.size >= 10 && is_digit(text.data[0]) &&
                                       text.data[4] == '-' && text.data[7] == '-');
}

// `usual` has the values that describe `healthy`.
static bool add_anomaly(InputComparison *comparison, const ValuePredicate *predicate,
                        ValueCells failing, ValueCells healthy, double certainty,
                        DifferenceSide usual) {
    size_t before = comparison->found.count;
    usual.count = usual.total = count_matching_samples(healthy, nullptr);
    InputDifference difference = {.kind = DIFFERENCE_VALUE,
                                  .failing = collect_examples(failing, predicate),
                                  .healthy = usual};
    for (size_t i = 0; i < difference.failing.value_count; i++) {
        Value *value = &difference.failing.values[i];
        if (predicate->test == TEST_LENGTH)
            *value = value_make_int(value->count);
        else
            difference.named |= references_have_value(&comparison->references, value);
    }
    if (difference.failing.count)
        comparison_add_difference(comparison, predicate, certainty, difference);
    return comparison->found.count > before;
}

// Also sets the values of `bounds`.
static ValuePredicate compute_range(PredicateTest test, ValueCells healthy,
                                    DifferenceSide *bounds) {
    ValuePredicate predicate = {
        .test = test, .kind = healthy.items->kind, .low = INFINITY, .high = -INFINITY};
    *bounds = (DifferenceSide){.values = {*healthy.items->value}};
    for (const ValueCell *cell = healthy.items; cell < healthy.items + healthy.count; cell++) {
        double measure = get_measure(test, cell->value);
        Value bound = test == TEST_LENGTH ? value_make_int(cell->value->count) : *cell->value;
        if (measure < predicate.low) {
            predicate.low = measure;
            bounds->values[0] = bound;
        }
        if (measure > predicate.high) {
            predicate.high = measure;
            bounds->values[1] = bound;
        }
    }
    bounds->value_count = predicate.high > predicate.low ? 2 : 1;
    return predicate;
}

// A new healthy value is outside the range of n values with probability 2 / (n + 1).
static double compute_range_certainty(ValueCells healthy) {
    return 1 - 2 / (double)(healthy.count + 2);
}

static bool compare_numbers(InputComparison *comparison, ValueCells failing, ValueCells healthy,
                            bool is_serial) {
    DifferenceSide usual;
    ValuePredicate near = compute_range(TEST_NUMBER, healthy, &usual), far = near;
    // Ids and times grow past the healthy range, so only their sign can be anomalous.
    double margin = is_serial ? INFINITY : (near.high - near.low) / 2;
    far.low = near.low - margin;
    far.high = near.high + margin;
    if (near.low >= 0)
        far.low = MAX_OF(far.low, near.low > (is_serial ? 1 : 0) ? nextafter(0, 1) : 0);
    if (!is_serial &&
        count_matching_samples(failing, &near) > count_matching_samples(failing, &far) &&
        count_matching_samples(failing, &near) == comparison->input_count)
        return add_anomaly(comparison, &near, failing, healthy,
                           0.7 * compute_range_certainty(healthy), usual);
    return add_anomaly(comparison, &far, failing, healthy, 0.9 * compute_range_certainty(healthy),
                       usual);
}

// Nearly all distinct, and either dense or far from zero relative to their range.
static bool are_serial_numbers(ValueCells healthy, double new_probability) {
    ValuePredicate range = compute_range(TEST_NUMBER, healthy, &(DifferenceSide){});
    double span = range.high - range.low;
    bool is_dense = healthy.items->kind == TYPE_INTEGER && span < 1.2 * (double)healthy.count;
    bool is_far = span < range.low / 20;
    return new_probability > 0.9 &&
           ((is_dense && healthy.count > (is_far ? 2 : 10)) || (is_far && range.low > 1e8));
}

void compare_lengths(InputComparison *comparison, ValueCells failing, ValueCells healthy) {
    DifferenceSide usual;
    ValuePredicate predicate = compute_range(TEST_LENGTH, healthy, &usual);
    if (healthy.items->value->kind == VALUE_LIST) {
        predicate.kind = TYPE_LIST;
        // A single string rarely contains this many commas.
        constexpr double MAX_ITEMS_PER_STRING = 8;
        if (has_inferred_length(failing))
            predicate.high *= MAX_ITEMS_PER_STRING;
        if (has_inferred_length(healthy))
            predicate.low = ceil(predicate.low / MAX_ITEMS_PER_STRING);
    } else {
        predicate.low = ceil(predicate.low / 2);
        predicate.high *= 2;
    }
    add_anomaly(comparison, &predicate, failing, healthy, 0.8 * compute_range_certainty(healthy),
                usual);
}

void compare_scalars(InputComparison *comparison, ValueCells failing, ValueCells healthy) {
    ValuePredicate values = {.test = TEST_VALUE, .kind = healthy.items->kind}, shapes = values;
    double new_probability = collect_healthy_hashes(comparison, &values, healthy);
    bool is_serial = is_named_as_id_or_time(comparison->name) || is_time_like(healthy.items);
    if (is_number(values.kind)) {
        is_serial |= are_serial_numbers(healthy, new_probability);
        if (compare_numbers(comparison, failing, healthy, is_serial) || values.kind != TYPE_INTEGER)
            return;
    }
    DifferenceSide usual = collect_examples(healthy, nullptr);
    usual.value_count = values.healthy_hash_count;
    // Squared, because among many fields some have a new value at random.
    double certainty = 0.9 * (1 - new_probability) * (1 - new_probability);
    if (!is_serial && new_probability < 0.7 &&
        add_anomaly(comparison, &values, failing, healthy, certainty, usual))
        return;
    size_t before = comparison->found.count;
    if (values.kind == TYPE_STRING) {
        shapes.test = TEST_SHAPE;
        new_probability = collect_healthy_hashes(comparison, &shapes, healthy);
        DifferenceSide like = {.values = {*healthy.items->value}, .value_count = 1};
        if (new_probability < 0.4)
            add_anomaly(comparison, &shapes, failing, healthy, 0.85 * (1 - new_probability), like);
    }
    if (comparison->found.count == before &&
        (values.kind == TYPE_STRING || values.kind == TYPE_BYTES))
        compare_lengths(comparison, failing, healthy);
    // Report even an id if the message quotes it, and a date if the code reads it.
    bool is_read = code_has_identifier(comparison->references.source, comparison->name);
    if (comparison->found.count == before)
        add_anomaly(comparison, &values, failing, healthy, is_read ? certainty / 3 : 0, usual);
}
