#include "report/document/document.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

constexpr int MAX_HANGING_INDENT = 64;

void document_clear(Document *document) {
    document->text.size = document->lines.count = document->runs.count = 0;
    document->has_folds = false;
    document->section_label = nullptr;
}

void document_free(Document *document) {
    buffer_free(&document->text);
    VEC_FREE(document->lines);
    VEC_FREE(document->runs);
}

static int measure_tail_width(const Document *document, size_t start, int max_width) {
    return (int)measure_width(slice_skip(buffer_view(&document->text), start),
                              (size_t)MAX_OF(max_width, 0), get_locale_safe_flags());
}

static void append_label(Document *document, Slice label, int width) {
    document_append(document, STYLE_FAINT, label);
    document_pad_line(document, width);
    document_set_hanging_indent(document);
    VEC_LAST(document->lines).label_end = document->text.size;
}

static uint32_t find_new_line_parent(const Document *document, unsigned depth) {
    const DocumentLine *lines = document->lines.items;
    uint32_t count = (uint32_t)document->lines.count;
    for (uint32_t index = count - 1; count && depth; index = lines[index].parent)
        if (lines[index].options.depth < depth)
            return index;
        else if (lines[index].parent == index)
            break;
    return count;
}

void document_add_line(Document *document, LineOptions options) {
    size_t start = document->text.size;
    uint32_t parent = find_new_line_parent(document, options.depth);
    document->has_folds |= options.is_foldable;
    VEC_PUSH(document->lines,
             (DocumentLine){options, start, document->runs.count, .label_end = start,
                            .body_start = start, .parent = parent});
    if (!document->section_label)
        return;
    int margin = document->is_interactive ? 0 : 2;
    buffer_repeat(document_begin_style(document, STYLE_FAINT), ' ', (size_t)margin);
    append_label(document, make_slice(document->section_label), margin + DOCUMENT_LABEL_WIDTH);
    document->section_label = "";
}

Buffer *document_begin_line(Document *document, LineKind kind, Style style) {
    document_add_line(document, (LineOptions){.kind = kind});
    return document_begin_style(document, style);
}

void document_add_folded_line(Document *document, unsigned depth, uint64_t key) {
    document_add_line(
        document,
        (LineOptions){.depth = depth, .key = key, .is_foldable = true, .is_folded = true});
}

void document_add_blank_line(Document *document) {
    document->section_label = nullptr;
    if (document->lines.count && VEC_LAST(document->lines).start < document->text.size)
        document_add_line(document, (LineOptions){});
}

void document_add_heading(Document *document, const char *title) {
    document_add_blank_line(document);
    buffer_append(document_begin_line(document, LINE_HEADING, STYLE_STRONG), make_slice(title));
}

void document_add_label(Document *document, unsigned depth, Slice label, int width) {
    document->section_label = nullptr;
    document_add_line(document, (LineOptions){.depth = depth});
    append_label(document, label, width);
}

void document_begin_section(Document *document, const char *label) {
    document->section_label = label;
}

void document_flush_section(Document *document, const char *label, Buffer *text) {
    document_begin_section(document, label);
    document_add_paragraph(document, 0, STYLE_PLAIN, buffer_view(text));
    text->size = 0;
}

static void add_lines(Document *document, LineOptions options, Style style, Slice text) {
    for (Slice line; slice_read_line(&text, &line);) {
        document_add_line(document, options);
        while (slice_strip_prefix(&line, S("\t")))
            document_append_string(document, style, "    ");
        while (slice_strip_prefix(&line, S(" ")))
            document_append_string(document, style, " ");
        document_set_hanging_indent(document);
        document_append(document, style, line);
    }
}

void document_add_paragraph(Document *document, unsigned depth, Style style, Slice text) {
    add_lines(document, (LineOptions){.depth = depth}, style, text);
}

void document_add_code_block(Document *document, unsigned depth, Style style, Slice text) {
    add_lines(document, (LineOptions){.kind = LINE_CODE, .depth = depth}, style, text);
}

void document_add_error(Document *document, unsigned depth, Style style, const Error *error) {
    document_add_paragraph(document, depth, style, make_slice(error->message));
    document_add_paragraph(document, depth, STYLE_PLAIN, make_slice(error->advice));
}

Buffer *document_begin_style(Document *document, Style style) {
    assert(document->lines.count > 0);
    if (document->runs.count == VEC_LAST(document->lines).first_run ||
        VEC_LAST(document->runs).style != style)
        VEC_PUSH(document->runs, (StyleRun){document->text.size, style});
    return &document->text;
}

void document_append(Document *document, Style style, Slice text) {
    buffer_append(document_begin_style(document, style), text);
}

void document_append_string(Document *document, Style style, const char *text) {
    document_append(document, style, make_slice(text));
}

void document_append_format(Document *document, Style style, const char *format, ...) {
    va_list arguments, copy;
    va_start(arguments, format);
    va_copy(copy, arguments);
    int size = vsnprintf(nullptr, 0, format, arguments);
    Buffer *out = document_begin_style(document, style);
    if (size > 0) {
        vsnprintf(buffer_reserve(out, (size_t)size), (size_t)size + 1, format, copy);
        out->size += (size_t)size;
    }
    va_end(copy);
    va_end(arguments);
}

void document_append_cell(Document *document, Style style, Slice text, int width) {
    assert(width >= 0);
    Buffer *out = document_begin_style(document, style);
    size_t used = append_safe_fitted(out, text, (size_t)width, get_locale_safe_flags());
    buffer_repeat(out, ' ', (size_t)width - used);
}

void document_pad_line(Document *document, int width) {
    const DocumentLine *line = &VEC_LAST(document->lines);
    size_t start = document->section_label ? line->label_end : line->start;
    int padding = width - measure_tail_width(document, start, width);
    buffer_repeat(document_begin_style(document, STYLE_PLAIN), ' ', (size_t)MAX_OF(padding, 1));
}

void document_set_hanging_indent(Document *document) {
    DocumentLine *line = &VEC_LAST(document->lines);
    line->body_start = document->text.size;
    line->hanging_indent = measure_tail_width(document, line->start, MAX_HANGING_INDENT);
}

void document_begin_summary(Document *document) {
    VEC_LAST(document->lines).summary_start = document->text.size;
}

Slice document_get_line_text(const Document *document, const DocumentLine *line,
                             bool with_summary) {
    size_t end = line == &VEC_LAST(document->lines) ? document->text.size : line[1].start;
    if (line->summary_start && !with_summary)
        end = line->summary_start;
    return slice_skip(slice_limit(buffer_view(&document->text), end), line->start);
}

size_t document_find_key(const Document *document, uint64_t key) {
    for (size_t i = 0; key && i < document->lines.count; i++)
        if (document->lines.items[i].options.key == key)
            return i;
    return SIZE_MAX;
}

static bool is_descendant(const Document *document, size_t index, size_t ancestor) {
    while (index > ancestor && document->lines.items[index].parent != index)
        index = document->lines.items[index].parent;
    return index == ancestor;
}

size_t document_skip_children(const Document *document, size_t index) {
    size_t low = index, high = document->lines.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(is_descendant(document, middle, index) ? &low : &high) = middle;
    }
    return high;
}
