#include "source/cloud/job_filter.h"

static bool is_state(const char *state, Slice expected) {
    const Slice prefix = S("JOB_STATE_");
    Slice text = make_slice(state);
    if (slice_equal_nocase(slice_limit(text, prefix.size), prefix))
        text = slice_skip(text, prefix.size);
    return slice_equal_nocase(text, expected);
}

// Without validation, a misspelt state would match no job.
bool check_job_state(const char *state, Error *error) {
    static const char *const states[] = {
        "all",     "active",    "terminated", "running",    "done",    "failed",
        "updated", "cancelled", "drained",    "unknown",    "stopped", "queued",
        "pending", "draining",  "pausing",    "cancelling", "paused",  "resource_cleaning_up"};
    for (size_t i = 0; i < COUNT_OF(states); i++)
        if (!state || is_state(state, make_slice(states[i])))
            return true;
    error_set(error, ERROR_USAGE, "'%s' is not a state of a job", state);
    return error_advise(error, "Give active, terminated, or a state such as running, done, failed, "
                               "cancelled or drained.");
}

bool job_matches_state(const Job *job, const char *state) {
    if (!state || is_state(state, S("all")))
        return true;
    if (is_state(state, S("active")) || is_state(state, S("terminated")))
        return job_has_ended(job) == is_state(state, S("terminated"));
    return is_state(state, job->state);
}

const char *get_state_list_filter(const char *state) {
    return is_state(state, S("active")) || is_state(state, S("running")) ? "ACTIVE" : nullptr;
}

void job_order_observe(JobListOrder *order, const Job *job) {
    bool has_ended = job_has_ended(job);
    Micros time = has_ended ? job->state_changed : job->created;
    if (order->has_jobs && has_ended == order->has_ended_jobs) {
        order->is_descending |= time < order->previous_time;
        order->is_unordered |= time > order->previous_time;
    } else {
        order->is_descending = false;
        order->is_unordered |= order->has_ended_jobs;
    }
    order->is_unordered |= time == TIME_UNKNOWN;
    order->has_jobs = true;
    order->has_ended_jobs = has_ended;
    order->previous_time = time;
}

bool job_order_has_passed(const JobListOrder *order, const char *state, Micros time) {
    // Ended jobs, which may be newer, follow the active ones unless the filter excludes them.
    return (order->has_ended_jobs || get_state_list_filter(state)) && order->is_descending &&
           !order->is_unordered && order->previous_time < time;
}
