#include "tui/widgets/grid.h"

#include <assert.h>

#define GAP 2
#define GUTTER 2
#define DEFAULT_MAX_WIDTH 32
// Rows that are not decoded within this time wait for the next frame, so that keys do not.
#define MAX_DECODE_TIME_PER_DRAW MICROS_PER_MILLI

static void sort_rows(Grid *grid) {
    if (grid->sorted_by)
        rows_sort(grid->rows, grid->sorted_by->path, grid->descending);
    else
        rows_sort(grid->rows, grid->is_newest_first ? S("sampled_at") : (Slice){},
                  grid->is_newest_first);
}

static bool is_loaded_out_of_order(const Grid *grid) {
    return loaded_job_get_status(background_get_job(grid->queue))->files.is_out_of_order;
}

static bool has_multiple_steps(const Grid *grid) {
    const LoadedJob *run = background_get_job(grid->queue);
    return !grid->pcollection && loaded_job_get_graph(run)->pcollections.count != 1;
}

void grid_set_query(Grid *grid, BackgroundQueue *queue, const PCollection *pcollection,
                    Query *query, size_t limit) {
    assert(!query || !limit);
    if (!grid->cells || pcollection != grid->pcollection) {
        grid_free(grid);
        grid->queue = queue;
        grid->pcollection = pcollection;
        grid->cells = cell_cache_new(grid->queue, has_multiple_steps(grid));
    }
    background_free_rows(grid->queue, grid->rows, grid->query);
    grid->query = query;
    grid->limit = limit;
    grid->is_newest_first = is_loaded_out_of_order(grid);
    ScanOptions options = {.query = query, .pcollection = pcollection};
    // A limit applies before the sort, so it would keep arbitrary rows.
    grid->rows = rows_start(background_get_job(queue), &options, grid->is_newest_first ? 0 : limit);
    rows_fold_retries(grid->rows);
    sort_rows(grid);
    grid->cursor.row = grid->reorderings = 0;
}

void grid_update_order(Grid *grid) {
    if (grid->is_newest_first == is_loaded_out_of_order(grid))
        return;
    if (grid->limit) {
        grid_set_query(grid, grid->queue, grid->pcollection, nullptr, grid->limit);
    } else {
        grid->is_newest_first = !grid->is_newest_first;
        sort_rows(grid);
    }
}

void grid_update_columns(Grid *grid) {
    if (grid->sorted_by || grid->cells->columns.has_multiple_steps == has_multiple_steps(grid))
        return;
    cell_cache_free(grid->cells);
    grid->cells = cell_cache_new(grid->queue, has_multiple_steps(grid));
    grid->column = nullptr;
    grid->first_column = grid->end_column = 0;
}

void grid_free(Grid *grid) {
    background_free_rows(grid->queue, grid->rows, grid->query);
    cell_cache_free(grid->cells);
    *grid = (Grid){};
}

size_t grid_get_row_count(const Grid *grid) {
    return grid->rows ? rows_get_count(grid->rows) : 0;
}

bool grid_is_busy(const Grid *grid) {
    return grid->rows &&
           (rows_get_scan_percent(grid->rows) >= 0 || rows_get_sort_percent(grid->rows) >= 0);
}

bool grid_get_selection(Grid *grid, SampleNumber *number) {
    if (grid_get_row_count(grid) == 0)
        return false;
    if (grid->reorderings != rows_get_order_version(grid->rows) && grid->cursor.row > 0)
        cursor_follow_row(&grid->cursor, rows_find_index(grid->rows, grid->selected));
    grid->reorderings = rows_get_order_version(grid->rows);
    *number = grid->selected = rows_get_sample(grid->rows, grid->cursor.row);
    return true;
}

static void sync_cursor(Grid *grid) {
    SampleNumber number;
    grid_get_selection(grid, &number);
}

const GridColumn *grid_get_current_column(const Grid *grid) {
    return grid->column ? grid->column : grid->cells->columns.ordered.items[0];
}

static size_t get_column_index(const Grid *grid) {
    size_t index = 0;
    while (grid->cells->columns.ordered.items[index] != grid_get_current_column(grid))
        index++;
    return index;
}

static int get_column_width(const Grid *grid, const GridColumn *column, int max_width) {
    int width = column->width;
    if (column == grid->sorted_by)
        width = MAX_OF(width, measure_text_width(column->title, max_width) + 2);
    return MIN_OF(width, column->kind == COLUMN_STEP ? MIN_OF(max_width, DEFAULT_MAX_WIDTH) * 3 / 4
                                                     : max_width);
}

// Long text columns share the width that other fields leave. On a narrow screen, time and window
// columns reserve none, since the user can scroll to them.
static int compute_max_column_width(const Grid *grid, int available_width) {
    int spare = available_width + GAP, long_columns = 0;
    for (size_t i = 0; i < grid->cells->columns.ordered.count; i++) {
        const GridColumn *column = grid->cells->columns.ordered.items[i];
        if (column->kind <= COLUMN_FIELD || available_width > 4 * DEFAULT_MAX_WIDTH)
            spare -= get_column_width(grid, column, DEFAULT_MAX_WIDTH) + GAP;
        long_columns += column->kind == COLUMN_FIELD && column->width > DEFAULT_MAX_WIDTH;
    }
    return MIN_OF(DEFAULT_MAX_WIDTH + MAX_OF(spare, 0) / MAX_OF(long_columns, 1),
                  MAX_OF(available_width, 1));
}

static int get_available_width(const Grid *grid) {
    return grid->cursor.area.width - 2 - GUTTER;
}

static void scroll_to_column(Grid *grid, int max_width) {
    size_t current = get_column_index(grid), first = current;
    int available_width = get_available_width(grid) -
                          get_column_width(grid, grid_get_current_column(grid), max_width);
    for (; first > grid->first_column; first--)
        if ((available_width -=
             get_column_width(grid, grid->cells->columns.ordered.items[first - 1], max_width) +
             GAP) < 0)
            break;
    grid->first_column = grid->end_column = first;
    // Only text fields may be truncated: a truncated time or number is misleading.
    for (available_width = get_available_width(grid);
         grid->end_column < grid->cells->columns.ordered.count; grid->end_column++) {
        const GridColumn *column = grid->cells->columns.ordered.items[grid->end_column];
        int width = get_column_width(grid, column, max_width);
        bool can_truncate =
            column->kind == COLUMN_FIELD && !column->has_numbers && available_width >= 8;
        if (width > available_width && !can_truncate && grid->end_column > first)
            break;
        available_width -= width + GAP;
    }
}

static void decode_rows(Grid *grid, size_t end) {
    size_t count = end - grid->cursor.top;
    cell_cache_cancel_hidden_rows(grid->cells, grid->cursor.top, end);
    Micros deadline = get_monotonic_time() + MAX_DECODE_TIME_PER_DRAW;
    grid->is_unfinished = false;
    // Start at the cursor's row, so that it is decoded first.
    for (size_t i = 0; i < MIN_OF(count, CACHED_ROW_COUNT) && !grid->is_unfinished; i++) {
        size_t index = grid->cursor.top + (grid->cursor.row - grid->cursor.top + i) % count;
        if (cell_cache_request_row(grid->cells, index, rows_get_sample(grid->rows, index)))
            grid->is_unfinished = count <= CACHED_ROW_COUNT && get_monotonic_time() > deadline;
    }
}

static void draw_titles(const Grid *grid, RowWriter writer, int max_width, bool has_cursor) {
    const CellCache *cells = grid->cells;
    row_write_cell(&writer, STYLE_FAINT, make_slice(grid->first_column ? SYMBOL("‹", "<") : ""),
                   GUTTER);
    CLEANUP(buffer_free) Buffer title = {};
    RowWriter margin = {.x = writer.end, .y = writer.y, .end = writer.end ? writer.end + 1 : 0};
    if (grid->end_column < cells->columns.ordered.count)
        row_write_string(&margin, STYLE_FAINT, SYMBOL("›", ">"));
    for (size_t i = grid->first_column; i < grid->end_column; i++) {
        const GridColumn *column = cells->columns.ordered.items[i];
        int width = get_column_width(grid, column, max_width);
        title.size = 0;
        buffer_append(&title, column->title);
        if (column == grid->sorted_by)
            buffer_format(&title, " %s", grid->descending ? SYMBOL("↓", "v") : SYMBOL("↑", "^"));
        Style style = column->kind == COLUMN_FIELD ? STYLE_STRONG : STYLE_FAINT;
        (column->has_numbers ? row_write_cell_right : row_write_cell)(
            &writer, has_cursor && column == grid_get_current_column(grid) ? STYLE_ACCENT : style,
            buffer_view(&title), width);
        writer.x += GAP;
    }
}

static void draw_row(const Grid *grid, const CellRow *row, RowWriter writer, int max_width,
                     GridDrawOptions options) {
    if (options.marks && map_get(options.marks, AS_MAP_KEY(row->number)) && writer.end) {
        writer.x--;
        row_write_string(&writer, STYLE_ACCENT, "*");
    }
    if (row->failed)
        row_write_cell(&writer, STYLE_BAD, make_slice(SYMBOL_FAILED), GUTTER);
    else
        row_write_cell(&writer, STYLE_WARNING, row->late ? S("L") : S(""), GUTTER);
    size_t attempt_count = row->failed ? rows_count_attempts(grid->rows, row->number) : 1;
    if (attempt_count > 1) {
        char label[32];
        snprintf(label, sizeof label, "%zu%s", attempt_count, SYMBOL("×", "x"));
        row_write_at_end(&writer, STYLE_BAD, make_slice(label));
    }
    writer.highlight = options.highlight;
    GridColumn *const *columns = grid->cells->columns.ordered.items;
    for (size_t i = grid->first_column; i < grid->end_column; i++) {
        const GridCell *cell = find_cell(row, columns[i]);
        bool has_cursor = writer.selected && columns[i] == grid_get_current_column(grid);
        int width = get_column_width(grid, columns[i], max_width);
        while (cell && cell->spans && i + 1 < grid->end_column && !find_cell(row, columns[i + 1]))
            width += GAP + get_column_width(grid, columns[++i], max_width);
        if (cell)
            (cell->is_number ? row_write_cell_right : row_write_cell)(
                &writer, has_cursor ? STYLE_CELL : cell->style, get_cell_text(row, cell), width);
        writer.x += cell ? GAP : width + GAP;
    }
}

void grid_draw(Grid *grid, Rect area, GridDrawOptions options) {
    sync_cursor(grid);
    Rect titles = rect_split_top(&area, 1);
    size_t end = cursor_scroll_into_view(&grid->cursor, area, grid_get_row_count(grid));
    decode_rows(grid, end);
    int max_width = compute_max_column_width(grid, get_available_width(grid));
    scroll_to_column(grid, max_width);
    draw_titles(grid, make_row_writer(titles, 0, false), max_width, options.has_cursor);
    for (size_t index = grid->cursor.top; index < end; index++) {
        const CellRow *row =
            cell_cache_find_row(grid->cells, index, rows_get_sample(grid->rows, index));
        RowWriter writer = make_row_writer(area, (int)(index - grid->cursor.top),
                                           options.has_cursor && index == grid->cursor.row);
        if (row)
            draw_row(grid, row, writer, max_width, options);
        else
            row_write_format(&writer, STYLE_FAINT, "%*sdecoding%s", GUTTER, "", SYMBOL_MORE);
    }
}

static void sort_by_column(Grid *grid) {
    const GridColumn *column = grid->column = grid_get_current_column(grid);
    bool again = column == grid->sorted_by;
    grid->sorted_by = again && grid->descending ? nullptr : column;
    grid->descending = again && !grid->descending;
    sort_rows(grid);
    grid->cursor.row = 0;
}

bool grid_handle_action(Grid *grid, Action action) {
    sync_cursor(grid);
    size_t index = get_column_index(grid);
    if (action == ACTION_SORT)
        sort_by_column(grid);
    else if (action == ACTION_LEFT)
        grid->column = grid->cells->columns.ordered.items[index - (index > 0)];
    else if (action == ACTION_RIGHT)
        grid->column = grid->cells->columns.ordered
                           .items[MIN_OF(index + 1, grid->cells->columns.ordered.count - 1)];
    else if (!cursor_move(&grid->cursor, action, grid_get_row_count(grid)))
        return false;
    sync_cursor(grid);
    return true;
}

bool grid_handle_click(Grid *grid, int x, int y) {
    sync_cursor(grid);
    Rect area = grid->cursor.area;
    bool on_titles = rect_contains(area, x, y + 1) && y < area.y;
    if (!on_titles && !cursor_handle_click(&grid->cursor, x, y, grid_get_row_count(grid)))
        return false;
    int max_width = compute_max_column_width(grid, get_available_width(grid)),
        edge = area.x + GUTTER;
    for (size_t i = grid->first_column; i < grid->end_column && edge <= x; i++) {
        grid->column = grid->cells->columns.ordered.items[i];
        edge += get_column_width(grid, grid->column, max_width) + GAP;
    }
    if (on_titles)
        sort_by_column(grid);
    sync_cursor(grid);
    return true;
}
