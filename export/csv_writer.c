// Samples as CSV. The columns are known only after the last sample, so rows are buffered, and spill
// to an unlinked file.
#include "base/file.h"
#include "base/hash.h"
#include "export/csv.h"
#include "export/writer.h"
#include "store/record.h"

#include <unistd.h>

#define MAX_BUFFERED_BYTES (8 * MIB)

static const char first_names[] = "id,job,sdk,step,pcollection,sampled_at";
static const char last_names[] =
    ",event_time,event_time_limit,windows,pane.first,pane.last,pane.timing,pane.index,"
    "pane.on_time_index,exception.step,exception.type,exception.message,exception.frame.file,"
    "exception.frame.line,exception.frame.function,exception.group,exception.instruction_id,"
    "exception.trace,source,step_inferred,value_inferred";

typedef struct {
    CsvColumns columns;
    bool has_header;
    Buffer buffered, lines;
    int file;
    VEC(size_t) spilled_sizes; // the size of each batch of rows in the file
} CsvState;

typedef struct {
    Buffer *out;
    bool for_screen;
} CsvRow;

static void add_text(CsvRow row, Slice text) {
    buffer_push(row.out, ',');
    Value value = value_make_optional(text);
    csv_append_value(row.out, &value, row.for_screen);
}

static void add_value(CsvRow row, Value value) {
    buffer_push(row.out, ',');
    csv_append_value(row.out, &value, row.for_screen);
}

static void add_time(CsvRow row, Micros time) {
    buffer_push(row.out, ',');
    size_t start = row.out->size;
    if (time == TIME_UNKNOWN)
        return;
    append_time(row.out, time);
    // A year outside 0 to 9999 has a sign, which would start a formula.
    if (!is_digit(row.out->data[start])) {
        row.out->size = start;
        buffer_push(row.out, '\'');
        append_time(row.out, time);
    }
}

static void append_hash(Buffer *out, uint64_t hash) {
    format_hash(hash, buffer_reserve(out, HASH_DIGITS));
    out->size += HASH_DIGITS;
}

static void add_header(CsvRow row, const Element *element, Buffer *scratch) {
    Slice limit = get_time_limit_name(element->time);
    add_time(row, limit.data ? TIME_UNKNOWN : element->time);
    add_text(row, limit);
    if (!element->has_header) {
        buffer_append(row.out, S(",,,,,,"));
        return;
    }
    scratch->size = 0;
    record_write_windows(scratch, element);
    buffer_push(row.out, ',');
    csv_append_text(row.out, buffer_view(scratch), false);
    add_value(row, value_make_bool(element->pane.first));
    add_value(row, value_make_bool(element->pane.last));
    add_text(row, timing_get_name(element->pane.timing));
    add_value(row, value_make_int(element->pane.index));
    add_value(row, value_make_int(element->pane.on_time_index));
}

static void add_exception(CsvRow row, const SampleException *exception) {
    if (!exception) {
        buffer_append(row.out, S(",,,,,,,,,"));
        return;
    }
    add_text(row, exception->step);
    add_text(row, exception->type);
    add_text(row, exception->message);
    add_text(row, exception->file);
    add_value(row, exception->line ? value_make_int(exception->line) : value_make_null());
    add_text(row, exception->function);
    buffer_push(row.out, ',');
    append_hash(row.out, exception->group);
    add_text(row, exception->instruction);
    add_text(row, exception->trace);
}

// Three chunks: the cells before the value, the value's, and those after it.
static void write_row(Buffer *out, Sample *sample, const ExportOptions *options) {
    CsvRow row = {out, strcmp(options->path, "-") == 0};
    size_t start = csv_open_chunk(out);
    append_hash(out, sample_get_id(sample));
    add_text(row, sample_get_job(sample));
    add_text(row, sdk_get_name(sample_get_sdk(sample)));
    add_text(row, sample_get_step(sample));
    add_text(row, sample->pcollection->name);
    add_time(row, sample->sampled_at);
    csv_close_chunk(out, start);

    CLEANUP(buffer_free) Buffer scratch = {};
    buffer_append(&scratch, S("value"));
    start = csv_open_chunk(out);
    csv_flatten(out, &scratch, &sample_get_element(sample)->value, row.for_screen);
    csv_close_chunk(out, start);

    start = csv_open_chunk(out);
    add_header(row, sample_get_element(sample), &scratch);
    add_exception(row, sample_get_exception(sample));
    add_text(row, sample_get_source(sample));
    add_value(row, value_make_bool(sample_step_is_inferred(sample)));
    add_value(row, value_make_bool(sample_get_element(sample)->value_inferred));
    if (options->with_text)
        add_value(row, record_get_field(sample, RECORD_TEXT));
    buffer_push(out, '\n');
    csv_close_chunk(out, start);
}

static bool emit_rows(Export *export, CsvState *pending, Slice rows, Error *error) {
    Buffer *lines = &pending->lines;
    lines->size = 0;
    if (!pending->has_header) {
        csv_finalize_columns(&pending->columns);
        buffer_append(lines, make_slice(first_names));
        csv_append_names(lines, &pending->columns);
        buffer_format(lines, "%s%s\n", last_names,
                      export_get_options(export)->with_text ? ",text" : "");
        pending->has_header = true;
    }
    while (rows.size) {
        buffer_append(lines, csv_read_chunk(&rows));
        csv_append_cells(lines, &pending->columns, csv_read_chunk(&rows));
        buffer_append(lines, csv_read_chunk(&rows));
        if (lines->size < MIB)
            continue;
        if (!export_emit(export, buffer_view(lines), error))
            return false;
        lines->size = 0;
    }
    return export_emit(export, buffer_view(lines), error);
}

static bool spill_rows(CsvState *pending, Error *error) {
    if (pending->spilled_sizes.count == 0 && (pending->file = open_unlinked_file()) < 0)
        return error_set_errno(error, "cannot create", "a temporary file");
    VEC_PUSH(pending->spilled_sizes, pending->buffered.size);
    bool written = write_fully(pending->file, buffer_view(&pending->buffered));
    pending->buffered.size = 0;
    return written || error_set_errno(error, "cannot write to", "a temporary file");
}

static bool put_rows(Export *export, void *state, const WrittenRows *rows, Error *error) {
    CsvState *pending = state;
    for (size_t i = 0; !pending->has_header && i < rows->count; i++) {
        Slice row = get_written_row(rows, i);
        csv_read_chunk(&row);
        csv_add_columns(&pending->columns, csv_read_chunk(&row));
    }
    // --follow must print each row at once, so the first rows fix the columns.
    const ExportOptions *options = export_get_options(export);
    if (options->follows && strcmp(options->path, "-") == 0) {
        pending->columns.has_overflow = true;
        return emit_rows(export, pending, rows->bytes, error);
    }
    buffer_append(&pending->buffered, rows->bytes);
    return pending->buffered.size < MAX_BUFFERED_BYTES || spill_rows(pending, error);
}

static bool emit_spilled_rows(Export *export, CsvState *pending, Error *error) {
    CLEANUP(buffer_free) Buffer batch = {};
    bool emitted = true;
    int64_t offset = 0;
    for (size_t i = 0; emitted && i < pending->spilled_sizes.count; i++) {
        size_t size = pending->spilled_sizes.items[i];
        emitted = pread_fully(pending->file, offset, buffer_reserve(&batch, size), size)
                      ? emit_rows(export, pending, (Slice){batch.data, size}, error)
                      : error_set_errno(error, "cannot read back", "a temporary file");
        offset += (int64_t)size;
    }
    return emitted;
}

static bool finish_csv(Export *export, void *state, Error *error) {
    CsvState *pending = state;
    return emit_spilled_rows(export, pending, error) &&
           emit_rows(export, pending, buffer_view(&pending->buffered), error);
}

static void free_csv_state(void *state) {
    CsvState *pending = state;
    if (pending->spilled_sizes.count)
        close(pending->file);
    VEC_FREE(pending->spilled_sizes);
    buffer_free(&pending->buffered);
    buffer_free(&pending->lines);
    csv_columns_free(&pending->columns);
}

const ExportWriter csv_writer = {.state_size = sizeof(CsvState),
                                 .write = write_row,
                                 .put = put_rows,
                                 .finish = finish_csv,
                                 .free = free_csv_state};
