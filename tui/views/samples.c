// The Samples view: a table of samples that can be searched, filtered and sorted.
#include "base/number.h"
#include "decode/value/abbreviate.h"
#include "job/graph/names.h"
#include "tui/state/file_selection.h"
#include "tui/views/focus.h"
#include "tui/views/views.h"
#include "tui/widgets/grid.h"
#include "tui/widgets/sample_view.h"

#define MIN_HEIGHT_FOR_PREVIEW 34
#define MAX_PREVIEW_LINES 100

typedef struct {
    View view;
    Arena arena;
    QueryOptions options;
    const PCollection *last_pcollection; // restored when the user toggles "all steps" off
    bool was_edited;                     // if set, Esc clears the filter before it goes back
    Grid grid;
    SampleWidget preview;
    DocumentView empty;
} SamplesView;

// Keeps the previous options and returns false if `options` is invalid.
static bool apply_query(SamplesView *self, const PCollection *pcollection, QueryOptions options) {
    App *app = self->view.app;
    options = copy_query_options(&self->arena, &options);
    Error error;
    Query *query = query_new(&options, &error);
    if (!query) {
        app_show_error(app, &error);
        return false;
    }
    grid_set_query(&self->grid, app->session->background, pcollection, query, 0);
    self->options = options;
    if (pcollection)
        self->last_pcollection = pcollection;
    select_listing_files(app->session->run, pcollection, query);
    return true;
}

static bool edit_query(SamplesView *self, QueryOptions options) {
    self->was_edited = true;
    return apply_query(self, self->grid.pcollection, options);
}

static bool on_update(View *view) {
    Grid *grid = &((SamplesView *)view)->grid;
    grid_update_columns(grid);
    grid_update_order(grid);
    return grid_is_busy(grid);
}

static void draw_empty_state(SamplesView *self, Rect area) {
    const LoadedJob *run = self->view.app->session->run;
    const PCollection *pcollection = self->grid.pcollection;
    size_t total =
        pcollection ? pcollection->sample_count : loaded_job_get_store(run)->sample_count;
    Document *document = &self->empty.document;
    Error error;
    document_view_clear(&self->empty);
    if (total == 0)
        write_missing_data_explanation(document, run, MISSING_SAMPLES, pcollection);
    else if (grid_is_busy(&self->grid) || job_session_is_loading(self->view.app->session))
        document_add_paragraph(document, 0, STYLE_FAINT, S("None so far."));
    else if (!query_check_names(self->grid.query, loaded_job_get_graph(run), &error))
        document_add_error(document, 0, STYLE_BAD, &error);
    else if (has_unread_matches(run, self->grid.query))
        document_add_paragraph(document, 0, STYLE_PLAIN,
                               S("No sample matches in the files that were read."));
    else
        document_add_paragraph(document, 0, STYLE_PLAIN,
                               pcollection && !self->view.app->prompt_spec
                                   ? S("No sample matches here. Press a to try all steps.")
                                   : S("No sample matches."));
    document_view_draw(&self->empty, area, false);
}

static void append_counts(Buffer *out, const SamplesView *self) {
    const Grid *grid = &self->grid;
    size_t total = grid->pcollection
                       ? grid->pcollection->sample_count
                       : loaded_job_get_store(self->view.app->session->run)->sample_count;
    if (rows_count_samples(grid->rows) != total) {
        append_count(out, (int64_t)rows_count_samples(grid->rows));
        buffer_append(out, S(" of "));
    }
    append_counted(out, total, "sample");
    if (loaded_job_get_status(self->view.app->session->run)->files.unread.count)
        buffer_append(out, S(" read"));
    if (grid->is_newest_first && !grid->sorted_by)
        buffer_format(out, "%snewest first", SYMBOL_DOT);
    if (rows_get_scan_percent(grid->rows) >= 0)
        buffer_format(out, "%ssearching %d%%", SYMBOL_DOT, rows_get_scan_percent(grid->rows));
    else if (rows_get_sort_percent(grid->rows) >= 0)
        buffer_format(out, "%ssorting %d%%", SYMBOL_DOT, rows_get_sort_percent(grid->rows));
    append_query_summary(out, &self->options);
}

// Draws the selected row's times, window and pane if their columns are scrolled out of view.
static void draw_row_metadata(const SamplesView *self, SampleNumber number, RowWriter writer) {
    const Grid *grid = &self->grid;
    CLEANUP(buffer_free) Buffer row_label = {};
    buffer_append(&row_label, S("row "));
    append_count(&row_label, (int64_t)grid->cursor.row + 1);
    row_write_at_end(&writer, STYLE_FAINT, buffer_view(&row_label));
    const CellRow *row = cell_cache_find_row(grid->cells, grid->cursor.row, number);
    static const GridColumnKind by_priority[] = {COLUMN_PANE, COLUMN_WINDOW, COLUMN_EVENT_TIME,
                                                 COLUMN_SAMPLED};
    for (size_t i = 0; row && i < COUNT_OF(by_priority); i++) {
        size_t index = grid->cells->columns.ordered.count - 1 - (COLUMN_SAMPLED - by_priority[i]);
        const GridColumn *column = grid->cells->columns.ordered.items[index];
        const GridCell *cell = find_cell(row, column);
        if ((index >= grid->first_column && index < grid->end_column) || cell->size == 0 ||
            (int)(column->title.size + cell->size) >= row_get_free_width(&writer))
            continue;
        row_write_format(&writer, STYLE_FAINT, "%.*s ", SLICE_ARG(column->title));
        row_write_text(&writer, cell->style == STYLE_FAINT ? STYLE_PLAIN : cell->style,
                       get_cell_text(row, cell));
        writer.x += 2;
    }
}

static void draw_preview(SamplesView *self, SampleNumber number, Rect area) {
    JobSession *session = self->view.app->session;
    area = draw_pane(area, false, S("Element"), S(""));
    if (!self->preview.shown.sample || self->preview.shown.sample->number != number)
        sample_widget_show(&self->preview, session->background, number, (AnnotationSource){});
    document_view_reset_cursor(&self->preview.content);
    document_view_search(&self->preview.content, make_slice(self->options.search));
    document_view_draw(&self->preview.content, area, false);
}

static void on_draw(View *view, Rect area) {
    SamplesView *self = (SamplesView *)view;
    const JobSession *session = view->app->session;
    CLEANUP(buffer_free) Buffer title = {}, note = {};
    append_pcollection_title(&title, session->run, self->grid.pcollection);
    append_counts(&note, self);
    area = draw_pane(area, false, buffer_view(&title), buffer_view(&note));
    SampleNumber number;
    view->is_unfinished = false;
    if (!grid_get_selection(&self->grid, &number)) {
        draw_empty_state(self, area);
        return;
    }
    if (area.height >= MIN_HEIGHT_FOR_PREVIEW)
        draw_preview(self, number, rect_split_bottom(&area, area.height * 2 / 5));
    Rect facts = rect_split_bottom(&area, 1);
    grid_draw(&self->grid, area,
              (GridDrawOptions){true, make_slice(self->options.search), &session->marks});
    draw_row_metadata(self, number, make_row_writer(facts, 0, false));
    view->is_unfinished = self->grid.is_unfinished;
}

static bool on_search(View *view) {
    SamplesView *self = (SamplesView *)view;
    QueryOptions options = self->options;
    options.search = buffer_get_text(&view->search);
    return apply_query(self, self->grid.pcollection, options);
}

static bool accept_filter(App *app, Slice text) {
    SamplesView *self = (SamplesView *)app_get_active_view(app);
    size_t offset;
    Error error;
    if (slice_trim(text).size && !query_check_filter(text, &offset, &error)) {
        app_show_error(app, &error);
        app->prompt.caret = MIN_OF(offset, text.size);
        app->points_at_caret = true;
        return false;
    }
    QueryOptions options = self->options;
    options.where = arena_copy(&self->arena, slice_trim(text)).data;
    return edit_query(self, options);
}

// Completes the path before the caret to the common prefix of the matching columns, and lists them.
static void complete_path(App *app) {
    const CellCache *cells = ((SamplesView *)app_get_active_view(app))->grid.cells;
    Slice typed = slice_limit(buffer_view(&app->prompt.text), app->prompt.caret), shared = {};
    size_t start = typed.size;
    while (start > 0 && !strchr(" (=<>!~,", typed.data[start - 1]))
        start--;
    typed = slice_skip(typed, start);
    CLEANUP(buffer_free) Buffer candidates = {};
    for (size_t i = 0; i < cells->columns.ordered.count; i++) {
        Slice rest = cells->columns.ordered.items[i]->path;
        if (!slice_strip_prefix(&rest, typed))
            continue;
        buffer_format(&candidates, "%s  ", cells->columns.ordered.items[i]->path.data);
        size_t same = shared.data ? 0 : rest.size;
        while (same < MIN_OF(shared.size, rest.size) && shared.data[same] == rest.data[same])
            same++;
        shared = slice_limit(rest, same);
    }
    prompt_insert_text(&app->prompt, shared);
    app_set_status(app, STYLE_FAINT, "%s",
                   candidates.size ? buffer_get_text(&candidates) : "No column starts like that");
}

// Resolves a relative time such as 15m immediately, so that the table and its export agree.
static bool accept_time(App *app, Slice text, bool is_since) {
    SamplesView *self = (SamplesView *)app_get_active_view(app);
    Buffer fixed = {};
    Micros time;
    Error error;
    if (slice_trim(text).size) {
        if (!parse_user_time(slice_trim(text), get_wall_time(), &time, &error)) {
            app_show_error(app, &error);
            return false;
        }
        append_time(&fixed, time);
    }
    QueryOptions options = self->options;
    *(is_since ? &options.since : &options.until) = buffer_get_text(&fixed);
    bool is_applied = edit_query(self, options);
    buffer_free(&fixed);
    return is_applied;
}

static bool accept_since(App *app, Slice text) {
    return accept_time(app, text, true);
}

static bool accept_until(App *app, Slice text) {
    return accept_time(app, text, false);
}

static void filter_by_value(SamplesView *self) {
    Focus focus = view_get_focus(&self->view);
    resolve_focus_path(&focus);
    CLEANUP(buffer_free) Buffer filter = {};
    QueryOptions options = self->options;
    if (options.where)
        buffer_format(&filter,
                      slice_find_nocase(make_slice(options.where), S("or")) == SLICE_NOT_FOUND &&
                              !strchr(options.where, '|')
                          ? "%s and "
                          : "(%s) and ",
                      options.where);
    if (append_filter_for_focus(self->view.app, &filter, &focus)) {
        options.where = buffer_get_text(&filter);
        edit_query(self, options);
    }
    buffer_free(&focus.path);
}

static bool handle_filter_action(SamplesView *self, Action action) {
#define TIME_HELP "When it was sampled, in UTC: 15m, 09:20, 2026-03-02 09:20. Nothing lifts it."
    static const PromptSpec filter = {
        "Filter", "As in: value.qty > 2 and not exception. Tab completes a field.",
        .accept = accept_filter, .tab = complete_path};
    static const PromptSpec since = {"Since", TIME_HELP, .accept = accept_since};
    static const PromptSpec until = {"Until", TIME_HELP, .accept = accept_until};
    App *app = self->view.app;
    QueryOptions options = self->options;
    if (action == ACTION_FILTER) {
        app_open_prompt(app, &filter, make_slice(options.where));
    } else if (action == ACTION_SINCE) {
        app_open_prompt(app, &since, make_slice(options.since));
    } else if (action == ACTION_UNTIL) {
        app_open_prompt(app, &until, make_slice(options.until));
    } else if (action == ACTION_FILTER_BY_VALUE) {
        filter_by_value(self);
    } else if (action == ACTION_ONLY_FAILED) {
        options.only_failed = !options.only_failed;
        edit_query(self, options);
    } else if (action == ACTION_BACK && self->was_edited) {
        edit_query(self, (QueryOptions){});
        self->was_edited = false;
    } else {
        return false;
    }
    return true;
}

static const PCollection *get_selected_pcollection(SamplesView *self) {
    SampleNumber number;
    if (self->grid.pcollection || !grid_get_selection(&self->grid, &number))
        return self->grid.pcollection;
    return job_session_seek_sample(self->view.app->session, number)->pcollection;
}

static bool on_action(View *view, Action action) {
    SamplesView *self = (SamplesView *)view;
    const PCollection *to;
    SampleNumber number;
    switch (action) {
    case ACTION_OPEN:
    case ACTION_NEXT_FORM:
        if (grid_get_row_count(&self->grid))
            app_push_view(view->app, element_view_new(view->app, view));
        return true;
    case ACTION_NEXT_SAMPLE:
    case ACTION_NEXT_MATCH:
        return grid_handle_action(&self->grid, ACTION_DOWN);
    case ACTION_PREVIOUS_SAMPLE:
    case ACTION_PREVIOUS_MATCH:
        return grid_handle_action(&self->grid, ACTION_UP);
    case ACTION_FOLD:
    case ACTION_MARK:
        if (grid_get_selection(&self->grid, &number))
            job_session_toggle_mark(view->app->session, number);
        return grid_handle_action(&self->grid, ACTION_DOWN);
    case ACTION_ALL_STEPS:
        to = self->last_pcollection && !grid_get_row_count(&self->grid)
                 ? self->last_pcollection
                 : get_selected_pcollection(self);
        return apply_query(self, self->grid.pcollection ? nullptr : to, self->options);
    case ACTION_UPSTREAM:
    case ACTION_DOWNSTREAM:
        to = find_neighbour_pcollection(view->app, get_selected_pcollection(self), action);
        return to && apply_query(self, to, self->options);
    default:
        return handle_filter_action(self, action) || grid_handle_action(&self->grid, action);
    }
}

static void on_click(View *view, int x, int y) {
    grid_handle_click(&((SamplesView *)view)->grid, x, y);
}

static void on_get_focus(View *view, Focus *focus) {
    SamplesView *self = (SamplesView *)view;
    focus->pcollection = get_selected_pcollection(self);
    focus->listing = &self->options;
    focus->listed = self->grid.pcollection;
    focus->count = grid_get_row_count(&self->grid);
    SampleNumber number;
    if (!grid_get_selection(&self->grid, &number))
        return;
    focus->index = self->grid.cursor.row;
    focus->sample = job_session_seek_sample(view->app->session, number);
    buffer_append(&focus->path, grid_get_current_column(&self->grid)->path);
    const Focus *decoded = view->app->session->decoded_focus;
    focus->has_unresolved_path =
        !decoded || decoded->sample->number != number ||
        !slice_equal(buffer_view(&decoded->path), buffer_view(&focus->path));
    if (!focus->has_unresolved_path) {
        focus->sample = decoded->sample;
        focus->value = decoded->value;
    }
}

static void on_free(View *view) {
    SamplesView *self = (SamplesView *)view;
    grid_free(&self->grid);
    sample_widget_free(&self->preview);
    document_view_free(&self->empty);
    arena_free(&self->arena);
}

static const ViewOps ops = {
    .title = "Samples",
    .hints = (const KeyHint[]){{ACTION_OPEN, "open"},
                               {ACTION_SEARCH, "search"},
                               {ACTION_FILTER, "filter"},
                               {ACTION_SORT, "sort"},
                               {ACTION_PROFILE, "profile"},
                               {ACTION_EXPORT, "export"},
                               {ACTION_MARK, "mark"},
                               {ACTION_UPSTREAM, "upstream"},
                               {ACTION_DOWNSTREAM, "downstream"},
                               {ACTION_FILTER_BY_VALUE, "filter by value"},
                               {ACTION_TRACE_VALUE, "trace value"},
                               {ACTION_ALL_STEPS, "all steps"},
                               {ACTION_COPY_VALUE, "copy"},
                               {}},
    .update = on_update,
    .draw = on_draw,
    .handle_action = on_action,
    .handle_click = on_click,
    .search = on_search,
    .get_focus = on_get_focus,
    .free = on_free,
};

View *samples_view_new(App *app, const PCollection *pcollection, const QueryOptions *options) {
    SamplesView *self = view_new(app, &ops, sizeof *self);
    self->preview.max_lines = MAX_PREVIEW_LINES;
    if (!apply_query(self, pcollection, *options))
        apply_query(self, pcollection, (QueryOptions){});
    return &self->view;
}

// Returns nullptr unless `name` matches exactly one PCollection.
static const PCollection *find_unique_pcollection(const Graph *graph, const char *name) {
    const PCollection *found = nullptr;
    for (size_t i = 0; name && i < graph->pcollections.count; i++) {
        if (!pcollection_is_named(graph, graph->pcollections.items[i], make_slice(name)))
            continue;
        if (found)
            return nullptr;
        found = graph->pcollections.items[i];
    }
    return found;
}

View *all_samples_view_new(App *app) {
    QueryOptions options = app->options->query;
    // One PCollection gets a column for each field.
    const PCollection *pcollection =
        find_unique_pcollection(loaded_job_get_graph(app->session->run), options.pcollection);
    if (pcollection)
        options.pcollection = nullptr;
    SamplesView *self = (SamplesView *)samples_view_new(app, pcollection, &options);
    self->was_edited = app->session->is_filtered;
    return &self->view;
}
