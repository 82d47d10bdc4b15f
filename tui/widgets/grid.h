// Samples as a table, with a cursor on a row and a column.
#pragma once

#include "query/rows.h"
#include "tui/widgets/cells.h"
#include "tui/widgets/cursor.h"

// The zero value is an empty grid.
typedef struct {
    const PCollection *pcollection; // nullptr for all
    BackgroundQueue *queue;
    Query *query; // may be nullptr
    RowList *rows;
    CellCache *cells;
    ListCursor cursor;
    const GridColumn *column;        // under the cursor; nullptr for the first
    size_t first_column, end_column; // visible range; the last column may be truncated
    const GridColumn *sorted_by;
    bool descending;
    bool is_newest_first; // the order without `sorted_by`; else that of loading
    size_t limit;
    bool is_unfinished; // the last draw deferred decoding of some rows

    // When rows are reordered the cursor follows its sample, unless it is on the first row.
    uint64_t reorderings;
    SampleNumber selected;
} Grid;

// Takes ownership of `query`, which may be nullptr. A `limit` of 0 is unlimited; any other
// is for a preview, which has no query.
void grid_set_query(Grid *grid, BackgroundQueue *queue, const PCollection *pcollection,
                    Query *query, size_t limit);
// Rebuilds the columns if loading has changed whether all samples belong to one PCollection, which
// gets a column per field. Keeps the rows and the cursor.
void grid_update_columns(Grid *grid);
// Lists the newest samples first once the job turns out to load its files out of order.
void grid_update_order(Grid *grid);
void grid_free(Grid *grid);

size_t grid_get_row_count(const Grid *grid);
bool grid_is_busy(const Grid *grid);
// Returns false if the grid has no rows.
bool grid_get_selection(Grid *grid, SampleNumber *number);
const GridColumn *grid_get_current_column(const Grid *grid);

typedef struct {
    bool has_cursor;
    Slice highlight;
    const HashMap *marks; // the value is non-null for a marked SampleNumber
} GridDrawOptions;

void grid_draw(Grid *grid, Rect area, GridDrawOptions options);
// Handles movement and sorting. Returns false for any other action.
bool grid_handle_action(Grid *grid, Action action);
bool grid_handle_click(Grid *grid, int x, int y);
