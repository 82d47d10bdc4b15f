// The Compare view: the diff against the baseline, or else the last successful run.
#include "decode/value/abbreviate.h"
#include "job/run_name.h"
#include "report/diff/diff_report.h"
#include "source/cloud/earlier_runs.h"
#include "tui/views/views.h"

typedef struct {
    View view;
    DocumentView content;
    SampleLinks links;
    JobList *list; // of the earlier runs; nullptr with a baseline
    LoadedJob *old_run;
    Diff *diff;
    bool is_done, is_choosing;
} DiffView;

static bool show_error(DiffView *self, const Error *error) {
    document_view_clear(&self->content);
    document_add_error(&self->content.document, 0, STYLE_WARNING, error);
    static const KeyHint hints[] = {{ACTION_CLOSE, "back"}, {}};
    self->view.hints = hints;
    self->is_done = true;
    return false;
}

static void start_diff(DiffView *self, LoadedJob *old_run) {
    document_view_clear(&self->content); // the tags of the list of runs are not links
    self->is_done = self->is_choosing = false;
    self->view.hints = self->view.ops->hints;
    self->old_run = old_run;
    self->diff = diff_start(old_run, self->view.app->session->run, nullptr, false);
}

static void close_old_run(DiffView *self) {
    diff_free(self->diff);
    self->diff = nullptr;
    if (self->old_run != self->view.app->session->baseline)
        loaded_job_free(self->old_run);
    self->old_run = nullptr;
}

static const Job *get_job(const DiffView *self) {
    return loaded_job_get_resource(self->view.app->session->run);
}

static void open_listed_run(DiffView *self, const ListedJob *listed) {
    App *app = self->view.app;
    start_diff(self, open_secondary_job(app->runtime, app->options, listed->source));
}

static bool has_earlier_runs(const DiffView *self) {
    for (size_t i = 0; self->list && i < self->list->jobs.count; i++)
        if (job_is_earlier_run(&self->list->jobs.items[i].job, get_job(self)))
            return true;
    return false;
}

// A line's tag is its run's index in the list plus one.
static void show_earlier_runs(DiffView *self) {
    static const KeyHint hints[] = {{ACTION_OPEN, "compare"}, {ACTION_CLOSE, "back"}, {}};
    Document *document = document_view_clear(&self->content);
    buffer_append(document_begin_line(document, LINE_TEXT, STYLE_STRONG),
                  S("Choose the run to compare with"));
    for (size_t i = 0; i < self->list->jobs.count; i++) {
        const Job *job = &self->list->jobs.items[i].job;
        if (!job_is_earlier_run(job, get_job(self)))
            continue;
        document_add_line(document,
                          (LineOptions){.depth = 1, .tag = (uint32_t)i + 1, .is_clipped = true});
        append_brief_time(document_begin_style(document, STYLE_PLAIN), job->created, false);
        document_append_format(document, get_job_state_style(job), "  %-9.*s  ",
                               SLICE_ARG(job->state));
        document_append(document, STYLE_NAME, job->name);
        document_append_format(document, STYLE_FAINT, "  %.*s", SLICE_ARG(job->id));
    }
    document_view_select_line(&self->content, 1);
    self->view.hints = hints;
    self->is_choosing = self->is_done = true;
}

static void show_search_error(DiffView *self, Error *error) {
    if (!error->advice[0])
        error_advise(error, "Start dfpeek with --baseline SOURCE to compare with any other run.");
    show_error(self, error);
}

static void open_last_successful_run(DiffView *self) {
    Error error;
    const ListedJob *listed = find_last_successful_run(self->list, get_job(self), &error);
    if (listed)
        open_listed_run(self, listed);
    else if (has_earlier_runs(self))
        show_earlier_runs(self);
    else
        show_search_error(self, &error);
}

static void write_result(DiffView *self, const DiffResult *result) {
    write_diff_report(document_view_clear(&self->content), &self->links, result,
                      (const char *[2]){}, result->changes.count);
    // The first change follows two runs, a blank line and a title.
    if (result->changes.count)
        document_view_select_line(&self->content, 4);
    diff_free(self->diff);
    self->diff = nullptr;
    self->is_done = true;
}

static bool on_update(View *view) {
    DiffView *self = (DiffView *)view;
    if (!self->is_done && !self->old_run && (self->list->finished || self->list->failure.kind))
        open_last_successful_run(self);
    if (self->is_done)
        return false;
    if (self->old_run && loaded_job_get_status(self->old_run)->failure.kind)
        return show_error(self, &loaded_job_get_status(self->old_run)->failure);
    const DiffResult *result = self->diff ? diff_poll_result(self->diff) : nullptr;
    if (result) {
        write_result(self, result);
        return false;
    }
    document_view_clear(&self->content);
    document_add_line(&self->content.document, (LineOptions){});
    if (self->old_run)
        document_append_format(&self->content.document, STYLE_FAINT,
                               "Reading the earlier run: %zu of %zu files",
                               loaded_job_get_status(self->old_run)->files.read,
                               loaded_job_get_status(self->old_run)->files.found);
    else
        document_append_string(&self->content.document, STYLE_FAINT,
                               "Looking for the last successful run");
    return true;
}

// While a run is being chosen, a line's tag refers to that run and not to a link.
static const SampleLink *get_selected_link(DiffView *self) {
    const DocumentLine *line = document_view_get_selected_line(&self->content);
    return self->is_choosing ? nullptr : sample_links_find(&self->links, line);
}

static bool on_action(View *view, Action action) {
    DiffView *self = (DiffView *)view;
    const DocumentLine *line = document_view_get_selected_line(&self->content);
    const SampleLink *link = get_selected_link(self);
    if (action == ACTION_COMPARE && self->old_run && has_earlier_runs(self)) {
        close_old_run(self);
        sample_links_free(&self->links);
        self->links = (SampleLinks){};
        show_earlier_runs(self);
    } else if (action == ACTION_OPEN && self->is_choosing) {
        if (line && line->options.tag)
            open_listed_run(self, &self->list->jobs.items[line->options.tag - 1]);
    } else if (action == ACTION_OPEN && link)
        app_push_view(view->app, samples_view_new(view->app, link->pcollection,
                                                  &(QueryOptions){.where = link->filter}));
    else if (action == ACTION_OPEN)
        app_set_status(view->app, STYLE_WARNING, "This line has no samples in this run");
    return action == ACTION_OPEN || action == ACTION_COMPARE;
}

static void on_get_focus(View *view, Focus *focus) {
    const SampleLink *link = get_selected_link((DiffView *)view);
    focus->pcollection = link ? link->pcollection : nullptr;
}

static void diff_view_free(View *view) {
    DiffView *self = (DiffView *)view;
    close_old_run(self);
    job_list_free(self->list);
    sample_links_free(&self->links);
    document_view_free(&self->content);
}

static const ViewOps ops = {
    .hints = (const KeyHint[]){{ACTION_OPEN, "samples"},
                               {ACTION_PROFILE, "profile"},
                               {ACTION_COMPARE, "other run"},
                               {ACTION_SEARCH, "search"},
                               {ACTION_COPY_RECORD, "copy all"},
                               {ACTION_CLOSE, "back"},
                               {}},
    .update = on_update,
    .handle_action = on_action,
    .get_focus = on_get_focus,
    .free = diff_view_free,
};

View *diff_view_new(App *app) {
    DiffView *self = view_new(app, &ops, sizeof *self);
    self->view.content = &self->content;
    const JobSession *session = app->session;
    Error error;
    if (session->baseline)
        start_diff(self, session->baseline);
    else if (!(self->list =
                   list_earlier_runs(app->runtime, get_job(self), session->source, &error)))
        show_search_error(self, &error);
    return &self->view;
}
