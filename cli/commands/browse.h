// dfpeek [SOURCE]: opens the UI; without a terminal, runs `jobs` or `diagnose`.
#pragma once

#include "capture/runs/run_history.h"
#include "cli/session/command.h"

#define UI_OPTIONS (OPTION(THEME) | OPTION(MOUSE))
#define BROWSE_FORMATS                                                                             \
    (FORMAT_BIT(TEXT) | FORMAT_BIT(MARKDOWN) | FORMAT_BIT(JSON) | FORMAT_BIT(JSONL))

extern const Command browse_command;

// `source` points to one operand, or is nullptr for the project's jobs. With `is_demo`, the UI
// lists the demo jobs and `source` is used only without a terminal.
ExitCode browse_source(Cli *cli, char *const *source, bool is_demo);
// Opens the UI on the current run of `history`.
ExitCode browse_local_runs(Cli *cli, RunHistory *history);
