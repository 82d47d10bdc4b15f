// Compares two runs' field sets, types, null rates and missing rates.
#include "analysis/diff/diff_fields.h"

#include <math.h>

// With this many samples per run, a rate that flips between 0% and 100% is a schema change.
#define MIN_SAMPLES_FOR_FLIP 3
// With fewer samples in either run, only such flips are detectable.
#define MIN_SAMPLES_FOR_POWER 10

bool is_significant(FieldComparison *comparison, TestFamily *family, double p_value,
                    double min_p_value) {
    if (!comparison->is_counting)
        return p_value <= family->threshold;
    if (min_p_value <= FAMILY_ERROR_RATE)
        VEC_PUSH(family->min_p_values, min_p_value);
    return false;
}

bool test_proportions(FieldComparison *comparison, TestFamily *family, Proportion before,
                      Proportion after, double *p_value) {
    if (before.total == 0 || after.total == 0)
        return false;
    *p_value = comparison->is_counting ? 1 : compute_fisher_p_value(before, after);
    return is_significant(comparison, family, *p_value,
                          comparison->is_counting ? compute_min_fisher_p_value(before, after) : 1);
}

static int compare_p_values(const void *a, const void *b) {
    return ORDER_OF(*(const double *)a, *(const double *)b);
}

// Finds the smallest k for which at most k tests can reach the error rate divided by k.
static void set_threshold(TestFamily *family) {
    VEC_SORT(family->min_p_values, compare_p_values);
    size_t tests = 1;
    while (tests < family->min_p_values.count &&
           family->min_p_values.items[tests] <= FAMILY_ERROR_RATE / (double)tests)
        tests++;
    family->threshold = FAMILY_ERROR_RATE / (double)tests;
    VEC_FREE(family->min_p_values);
}

Proportion make_field_proportion(const FieldProfile *field, size_t count, size_t total) {
    return (Proportion){MIN_OF(count, total), total,
                        (double)total * field->effective_size / (double)field->count};
}

void add_field_change(FieldComparison *comparison, Change change) {
    change.step = comparison->pcollection->step;
    change.pcollection = comparison->pcollection->pcollection->name;
    memcpy(change.fields, comparison->fields, sizeof change.fields);
    change.path = change.fields[change.fields[DIFF_NEW] ? DIFF_NEW : DIFF_OLD]->path;
    VEC_PUSH(comparison->result->changes, change);
}

// With enough samples any drift is significant, so also require a minimum effect size.
static bool is_large_shift(double a, double b) {
    double low = fmin(a, b), high = fmax(a, b);
    return low == 0 || high == 1 || high - low >= 0.05 || high >= 2 * low ||
           1 - low >= 2 * (1 - high);
}

static bool test_structure(FieldComparison *comparison, Proportion before, Proportion after,
                           double *p_value) {
    double old_rate = proportion_get_rate(before), new_rate = proportion_get_rate(after);
    if (test_proportions(comparison, &comparison->structure, before, after, p_value))
        return is_large_shift(old_rate, new_rate);
    return !comparison->is_counting && fabs(old_rate - new_rate) == 1 &&
           fmin(before.effective_size, after.effective_size) >= MIN_SAMPLES_FOR_FLIP;
}

// Adds `change` if its two proportions differ.
static void compare_rates(FieldComparison *comparison, Change change) {
    Proportion before = change.proportions[DIFF_OLD], after = change.proportions[DIFF_NEW];
    if (!test_structure(comparison, before, after, &change.p_value))
        return;
    bool is_in_old_run = change.kind == CHANGE_FIELD_REMOVED ||
                         (change.kind != CHANGE_FIELD_ADDED &&
                          proportion_get_rate(before) > proportion_get_rate(after));
    change.side = is_in_old_run ? DIFF_OLD : DIFF_NEW;
    add_field_change(comparison, change);
}

// Relative to the parent objects, so that a missing object is one change and not one per field.
static Proportion get_missing_proportion(const FieldProfile *field, const FieldProfile *parent) {
    size_t count = field ? MIN_OF(field->count, parent->container_count) : 0;
    return make_field_proportion(parent, parent->container_count - count, parent->container_count);
}

static void compare_presence(FieldComparison *comparison, const FieldProfile *const parents[2]) {
    const FieldProfile *const *fields = comparison->fields;
    const FieldProfile *either = fields[1] ? fields[1] : fields[0];
    if (slice_ends_with(either->path, S("[*]")) || parents[0]->has_more_fields ||
        parents[1]->has_more_fields)
        return;
    compare_rates(comparison,
                  (Change){.kind = !fields[DIFF_OLD]   ? CHANGE_FIELD_ADDED
                                   : !fields[DIFF_NEW] ? CHANGE_FIELD_REMOVED
                                                       : CHANGE_MISSING_RATE,
                           .proportions = {get_missing_proportion(fields[0], parents[0]),
                                           get_missing_proportion(fields[1], parents[1])}});
}

static Proportion get_null_proportion(const FieldProfile *field) {
    return make_field_proportion(field, field->types[TYPE_NULL], field->count);
}

static Proportion get_empty_proportion(const FieldProfile *list) {
    const Distribution *lengths = &list->lengths;
    size_t empty = 0;
    while (empty < lengths->sampled_count && lengths->sampled[empty] == 0)
        empty++;
    return make_field_proportion(list, empty, lengths->sampled_count);
}

static Proportion get_type_proportion(const FieldProfile *field, FieldType type) {
    return make_field_proportion(field, field->types[type], field->count - field->types[TYPE_NULL]);
}

// Among the values whose type is certain.
static Proportion get_certain_type_proportion(const FieldProfile *field, FieldType type) {
    size_t total = 0;
    for (FieldType other = TYPE_NULL + 1; other < TYPE_COUNT; other++)
        total += field->types[other] - field->inferred_types[other];
    return make_field_proportion(field, field->types[type] - field->inferred_types[type], total);
}

// Returns the change of the type whose proportion rose most, or one of TYPE_NULL if none changed.
static Change find_type_change(FieldComparison *comparison,
                               Proportion (*get_proportion)(const FieldProfile *, FieldType)) {
    Change change = {.kind = CHANGE_TYPE, .type = TYPE_NULL};
    double max_increase = -2;
    for (FieldType type = TYPE_NULL + 1; type < TYPE_COUNT; type++) {
        Proportion before = get_proportion(comparison->fields[DIFF_OLD], type);
        Proportion after = get_proportion(comparison->fields[DIFF_NEW], type);
        double p_value, increase = proportion_get_rate(after) - proportion_get_rate(before);
        if (before.total && after.total && before.count + after.count &&
            test_structure(comparison, before, after, &p_value) && increase > max_increase) {
            max_increase = increase;
            change.type = type;
            change.p_value = p_value;
        }
    }
    change.side = max_increase < 0 ? DIFF_OLD : DIFF_NEW;
    return change;
}

static void compare_types(FieldComparison *comparison) {
    Change change = find_type_change(comparison, get_type_proportion);
    if (change.type == TYPE_NULL)
        return;
    if (find_type_change(comparison, get_certain_type_proportion).type != TYPE_NULL)
        add_field_change(comparison, change);
    else
        VEC_PUSH(comparison->result->notes,
                 (DiffNote){.kind = DIFF_NOTE_UNKNOWN_TYPE,
                            .pcollection = comparison->pcollection->pcollection,
                            .path = comparison->fields[DIFF_NEW]->path});
}

static HashMap index_fields(const PCollectionProfile *profile) {
    HashMap table = {};
    for (size_t i = 0; i < profile->field_count; i++)
        map_put(&table, profile->fields[i].path, (void *)&profile->fields[i]);
    return table;
}

static void compare_field(FieldComparison *comparison, const HashMap sides[2],
                          const FieldProfile *field) {
    const FieldProfile **fields = comparison->fields, *parents[2] = {};
    for (size_t side = 0; side < 2; side++) {
        fields[side] = map_get(&sides[side], field->path);
        if (field->parent)
            parents[side] = map_get(&sides[side], field->parent->path);
    }
    if (parents[0] && parents[1] && parents[0]->container_count && parents[1]->container_count)
        compare_presence(comparison, parents);
    if (!fields[0] || !fields[1])
        return;
    compare_rates(comparison, (Change){.kind = CHANGE_NULL_RATE,
                                       .proportions = {get_null_proportion(fields[0]),
                                                       get_null_proportion(fields[1])}});
    if (field_get_dominant_type(fields[0]) == TYPE_LIST &&
        field_get_dominant_type(fields[1]) == TYPE_LIST)
        compare_rates(comparison, (Change){.kind = CHANGE_MISSING_RATE,
                                           .counts_empty_lists = true,
                                           .proportions = {get_empty_proportion(fields[0]),
                                                           get_empty_proportion(fields[1])}});
    compare_types(comparison);
    compare_field_values(comparison);
}

static void compare_pcollection(FieldComparison *comparison, const PCollectionProfile *before,
                                const PCollectionProfile *after) {
    HashMap sides[2] = {index_fields(before), index_fields(after)};
    comparison->pcollection = after;
    for (size_t i = 0; i < after->field_count; i++)
        compare_field(comparison, sides, &after->fields[i]);
    for (size_t i = 0; i < before->field_count; i++)
        if (!map_get(&sides[1], before->fields[i].path))
            compare_field(comparison, sides, &before->fields[i]);
    map_free(&sides[0]);
    map_free(&sides[1]);
}

// Prefers the inferred PCollection, since raw ids may differ between runs.
static Slice get_match_name(const PCollectionProfile *profile) {
    const PCollection *inferred = atomic_load(&profile->pcollection->inferred);
    return (inferred ? inferred : profile->pcollection)->name;
}

static const PCollectionProfile *find_matching_profile(ProfileSummary summary,
                                                       const PCollectionProfile *profile) {
    for (size_t i = 0; i < summary.count; i++)
        if (slice_equal(get_match_name(&summary.items[i]), get_match_name(profile)))
            return &summary.items[i];
    for (size_t i = 0; i < summary.count; i++)
        if (slice_equal(summary.items[i].pcollection->name, profile->pcollection->name))
            return &summary.items[i];
    return nullptr;
}

// Adds `note` for each PCollection of `own` that it applies to.
static void add_sample_notes(DiffResult *result, ProfileSummary own, ProfileSummary other,
                             DiffNote note) {
    for (size_t i = 0; i < own.count; i++) {
        const PCollectionProfile *match = find_matching_profile(other, &own.items[i]);
        note.pcollection = own.items[i].pcollection;
        if (note.kind == DIFF_NOTE_FEW_SAMPLES
                ? match &&
                      MIN_OF(match->sample_count, own.items[i].sample_count) < MIN_SAMPLES_FOR_POWER
                : !match)
            VEC_PUSH(result->notes, note);
    }
}

void compare_profiles(DiffResult *result, ProfileSummary old_summary, ProfileSummary new_summary) {
    FieldComparison comparison = {.result = result};
    for (int pass = 0; pass < 2; pass++) {
        comparison.is_counting = pass == 0;
        for (size_t i = 0; i < new_summary.count; i++) {
            const PCollectionProfile *before =
                find_matching_profile(old_summary, &new_summary.items[i]);
            if (before)
                compare_pcollection(&comparison, before, &new_summary.items[i]);
        }
        set_threshold(&comparison.structure);
        set_threshold(&comparison.values);
    }
    if (old_summary.count == 0 && new_summary.count == 0)
        VEC_PUSH(result->notes, (DiffNote){.kind = DIFF_NOTE_NO_SAMPLES});
    add_sample_notes(result, old_summary, new_summary,
                     (DiffNote){.kind = DIFF_NOTE_ONE_SIDED_SAMPLES, .side = DIFF_OLD});
    add_sample_notes(result, new_summary, old_summary,
                     (DiffNote){.kind = DIFF_NOTE_ONE_SIDED_SAMPLES, .side = DIFF_NEW});
    add_sample_notes(result, new_summary, old_summary, (DiffNote){.kind = DIFF_NOTE_FEW_SAMPLES});
}
