// Compares each group's inputs with healthy samples of the same PCollection.
#include "analysis/diagnosis/builder.h"
#include "analysis/diagnosis/likely_failures.h"
#include "decode/value/json.h"

// The budget for all groups together, which keeps the time linear.
constexpr size_t MAX_COMPARISON_COUNT = 256 * MAX_HEALTHY_COUNT;
constexpr size_t MIN_HEALTHY_COUNT = 16;

typedef VEC(ExceptionGroup *) GroupList;

typedef struct {
    ValueList values;
    size_t bytes;
    Arena arena;
} ValueCollector;

// Returns false once MAX_COMPARED_BYTES is reached.
static bool collect_value(ValueCollector *collector, Sample *sample, const Value *value) {
    const Element *element = sample_get_element(sample);
    if (!sample_get_error(sample) && !element->is_ambiguous) {
        VEC_PUSH(collector->values,
                 (ComparedValue){value_copy(&collector->arena, value), element->value_inferred});
        collector->values.is_unquoted |= element->sdk != SDK_PYTHON;
    }
    // An export without its text has no stored size, so use the size of the JSON.
    Slice stored = sample_get_stored(sample);
    CLEANUP(buffer_free) Buffer json = {};
    if (!stored.data)
        json_write(&json, &element->value);
    collector->bytes += stored.size + json.size;
    return collector->bytes < MAX_COMPARED_BYTES;
}

static void value_collector_free(ValueCollector *collector) {
    VEC_FREE(collector->values);
    arena_free(&collector->arena);
}

static HealthyScope get_healthy_scope(const DiagnosisBuilder *builder) {
    return builder->baseline.run                                              ? SCOPE_BASELINE
           : builder->diagnosis.coverage.unread_files.count                   ? SCOPE_READ_FILES
           : loaded_job_get_options(builder->own.run)->filter.min_update_time ? SCOPE_SINCE
                                                                              : SCOPE_JOB;
}

static void compare_group(DiagnosisBuilder *builder, ExceptionGroup *group, ValueList healthy,
                          size_t seen) {
    CLEANUP(value_collector_free) ValueCollector failing = {};
    size_t max_count = healthy.count ? MIN_OF(group->input_count, MAX_COMPARED_INPUTS) : 0;
    for (size_t i = 0; i < max_count; i++) {
        Sample *sample = snapshot_seek_failure(&builder->own, group->inputs[i].sample);
        if (sample && (group->is_caught || sample->pcollection == group->pcollection) &&
            !collect_value(&failing, sample, &sample_get_element(sample)->value))
            break;
    }
    size_t excluded_count = healthy.count;
    if (group->is_caught)
        healthy = exclude_likely_failures(healthy, failing.values, &failing.arena);
    excluded_count -= healthy.count;
    group->comparison =
        (ComparisonCounts){failing.values.count, healthy.count, seen - excluded_count,
                           excluded_count, get_healthy_scope(builder)};
    group->differences =
        find_input_differences(failing.values, healthy, &group->trace, &builder->arena);
}

// The step between the compared elements of `sampler->selected`.
static size_t compute_step(const DiagnosisBuilder *builder, const HealthySampler *sampler) {
    size_t budget = (MAX_COMPARISON_COUNT / builder->groups.count) & ~(size_t)1, step = 1;
    while ((sampler->selected.count + step - 1) / step >= MAX_OF(budget, MIN_HEALTHY_COUNT))
        step *= 2;
    return step;
}

// All `groups` have the same PCollection and `is_caught`.
static void compare_groups(DiagnosisBuilder *builder, SampleSnapshot *snapshot,
                           const HealthySamples *samples, const GroupList *groups) {
    const ExceptionGroup *first = groups->items[0];
    const HealthySampler *sampler = healthy_samples_get_sampler(samples, first->pcollection->name);
    CLEANUP(value_collector_free) ValueCollector healthy = {};
    size_t seen = sampler->seen, step = compute_step(builder, sampler);
    for (size_t i = 0; i < sampler->selected.count; i += step) {
        Sample *sample = snapshot_seek_sample(snapshot, sampler->selected.items[i]);
        if (!sample)
            continue;
        uint64_t key = compute_input_key(sample);
        Value value =
            first->is_caught ? sample_get_payload(sample, &key) : sample_get_element(sample)->value;
        // Exclude an element that was sampled as healthy and failed afterwards.
        if (id_map_get(&builder->failing_inputs, key))
            seen--;
        else if (!collect_value(&healthy, sample, &value))
            break;
    }
    for (size_t i = 0; i < groups->count && !task_is_cancelled(builder->task); i++)
        compare_group(builder, groups->items[i], healthy.values, seen);
}

void diagnosis_compare_inputs(DiagnosisBuilder *builder) {
    CLEANUP(map_free) HashMap lists = {};
    for (size_t i = 0; i < builder->groups.count && builder->detail <= DETAIL_COMPARISON; i++) {
        ExceptionGroup *group = &builder->groups.items[i].group;
        if (!group->pcollection)
            continue;
        uintptr_t key[] = {(uintptr_t)group->pcollection, group->is_caught};
        GroupList *list = map_get(&lists, AS_MAP_KEY(key));
        if (!list)
            map_put(&lists, AS_MAP_KEY(key), list = NEW(GroupList));
        VEC_PUSH(*list, group);
    }
    SampleSnapshot *snapshot = builder->baseline.run ? &builder->baseline : &builder->own;
    Micros min_time = loaded_job_get_options(snapshot->run)->filter.min_update_time;
    CLEANUP(healthy_samples_free) HealthySamples selected = {.min_time = min_time};
    for (size_t i = 0; lists.entries.count && !snapshot->retainer && i < snapshot->segments.count &&
                       !task_is_cancelled(builder->task);
         i++)
        healthy_samples_add_segment(&selected, snapshot->segments.items[i], false, nullptr);
    for (size_t i = 0; i < lists.entries.count; i++) {
        GroupList *list = lists.entries.items[i].value;
        compare_groups(builder, snapshot,
                       snapshot->retainer ? &snapshot->retainer->healthy : &selected, list);
        VEC_FREE(*list);
        free(list);
    }
}
