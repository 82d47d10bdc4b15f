#include "cli/session/job_wait.h"

#include "cli/session/session.h"
#include "gcs/auth/project.h"
#include "source/cloud/locate_job.h"
#include "source/factory/factory.h"

constexpr Micros MIN_POLL_INTERVAL = 250 * MICROS_PER_MILLI;
constexpr Micros MAX_POLL_INTERVAL = 15 * MICROS_PER_SECOND;
// Each has had its retries, so this outlasts an outage of several minutes.
constexpr int MAX_FAILED_POLL_COUNT = 5;

typedef struct {
    CallGroup calls;
    JobReference reference;
    Job job; // the latest reply
    bool is_pending;
    int failed_poll_count;
    Error error;
    Arena arena;
} JobWait;

bool parse_deadline(const Cli *cli, OptionId required, Micros *deadline, Error *error) {
    const char *argument = cli->options[OPTION_DURATION];
    Micros duration;
    *deadline = 0;
    if (!argument)
        return true;
    if (!cli->options[required])
        return error_set(error, ERROR_USAGE, "--duration requires --%s",
                         option_table[required].name);
    if (!parse_duration(make_slice(argument), &duration))
        return error_set(error, ERROR_USAGE, "--duration must be like 90s or 5m, not '%s'",
                         argument);
    *deadline = get_monotonic_time() + duration;
    return true;
}

static void on_job(void *context, json_t *resource, Slice, const Error *error) {
    JobWait *wait = context;
    wait->is_pending = false;
    if (!error) {
        job_free(&wait->job);
        wait->job = job_from_resource(resource);
        wait->failed_poll_count = 0;
    } else if (!wait->job.resource || error->kind != ERROR_FAILED ||
               ++wait->failed_poll_count == MAX_FAILED_POLL_COUNT) {
        wait->error = *error;
    }
}

static void print_note(void *, Slice sentence) {
    cli_print_message("%.*s", SLICE_ARG(sentence));
}

static void on_project(void *context, const char *project, const Error *error) {
    JobWait *wait = context;
    if (error) {
        on_job(wait, nullptr, (Slice){}, error);
        return;
    }
    wait->reference.address.project = project;
    locate_job(&wait->calls, &wait->reference, print_note, on_job, wait);
}

static bool has_expired(Micros deadline) {
    return deadline && get_monotonic_time() >= deadline;
}

// Polls by id, so that neither a newer run nor a change of state selects another job.
static void poll_until_end(Cli *cli, JobWait *wait, Micros deadline) {
    Micros interval = MIN_POLL_INTERVAL;
    while (!wait->error.kind && !job_has_ended(&wait->job) && !has_expired(deadline)) {
        if (interval == MIN_POLL_INTERVAL)
            cli_print_message("waiting for job %s, which is %.*s", wait->job.id.data,
                              SLICE_ARG(wait->job.state));
        Micros due = MIN_OF(get_monotonic_time() + interval, deadline ? deadline : INT64_MAX);
        while (!has_expired(due))
            cli_wait_until(cli, nullptr, due);
        interval = MIN_OF(interval * 3 / 2, MAX_POLL_INTERVAL);
        JobAddress address = get_job_address(&wait->job);
        wait->is_pending = true;
        dataflow_get_job(&wait->calls, &address, JOB_WITH_LABELS, on_job, wait);
        while (wait->is_pending && !has_expired(deadline))
            cli_wait_until(cli, nullptr, deadline);
    }
}

bool cli_wait_for_job_end(Cli *cli, JobWaitResult *result, Error *error) {
    *result = (JobWaitResult){};
    Micros deadline;
    if (!parse_deadline(cli, OPTION_WAIT, &deadline, error))
        return false;
    SourceRequest request = cli_get_load_options(cli, cli->operands[0]).source;
    if (!cli->options[OPTION_WAIT] || !is_cloud_job_source(request.text))
        return true;
    JobWait wait = {.calls.cloud = cli->runtime->cloud, .is_pending = true};
    if (parse_requested_job(&request, &wait.arena, &wait.reference, &wait.error)) {
        cloud_find_project(&wait.calls, wait.reference.address.project, on_project, &wait);
        while (wait.is_pending)
            cli_wait_for_events(cli, nullptr);
        poll_until_end(cli, &wait, deadline);
    }
    if (!wait.error.kind)
        *result = (JobWaitResult){format_job_url(&wait.job), !job_has_ended(&wait.job)};
    *error = wait.error;
    call_group_cancel(&wait.calls);
    job_free(&wait.job);
    arena_free(&wait.arena);
    return !error->kind;
}
