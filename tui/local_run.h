// Keeps the UI in step with the command of `dfpeek run`.
#pragma once

#include "tui/state/app_state.h"

// Reloads the job when a pipeline starts, and reacts to the command's end. Call it before the
// session is updated. Returns true until the command's outcome is shown.
bool update_local_run(App *app);
// Runs the command again. The comparison with the last run opens when it ends.
void rerun_command(App *app);
