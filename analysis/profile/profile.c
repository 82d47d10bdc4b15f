#include "analysis/profile/profile.h"

#include "analysis/profile/fields.h"
#include "analysis/profile/frequency_sketch.h"
#include "analysis/profile/numeric_summary.h"
#include "analysis/profile/windows.h"
#include "base/hash.h"

// Large, since the cost of a merge depends on the field count and not on the sample count, but
// several batches must fit the bytes that a command holds.
#define BATCH_SAMPLES 4096

// The accumulators of one PCollection.
typedef struct {
    PCollectionProfile counts; // only the counters; summarize_pcollection computes the rest
    char *job;
    FieldSet fields;
    FrequencySketch keys;
    NumberAccumulator sizes;
    WindowCounter windows;

    bool is_summarized;
    PCollectionProfile summary;
    Arena summary_arena;
} PCollectionAccumulator;

// The accumulators of one batch, or of the whole profile.
typedef struct {
    HashMap by_pcollection;
    PCollectionAccumulator *latest;
} AccumulatorSet;

struct Profile {
    Scan *scan;
    bool is_for_diff;
    AccumulatorSet set;
    VEC(PCollectionProfile) summaries;
};

static PCollectionAccumulator *get_accumulator(const AccumulatorSet *set, size_t index) {
    return set->by_pcollection.entries.items[index].value;
}

static PCollectionAccumulator *intern_accumulator(AccumulatorSet *set,
                                                  const PCollection *pcollection) {
    if (set->latest && set->latest->counts.pcollection == pcollection)
        return set->latest;
    set->latest = map_get(&set->by_pcollection, AS_MAP_KEY(pcollection));
    if (!set->latest) {
        set->latest = NEW(PCollectionAccumulator);
        set->latest->counts = (PCollectionProfile){
            .pcollection = pcollection, .sampled = NO_TIME_RANGE, .event_times = NO_TIME_RANGE};
        map_put(&set->by_pcollection, AS_MAP_KEY(pcollection), set->latest);
    }
    return set->latest;
}

static void free_set(AccumulatorSet *set) {
    for (size_t i = 0; i < set->by_pcollection.entries.count; i++) {
        PCollectionAccumulator *accumulator = get_accumulator(set, i);
        fields_free(&accumulator->fields);
        sketch_free(&accumulator->keys);
        numbers_free(&accumulator->sizes);
        windows_free(&accumulator->windows);
        arena_free(&accumulator->summary_arena);
        free(accumulator->job);
        free(accumulator);
    }
    map_free(&set->by_pcollection);
}

static void *begin_batch(const void *) {
    return NEW(AccumulatorSet);
}

static void free_batch(void *batch) {
    free_set(batch);
    free(batch);
}

static void count_header(PCollectionAccumulator *accumulator, const Element *element) {
    if (!get_time_limit_name(element->time).data)
        time_range_merge(&accumulator->counts.event_times,
                         (TimeRange){element->time, element->time});
    accumulator->counts.timings[element->pane.timing]++;
    for (size_t i = 0; i < element->window_count; i++)
        windows_add(&accumulator->windows, &element->windows[i], element->pane.timing);
}

static void count_sample(const void *context, void *batch, Sample *sample) {
    const Profile *profile = context;
    if (sample->failed && profile->is_for_diff)
        return;
    PCollectionAccumulator *accumulator = intern_accumulator(batch, sample->pcollection);
    PCollectionProfile *counts = &accumulator->counts;
    if (counts->sample_count++ == 0 && sample_get_job(sample).data)
        accumulator->job = slice_strdup(sample_get_job(sample));
    counts->failed_count += sample->failed;
    time_range_merge(&counts->sampled, (TimeRange){sample->sampled_at, sample->sampled_at});

    uint64_t random_bits = hash_number(sample->number, 0);
    fields_add(&accumulator->fields, sample, random_bits);
    if (profile->is_for_diff)
        return;
    const Element *element = sample_get_element(sample);
    int64_t size = sample_get_stored_size(sample);
    if (size >= 0)
        numbers_add_size(&accumulator->sizes, (size_t)size, random_bits);
    if (element->has_header)
        count_header(accumulator, element);
    if (is_keyed_pair(&element->value))
        sketch_add(&accumulator->keys, &element->value.items[0]);
}

static bool merge_batch(void *context, void *batch) {
    Profile *profile = context;
    const AccumulatorSet *set = batch;
    for (size_t i = 0; i < set->by_pcollection.entries.count; i++) {
        const PCollectionAccumulator *from = get_accumulator(set, i);
        PCollectionAccumulator *into = intern_accumulator(&profile->set, from->counts.pcollection);
        if (!into->job && from->job)
            into->job = must_strdup(from->job);
        into->counts.sample_count += from->counts.sample_count;
        into->counts.failed_count += from->counts.failed_count;
        for (size_t timing = 0; timing < COUNT_OF(into->counts.timings); timing++)
            into->counts.timings[timing] += from->counts.timings[timing];
        time_range_merge(&into->counts.sampled, from->counts.sampled);
        time_range_merge(&into->counts.event_times, from->counts.event_times);
        fields_merge(&into->fields, &from->fields);
        sketch_merge(&into->keys, &from->keys);
        numbers_merge(&into->sizes, &from->sizes);
        windows_merge(&into->windows, &from->windows);
        into->is_summarized = false;
    }
    return true;
}

static Profile *start_profile(LoadedJob *run, const ScanOptions *options, bool is_for_diff) {
    static const ScanOps ops = {begin_batch, count_sample, merge_batch, free_batch, BATCH_SAMPLES};
    Profile *profile = NEW(Profile);
    profile->is_for_diff = is_for_diff;
    ScanOptions scan_options = *options;
    // Each batch evicts its own rare values.
    scan_options.has_fixed_batches = options->waits_for_final_data;
    profile->scan = scan_start(run, &scan_options, &ops, profile);
    return profile;
}

Profile *profile_start(LoadedJob *run, const ScanOptions *options) {
    return start_profile(run, options, false);
}

Profile *profile_start_for_diff(LoadedJob *run, const ScanOptions *options) {
    return start_profile(run, options, true);
}

const Scan *profile_get_scan(const Profile *profile) {
    return profile->scan;
}

static void summarize_pcollection(PCollectionAccumulator *accumulator) {
    Arena *arena = &accumulator->summary_arena;
    arena_reset(arena);
    CLEANUP(builder_free) ValueBuilder builder = {.arena = arena};
    PCollectionProfile *summary = &accumulator->summary;
    *summary = accumulator->counts;
    summary->job = make_slice(accumulator->job);
    summary->fields = fields_summarize(&accumulator->fields, &builder);
    summary->field_count = accumulator->fields.items.count;
    summary->keys = sketch_summarize(&accumulator->keys, &builder);
    summary->sizes = numbers_summarize(&accumulator->sizes, arena);
    summary->windows = windows_summarize(&accumulator->windows, arena);
    summary->window_count = accumulator->windows.rows.count;
    accumulator->is_summarized = true;
}

static int compare_summaries(const void *a, const void *b) {
    const PCollectionProfile *x = a, *y = b;
    return ORDER_OF(x->pcollection->index, y->pcollection->index);
}

ProfileSummary profile_summarize(Profile *profile) {
    profile->summaries.count = 0;
    for (size_t i = 0; i < profile->set.by_pcollection.entries.count; i++) {
        PCollectionAccumulator *accumulator = get_accumulator(&profile->set, i);
        if (!accumulator->is_summarized)
            summarize_pcollection(accumulator);
        const Step *step = pcollection_get_step(accumulator->counts.pcollection);
        accumulator->summary.step = step ? step->name : (Slice){};
        VEC_PUSH(profile->summaries, accumulator->summary);
    }
    VEC_SORT(profile->summaries, compare_summaries);
    return (ProfileSummary){profile->summaries.items, profile->summaries.count};
}

void profile_free(Profile *profile) {
    if (!profile)
        return;
    scan_free(profile->scan);
    free_set(&profile->set);
    VEC_FREE(profile->summaries);
    free(profile);
}
