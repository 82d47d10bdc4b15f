// Which of Dataflow's two runners executes a job. Only the portable one samples.
#pragma once

#include "job/job.h"

typedef enum {
    RUNNER_UNKNOWN,
    RUNNER_LEGACY,
    RUNNER_PORTABLE, // Runner v2, which Google also calls the Portable Runner
} RunnerKind;

// The slices point into the job, and are absent if unknown.
typedef struct {
    RunnerKind kind;
    Slice disabling_experiment;
    Slice disabling_reason; // the value of the experiment disable_runner_v2_reason
} Runner;

Runner job_get_runner(const Job *job);

// Starts the id of a job that `dfpeek run` recorded. Dataflow's ids start with a date.
#define LOCAL_JOB_ID_PREFIX "local-"
bool job_is_local_run(const Job *job);

// False for a summary view, which has neither options nor experiments nor a temp location.
bool job_has_settings(const Job *job);
// Matches whole names only: ordinary jobs carry enable_data_sampling_telemetry.
bool job_has_experiment(const Job *job, const char *name);
// The N of Beam 2.N, or 0 if unknown. A later major version counts as past every minor one.
int64_t job_get_minor_version(const Job *job);
