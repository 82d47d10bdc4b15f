// The state of a loaded job, private to store/.
#pragma once

#include "store/load/loader.h"
#include "store/loaded_job.h"
#include "store/log_index/log_index.h"

struct LoadedJob {
    LoadContext load;
    Loader *loader;
    Job latest; // the most recently read resource
    // nullptr until the requested messages and logs are resolved; an interactive job has partial
    // snapshots before that.
    const LogSnapshot *logs;
    const LogSnapshot *empty_logs; // without messages or logs; set with the graph
    const Coder *coder;            // from --coder; may be nullptr
    Redaction *redaction;          // from --redact; may be nullptr
    PollHook poller;
    Source *source;
    CallGroup template_calls;    // fetches the pipeline that a template file refers to
    unsigned requested, pending; // resources not yet requested, and not yet delivered
    bool needs_listing, is_listing;
    uint64_t resource_hashes[RESOURCE_COUNT];
    Slice pipeline; // input of graph_new
    const Descriptors *descriptors;
    bool graph_is_stale, logs_are_stale;
    LogIndex *log_index, *empty_index;
    bool has_refreshed;
    Micros partial_logs_at;              // monotonic time at which the next partial snapshot is due
    Micros refreshed_at;                 // monotonic
    Micros requested_at[RESOURCE_COUNT]; // monotonic
    bool listed_after_end;               // no further refresh can add data
    Arena arena;
};

// Source callbacks; `context` is the loaded job.
void loaded_job_on_resource(void *context, JobResource resource, Slice bytes, const Error *error);
void loaded_job_on_log_page(void *context, Slice document);
void loaded_job_on_log_batch(void *context, LogBatch *batch);
// Call when the graph or its counts change.
void loaded_job_request_dependent_resources(LoadedJob *run);
// Sets the timer of a followed job, and refreshes the job when the timer expires.
void loaded_job_schedule_refresh(LoadedJob *run);
