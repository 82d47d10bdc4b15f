// The Dataflow API: jobs, their messages and their metrics.
#pragma once

#include "base/timestamp.h"
#include "gcs/api_method.h"
#include "gcs/cloud.h"

#include <jansson.h>

typedef struct {
    const char *project, *region, *id;
} JobAddress;

typedef enum {
    JOB_WITH_LABELS,
    JOB_WITH_ENVIRONMENT, // and the graph's description
    JOB_WITH_ALL,
} JobDetailLevel;

// Falls back to a smaller view if the service rejects `view`, as it does for a job that failed at
// launch.
typedef void JobCallback(void *context, json_t *job, Slice text, const Error *error);
void dataflow_get_job(CallGroup *calls, const JobAddress *address, JobDetailLevel view,
                      JobCallback *done, void *context);
// Calls a `method` whose only argument is the job, such as API_GET_JOB_METRICS.
void dataflow_get_document(CallGroup *calls, CloudApiMethod method, const JobAddress *address,
                           DocumentCallback *done, void *context);
// Joins all pages of non-debug messages since `start_time`, which may be TIME_UNKNOWN, oldest
// first. Raises `*newest_time`, which must outlive the call, to the newest message's time.
void dataflow_get_messages(CallGroup *calls, const JobAddress *address, Micros start_time,
                           Micros *newest_time, DocumentCallback *done, void *context);

typedef struct {
    const char *project;
    const char *region; // nullptr for all
    const char *filter; // ACTIVE, TERMINATED, or nullptr for all
    const char *name;   // a hint: other jobs may be returned too
} JobQuery;

typedef struct {
    // Called once per job, which has id, projectId and location. Returns false to stop the listing.
    bool (*job)(void *context, json_t *job);
    void (*page_done)(void *context); // may be nullptr
    // A region's jobs are missing: a separate request for that region failed too.
    void (*region_failed)(void *context, const Error *error);
    DoneCallback *done; // the only callback that may cancel the call
    // Called after each page; may be nullptr. Regions that failed are listed even after false.
    bool (*needs_next_page)(void *context);
} JobListEvents;

void dataflow_list_jobs(CallGroup *calls, const JobQuery *query, const JobListEvents *events,
                        void *context);
