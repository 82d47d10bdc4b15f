#include "tui/views/graph_pane.h"

#include "base/number.h"
#include "report/health/flow.h"

constexpr int MARGIN_WIDTH = 2;
constexpr int FOLD_MARKER_WIDTH = 2;
constexpr int TITLE_WIDTH = 10;
constexpr int MIN_LABEL_WIDTH = 16;
constexpr int MAX_LABEL_WIDTH = 400;

typedef enum {
    COLUMN_FAILED,
    COLUMN_SAMPLES,
    COLUMN_ELEMENTS,
    COLUMN_SHARE,
    COLUMN_RATE,
    COLUMN_COUNT
} CountColumn;

static const struct {
    const char *title;
    int width;
    Style style;
} columns[] = {{"failed", 8, STYLE_BAD},
               {"samples", 9, STYLE_PLAIN},
               {"elements", 10, STYLE_FAINT},
               {"share", 7, STYLE_FAINT},
               {"per s", 7, STYLE_FAINT}};

static void append_cell_text(Buffer *out, const GraphLayoutRow *row, CountColumn column) {
    if (row->kind == LAYOUT_HEADING)
        return;
    if (column == COLUMN_FAILED && row->failure_count) {
        buffer_append(out, make_slice(SYMBOL_FAILED));
        append_short_count(out, (int64_t)row->failure_count);
    } else if (column == COLUMN_SAMPLES && row->sample_count) {
        append_short_count(out, (int64_t)row->sample_count);
    } else if (column == COLUMN_ELEMENTS && row->output && row->output->element_count >= 0) {
        append_short_count(out, row->output->element_count);
    } else if (column == COLUMN_SHARE && row->share >= 0) {
        append_share(out, row->share);
    } else if (column == COLUMN_RATE && row->output && row->output->rate.is_known) {
        double rate = row->output->rate.per_second;
        if (rate < 10)
            buffer_format(out, "%.1f", rate);
        else
            append_short_count(out, (int64_t)MIN_OF(rate, 1e18));
    }
}

static bool has_fold_marker(const GraphLayoutRow *row) {
    return row->has_children || row->kind == LAYOUT_HEADING;
}

typedef struct {
    bool has_column[COLUMN_COUNT]; // a column without content takes no space
    int counts_width, total_width;
} PaneMetrics;

static PaneMetrics measure_layout(const GraphLayout *layout) {
    PaneMetrics metrics = {};
    int tree_width = TITLE_WIDTH;
    CLEANUP(buffer_free) Buffer text = {};
    for (size_t i = 0; i < layout->rows.count; i++) {
        const GraphLayoutRow *row = &layout->rows.items[i];
        tree_width = MAX_OF(tree_width, 2 * (int)(layout->lane_count + row->level) +
                                            measure_text_width(row->label, MAX_LABEL_WIDTH) +
                                            measure_text_width(row->suffix, MAX_LABEL_WIDTH) +
                                            has_fold_marker(row) * FOLD_MARKER_WIDTH);
        for (CountColumn column = 0; column < COLUMN_COUNT; column++) {
            text.size = 0;
            if (!metrics.has_column[column])
                append_cell_text(&text, row, column);
            metrics.has_column[column] |= text.size > 0;
        }
    }
    for (CountColumn column = 0; column < COLUMN_COUNT; column++)
        metrics.counts_width += metrics.has_column[column] * columns[column].width;
    metrics.total_width = MARGIN_WIDTH + tree_width + metrics.counts_width;
    return metrics;
}

int measure_graph_pane(const GraphLayout *layout) {
    return measure_layout(layout).total_width;
}

static void draw_lanes(const GraphLayout *layout, const GraphLayoutRow *row, RowWriter *writer,
                       bool is_compact) {
    // Indexed by the lane's bit mask.
    static const char *const joints[16] = {" ", "│", "│", "│", "─", "╯", "╮", "┤",
                                           "─", "╰", "╭", "├", "─", "┴", "┬", "┼"};
    static const char *const ascii[16] = {" ", "|", "|", "|", "-", "'", ".", "+",
                                          "-", "'", ".", "+", "-", "+", "+", "+"};
    bool runs_right = false;
    for (size_t lane = 0; lane < layout->lane_count; lane++) {
        unsigned bits = row->lanes[lane];
        if (!(bits & LANE_STEP))
            row_write_string(writer, STYLE_RULE, SYMBOL(joints, ascii)[bits]);
        else if (row->failure_count)
            row_write_string(writer, STYLE_BAD, SYMBOL("●", "*"));
        else
            row_write_string(writer, row->sample_count ? STYLE_NAME : STYLE_FAINT,
                             row->sample_count ? SYMBOL("●", "*") : SYMBOL("○", "o"));
        runs_right = bits & LANE_RIGHT || (runs_right && !(bits & LANE_LEFT));
        if (!is_compact || lane + 1 == layout->lane_count)
            row_write_string(writer, STYLE_RULE, runs_right ? SYMBOL("─", "-") : " ");
    }
}

static void draw_label(const GraphLayoutRow *row, RowWriter writer, bool is_compact) {
    int width = row_get_free_width(&writer) - has_fold_marker(row) * FOLD_MARKER_WIDTH;
    int min_width = is_compact ? MIN_LABEL_WIDTH : 0;
    int indent = MIN_OF((is_compact ? 1 : 2) * (int)row->level, MAX_OF(width - min_width, 0));
    writer.x += indent;
    CLEANUP(buffer_free) Buffer label = {};
    append_fitted_label(&label, row->label, (size_t)MAX_OF(width - indent, 1));
    row_write_text(&writer,
                   row->failure_count                             ? STYLE_STRONG
                   : row->kind == LAYOUT_PCOLLECTION && row->step ? STYLE_FAINT
                                                                  : STYLE_PLAIN,
                   buffer_view(&label));
    if (measure_text_width(row->suffix, MAX_LABEL_WIDTH) <= row_get_free_width(&writer))
        row_write_text(&writer, STYLE_FAINT, row->suffix);
    if (has_fold_marker(row))
        row_write_format(&writer, STYLE_FAINT, " %s",
                         row->kind == LAYOUT_HEADING ? SYMBOL_UNFOLDED : SYMBOL_FOLDED);
}

// Draws the column titles if `row` is nullptr.
static void draw_counts(const PaneMetrics *metrics, const GraphLayoutRow *row, RowWriter writer) {
    writer.x = MAX_OF(writer.end - metrics->counts_width, writer.x);
    CLEANUP(buffer_free) Buffer text = {};
    if (!row && metrics->counts_width) {
        RowWriter gap = {.x = writer.x, .y = writer.y, .end = writer.end + 1};
        row_repeat_symbol(&gap, STYLE_PLAIN, " ", metrics->counts_width + 1);
    }
    for (CountColumn column = 0; column < COLUMN_COUNT; column++) {
        text.size = 0;
        if (row)
            append_cell_text(&text, row, column);
        else
            buffer_append(&text, make_slice(columns[column].title));
        if (metrics->has_column[column])
            row_write_cell_right(&writer, row ? columns[column].style : STYLE_FAINT,
                                 buffer_view(&text), columns[column].width);
    }
}

void draw_graph_pane(const View *view, const GraphLayout *layout, ListCursor *cursor, Rect area,
                     bool is_focused) {
    PaneMetrics metrics = measure_layout(layout);
    // The step's details repeat the last columns, so those yield to the names.
    for (CountColumn column = COLUMN_RATE; column >= COLUMN_SHARE; column--)
        if (metrics.has_column[column] && metrics.total_width > area.width) {
            metrics.has_column[column] = false;
            metrics.counts_width -= columns[column].width;
            metrics.total_width -= columns[column].width;
        }
    bool is_compact = metrics.total_width > area.width;
    // In a wider pane, the counts stay next to the names.
    int spare_width = MAX_OF(area.width - metrics.total_width, 0);
    RowWriter title = make_row_writer(area, 0, false);
    area = draw_pane(area, is_focused, S("Steps"), S(""));
    title.end -= spare_width;
    draw_counts(&metrics, nullptr, title);
    size_t end = cursor_scroll_into_view(cursor, area, layout->rows.count);
    for (size_t index = cursor->top; index < end; index++) {
        const GraphLayoutRow *row = &layout->rows.items[index];
        RowWriter writer = cursor_make_row_writer(cursor, index, is_focused);
        writer.end -= spare_width;
        draw_counts(&metrics, row, writer);
        writer.end = MAX_OF(writer.end - metrics.counts_width, writer.x);
        draw_lanes(layout, row, &writer, is_compact);
        writer.highlight = buffer_view(&view->search);
        draw_label(row, writer, is_compact);
    }
}
