// The Markdown renderer. Text that could be Markdown syntax is escaped or fenced.
#include "report/document/render.h"

// Whether text.data[index] could be syntax in CommonMark or GFM, in a line that starts with `text`.
static bool is_markdown_syntax(Slice text, size_t index) {
    Slice before = slice_limit(text, index), after = slice_skip(text, index + 1);
    switch (text.data[index]) {
    case '_': // literal only between two letters or digits
        return !index || !after.size || !is_alphanumeric(text.data[index - 1]) ||
               !is_alphanumeric(*after.data);
    case '-':
    case '+':
    case '=':
        return index == 0;
    case ':':
        return slice_starts_with(after, S("//"));
    case '.':
    case ')': // an ordered list's marker has up to 9 digits; www. starts an autolink
        return (index && index <= 9 && strspn(text.data, "0123456789") == index &&
                (!after.size || *after.data == ' ')) ||
               (index >= 3 && slice_equal_nocase(slice_skip(before, index - 3), S("www")));
    default:
        return strchr("\\`*[]<>#|~&@$", text.data[index]) != nullptr;
    }
}

static void append_escaped_markdown(Buffer *out, Slice text) {
    CLEANUP(buffer_free) Buffer safe = {};
    append_safe(&safe, text, SAFE_ONE_LINE);
    Slice line = make_slice(buffer_get_text(&safe));
    for (size_t i = 0; i < line.size; i++) {
        if (is_markdown_syntax(line, i))
            buffer_push(out, '\\');
        buffer_push(out, line.data[i]);
    }
}

// The fence is longer than any run of backticks in `code`.
static void flush_code_block(Buffer *out, Buffer *code) {
    if (!code->size)
        return;
    size_t fence_size = 3, run_size = 0;
    for (size_t i = 0; i < code->size; i++) {
        run_size = code->data[i] == '`' ? run_size + 1 : 0;
        fence_size = MAX_OF(fence_size, run_size + 1);
    }
    buffer_repeat(out, '`', fence_size);
    buffer_push(out, '\n');
    buffer_append(out, buffer_view(code));
    buffer_repeat(out, '`', fence_size);
    buffer_append(out, S("\n\n"));
    code->size = 0;
}

void document_render_markdown(const Document *document, Buffer *out) {
    static const char *const prefixes[] = {
        [LINE_TEXT] = "", [LINE_HEADING] = "## ", [LINE_TITLE] = "# "};
    Buffer code = {};
    size_t start = out->size;
    for (size_t index = 0; index < document->lines.count;) {
        const DocumentLine *line = &document->lines.items[index];
        Slice text = document_consume_line(document, &index);
        Slice label = slice_trim(slice_limit(text, line->label_end - line->start));
        text = slice_skip(text, line->label_end - line->start);
        bool is_code = line->options.kind == LINE_CODE;
        if (label.size || !is_code)
            flush_code_block(out, &code);
        if (label.size) {
            buffer_append(out, S("**"));
            append_escaped_markdown(out, label);
            buffer_append(out, is_code || !text.size ? S("**\n\n") : S("**: "));
        }
        if (is_code) {
            buffer_repeat(&code, ' ', 2 * (size_t)line->options.depth);
            append_safe(&code, text, SAFE_ONE_LINE);
            buffer_push(&code, '\n');
        } else if (line->options.kind == LINE_URL) {
            buffer_format(out, "<%.*s>\n\n", SLICE_ARG(text));
        } else if (text.size) {
            buffer_append(out, make_slice(prefixes[line->options.kind]));
            append_escaped_markdown(out, slice_trim(text));
            buffer_append(out, S("\n\n"));
        }
    }
    flush_code_block(out, &code);
    out->size -= out->size > start; // the blank line after the last block
    buffer_free(&code);
}
