#include "tui/widgets/document_rows.h"

// Looks for `pending_key` in the lines that were added since the last call.
static void select_pending_line(DocumentView *view) {
    for (; view->pending_key && view->checked_line_count < view->document.lines.count;
         view->checked_line_count++)
        if (view->document.lines.items[view->checked_line_count].options.key == view->pending_key)
            document_view_follow_line(view, view->checked_line_count);
}

const DocumentLine *document_view_get_selected_line(DocumentView *view) {
    select_pending_line(view);
    wrap_rows_around_cursor(view);
    return view->rows.count ? &view->document.lines.items[view->rows.items[view->cursor.row].line]
                            : nullptr;
}

uint64_t document_view_get_cursor_key(DocumentView *view) {
    if (view->is_placeholder)
        return view->pending_key;
    const DocumentLine *selected = document_view_get_selected_line(view);
    // A cursor on the first row stays there, whichever line that becomes.
    return selected && view->cursor.row ? selected->options.key : 0;
}

static void reset_document_state(DocumentView *view, uint64_t pending_key) {
    view->document.is_interactive = true;
    view->is_placeholder = false;
    view->pending_key = pending_key;
    view->checked_line_count = view->searched_bytes = 0;
    discard_rows(view);
}

Document *document_view_clear(DocumentView *view) {
    reset_document_state(view, document_view_get_cursor_key(view));
    document_clear(&view->document);
    return &view->document;
}

Document *document_view_begin_placeholder(DocumentView *view, uint64_t cursor_key) {
    document_view_clear(view);
    view->pending_key = cursor_key;
    view->is_placeholder = true;
    view->cursor.row = view->cursor.top = 0;
    view->window_start = (DocumentPosition){};
    return &view->document;
}

void document_view_swap_document(DocumentView *view, Document *other) {
    Document previous = view->document;
    view->document = *other;
    view->document.width = previous.width;
    *other = previous;
    reset_document_state(view, 0);
}

void document_view_free(DocumentView *view) {
    document_free(&view->document);
    buffer_free(&view->search);
    VEC_FREE(view->rows);
    map_free(&view->folds);
}

void document_view_reset_cursor(DocumentView *view) {
    view->cursor.row = view->cursor.top = 0;
    view->window_start = (DocumentPosition){};
    view->pending_key = 0;
    view->fold_all_action = ACTION_NONE;
    view->is_searching = false;
    discard_rows(view);
}

bool document_view_set_width(DocumentView *view, int width) {
    if (width == view->document.width)
        return false;
    bool has_selection = document_view_get_selected_line(view);
    view->document.width = width;
    if (has_selection)
        move_cursor_to(view, get_row_position(view, view->cursor.row), SCROLL_WITH_CURSOR);
    return true;
}

static void draw_row(const DocumentView *view, const DocumentRow *row, RowWriter writer) {
    const DocumentLine *line = &view->document.lines.items[row->line];
    bool is_first_row = row->start == line->start;
    writer.x += get_row_indent(view, line, is_first_row);
    if (is_first_row && line->options.is_foldable && writer.x >= 2) {
        RowWriter marker = writer;
        marker.x -= 2;
        row_write_string(&marker, STYLE_FAINT,
                         is_line_folded(view, row->line) ? SYMBOL_FOLDED : SYMBOL_UNFOLDED);
    }
    writer.highlight = buffer_view(&view->search);
    size_t end = row->end;
    if (end > row->start && view->document.text.data[end - 1] == ' ')
        end--; // the space at a line break may exceed the width
    size_t last_run =
        line == &VEC_LAST(view->document.lines) ? view->document.runs.count : line[1].first_run;
    for (size_t i = line->first_run; i < last_run; i++) {
        const StyleRun *run = &view->document.runs.items[i];
        size_t from = MAX_OF(run->start, row->start);
        size_t to = MIN_OF(i + 1 < last_run ? run[1].start : end, end);
        if (from < to)
            row_write_text(&writer, run->style,
                           (Slice){view->document.text.data + from, to - from});
    }
}

void document_view_draw(DocumentView *view, Rect area, bool is_focused) {
    ListCursor *cursor = &view->cursor;
    cursor->area = area;
    document_view_set_width(view, area.width);
    document_view_get_selected_line(view);
    size_t height = (size_t)area.height;
    if (view->hides_cursor)
        cursor->top = cursor->row;
    size_t end = cursor_scroll_into_view(cursor, area, view->rows.count);
    for (size_t row = cursor->top; row < end; row++)
        draw_row(view, &view->rows.items[row],
                 make_row_writer(area, (int)(row - cursor->top),
                                 is_focused && !view->hides_cursor && row == cursor->row));
    for (int below = 0; below < 2 && height > 1; below++) {
        RowWriter margin = make_row_writer(area, below ? area.height - 1 : 0, false);
        margin.x = margin.end++;
        if (below ? end < view->rows.count : cursor->top > 0)
            row_write_string(&margin, STYLE_FAINT, below ? SYMBOL("↓", "v") : SYMBOL("↑", "^"));
    }
}

void document_view_select_line(DocumentView *view, size_t line) {
    view->pending_key = 0;
    reveal_position(view, (DocumentPosition){line, 0});
}

void document_view_follow_line(DocumentView *view, size_t line) {
    view->pending_key = 0;
    move_cursor_to(view, (DocumentPosition){line, 0}, SCROLL_WITH_CURSOR);
}

static void apply_fold_action(DocumentView *view, size_t index, Action action) {
    const DocumentLine *line = &view->document.lines.items[index];
    bool is_open = line->options.is_foldable && !is_line_folded(view, index);
    if (action == ACTION_FOLD_ALL || action == ACTION_UNFOLD_ALL) {
        map_free(&view->folds);
        view->fold_all_action = action;
    } else if (action == ACTION_LEFT && !is_open) {
        index = line->parent;
    } else if (line->options.is_foldable) {
        set_line_folded(view, index, action != ACTION_RIGHT && is_open);
    } else {
        return;
    }
    view->is_searching = false;
    move_cursor_to(view, (DocumentPosition){index, 0}, SCROLL_IF_HIDDEN);
}

bool document_view_handle_action(DocumentView *view, Action action) {
    const DocumentLine *selected = document_view_get_selected_line(view);
    switch (action) {
    case ACTION_LEFT:
    case ACTION_RIGHT:
    case ACTION_OPEN:
    case ACTION_FOLD:
    case ACTION_FOLD_ALL:
    case ACTION_UNFOLD_ALL:
        if (selected)
            apply_fold_action(view, (size_t)(selected - view->document.lines.items), action);
        return true;
    case ACTION_NEXT_MATCH:
    case ACTION_PREVIOUS_MATCH:
        document_view_select_match(view, action == ACTION_NEXT_MATCH ? 1 : -1);
        return true;
    default:
        break;
    }
    if (selected && action == ACTION_FIRST)
        move_cursor_to(view, (DocumentPosition){}, SCROLL_IF_HIDDEN);
    else if (selected && action == ACTION_LAST)
        move_cursor_to(view, (DocumentPosition){view->document.lines.count - 1, SIZE_MAX},
                       SCROLL_IF_HIDDEN);
    if (view->hides_cursor && action >= ACTION_DOWN && action <= ACTION_LAST)
        view->cursor.row =
            MIN_OF(view->cursor.row,
                   view->rows.count - MIN_OF(view->rows.count, (size_t)view->cursor.area.height));
    if (!cursor_move(&view->cursor, action, view->rows.count))
        return false;
    view->is_searching = false;
    const DocumentRow *row = selected ? &view->rows.items[view->cursor.row] : nullptr;
    if (row && row->start == row->end && !view->hides_cursor && action <= ACTION_UP)
        cursor_move(&view->cursor, action, view->rows.count); // over a blank line
    return true;
}

bool document_view_handle_click(DocumentView *view, int x, int y) {
    return !view->hides_cursor && cursor_handle_click(&view->cursor, x, y, view->rows.count);
}
