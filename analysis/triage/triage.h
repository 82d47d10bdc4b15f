// Finds a project's failed and unhealthy jobs, and groups them by problem.
#pragma once

#include "analysis/triage/job_check.h"

typedef struct {
    const JobCheck *check;
    const JobProblem *problem; // in this job
} AffectedJob;

typedef struct {
    VEC(AffectedJob) jobs; // the most recently affected first, which represents the problem
    size_t failed_count;
    Micros first_seen, last_seen; // may be TIME_UNKNOWN
    bool may_be_older;            // it was already there when the logs that were read begin
} TriageProblem;

typedef enum {
    GAP_JOB_LIST,
    GAP_MESSAGES,
    GAP_LOGS,
    GAP_TIME_SERIES,
} TriageGapKind;

// Something that was not read, so that a problem may be missing.
typedef struct {
    TriageGapKind kind;
    const Error *error; // nullptr if a budget was exceeded
    VEC(const JobCheck *) jobs;
} TriageGap;

typedef struct {
    const char *project;         // once known
    Micros since;                // TIME_UNKNOWN for the demo
    VEC(TriageProblem) problems; // worst first
    VEC(TriageGap) gaps;
    size_t listed_count, failed_count, active_count; // the failed and active jobs are checked
    size_t unhealthy_count;
    bool is_final;
    Error failure; // nothing could be checked
} Triage;

typedef struct {
    JobListRequest jobs;
    LoadOptions load;  // as for job_check_start
    const char *since; // --since; nullptr for a day
    SymptomFormatter *format_symptom;
    bool only_final; // diagnoses no job before its logs are read
} TriageOptions;

typedef struct TriageTask TriageTask;

TriageTask *triage_task_start(Runtime *runtime, const TriageOptions *options);
// Call after each event loop iteration. Returns true if the result changed, which invalidates
// pointers into it.
bool triage_task_update(TriageTask *task);
const Triage *triage_task_get_result(const TriageTask *task);
// Accepts nullptr.
void triage_task_free(TriageTask *task);

static inline const JobProblem *get_typical_problem(const TriageProblem *problem) {
    return problem->jobs.items[0].problem;
}
