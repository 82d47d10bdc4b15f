#include "tui/widgets/cursor.h"

static void scroll_rows(ListCursor *cursor, size_t rows, bool down) {
    cursor->row = down ? cursor->row + rows : cursor->row - MIN_OF(rows, cursor->row);
    cursor->top = down ? cursor->top + rows : cursor->top - MIN_OF(rows, cursor->top);
}

bool cursor_move(ListCursor *cursor, Action action, size_t count) {
    size_t page = (size_t)MAX_OF(cursor->area.height, 2);
    switch (action) {
    case ACTION_DOWN:
        cursor->row++;
        break;
    case ACTION_UP:
        cursor->row -= cursor->row > 0;
        break;
    case ACTION_HALF_PAGE_DOWN:
    case ACTION_HALF_PAGE_UP:
        scroll_rows(cursor, page / 2, action == ACTION_HALF_PAGE_DOWN);
        break;
    case ACTION_PAGE_DOWN:
    case ACTION_PAGE_UP:
        scroll_rows(cursor, page - 1, action == ACTION_PAGE_DOWN);
        break;
    case ACTION_FIRST:
        cursor->row = 0;
        break;
    case ACTION_LAST:
        cursor->row = count;
        break;
    default:
        return false;
    }
    cursor->row = MIN_OF(cursor->row, count - (count > 0));
    return true;
}

size_t cursor_scroll_into_view(ListCursor *cursor, Rect area, size_t count) {
    size_t height = (size_t)MAX_OF(area.height, 1);
    cursor->area = area;
    cursor->row = MIN_OF(cursor->row, count - (count > 0));
    cursor->top = MIN_OF(cursor->top, MIN_OF(cursor->row, count - MIN_OF(count, height)));
    if (cursor->row >= cursor->top + height)
        cursor->top = cursor->row + 1 - height;
    return MIN_OF(cursor->top + height, count);
}

void cursor_follow_row(ListCursor *cursor, size_t row) {
    size_t above = cursor->row - MIN_OF(cursor->top, cursor->row);
    cursor->top = row - MIN_OF(above, row);
    cursor->row = row;
}

bool cursor_handle_click(ListCursor *cursor, int x, int y, size_t count) {
    size_t row = cursor->top + (size_t)(y - cursor->area.y);
    if (!rect_contains(cursor->area, x, y) || row >= count)
        return false;
    cursor->row = row;
    return true;
}

RowWriter cursor_make_row_writer(const ListCursor *cursor, size_t row, bool focused) {
    RowWriter writer =
        make_row_writer(cursor->area, (int)(row - cursor->top), focused && row == cursor->row);
    if (!focused && row == cursor->row && writer.end) {
        writer.x--;
        row_write_string(&writer, STYLE_ACCENT, SYMBOL("▌", ">"));
    }
    return writer;
}

bool find_row(size_t *row, size_t count, int step, bool (*matches)(const void *list, size_t row),
              const void *list) {
    for (size_t i = 0; i < count; i++) {
        size_t at = (step < 0 ? *row + count - 1 - i : *row + (size_t)step + i) % count;
        if (matches(list, at)) {
            *row = at;
            return true;
        }
    }
    return false;
}
