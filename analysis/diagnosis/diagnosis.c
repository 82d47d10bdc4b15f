// A scan reduces exception samples to occurrences as they load. A worker periodically builds a new,
// immutable diagnosis from them, so the event loop never blocks on it.
#include "analysis/diagnosis/builder.h"
#include "base/sparkline.h"
#include "job/api_json.h"

#include <assert.h>

// While loading, rebuild only after the input has grown by this fraction, so that the total cost is
// a constant multiple of the last build.
#define GROWTH_DIVISOR 4
#define MAX_EAGER_SAMPLE_COUNT 20000

// The version of a diagnosis's inputs, to detect changes.
typedef struct {
    const LogSnapshot *logs;
    size_t samples, occurrences, baseline_samples;
    Micros observed_minute;
    uint64_t resource_version;
    size_t error_count;
    bool is_final;
} InputVersion;

typedef struct {
    Task task;
    DiagnosisBuilder builder;
    bool is_done;
} DiagnosisBuild;

struct DiagnosisTask {
    LoadedJob *run;
    DiagnosisOptions options;
    DiagnosisTask *baseline; // diagnoses the baseline job, for `known_bugs`
    IdMap known_bugs;
    Scan *scan;
    const LogSnapshot *scanned_logs;
    OccurrenceLog occurrences;
    SampleRetainer *retainer; // set if `options.frees_samples`
    DiagnosisBuild *running, *latest;
    InputVersion version; // of the last build that was started
};

static void *begin_batch(const void *) {
    return NEW(OccurrenceBatch);
}

static void visit_sample(const void *context, void *batch, Sample *sample) {
    const DiagnosisTask *diagnosis_task = context;
    occurrence_batch_add_sample(batch, sample, diagnosis_task->options.query);
}

static bool merge_batch(void *context, void *result) {
    DiagnosisTask *diagnosis_task = context;
    OccurrenceBatch *batch = result;
    occurrence_log_append_batch(&diagnosis_task->occurrences, batch,
                                loaded_job_get_graph(diagnosis_task->run));
    for (size_t i = 0; diagnosis_task->retainer && i < batch->items.count; i++)
        sample_retainer_add_occurrence(diagnosis_task->retainer, &batch->items.items[i]);
    return true;
}

static void free_batch(void *batch) {
    occurrence_batch_free(batch);
    free(batch);
}

static SampleSnapshot snapshot_samples(const DiagnosisTask *diagnosis_task) {
    const LoadedJob *run = diagnosis_task->run;
    SampleSnapshot snapshot = {.run = run,
                               .logs = log_snapshot_retain(loaded_job_get_logs(run)),
                               .sample = sample_new(run),
                               .retainer = diagnosis_task->retainer};
    const SampleStore *store = loaded_job_get_store(run);
    for (size_t i = 0; i < store->segments.count; i++)
        if (store->segments.items[i])
            VEC_PUSH(snapshot.segments, store->segments.items[i]);
    return snapshot;
}

Sample *snapshot_seek_sample(SampleSnapshot *snapshot, SampleNumber number) {
    size_t low = 0, high = snapshot->segments.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(snapshot->segments.items[middle]->first <= number ? &low : &high) = middle;
    }
    sample_enter_segment(snapshot->sample, snapshot->segments.items[low], snapshot->logs, false);
    return sample_move_to_number(snapshot->sample, number) ? snapshot->sample : nullptr;
}

Sample *snapshot_seek_failure(SampleSnapshot *snapshot, SampleNumber number) {
    Sample *sample = snapshot_seek_sample(snapshot, number);
    if (sample)
        sample_open_dead_letter(sample);
    return sample;
}

static void free_temporaries(DiagnosisBuilder *builder) {
    for (size_t i = 0; i < builder->groups.count; i++) {
        VEC_FREE(builder->groups.items[i].inputs);
        VEC_FREE(builder->groups.items[i].variants);
        VEC_FREE(builder->groups.items[i].path);
    }
    VEC_FREE(builder->groups);
    occurrence_list_free(&builder->occurrences);
    VEC_FREE(builder->diagnosis.health.symptoms);
    id_map_free(&builder->failing_inputs);
    SampleSnapshot *snapshots[] = {&builder->own, &builder->baseline};
    for (size_t i = 0; i < COUNT_OF(snapshots); i++) {
        VEC_FREE(snapshots[i]->segments);
        sample_free(snapshots[i]->sample);
        snapshots[i]->sample = nullptr;
    }
}

static void free_build(DiagnosisTask *diagnosis_task, DiagnosisBuild **build) {
    if (!*build)
        return;
    pool_cancel(loaded_job_get_runtime(diagnosis_task->run)->queries, &(*build)->task);
    free_temporaries(&(*build)->builder);
    log_snapshot_release((*build)->builder.own.logs);
    log_snapshot_release((*build)->builder.baseline.logs);
    arena_free(&(*build)->builder.arena);
    free(*build);
    *build = nullptr;
}

static void run_build(Task *task) {
    static void (*const stages[])(DiagnosisBuilder *) = {
        diagnosis_group_failures, diagnosis_describe_groups, diagnosis_compare_inputs,
        diagnosis_rank_results};
    DiagnosisBuilder *builder = &((DiagnosisBuild *)task)->builder;
    for (size_t i = 0; i < COUNT_OF(stages) && !task_is_cancelled(task); i++)
        stages[i](builder);
    free_temporaries(builder);
}

static void on_build_done(Task *task) {
    ((DiagnosisBuild *)task)->is_done = true;
}

static JobSnapshot snapshot_job(const LoadedJob *run, Arena *arena) {
    const Job *job = loaded_job_get_latest(run);
    return (JobSnapshot){
        .state = arena_copy(arena, job->state),
        .has_ended = job_has_ended(job),
        .has_failed = job_has_failed(job),
        .has_succeeded = slice_equal(job->state, S("DONE")),
        .state_changed = job->state_changed,
        .metrics_time = api_get_time(loaded_job_get_status(run)->resources[RESOURCE_METRICS].json,
                                     "metricTime"),
        .observed_at = loaded_job_get_observation_time(run)};
}

static void collect_known_bugs(DiagnosisTask *diagnosis_task) {
    const Diagnosis *known = diagnosis_task_get_result(diagnosis_task->baseline);
    id_map_free(&diagnosis_task->known_bugs);
    for (size_t i = 0; i < known->group_count; i++)
        *id_map_add(&diagnosis_task->known_bugs, known->groups[i].id) = 1;
}

static void start_build(DiagnosisTask *diagnosis_task, InputVersion version) {
    const LoadedJob *run = diagnosis_task->run, *baseline = diagnosis_task->options.baseline;
    DiagnosisBuild *build = diagnosis_task->running = NEW(DiagnosisBuild);
    DiagnosisBuilder *builder = &build->builder;
    *builder = (DiagnosisBuilder){.task = &build->task,
                                  .own = snapshot_samples(diagnosis_task),
                                  .detail = diagnosis_task->options.detail,
                                  .occurrences =
                                      occurrence_log_take_snapshot(&diagnosis_task->occurrences),
                                  .has_samples = loaded_job_may_have_samples(run),
                                  .query = diagnosis_task->options.query,
                                  .diagnosis = {.start = TIME_UNKNOWN, .end = TIME_UNKNOWN}};
    builder->job = snapshot_job(run, &builder->arena);
    builder->diagnosis.is_final = version.is_final;
    builder->diagnosis.has_read_errors = version.error_count > 0;
    builder->diagnosis.has_ended = builder->job.has_ended;
    builder->diagnosis.coverage = coverage_compute(run);
    builder->diagnosis.health = health_compute(&(HealthInput){run, baseline, &builder->arena});
    if (baseline && loaded_job_get_graph(baseline))
        builder->baseline = snapshot_samples(diagnosis_task->baseline);
    if (builder->baseline.run && diagnosis_task_is_final(diagnosis_task->baseline)) {
        collect_known_bugs(diagnosis_task);
        builder->known_bugs = &diagnosis_task->known_bugs;
        builder->unread_baseline_files = loaded_job_get_unread_matches(baseline);
    }
    diagnosis_task->version = version;
    build->task.run = run_build;
    build->task.done = on_build_done;
    pool_submit(loaded_job_get_runtime(run)->queries, &build->task);
}

static void reset_scan(DiagnosisTask *diagnosis_task) {
    scan_free(diagnosis_task->scan);
    diagnosis_task->scan = nullptr;
    log_snapshot_release(diagnosis_task->scanned_logs);
    diagnosis_task->scanned_logs = nullptr;
    free_build(diagnosis_task, &diagnosis_task->running);
    occurrence_log_free(&diagnosis_task->occurrences);
    diagnosis_task->version = (InputVersion){.samples = SIZE_MAX};
}

// A sample's frames and group depend on the log snapshot, so a new snapshot restarts the scan.
static void update_scan(DiagnosisTask *diagnosis_task) {
    static const ScanOps ops = {begin_batch, visit_sample, merge_batch, free_batch, 0};
    LoadedJob *run = diagnosis_task->run;
    if (diagnosis_task->scan ? diagnosis_task->scanned_logs == loaded_job_get_logs(run)
                             : diagnosis_task->options.only_final && !loaded_job_get_logs(run))
        return;
    // Freed samples cannot be scanned again, and a command reads its logs once.
    assert(!diagnosis_task->scan || !diagnosis_task->retainer);
    reset_scan(diagnosis_task);
    diagnosis_task->scanned_logs = log_snapshot_retain(loaded_job_get_logs(run));
    ScanOptions options = {.only_failed = true,
                           .opens_dead_letters = true,
                           .waits_for_final_data = diagnosis_task->options.only_final};
    diagnosis_task->scan = scan_start(run, &options, &ops, diagnosis_task);
}

static InputVersion get_input_version(const DiagnosisTask *diagnosis_task) {
    const LoadedJob *run = diagnosis_task->run, *baseline = diagnosis_task->options.baseline;
    return (InputVersion){
        .logs = loaded_job_get_logs(run),
        .samples = loaded_job_get_store(run)->sample_count,
        .occurrences = diagnosis_task->occurrences.list.count,
        .baseline_samples = baseline ? loaded_job_get_store(baseline)->sample_count : 0,
        .resource_version = loaded_job_get_status(run)->resource_version,
        .observed_minute = loaded_job_get_observation_time(run) / MICROS_PER_MINUTE,
        .error_count = loaded_job_get_status(run)->error_count,
        .is_final =
            diagnosis_task->scan && scan_is_finished(diagnosis_task->scan) &&
            diagnosis_task->scanned_logs == loaded_job_get_logs(run) &&
            (!diagnosis_task->retainer || sample_retainer_is_caught_up(diagnosis_task->retainer)) &&
            (!diagnosis_task->baseline || diagnosis_task_is_final(diagnosis_task->baseline))};
}

static bool has_changed(const InputVersion *old, const InputVersion *now) {
    return old->logs != now->logs || old->samples != now->samples ||
           old->occurrences != now->occurrences || old->baseline_samples != now->baseline_samples ||
           old->resource_version != now->resource_version ||
           old->observed_minute != now->observed_minute || old->error_count != now->error_count ||
           (now->is_final && !old->is_final);
}

static bool has_grown(size_t before, size_t now) {
    return now - before > before / GROWTH_DIVISOR;
}

static bool is_due(const DiagnosisTask *diagnosis_task, const InputVersion *now) {
    const InputVersion *old = &diagnosis_task->version;
    if (!has_changed(old, now) || now->is_final || diagnosis_task->options.only_final)
        return has_changed(old, now) && now->is_final;
    // After a restart, keep the previous diagnosis until the scan has reached as many failures.
    if (old->samples == SIZE_MAX)
        return !diagnosis_task->latest || scan_is_caught_up(diagnosis_task->scan) ||
               now->occurrences >= diagnosis_task->latest->builder.diagnosis.failure_count;
    return now->samples < MAX_EAGER_SAMPLE_COUNT || has_grown(old->samples, now->samples) ||
           has_grown(old->occurrences, now->occurrences);
}

DiagnosisTask *diagnosis_task_start(LoadedJob *run, const DiagnosisOptions *options) {
    assert(options->only_final || !options->frees_samples);
    DiagnosisTask *diagnosis_task = NEW(DiagnosisTask);
    diagnosis_task->run = run;
    diagnosis_task->options = *options;
    loaded_job_request_resources(run, RESOURCES_EVIDENCE);
    if (options->frees_samples)
        diagnosis_task->retainer = sample_retainer_new(run, &diagnosis_task->options);
    diagnosis_task->baseline = options->baseline_task;
    if (options->baseline && !options->baseline_task)
        diagnosis_task->baseline = diagnosis_task_start(
            options->baseline, &(DiagnosisOptions){.detail = DETAIL_BASELINE,
                                                   .only_final = true,
                                                   .frees_samples = options->frees_samples});
    diagnosis_task_update(diagnosis_task);
    return diagnosis_task;
}

bool diagnosis_task_update(DiagnosisTask *task) {
    if (task->baseline)
        diagnosis_task_update(task->baseline);
    if (!loaded_job_get_graph(task->run))
        return false;
    bool is_replaced = task->running && task->running->is_done;
    if (is_replaced) {
        free_build(task, &task->latest);
        task->latest = task->running;
        task->running = nullptr;
    }
    update_scan(task);
    if (task->scan && task->retainer)
        sample_retainer_reduce_segments(task->retainer, task->scan);
    InputVersion version = get_input_version(task);
    if (task->scan && !task->running && is_due(task, &version))
        start_build(task, version);
    return is_replaced;
}

const Diagnosis *diagnosis_task_get_result(const DiagnosisTask *task) {
    static const Diagnosis none = {.start = TIME_UNKNOWN, .end = TIME_UNKNOWN};
    return task->latest ? &task->latest->builder.diagnosis : &none;
}

bool diagnosis_task_is_final(const DiagnosisTask *task) {
    if (loaded_job_get_status(task->run)->failure.kind)
        return true;
    InputVersion version = get_input_version(task);
    return version.is_final && !task->running && !has_changed(&task->version, &version);
}

void diagnosis_task_free(DiagnosisTask *task) {
    if (!task)
        return;
    reset_scan(task);
    free_build(task, &task->latest);
    sample_retainer_free(task->retainer);
    if (!task->options.baseline_task)
        diagnosis_task_free(task->baseline);
    id_map_free(&task->known_bugs);
    free(task);
}

void group_seek_input(const ExceptionGroup *group, size_t index, Sample *sample) {
    sample_seek(sample, group->inputs[index].sample);
    sample_open_dead_letter(sample);
}

AnnotationList group_annotate_input(const ExceptionGroup *group, Sample *input) {
    const SampleException *exception = sample_get_exception(input);
    Trace own = trace_parse(exception ? exception->trace : group->text, nullptr, &input->arena);
    // Jackson prints the offset on a later line, which the record's message omits.
    Slice message = own.chain->type.size ? own.chain->message : group->trace.chain->message;
    return find_annotations(&sample_get_element(input)->value, message, &group->trace,
                            group->differences, &input->builder);
}

void append_timeline(Buffer *out, const ExceptionGroup *group, size_t columns, bool ascii) {
    size_t sums[TIMELINE_BUCKETS] = {};
    columns = MIN_OF(columns, TIMELINE_BUCKETS);
    bool is_unread[TIMELINE_BUCKETS] = {};
    for (size_t i = 0; i < TIMELINE_BUCKETS; i++) {
        sums[i * columns / TIMELINE_BUCKETS] += group->timeline[i];
        is_unread[i * columns / TIMELINE_BUCKETS] |= group->unread_buckets >> i & 1;
    }
    for (size_t i = 0; i < columns; i++)
        sums[i] = is_unread[i] ? BAR_UNKNOWN : sums[i];
    append_bars(out, sums, columns, BARS_BASELINE | (ascii ? BARS_ASCII : 0));
}
