#include "tui/widgets/document_rows.h"

#include "base/hash.h"

constexpr int DEFAULT_WIDTH = 80; // for key presses before the first draw
constexpr size_t MIN_ROWS_BEFORE_CURSOR = 256;
// A row also ends at each multiple of this offset, so that wrapping can start inside a long line.
constexpr size_t BLOCK_BYTES = 32 * KIB;

static uint64_t get_fold_key(const DocumentView *view, size_t line) {
    uint64_t key = view->document.lines.items[line].options.key;
    return key ? key : hash_number(line, 0);
}

bool is_line_folded(const DocumentView *view, size_t line) {
    const LineOptions *options = &view->document.lines.items[line].options;
    if (!options->is_foldable)
        return false;
    uint64_t key = get_fold_key(view, line);
    size_t entry = map_find(&view->folds, AS_MAP_KEY(key));
    if (entry != MAP_ABSENT)
        return view->folds.entries.items[entry].value != nullptr;
    return view->fold_all_action ? view->fold_all_action == ACTION_FOLD_ALL : options->is_folded;
}

void set_line_folded(DocumentView *view, size_t line, bool is_folded) {
    uint64_t key = get_fold_key(view, line);
    if (is_line_folded(view, line) != is_folded)
        map_put(&view->folds, AS_MAP_KEY(key), is_folded ? view : nullptr);
}

static bool has_parent(const DocumentView *view, size_t line) {
    return view->document.lines.items[line].parent != line;
}

// Returns the outermost folded ancestor of `line`, or `line` if it is not hidden.
static size_t find_visible_line(const DocumentView *view, size_t line) {
    size_t visible = line;
    while (has_parent(view, line))
        if (is_line_folded(view, line = view->document.lines.items[line].parent))
            visible = line;
    return visible;
}

Slice document_view_get_line_text(const DocumentView *view, const DocumentLine *line) {
    size_t index = (size_t)(line - view->document.lines.items);
    return document_get_line_text(&view->document, line, is_line_folded(view, index));
}

// The indent is capped at half the width, so that deep trees stay readable.
int get_row_indent(const DocumentView *view, const DocumentLine *line, bool is_first_row) {
    int indent = 2 * (int)line->options.depth + (view->document.has_folds ? 2 : 0);
    return MIN_OF(indent + (is_first_row ? 0 : line->hanging_indent), view->document.width / 2);
}

static bool is_single_row(const DocumentView *view, size_t index) {
    const DocumentLine *line = &view->document.lines.items[index];
    return line->options.is_clipped || (line->summary_start && is_line_folded(view, index));
}

// Returns the offset of the character in which block number `block` of `text` starts.
static size_t get_block_offset(Slice text, size_t block) {
    size_t offset = MIN_OF(block * BLOCK_BYTES, text.size);
    for (int i = 0; i < 3 && offset && offset < text.size && (text.data[offset] & 0xc0) == 0x80;
         i++)
        offset--;
    return offset;
}

// Returns the start of the block that shows `position`, which may be hidden or out of range.
static DocumentPosition find_block_start(const DocumentView *view, DocumentPosition position) {
    size_t line = find_visible_line(view, MIN_OF(position.line, view->document.lines.count - 1));
    Slice text = document_view_get_line_text(view, &view->document.lines.items[line]);
    if (is_single_row(view, line) || text.size == 0)
        return (DocumentPosition){line, 0};
    size_t offset = line == position.line ? MIN_OF(position.offset, text.size - 1) : 0;
    return (DocumentPosition){line, get_block_offset(text, offset / BLOCK_BYTES)};
}

// Returns the row that starts at `position`, and advances `position` to the next row.
static DocumentRow consume_row(const DocumentView *view, DocumentPosition *position) {
    size_t index = position->line, offset = position->offset;
    const DocumentLine *line = &view->document.lines.items[index];
    Slice text = document_view_get_line_text(view, line);
    size_t end = text.size;
    if (!is_single_row(view, index)) {
        end = get_block_offset(text, offset / BLOCK_BYTES + 1);
        if (end <= offset)
            end = get_block_offset(text, offset / BLOCK_BYTES + 2);
        int width = (view->document.width ? view->document.width : DEFAULT_WIDTH) - 2 -
                    get_row_indent(view, line, offset == 0);
        end = offset + find_line_break(slice_skip(slice_limit(text, end), offset), width,
                                       get_locale_safe_flags());
    }
    if (end < text.size)
        position->offset = end;
    else if (is_line_folded(view, index))
        *position = (DocumentPosition){document_skip_children(&view->document, index), 0};
    else
        *position = (DocumentPosition){index + 1, 0};
    return (DocumentRow){index, line->start + offset, line->start + end};
}

static bool is_before(DocumentPosition left, DocumentPosition right) {
    return left.line != right.line ? left.line < right.line : left.offset < right.offset;
}

static bool is_document_start(DocumentPosition position) {
    return position.line == 0 && position.offset == 0;
}

// Wraps one more row. Returns false at the end of the document.
static bool add_row(DocumentView *view) {
    if (view->rows.count == 0 && view->document.lines.count)
        view->window_end = view->window_start = find_block_start(view, view->window_start);
    if (view->window_end.line >= view->document.lines.count)
        return false;
    DocumentRow row = consume_row(view, &view->window_end);
    VEC_PUSH(view->rows, row);
    return true;
}

void discard_rows(DocumentView *view) {
    view->rows.count = 0;
}

DocumentPosition get_row_position(const DocumentView *view, size_t row) {
    const DocumentRow *found = &view->rows.items[row];
    return (DocumentPosition){found->line,
                              found->start - view->document.lines.items[found->line].start};
}

static size_t count_margin_rows(const DocumentView *view) {
    return 2 * (size_t)view->cursor.area.height + 4;
}

static DocumentPosition find_window_start(const DocumentView *view, DocumentPosition target) {
    DocumentPosition start = find_block_start(view, target);
    size_t min_row_count = MIN_ROWS_BEFORE_CURSOR + count_margin_rows(view);
    for (size_t row_count = 0; row_count < min_row_count && !is_document_start(start);) {
        DocumentPosition end = start;
        start = find_block_start(view, end.offset ? (DocumentPosition){end.line, end.offset - 1}
                                                  : (DocumentPosition){end.line - 1, SIZE_MAX});
        for (DocumentPosition position = start; is_before(position, end); row_count++)
            consume_row(view, &position);
    }
    return start;
}

// Returns the last row that starts at or before `position`, or the window's first row.
static size_t find_position_row(DocumentView *view, DocumentPosition position) {
    size_t row = 0;
    while ((row + 1 < view->rows.count || add_row(view)) &&
           !is_before(position, get_row_position(view, row + 1)))
        row++;
    return row;
}

void move_cursor_to(DocumentView *view, DocumentPosition target, ScrollMode mode) {
    ListCursor *cursor = &view->cursor;
    DocumentPosition top =
        cursor->top < view->rows.count ? get_row_position(view, cursor->top) : view->window_start;
    view->window_start = find_window_start(view, target);
    discard_rows(view);
    add_row(view);
    if (mode == SCROLL_WITH_CURSOR) {
        cursor_follow_row(cursor, find_position_row(view, target));
        return;
    }
    cursor->row = find_position_row(view, target);
    cursor->top = find_position_row(view, is_before(top, target) ? top : target);
}

void reveal_position(DocumentView *view, DocumentPosition target) {
    for (size_t line = target.line; has_parent(view, line);)
        set_line_folded(view, line = view->document.lines.items[line].parent, false);
    move_cursor_to(view, target, SCROLL_IF_HIDDEN);
}

static void wrap_rows_after_cursor(DocumentView *view) {
    while (view->rows.count <= view->cursor.row + count_margin_rows(view) && add_row(view))
        continue;
}

void wrap_rows_around_cursor(DocumentView *view) {
    wrap_rows_after_cursor(view);
    if (view->rows.count == 0)
        return;
    view->cursor.row = MIN_OF(view->cursor.row, view->rows.count - 1);
    if (view->cursor.row >= count_margin_rows(view) || is_document_start(view->window_start))
        return;
    move_cursor_to(view, get_row_position(view, view->cursor.row), SCROLL_WITH_CURSOR);
    wrap_rows_after_cursor(view);
}
