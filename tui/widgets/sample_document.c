#include "tui/widgets/sample_document.h"

#include "base/hash.h"
#include "base/number.h"
#include "base/utf8.h"
#include "decode/value/abbreviate.h"
#include "decode/value/field_path.h"
#include "report/diagnosis/comparison.h"
#include "tui/widgets/draw.h"
#include "tui/widgets/sample_metadata.h"

#define MAX_LINE_COUNT 500000
#define MAX_NAME_WIDTH 28
#define SUMMARY_BYTES 160
#define PREVIEW_TEXT_BYTES (16 * KIB)
#define HEX_BYTES_PER_LINE 16
// A container starts folded at this depth or deeper, or with more items than this.
#define MAX_UNFOLDED_DEPTH 4
#define MAX_UNFOLDED_ITEMS 40

typedef struct {
    SampleDocument *result;
    const SampleDocumentOptions *options;
    Document *document;
    Buffer path; // maintained only if there are annotations
    AnnotationList marks;
    size_t *marked_lines; // line index plus one for each annotation; 0 if not yet written
} SampleTreeWriter;

static bool is_full(const SampleTreeWriter *writer) {
    size_t max_lines = writer->options->max_lines ? writer->options->max_lines : MAX_LINE_COUNT;
    return writer->document->lines.count >= max_lines || task_is_cancelled(writer->options->task);
}

static bool is_container(const Value *value) {
    return (value->kind == VALUE_LIST || value_has_pairs(value)) && value->count;
}

// Returns the next unwritten annotation at the writer's path or, with `inside`, below it.
static const Annotation *consume_annotation(SampleTreeWriter *writer, bool inside) {
    for (size_t i = 0; i < writer->marks.count; i++) {
        if (!writer->marked_lines[i] &&
            (inside ? path_is_within : slice_equal)(writer->marks.items[i].path,
                                                    buffer_view(&writer->path))) {
            writer->marked_lines[i] = writer->document->lines.count + 1;
            return &writer->marks.items[i];
        }
    }
    return nullptr;
}

static void write_note(Document *document, const Annotation *mark) {
    if (!mark)
        return;
    document_append_format(document, STYLE_WARNING, "  %s ", SYMBOL_NOTE);
    append_annotation(document_begin_style(document, STYLE_WARNING), mark);
}

// Highlights the character at `offset`, or the end of `text` if `offset` is past it.
static void write_chars(SampleTreeWriter *writer, Slice text, size_t offset) {
    if (writer->options->max_lines)
        text = slice_limit(text, PREVIEW_TEXT_BYTES);
    document_append(writer->document, STYLE_PLAIN, slice_limit(text, offset));
    if (offset == SLICE_NOT_FOUND)
        return;
    Slice rest = slice_skip(text, offset);
    uint32_t code_point;
    size_t size = rest.size ? MAX_OF(utf8_decode(rest, &code_point), 1) : 0;
    document_append(writer->document, STYLE_MATCH, size ? slice_limit(rest, size) : S(" "));
    document_append(writer->document, STYLE_PLAIN, slice_skip(rest, size));
}

static bool is_readable(const Value *value) {
    return value->kind == VALUE_STRING || value->kind == VALUE_TEXT ||
           (value->kind == VALUE_BYTES && utf8_is_text(value_get_chars(value)));
}

static void write_scalar(SampleTreeWriter *writer, const Value *value, const Annotation *mark) {
    Document *document = writer->document;
    if (is_readable(value)) {
        Slice quote = value->kind == VALUE_TEXT ? S("") : S("\"");
        document_append(document, STYLE_FAINT, value->kind == VALUE_BYTES ? S("b\"") : quote);
        write_chars(writer, value_get_chars(value), mark ? mark->offset : SLICE_NOT_FOUND);
        document_append(document, STYLE_FAINT,
                        value->kind == VALUE_TEXT ? S("  as printed") : quote);
        return;
    }
    Buffer *out =
        document_begin_style(document, value->kind == VALUE_NULL ? STYLE_FAINT : STYLE_LITERAL);
    append_brief_value(out, value, PREVIEW_TEXT_BYTES);
    if (value->kind == VALUE_TYPED || value->kind == VALUE_OBJECT)
        document_append_format(document, STYLE_FAINT, "  %.*s", SLICE_ARG(value_get_type(value)));
}

static void write_hex(SampleTreeWriter *writer, unsigned depth, Slice bytes) {
    static const char digits[] = "0123456789abcdef";
    for (size_t at = 0; at < bytes.size && !is_full(writer); at += HEX_BYTES_PER_LINE) {
        Slice part = slice_limit(slice_skip(bytes, at), HEX_BYTES_PER_LINE);
        char hex[3 * HEX_BYTES_PER_LINE + 3], text[HEX_BYTES_PER_LINE];
        memset(hex, ' ', sizeof hex);
        for (size_t i = 0; i < part.size; i++) {
            unsigned char byte = (unsigned char)part.data[i];
            hex[3 * i + 1 + i / 8] = digits[byte >> 4];
            hex[3 * i + 2 + i / 8] = digits[byte & 15];
            text[i] = (char)(byte >= ' ' && byte <= '~' ? byte : '.');
        }
        document_add_line(writer->document, (LineOptions){.depth = depth, .is_clipped = true});
        document_append_format(writer->document, STYLE_FAINT, "%06zx ", at);
        document_append(writer->document, STYLE_PLAIN, (Slice){hex, sizeof hex});
        document_append(writer->document, STYLE_NAME, (Slice){text, part.size});
    }
}

static void write_text_lines(SampleTreeWriter *writer, unsigned depth, Slice text, uint32_t tag) {
    for (Slice line; !is_full(writer) && slice_read_line(&text, &line);) {
        document_add_line(writer->document, (LineOptions){.depth = depth, .tag = tag});
        write_chars(writer, line, SLICE_NOT_FOUND);
    }
}

// Writes the label of a value whose content follows on separate lines.
static void write_heading(Document *document, const Value *outer, const Value *inner) {
    Buffer *out = document_begin_style(document, STYLE_FAINT);
    if (inner != outer)
        buffer_append(out, outer->kind == VALUE_BYTES ? S("JSON in bytes") : S("JSON in a string"));
    else if (inner->kind == VALUE_OBJECT)
        buffer_append(out, value_get_type(inner));
    else if (value_has_chars(inner))
        append_counted(out, inner->count, "byte");
    else
        append_counted(out, inner->count, inner->kind == VALUE_LIST ? "item" : "field");
}

static void append_name(Buffer *out, const Value *container, size_t index) {
    if (value_has_pairs(container))
        append_brief_cell(out, value_get_key(container, index), SUMMARY_BYTES);
    else if (container->shape == SHAPE_KV)
        buffer_append(out, index ? S("value") : S("key"));
    else
        append_int64(out, (int64_t)index);
}

static int measure_name_width(Document *document, const Value *container) {
    int max_width = 0;
    size_t start = document->text.size; // the end of the text is a scratch buffer
    for (size_t i = 0; i < container->count; i += 1 + container->count / 64) {
        append_name(&document->text, container, container->count - 1 - i);
        int width =
            measure_text_width(slice_skip(buffer_view(&document->text), start), MAX_NAME_WIDTH);
        max_width = MAX_OF(max_width, width);
        document->text.size = start;
    }
    return max_width + 2;
}

static void append_path_segment(Buffer *path, const SampleTreeNode *node) {
    if (node->key)
        path_append_key(path, node->key);
    else
        path_append_index(path, node->index);
}

static void write_missing_fields(SampleTreeWriter *writer, unsigned depth, int width) {
    for (const Annotation *mark; (mark = consume_annotation(writer, true));) {
        Slice name = slice_skip(mark->path, writer->path.size);
        slice_strip_prefix(&name, S("."));
        VEC_PUSH(writer->result->nodes, (SampleTreeNode){.missing = mark});
        document_add_line(
            writer->document,
            (LineOptions){.depth = depth, .tag = (uint32_t)writer->result->nodes.count});
        document_append(writer->document, STYLE_BAD, name);
        document_pad_line(writer->document, width - 2);
        document_set_hanging_indent(writer->document);
        write_note(writer->document, mark);
    }
}

typedef struct {
    const Value *container; // nullptr for the root
    unsigned depth;
    int name_columns;
    uint64_t key;
} TreePosition;

static void write_value(SampleTreeWriter *writer, SampleTreeNode node, TreePosition position);

static void write_items(SampleTreeWriter *writer, uint32_t parent, TreePosition position) {
    const Value *container = position.container;
    uint64_t parent_key = position.key;
    size_t path_size = writer->path.size;
    position.name_columns = measure_name_width(writer->document, container);
    for (uint32_t i = 0; i < container->count && !is_full(writer); i++) {
        SampleTreeNode node = {.value = &container->items[i], .parent = parent, .index = i};
        if (value_has_pairs(container)) {
            node.value = value_get_member(container, i);
            node.key = value_get_key(container, i);
        }
        position.key = node.key && value_has_chars(node.key)
                           ? hash_bytes(value_get_chars(node.key), parent_key)
                           : hash_number(i, parent_key);
        if (writer->marks.count)
            append_path_segment(&writer->path, &node);
        write_value(writer, node, position);
        writer->path.size = path_size;
    }
    write_missing_fields(writer, position.depth, position.name_columns + 2);
}

static void write_value(SampleTreeWriter *writer, SampleTreeNode node, TreePosition position) {
    Document *document = writer->document;
    const Value *outer = node.value, *inner = outer;
    const Annotation *mark = consume_annotation(writer, false);
    bool shows_offset = mark && mark->offset != SLICE_NOT_FOUND;
    if (position.depth < LIMIT_NESTING && !shows_offset)
        inner = path_unfold(outer, &writer->result->sample->builder);
    if (!is_container(inner))
        inner = outer;
    bool is_binary = inner->kind == VALUE_BYTES && !is_readable(inner);
    bool has_lines = !is_binary && !shows_offset && value_has_chars(inner) &&
                     slice_contains(slice_trim(value_get_chars(inner)), S("\n"));
    bool folds = is_container(inner) || is_binary || has_lines;
    VEC_PUSH(writer->result->nodes, node);
    uint32_t tag = (uint32_t)writer->result->nodes.count;

    // A plain root container gets no line, which saves one indentation level.
    if (position.container || mark || inner != outer || !is_container(inner) ||
        inner->kind == VALUE_OBJECT) {
        bool is_large = is_container(inner) ? inner->count > MAX_UNFOLDED_ITEMS : is_binary;
        document_add_line(
            document,
            (LineOptions){.depth = position.depth,
                          .key = position.key,
                          .tag = tag,
                          .is_foldable = folds,
                          .is_folded = position.container &&
                                       (is_large || position.depth >= MAX_UNFOLDED_DEPTH)});
        position.depth++;
        if (position.container) {
            append_name(document_begin_style(document, mark ? STYLE_BAD : STYLE_NAME),
                        position.container, node.index);
            document_pad_line(document, position.name_columns);
            document_set_hanging_indent(document);
        }
        if (folds)
            write_heading(document, outer, inner);
        else
            write_scalar(writer, outer, mark);
        write_note(document, mark);
        if (folds) {
            document_begin_summary(document);
            document_append_string(document, STYLE_PLAIN, "  ");
            append_brief_value(&document->text, inner, SUMMARY_BYTES);
        }
    }
    position.container = inner;
    if (is_container(inner))
        write_items(writer, tag - 1, position);
    else if (is_binary)
        write_hex(writer, position.depth, value_get_chars(inner));
    else if (has_lines)
        write_text_lines(writer, position.depth, value_get_chars(inner), tag);
    write_missing_fields(writer, position.depth, 0);
}

static void write_tree(SampleTreeWriter *writer, const ExceptionGroup *group) {
    Sample *sample = writer->result->sample;
    if (group && sample->failed)
        writer->marks = group_annotate_input(group, sample);
    writer->marked_lines = ARENA_ARRAY(&sample->arena, size_t, writer->marks.count);
    buffer_append(&writer->path, S("value"));
    write_value(writer, (SampleTreeNode){.value = &sample_get_element(sample)->value},
                (TreePosition){.key = 1});
    buffer_free(&writer->path);
}

void sample_document_build(SampleDocument *result, const SampleDocumentOptions *options) {
    Document *document = &result->document;
    Sample *sample = result->sample;
    document->is_interactive = true;
    if (options->group && options->group->is_caught)
        sample_open_dead_letter(sample);
    Slice stored = sample_get_stored(sample);
    result->stored_size = stored.data ? (int64_t)stored.size : -1;
    SampleTreeWriter writer = {result, options, .document = document};
    if (options->form == FORM_TREE)
        write_tree(&writer, options->group);
    else if (!stored.data)
        document_add_paragraph(document, 0, STYLE_FAINT,
                               S("This export did not keep the stored element."));
    else if (options->form == FORM_TEXT)
        write_text_lines(&writer, 0, stored, 0);
    else
        write_hex(&writer, 0, stored);
    if (is_full(&writer) && !options->max_lines)
        document_add_paragraph(document, 0, STYLE_WARNING,
                               S("The rest is not shown. An export has all of it."));
    if (options->form == FORM_TREE)
        write_sample_metadata(document, sample);
    result->marked_lines = writer.marked_lines;
    result->mark_count = writer.marks.count;
}

void append_node_path(Buffer *path, const SampleDocument *result, uint32_t node) {
    if (node == 0) {
        buffer_append(path, S("value"));
        return;
    }
    append_node_path(path, result, result->nodes.items[node].parent);
    append_path_segment(path, &result->nodes.items[node]);
}

void sample_document_free(SampleDocument *result) {
    document_free(&result->document);
    sample_free(result->sample);
    VEC_FREE(result->nodes);
}
