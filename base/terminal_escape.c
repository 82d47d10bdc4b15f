#include "base/terminal_escape.h"

#include "base/utf8.h"

#include <stdio.h>
#include <wchar.h>

bool is_unsafe_code_point(uint32_t code_point) {
    if (code_point < 0xa0)
        return code_point < 0x20 || code_point >= 0x7f;
    return code_point == 0x61c || code_point == 0x200b || code_point == 0x200e ||
           code_point == 0x200f || (code_point >= 0x2028 && code_point <= 0x202e) ||
           (code_point >= 0x2060 && code_point <= 0x206f) || code_point == 0xfeff ||
           (code_point >= 0xfff9 && code_point <= 0xfffb);
}

static SafeGlyph format_escape(const char *prefix, int digits, uint32_t number) {
    SafeGlyph glyph;
    // A precision of 0 prints nothing for the number 0.
    int size = snprintf(glyph.text, sizeof glyph.text, "\\%s%.*x", prefix, digits, number);
    glyph.size = glyph.columns = (uint8_t)size;
    return glyph;
}

static SafeGlyph escape_code_point(uint32_t point) {
    if (point == '\n' || point == '\r' || point == '\t')
        return format_escape(point == '\n' ? "n" : point == '\r' ? "r" : "t", 0, 0);
    if (point < 0x80)
        return format_escape("x", 2, point);
    return point < 0x10000 ? format_escape("u", 4, point) : format_escape("U", 8, point);
}

SafeGlyph consume_glyph(Slice *text, SafeFlags flags) {
    if ((flags & SAFE_KEEP_LINES) && slice_starts_with(*text, S("\r\n")))
        *text = slice_skip(*text, 1);
    const char *start = text->data;
    uint32_t point;
    size_t length = utf8_decode(*text, &point);
    *text = slice_skip(*text, length ? length : 1);
    if (length == 0)
        return format_escape("x", 2, (unsigned char)*start);
    bool layout = (flags & SAFE_KEEP_LINES) && (point == '\n' || point == '\t');
    if (!layout && (is_unsafe_code_point(point) || (length > 1 && (flags & SAFE_ASCII))))
        return escape_code_point(point);
    int columns = length == 1 ? 1 : wcwidth((wchar_t)point);
    SafeGlyph glyph = {.size = (uint8_t)length, .columns = (uint8_t)(columns < 0 ? 1 : columns)};
    memcpy(glyph.text, start, length);
    return glyph;
}

static size_t count_plain_bytes(Slice text) {
    size_t size = 0;
    while (size < text.size && text.data[size] >= ' ' && text.data[size] <= '~')
        size++;
    return size;
}

void append_safe(Buffer *out, Slice text, SafeFlags flags) {
    while (text.size) {
        buffer_append(out, slice_consume(&text, count_plain_bytes(text)));
        if (text.size) {
            SafeGlyph glyph = consume_glyph(&text, flags);
            buffer_append(out, (Slice){glyph.text, glyph.size});
        }
    }
}

// Returns the longest prefix that is at most `*columns` wide, and sets `*columns` to its width.
static Slice fit_prefix(Slice text, size_t *columns, SafeFlags flags) {
    size_t used = 0;
    Slice rest = text;
    while (rest.size) {
        Slice after = slice_skip(rest, 1);
        size_t width = 1;
        if (!count_plain_bytes(slice_limit(rest, 1))) {
            after = rest;
            width = consume_glyph(&after, flags).columns;
        }
        if (used + width > *columns)
            break;
        used += width;
        rest = after;
    }
    *columns = used;
    return slice_limit(text, text.size - rest.size);
}

size_t append_safe_fitted(Buffer *out, Slice text, size_t columns, SafeFlags flags) {
    size_t used = columns;
    Slice head = fit_prefix(text, &used, flags);
    bool is_truncated = head.size < text.size && columns > 0;
    if (is_truncated) {
        used = columns - 1;
        head = fit_prefix(head, &used, flags);
    }
    append_safe(out, head, flags);
    if (is_truncated)
        buffer_append(out, flags & SAFE_ASCII ? S("~") : S("…"));
    return used + is_truncated;
}

size_t measure_width(Slice text, size_t max_width, SafeFlags flags) {
    size_t used = max_width;
    return fit_prefix(text, &used, flags).size < text.size ? max_width : used;
}
