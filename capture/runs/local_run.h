// One execution of the command of `dfpeek run`, with its backend and its capture.
#pragma once

#include "capture/capture.h"
#include "source/runtime.h"

typedef struct LocalRun LocalRun;

typedef struct {
    bool has_ended;
    bool was_stopped;     // by dfpeek, as for --duration
    int exit_code;        // once it has ended; 128 + N after signal N
    const Error *failure; // from capture_abort; may be nullptr
    size_t graph_version; // increases when a pipeline starts
} LocalRunStatus;

// `options` must outlive the run. Returns nullptr if the command is refused or cannot start.
[[nodiscard]] LocalRun *local_run_start(Runtime *runtime, const CaptureOptions *options,
                                        Error *error);
// Sends the signal, and runs the event loop until the command has ended. Does nothing after that.
void local_run_stop(LocalRun *run, int signal_number);
// Ends a running command. Accepts nullptr.
void local_run_free(LocalRun *run);

LocalRunStatus local_run_get_status(const LocalRun *run);
Capture *local_run_get_capture(const LocalRun *run);
