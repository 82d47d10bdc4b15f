// The Steps view: the step graph, with previews of the selected step's input and output.
#include "decode/value/abbreviate.h"
#include "report/step_details.h"
#include "tui/state/file_selection.h"
#include "tui/views/graph_pane.h"
#include "tui/views/views.h"
#include "tui/widgets/grid.h"

#include <limits.h>

#define SIDE_BY_SIDE_WIDTH 130
#define MIN_PREVIEW_WIDTH 60
#define PREVIEW_ROWS 100

typedef enum { PANE_INPUT, PANE_OUTPUT, PANE_DETAILS, PANE_GRAPH, PANE_COUNT } StepsPane;

typedef struct {
    View view;
    uint64_t session_version;
    GraphLayout outline;
    ListCursor cursor;
    bool has_user_selection; // until then, the cursor follows the step with the most failures
    StepsPane pane;
    Grid grids[2];
    Rect areas[2];
    DocumentView empty, details;
} StepsView;

static const GraphLayoutRow *get_selected_row(const StepsView *self) {
    return self->outline.rows.count ? &self->outline.rows.items[self->cursor.row] : nullptr;
}

static const PCollection *get_pane_pcollection(const StepsView *self, StepsPane pane) {
    const GraphLayoutRow *row = get_selected_row(self);
    if (!row)
        return nullptr;
    return pane == PANE_INPUT || (pane != PANE_OUTPUT && !row->output) ? row->input : row->output;
}

static void show_previews(StepsView *self) {
    LoadedJob *run = self->view.app->session->run;
    const GraphLayoutRow *row = get_selected_row(self);
    Document *details = document_view_clear(&self->details);
    if (row && row->step)
        report_add_step_details(details, loaded_job_get_graph(run),
                                row->kind == LAYOUT_PCOLLECTION ? row->output->producer
                                                                : row->step);
    self->view.content = self->pane == PANE_DETAILS ? &self->details : nullptr;
    if (!self->view.content)
        document_view_reset_cursor(&self->details);
    for (StepsPane pane = PANE_INPUT; pane <= PANE_OUTPUT; pane++) {
        const PCollection *pcollection = get_pane_pcollection(self, pane);
        Grid *grid = &self->grids[pane];
        if (pcollection && pcollection != grid->pcollection)
            select_preview_files(run, pcollection);
        if (!pcollection || pcollection->sample_count == 0)
            grid_free(grid);
        else if (pcollection != grid->pcollection)
            grid_set_query(grid, self->view.app->session->background, pcollection, nullptr,
                           PREVIEW_ROWS);
        else
            grid_update_order(grid);
    }
}

static bool has_samples(const StepsView *self) {
    return loaded_job_get_store(self->view.app->session->run)->sample_count > 0;
}

static bool can_focus_pane(const StepsView *self, StepsPane pane) {
    return pane == PANE_GRAPH ||
           (pane == PANE_DETAILS ? self->details.document.lines.count > 0
                                 : has_samples(self) && get_pane_pcollection(self, pane));
}

static size_t choose_initial_row(const GraphLayout *outline) {
    size_t best = 0;
    for (size_t i = 1; i < outline->rows.count; i++) {
        const GraphLayoutRow *row = &outline->rows.items[i], *other = &outline->rows.items[best];
        if (row->kind != LAYOUT_HEADING &&
            (row->failure_count > other->failure_count || other->kind == LAYOUT_HEADING ||
             (!other->failure_count && !other->sample_count && row->sample_count)))
            best = i;
    }
    return best;
}

static void rebuild_layout(StepsView *self) {
    GraphLayoutRow before = get_selected_row(self) ? *get_selected_row(self) : (GraphLayoutRow){};
    const JobSession *session = self->view.app->session;
    graph_layout_build(&self->outline, loaded_job_get_graph(session->run),
                       diagnosis_task_get_result(session->groups));
    size_t row = graph_layout_find_row(&self->outline, before.step);
    for (size_t i = 0; before.kind == LAYOUT_PCOLLECTION && i < self->outline.rows.count; i++)
        if (self->outline.rows.items[i].kind == before.kind &&
            self->outline.rows.items[i].output == before.output)
            row = i;
    if (self->has_user_selection)
        cursor_follow_row(&self->cursor, row);
    else
        self->cursor.row = choose_initial_row(&self->outline);
    show_previews(self);
}

static bool on_update(View *view) {
    StepsView *self = (StepsView *)view;
    const JobSession *session = view->app->session;
    if (self->session_version != job_session_get_version(session)) {
        self->session_version = job_session_get_version(session);
        const Diagnosis *diagnosis = diagnosis_task_get_result(session->groups);
        for (size_t i = 0; !self->has_user_selection && i < diagnosis->group_count; i++) {
            const Step *step =
                find_failing_step(loaded_job_get_graph(session->run), &diagnosis->groups[i]);
            if (step)
                graph_layout_reveal_step(&self->outline, loaded_job_get_graph(session->run), step);
        }
        rebuild_layout(self);
    }
    return grid_is_busy(&self->grids[PANE_INPUT]) || grid_is_busy(&self->grids[PANE_OUTPUT]);
}

static const Document *explain_empty_state(StepsView *self, const PCollection *pcollection) {
    Document *document = document_view_clear(&self->empty);
    write_missing_data_explanation(document, self->view.app->session->run, MISSING_SAMPLES,
                                   pcollection);
    return document;
}

static void draw_empty_state(StepsView *self, const PCollection *pcollection, Rect area) {
    explain_empty_state(self, pcollection);
    document_view_draw(&self->empty, area, false);
}

// Includes the title row, and allows for the margins and hanging indents of wrapped lines.
static int estimate_pane_height(const Document *document, int width) {
    int height = document->lines.count > 0;
    for (size_t i = 0; i < document->lines.count; i++) {
        const DocumentLine *line = &document->lines.items[i];
        int indent = line->hanging_indent + 2 * (int)line->options.depth;
        int text_width = measure_text_width(document_get_line_text(document, line, false), INT_MAX);
        height +=
            1 + MAX_OF(text_width - line->hanging_indent - 1, 0) / MAX_OF(width - indent - 5, 1);
    }
    return height;
}

static void draw_details(StepsView *self, Rect area) {
    bool is_focused = self->pane == PANE_DETAILS;
    if (area.height > 1)
        document_view_draw(&self->details, draw_pane(area, is_focused, S("Step"), S("")),
                           is_focused);
}

static void draw_preview(StepsView *self, StepsPane pane, Rect area) {
    const PCollection *pcollection = get_pane_pcollection(self, pane);
    self->areas[pane] = area;
    if (!pcollection)
        return;
    CLEANUP(buffer_free) Buffer title = {}, note = {};
    buffer_append(&title, pane == PANE_INPUT ? S("In: ") : S("Out: "));
    append_pcollection_title(&title, self->view.app->session->run, pcollection);
    append_counted(&note, pcollection->sample_count, "sample");
    area = draw_pane(area, self->pane == pane, buffer_view(&title), buffer_view(&note));
    Grid *grid = &self->grids[pane];
    if (pcollection->sample_count == 0)
        draw_empty_state(self, pcollection, area);
    else if (grid_get_row_count(grid))
        grid_draw(grid, area, (GridDrawOptions){});
    self->view.is_unfinished |= grid->is_unfinished;
}

// The graph is beside the other panes only if that shortens none of its names.
static Rect split_graph_area(StepsView *self, Rect *area) {
    int width = measure_graph_pane(&self->outline);
    if (area->width >= SIDE_BY_SIDE_WIDTH && width + MIN_PREVIEW_WIDTH < area->width)
        return rect_split_left(area, width);
    int max_rows =
        has_samples(self) || self->pane == PANE_DETAILS ? area->height / 2 : area->height * 2 / 3;
    return rect_split_top(area,
                          1 + (int)MIN_OF(self->outline.rows.count, (size_t)MAX_OF(max_rows, 1)));
}

static void on_draw(View *view, Rect area) {
    StepsView *self = (StepsView *)view;
    const GraphLayoutRow *row = get_selected_row(self);
    view->is_unfinished = false;
    if (!row) {
        draw_empty_state(self, nullptr, draw_pane(area, false, S("No steps are known"), S("")));
        return;
    }
    draw_graph_pane(view, &self->outline, &self->cursor, split_graph_area(self, &area),
                    self->pane == PANE_GRAPH);
    self->areas[PANE_INPUT] = self->areas[PANE_OUTPUT] = (Rect){};
    if (self->pane == PANE_DETAILS) {
        draw_details(self, area);
        return;
    }
    int details_height = estimate_pane_height(&self->details.document, area.width);
    if (!has_samples(self)) { // one explanation covers the input and the output
        int height = estimate_pane_height(explain_empty_state(self, nullptr), area.width);
        draw_details(self, rect_split_top(&area, MIN_OF(details_height, area.height - height)));
        document_view_draw(&self->empty, draw_pane(area, false, S("Samples"), S("")), false);
        return;
    }
    // A step with nothing to show but its name does not displace samples.
    int max_height = self->details.document.lines.count > 1 ? area.height / 4 : 0;
    if (max_height > 1)
        draw_details(self, rect_split_top(&area, MIN_OF(details_height, max_height)));
    int input_height = !row->input ? 0 : row->output ? area.height / 2 : area.height;
    draw_preview(self, PANE_INPUT, rect_split_top(&area, input_height));
    draw_preview(self, PANE_OUTPUT, area);
}

static void handle_fold_action(StepsView *self, Action action) {
    const Graph *graph = loaded_job_get_graph(self->view.app->session->run);
    const GraphLayoutRow *row = get_selected_row(self);
    bool is_open = row->kind == LAYOUT_HEADING;
    if (action == ACTION_FOLD_ALL || action == ACTION_UNFOLD_ALL) {
        for (size_t i = 0; i < graph->steps.count; i++)
            if (action == ACTION_FOLD_ALL)
                graph_layout_set_unfolded(&self->outline, graph->steps.items[i], false);
            else
                graph_layout_reveal_step(&self->outline, graph, graph->steps.items[i]);
    } else if (row->step && action == ACTION_LEFT && !is_open) {
        if (row->step->parent)
            self->cursor.row = graph_layout_find_row(&self->outline, row->step->parent);
    } else if (row->step) {
        graph_layout_set_unfolded(&self->outline, row->step, action == ACTION_RIGHT || !is_open);
    }
    rebuild_layout(self);
}

static bool is_step_match(const void *view, size_t index) {
    const View *self = view;
    const Step *step = loaded_job_get_graph(self->app->session->run)->steps.items[index];
    Slice search = buffer_view(&self->search);
    return find_smart_case(slice_contains(search, S("/")) ? step->name : step->label, search) !=
           SLICE_NOT_FOUND;
}

void steps_view_select(View *view, const Step *step) {
    StepsView *self = (StepsView *)view;
    for (const Step *parent = step->parent; parent; parent = parent->parent)
        graph_layout_set_unfolded(&self->outline, parent, true);
    self->has_user_selection = true;
    rebuild_layout(self);
    self->cursor.row = graph_layout_find_row(&self->outline, step);
    show_previews(self);
}

// Searches all steps, including those inside folded composites.
static bool find_step(StepsView *self, int direction) {
    const Graph *graph = loaded_job_get_graph(self->view.app->session->run);
    const GraphLayoutRow *row = get_selected_row(self);
    size_t index = row && row->step ? row->step->index : 0;
    if (!row || !find_row(&index, graph->steps.count, direction, is_step_match, self))
        return false;
    steps_view_select(&self->view, graph->steps.items[index]);
    return true;
}

static bool on_search(View *view) {
    return view->content ? document_view_search(view->content, buffer_view(&view->search))
                         : find_step((StepsView *)view, 0);
}

static bool on_action(View *view, Action action) {
    StepsView *self = (StepsView *)view;
    if (!get_selected_row(self))
        return false;
    self->has_user_selection = true;
    const PCollection *pcollection = get_pane_pcollection(self, self->pane);
    if (action == ACTION_OPEN && pcollection) {
        app_push_view(view->app, samples_view_new(view->app, pcollection, &(QueryOptions){}));
    } else if (action == ACTION_NEXT_PANE || action == ACTION_PREVIOUS_PANE) {
        do
            self->pane =
                (self->pane + (action == ACTION_NEXT_PANE ? 1 : PANE_COUNT - 1)) % PANE_COUNT;
        while (!can_focus_pane(self, self->pane));
    } else if (view->content) {
        if (action != ACTION_BACK)
            return false;
        self->pane = PANE_GRAPH;
    } else if (action == ACTION_LEFT || action == ACTION_RIGHT ||
               (action >= ACTION_FOLD && action <= ACTION_UNFOLD_ALL)) {
        handle_fold_action(self, action);
    } else if (action == ACTION_NEXT_MATCH || action == ACTION_PREVIOUS_MATCH) {
        find_step(self, action == ACTION_NEXT_MATCH ? 1 : -1);
    } else if (action == ACTION_UPSTREAM || action == ACTION_DOWNSTREAM) {
        self->cursor.row = graph_layout_find_neighbor(&self->outline, self->cursor.row,
                                                      action == ACTION_DOWNSTREAM);
    } else if (cursor_move(&self->cursor, action, self->outline.rows.count)) {
        self->pane = PANE_GRAPH;
    } else {
        return false;
    }
    show_previews(self);
    return true;
}

static void on_click(View *view, int x, int y) {
    StepsView *self = (StepsView *)view;
    self->has_user_selection = true;
    for (StepsPane pane = PANE_INPUT; pane <= PANE_OUTPUT; pane++)
        if (rect_contains(self->areas[pane], x, y) && get_pane_pcollection(self, pane)) {
            self->pane = pane;
            on_action(view, ACTION_OPEN);
        }
    if (cursor_handle_click(&self->cursor, x, y, self->outline.rows.count)) {
        self->pane = PANE_GRAPH;
        show_previews(self);
    }
}

static void on_get_focus(View *view, Focus *focus) {
    const StepsView *self = (StepsView *)view;
    const GraphLayoutRow *row = get_selected_row(self);
    focus->pcollection = get_pane_pcollection(self, self->pane);
    if (row && !view->content)
        focus->text = row->kind == LAYOUT_PCOLLECTION ? row->output->name : row->step->name;
}

static void on_free(View *view) {
    StepsView *self = (StepsView *)view;
    grid_free(&self->grids[PANE_INPUT]);
    grid_free(&self->grids[PANE_OUTPUT]);
    graph_layout_free(&self->outline);
    document_view_free(&self->empty);
    document_view_free(&self->details);
}

static const ViewOps ops = {

    .hints = (const KeyHint[]){{ACTION_OPEN, "samples"},
                               {ACTION_FOLD, "fold"},
                               {ACTION_PROFILE, "profile"},
                               {ACTION_SEARCH, "search"},
                               {ACTION_NEXT_PANE, "pane"},
                               {ACTION_COMPARE, "compare"},
                               {ACTION_UPSTREAM, "upstream"},
                               {ACTION_DOWNSTREAM, "downstream"},
                               {ACTION_NEXT_EXCEPTION, "exceptions"},
                               {ACTION_EXPORT, "export"},
                               {}},
    .update = on_update,
    .draw = on_draw,
    .handle_action = on_action,
    .handle_click = on_click,
    .search = on_search,
    .get_focus = on_get_focus,
    .free = on_free,
};

View *steps_view_new(App *app) {
    StepsView *self = view_new(app, &ops, sizeof *self);
    self->pane = PANE_GRAPH;
    return &self->view;
}
