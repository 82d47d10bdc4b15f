// Actions that are shared by all views and operate on the active view's focus.
#pragma once

#include "tui/state/app_state.h"

// Call for an action that the active view did not handle.
void perform_action(App *app, Action action);
