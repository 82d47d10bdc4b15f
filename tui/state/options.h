// The UI's options, from the command line.
#pragma once

#include "capture/runs/run_history.h"
#include "query/query.h"
#include "source/cloud/job_list.h"

typedef struct {
    LoadOptions run; // a null source text opens the project view
    JobListRequest jobs;
    QueryOptions query;
    const char *baseline; // a SOURCE to compare with
    const char *theme;    // dark, light or none; nullptr suits any background
    bool mouse;
    RunHistory *local_runs; // of `dfpeek run`; else nullptr
} TuiOptions;
