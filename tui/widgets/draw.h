// Drawing primitives. All screen output passes through them, and control characters are escaped.
#pragma once

#include "base/terminal_escape.h"
#include "tui/terminal/theme.h"

typedef struct {
    int x, y, width, height;
    bool joins_left; // its top edge meets a vertical rule at a T-junction
} Rect;

// Each removes up to `height` rows from `rect` and returns them.
Rect rect_split_top(Rect *rect, int height);
Rect rect_split_bottom(Rect *rect, int height);
// Removes and returns the left `width` columns, and draws a vertical rule after them.
Rect rect_split_left(Rect *rect, int width);
bool rect_contains(Rect rect, int x, int y);

// Writes along one row, and never past `end`.
typedef struct {
    int x, y, end;
    bool selected;
    Slice highlight; // search text whose matches are highlighted
} RowWriter;

// Leaves a one-column margin on each side; a selected row is filled edge to edge. If `row` is
// outside `rect`, the writer draws nothing.
RowWriter make_row_writer(Rect rect, int row, bool selected);

static inline int row_get_free_width(const RowWriter *writer) {
    return MAX_OF(writer->end - writer->x, 0);
}

// Text that does not fit ends in an ellipsis.
void row_write_text(RowWriter *writer, Style style, Slice text);
void row_write_string(RowWriter *writer, Style style, const char *text);
PRINTF_LIKE(3) void row_write_format(RowWriter *writer, Style style, const char *format, ...);
// Advances by exactly `width` columns.
void row_write_cell(RowWriter *writer, Style style, Slice text, int width);
void row_write_cell_right(RowWriter *writer, Style style, Slice text, int width);
// Right-aligns `text` and moves `end` left past it. Draws nothing if it does not fit.
void row_write_at_end(RowWriter *writer, Style style, Slice text);
void row_repeat_symbol(RowWriter *writer, Style style, const char *symbol, int count);

// Draws a rule with `title` and `note` along the top of `rect`, and returns the area below.
Rect draw_pane(Rect rect, bool focused, Slice title, Slice note);

// Returns the display width of `text`, capped at the given maximum.
int measure_text_width(Slice text, int max_width);
// Smart-case search: case-sensitive only if `needle` contains an uppercase letter.
size_t find_smart_case(Slice text, Slice needle);

Rect screen_begin_frame();
// Shows the terminal's cursor at the writer's position; nullptr hides it.
void screen_set_cursor(const RowWriter *writer);
