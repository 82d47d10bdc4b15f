// The UI's state, and the operations on it that views use: the view stack, the prompt and the
// status message.
#pragma once

#include "tui/state/session.h"
#include "tui/terminal/terminal.h"
#include "tui/widgets/prompt.h"

// A prompt's label and callbacks. Only `label` and `accept` are required.
typedef struct {
    const char *label; // the label, and the key of its history
    const char *help;  // shown above the prompt
    bool is_yes_or_no; // a single key answers; `accept` is called for yes
    void (*change)(App *app, Slice text);
    // Called after the prompt closes. To reopen it, set a status message and return false.
    bool (*accept)(App *app, Slice text);
    void (*cancel)(App *app);
    void (*tab)(App *app);
} PromptSpec;

// What the UI has shown of the current run of `dfpeek run`.
typedef struct {
    size_t graph_version; // of the run when the job was opened
    Action chosen_tab;    // to restore once the job has reloaded
    bool has_shown_outcome;
} LocalRunDisplay;

struct App {
    Runtime *runtime;
    const TuiOptions *options;
    Terminal *terminal; // nullptr in tests, which disables the clipboard, pager and suspend

    // The active view is the top of the stack, else the job's tab, else the project's tab.
    TabSet project_tabs; // none is active if the command line named a job
    JobSession *session;
    VEC(View *) stack;
    int tab_edges[ACTION_COUNT]; // end column of each tab's label, for mouse clicks

    const PromptSpec *prompt_spec; // nullptr while the prompt is closed
    Prompt prompt;
    bool points_at_caret; // the message refers to the caret position in the prompt
    Buffer message;       // shown until the next key
    Style message_style;
    struct ExportDialog *export_dialog; // the export dialog or running export, or nullptr
    LocalRunDisplay local_run;

    bool has_ended;
    Error failure; // set if the UI ended because of an error
};

// Returns nullptr while a job is being opened.
View *app_get_active_view(const App *app);
// Updates the active view. Returns true while it has pending work.
bool app_update_view(App *app);
void app_push_view(App *app, View *view);
void app_pop_view(App *app);
void app_clear_view_stack(App *app);
// A null `source` selects the one in the options.
void app_open_job(App *app, const char *source);
void app_open_prompt(App *app, const PromptSpec *spec, Slice text);
PRINTF_LIKE(3) void app_set_status(App *app, Style style, const char *format, ...);
void app_show_error(App *app, const Error *error);
