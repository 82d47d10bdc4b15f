// The UI without its event loop: it handles input, updates and draws, so tests can drive it.
#pragma once

#include "tui/state/app_state.h"

// `options` must outlive the result.
App *app_new(Runtime *runtime, const TuiOptions *options);
void app_free(App *app);

// Applies the results of background work. Returns true while more is pending.
bool app_update(App *app);
// Returns true if the draw was partial and another is needed.
bool app_draw(App *app);
void app_handle_key(App *app, Slice key);
void app_handle_click(App *app, int x, int y);
