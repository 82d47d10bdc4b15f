#include "cli/session/step_tree.h"

#include "base/number.h"
#include "base/terminal_escape.h"
#include "cli/session/document_output.h"
#include "cli/session/session.h"
#include "report/graph_layout.h"
#include "report/health/flow.h"
#include "report/step_details.h"

constexpr size_t COLUMN_GAP = 2;
constexpr size_t MIN_LABEL_WIDTH = 16;

typedef enum {
    COLUMN_EXCEPTIONS,
    COLUMN_SAMPLES,
    COLUMN_ELEMENTS,
    COLUMN_SHARE,
    COLUMN_COUNT
} TreeColumn;

static const char *const column_titles[] = {"EXCEPTIONS", "SAMPLES", "ELEMENTS", "SHARE"};

void step_tree_select(StepTree *tree, const Step *step, const PCollection *const *outputs,
                      size_t output_count) {
    for (; step; step = step->parent)
        map_put(&tree->selected, AS_MAP_KEY(step), tree);
    for (size_t i = 0; i < output_count; i++)
        map_put(&tree->selected, AS_MAP_KEY(outputs[i]), tree);
}

static void build_selected_rows(const StepTree *tree, GraphLayout *layout) {
    for (size_t i = 0; i < tree->graph->steps.count; i++)
        graph_layout_reveal_step(layout, tree->graph, tree->graph->steps.items[i]);
    graph_layout_build(layout, tree->graph, tree->diagnosis);
    size_t count = 0;
    for (size_t i = 0; i < layout->rows.count; i++) {
        GraphLayoutRow row = layout->rows.items[i];
        const void *key = row.kind == LAYOUT_PCOLLECTION ? (const void *)row.output : row.step;
        // The counts of a step with several outputs are on the rows of those.
        if (row.kind == LAYOUT_HEADING ||
            (row.kind == LAYOUT_STEP && row.output && row.output->producer->outputs.count > 1))
            row.output = nullptr;
        if (map_get(&tree->selected, AS_MAP_KEY(key)))
            layout->rows.items[count++] = row;
    }
    layout->rows.count = count;
}

static void append_cell_text(Buffer *out, const StepTree *tree, const GraphLayoutRow *row,
                             TreeColumn column) {
    if (column == COLUMN_EXCEPTIONS && row->kind == LAYOUT_STEP && row->failure_count)
        append_count(out, (int64_t)row->failure_count);
    else if (column == COLUMN_SAMPLES && row->output && row->output->sample_count)
        append_count(out, (int64_t)sample_counts_get_count(tree->counts, row->output));
    else if (column == COLUMN_ELEMENTS && row->output && row->output->element_count >= 0)
        append_count(out, row->output->element_count);
    else if (column == COLUMN_SHARE && row->output && row->share >= 0)
        append_share(out, row->share);
}

// Returns 0 for a column without content.
static size_t measure_column(const StepTree *tree, const GraphLayout *layout, TreeColumn column) {
    CLEANUP(buffer_free) Buffer text = {};
    size_t width = 0;
    for (size_t i = 0; i < layout->rows.count; i++) {
        text.size = 0;
        append_cell_text(&text, tree, &layout->rows.items[i], column);
        width = MAX_OF(width, text.size);
    }
    return width ? COLUMN_GAP + MAX_OF(width, strlen(column_titles[column])) : 0;
}

static size_t measure_row(const GraphLayoutRow *row) {
    return 2 * (size_t)row->level + measure_width(row->label, SIZE_MAX, get_locale_safe_flags()) +
           measure_width(row->suffix, SIZE_MAX, get_locale_safe_flags());
}

// Appends the column titles if `row` is nullptr.
static void append_line(Buffer *out, const StepTree *tree, const GraphLayoutRow *row,
                        size_t tree_width, const size_t *widths) {
    size_t start = out->size;
    size_t indent = MIN_OF(row ? 2 * row->level : 0, tree_width - MIN_LABEL_WIDTH);
    buffer_repeat(out, ' ', indent);
    append_fitted_label(out, row ? row->label : S("STEP"), tree_width - indent);
    if (row && measure_row(row) <= tree_width)
        append_safe(out, row->suffix, get_locale_safe_flags());
    buffer_repeat(
        out, ' ',
        tree_width - measure_width(slice_skip(buffer_view(out), start), tree_width, SAFE_ONE_LINE));
    CLEANUP(buffer_free) Buffer text = {};
    for (TreeColumn column = 0; column < COLUMN_COUNT; column++) {
        text.size = 0;
        if (row)
            append_cell_text(&text, tree, row, column);
        else
            buffer_append(&text, make_slice(column_titles[column]));
        if (widths[column]) {
            buffer_repeat(out, ' ',
                          widths[column] -
                              measure_width(buffer_view(&text), widths[column], SAFE_ONE_LINE));
            buffer_append(out, buffer_view(&text));
        }
    }
    while (out->size > start && out->data[out->size - 1] == ' ')
        out->size--;
    buffer_push(out, '\n');
}

// The step's own counters and distributions, one to a line. `columns` is 0 for no limit.
static void append_metric_lines(Buffer *out, const Graph *graph, const GraphLayoutRow *row,
                                size_t columns) {
    size_t indent = 2 * (size_t)row->level + 2;
    CLEANUP(buffer_free) Buffer text = {};
    for (const StepMetric *metric = find_innermost_alias(graph, row->step)->metrics; metric;
         metric = metric->next) {
        if (metric->kind == METRIC_TIME)
            continue;
        text.size = 0;
        buffer_append(&text, make_slice(SYMBOL("· ", "- ")));
        append_step_metric(&text, metric);
        buffer_repeat(out, ' ', indent);
        append_safe_fitted(out, buffer_view(&text), columns > indent ? columns - indent : SIZE_MAX,
                           SAFE_ONE_LINE);
        buffer_push(out, '\n');
    }
}

// Returns nullptr if the rows have several steps, or none.
static const Step *find_only_step(const GraphLayout *layout) {
    const Step *step = nullptr;
    size_t count = 0;
    for (size_t i = 0; i < layout->rows.count; i++)
        if (layout->rows.items[i].kind == LAYOUT_STEP && count++ == 0)
            step = layout->rows.items[i].step;
    return count == 1 ? step : nullptr;
}

ExitCode step_tree_print(StepTree *tree, const Cli *cli) {
    CLEANUP(graph_layout_free) GraphLayout layout = {};
    build_selected_rows(tree, &layout);
    size_t widths[COLUMN_COUNT], counts_width = 0, tree_width = 0;
    for (TreeColumn column = 0; column < COLUMN_COUNT; column++)
        counts_width += widths[column] = measure_column(tree, &layout, column);
    for (size_t i = 0; i < layout.rows.count; i++)
        tree_width = MAX_OF(tree_width, measure_row(&layout.rows.items[i]));
    if (cli->columns)
        tree_width = MIN_OF(tree_width, cli->columns - MIN_OF(counts_width, cli->columns));
    tree_width = MAX_OF(tree_width, MIN_LABEL_WIDTH);
    CLEANUP(buffer_free) Buffer out = {};
    if (layout.rows.count)
        append_line(&out, tree, nullptr, tree_width, widths);
    for (size_t i = 0; i < layout.rows.count; i++) {
        append_line(&out, tree, &layout.rows.items[i], tree_width, widths);
        if (layout.rows.items[i].kind == LAYOUT_STEP)
            append_metric_lines(&out, tree->graph, &layout.rows.items[i], cli->columns);
    }
    const Step *step = cli->options[OPTION_STEP] ? find_only_step(&layout) : nullptr;
    buffer_append(&out, step ? S("\n") : S(""));
    ExitCode code = cli_write_output(buffer_view(&out));
    if (step && code == EXIT_OK) {
        Document document = cli_create_document(cli);
        report_add_step_details(&document, tree->graph, step);
        code = cli_print_document(cli, &document);
    }
    map_free(&tree->selected);
    return code;
}
