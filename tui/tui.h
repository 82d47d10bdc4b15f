// The terminal UI.
#pragma once

#include "tui/state/options.h"

// Runs until the user quits. Returns false if the terminal, an option or the source is unusable.
[[nodiscard]] bool tui_run(Runtime *runtime, const TuiOptions *options, Error *error);
