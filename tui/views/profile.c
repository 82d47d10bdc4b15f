// The Profile view. Each field unfolds to a bar chart, and Enter on a bar opens its samples.
#include "report/profile/profile_report.h"
#include "tui/state/file_selection.h"
#include "tui/views/views.h"

// Summarizing many fields is slow, so the report is rebuilt less often than the screen is drawn.
#define REBUILD_INTERVAL MICROS_PER_SECOND

typedef struct {
    View view;
    Arena arena;
    QueryOptions options;
    Query *query;
    const PCollection *pcollection; // nullptr for all
    Profile *profile;
    size_t progress; // at the last rebuild, plus one
    Micros written_at;
    DocumentView content;
    SampleLinks links;
} ProfileView;

static bool on_update(View *view) {
    ProfileView *self = (ProfileView *)view;
    const Scan *scan = profile_get_scan(self->profile);
    size_t progress = 1 + scan_get_progress(scan) + scan_is_finished(scan);
    bool is_due = scan_is_finished(scan) || self->links.list.count == 0 ||
                  get_monotonic_time() - self->written_at > REBUILD_INTERVAL;
    if (progress == self->progress || !is_due)
        return progress != self->progress || !scan_is_caught_up(scan);
    self->progress = progress;
    self->written_at = get_monotonic_time();
    document_view_clear(&self->content);
    sample_links_free(&self->links);
    ProfileSummary summary = profile_summarize(self->profile);
    const LoadedJob *run = view->app->session->run;
    for (size_t i = 0; i < summary.count; i++)
        write_profile_report(&self->content.document, &self->links, run, &summary.items[i]);
    if (summary.count == 0 && (self->pcollection ? self->pcollection->sample_count
                                                 : loaded_job_get_store(run)->sample_count))
        document_add_paragraph(&self->content.document, 0, STYLE_FAINT,
                               scan_is_caught_up(scan) ? S("No sample matches.")
                                                       : S("None so far."));
    else if (summary.count == 0)
        write_missing_data_explanation(&self->content.document, run, MISSING_SAMPLES,
                                       self->pcollection);
    if (has_unread_matches(run, self->query)) {
        document_add_blank_line(&self->content.document);
        document_add_paragraph(&self->content.document, 0, STYLE_WARNING,
                               S("This is partial: not all sample files were read."));
    }
    if (summary.count && self->content.cursor.row == 0)
        document_view_select_line(&self->content, 1 + (summary.items[0].field_count > 1));
    return !scan_is_caught_up(scan);
}

static void on_draw(View *view, Rect area) {
    const ProfileView *self = (ProfileView *)view;
    const LoadedJob *run = view->app->session->run;
    const Scan *scan = profile_get_scan(self->profile);
    CLEANUP(buffer_free) Buffer title = {}, note = {};
    append_pcollection_title(&title, run, self->pcollection);
    buffer_append(&note, S("figures are of samples, not totals"));
    if (!scan_is_caught_up(scan))
        buffer_format(&note, "%s%zu%% read", SYMBOL_DOT,
                      100 * scan_get_progress(scan) /
                          (loaded_job_get_store(run)->sample_count + 1));
    append_query_summary(&note, &self->options);
    document_view_draw(view->content,
                       draw_pane(area, false, buffer_view(&title), buffer_view(&note)), true);
}

static void start_profile(ProfileView *self, const PCollection *pcollection) {
    profile_free(self->profile);
    self->pcollection = pcollection;
    self->profile = profile_start(self->view.app->session->run,
                                  &(ScanOptions){.query = self->query, .pcollection = pcollection});
    select_listing_files(self->view.app->session->run, pcollection, self->query);
    self->progress = 0;
    document_view_clear(&self->content);
    document_view_reset_cursor(&self->content);
    sample_links_free(&self->links);
}

static void open_link(ProfileView *self, const SampleLink *link) {
    QueryOptions options = self->options;
    if (options.where)
        options.where =
            arena_format(&self->arena, "(%s) and (%s)", options.where, link->filter).data;
    else
        options.where = link->filter;
    app_push_view(self->view.app, samples_view_new(self->view.app, link->pcollection, &options));
}

static bool on_action(View *view, Action action) {
    ProfileView *self = (ProfileView *)view;
    const SampleLink *link =
        sample_links_find(&self->links, document_view_get_selected_line(&self->content));
    if (link && (action == ACTION_OPEN || action == ACTION_FILTER_BY_VALUE)) {
        open_link(self, link);
    } else if (action == ACTION_UPSTREAM || action == ACTION_DOWNSTREAM) {
        const PCollection *to = find_neighbour_pcollection(view->app, self->pcollection, action);
        if (to)
            start_profile(self, to);
    } else {
        return action == ACTION_PROFILE;
    }
    return true;
}

static void on_get_focus(View *view, Focus *focus) {
    focus->pcollection = ((ProfileView *)view)->pcollection;
}

static void profile_view_free(View *view) {
    ProfileView *self = (ProfileView *)view;
    profile_free(self->profile);
    query_free(self->query);
    document_view_free(&self->content);
    sample_links_free(&self->links);
    arena_free(&self->arena);
}

static const ViewOps ops = {
    .hints = (const KeyHint[]){{ACTION_OPEN, "unfold, or show samples"},
                               {ACTION_UPSTREAM, "upstream"},
                               {ACTION_DOWNSTREAM, "downstream"},
                               {ACTION_SEARCH, "search"},
                               {ACTION_UNFOLD_ALL, "unfold all"},
                               {ACTION_CLOSE, "back"},
                               {}},
    .update = on_update,
    .draw = on_draw,
    .handle_action = on_action,
    .get_focus = on_get_focus,
    .free = profile_view_free,
};

View *profile_view_new(App *app, const PCollection *pcollection, const QueryOptions *options) {
    ProfileView *self = view_new(app, &ops, sizeof *self);
    self->view.content = &self->content;
    if (options) {
        self->options = copy_query_options(&self->arena, options);
        self->query = query_new(&self->options, nullptr);
    }
    start_profile(self, pcollection);
    return &self->view;
}
