#include "tui/app.h"

#include "tui/actions.h"
#include "tui/deferred_action.h"
#include "tui/export_dialog.h"
#include "tui/local_run.h"
#include "tui/navigation.h"

App *app_new(Runtime *runtime, const TuiOptions *options) {
    App *app = NEW(App);
    app->runtime = runtime;
    app->options = options;
    if (options->run.source.text)
        app_open_job(app, nullptr);
    else
        app_show_view(app, app_get_tab_spec(app, 0)->action);
    return app;
}

static void close_job(App *app) {
    app_clear_view_stack(app);
    export_dialog_close(app);
    job_session_free(app->session);
    app->session = nullptr;
    app->prompt_spec = nullptr;
    app->has_ended |= !app->project_tabs.active;
}

void app_free(App *app) {
    close_job(app);
    tab_set_free_views(&app->project_tabs);
    VEC_FREE(app->stack);
    prompt_free(&app->prompt);
    buffer_free(&app->message);
    free(app);
}

// Keeps the current tab if the user selected it.
static void switch_to_new_graph(App *app) {
    JobSession *session = app->session;
    bool was_chosen = session->tabs.active != session->initial_tab;
    app_clear_view_stack(app);
    job_session_rebuild_graph(session);
    session->initial_tab = app_choose_initial_tab(app);
    app_show_view(app, was_chosen ? session->tabs.active : session->initial_tab);
}

static bool update_session(App *app) {
    JobSession *session = app->session;
    const LoadedJob *run = session->run;
    const LoadedJob *failed =
        loaded_job_get_status(run)->failure.kind || !session->baseline ? run : session->baseline;
    if (loaded_job_get_status(failed)->failure.kind) {
        if (app->project_tabs.active)
            app_show_error(app, &loaded_job_get_status(failed)->failure);
        else
            app->failure = loaded_job_get_status(failed)->failure;
        close_job(app);
        return false;
    }
    // Closing a prompt here would turn the keys being typed into actions.
    if (session->tabs.active && loaded_job_has_new_graph(run) && !app->prompt_spec &&
        !app->export_dialog)
        switch_to_new_graph(app);
    bool is_busy = job_session_update(session);
    if (!session->tabs.active && loaded_job_get_graph(run)) {
        bool follows = app->options->run.follows || (loaded_job_get_latest(run)->state.size &&
                                                     !job_has_ended(loaded_job_get_latest(run)));
        loaded_job_set_following(session->run, follows);
        session->initial_tab = app_choose_initial_tab(app);
        app_show_view(app, session->initial_tab);
    } else if (session->tabs.active && session->tabs.active == session->initial_tab &&
               !session->has_user_input && app_choose_initial_tab(app) != session->initial_tab) {
        app_show_view(app, session->initial_tab = app_choose_initial_tab(app));
    }
    return export_dialog_update(app) || is_busy;
}

bool app_update(App *app) {
    bool awaits_command = app->session && app->options->local_runs && update_local_run(app);
    bool is_busy = app->session && update_session(app);
    return app_update_view(app) || is_busy || awaits_command;
}

static void handle_prompt_key(App *app, Slice key) {
    const PromptSpec *spec = app->prompt_spec;
    bool is_yes = slice_equal_nocase(key, S("y"));
    bool is_cancel = slice_equal(key, S("Esc")) || slice_equal(key, S("Ctrl-C"));
    if (is_cancel || (spec->is_yes_or_no && !is_yes)) {
        app->prompt_spec = nullptr;
        if (spec->cancel)
            spec->cancel(app);
    } else if (spec->is_yes_or_no || find_bound_action(key) == ACTION_OPEN) {
        app->prompt_spec = nullptr;
        prompt_add_to_history(&app->prompt);
        if (!spec->accept(app, buffer_view(&app->prompt.text)))
            app->prompt_spec = spec;
    } else if (find_bound_action(key) == ACTION_NEXT_PANE) {
        if (spec->tab)
            spec->tab(app);
    } else if (prompt_handle_key(&app->prompt, key) && spec->change) {
        spec->change(app, buffer_view(&app->prompt.text));
    }
}

static bool leave_job(App *app, Slice) {
    close_job(app);
    app_update_view(app);
    return true;
}

static bool quit_app(App *app, Slice) {
    app->has_ended = true;
    return true;
}

static void confirm_exit(App *app, bool quits) {
    static const PromptSpec specs[] = {
        {"Give up the export that is under way?", .is_yes_or_no = true, .accept = leave_job},
        {"Give up the export and quit?", .is_yes_or_no = true, .accept = quit_app}};
    if (app->export_dialog)
        app_open_prompt(app, &specs[quits], S(""));
    else
        specs[quits].accept(app, S(""));
}

// Esc never quits, so it is safe to press repeatedly.
static void navigate_back(App *app, bool may_quit) {
    if (app->stack.count)
        app_pop_view(app);
    else if (app->session && app->project_tabs.active)
        confirm_exit(app, false);
    else if (may_quit)
        confirm_exit(app, true);
}

static void handle_action(App *app, Action action) {
    View *view = app_get_active_view(app);
    if (view && view_handle_action(view, action))
        return;
    if (action == ACTION_QUIT) {
        confirm_exit(app, true);
    } else if (action == ACTION_BACK || action == ACTION_CLOSE) {
        navigate_back(app, action == ACTION_CLOSE);
    } else if (view && !app_show_view(app, action)) {
        perform_action(app, action);
    }
}

void app_handle_key(App *app, Slice key) {
    Action action = find_bound_action(key);
    cancel_deferred_action(app);
    app->message.size = 0;
    app->points_at_caret = false;
    if (app->session)
        app->session->has_user_input = true;
    if (action == ACTION_SUSPEND || action == ACTION_REDRAW) {
        if (app->terminal)
            (action == ACTION_SUSPEND ? terminal_suspend : terminal_invalidate_screen)();
    } else if (app->prompt_spec) {
        handle_prompt_key(app, key);
    } else {
        run_or_defer_action(app, action, handle_action);
    }
}

void app_handle_click(App *app, int x, int y) {
    View *view = app_get_active_view(app);
    if (!view || app->prompt_spec)
        return;
    cancel_deferred_action(app);
    app->message.size = 0;
    if (y == 1 && app_get_tab_spec(app, 1)) {
        size_t index = 0;
        while (app_get_tab_spec(app, index) && x >= app->tab_edges[index])
            index++;
        if (app_get_tab_spec(app, index))
            app_show_view(app, app_get_tab_spec(app, index)->action);
    } else if (view->ops->handle_click) {
        view->ops->handle_click(view, x, y);
    } else if (view->content) {
        document_view_handle_click(view->content, x, y);
    }
}
