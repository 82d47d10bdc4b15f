#include "analysis/triage/triage.h"

#include "analysis/diagnosis/recency.h"
#include "analysis/triage/lag_screen.h"
#include "source/cloud/log_conditions.h"
#include "source/cloud/project_logs.h"

// Bounds the memory of the jobs that are being diagnosed.
constexpr size_t MAX_DIAGNOSING_COUNT = 16;
// A job's logs are read from at least this long before its end, or before now.
constexpr Micros MIN_LOG_DURATION = 3 * MICROS_PER_HOUR;
constexpr Micros LOG_START_MARGIN = 15 * MICROS_PER_MINUTE;

typedef struct {
    JobCheck *check;
    JobLogs logs;
    bool has_log_gap;
} TriagedJob;

typedef enum {
    STAGE_LIST,
    STAGE_MESSAGES, // while the logs' errors are read too
    STAGE_LOGS,
    STAGE_DIAGNOSE,
} TriageStage;

struct TriageTask {
    Runtime *runtime;
    TriageOptions options;
    TriageStage stage;
    JobList *list;
    VEC(TriagedJob) jobs; // does not grow once the logs are being read
    ProjectLogs *logs;
    LagScreen lag_screen;
    Triage result;
};

TriageTask *triage_task_start(Runtime *runtime, const TriageOptions *options) {
    TriageTask *task = NEW(TriageTask);
    *task = (TriageTask){runtime, *options, .lag_screen.calls.cloud = runtime->cloud,
                         .result.since = TIME_UNKNOWN};
    Triage *result = &task->result;
    if (!options->jobs.demo &&
        !parse_user_time(make_slice(options->since ? options->since : "1d"), get_wall_time(),
                         &result->since, &result->failure)) {
        error_locate(&result->failure, "--since");
        result->is_final = true;
        return task;
    }
    JobListRequest request = options->jobs;
    request.limit = 0;
    request.is_for_triage = true;
    request.failed_since = result->since;
    task->list = job_list_open(runtime, &request);
    return task;
}

static Micros compute_log_start(const Job *job, Micros since) {
    bool has_end = job_has_ended(job) && job->state_changed != TIME_UNKNOWN;
    Micros end = has_end ? job->state_changed : get_wall_time();
    return MAX_OF(job->created, MIN_OF(since, end - MIN_LOG_DURATION));
}

static void read_logs(TriageTask *task, bool is_startup) {
    AUTO_FREE VEC(JobLogs *) selected = {};
    for (size_t i = 0; i < task->jobs.count; i++) {
        TriagedJob *job = &task->jobs.items[i];
        if (!is_startup || !messages_show_ready_workers(job_check_get_messages(job->check)))
            VEC_PUSH(selected, &job->logs);
    }
    if (task->logs && !project_logs_get_error(task->logs))
        (is_startup ? project_logs_read_startup
                    : project_logs_read_errors)(task->logs, selected.items, selected.count);
}

static void start_checks(TriageTask *task) {
    const JobList *list = task->list;
    Triage *result = &task->result;
    result->failure = list->failure;
    for (size_t i = 0; i < list->jobs.count; i++) {
        JobCheck *check = job_check_start(task->runtime, &task->options.load, &list->jobs.items[i]);
        check->format_symptom = task->options.format_symptom;
        lag_screen_add_job(&task->lag_screen, check);
        const Job *job = &check->job;
        *(job_has_failed(job) ? &result->failed_count : &result->active_count) += 1;
        VEC_PUSH(task->jobs,
                 (TriagedJob){check, .logs = {.id = job->id.data,
                                              .has_ended = job_has_ended(job),
                                              .start = compute_log_start(job, result->since)}});
    }
    if (task->options.jobs.demo)
        return;
    task->logs = project_logs_new(task->runtime->cloud, list->project);
    read_logs(task, false);
    lag_screen_start(&task->lag_screen, list->project);
}

static bool is_fetching_messages(const TriageTask *task) {
    for (size_t i = 0; i < task->jobs.count; i++)
        if (job_check_is_fetching(task->jobs.items[i].check))
            return true;
    return false;
}

static void deliver_logs(TriagedJob *job) {
    Recency recency = {.job = &(JobSnapshot){.has_ended = job->logs.has_ended},
                       .as_of = get_wall_time()};
    for (size_t i = 0; i < job->logs.unread_spans.count; i++)
        job->has_log_gap |= recency_includes_span(&recency, &job->logs.unread_spans.items[i]);
    if (job->logs.entries) {
        CLEANUP(buffer_free) Buffer document = {};
        job_logs_write_document(&document, &job->logs);
        job_check_set_resource(job->check, RESOURCE_LOGS, buffer_view(&document), nullptr);
    }
    job_logs_free(&job->logs);
}

static void advance_stage(TriageTask *task) {
    if (task->stage == STAGE_LIST && task->list->finished) {
        start_checks(task);
        task->stage++;
    }
    if (task->stage == STAGE_MESSAGES && !is_fetching_messages(task)) {
        read_logs(task, true);
        task->stage++;
    }
    if (task->stage == STAGE_LOGS && !(task->logs && project_logs_is_reading(task->logs))) {
        for (size_t i = 0; i < task->jobs.count; i++)
            deliver_logs(&task->jobs.items[i]);
        task->stage++;
    }
}

// Returns whether a diagnosis finished.
static bool update_checks(TriageTask *task) {
    bool has_changed = false;
    size_t diagnosing_count = 0;
    for (size_t i = 0; i < task->jobs.count && diagnosing_count < MAX_DIAGNOSING_COUNT; i++) {
        JobCheck *check = task->jobs.items[i].check;
        has_changed |= job_check_update(check);
        diagnosing_count += !job_check_is_finished(check) && !job_check_is_fetching(check);
        if (check->failure.kind)
            task->result.failure = check->failure;
    }
    return has_changed;
}

static void clear_result(Triage *result) {
    for (size_t i = 0; i < result->problems.count; i++)
        VEC_FREE(result->problems.items[i].jobs);
    for (size_t i = 0; i < result->gaps.count; i++)
        VEC_FREE(result->gaps.items[i].jobs);
    VEC_FREE(result->problems);
    VEC_FREE(result->gaps);
    result->unhealthy_count = 0;
}

static void add_job_problem(Triage *result, IdMap *numbers, const TriagedJob *job,
                            const JobProblem *found) {
    uint32_t *number = id_map_add(numbers, found->key);
    if (!*number) {
        VEC_PUSH(result->problems,
                 (TriageProblem){.first_seen = TIME_UNKNOWN, .last_seen = TIME_UNKNOWN});
        *number = (uint32_t)result->problems.count;
    }
    TriageProblem *problem = &result->problems.items[*number - 1];
    VEC_PUSH(problem->jobs, (AffectedJob){job->check, found});
    problem->failed_count += job_has_failed(&job->check->job);
    problem->last_seen = MAX_OF(problem->last_seen, found->last_seen);
    if (found->first_seen == TIME_UNKNOWN ||
        (problem->first_seen != TIME_UNKNOWN && problem->first_seen <= found->first_seen))
        return;
    problem->first_seen = found->first_seen;
    problem->may_be_older = job->check->job.created < job->logs.start &&
                            found->first_seen >= job->logs.start &&
                            found->first_seen < job->logs.start + LOG_START_MARGIN;
}

static void add_gap(Triage *result, TriageGapKind kind, const Error *error, const JobCheck *check) {
    TriageGap *gap = result->gaps.items;
    size_t index = 0;
    while (index < result->gaps.count && (!check || gap[index].kind != kind))
        index++;
    if (index == result->gaps.count)
        VEC_PUSH(result->gaps, (TriageGap){.kind = kind, .error = error});
    if (check)
        VEC_PUSH(result->gaps.items[index].jobs, check);
}

static int compare_affected_jobs(const void *left, const void *right) {
    const AffectedJob *a = left, *b = right;
    int order = ORDER_OF(b->problem->last_seen, a->problem->last_seen);
    return order ? order : slice_compare(b->check->job.id, a->check->job.id);
}

static bool is_slowdown(const TriageProblem *problem) {
    const KnownCause *cause = get_typical_problem(problem)->cause;
    return !problem->failed_count &&
           (cause ? cause->role == CAUSE_SLOWS : get_typical_problem(problem)->symptom.size);
}

static int compare_problems(const void *left, const void *right) {
    const TriageProblem *a = left, *b = right;
    int order = ORDER_OF(is_slowdown(a), is_slowdown(b));
    if (!order)
        order = ORDER_OF(b->jobs.count, a->jobs.count);
    if (!order)
        order = ORDER_OF(b->last_seen, a->last_seen);
    return order ? order : ORDER_OF(get_typical_problem(a)->key, get_typical_problem(b)->key);
}

static void build_result(TriageTask *task) {
    Triage *result = &task->result;
    clear_result(result);
    for (size_t i = 0; i < task->list->problems.count; i++)
        add_gap(result, GAP_JOB_LIST, &task->list->problems.items[i], nullptr);
    IdMap numbers = {};
    for (size_t i = 0; i < task->jobs.count; i++) {
        const TriagedJob *job = &task->jobs.items[i];
        const JobCheck *check = job->check;
        for (size_t index = 0; index < check->problems.count; index++)
            add_job_problem(result, &numbers, job, &check->problems.items[index]);
        result->unhealthy_count += check->problems.count && !job_has_failed(&check->job);
        const Error *error = job_check_get_error(check, RESOURCE_MESSAGES);
        if (error)
            add_gap(result, GAP_MESSAGES, error, check);
        if ((error = job_check_get_error(check, RESOURCE_TIME_SERIES)))
            add_gap(result, GAP_TIME_SERIES, error, check);
        if (job->has_log_gap)
            add_gap(result, GAP_LOGS, project_logs_get_error(task->logs), check);
    }
    id_map_free(&numbers);
    for (size_t i = 0; i < result->problems.count; i++)
        VEC_SORT(result->problems.items[i].jobs, compare_affected_jobs);
    VEC_SORT(result->problems, compare_problems);
}

bool triage_task_update(TriageTask *task) {
    Triage *result = &task->result;
    if (result->is_final)
        return false;
    TriageStage previous_stage = task->stage;
    bool has_changed = result->listed_count != task->list->listed_count;
    result->project = task->list->project;
    result->listed_count = task->list->listed_count;
    advance_stage(task);
    if (task->stage == STAGE_DIAGNOSE || !task->options.only_final)
        has_changed |= update_checks(task);
    result->is_final = task->stage == STAGE_DIAGNOSE && !task->lag_screen.is_pending;
    for (size_t i = 0; i < task->jobs.count; i++)
        result->is_final &= job_check_is_finished(task->jobs.items[i].check);
    has_changed |= task->stage != previous_stage || result->is_final;
    if (has_changed)
        build_result(task);
    return has_changed;
}

const Triage *triage_task_get_result(const TriageTask *task) {
    return &task->result;
}

void triage_task_free(TriageTask *task) {
    if (!task)
        return;
    clear_result(&task->result);
    project_logs_free(task->logs);
    lag_screen_free(&task->lag_screen);
    for (size_t i = 0; i < task->jobs.count; i++) {
        job_check_free(task->jobs.items[i].check);
        job_logs_free(&task->jobs.items[i].logs);
    }
    VEC_FREE(task->jobs);
    job_list_free(task->list);
    free(task);
}
