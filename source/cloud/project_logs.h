// Reads the logs of many jobs of one project with shared queries, within a fixed budget of calls.
// docs/triage.md describes the plan.
#pragma once

#include "gcs/cloud.h"
#include "job/logs/unread_spans.h"

#include <jansson.h>

// One job's entries and unread spans. Set `id`, `has_ended` and `start`, and zero the rest.
typedef struct {
    const char *id;
    bool has_ended;
    Micros start; // earlier entries are not needed
    json_t *entries;
    VEC(UnreadLogSpan) unread_spans;
} JobLogs;

typedef struct ProjectLogs ProjectLogs;

// Copies `project`.
ProjectLogs *project_logs_new(Cloud *cloud, const char *project);
// Cancels pending calls. Accepts nullptr.
void project_logs_free(ProjectLogs *logs);

// Each may be called once. The jobs must outlive `logs`.
void project_logs_read_errors(ProjectLogs *logs, JobLogs *const *jobs, size_t count);
void project_logs_read_startup(ProjectLogs *logs, JobLogs *const *jobs, size_t count);

bool project_logs_is_reading(const ProjectLogs *logs);
// The error of the first call that failed, or nullptr.
const Error *project_logs_get_error(const ProjectLogs *logs);

// Writes the entries and spans in the format of RESOURCE_LOGS.
void job_logs_write_document(Buffer *out, const JobLogs *job);
void job_logs_free(JobLogs *job);
