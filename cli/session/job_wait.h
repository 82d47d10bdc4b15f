// --wait and --duration.
#pragma once

#include "cli/session/command.h"

// Sets `*deadline` to the monotonic time at which --duration ends, or to 0 without it. `required`
// is the option that --duration bounds.
[[nodiscard]] bool parse_deadline(const Cli *cli, OptionId required, Micros *deadline,
                                  Error *error);

typedef struct {
    char *source; // the console URL of the chosen run, for the caller to free; may be nullptr
    bool has_timed_out;
} JobWaitResult;

// With --wait, waits until the Dataflow job that the first operand names has ended. Any other
// SOURCE cannot change, so it returns at once.
[[nodiscard]] bool cli_wait_for_job_end(Cli *cli, JobWaitResult *result, Error *error);
