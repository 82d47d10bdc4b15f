// Diagnoses one listed job from its resource and messages, and from logs that the caller reads.
#pragma once

#include "analysis/triage/job_problem.h"
#include "source/cloud/job_list.h"
#include "source/preloaded/preloaded.h"

typedef struct {
    Job job; // as listed
    const char *source;
    JobProblemList problems;          // of the latest diagnosis
    SymptomFormatter *format_symptom; // set it to get the problems that only metrics show
    Error failure;                    // the options are invalid

    // Private.
    Runtime *runtime;
    LoadOptions options;
    CallGroup calls;
    size_t pending_count;
    Micros newest_message_time;
    PreloadedJob documents;
    bool has_job_error;
    bool is_stale; // the documents have changed since the latest diagnosis
    LoadedJob *run;
    DiagnosisTask *task;
    Arena arena;
} JobCheck;

// Requests the job's resource and messages. Of `options`, only --redact, --keep and --user-code
// apply; their texts must outlive the check.
JobCheck *job_check_start(Runtime *runtime, const LoadOptions *options, const ListedJob *listed);
void job_check_free(JobCheck *check);

bool job_check_is_fetching(const JobCheck *check);
// Absent until the messages have arrived, and if they could not be read.
Slice job_check_get_messages(const JobCheck *check);
// nullptr unless the request for `resource` failed.
const Error *job_check_get_error(const JobCheck *check, JobResource resource);
// After each of these, the job is diagnosed again.
void job_check_set_resource(JobCheck *check, JobResource resource, Slice document,
                            const Error *error);
void job_check_read_time_series(JobCheck *check);

// Call after each event loop iteration. Returns true if `problems` was replaced.
bool job_check_update(JobCheck *check);
// Whether `problems` covers all the documents.
bool job_check_is_finished(const JobCheck *check);
