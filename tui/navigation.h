// Creates and switches views, as the view table specifies.
#pragma once

#include "tui/state/app_state.h"

typedef enum { VIEW_PROJECT_TAB, VIEW_JOB_TAB, VIEW_JOB_PAGE } ViewKind;

typedef struct {
    ViewKind kind;
    Action action;
    const char *title;
    View *(*create)(App *app);
} ViewSpec;

// Returns the tab at `index` among those of the open job, or of the project if no job is open.
// Returns nullptr past the last one.
const ViewSpec *app_get_tab_spec(const App *app, size_t index);
// Shows the view of `action`. Returns false if it has none, or that view is unavailable.
bool app_show_view(App *app, Action action);
// Returns the tab that the open job starts on.
Action app_choose_initial_tab(const App *app);
