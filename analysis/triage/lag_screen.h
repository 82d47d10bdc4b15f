// Finds the streaming jobs that may be lagging with project-wide Cloud Monitoring queries, and has
// only their checks read their own time series.
#pragma once

#include "analysis/triage/job_check.h"

// Set `calls.cloud` and zero the rest.
typedef struct {
    CallGroup calls;
    VEC(JobCheck *) checks; // of the jobs that can lag
    bool is_pending;
} LagScreen;

// Does nothing unless the check's job is a running streaming job. The check must outlive `screen`.
void lag_screen_add_job(LagScreen *screen, JobCheck *check);
void lag_screen_start(LagScreen *screen, const char *project);
void lag_screen_free(LagScreen *screen);
