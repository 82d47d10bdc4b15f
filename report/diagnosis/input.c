#include "report/diagnosis/input.h"

#include "base/hash.h"
#include "decode/value/abbreviate.h"
#include "decode/value/field_path.h"
#include "decode/value/format_element.h"
#include "decode/value/json.h"
#include "report/diagnosis/comparison.h"
#include "report/graph_layout.h"

#include <assert.h>

constexpr size_t MAX_INPUT_FIELD_COUNT = 14;
constexpr size_t MAX_FIELD_NAME_WIDTH = 28;
constexpr size_t MAX_FIELD_VALUE_WIDTH = 100;
constexpr size_t MAX_SCALAR_INPUT_WIDTH = 400;
constexpr size_t MIN_PATH_VALUE_WIDTH = 12;
constexpr size_t MAX_PATH_STEP_WIDTH = 24;
// A screen is built on the UI thread, where decoding more would delay a key.
constexpr size_t MAX_PATH_SAMPLE_BYTES = 32 * KIB;
constexpr size_t OFFSET_CONTEXT_BYTES = 40;

typedef struct {
    Slice path;
    const Value *value;     // nullptr for a missing field
    const Annotation *mark; // may be nullptr
} InputField;

typedef struct {
    Arena *arena;
    AnnotationList marks;
    VEC(InputField) fields;
    size_t omitted_count;
} InputFieldCollector;

static void append_truncated(Buffer *out, Slice text, size_t max_width) {
    append_safe_fitted(out, text, max_width, get_locale_safe_flags());
}

static void append_truncated_value(Buffer *out, const Value *value, size_t max_width) {
    CLEANUP(buffer_free) Buffer text = {};
    if (value->kind == VALUE_STRING)
        json_write_string(&text, slice_limit(value_get_chars(value), 4 * max_width));
    else if (value_has_pairs(value) || value->kind == VALUE_LIST) // JSON has bytes in base64
        append_brief_value(&text, value, 4 * max_width);
    else
        append_plain_value(&text, value);
    append_truncated(out, buffer_view(&text), max_width);
}

static size_t measure_width_since(const Buffer *out, size_t start) {
    return measure_width(slice_skip(buffer_view(out), start), SIZE_MAX, SAFE_ONE_LINE);
}

static const Annotation *find_mark(AnnotationList marks, Slice path) {
    for (size_t i = 0; i < marks.count; i++)
        if (slice_equal(marks.items[i].path, path))
            return &marks.items[i];
    return nullptr;
}

// Missing fields are listed before the fields that the map `node` has.
static void collect_missing_fields(InputFieldCollector *collector, const WalkNode *node) {
    for (size_t i = 0; i < collector->marks.count; i++) {
        const Annotation *mark = &collector->marks.items[i];
        Slice rest = mark->path;
        FieldPath path;
        if (slice_strip_prefix(&rest, node->path) && rest.size && !is_word_char(*rest.data) &&
            path_parse(arena_format(collector->arena, "value%.*s", SLICE_ARG(rest)),
                       collector->arena, &path) &&
            path.count == 1 && path.steps->kind == PATH_KEY &&
            !value_find(node->value, path.steps->key))
            VEC_PUSH(collector->fields, (InputField){mark->path, nullptr, mark});
    }
}

static WalkAction collect_field(void *context, const WalkNode *node) {
    InputFieldCollector *collector = context;
    const Annotation *mark = find_mark(collector->marks, node->path);
    if (mark || (node->is_leaf && collector->fields.count < MAX_INPUT_FIELD_COUNT))
        VEC_PUSH(collector->fields,
                 (InputField){arena_copy(collector->arena, node->path), node->outer, mark});
    else
        collector->omitted_count += node->is_leaf;
    if (value_has_pairs(node->value))
        collect_missing_fields(collector, node);
    return WALK_CONTINUE;
}

// The text around `mark->offset`, with a caret below that byte.
static void add_offset_caret(Document *document, const Annotation *mark) {
    Slice text = value_get_chars(mark->value);
    size_t start = mark->offset - MIN_OF(mark->offset, OFFSET_CONTEXT_BYTES);
    while (start < mark->offset && (text.data[start] & 0xC0) == 0x80)
        start++;
    Buffer *out = document_begin_line(document, LINE_CODE, STYLE_PLAIN);
    size_t line_start = out->size;
    buffer_append(out, start ? S("  ...") : S("  "));
    append_safe(out, slice_skip(slice_limit(text, mark->offset), start), SAFE_ONE_LINE);
    size_t column = measure_width_since(out, line_start);
    append_truncated(out, slice_skip(text, mark->offset), OFFSET_CONTEXT_BYTES / 2);
    buffer_format(document_begin_line(document, LINE_CODE, STYLE_WARNING), "%*s^ byte %zu",
                  (int)column, "", mark->offset);
}

// `name_width` is 0 if the input is one scalar.
static void add_field(Document *document, const InputField *field, size_t name_width) {
    const Value *value = field->value;
    Buffer *out = document_begin_line(document, LINE_CODE, STYLE_PLAIN);
    if (name_width) {
        document_append_cell(document, STYLE_NAME, path_get_label(field->path), (int)name_width);
        document_append_string(document, STYLE_PLAIN, "  ");
    }
    if (value && !name_width && value->kind == VALUE_STRING && value->count > MAX_FIELD_VALUE_WIDTH)
        append_truncated(out, value_get_chars(value), MAX_SCALAR_INPUT_WIDTH);
    else if (value)
        append_truncated_value(out, value,
                               name_width ? MAX_FIELD_VALUE_WIDTH : MAX_SCALAR_INPUT_WIDTH);
    if (!field->mark)
        return;
    document_append_format(document, STYLE_WARNING, "%s%s ", value ? "  " : "", SYMBOL("◂", "<-"));
    append_annotation(out, field->mark);
    if (field->mark->offset != SLICE_NOT_FOUND)
        add_offset_caret(document, field->mark);
}

static void add_fields(Document *document, const ExceptionGroup *group, Sample *sample) {
    InputFieldCollector collector = {.arena = &sample->arena,
                                     .marks = group_annotate_input(group, sample)};
    CLEANUP(buffer_free) Buffer path = {};
    buffer_append(&path, S("value"));
    path_walk(&path, &sample_get_element(sample)->value, WALK_CONTAINERS, &sample->builder,
              collect_field, &collector);
    const InputField *fields = collector.fields.items;
    size_t name_width = 0, count = collector.fields.count;
    for (size_t i = 0; i < count; i++)
        if (count > 1 || !slice_equal(fields[i].path, S("value")))
            name_width = MAX_OF(name_width, measure_width(path_get_label(fields[i].path),
                                                          MAX_FIELD_NAME_WIDTH, SAFE_ONE_LINE));
    for (size_t i = 0; i < count; i++)
        add_field(document, &fields[i], MIN_OF(name_width, MAX_FIELD_NAME_WIDTH));
    if (collector.omitted_count)
        buffer_format(document_begin_line(document, LINE_CODE, STYLE_FAINT), "(and %zu more)",
                      collector.omitted_count);
    VEC_FREE(collector.fields);
}

static void add_window_line(Document *document, const Element *element) {
    bool is_global = element->window_count == 1 && element->windows->kind == WINDOW_GLOBAL;
    if (!element->has_header || (is_global && element->time == EVENT_TIME_MIN))
        return;
    Buffer *out = document_begin_line(document, LINE_TEXT, STYLE_PLAIN);
    buffer_append(out, S("Event time "));
    append_event_time(out, element->time, true);
    buffer_append(out, S(", window "));
    append_windows(out, element);
    if (element->pane.timing != TIMING_UNKNOWN) {
        buffer_append(out, S(", pane "));
        append_pane(out, element);
    }
}

void report_add_input(Document *document, const ExceptionGroup *group, Sample *sample) {
    assert(group->input_count > 0);
    group_seek_input(group, 0, sample);
    add_fields(document, group, sample);
    add_window_line(document, sample_get_element(sample));
    char id[HASH_DIGITS];
    format_hash(sample_get_id(sample), id);
    Buffer *out = document_begin_line(document, LINE_TEXT, STYLE_PLAIN);
    buffer_format(out, "Sample %.*s", HASH_DIGITS, id);
    if (sample->pcollection->name.size)
        buffer_format(out, " of %.*s", SLICE_ARG(sample->pcollection->name));
}

void report_add_input_path(Document *document, const Graph *graph, const ExceptionGroup *group,
                           Sample *sample) {
    for (size_t i = 0; i < group->path_count; i++) {
        bool is_last = i + 1 == group->path_count;
        document_add_line(document, (LineOptions){.kind = LINE_CODE, .is_clipped = true});
        Buffer *out = document_begin_style(document, STYLE_PLAIN);
        buffer_format(out, "%zu. ", i + 1);
        append_fitted_label(out, get_short_step_name(graph, group->path[i].step),
                            is_last ? SIZE_MAX : MAX_PATH_STEP_WIDTH);
        buffer_append(out, is_last ? S(" failed on this input") : S(" took "));
        if (is_last)
            break;
        size_t used = measure_width_since(out, VEC_LAST(document->lines).start);
        size_t width = document->is_interactive ? 0 : (size_t)document->width;
        sample_seek(sample, group->path[i].sample);
        if (document->is_interactive && sample_get_read_size(sample) > MAX_PATH_SAMPLE_BYTES) {
            document_append_string(document, STYLE_FAINT, "a large element, which < shows");
            continue;
        }
        append_truncated_value(out, &sample_get_element(sample)->value,
                               width > used + MIN_PATH_VALUE_WIDTH ? width - used
                                                                   : MAX_FIELD_VALUE_WIDTH);
    }
}
