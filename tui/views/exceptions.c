// The Exceptions view: one row per group, and the selected group's root cause and input.
#include "base/hash.h"
#include "base/number.h"
#include "report/diagnosis/group.h"
#include "report/diagnosis/summary.h"
#include "tui/state/file_selection.h"
#include "tui/views/graph_pane.h"
#include "tui/views/views.h"
#include "tui/widgets/sample_view.h"

constexpr int SIDE_BY_SIDE_WIDTH = 110;
constexpr int WITH_GRAPH_WIDTH = 190;
constexpr int LIST_FIXED_WIDTH = 22; // margins, separators, the count and a flag

typedef enum { PANE_LIST, PANE_CAUSE, PANE_INPUT, PANE_COUNT } ExceptionsPane;

// An exception group or a job error.
typedef struct {
    uint64_t id;
    const ExceptionGroup *group;
    const JobError *error;
    size_t count;
    Slice step, type, message;
} ExceptionRow;

static void append_entry_count(Buffer *out, const ExceptionRow *entry) {
    append_short_count(out, (int64_t)entry->count);
    if (entry->group ? entry->group->count_is_lower_bound : entry->error->count_is_lower_bound)
        buffer_push(out, '+');
}

typedef struct {
    View view;
    uint64_t changes, diagnoses;
    VEC(ExceptionRow) entries;
    ListCursor cursor;
    bool has_user_selection; // until then the cursor stays on the first row
    uint64_t shown_id;
    ExceptionsPane pane;
    DocumentView cause;
    SampleWidget input;
    GraphLayout outline;
    ListCursor failed_step;
    size_t input_index;
    size_t upstream_offset; // along the first input's path through fused steps
} ExceptionsView;

static const ExceptionRow *get_selected_entry(const ExceptionsView *self) {
    return self->entries.count ? &self->entries.items[self->cursor.row] : nullptr;
}

// Returns the selected group, or nullptr if it has no input.
static const ExceptionGroup *get_group_with_input(const ExceptionsView *self) {
    const ExceptionRow *entry = get_selected_entry(self);
    return entry && entry->group && entry->group->input_count ? entry->group : nullptr;
}

static const Step *get_selected_step(const ExceptionsView *self) {
    const ExceptionRow *entry = get_selected_entry(self);
    return entry && entry->group
               ? find_failing_step(loaded_job_get_graph(self->view.app->session->run), entry->group)
               : nullptr;
}

// Returns an input PCollection of the failing step that has samples, or nullptr.
static const PCollection *find_sampled_step_input(const ExceptionsView *self) {
    const Step *step = get_selected_step(self);
    for (size_t i = 0; step && i < step->inputs.count; i++)
        if (step->inputs.items[i]->sample_count)
            return step->inputs.items[i];
    return nullptr;
}

static SampleNumber get_input_number(const ExceptionsView *self, const ExceptionGroup *group) {
    return self->upstream_offset ? group->path[group->path_count - 1 - self->upstream_offset].sample
                                 : group->inputs[self->input_index].sample;
}

static void focus_pane(ExceptionsView *self, ExceptionsPane pane) {
    if (pane == PANE_INPUT && !get_group_with_input(self))
        pane = PANE_LIST;
    self->pane = pane == PANE_LIST && self->entries.count == 0 ? PANE_CAUSE : pane;
    self->view.content = self->pane == PANE_LIST    ? nullptr
                         : self->pane == PANE_CAUSE ? &self->cause
                                                    : &self->input.content;
}

static void show_input(ExceptionsView *self) {
    const ExceptionGroup *group = get_group_with_input(self);
    if (!group)
        return;
    self->input_index = MIN_OF(self->input_index, group->input_count - 1);
    if (self->upstream_offset >= group->path_count)
        self->upstream_offset = 0;
    sample_widget_show(&self->input, self->view.app->session->background,
                       get_input_number(self, group),
                       (AnnotationSource){.group = self->upstream_offset ? nullptr : group});
}

static void add_empty_state(Document *document, const JobSession *session) {
    const Diagnosis *diagnosis = diagnosis_task_get_result(session->groups);
    if (job_session_is_loading(session)) {
        document_add_paragraph(document, 0, STYLE_FAINT,
                               S("None so far. Still reading samples, messages and logs."));
        return;
    }
    append_headline(document_begin_line(document, LINE_TEXT, STYLE_STRONG), diagnosis);
    append_checked_sources(document_begin_line(document, LINE_TEXT, STYLE_FAINT),
                           &diagnosis->coverage);
    if (session->is_filtered)
        document_add_paragraph(document, 0, STYLE_WARNING,
                               S("Only exceptions that match the command line's filter count."));
    report_add_gaps(document, &diagnosis->coverage);
    document_add_blank_line(document);
    write_missing_data_explanation(document, session->run, MISSING_EXCEPTIONS, nullptr);
}

static void show_entry(ExceptionsView *self) {
    const ExceptionRow *entry = get_selected_entry(self);
    const JobSession *session = self->view.app->session;
    Document *document = document_view_clear(&self->cause);
    if (entry && entry->id != self->shown_id) {
        self->shown_id = entry->id;
        self->input_index = self->upstream_offset = 0;
        document_view_reset_cursor(&self->cause);
        document_view_reset_cursor(&self->input.content);
    }
    if (!entry)
        add_empty_state(document, session);
    else if (entry->group)
        report_add_group(document, session->run, diagnosis_task_get_result(session->groups),
                         entry->group);
    else
        report_add_job_error(document, session->run, diagnosis_task_get_result(session->groups),
                             entry->error);
    if (entry && entry->group && self->has_user_selection)
        select_input_files(session->run, entry->group);
    show_input(self);
    focus_pane(self, self->pane);
    static const KeyHint without_input[] = {{ACTION_OPEN, "read"},
                                            {ACTION_COPY_VALUE, "copy"},
                                            {ACTION_SHOW_MESSAGES, "messages"},
                                            {ACTION_SHOW_STEPS, "steps"},
                                            {ACTION_PROFILE, "profile"},
                                            {ACTION_COMPARE, "compare"},
                                            {ACTION_SEARCH, "search"},
                                            {}};
    static const KeyHint without_entry[] = {{ACTION_SHOW_STEPS, "steps"},
                                            {ACTION_SHOW_MESSAGES, "messages"},
                                            {ACTION_SHOW_JOB, "checks"},
                                            {ACTION_REFRESH, "refresh"},
                                            {}};
    self->view.hints = !entry                       ? without_entry
                       : get_group_with_input(self) ? self->view.ops->hints
                                                    : without_input;
}

static void add_error_rows(ExceptionsView *self, const Diagnosis *diagnosis) {
    for (size_t i = 0; i < diagnosis->error_count; i++) {
        const JobError *error = &diagnosis->errors[i];
        VEC_PUSH(self->entries,
                 (ExceptionRow){hash_bytes(error->first->text, 0), nullptr, error, error->count,
                                error->first->log.size ? error->first->log : S("job"),
                                .message = get_first_line(error->first->text)});
    }
}

static bool exceptions_update(View *view) {
    ExceptionsView *self = (ExceptionsView *)view;
    const JobSession *session = view->app->session;
    if (self->entries.count ? self->diagnoses == session->diagnosis_version
                            : self->changes == job_session_get_version(session))
        return false;
    self->changes = job_session_get_version(session);
    self->diagnoses = session->diagnosis_version;
    if (self->entries.count == 0)
        self->pane = PANE_LIST;
    self->entries.count = 0;
    const Diagnosis *diagnosis = diagnosis_task_get_result(session->groups);
    if (diagnosis->errors_lead || diagnosis->group_count == 0)
        add_error_rows(self, diagnosis);
    for (size_t i = 0; i < diagnosis->group_count; i++) {
        const ExceptionGroup *group = &diagnosis->groups[i];
        VEC_PUSH(self->entries, (ExceptionRow){group->id, group, nullptr, group->count,
                                               get_short_step_name(
                                                   loaded_job_get_graph(session->run), group->step),
                                               get_short_type_name(group->type), group->message});
    }
    size_t row = 0;
    for (size_t i = 0; i < self->entries.count; i++)
        if (self->has_user_selection && self->entries.items[i].id == self->shown_id)
            row = i;
    cursor_follow_row(&self->cursor, row);
    show_entry(self);
    return false;
}

static int get_timeline_width(int list_width) {
    return list_width >= 160                  ? 20
           : list_width >= SIDE_BY_SIDE_WIDTH ? 12
           : list_width >= 72                 ? 6
                                              : 0;
}

// The steps get a quarter of `list_width`, and whatever the exceptions leave unused.
static int measure_step_column(const ExceptionsView *self, size_t end, int list_width) {
    int step_width = 0, exception_width = 0;
    for (size_t row = self->cursor.top; row < end; row++) {
        const ExceptionRow *entry = &self->entries.items[row];
        step_width = MAX_OF(step_width, measure_text_width(entry->step, list_width));
        exception_width =
            MAX_OF(exception_width, measure_text_width(entry->type, list_width) +
                                        measure_text_width(entry->message, list_width));
    }
    int unused_width =
        list_width - exception_width - get_timeline_width(list_width) - LIST_FIXED_WIDTH;
    return MIN_OF(step_width, MAX_OF(list_width / 4, unused_width));
}

static void draw_exception_list(ExceptionsView *self, Rect area) {
    const JobSession *session = self->view.app->session;
    CLEANUP(buffer_free) Buffer text = {};
    if (job_session_is_loading(session))
        buffer_append(&text, S("so far"));
    if (session->is_filtered)
        append_query_summary(&text, &self->view.app->options->query);
    CLEANUP(buffer_free) Buffer headline = {};
    append_headline(&headline, diagnosis_task_get_result(session->groups));
    area = draw_pane(area, self->pane == PANE_LIST, buffer_view(&headline), buffer_view(&text));
    size_t end = cursor_scroll_into_view(&self->cursor, area, self->entries.count);
    int step_width = measure_step_column(self, end, area.width), count_width = 0;
    for (size_t row = self->cursor.top; row < end; row++) {
        text.size = 0;
        append_entry_count(&text, &self->entries.items[row]);
        count_width = MAX_OF(count_width, (int)text.size);
    }
    for (size_t row = self->cursor.top; row < end; row++) {
        const ExceptionRow *entry = &self->entries.items[row];
        RowWriter writer = cursor_make_row_writer(&self->cursor, row, self->pane == PANE_LIST);
        text.size = 0;
        if (entry->group && get_timeline_width(area.width))
            append_timeline(&text, entry->group, (size_t)get_timeline_width(area.width),
                            !locale_is_utf8());
        row_write_at_end(&writer, writer.selected ? STYLE_FAINT : STYLE_RULE, buffer_view(&text));
        if (entry->group && entry->group->is_new)
            row_write_at_end(&writer, STYLE_WARNING, S("new"));
        if (entry->group && entry->group->is_caught)
            row_write_at_end(&writer, STYLE_FAINT, S("caught"));
        text.size = 0;
        append_entry_count(&text, entry);
        bool is_ongoing = entry->group ? entry->group->is_ongoing : entry->error->is_ongoing;
        row_write_cell_right(&writer, is_ongoing ? STYLE_BAD : STYLE_FAINT, buffer_view(&text),
                             count_width);
        writer.highlight = buffer_view(&self->view.search);
        writer.x += 2;
        text.size = 0;
        append_fitted_label(&text, entry->step, (size_t)MAX_OF(step_width, 1));
        row_write_cell(&writer, STYLE_NAME, buffer_view(&text), step_width);
        writer.x += 2;
        row_write_text(&writer, STYLE_STRONG, entry->type);
        row_write_string(&writer, STYLE_PLAIN, entry->type.size && entry->message.size ? ": " : "");
        row_write_text(&writer, STYLE_PLAIN, entry->message);
    }
}

static void draw_input(ExceptionsView *self, const ExceptionGroup *group, Rect area) {
    const LoadedJob *run = self->view.app->session->run;
    CLEANUP(buffer_free) Buffer title = {}, note = {};
    if (self->upstream_offset)
        buffer_format(&title, "The same element entering %.*s",
                      SLICE_ARG(get_short_step_name(
                          loaded_job_get_graph(run),
                          group->path[group->path_count - 1 - self->upstream_offset].step)));
    else
        buffer_format(&title, "Input %zu of %zu", self->input_index + 1, group->input_count);
    buffer_append(&note, S("from "));
    append_pcollection_title(&note, run, self->input.shown.sample->pcollection);
    if (group->inputs[self->input_index].attempt_count > 1 && !group->is_caught)
        buffer_format(&note, "%stried %u times", SYMBOL_DOT,
                      (unsigned)group->inputs[self->input_index].attempt_count);
    if (self->input.form != FORM_TREE)
        buffer_format(&note, "%s%s", SYMBOL_DOT, get_sample_form_name(self->input.form));
    if (map_get(&self->view.app->session->marks, AS_MAP_KEY(self->input.shown.sample->number)))
        buffer_format(&note, "%smarked", SYMBOL_DOT);
    area = draw_pane(area, self->pane == PANE_INPUT, buffer_view(&title), buffer_view(&note));
    document_view_draw(&self->input.content, area, self->pane == PANE_INPUT);
}

// Takes the left of `area`, unless the names would not fit beside the other panes.
static void draw_failing_step(ExceptionsView *self, const Step *step, Rect *area) {
    const JobSession *session = self->view.app->session;
    graph_layout_reveal_step(&self->outline, loaded_job_get_graph(session->run), step);
    graph_layout_build(&self->outline, loaded_job_get_graph(session->run),
                       diagnosis_task_get_result(session->groups));
    self->failed_step.row = graph_layout_find_row(&self->outline, step);
    int width = measure_graph_pane(&self->outline);
    if (width + SIDE_BY_SIDE_WIDTH < area->width)
        draw_graph_pane(&self->view, &self->outline, &self->failed_step,
                        rect_split_left(area, width), false);
}

static void exceptions_draw(View *view, Rect area) {
    ExceptionsView *self = (ExceptionsView *)view;
    const ExceptionRow *entry = get_selected_entry(self);
    if (!entry) {
        document_view_draw(&self->cause, draw_pane(area, false, S("Exceptions"), S("")), false);
        return;
    }
    const Step *step = get_selected_step(self);
    if (step && area.width >= WITH_GRAPH_WIDTH)
        draw_failing_step(self, step, &area);
    size_t max_row_count = (size_t)MAX_OF(area.height / 4, 1);
    draw_exception_list(self,
                        rect_split_top(&area, 1 + (int)MIN_OF(self->entries.count, max_row_count)));
    const ExceptionGroup *group = get_group_with_input(self);
    Rect cause = area;
    if (group && area.width >= SIDE_BY_SIDE_WIDTH)
        cause = rect_split_left(&area, area.width / 2);
    else if (group)
        cause = rect_split_top(&area, area.height * (self->pane == PANE_CAUSE ? 12 : 6) / 16);
    cause = draw_pane(cause, self->pane == PANE_CAUSE, entry->group ? S("Root cause") : S("Error"),
                      S(""));
    document_view_draw(&self->cause, cause, self->pane == PANE_CAUSE);
    if (group)
        draw_input(self, group, area);
}

static bool has_entry_match(const void *view, size_t row) {
    const ExceptionsView *self = view;
    const ExceptionRow *entry = &self->entries.items[row];
    Slice search = buffer_view(&self->view.search);
    return find_smart_case(entry->step, search) != SLICE_NOT_FOUND ||
           find_smart_case(entry->group ? entry->group->text : entry->error->first->text, search) !=
               SLICE_NOT_FOUND;
}

static bool exceptions_search(View *view) {
    ExceptionsView *self = (ExceptionsView *)view;
    Slice text = buffer_view(&view->search);
    self->cause.search.size = self->input.content.search.size = 0;
    if (view->content)
        return document_view_search(view->content, text);
    if (!find_row(&self->cursor.row, self->entries.count, 0, has_entry_match, self))
        return false;
    self->has_user_selection = true;
    show_entry(self);
    return true;
}

static bool handle_input_action(ExceptionsView *self, const ExceptionGroup *group, Action action) {
    if (action == ACTION_NEXT_SAMPLE || action == ACTION_PREVIOUS_SAMPLE) {
        self->input_index += action == ACTION_NEXT_SAMPLE ? 1 : group->input_count - 1;
        self->input_index %= group->input_count;
        self->upstream_offset = 0;
    } else if (action == ACTION_UPSTREAM && self->upstream_offset + 1 < group->path_count) {
        self->upstream_offset++;
        self->input_index = 0;
    } else if (action == ACTION_DOWNSTREAM && self->upstream_offset) {
        self->upstream_offset--;
    } else if (action == ACTION_NEXT_FORM) {
        sample_widget_cycle_form(&self->input);
    } else {
        return false;
    }
    show_input(self);
    return true;
}

static bool exceptions_handle_action(View *view, Action action) {
    ExceptionsView *self = (ExceptionsView *)view;
    size_t count = self->entries.count;
    if (count == 0)
        return action == ACTION_NEXT_EXCEPTION;
    self->has_user_selection = true;
    const ExceptionGroup *group = get_group_with_input(self);
    if (group && handle_input_action(self, group, action))
        return true;
    if (action == ACTION_NEXT_PANE || action == ACTION_PREVIOUS_PANE) {
        unsigned panes = group ? PANE_COUNT : PANE_INPUT;
        focus_pane(self, (self->pane + (action == ACTION_NEXT_PANE ? 1 : panes - 1)) % panes);
        return true;
    }
    if (action == ACTION_BACK && view->content) {
        focus_pane(self, PANE_LIST);
        return true;
    }
    if (action == ACTION_OPEN && self->pane != PANE_CAUSE) {
        if (group)
            app_push_view(view->app, element_view_new(view->app, view));
        else
            focus_pane(self, PANE_CAUSE);
        return true;
    }
    if (action == ACTION_NEXT_EXCEPTION)
        self->cursor.row = (self->cursor.row + 1) % count;
    else if (!view->content && (action == ACTION_NEXT_MATCH || action == ACTION_PREVIOUS_MATCH))
        find_row(&self->cursor.row, count, action == ACTION_NEXT_MATCH ? 1 : -1, has_entry_match,
                 self);
    else if (view->content || !cursor_move(&self->cursor, action, count))
        return false;
    show_entry(self);
    return true;
}

static void exceptions_handle_click(View *view, int x, int y) {
    ExceptionsView *self = (ExceptionsView *)view;
    self->has_user_selection = true;
    if (cursor_handle_click(&self->cursor, x, y, self->entries.count)) {
        self->pane = PANE_LIST;
        show_entry(self);
    } else if (document_view_handle_click(&self->cause, x, y)) {
        focus_pane(self, PANE_CAUSE);
    } else if (get_group_with_input(self) &&
               document_view_handle_click(&self->input.content, x, y)) {
        focus_pane(self, PANE_INPUT);
    }
}

static void exceptions_get_focus(View *view, Focus *focus) {
    ExceptionsView *self = (ExceptionsView *)view;
    const ExceptionRow *entry = get_selected_entry(self);
    if (entry && !view->content)
        focus->text = entry->group ? entry->group->text : entry->error->first->text;
    focus->group = entry ? entry->group : nullptr;
    const ExceptionGroup *group = get_group_with_input(self);
    if (!group) {
        focus->pcollection = find_sampled_step_input(self);
        return;
    }
    focus->sample = self->input.shown.sample;
    focus->pcollection = focus->sample->pcollection;
    focus->index = self->input_index;
    focus->count = group->input_count;
    focus->is_on_report = self->pane == PANE_CAUSE;
    if (!focus->is_on_report)
        focus->value = sample_widget_get_selection(&self->input, &focus->path);
    if (focus->value && self->pane == PANE_INPUT)
        focus->text = (Slice){};
}

static void exceptions_free(View *view) {
    ExceptionsView *self = (ExceptionsView *)view;
    VEC_FREE(self->entries);
    graph_layout_free(&self->outline);
    document_view_free(&self->cause);
    sample_widget_free(&self->input);
}

static const ViewOps ops = {
    .hints = (const KeyHint[]){{ACTION_OPEN, "input"},
                               {ACTION_NEXT_SAMPLE, "next input"},
                               {ACTION_NEXT_PANE, "pane"},
                               {ACTION_EXPORT, "export"},
                               {ACTION_COMPARE, "compare"},
                               {ACTION_PROFILE, "profile"},
                               {ACTION_NEXT_EXCEPTION, "next exception"},
                               {ACTION_TRACE_VALUE, "trace value"},
                               {ACTION_COPY_VALUE, "copy"},
                               {ACTION_SEARCH, "search"},
                               {}},
    .update = exceptions_update,
    .draw = exceptions_draw,
    .handle_action = exceptions_handle_action,
    .handle_click = exceptions_handle_click,
    .search = exceptions_search,
    .get_focus = exceptions_get_focus,
    .free = exceptions_free,
};

View *exceptions_view_new(App *app) {
    return view_new(app, &ops, sizeof(ExceptionsView));
}

void exceptions_view_select(View *view, uint64_t group) {
    ExceptionsView *self = (ExceptionsView *)view;
    for (size_t i = 0; i < self->entries.count; i++)
        if (self->entries.items[i].id == group) {
            self->cursor.row = i;
            self->has_user_selection = true;
            show_entry(self);
        }
}
