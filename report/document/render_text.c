// The plain text renderer, and the line wrapping that all renderers share.
#include "report/document/render.h"

constexpr int MAX_RULE_WIDTH = 80;
constexpr int CODE_CONTINUATION_INDENT = 4;
constexpr int MAX_BREAK_DISTANCE = 24; // in columns, from the right edge

size_t find_line_break(Slice text, int width, SafeFlags flags) {
    // By preference: after a space; between the components of a path or a name.
    struct {
        size_t size;
        int column;
    } breaks[2] = {};
    int column = 0;
    for (Slice rest = text; rest.size;) {
        size_t offset = text.size - rest.size;
        char first = *rest.data;
        if (first >= ' ' && first <= '~') {
            rest = slice_skip(rest, 1);
            column++;
        } else {
            column += consume_glyph(&rest, flags).columns;
        }
        bool is_separator =
            column <= width && (first == '/' || first == ',' || first == '+' ||
                                (first == '.' && rest.size && is_letter(*rest.data)));
        if (first == ' ' || is_separator)
            breaks[is_separator] = (typeof(*breaks)){offset + 1, column};
        if (column <= width || offset == 0)
            continue;
        for (size_t i = 0; i < COUNT_OF(breaks); i++)
            if (breaks[i].size && width - breaks[i].column < MIN_OF(width / 2, MAX_BREAK_DISTANCE))
                return breaks[i].size;
        return offset;
    }
    return text.size;
}

static Slice trim_trailing_spaces(Slice text) {
    while (slice_strip_suffix(&text, S(" ")))
        continue;
    return text;
}

Slice document_consume_line(const Document *document, size_t *index) {
    const DocumentLine *line = &document->lines.items[*index];
    Slice text = document_get_line_text(document, line,
                                        !document->is_interactive && line->options.is_folded);
    bool hides_children =
        !document->is_interactive && line->options.is_foldable && line->options.is_folded;
    *index = hides_children ? document_skip_children(document, *index) : *index + 1;
    return trim_trailing_spaces(text);
}

static void render_heading(Buffer *out, Slice text, int max_width) {
    const char *rule = SYMBOL("─", "-");
    size_t width = (size_t)(max_width ? MIN_OF(max_width, MAX_RULE_WIDTH) : MAX_RULE_WIDTH);
    buffer_format(out, "%s%s ", rule, rule);
    append_safe(out, text, SAFE_ONE_LINE);
    size_t used = measure_width(text, width, SAFE_ONE_LINE) + 4;
    for (size_t column = used; column < width; column++)
        buffer_format(out, "%s%s", column == used ? " " : "", rule);
    buffer_push(out, '\n');
}

static void render_wrapped_line(Buffer *out, const DocumentLine *line, Slice text, int width) {
    int indent = text.size ? 2 * (int)line->options.depth : 0;
    int continuation_indent = indent + line->hanging_indent +
                              (line->options.kind == LINE_CODE ? CODE_CONTINUATION_INDENT : 0);
    do {
        size_t size = width ? find_line_break(text, width - indent, SAFE_ONE_LINE) : text.size;
        buffer_repeat(out, ' ', (size_t)indent);
        append_safe(out, trim_trailing_spaces(slice_limit(text, size)), SAFE_ONE_LINE);
        buffer_push(out, '\n');
        text = slice_skip(text, size);
        while (slice_strip_prefix(&text, S(" ")))
            continue;
        indent = MIN_OF(continuation_indent, width / 2);
    } while (text.size);
}

void document_render_text(const Document *document, Buffer *out) {
    int width = document->is_interactive ? 0 : document->width;
    for (size_t index = 0; index < document->lines.count;) {
        const DocumentLine *line = &document->lines.items[index];
        Slice text = document_consume_line(document, &index);
        if (line->options.kind == LINE_URL)
            continue;
        if (line->options.kind == LINE_HEADING && !document->is_interactive)
            render_heading(out, text, width);
        else if (text.size || index < document->lines.count)
            render_wrapped_line(out, line, text, width);
    }
}
