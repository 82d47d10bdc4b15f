#include "analysis/triage/job_check.h"

#include "source/cloud/lag_queries.h"
#include "source/cloud/names.h"

static void on_job(void *context, json_t *, Slice text, const Error *error) {
    JobCheck *check = context;
    check->pending_count--;
    // Without the job's options its secret values are unknown, so none of its text may be shown.
    check->has_job_error = error != nullptr;
    preloaded_job_set_resource(&check->documents, error ? RESOURCE_MESSAGES : RESOURCE_JOB, text,
                               error);
}

static void on_messages(void *context, Slice document, const Error *error) {
    JobCheck *check = context;
    check->pending_count--;
    if (!check->has_job_error)
        preloaded_job_set_resource(&check->documents, RESOURCE_MESSAGES, document, error);
}

// The environment has the options for the advice, and the secret values to mask.
static void request_documents(JobCheck *check) {
    const Job *job = &check->job;
    char *summary = json_dumps(job->resource, JSON_COMPACT);
    preloaded_job_set_resource(&check->documents, RESOURCE_JOB, make_slice(summary), nullptr);
    free(summary);
    check->documents.observed_at = get_wall_time();
    check->options.source.preloaded = &check->documents;
    check->options.skips_samples = true;
    check->pending_count = 2;
    JobAddress address = get_job_address(job);
    dataflow_get_job(&check->calls, &address, JOB_WITH_ENVIRONMENT, on_job, check);
    dataflow_get_messages(&check->calls, &address, TIME_UNKNOWN, &check->newest_message_time,
                          on_messages, check);
}

JobCheck *job_check_start(Runtime *runtime, const LoadOptions *options, const ListedJob *listed) {
    JobCheck *check = NEW(JobCheck);
    *check =
        (JobCheck){.job = job_from_resource(listed->job.resource),
                   .runtime = runtime,
                   .options = {.resources = RESOURCES_EVIDENCE | RESOURCE_BIT(RESOURCE_TIME_SERIES),
                               .redact = options->redact,
                               .keep = options->keep,
                               .user_code = options->user_code},
                   .calls.cloud = runtime->cloud,
                   .newest_message_time = TIME_UNKNOWN,
                   .is_stale = true};
    check->source = arena_copy(&check->arena, make_slice(listed->source)).data;
    check->options.source.text = check->source;
    if (!slice_starts_with(make_slice(check->source), S("demo:")))
        request_documents(check);
    return check;
}

static void close_job(JobCheck *check) {
    diagnosis_task_free(check->task);
    loaded_job_free(check->run);
    check->task = nullptr;
    check->run = nullptr;
}

void job_check_free(JobCheck *check) {
    call_group_cancel(&check->calls);
    close_job(check);
    preloaded_job_free(&check->documents);
    job_free(&check->job);
    VEC_FREE(check->problems);
    arena_free(&check->arena);
    free(check);
}

bool job_check_is_fetching(const JobCheck *check) {
    return check->pending_count > 0;
}

Slice job_check_get_messages(const JobCheck *check) {
    const Buffer *bytes = &check->documents.resources[RESOURCE_MESSAGES].bytes;
    return (Slice){bytes->data, bytes->size};
}

const Error *job_check_get_error(const JobCheck *check, JobResource resource) {
    return check->documents.resources[resource].error;
}

void job_check_set_resource(JobCheck *check, JobResource resource, Slice document,
                            const Error *error) {
    if (check->has_job_error)
        return;
    close_job(check);
    preloaded_job_set_resource(&check->documents, resource, document, error);
    check->is_stale = true;
}

static void on_time_series(void *context, Slice document, const Error *error) {
    JobCheck *check = context;
    check->pending_count--;
    job_check_set_resource(check, RESOURCE_TIME_SERIES, document, error);
}

void job_check_read_time_series(JobCheck *check) {
    check->pending_count++;
    JobAddress address = get_job_address(&check->job);
    read_lag_series(&check->calls, &address, &check->job, on_time_series, check);
}

bool job_check_update(JobCheck *check) {
    if (!check->is_stale || check->pending_count)
        return false;
    if (!check->run) {
        check->run = loaded_job_open(check->runtime, &check->options);
        check->task = diagnosis_task_start(check->run, &(DiagnosisOptions){.only_final = true});
    }
    diagnosis_task_update(check->task);
    if (!diagnosis_task_is_final(check->task))
        return false;
    check->failure = loaded_job_get_status(check->run)->failure;
    check->problems.count = 0;
    if (!check->failure.kind)
        collect_job_problems(&check->problems, check->run, diagnosis_task_get_result(check->task),
                             check->format_symptom, &check->arena);
    close_job(check);
    check->is_stale = false;
    return true;
}

bool job_check_is_finished(const JobCheck *check) {
    return !check->is_stale && !check->pending_count;
}
