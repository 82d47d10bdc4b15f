// Reduces a job's diagnosis to its problems, each with a key that is equal across jobs.
#pragma once

#include "analysis/diagnosis/diagnosis.h"

// Any text may be absent. With no `cause`, `type` or `message`, nothing says why the job failed.
typedef struct {
    uint64_t key;
    const KnownCause *cause; // may be nullptr
    bool is_exception;
    Slice symptom; // the kind of a symptom that is neither an exception nor a message
    Slice subject; // the quota, permission, module or resource that the cause is about
    Slice type, message, step, advice;
    Slice frame;                  // in the user's code
    Micros first_seen, last_seen; // may be TIME_UNKNOWN
} JobProblem;

typedef VEC(JobProblem) JobProblemList;

// Sets the `symptom`, `message` and `advice` of a problem that only metrics show. The report layer
// has those words.
typedef void SymptomFormatter(JobProblem *problem, const Symptom *symptom, const LoadedJob *run,
                              Arena *arena);

// Appends the leading cause of a failed job, or each distinct problem of an unhealthy one, with the
// leading one first. The texts are copied to `arena`.
void collect_job_problems(JobProblemList *problems, const LoadedJob *run,
                          const Diagnosis *diagnosis, SymptomFormatter *format, Arena *arena);
