// The reasons that the jobs list shows for failed jobs, from their messages. No Logging call is
// made.
#pragma once

#include "analysis/triage/job_check.h"

// Set `runtime` and `options`, and zero the rest.
typedef struct {
    Runtime *runtime;
    const LoadOptions *options;
    HashMap checks; // a job's id to its JobCheck
} FailureReasons;

// Starts to read the reason if `listed` has failed and it was not requested yet.
void failure_reasons_request(FailureReasons *reasons, const ListedJob *listed);
// Call after each event loop iteration. Returns true while a reason is pending.
bool failure_reasons_update(FailureReasons *reasons);
// Appends nothing unless the job's reason has been read.
void append_failure_reason(Buffer *out, const FailureReasons *reasons, const Job *job);
void failure_reasons_free(FailureReasons *reasons);
