// The report of `dfpeek inspect`: a file's structure and layout.
#include "base/number.h"
#include "base/terminal_escape.h"
#include "decode/container/layout.h"

#define MAX_ROW_COUNT 300
#define PATH_COLUMNS 34
#define KIND_COLUMNS 40
#define EXAMPLE_COLUMNS 70

typedef struct {
    Buffer *out;
    const FileLayout *layout;
    bool with_values, hid_keys;
    size_t rows;
} InspectReport;

// A key is part of the schema if nearly every record has it. Any other key may be user data.
static bool is_safe_key(const InspectReport *report, const SchemaPath *path) {
    size_t digits = 0;
    for (size_t i = 0; i < path->name.size; i++) {
        digits += is_digit(path->name.data[i]);
        if (!is_word_char(path->name.data[i]) && path->name.data[i] != '-')
            return path->role || path->has_roles_below;
    }
    // In a table without samples, the supposed header row may be user data.
    bool has_schema =
        report->layout->samples || report->layout->framer.framing->consume != consume_row;
    return path->role || path->has_roles_below ||
           equals_any_word(path->name, "id name key value version type kind time timestamp header "
                                       "metadata labels job job_id jobid worker worker_id workerid "
                                       "samples elements count seconds nanos") ||
           (has_schema && digits <= 2 && path->stats.filled > 2 &&
            path->stats.filled * 10 >= path->parent->stats.filled * 9);
}

static bool is_safe_path(const InspectReport *report, const SchemaPath *path) {
    for (; path; path = path->parent)
        if (path->step == STEP_NAME && !is_safe_key(report, path))
            return false;
    return true;
}

// Prints "?" for each step from the first key that may be user data.
static void append_safe_path(InspectReport *report, const SchemaPath *path) {
    if (report->with_values || is_safe_path(report, path)) {
        append_path(report->out, path);
        return;
    }
    report->hid_keys = true;
    const SchemaPath *outer = get_field_path(path)->parent;
    if (outer && get_field_path(outer)->step > STEP_RECORD) {
        append_safe_path(report, outer);
        buffer_push(report->out, '.');
    }
    buffer_push(report->out, '?');
}

static void append_element_forms(Buffer *out, unsigned traits) {
    static const char *const forms[] = {"Python", "Java", "Go", "coded", "console"};
    const char *separator = "";
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (traits & 1U << i) {
            buffer_format(out, "%s%s", separator, forms[i]);
            separator = "/";
        }
    }
    buffer_append(out, S(" element"));
}

static const char *get_kind_name(const SchemaPath *path) {
    const FieldStats *stats = &path->stats;
    if (stats->times && stats->times == stats->analyzed)
        return "time";
    if (path->is_open || stats->containers) {
        SchemaStep step = path->first_child ? path->first_child->step : STEP_NAME;
        return step == STEP_DECODED ? "encoded" : step == STEP_ITEM ? "list" : "message";
    }
    if (stats->strings == 0)
        return stats->numeric ? "number" : "boolean";
    if (stats->pcollections[ID_KNOWN] || stats->pcollections[ID_PATTERN])
        return "PCollection id";
    if (stats->transforms[ID_KNOWN] || stats->transforms[ID_PATTERN])
        return "transform id";
    return stats->error_match > ERROR_WORDS ? "error text" : stats->binary ? "bytes" : "text";
}

static void pad_column(Buffer *out, size_t start, size_t columns) {
    size_t used = out->size - start;
    buffer_repeat(out, ' ', used + 2 < columns ? columns - used : 2);
}

static void append_row(InspectReport *report, const SchemaPath *path) {
    Buffer *out = report->out;
    size_t start = out->size;
    append_safe_path(report, path);
    pad_column(out, start, PATH_COLUMNS);
    start = out->size;
    if (path->stats.elements && !path->is_open)
        append_element_forms(out, path->stats.traits);
    else
        buffer_append(out, make_slice(get_kind_name(path)));
    if (path->stats.strings)
        buffer_format(out, ", up to %zu bytes", path->stats.max_size);
    pad_column(out, start, KIND_COLUMNS);
    buffer_format(out, "%8llu  %.*s", (unsigned long long)path->stats.filled,
                  SLICE_ARG(get_role_name(path->role)));
    if (report->with_values && is_leaf(path)) {
        buffer_append(out, S("\n    "));
        append_safe_fitted(out, path->example, EXAMPLE_COLUMNS, SAFE_ONE_LINE);
    }
    while (out->data[out->size - 1] == ' ')
        out->size--;
    buffer_push(out, '\n');
}

static void append_rows(InspectReport *report, const SchemaPath *parent) {
    for (const SchemaPath *path = parent->first_child; path; path = path->next_sibling) {
        bool is_redundant =
            path->stats.containers && (path->step == STEP_VALUE ||
                                       (path->first_child && path->first_child->step == STEP_ITEM));
        if (!path->is_live)
            continue;
        if (!is_redundant && report->rows++ < MAX_ROW_COUNT)
            append_row(report, path);
        if (path->role != ROLE_ELEMENT)
            append_rows(report, path);
    }
}

static void append_layout_line(Buffer *out, const FileLayout *layout, FileReader *reader) {
    Slice id;
    int part;
    buffer_format(out, "Layout:       framing=%s,", layout->framer.framing->name);
    append_layout(out, &layout->tree);
    if (get_guessed_name_part(layout->guess, &part))
        buffer_format(out, ",pcollection=@name.%d", part);
    else if (!has_role(&layout->tree, ROLE_PCOLLECTION) &&
             reader_get_name_id(reader, &id) != ID_NO_MATCH)
        buffer_append(out, S(",pcollection=@name"));
    buffer_push(out, '\n');
}

static void append_labelled_count(Buffer *out, const char *before, uint64_t count,
                                  const char *after) {
    buffer_append(out, make_slice(before));
    append_count(out, (int64_t)count);
    buffer_append(out, make_slice(after));
}

static void append_summary(Buffer *out, FileReader *reader) {
    buffer_format(out, "Compression:  %s", get_compression_name(reader->input->compression));
    for (const InputStream *layer = reader->input->compressed; layer && layer->compressed;
         layer = layer->compressed)
        buffer_format(out, " within %s", get_compression_name(layer->compression));
    if (reader->layout)
        buffer_format(out, "\nFraming:      %s", reader->layout->framer.framing->name);
    else
        buffer_format(out, "\nContent:      %s",
                      reader->description ? reader->description : "not recognised");
    buffer_append(out, S("\nSamples:      "));
    append_count(out, (int64_t)reader->sample_count);
    if (reader->layout && reader->sample_count) {
        append_labelled_count(out, " (", reader->placed_count, " with a PCollection");
        append_labelled_count(out, ", ", reader->timed_count, " with a time");
        append_labelled_count(out, ", ", reader->failed_count, " with an exception)");
    }
    buffer_push(out, '\n');
    if (reader->layout && reader->layout->samples)
        append_layout_line(out, reader->layout, reader);
}

void container_inspect(LayoutCache *cache, const ContainerFile *file, bool with_values,
                       Buffer *out) {
    CLEANUP(reader_close) FileReader reader;
    reader_open(&reader, cache, file);
    reader.keeps_examples = with_values;
    reader_run(&reader);
    append_summary(out, &reader);
    InspectReport report = {out, reader.layout, with_values, .rows = 0};
    if (reader.layout) {
        buffer_format(out, "\n%-*s%-*s%8s  ROLE\n", PATH_COLUMNS, "PATH", KIND_COLUMNS, "HOLDS",
                      "SEEN");
        append_rows(&report, reader.layout->tree.root);
    }
    if (report.rows > MAX_ROW_COUNT)
        buffer_format(out, "... and %zu more paths\n", report.rows - MAX_ROW_COUNT);
    if (reader.layout && !with_values)
        buffer_format(out, "\nValues are hidden%s. --values shows them.\n",
                      report.hid_keys ? ", and so are keys that may be data (?)" : "");
}
