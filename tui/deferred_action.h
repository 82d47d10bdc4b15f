// Postpones an action on a table's large element until a worker has decoded it.
#pragma once

#include "tui/state/app_state.h"

typedef void ActionHandler(App *app, Action action);

// Calls `handler` at once, unless `action` needs an element that is too large to decode here.
void run_or_defer_action(App *app, Action action, ActionHandler *handler);
// Call on any input, since it may move the cursor.
void cancel_deferred_action(App *app);
