#include "analysis/triage/job_problem.h"

#include "base/hash.h"
#include "base/number.h"
#include "base/pattern.h"
#include "job/causes/advice.h"

#include <assert.h>

constexpr size_t MAX_SEARCHED_BYTES = 64 * KIB;
constexpr size_t MAX_MESSAGE_BYTES = 2000;

// These have the same fix whatever the message and wherever the exception was raised.
#define CAUSES_KEYED_BY_ID "out-of-memory disk-full no-machines workers-not-started worker-lost"
#define CAUSES_KEYED_BY_STEP "stuck hot-key"
#define CAUSES_KEYED_BY_RESOURCE "permission not-found schema-mismatch"

// Parses "Quota summary (required/available): 1/23 instances, 4/0 CPUs, …" for the first quota that
// is too low.
static Slice find_short_quota(Slice text) {
    const Slice label = S("(required/available):");
    size_t start = slice_find(text, label);
    Slice rest = get_first_line(slice_skip(slice_skip(text, start), label.size));
    for (Slice item, required, available; slice_split(&rest, ',', &item);) {
        int64_t required_count, available_count;
        item = slice_trim(slice_limit(item, slice_find(item, S("."))));
        if (slice_split(&item, '/', &required) && slice_split(&item, ' ', &available) &&
            parse_int64(required, &required_count) && parse_int64(available, &available_count) &&
            required_count > available_count)
            return item;
    }
    return (Slice){};
}

static Slice find_resource_name(Slice text, Arena *arena) {
    size_t error_offset;
    Pattern *pattern = pattern_from_regex(
        S("gs://[\\w.-]{1,222}|\\b(?:Table|Dataset) \\K[\\w-]{1,80}[:.][\\w.]{0,200}\\w|"
          "projects/[\\w-]{1,80}/(?:topics|subscriptions|instances|secrets)/[\\w-]{1,255}"),
        &error_offset, nullptr);
    assert(pattern);
    Slice match = {};
    pattern_find(pattern, slice_limit(text, MAX_SEARCHED_BYTES), arena, &match);
    pattern_free(pattern);
    return match;
}

static Slice find_subject(Slice cause_id, Slice text, Arena *arena) {
    if (slice_is_among(cause_id, CAUSES_KEYED_BY_ID " " CAUSES_KEYED_BY_STEP))
        return (Slice){};
    Slice subject = find_short_quota(text);
    if (!subject.size)
        subject = find_cause_subject(text, arena);
    if (!subject.size && slice_is_among(cause_id, CAUSES_KEYED_BY_RESOURCE))
        subject = find_resource_name(text, arena);
    return arena_copy(arena, subject);
}

// `signature` identifies the bug or the masked message, in whichever step.
static void set_key(JobProblem *problem, Slice text, uint64_t signature, Arena *arena) {
    problem->key = signature;
    if (!problem->cause)
        return;
    Slice id = make_slice(problem->cause->id);
    problem->subject = find_subject(id, text, arena);
    problem->key = hash_bytes(id, 0);
    // Compute Engine writes CPUS where Dataflow writes CPUs.
    for (size_t i = 0; i < problem->subject.size; i++)
        problem->key = hash_number((unsigned char)problem->subject.data[i] | 0x20, problem->key);
    if (slice_is_among(id, CAUSES_KEYED_BY_STEP))
        problem->key = hash_bytes(problem->step, problem->key);
    else if (!problem->subject.size && !slice_is_among(id, CAUSES_KEYED_BY_ID))
        problem->key = hash_number(signature, problem->key);
}

// A log entry's signature was computed before --redact changed its text.
static uint64_t find_group_signature(const LoadedJob *run, const ExceptionGroup *group) {
    size_t count;
    const LogEntry *entries = log_snapshot_get_entries(loaded_job_get_logs(run), &count);
    for (size_t i = 0; i < count; i++)
        if (entries[i].message.is_exception &&
            compute_group_id(entries[i].step, entries[i].signature) == group->id)
            return entries[i].signature;
    return trace_compute_signature(&group->trace);
}

static JobProblem make_group_problem(const LoadedJob *run, const ExceptionGroup *group,
                                     Arena *arena) {
    Buffer frame = {};
    if (group->trace.user_frame)
        append_frame(&frame, group->trace.user_frame);
    JobProblem problem = {
        .cause = group->cause,
        .is_exception = true,
        .type = arena_copy(arena, group->type),
        .message = arena_copy(arena, slice_limit(group->message, MAX_MESSAGE_BYTES)),
        .step = arena_copy(arena, group->step),
        .advice = arena_copy(arena, group->advice),
        .frame = frame.size ? arena_move(arena, &frame) : (Slice){},
        .first_seen = group->first_seen,
        .last_seen = group->last_seen,
    };
    set_key(&problem, group->text, find_group_signature(run, group), arena);
    return problem;
}

static JobProblem make_error_problem(const Job *job, const JobError *error, Arena *arena) {
    Slice text = error->first->text;
    JobProblem problem = {
        .cause = error->first->cause,
        .message = arena_copy(arena, slice_limit(get_first_line(text), MAX_MESSAGE_BYTES)),
        .step = arena_copy(arena, error->step),
        .advice = arena_copy(arena, error->advice),
        .first_seen = error->first->time,
        .last_seen = error->last_seen,
    };
    // "Workflow failed." is no evidence that jobs with different names have the same problem.
    uint64_t signature = compute_message_signature(text);
    bool is_bare = error->first->weight == WEIGHT_BARE_VERDICT;
    set_key(&problem, text, is_bare ? hash_bytes(job->name, signature) : signature, arena);
    return problem;
}

static void add_distinct_problem(JobProblemList *problems, JobProblem problem) {
    for (size_t i = 0; i < problems->count; i++)
        if (problems->items[i].key == problem.key)
            return;
    VEC_PUSH(*problems, problem);
}

static JobProblem make_failure_problem(const LoadedJob *run, const Diagnosis *diagnosis,
                                       Arena *arena) {
    const Job *job = loaded_job_get_resource(run);
    const ExceptionGroup *group = diagnosis->group_count ? diagnosis->groups : nullptr;
    if (group && group->is_ongoing && !diagnosis->errors_lead && group->cause == diagnosis->cause)
        return make_group_problem(run, group, arena);
    if (diagnosis->error_count && diagnosis->errors->is_ongoing)
        return make_error_problem(job, diagnosis->errors, arena);
    return (JobProblem){.key = hash_bytes(job->name, 0),
                        .first_seen = job->state_changed,
                        .last_seen = job->state_changed};
}

// Nothing shows that two jobs lag for one reason, so only runs of one name are grouped.
static JobProblem make_metric_problem(const LoadedJob *run, const Symptom *symptom,
                                      SymptomFormatter *format, Arena *arena) {
    JobProblem problem = {.key = hash_bytes(loaded_job_get_resource(run)->name, symptom->kind + 1),
                          .step = arena_copy(arena, symptom->step),
                          .first_seen = symptom->first_seen,
                          .last_seen = symptom->last_seen};
    format(&problem, symptom, run, arena);
    return problem;
}

// Beside the leading symptom, the others are mostly its effects, such as lag or a lost worker.
static bool is_independent(const Symptom *symptom) {
    return symptom->group ? symptom->group->trace.user_frame != nullptr
                          : symptom->error && symptom->kind != SYMPTOM_ERRORS;
}

void collect_job_problems(JobProblemList *problems, const LoadedJob *run,
                          const Diagnosis *diagnosis, SymptomFormatter *format, Arena *arena) {
    if (diagnosis->verdict == VERDICT_FAILED)
        VEC_PUSH(*problems, make_failure_problem(run, diagnosis, arena));
    for (size_t i = 0; diagnosis->verdict == VERDICT_UNHEALTHY && i < diagnosis->symptom_count;
         i++) {
        const Symptom *symptom = &diagnosis->symptoms[i];
        if (problems->count && !is_independent(symptom))
            continue;
        if (symptom->group)
            add_distinct_problem(problems, make_group_problem(run, symptom->group, arena));
        else if (symptom->error)
            add_distinct_problem(
                problems, make_error_problem(loaded_job_get_resource(run), symptom->error, arena));
        else if (format)
            add_distinct_problem(problems, make_metric_problem(run, symptom, format, arena));
    }
}
