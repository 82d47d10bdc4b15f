// The formats that write each sample independently.
#include "export/writer.h"

#include "export/sample_text.h"
#include "store/record.h"

static void write_line(Buffer *out, Sample *sample, const ExportOptions *options) {
    record_write(out, sample, options->with_text);
    buffer_push(out, '\n');
}

const ExportWriter jsonl_writer = {.write = write_line};

static void write_item(Buffer *out, Sample *sample, const ExportOptions *options) {
    buffer_append(out, S(",\n"));
    record_write(out, sample, options->with_text);
}

static bool put_items(Export *export, void *, const WrittenRows *rows, Error *error) {
    return rows->is_first ? export_emit(export, S("["), error) &&
                                export_emit(export, slice_skip(rows->bytes, 1), error)
                          : export_emit(export, rows->bytes, error);
}

static bool close_array(Export *export, void *, Error *error) {
    return export_emit(export, export_get_count(export) ? S("\n]\n") : S("[]\n"), error);
}

const ExportWriter json_writer = {.write = write_item, .put = put_items, .finish = close_array};

static void write_text(Buffer *out, Sample *sample, const ExportOptions *) {
    append_sample_text(out, sample);
}

const ExportWriter text_writer = {.write = write_text};

static bool check_raw(const Export *export, Error *error) {
    if (loaded_job_get_redaction(export_get_job(export))) {
        error_set(error, ERROR_USAGE, "--redact is not supported with raw bytes");
        return error_advise(error, "Export JSON Lines, CSV or text instead.");
    }
    if (!export_is_to_terminal(export))
        return true;
    error_set(error, ERROR_USAGE, "raw bytes could control the terminal");
    return error_advise(error, "Write them to a file with -o, or pipe them to a program.");
}

// The first byte flags whether stored bytes exist; an export may have omitted them.
static void write_raw(Buffer *out, Sample *sample, const ExportOptions *) {
    Slice stored = sample_get_stored(sample);
    buffer_push(out, stored.data ? 'y' : 'n');
    buffer_append(out, stored);
}

// Raw bytes have no delimiter, so they are buffered until exactly one sample is known to match.
static bool put_raw(Export *export, void *state, const WrittenRows *rows, Error *error) {
    if (rows->count > 1 || !rows->is_first) {
        export_reject_selection(export);
        error_set(error, ERROR_USAGE, "raw bytes hold one sample, and several match");
        return error_advise(error, "Choose one with --id, or export JSON Lines --with-text.");
    }
    if (rows->bytes.data[0] == 'n')
        return error_set(
            error, ERROR_FAILED,
            "the sample's stored bytes are missing: it was exported without --with-text");
    buffer_append(state, slice_skip(rows->bytes, 1));
    return true;
}

static bool finish_raw(Export *export, void *state, Error *error) {
    return export_emit(export, buffer_view(state), error);
}

static void free_raw(void *state) {
    buffer_free(state);
}

const ExportWriter raw_writer = {.state_size = sizeof(Buffer),
                                 .check = check_raw,
                                 .write = write_raw,
                                 .put = put_raw,
                                 .finish = finish_raw,
                                 .free = free_raw};
