// The Triage view: a project's problems, worst first, above the details of the selected one.
#include "report/document/render.h"
#include "report/jobs/job_rows.h"
#include "report/triage/triage_report.h"
#include "tui/views/views.h"

constexpr int AGE_WIDTH = 13;
constexpr int MIN_NAME_WIDTH = 10;

typedef struct {
    View view;
    TriageTask *task;
    ListCursor cursor;
    uint64_t selected_key; // 0 until the user moves, so that the worst problem stays selected
    bool is_on_details;
    DocumentView details;
    Buffer markdown;
} TriageView;

static const Triage *get_triage(const TriageView *self) {
    return triage_task_get_result(self->task);
}

// Returns nullptr if there is no problem.
static const TriageProblem *get_selected_problem(const TriageView *self) {
    const Triage *triage = get_triage(self);
    return triage->problems.count ? &triage->problems.items[self->cursor.row] : nullptr;
}

static void write_details(TriageView *self) {
    const Triage *triage = get_triage(self);
    Document *document = document_view_clear(&self->details);
    if (triage->failure.kind) {
        document_add_error(document, 0, STYLE_BAD, &triage->failure);
        return;
    }
    if (get_selected_problem(self))
        report_add_problem(document, get_selected_problem(self));
    else
        append_triage_headline(document_begin_line(document, LINE_TEXT, STYLE_PLAIN), triage);
    report_add_triage_coverage(document, triage);
}

static void start_triage(TriageView *self) {
    const TuiOptions *options = self->view.app->options;
    triage_task_free(self->task);
    self->task = triage_task_start(self->view.app->runtime,
                                   &(TriageOptions){options->jobs, options->run,
                                                    .since = options->query.since,
                                                    .format_symptom = format_triage_symptom});
    self->cursor.row = 0;
    write_details(self);
}

static bool on_update(View *view) {
    TriageView *self = (TriageView *)view;
    const Triage *triage = get_triage(self);
    if (triage_task_update(self->task)) {
        self->cursor.row = 0;
        for (size_t row = 0; row < triage->problems.count; row++)
            if (get_typical_problem(&triage->problems.items[row])->key == self->selected_key)
                cursor_follow_row(&self->cursor, row);
        write_details(self);
    }
    return !triage->is_final;
}

static void on_draw_header(View *view, RowWriter writer) {
    const Triage *triage = get_triage((TriageView *)view);
    if (!triage->is_final)
        row_write_at_end(&writer, STYLE_FAINT, S("loading"));
    if (triage->gaps.count)
        row_write_at_end(&writer, STYLE_WARNING, S("partial"));
    draw_project_title(&writer, view->app, triage->project);
}

static void draw_problems(TriageView *self, Rect area) {
    const Triage *triage = get_triage(self);
    size_t end = cursor_scroll_into_view(&self->cursor, area, triage->problems.count);
    CLEANUP(buffer_free) Buffer text = {};
    int extent_width = 0;
    for (size_t row = 0; row < triage->problems.count; row++) {
        text.size = 0;
        append_problem_extent(&text, &triage->problems.items[row]);
        extent_width = MAX_OF(extent_width, (int)text.size);
    }
    for (size_t row = self->cursor.top; row < end; row++) {
        const TriageProblem *problem = &triage->problems.items[row];
        RowWriter writer = cursor_make_row_writer(&self->cursor, row, !self->is_on_details);
        writer.highlight = buffer_view(&self->view.search);
        text.size = 0;
        append_problem_extent(&text, problem);
        row_write_cell(&writer, problem->failed_count ? STYLE_BAD : STYLE_WARNING,
                       buffer_view(&text), extent_width + 2);
        text.size = 0;
        append_age(&text, problem->first_seen);
        buffer_append(&text, text.size ? S(" ago") : S(""));
        row_write_cell(&writer, STYLE_FAINT, buffer_view(&text), AGE_WIDTH);
        text.size = 0;
        append_problem_title(&text, get_typical_problem(problem));
        row_write_text(&writer, STYLE_STRONG, buffer_view(&text));
        for (size_t i = 0; i < problem->jobs.count && row_get_free_width(&writer) > MIN_NAME_WIDTH;
             i++)
            row_write_format(&writer, STYLE_FAINT, "  %.*s",
                             SLICE_ARG(problem->jobs.items[i].check->job.name));
    }
}

static void on_draw(View *view, Rect area) {
    TriageView *self = (TriageView *)view;
    const Triage *triage = get_triage(self);
    if (triage->problems.count) {
        CLEANUP(buffer_free) Buffer headline = {};
        append_triage_headline(&headline, triage);
        headline.size--; // the full stop
        int height = (int)MIN_OF(triage->problems.count, (size_t)MAX_OF(area.height / 3, 1));
        draw_problems(self, draw_pane(rect_split_top(&area, height + 1), !self->is_on_details,
                                      buffer_view(&headline), S("")));
    }
    self->details.hides_cursor = !self->is_on_details;
    area = draw_pane(area, self->is_on_details, triage->problems.count ? S("Details") : S("Triage"),
                     S(""));
    document_view_draw(&self->details, area, self->is_on_details);
}

// The job on the selected line of the details, else the most recently affected one.
static const JobCheck *get_selected_job(TriageView *self) {
    const DocumentLine *line =
        self->is_on_details ? document_view_get_selected_line(&self->details) : nullptr;
    size_t index = line && line->options.tag ? line->options.tag - 1 : 0;
    return get_selected_problem(self)->jobs.items[index].check;
}

static void select_row(TriageView *self) {
    self->selected_key = get_typical_problem(get_selected_problem(self))->key;
    write_details(self);
    document_view_reset_cursor(&self->details);
}

static bool matches_search(const void *view, size_t row) {
    const TriageProblem *problem = &get_triage(view)->problems.items[row];
    CLEANUP(buffer_free) Buffer text = {};
    append_problem_title(&text, get_typical_problem(problem));
    for (size_t i = 0; i < problem->jobs.count; i++) {
        const Job *job = &problem->jobs.items[i].check->job;
        buffer_format(&text, " %.*s %.*s", SLICE_ARG(job->name), SLICE_ARG(job->id));
    }
    return find_smart_case(buffer_view(&text), buffer_view(&((const View *)view)->search)) !=
           SLICE_NOT_FOUND;
}

static bool select_match(TriageView *self, int step) {
    bool is_found =
        self->view.search.size &&
        find_row(&self->cursor.row, get_triage(self)->problems.count, step, matches_search, self);
    if (is_found)
        select_row(self);
    return is_found;
}

static bool on_search(View *view) {
    return !view->search.size || select_match((TriageView *)view, 0);
}

static bool on_action(View *view, Action action) {
    TriageView *self = (TriageView *)view;
    if (action == ACTION_REFRESH) {
        start_triage(self);
        return true;
    }
    if (!get_selected_problem(self))
        return document_view_handle_action(&self->details, action);
    if (action == ACTION_OPEN) {
        app_open_job(view->app, get_selected_job(self)->source);
    } else if (action == ACTION_NEXT_PANE || action == ACTION_PREVIOUS_PANE) {
        self->is_on_details = !self->is_on_details;
    } else if (action == ACTION_NEXT_MATCH || action == ACTION_PREVIOUS_MATCH) {
        select_match(self, action == ACTION_NEXT_MATCH ? 1 : -1);
    } else if (self->is_on_details) {
        return document_view_handle_action(&self->details, action);
    } else if (cursor_move(&self->cursor, action, get_triage(self)->problems.count)) {
        select_row(self);
    } else {
        return false;
    }
    return true;
}

static void on_click(View *view, int x, int y) {
    TriageView *self = (TriageView *)view;
    if (cursor_handle_click(&self->cursor, x, y, get_triage(self)->problems.count)) {
        self->is_on_details = false;
        select_row(self);
    } else if (document_view_handle_click(&self->details, x, y)) {
        self->is_on_details = true;
    }
}

static void on_get_focus(View *view, Focus *focus) {
    TriageView *self = (TriageView *)view;
    const Triage *triage = get_triage(self);
    if (!triage->project || triage->failure.kind)
        return;
    Document page = {};
    report_add_triage_page(&page, triage, self->cursor.row, triage->problems.count > 0);
    self->markdown.size = 0;
    document_render_markdown(&page, &self->markdown);
    document_free(&page);
    focus->text = buffer_view(&self->markdown);
    focus->markdown_file_name = "triage.md";
}

static void on_free(View *view) {
    TriageView *self = (TriageView *)view;
    triage_task_free(self->task);
    document_view_free(&self->details);
    buffer_free(&self->markdown);
}

static const ViewOps ops = {
    .hints = (const KeyHint[]){{ACTION_OPEN, "open job"},
                               {ACTION_COPY_RECORD, "copy as Markdown"},
                               {ACTION_NEXT_PANE, "details"},
                               {ACTION_EXPORT, "save"},
                               {ACTION_REFRESH, "refresh"},
                               {ACTION_CLOSE, "quit"},
                               {}},
    .update = on_update,
    .draw = on_draw,
    .draw_header = on_draw_header,
    .handle_action = on_action,
    .handle_click = on_click,
    .search = on_search,
    .get_focus = on_get_focus,
    .free = on_free,
};

View *triage_view_new(App *app) {
    TriageView *self = view_new(app, &ops, sizeof *self);
    start_triage(self);
    return &self->view;
}
