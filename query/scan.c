#include "query/scan.h"

#include "query/segment_prefilter.h"

#include <assert.h>

#define DEFAULT_BATCH_SAMPLES 1024
// Weights large elements, so that all batches take a similar time.
#define BATCH_BYTES_PER_SAMPLE 256
// Bounds memory: a decoded element can be many times its stored size.
#define MAX_IN_FLIGHT_BYTES (16 * MIB)
#define MAX_ERRORS_PER_BATCH 8

typedef struct ScanBatch {
    Task task;
    const Scan *scan;
    const LogSnapshot *evidence;
    VEC(const Segment *) segments;
    size_t end_segment, end_sample; // exclusive, as indexes into the store
    size_t bytes;
    void *result;
    VEC(Error) errors;
    bool is_done;
    struct ScanBatch *next;
} ScanBatch;

struct Scan {
    PollHook hook;
    LoadedJob *run;
    ScanOptions options;
    ScanOps ops;
    void *context;
    ScanBatch *first, *last;
    size_t batch_count, batch_bytes;
    size_t next_segment_index, merged_segments, merged_samples;
    bool has_ended;
};

static void visit_sample(ScanBatch *batch, Sample *sample) {
    const Scan *scan = batch->scan;
    const ScanOptions *options = &scan->options;
    if (options->pcollection && sample->pcollection != options->pcollection)
        return;
    if (options->opens_dead_letters)
        sample_open_dead_letter(sample);
    if (options->only_failed && !sample->failed)
        return;
    if (query_matches(options->query, sample))
        scan->ops.visit(scan->context, batch->result, sample);
    const Error *error = sample_peek_error(sample);
    if (error && batch->errors.count < MAX_ERRORS_PER_BATCH)
        VEC_PUSH(batch->errors, *error);
}

static void visit_segment(ScanBatch *batch, Sample *sample, const Segment *segment) {
    const Scan *scan = batch->scan;
    const Redaction *redaction = loaded_job_get_redaction(scan->run);
    sample_enter_segment(sample, segment, batch->evidence, true);
    SegmentPrefilter prefilter =
        segment_prefilter_create(query_get_search(scan->options.query), segment, sample);
    // A name in --redact may match in any sample, whether or not this scan selects it.
    bool searches_names = redaction_needs_search(redaction, segment->first);
    uint32_t candidate = segment_prefilter_find_next(&prefilter, 0);
    for (uint32_t i = searches_names ? 0 : candidate;
         i < segment->count && !task_is_cancelled(&batch->task);
         i = searches_names ? i + 1 : candidate) {
        sample_move_to_entry(sample, i);
        if (i == candidate) {
            visit_sample(batch, sample);
            candidate = segment_prefilter_find_next(&prefilter, i + 1);
        }
        if (searches_names) {
            sample_get_element(sample);
            searches_names = redaction_needs_search(redaction, segment->first);
        }
    }
}

static void run_batch(Task *task) {
    ScanBatch *batch = (ScanBatch *)task;
    Sample *sample = sample_new(batch->scan->run);
    batch->result = batch->scan->ops.begin(batch->scan->context);
    for (size_t i = 0; i < batch->segments.count; i++)
        visit_segment(batch, sample, batch->segments.items[i]);
    sample_free(sample);
}

static void on_batch_done(Task *task) {
    ((ScanBatch *)task)->is_done = true;
}

static void free_first_batch(Scan *scan) {
    ScanBatch *batch = scan->first;
    scan->first = batch->next;
    scan->batch_count--;
    scan->batch_bytes -= batch->bytes;
    pool_cancel(loaded_job_get_runtime(scan->run)->queries, &batch->task);
    if (batch->result)
        scan->ops.free_batch(batch->result);
    log_snapshot_release(batch->evidence);
    VEC_FREE(batch->segments);
    VEC_FREE(batch->errors);
    free(batch);
}

bool scan_cancel(Scan *scan) {
    scan->has_ended = true;
    runtime_remove_hook(loaded_job_get_runtime(scan->run), &scan->hook);
    bool is_done = true;
    for (ScanBatch *batch = scan->first; batch; batch = batch->next) {
        atomic_store(&batch->task.cancelled, true);
        is_done &= batch->is_done;
    }
    return is_done;
}

static void cancel_batches(Scan *scan) {
    scan_cancel(scan);
    while (scan->first)
        free_first_batch(scan);
}

static bool may_hold_failures(const Scan *scan, const Segment *segment) {
    for (size_t i = 0; scan->options.opens_dead_letters && i < segment->origin_count; i++)
        if (segment->origins[i].may_hold_dead_letters)
            return true;
    return segment->exception_count > 0;
}

static bool is_segment_selected(const Scan *scan, const Segment *segment) {
    if (scan->options.only_failed && !may_hold_failures(scan, segment))
        return false;
    for (size_t i = 0; i < segment->origin_count; i++)
        if (segment->origins[i].pcollection == scan->options.pcollection)
            return true;
    return !scan->options.pcollection;
}

static bool is_waiting_for_logs(Scan *scan, const Segment *segment) {
    if (!may_hold_failures(scan, segment))
        return false;
    loaded_job_request_resources(scan->run, RESOURCES_EVIDENCE);
    return !loaded_job_has_resources(scan->run, RESOURCES_EVIDENCE) ||
           !loaded_job_get_logs(scan->run);
}

bool segment_awaits_attribution(const LoadedJob *run, const Segment *segment) {
    if (loaded_job_get_graph(run)->described_pcollections == 0 || loaded_job_is_idle(run))
        return false;
    for (size_t i = 0; i < segment->origin_count; i++)
        if (!segment->origins[i].pcollection->producer &&
            segment->origins[i].pcollection->name.data)
            return true;
    return false;
}

// Returns nullptr if the segment at `index` is not loaded or its data is not final yet.
static const Segment *peek_segment(Scan *scan, size_t index) {
    const SampleStore *store = loaded_job_get_store(scan->run);
    if (index == store->segments.count)
        return nullptr;
    const Segment *segment = store->segments.items[index];
    if (!scan->options.waits_for_final_data || !is_segment_selected(scan, segment))
        return segment;
    bool needs_all_files = segment_awaits_attribution(scan->run, segment);
    if (scan->options.frees_samples)
        loaded_job_set_backpressure(scan->run, !needs_all_files);
    return is_waiting_for_logs(scan, segment) || needs_all_files ? nullptr : segment;
}

static bool is_segment_visited(const Scan *scan, const Segment *segment) {
    return is_segment_selected(scan, segment) ||
           redaction_needs_search(loaded_job_get_redaction(scan->run), segment->first);
}

// Returns the index after the next batch's last segment; `next_segment_index` if none can start.
static size_t find_batch_end(Scan *scan) {
    // Waiting cannot deadlock, since a whole batch is smaller than the loader's backpressure limit.
    bool is_fixed = scan->options.has_fixed_batches;
    size_t end = scan->next_segment_index;
    for (size_t weight = 0; weight < scan->ops.batch_samples; end++) {
        const Segment *segment = peek_segment(scan, end);
        if (!segment)
            return is_fixed && !loaded_job_is_idle(scan->run) ? scan->next_segment_index : end;
        if (is_fixed || is_segment_visited(scan, segment))
            weight += MAX_OF(segment->count, segment->bytes.size / BATCH_BYTES_PER_SAMPLE);
    }
    return end;
}

static bool start_batch(Scan *scan) {
    Segment *const *segments = loaded_job_get_store(scan->run)->segments.items;
    size_t end = find_batch_end(scan);
    if (end == scan->next_segment_index ||
        (scan->batch_bytes &&
         scan->batch_bytes + segments[scan->next_segment_index]->bytes.size > MAX_IN_FLIGHT_BYTES))
        return false;
    ScanBatch *batch = NEW(ScanBatch);
    batch->task.run = run_batch;
    batch->task.done = on_batch_done;
    batch->scan = scan;
    batch->evidence = log_snapshot_retain(loaded_job_get_logs(scan->run));
    while (scan->next_segment_index < end) {
        const Segment *segment = segments[scan->next_segment_index++];
        if (is_segment_visited(scan, segment)) {
            VEC_PUSH(batch->segments, segment);
            batch->bytes += segment->bytes.size;
        }
        batch->end_sample = (size_t)segment->first + segment->count;
    }
    batch->end_segment = end;
    *(scan->first ? &scan->last->next : &scan->first) = batch;
    scan->last = batch;
    scan->batch_count++;
    scan->batch_bytes += batch->bytes;
    batch->is_done = batch->segments.count == 0;
    if (!batch->is_done)
        pool_submit(loaded_job_get_runtime(scan->run)->queries, &batch->task);
    return true;
}

static void merge_first_batch(Scan *scan) {
    ScanBatch *batch = scan->first;
    for (size_t i = 0; i < batch->errors.count; i++)
        loaded_job_add_error(scan->run, &batch->errors.items[i]);
    scan->has_ended = batch->result && !scan->ops.merge(scan->context, batch->result);
    for (; scan->merged_segments < batch->end_segment; scan->merged_segments++)
        if (scan->options.frees_samples)
            loaded_job_release_segment(scan->run, scan->merged_segments);
    scan->merged_samples = batch->end_sample;
    redaction_set_searched_count(loaded_job_get_redaction(scan->run), batch->end_sample);
    free_first_batch(scan);
}

static void poll_scan(void *context) {
    Scan *scan = context;
    size_t max_batch_count = 3 * pool_count_threads(loaded_job_get_runtime(scan->run)->queries);
    while (!scan->has_ended) {
        // Submit first, so that workers are busy during the merge.
        while (scan->batch_count < max_batch_count && start_batch(scan))
            continue;
        if (scan_is_caught_up(scan) && loaded_job_is_idle(scan->run) &&
            !loaded_job_get_status(scan->run)->failure.kind)
            loaded_job_check_redacted_names(scan->run);
        if (!scan->first || !scan->first->is_done)
            return;
        merge_first_batch(scan);
        // Releasing segments may have lifted the loader's backpressure.
        if (scan->options.frees_samples)
            loop_wake(loaded_job_get_runtime(scan->run)->loop);
    }
    cancel_batches(scan);
}

Scan *scan_start(LoadedJob *run, const ScanOptions *options, const ScanOps *ops, void *context) {
    assert(ops->begin && ops->visit && ops->merge && ops->free_batch);
    Scan *scan = NEW(Scan);
    *scan = (Scan){.hook = {.poll = poll_scan, .context = scan},
                   .run = run,
                   .options = *options,
                   .ops = *ops,
                   .context = context};
    if (scan->ops.batch_samples == 0)
        scan->ops.batch_samples = DEFAULT_BATCH_SAMPLES;
    if (options->frees_samples)
        loaded_job_set_backpressure(run, true);
    runtime_add_hook(loaded_job_get_runtime(run), &scan->hook);
    return scan;
}

bool scan_is_caught_up(const Scan *scan) {
    return scan->has_ended ||
           scan->merged_segments == loaded_job_get_store(scan->run)->segments.count;
}

bool scan_is_finished(const Scan *scan) {
    return scan->has_ended || loaded_job_get_status(scan->run)->failure.kind ||
           (scan_is_caught_up(scan) && loaded_job_is_idle(scan->run));
}

size_t scan_get_progress(const Scan *scan) {
    return scan->merged_samples;
}

void scan_free(Scan *scan) {
    if (!scan)
        return;
    cancel_batches(scan);
    free(scan);
}
