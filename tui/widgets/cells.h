// The cell cache of a sample table. Rows are decoded, and columns discovered, as they become
// visible. Large elements are decoded on a worker.
#pragma once

#include "tui/background/queue.h"
#include "tui/widgets/draw.h"

// In display order.
typedef enum {
    COLUMN_STEP,
    COLUMN_FIELD,
    COLUMN_EVENT_TIME,
    COLUMN_WINDOW,
    COLUMN_PANE,
    COLUMN_SAMPLED,
} GridColumnKind;

typedef struct {
    GridColumnKind kind;
    Slice path, title;
    int width; // maximum cell width so far
    bool has_numbers;
} GridColumn;

typedef struct {
    const GridColumn *column;
    size_t start, size;
    Style style;
    bool is_number;
    bool spans; // covers the columns into which other rows split this value
} GridCell;

typedef struct {
    bool is_filled, failed, late;
    SampleNumber number;
    BackgroundTask *pending; // decodes sample `number`; may be nullptr
    Buffer text;
    VEC(GridCell) cells;
} CellRow;

#define CACHED_ROW_COUNT 512 // more than the height of any screen

typedef struct {
    bool has_multiple_steps; // if set, the value is a single column
    VEC(GridColumn *) ordered;
    HashMap by_path;
    Arena arena;
} GridColumnSet;

typedef struct {
    BackgroundQueue *queue;
    Sample *sample;
    GridColumnSet columns;
    CellRow rows[CACHED_ROW_COUNT];
} CellCache;

CellCache *cell_cache_new(BackgroundQueue *queue, bool has_multiple_steps);
void cell_cache_free(CellCache *cells);

// Returns the cached row at `index` if it holds sample `number`, else nullptr.
const CellRow *cell_cache_find_row(const CellCache *cells, size_t index, SampleNumber number);
// Decodes sample `number` into the row at `index`, or has a worker do so. Returns false if the row
// was already filled or requested.
bool cell_cache_request_row(CellCache *cells, size_t index, SampleNumber number);
// Cancels the requests for rows outside [start, end).
void cell_cache_cancel_hidden_rows(CellCache *cells, size_t start, size_t end);
// Returns nullptr if `row` has no cell in `column`.
const GridCell *find_cell(const CellRow *row, const GridColumn *column);
Slice get_cell_text(const CellRow *row, const GridCell *cell);
