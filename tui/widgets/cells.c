#include "tui/widgets/cells.h"

#include "decode/value/abbreviate.h"
#include "decode/value/field_path.h"
#include "decode/value/format_element.h"
#include "report/graph_layout.h"

#define MAX_COLUMN_COUNT 200
#define MAX_CELL_BYTES 400
// A container that is deeper than this, or is nested and has more items, is a single cell.
#define MAX_SPLIT_DEPTH 3
#define MAX_SPLIT_ITEMS 24

// Returns nullptr if a new column would exceed MAX_COLUMN_COUNT.
static GridColumn *get_or_add_column(GridColumnSet *columns, GridColumnKind kind, Slice path,
                                     Slice title) {
    GridColumn *column = map_get(&columns->by_path, path);
    if (column || columns->ordered.count >= MAX_COLUMN_COUNT)
        return column;
    column = ARENA_NEW(&columns->arena, GridColumn);
    *column =
        (GridColumn){kind, arena_copy(&columns->arena, path), arena_copy(&columns->arena, title),
                     .width = measure_text_width(title, MAX_CELL_BYTES)};
    map_put(&columns->by_path, path, column);
    size_t index = columns->ordered.count;
    VEC_PUSH(columns->ordered, column);
    for (; index > 0 && columns->ordered.items[index - 1]->kind > kind; index--)
        columns->ordered.items[index] = columns->ordered.items[index - 1];
    columns->ordered.items[index] = column;
    return column;
}

// The cell's text is what was appended to `row->text` since the previous cell.
static void end_cell(CellRow *row, GridColumn *column, GridCell cell) {
    cell.column = column;
    cell.start = row->cells.count ? VEC_LAST(row->cells).start + VEC_LAST(row->cells).size : 0;
    cell.size = row->text.size - cell.start;
    VEC_PUSH(row->cells, cell);
    if (cell.spans)
        return;
    int width = measure_text_width(get_cell_text(row, &cell), MAX_CELL_BYTES);
    column->width = MAX_OF(column->width, width);
    column->has_numbers |= cell.is_number;
}

// Finds the column for a value that other rows split into fields, such as truncated JSON.
static GridColumn *find_nested_column(const GridColumnSet *columns, Slice path) {
    if (map_get(&columns->by_path, path))
        return nullptr;
    for (size_t i = 0; i < columns->ordered.count; i++)
        if (path_is_within(columns->ordered.items[i]->path, path))
            return columns->ordered.items[i];
    return nullptr;
}

typedef struct {
    GridColumnSet *columns;
    CellRow *row;
} RowFillContext;

static bool should_split_value(const WalkNode *node) {
    const Value *value = node->value;
    if (node->is_leaf || node->depth >= MAX_SPLIT_DEPTH)
        return false;
    if (value_has_pairs(value))
        return node->depth == 0 || value->count <= MAX_SPLIT_ITEMS;
    bool is_record = value->shape == SHAPE_KV || value->shape == SHAPE_TUPLE;
    return is_record ? value->count <= MAX_SPLIT_ITEMS : node->depth == 0 && is_keyed_pair(value);
}

static WalkAction fill_field(void *context, const WalkNode *node) {
    RowFillContext *fill = context;
    if (!fill->columns->has_multiple_steps && should_split_value(node))
        return WALK_CONTINUE;
    GridColumn *inside = find_nested_column(fill->columns, node->path);
    GridColumn *column = inside ? inside
                                : get_or_add_column(fill->columns, COLUMN_FIELD, node->path,
                                                    path_get_label(node->path));
    if (!column)
        return fill->row->cells.count < MAX_COLUMN_COUNT / 2 ? WALK_SKIP_INSIDE : WALK_STOP;
    FieldType type = get_field_type(node->outer);
    append_brief_cell(&fill->row->text, node->outer, MAX_CELL_BYTES);
    GridCell cell = {.style = type == TYPE_NULL ? STYLE_FAINT
                              : inside          ? STYLE_WARNING
                                                : STYLE_PLAIN,
                     .spans = inside};
    if (!inside && !fill->columns->has_multiple_steps)
        cell.is_number = type == TYPE_INTEGER || type == TYPE_FLOAT || type == TYPE_DECIMAL;
    end_cell(fill->row, column, cell);
    return WALK_SKIP_INSIDE;
}

static void fill_metadata_cell(CellRow *row, GridColumn *column, const Element *element,
                               Micros sampled_at) {
    Buffer *out = &row->text;
    Style style = STYLE_FAINT;
    if (column->kind == COLUMN_SAMPLED) {
        append_brief_time(out, sampled_at, false);
    } else if (column->kind == COLUMN_EVENT_TIME && element->has_header) {
        append_brief_time(out, element->time, true);
    } else if (column->kind == COLUMN_WINDOW && element->window_count) {
        append_windows(out, element);
    } else if (column->kind == COLUMN_PANE && element->has_header) {
        append_pane(out, element);
        style = row->late ? STYLE_WARNING : STYLE_FAINT;
    }
    end_cell(row, column, (GridCell){.style = style});
}

// Adds the cells that need the decoded element. May be called on any thread.
static void fill_element_cells(GridColumnSet *columns, CellRow *row, Sample *sample) {
    const Element *element = sample_get_element(sample);
    row->late = element->has_header && element->pane.timing == TIMING_LATE;
    CLEANUP(buffer_free) Buffer path = {};
    buffer_append(&path, S("value"));
    path_walk(&path, &element->value,
              WALK_CONTAINERS | (columns->has_multiple_steps ? WALK_FOLDED : 0), &sample->builder,
              fill_field, &(RowFillContext){columns, row});
    for (size_t i = 0; i < columns->ordered.count; i++)
        if (columns->ordered.items[i]->kind > COLUMN_FIELD)
            fill_metadata_cell(row, columns->ordered.items[i], element, sample->sampled_at);
}

static void free_row(CellRow *row) {
    background_cancel(row->pending);
    buffer_free(&row->text);
    VEC_FREE(row->cells);
}

static void free_columns(GridColumnSet *columns) {
    VEC_FREE(columns->ordered);
    map_free(&columns->by_path);
    arena_free(&columns->arena);
}

static GridColumn *copy_column(GridColumnSet *columns, const GridColumn *column) {
    return get_or_add_column(columns, column->kind, column->path, column->title);
}

// The worker fills its own row, against its own copy of the columns.
typedef struct {
    BackgroundTask task;
    CellCache *cells;
    CellRow *target;
    Sample *sample;
    GridColumnSet columns;
    CellRow row;
} RowDecodeTask;

static void decode_row(BackgroundTask *task) {
    RowDecodeTask *self = (RowDecodeTask *)task;
    fill_element_cells(&self->columns, &self->row, self->sample);
}

static void copy_decoded_row(BackgroundTask *task) {
    RowDecodeTask *self = (RowDecodeTask *)task;
    CellRow *row = self->target;
    for (size_t i = 0; i < self->row.cells.count; i++) {
        const GridCell *cell = &self->row.cells.items[i];
        GridColumn *column = copy_column(&self->cells->columns, cell->column);
        if (!column)
            continue;
        buffer_append(&row->text, get_cell_text(&self->row, cell));
        end_cell(row, column, *cell);
    }
    row->late = self->row.late;
    row->is_filled = true;
    row->pending = nullptr;
}

static void free_row_task(BackgroundTask *task) {
    RowDecodeTask *self = (RowDecodeTask *)task;
    sample_free(self->sample);
    free_columns(&self->columns);
    free_row(&self->row);
}

static void submit_row_task(CellCache *cells, CellRow *row) {
    RowDecodeTask *task = NEW(RowDecodeTask);
    *task = (RowDecodeTask){.task = {.run = decode_row,
                                     .apply = copy_decoded_row,
                                     .free = free_row_task,
                                     .is_large = true},
                            .cells = cells,
                            .target = row,
                            .sample = sample_new(cells->sample->run),
                            .columns.has_multiple_steps = cells->columns.has_multiple_steps};
    sample_seek(task->sample, row->number);
    for (size_t i = 0; i < cells->columns.ordered.count; i++)
        copy_column(&task->columns, cells->columns.ordered.items[i]);
    row->pending = &task->task;
    background_submit(cells->queue, &task->task);
}

static void cancel_row_task(CellRow *row) {
    background_cancel(row->pending);
    row->pending = nullptr;
}

CellCache *cell_cache_new(BackgroundQueue *queue, bool has_multiple_steps) {
    CellCache *cells = NEW(CellCache);
    cells->queue = queue;
    cells->sample = sample_new(background_get_job(queue));
    GridColumnSet *columns = &cells->columns;
    columns->has_multiple_steps = has_multiple_steps;
    if (has_multiple_steps)
        get_or_add_column(columns, COLUMN_STEP, S("pcollection"), S("PCollection"));
    get_or_add_column(columns, COLUMN_EVENT_TIME, S("event_time"), S("event time"));
    get_or_add_column(columns, COLUMN_WINDOW, S("windows[0].start"), S("window"));
    get_or_add_column(columns, COLUMN_PANE, S("pane.timing"), S("pane"));
    get_or_add_column(columns, COLUMN_SAMPLED, S("sampled_at"), S("sampled"));
    return cells;
}

void cell_cache_free(CellCache *cells) {
    if (!cells)
        return;
    for (size_t i = 0; i < CACHED_ROW_COUNT; i++)
        free_row(&cells->rows[i]);
    sample_free(cells->sample);
    free_columns(&cells->columns);
    free(cells);
}

bool cell_cache_request_row(CellCache *cells, size_t index, SampleNumber number) {
    CellRow *row = &cells->rows[index % CACHED_ROW_COUNT];
    if (row->number == number && (row->is_filled || row->pending))
        return false;
    cancel_row_task(row);
    Sample *sample = cells->sample;
    sample_seek(sample, number);
    row->number = number;
    row->failed = sample->failed;
    row->text.size = row->cells.count = 0;
    if (cells->columns.has_multiple_steps) {
        append_short_pcollection(&row->text, loaded_job_get_graph(sample->run),
                                 sample->pcollection);
        end_cell(row, cells->columns.ordered.items[0], (GridCell){.style = STYLE_NAME});
    }
    row->is_filled = !is_large_sample(sample);
    if (row->is_filled)
        fill_element_cells(&cells->columns, row, sample);
    else
        submit_row_task(cells, row);
    return true;
}

void cell_cache_cancel_hidden_rows(CellCache *cells, size_t start, size_t end) {
    for (size_t index = end; index < start + CACHED_ROW_COUNT; index++)
        cancel_row_task(&cells->rows[index % CACHED_ROW_COUNT]);
}

const CellRow *cell_cache_find_row(const CellCache *cells, size_t index, SampleNumber number) {
    const CellRow *row = &cells->rows[index % CACHED_ROW_COUNT];
    return row->is_filled && row->number == number ? row : nullptr;
}

const GridCell *find_cell(const CellRow *row, const GridColumn *column) {
    for (size_t i = 0; i < row->cells.count; i++)
        if (row->cells.items[i].column == column)
            return &row->cells.items[i];
    return nullptr;
}

Slice get_cell_text(const CellRow *row, const GridCell *cell) {
    return slice_limit(slice_skip(buffer_view(&row->text), cell->start), cell->size);
}
