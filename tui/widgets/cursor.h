// The selected row and scroll position of a list. The zero value selects the first row.
#pragma once

#include "tui/bindings/keys.h"
#include "tui/widgets/draw.h"

typedef struct {
    size_t row, top;
    Rect area; // as last drawn
} ListCursor;

// Returns false if `action` is not a vertical movement.
bool cursor_move(ListCursor *cursor, Action action, size_t count);
// Call before drawing. Scrolls the selected row into view and returns the end of the visible range.
size_t cursor_scroll_into_view(ListCursor *cursor, Rect area, size_t count);
// Selects `row`, the new index of the selected item, and keeps its screen position.
void cursor_follow_row(ListCursor *cursor, size_t row);
// Returns false if there is no row at (`x`, `y`).
bool cursor_handle_click(ListCursor *cursor, int x, int y, size_t count);
// Returns a writer for the visible `row`. The selected row is highlighted if `focused`, else marked
// in the margin.
RowWriter cursor_make_row_writer(const ListCursor *cursor, size_t row, bool focused);

// Sets `*row` to the nearest match, starting `step` rows away (-1, 0 or 1) and wrapping around.
// Returns false if there is none.
bool find_row(size_t *row, size_t count, int step, bool (*matches)(const void *list, size_t row),
              const void *list);
