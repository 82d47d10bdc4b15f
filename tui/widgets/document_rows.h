// Internal to DocumentView: its folds, and the window of wrapped rows around the cursor. No
// function here takes longer on a large document than on a small one.
#pragma once

#include "base/limits.h"
#include "tui/widgets/document_view.h"

bool is_line_folded(const DocumentView *view, size_t line);
// The caller must then move the cursor, which wraps the rows again.
void set_line_folded(DocumentView *view, size_t line, bool is_folded);
int get_row_indent(const DocumentView *view, const DocumentLine *line, bool is_first_row);

// Empties the window. The cursor keeps its distance from the window's start.
void discard_rows(DocumentView *view);
// Extends or moves the window until it has two pages on each side of the cursor, where they exist.
void wrap_rows_around_cursor(DocumentView *view);
DocumentPosition get_row_position(const DocumentView *view, size_t row);

typedef enum {
    SCROLL_IF_HIDDEN,
    SCROLL_WITH_CURSOR, // the cursor stays on the same row of the screen
} ScrollMode;

// Selects the row that shows `target`, or the folded ancestor that hides it.
void move_cursor_to(DocumentView *view, DocumentPosition target, ScrollMode mode);
// Unfolds the ancestors of `target`, and selects its row.
void reveal_position(DocumentView *view, DocumentPosition target);
