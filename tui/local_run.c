#include "tui/local_run.h"

#include "tui/navigation.h"

static void close_session(App *app) {
    const JobSession *session = app->session;
    if (session->tabs.active != session->initial_tab)
        app->local_run.chosen_tab = session->tabs.active;
    app_clear_view_stack(app);
    job_session_free(app->session);
}

static void open_session(App *app) {
    const RunHistory *history = app->options->local_runs;
    TuiOptions options = *app->options;
    if (history->previous.run)
        options.baseline = history->previous.name;
    app->session = job_session_open(app->runtime, &options, history->current.name);
    app->local_run.graph_version = local_run_get_status(history->current.run).graph_version;
}

static void show_outcome(App *app, LocalRunStatus status) {
    JobSession *session = app->session;
    bool has_failed = job_has_failed(loaded_job_get_latest(session->run));
    if (has_failed && !app->stack.count && session->tabs.active == session->initial_tab) {
        session->initial_tab = ACTION_SHOW_EXCEPTIONS;
        app_show_view(app, ACTION_SHOW_EXCEPTIONS);
    }
    if (app->options->local_runs->previous.run)
        app_show_view(app, ACTION_COMPARE);
    Slice key = get_primary_key(ACTION_RERUN);
    if (status.was_stopped)
        app_set_status(app, STYLE_PLAIN, "The command was stopped. %.*s runs it again and compares",
                       SLICE_ARG(key));
    else
        app_set_status(app, has_failed ? STYLE_BAD : STYLE_GOOD,
                       "The command exited with code %d. %.*s runs it again and compares",
                       status.exit_code, SLICE_ARG(key));
}

bool update_local_run(App *app) {
    LocalRunStatus status = local_run_get_status(app->options->local_runs->current.run);
    LocalRunDisplay *display = &app->local_run;
    LoadedJob *job = app->session->run;
    app->has_ended |= status.failure != nullptr;
    // Closing a prompt would turn the keys being typed into actions.
    if (app->prompt_spec || app->export_dialog || !app->session->tabs.active)
        return true;
    if (display->chosen_tab) {
        app_show_view(app, display->chosen_tab);
        display->chosen_tab = ACTION_NONE;
    }
    if (display->graph_version != status.graph_version) {
        // A page that the user opened stays until it is closed.
        if (!app->stack.count) {
            close_session(app);
            open_session(app);
        }
    } else if (status.has_ended && !display->has_shown_outcome && loaded_job_is_idle(job)) {
        display->has_shown_outcome =
            job_has_ended(loaded_job_get_latest(job)) && !loaded_job_is_following(job);
        if (display->has_shown_outcome)
            show_outcome(app, status);
        else
            loaded_job_refresh(job);
    }
    return !display->has_shown_outcome;
}

void rerun_command(App *app) {
    if (!app->options->local_runs || app->export_dialog) {
        app_set_status(app, STYLE_WARNING,
                       app->export_dialog ? "An export is in progress"
                                          : "Only the command of dfpeek run can run again");
        return;
    }
    close_session(app);
    Error error;
    if (run_history_start_next(app->options->local_runs, &error)) {
        app->local_run.has_shown_outcome = false;
        app_set_status(app, STYLE_PLAIN, "Running the command again");
    } else {
        app_show_error(app, &error);
    }
    open_session(app);
}
