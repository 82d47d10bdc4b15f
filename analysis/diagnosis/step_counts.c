#include "analysis/diagnosis/step_counts.h"

#include "query/scan.h"

struct SampleCounts {
    HashMap pcollections; // by address
    VEC(size_t) counts;
    const PCollection *latest; // visited, and the index of its count
    size_t latest_index;
    Scan *scan; // nullptr in a batch's counts
};

static size_t intern_count(SampleCounts *counts, Slice key) {
    bool added;
    size_t number = map_add(&counts->pcollections, key, &added);
    if (added)
        VEC_PUSH(counts->counts, 0);
    return number;
}

static void *begin_batch(const void *) {
    return NEW(SampleCounts);
}

static void visit_sample(const void *, void *batch, Sample *sample) {
    SampleCounts *counts = batch;
    if (counts->latest != sample->pcollection)
        counts->latest_index = intern_count(counts, AS_MAP_KEY(sample->pcollection));
    counts->latest = sample->pcollection;
    counts->counts.items[counts->latest_index]++;
}

static bool merge_batch(void *context, void *batch) {
    SampleCounts *total = context;
    const SampleCounts *part = batch;
    for (size_t i = 0; i < part->counts.count; i++) {
        size_t index = intern_count(total, part->pcollections.entries.items[i].key);
        total->counts.items[index] += part->counts.items[i];
    }
    return true;
}

static void free_batch(void *batch) {
    sample_counts_free(batch);
}

SampleCounts *sample_counts_start(LoadedJob *run, const Query *query) {
    static const ScanOps ops = {.begin = begin_batch,
                                .visit = visit_sample,
                                .merge = merge_batch,
                                .free_batch = free_batch};
    SampleCounts *counts = NEW(SampleCounts);
    counts->scan = scan_start(run, &(ScanOptions){.query = query}, &ops, counts);
    return counts;
}

const Scan *sample_counts_get_scan(const SampleCounts *counts) {
    return counts->scan;
}

size_t sample_counts_get_count(const SampleCounts *counts, const PCollection *pcollection) {
    size_t number = map_find(&counts->pcollections, AS_MAP_KEY(pcollection));
    return number == MAP_ABSENT ? 0 : counts->counts.items[number];
}

void sample_counts_free(SampleCounts *counts) {
    scan_free(counts->scan);
    map_free(&counts->pcollections);
    VEC_FREE(counts->counts);
    free(counts);
}

const Step *find_failing_step(const Graph *graph, const ExceptionGroup *group) {
    if (group->step.size == 0)
        return nullptr;
    const Step *described = graph_find_step(graph, group->step);
    return described ? described : map_get(&graph->interned_steps, group->step);
}

size_t *count_failures_by_step(const Graph *graph, const Diagnosis *diagnosis) {
    size_t *failures = must_zalloc(graph->steps.count + 1, sizeof *failures);
    for (size_t i = 0; i < diagnosis->group_count; i++) {
        const Step *step = find_failing_step(graph, &diagnosis->groups[i]);
        if (step && !diagnosis->groups[i].is_caught)
            failures[step->index] += diagnosis->groups[i].count;
    }
    return failures;
}
