#include "tui/navigation.h"

#include "tui/views/views.h"

#define PROJECT_TAB(action, keys, title, create, help) {VIEW_PROJECT_TAB, action, title, create},
#define JOB_TAB(action, keys, title, create, help) {VIEW_JOB_TAB, action, title, create},
#define JOB_PAGE(action, keys, title, create, help) {VIEW_JOB_PAGE, action, title, create},

static const ViewSpec view_specs[] = {VIEW_TABLE(PROJECT_TAB, JOB_TAB, JOB_PAGE)};

const ViewSpec *app_get_tab_spec(const App *app, size_t index) {
    for (size_t i = 0; i < COUNT_OF(view_specs); i++)
        if (view_specs[i].kind == (app->session ? VIEW_JOB_TAB : VIEW_PROJECT_TAB) && index-- == 0)
            return &view_specs[i];
    return nullptr;
}

static View *create_view(App *app, const ViewSpec *spec) {
    View *view = spec->create(app);
    view->title = spec->title;
    return view;
}

static void show_tab(App *app, TabSet *tabs, const ViewSpec *spec) {
    app_clear_view_stack(app);
    tabs->active = spec->action;
    if (!tabs->views[spec->action])
        tabs->views[spec->action] = create_view(app, spec);
    app_update_view(app);
}

bool app_show_view(App *app, Action action) {
    for (const ViewSpec *spec = view_specs; spec < view_specs + COUNT_OF(view_specs); spec++) {
        bool needs_job = spec->kind != VIEW_PROJECT_TAB;
        if (spec->action != action || needs_job != (app->session != nullptr))
            continue;
        if (spec->kind == VIEW_JOB_PAGE)
            app_push_view(app, create_view(app, spec));
        else
            show_tab(app, needs_job ? &app->session->tabs : &app->project_tabs, spec);
        return true;
    }
    return false;
}

Action app_choose_initial_tab(const App *app) {
    const QueryOptions *query = &app->options->query;
    const LoadedJob *run = app->session->run;
    if (has_sample_condition(query))
        return ACTION_SHOW_SAMPLES;
    if (job_has_failed(loaded_job_get_latest(run)) || query->only_failed)
        return ACTION_SHOW_EXCEPTIONS;
    Verdict verdict = diagnosis_task_get_result(app->session->groups)->verdict;
    // Saved text has no state, and fails by what it holds.
    if (verdict == VERDICT_FAILED && !loaded_job_get_store(run)->sample_count)
        return ACTION_SHOW_EXCEPTIONS;
    const Job *job = loaded_job_get_latest(run);
    bool is_running = job->state.size && !job_has_ended(job);
    if (!query->step && !app->options->local_runs && (is_running || verdict == VERDICT_UNHEALTHY))
        return ACTION_SHOW_HEALTH;
    return loaded_job_get_graph(run)->described_pcollections && !query->step ? ACTION_SHOW_STEPS
                                                                             : ACTION_SHOW_SAMPLES;
}
