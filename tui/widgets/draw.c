#include "tui/widgets/draw.h"

#include <curses.h>
#include <stdarg.h>

Rect rect_split_top(Rect *rect, int height) {
    Rect top = *rect;
    top.height = MAX_OF(MIN_OF(height, rect->height), 0);
    rect->y += top.height;
    rect->joins_left |= rect->x > 0 && top.height > 0;
    rect->height -= top.height;
    return top;
}

Rect rect_split_bottom(Rect *rect, int height) {
    Rect bottom = *rect;
    *rect = rect_split_top(&bottom, bottom.height - height);
    return bottom;
}

Rect rect_split_left(Rect *rect, int width) {
    Rect left = *rect;
    left.width = MAX_OF(MIN_OF(width, rect->width - 1), 0);
    for (int row = 0; row < rect->height; row++) {
        RowWriter writer = {
            .x = left.x + left.width, .y = rect->y + row, .end = rect->x + rect->width};
        row_write_string(&writer, STYLE_RULE, row ? SYMBOL("│", "|") : SYMBOL("┬", "+"));
    }
    rect->x += left.width + 1;
    rect->width -= left.width + 1;
    rect->joins_left = false;
    return left;
}

bool rect_contains(Rect rect, int x, int y) {
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

int measure_text_width(Slice text, int max_width) {
    return (int)measure_width(text, (size_t)MAX_OF(max_width, 0), get_locale_safe_flags());
}

size_t find_smart_case(Slice text, Slice needle) {
    for (size_t i = 0; i < needle.size; i++)
        if (is_upper(needle.data[i]))
            return slice_find(text, needle);
    return needle.size ? slice_find_nocase(text, needle) : SLICE_NOT_FOUND;
}

RowWriter make_row_writer(Rect rect, int row, bool selected) {
    if (row < 0 || row >= rect.height || rect.width < 2)
        return (RowWriter){};
    RowWriter writer = {
        .x = rect.x, .y = rect.y + row, .end = rect.x + rect.width, .selected = selected};
    if (selected)
        row_repeat_symbol(&writer, STYLE_PLAIN, " ", rect.width);
    writer.x = rect.x + 1;
    writer.end--;
    return writer;
}

// Draws `text` up to column `end`. Returns false if it was truncated.
static bool put_text(RowWriter *writer, Style style, Slice text, int end) {
    theme_apply_style(style, writer->selected);
    move(writer->y, writer->x);
    SafeFlags flags = get_locale_safe_flags();
    while (text.size) {
        int plain = 0;
        while ((size_t)plain < text.size && writer->x + plain < end && text.data[plain] >= ' ' &&
               text.data[plain] <= '~')
            plain++;
        if (plain) {
            addnstr(text.data, plain);
            writer->x += plain;
            text = slice_skip(text, (size_t)plain);
            continue;
        }
        SafeGlyph glyph = consume_glyph(&text, flags);
        if (writer->x + glyph.columns > end)
            return false;
        addnstr(glyph.text, glyph.size);
        writer->x += glyph.columns;
    }
    return true;
}

void row_write_text(RowWriter *writer, Style style, Slice text) {
    int free_width = row_get_free_width(writer);
    if (free_width == 0)
        return;
    bool is_truncated = measure_text_width(text, free_width + 1) > free_width;
    int end = writer->end - is_truncated;
    for (bool fits = true; fits && text.size;) {
        size_t in_view = 8 * (size_t)free_width + writer->highlight.size;
        size_t match = find_smart_case(slice_limit(text, in_view), writer->highlight);
        fits = put_text(writer, style, slice_limit(text, match), end);
        text = slice_skip(text, match);
        fits =
            fits && put_text(writer, STYLE_MATCH, slice_limit(text, writer->highlight.size), end);
        text = slice_skip(text, writer->highlight.size);
    }
    if (is_truncated) {
        put_text(writer, style, make_slice(SYMBOL("…", "~")), writer->end);
        writer->x = writer->end;
    }
}

void row_write_string(RowWriter *writer, Style style, const char *text) {
    row_write_text(writer, style, make_slice(text));
}

void row_write_format(RowWriter *writer, Style style, const char *format, ...) {
    char text[2048]; // longer than any row
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    row_write_string(writer, style, text);
}

void row_write_cell(RowWriter *writer, Style style, Slice text, int width) {
    RowWriter cell = *writer;
    cell.end = MIN_OF(writer->end, writer->x + width);
    row_write_text(&cell, style, text);
    writer->x += MAX_OF(width, 0);
}

void row_write_cell_right(RowWriter *writer, Style style, Slice text, int width) {
    int used = measure_text_width(text, width);
    writer->x += MAX_OF(width - used, 0);
    row_write_cell(writer, style, text, used);
}

void row_write_at_end(RowWriter *writer, Style style, Slice text) {
    int width = measure_text_width(text, row_get_free_width(writer) + 1);
    if (width == 0 || width > row_get_free_width(writer))
        return;
    RowWriter at_end = *writer;
    at_end.x = writer->end - width;
    row_write_text(&at_end, style, text);
    writer->end -= width + 2;
}

void row_repeat_symbol(RowWriter *writer, Style style, const char *symbol, int count) {
    count = MIN_OF(count, row_get_free_width(writer));
    wchar_t wide[2] = {};
    if (count <= 0 || mbtowc(wide, symbol, strlen(symbol)) <= 0)
        return;
    theme_apply_style(style, writer->selected);
    attr_t attributes;
    short pair;
    attr_get(&attributes, &pair, nullptr);
    cchar_t cell;
    setcchar(&cell, wide, attributes, pair, nullptr);
    mvhline_set(writer->y, writer->x, &cell, count);
    writer->x += count;
}

Rect draw_pane(Rect rect, bool focused, Slice title, Slice note) {
    Rect top = rect_split_top(&rect, 1);
    if (top.height == 0)
        return rect;
    RowWriter writer = {.x = top.x, .y = top.y, .end = top.x + top.width};
    row_repeat_symbol(&writer, STYLE_RULE, SYMBOL("─", "-"), top.width);
    RowWriter joint = {.x = top.x - 1, .y = top.y, .end = top.x};
    if (top.joins_left)
        row_write_string(&joint, STYLE_RULE, SYMBOL("├", "+"));
    writer = make_row_writer(top, 0, false);
    writer.end--;
    row_write_format(&writer, focused ? STYLE_ACCENT : STYLE_STRONG, " %.*s", SLICE_ARG(title));
    if (note.size && row_get_free_width(&writer) > 4)
        row_write_format(&writer, STYLE_FAINT, "  %.*s", SLICE_ARG(note));
    writer.end++;
    row_write_string(&writer, STYLE_PLAIN, " ");
    return rect;
}

Rect screen_begin_frame() {
    theme_apply_style(STYLE_PLAIN, false);
    erase();
    return (Rect){.width = COLS, .height = LINES};
}

void screen_set_cursor(const RowWriter *writer) {
    curs_set(writer != nullptr);
    // A hidden cursor need not be repositioned after each change, which saves output.
    leaveok(stdscr, writer == nullptr);
    if (writer)
        move(writer->y, writer->x);
}
