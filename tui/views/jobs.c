// The Jobs view: a project's jobs, filtered by the search words.
#include "decode/value/abbreviate.h"
#include "job/template.h"
#include "report/jobs/failure_reasons.h"
#include "report/jobs/job_rows.h"
#include "tui/views/views.h"

// A shorter list is not folded by default.
constexpr size_t MIN_FOLDED_JOB_COUNT = 20;
constexpr size_t MAX_PENDING_LABEL_COUNT = 64;
constexpr int COLUMN_GAP = 2;

// In display order.
typedef enum {
    STATE,
    NAME,
    AGE,
    DURATION,
    RUNS,
    REASON,
    TYPE,
    SDK,
    TEMPLATE,
    REGION,
    ID,
    FIELD_COUNT
} JobColumn;

typedef enum { FOLD_IF_LONG, FOLD_ALL, FOLD_NONE } JobFoldMode;

typedef struct {
    Slice text;
    bool has_labels;
} JobSearchText;

typedef struct {
    View view;
    JobList *list;
    JobList *next; // a refresh in progress, which will replace `list`
    uint64_t list_version;
    JobRowList rows;
    size_t match_count;
    HashMap search_texts; // by job id; the value is a JobSearchText in `search_arena`
    Arena search_arena;
    JobSortKey sort_key;
    JobFoldMode fold_mode;
    HashMap toggled_names;
    FailureReasons reasons;
    ListCursor cursor;
    Buffer selected, selected_name; // the id and fold name of the selected job
    int widths[FIELD_COUNT];
    DocumentView empty;
} JobsView;

static const Job *get_row_job(const JobsView *self, size_t row) {
    return &self->rows.items[row].listed->job;
}

// Formats the fields that a search covers.
static Slice format_job_field(Buffer *out, const Job *job, JobColumn field) {
    out->size = 0;
    if (field == SDK)
        append_sdk(out, job);
    if (field == TEMPLATE) {
        JobTemplate template = job_get_template(job);
        buffer_append(out,
                      template.name.size ? template.name : get_template_kind_name(template.kind));
    }
    for (size_t i = 0; field == TYPE && i < job->type.size; i++)
        buffer_push(out, (char)(job->type.data[i] | (is_letter(job->type.data[i]) ? 0x20 : 0)));
    const Slice stored[FIELD_COUNT] = {
        [STATE] = job->state, [NAME] = job->name, [REGION] = job->region, [ID] = job->id};
    return stored[field].size ? stored[field] : buffer_view(out);
}

static Slice format_cell(Buffer *out, const JobsView *self, const JobRow *row, JobColumn field) {
    const Job *job = &row->listed->job;
    Slice text = format_job_field(out, job, field);
    if (field == AGE)
        append_age(out, job->created);
    if (field == DURATION)
        append_job_duration(out, row->duration);
    if (field == RUNS && row->run_count > 1) {
        buffer_format(out, "%2zu ", row->run_count);
        for (size_t i = 0; i < MIN_OF(row->run_count, MAX_OUTCOME_COUNT); i++)
            buffer_append(out, make_slice(get_outcome_symbol(row->recent_runs[i])));
    }
    if (field == REASON)
        append_failure_reason(out, &self->reasons, job);
    return text.size ? text : buffer_view(out);
}

static Slice format_search_text(const Job *job, Arena *result_arena) {
    CLEANUP(buffer_free) Buffer all = {}, field = {};
    CLEANUP(arena_free) Arena arena = {};
    for (JobColumn i = 0; i < FIELD_COUNT; i++) {
        buffer_append(&all, format_job_field(&field, job, i));
        buffer_push(&all, ' ');
    }
    JobSettings labels = job_get_labels(job, &arena);
    for (size_t i = 0; i < labels.count; i++)
        buffer_format(&all, "%.*s=%.*s ", SLICE_ARG(labels.items[i].name),
                      SLICE_ARG(labels.items[i].value));
    return arena_copy(result_arena, buffer_view(&all));
}

// The text is formatted when the job is listed, so that no key of a search has to.
static bool matches_search_words(JobsView *self, const ListedJob *listed) {
    JobSearchText *cached = map_get(&self->search_texts, listed->job.id);
    if (!cached || cached->has_labels != listed->has_labels) {
        cached = ARENA_NEW(&self->search_arena, JobSearchText);
        *cached = (JobSearchText){format_search_text(&listed->job, &self->search_arena),
                                  listed->has_labels};
        map_put(&self->search_texts, listed->job.id, cached);
    }
    bool matches = true;
    for (Slice words = buffer_view(&self->view.search), word;
         matches && slice_split(&words, ' ', &word);)
        matches = word.size == 0 || find_smart_case(cached->text, word) != SLICE_NOT_FOUND;
    return matches;
}

static void free_list(JobsView *self) {
    job_list_free(self->list);
    map_free(&self->search_texts);
    arena_free(&self->search_arena);
}

static size_t count_unknown_labels(const JobList *list) {
    size_t count = 0;
    for (size_t i = 0; i < list->jobs.count; i++)
        count += !list->jobs.items[i].has_labels;
    return count;
}

static void write_empty_message(JobsView *self) {
    const JobList *list = self->list;
    document_view_clear(&self->empty);
    if (list->jobs.count)
        document_add_paragraph(&self->empty.document, 0, STYLE_PLAIN,
                               count_unknown_labels(list)
                                   ? S("No job matches so far.")
                                   : S("No job matches. Esc clears the search."));
    else if (list->finished)
        document_add_paragraph(
            &self->empty.document, 0, STYLE_PLAIN,
            S("No jobs. Dataflow lists those of the last 30 days; --project chooses "
              "another project."));
    else
        document_add_paragraph(&self->empty.document, 0, STYLE_FAINT,
                               S("Asking Dataflow for the jobs of all regions."));
}

// Follows the selected job, or else the row into which it was folded.
static void restore_selection(JobsView *self) {
    size_t found = SIZE_MAX;
    for (size_t row = 0; self->selected.size && row < self->rows.count; row++) {
        const Job *job = get_row_job(self, row);
        if (slice_equal(job->id, buffer_view(&self->selected)) ||
            (found == SIZE_MAX &&
             slice_equal(get_fold_name(job), buffer_view(&self->selected_name))))
            found = row;
    }
    if (found != SIZE_MAX)
        cursor_follow_row(&self->cursor, found);
    if (self->cursor.row >= self->rows.count)
        self->cursor.row = 0;
}

static bool filter_rows(View *view) {
    JobsView *self = (JobsView *)view;
    ListedJobVector matches = {};
    for (size_t i = 0; i < self->list->jobs.count; i++) {
        const ListedJob *listed = &self->list->jobs.items[i];
        if (matches_search_words(self, listed))
            VEC_PUSH(matches, listed);
    }
    bool is_folded = self->fold_mode == FOLD_IF_LONG ? matches.count >= MIN_FOLDED_JOB_COUNT
                                                     : self->fold_mode == FOLD_ALL;
    build_job_rows(&self->rows, matches,
                   &(JobRowOptions){self->sort_key, is_folded, &self->toggled_names});
    self->match_count = matches.count;
    VEC_FREE(matches);
    restore_selection(self);
    write_empty_message(self);
    return self->rows.count > 0 || count_unknown_labels(self->list);
}

// The list can grow and be re-sorted between updates. Returns true if there are rows.
static bool sync_rows(JobsView *self) {
    if (self->list_version != self->list->changes + 1) {
        self->list_version = self->list->changes + 1;
        filter_rows(&self->view);
    }
    return self->rows.count > 0;
}

static bool on_update(View *view) {
    JobsView *self = (JobsView *)view;
    if (self->next && self->next->finished) {
        if (self->next->failure.kind) {
            app_show_error(view->app, &self->next->failure);
            job_list_free(self->next);
        } else {
            free_list(self);
            self->list = self->next;
            self->list_version = 0;
        }
        self->next = nullptr;
    }
    sync_rows(self);
    // Exit with the error, which is easier to read and copy in the shell.
    if (self->list->failure.kind) {
        view->app->failure = self->list->failure;
        view->app->has_ended = true;
    }
    // A search covers labels, which the list omits.
    JobList *list = self->list;
    for (size_t i = 0; view->search.size && i < list->jobs.count &&
                       list->pending_label_count < MAX_PENDING_LABEL_COUNT;
         i++)
        job_list_request_labels(list, i);
    return failure_reasons_update(&self->reasons) || self->next || list->pending_label_count ||
           !(list->finished || list->failure.kind);
}

static void on_draw_header(View *view, RowWriter writer) {
    const JobsView *self = (JobsView *)view;
    const JobList *list = self->list;
    CLEANUP(buffer_free) Buffer text = {};
    if (view->search.size)
        buffer_format(&text, "%zu of ", self->match_count);
    append_counted(&text, list->jobs.count, "job");
    size_t unknown_count = view->search.size ? count_unknown_labels(list) : 0;
    if (unknown_count)
        buffer_format(&text, "%slabels %zu/%zu", SYMBOL_DOT, list->jobs.count - unknown_count,
                      list->jobs.count);
    if (self->next || !list->finished)
        buffer_format(&text, "%sloading", SYMBOL_DOT);
    row_write_at_end(&writer, STYLE_FAINT, buffer_view(&text));
    if (list->problems.count)
        row_write_at_end(&writer, STYLE_WARNING, S("partial"));
    if (view->search.size && list->failed_label_count) {
        text.size = 0;
        buffer_format(&text, "labels of %zu unread", list->failed_label_count);
        row_write_at_end(&writer, STYLE_WARNING, buffer_view(&text));
    }
    draw_project_title(&writer, view->app, list->project);
}

static const char *const titles[FIELD_COUNT] = {"state",    "name",   "age",  "duration",
                                                "runs",     "reason", "type", "SDK",
                                                "template", "region", "id"};

// Columns only grow, so that the layout is stable.
static void measure_columns(JobsView *self, size_t end) {
    CLEANUP(buffer_free) Buffer text = {};
    for (size_t row = self->cursor.top; row < end; row++)
        for (JobColumn field = 0; field < FIELD_COUNT; field++) {
            int width =
                measure_text_width(format_cell(&text, self, &self->rows.items[row], field), 200);
            if (width)
                self->widths[field] =
                    MAX_OF(self->widths[field], MAX_OF(width, (int)strlen(titles[field])));
        }
}

// Each step widens a column up to a limit. A column that is not shown has width 0.
static void fit_columns(const JobsView *self, int available_width, int widths[FIELD_COUNT]) {
    static const struct {
        JobColumn field;
        int max_width;
    } steps[] = {{STATE, 20},  {NAME, 16},   {AGE, 10},    {DURATION, 10}, {RUNS, 12},
                 {REASON, 16}, {NAME, 22},   {REASON, 30}, {NAME, 40},     {REASON, 50},
                 {TYPE, 10},   {REGION, 28}, {SDK, 28},    {TEMPLATE, 28}, {ID, 64},
                 {NAME, 200},  {REASON, 200}};
    available_width += COLUMN_GAP;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        JobColumn field = steps[i].field;
        int gap = widths[field] ? 0 : COLUMN_GAP;
        int growth = MIN_OF(self->widths[field], steps[i].max_width) - widths[field];
        if (field == NAME || field == REASON)
            growth = MIN_OF(growth, available_width - gap);
        if (growth > 0 && growth + gap <= available_width) {
            widths[field] += growth;
            available_width -= growth + gap;
        }
    }
}

static void draw_outcomes(RowWriter writer, const JobRow *row) {
    row_write_format(&writer, STYLE_FAINT, "%2zu ", row->run_count);
    for (size_t i = 0; i < MIN_OF(row->run_count, MAX_OUTCOME_COUNT); i++)
        row_write_string(&writer, get_job_state_style(row->recent_runs[i]),
                         get_outcome_symbol(row->recent_runs[i]));
}

static void draw_row(JobsView *self, size_t index, const int widths[FIELD_COUNT]) {
    const JobRow *row = &self->rows.items[index];
    const Job *job = &row->listed->job;
    RowWriter writer = cursor_make_row_writer(&self->cursor, index, true);
    writer.highlight = buffer_view(&self->view.search);
    CLEANUP(buffer_free) Buffer text = {};
    for (JobColumn field = 0; field < FIELD_COUNT; field++) {
        if (!widths[field])
            continue;
        Style style = field == STATE    ? get_job_state_style(job)
                      : field == NAME   ? STYLE_STRONG
                      : field >= REGION ? STYLE_FAINT
                                        : STYLE_PLAIN;
        Slice cell = format_cell(&text, self, row, field);
        if (field == NAME) {
            append_shortened_name(&text, job->name, (size_t)widths[field]);
            cell = buffer_view(&text);
        }
        RowWriter start = writer;
        row_write_cell(&writer, style, cell, widths[field]);
        if (field == RUNS && row->run_count > 1)
            draw_outcomes(start, row);
        writer.x += COLUMN_GAP;
    }
}

static void on_draw(View *view, Rect area) {
    JobsView *self = (JobsView *)view;
    char *note = must_format("by %s", job_sort_key_get_name(self->sort_key));
    area = draw_pane(area, false, S("Jobs"), make_slice(note));
    free(note);
    if (self->list->problems.count) {
        RowWriter writer = make_row_writer(rect_split_bottom(&area, 1), 0, false);
        row_write_string(&writer, STYLE_WARNING, self->list->problems.items[0].message);
    }
    if (!sync_rows(self)) {
        document_view_draw(&self->empty, area, false);
        return;
    }
    RowWriter heading = make_row_writer(rect_split_top(&area, 1), 0, false);
    size_t end = cursor_scroll_into_view(&self->cursor, area, self->rows.count);
    int widths[FIELD_COUNT] = {};
    measure_columns(self, end);
    fit_columns(self, row_get_free_width(&heading), widths);
    for (JobColumn field = 0; field < FIELD_COUNT; field++) {
        row_write_cell(&heading, STYLE_FAINT, make_slice(titles[field]), widths[field]);
        heading.x += widths[field] ? COLUMN_GAP : 0;
    }
    size_t reason_count = self->reasons.checks.entries.count;
    for (size_t row = self->cursor.top; row < end; row++) {
        const ListedJob *listed = self->rows.items[row].listed;
        job_list_request_labels(self->list, (size_t)(listed - self->list->jobs.items));
        failure_reasons_request(&self->reasons, listed);
        draw_row(self, row, widths);
    }
    view->is_unfinished = self->reasons.checks.entries.count > reason_count;
}

static void save_selection(JobsView *self) {
    const Job *job = get_row_job(self, self->cursor.row);
    self->selected.size = self->selected_name.size = 0;
    buffer_append(&self->selected, job->id);
    buffer_append(&self->selected_name, get_fold_name(job));
}

// Returns false if `action` neither sorts nor folds.
static bool arrange_rows(JobsView *self, Action action) {
    if (action == ACTION_SORT) {
        self->sort_key = (self->sort_key + 1) % JOB_SORT_COUNT;
        self->selected.size = self->cursor.row = 0;
    } else if (action == ACTION_FOLD) {
        save_selection(self);
        Slice name = buffer_view(&self->selected_name);
        map_put(&self->toggled_names, name, map_get(&self->toggled_names, name) ? nullptr : self);
    } else if (action == ACTION_FOLD_ALL || action == ACTION_UNFOLD_ALL) {
        self->fold_mode = action == ACTION_FOLD_ALL ? FOLD_ALL : FOLD_NONE;
        map_free(&self->toggled_names);
    } else {
        return false;
    }
    filter_rows(&self->view);
    return true;
}

static bool on_action(View *view, Action action) {
    JobsView *self = (JobsView *)view;
    if (action == ACTION_REFRESH && !self->next)
        self->next = job_list_open(view->app->runtime, &view->app->options->jobs);
    if (!sync_rows(self))
        return false;
    if (arrange_rows(self, action))
        return true;
    if (action == ACTION_OPEN || action == ACTION_RIGHT)
        app_open_job(view->app, self->rows.items[self->cursor.row].listed->source);
    else if (action == ACTION_NEXT_MATCH || action == ACTION_PREVIOUS_MATCH)
        cursor_move(&self->cursor, action == ACTION_NEXT_MATCH ? ACTION_DOWN : ACTION_UP,
                    self->rows.count);
    else if (!cursor_move(&self->cursor, action, self->rows.count))
        return false;
    save_selection(self);
    return true;
}

static void on_click(View *view, int x, int y) {
    JobsView *self = (JobsView *)view;
    size_t before = self->cursor.row;
    if (!sync_rows(self) || !cursor_handle_click(&self->cursor, x, y, self->rows.count))
        return;
    save_selection(self);
    if (self->cursor.row == before)
        on_action(view, ACTION_OPEN);
}

static void on_get_focus(View *view, Focus *focus) {
    JobsView *self = (JobsView *)view;
    if (sync_rows(self))
        focus->text = get_row_job(self, self->cursor.row)->id;
}

static void on_free(View *view) {
    JobsView *self = (JobsView *)view;
    free_list(self);
    if (self->next)
        job_list_free(self->next);
    VEC_FREE(self->rows);
    map_free(&self->toggled_names);
    failure_reasons_free(&self->reasons);
    buffer_free(&self->selected);
    buffer_free(&self->selected_name);
    document_view_free(&self->empty);
}

static const ViewOps ops = {
    .hints = (const KeyHint[]){{ACTION_OPEN, "open"},
                               {ACTION_SHOW_TRIAGE, "triage"},
                               {ACTION_SEARCH, "search"},
                               {ACTION_SORT, "sort"},
                               {ACTION_FOLD, "runs"},
                               {ACTION_REFRESH, "refresh"},
                               {ACTION_COPY_VALUE, "copy id"},
                               {ACTION_CLOSE, "quit"},
                               {}},
    .update = on_update,
    .draw = on_draw,
    .draw_header = on_draw_header,
    .handle_action = on_action,
    .handle_click = on_click,
    .search = filter_rows,
    .get_focus = on_get_focus,
    .free = on_free,
};

View *jobs_view_new(App *app) {
    JobsView *self = view_new(app, &ops, sizeof *self);
    self->reasons = (FailureReasons){app->runtime, .options = &app->options->run};
    self->list = job_list_open(app->runtime, &app->options->jobs);
    return &self->view;
}
