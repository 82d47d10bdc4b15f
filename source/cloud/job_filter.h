// Selects listed jobs by --state, and determines from a listing's order when it can stop.
#pragma once

#include "base/error.h"
#include "job/job.h"

// `state` is a state with or without JOB_STATE_, or active, terminated or all, in any letter case.
// nullptr is all.
[[nodiscard]] bool check_job_state(const char *state, Error *error);
bool job_matches_state(const Job *job, const char *state);
// The `filter` of a JobQuery that includes every job in `state`.
const char *get_state_list_filter(const char *state);

// Dataflow documents that it lists active jobs by creation time and then ended jobs by end time. It
// documents no direction, and calls the order subject to change, so the order is verified.
// Zero-initialize.
typedef struct {
    Micros previous_time;
    bool has_jobs, has_ended_jobs, is_descending, is_unordered;
} JobListOrder;

// Call for every listed job.
void job_order_observe(JobListOrder *order, const Job *job);
// Whether the jobs that are not listed yet were all created before `time`.
bool job_order_has_passed(const JobListOrder *order, const char *state, Micros time);
