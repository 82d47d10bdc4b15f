#include "report/jobs/failure_reasons.h"

#include "report/triage/triage_report.h"

void failure_reasons_request(FailureReasons *reasons, const ListedJob *listed) {
    if (job_has_failed(&listed->job) && !map_get(&reasons->checks, listed->job.id))
        map_put(&reasons->checks, listed->job.id,
                job_check_start(reasons->runtime, reasons->options, listed));
}

bool failure_reasons_update(FailureReasons *reasons) {
    bool is_pending = false;
    for (size_t i = 0; i < reasons->checks.entries.count; i++) {
        JobCheck *check = reasons->checks.entries.items[i].value;
        job_check_update(check);
        is_pending |= !job_check_is_finished(check);
    }
    return is_pending;
}

void append_failure_reason(Buffer *out, const FailureReasons *reasons, const Job *job) {
    const JobCheck *check = map_get(&reasons->checks, job->id);
    if (!check || !check->problems.count)
        return;
    if (job_check_get_error(check, RESOURCE_MESSAGES))
        buffer_append(out, S("unknown: its messages could not be read"));
    else
        append_problem_title(out, check->problems.items);
}

void failure_reasons_free(FailureReasons *reasons) {
    for (size_t i = 0; i < reasons->checks.entries.count; i++)
        job_check_free(reasons->checks.entries.items[i].value);
    map_free(&reasons->checks);
}
