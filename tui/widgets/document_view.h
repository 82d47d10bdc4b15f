// The ncurses renderer of a Document: cursor, scrolling, folding and search. Only the lines
// around the cursor are wrapped, so a key takes no longer in a large document than in a small one.
#pragma once

#include "base/hash_map.h"
#include "report/document/render.h"
#include "tui/widgets/cursor.h"

// One screen row of a line. `start` and `end` are offsets into Document.text.
typedef struct {
    size_t line, start, end;
} DocumentRow;

typedef struct {
    size_t line, offset; // `offset` is into the line's text
} DocumentPosition;

// Zero-initialized: empty.
typedef struct {
    Document document;
    bool hides_cursor;
    Buffer search;
    ListCursor cursor;   // in `rows`; row 0 is selected only at the start of the document
    bool is_placeholder; // a search waits for the document that replaces this one

    HashMap folds;             // the user's choices by line key; the value is not nullptr if folded
    Action fold_all_action;    // applies to the lines that are not in `folds`; may be ACTION_NONE
    uint64_t pending_key;      // of the line to select once it is added
    size_t checked_line_count; // lines that do not have `pending_key`
    VEC(DocumentRow) rows;     // a window of the document
    DocumentPosition window_start, window_end;

    bool is_searching; // document_view_continue_search has more text to search
    int search_step;
    size_t searched_bytes;
} DocumentView;

// Empties the document and returns it for rebuilding. Keyed lines keep their folds and the cursor.
Document *document_view_clear(DocumentView *view);
// Exchanges the document with `other`. Keeps the folds, and the cursor's position rather than its
// key.
void document_view_swap_document(DocumentView *view, Document *other);
// As document_view_clear, for a line that stands in for a document that is being built.
Document *document_view_begin_placeholder(DocumentView *view, uint64_t cursor_key);
// Returns the key of the line that the next document should select, or 0.
uint64_t document_view_get_cursor_key(DocumentView *view);
// Also undoes "fold all" and "unfold all".
void document_view_reset_cursor(DocumentView *view);
void document_view_free(DocumentView *view);

// Drawing calls it too. Returns whether the width changed.
bool document_view_set_width(DocumentView *view, int width);
void document_view_draw(DocumentView *view, Rect area, bool is_focused);
// Handles movement, folding and moving between matches. Returns false for any other action.
bool document_view_handle_action(DocumentView *view, Action action);
bool document_view_handle_click(DocumentView *view, int x, int y);
// Unfolds the line's ancestors.
void document_view_select_line(DocumentView *view, size_t line);
// Selects `line` on the row of the screen where the cursor is.
void document_view_follow_line(DocumentView *view, size_t line);
// Returns nullptr if the document is empty.
const DocumentLine *document_view_get_selected_line(DocumentView *view);
// Includes the summary only if the line is folded.
Slice document_view_get_line_text(const DocumentView *view, const DocumentLine *line);

// These return false once it is known that nothing matches. A long search sets `is_searching`.
// Highlights `text` and selects its first match from the cursor on.
bool document_view_search(DocumentView *view, Slice text);
// `step` is 1 for the next match, -1 for the previous one, and 0 to include the cursor's row.
bool document_view_select_match(DocumentView *view, int step);
bool document_view_continue_search(DocumentView *view);
