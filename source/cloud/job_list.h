// Lists a project's jobs incrementally.
#pragma once

#include "job/job.h"
#include "source/runtime.h"

typedef struct {
    bool demo; // the built-in jobs instead of a project's
    const char *project, *region;
    const char *state;         // a state, or active, terminated or all, in any letter case
    const char *name;          // a substring of the name
    const char *const *labels; // each KEY=VALUE or KEY
    size_t label_count;
    size_t limit; // 0 for all
    // Only the active jobs, and those that failed at or after `failed_since`.
    bool is_for_triage;
    Micros failed_since;
} JobListRequest;

typedef struct {
    Job job;
    char *source;    // a SOURCE that opens this job without a search
    bool has_labels; // its labels were fetched, or the request failed
} ListedJob;

typedef struct {
    VEC(ListedJob) jobs; // newest first
    const char *project; // once known
    size_t listed_count; // including the jobs that do not match
    // Of the labels that job_list_request_labels asked for.
    size_t pending_label_count, failed_label_count;
    bool finished;
    Error failure;       // nothing could be listed
    VEC(Error) problems; // the list is partial
    uint64_t changes;    // incremented on every change
    struct JobListing *listing;
} JobList;

// Copies the request.
JobList *job_list_open(Runtime *runtime, const JobListRequest *request);
// Requests the labels of job `index`, which Dataflow's list omits.
void job_list_request_labels(JobList *list, size_t index);
// Cancels pending requests.
void job_list_free(JobList *list);
