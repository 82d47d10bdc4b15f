// The two latest runs of a command, which open as the sources run:1, run:2 and so on.
#pragma once

#include "capture/runs/local_run.h"
#include "source/factory/factory.h"

#define RUN_SOURCE_PREFIX "run:"

typedef struct {
    LocalRun *run; // nullptr if there is none
    char name[32]; // its SOURCE text
} NamedRun;

// Set `runtime` and `options`, and leave the rest zero.
typedef struct {
    SourceFactory factory; // registered with the runtime once a run has started
    Runtime *runtime;
    CaptureOptions options;
    NamedRun current, previous;
    size_t run_count;
} RunHistory;

// Stops the current run and starts another. On success it frees the previous run, so no source of
// that one may be open. On failure the runs keep their positions.
[[nodiscard]] bool run_history_start_next(RunHistory *history, Error *error);
void run_history_free(RunHistory *history);
