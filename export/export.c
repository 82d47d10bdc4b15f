#include "export/writer.h"

#include "base/gzip_writer.h"
#include "export/output_file.h"

#include <assert.h>

#define WRITER_ROW(format, name, extensions) [format] = &name##_writer,
static const ExportWriter *const writers[FORMAT_COUNT] = {FOR_EACH_EXPORT_FORMAT(WRITER_ROW)};

struct Export {
    LoadedJob *run;
    ExportOptions options;
    const ExportWriter *writer;
    void *state;
    OutputFile *file;
    GzipWriter *gzip;
    Scan *scan;
    size_t count;
    bool is_finished; // the limit was reached, or writing failed
    bool is_selection_rejected;
    Error error;
};

typedef struct {
    Buffer bytes;
    VEC(WrittenRow) rows;
} ExportBatch;

static void *begin_batch(const void *) {
    return NEW(ExportBatch);
}

int compare_sample_numbers(const void *left, const void *right) {
    return ORDER_OF(*(const SampleNumber *)left, *(const SampleNumber *)right);
}

static void visit_sample(const void *context, void *result, Sample *sample) {
    const Export *export = context;
    const ExportOptions *options = &export->options;
    ExportBatch *batch = result;
    if ((options->limit && batch->rows.count == options->limit) ||
        (options->chosen && !bsearch(&sample->number, options->chosen, options->chosen_count,
                                     sizeof(SampleNumber), compare_sample_numbers)))
        return;
    export->writer->write(&batch->bytes, sample, options);
    VEC_PUSH(batch->rows, (WrittenRow){batch->bytes.size, sample->pcollection});
}

// Until every name in --redact has matched, any sample may yet show that one is misspelt.
static bool is_searching_for_name(const Export *export) {
    return !export->error.kind &&
           redaction_has_unmatched_name(loaded_job_get_redaction(export->run));
}

static bool merge_batch(void *context, void *result) {
    Export *export = context;
    const ExportBatch *batch = result;
    size_t max_count = export->options.limit ? export->options.limit : SIZE_MAX;
    if (export->options.chosen)
        max_count = MIN_OF(max_count, export->options.chosen_count);
    size_t count = MIN_OF(batch->rows.count, max_count - export->count);
    if (count == 0)
        return !export->is_finished || is_searching_for_name(export);
    WrittenRows rows = {slice_limit(buffer_view(&batch->bytes), batch->rows.items[count - 1].end),
                        batch->rows.items, count, export->count == 0};
    bool written = export->writer->put
                       ? export->writer->put(export, export->state, &rows, &export->error)
                       : export_emit(export, rows.bytes, &export->error);
    export->count += count;
    export->is_finished = !written || export->count == max_count;
    return !export->is_finished || is_searching_for_name(export);
}

static void free_batch(void *result) {
    ExportBatch *batch = result;
    buffer_free(&batch->bytes);
    VEC_FREE(batch->rows);
    free(batch);
}

Export *export_start(LoadedJob *run, const ExportOptions *options, Error *error) {
    assert(options->format < FORMAT_COUNT);
    static const ScanOps ops = {.begin = begin_batch,
                                .visit = visit_sample,
                                .merge = merge_batch,
                                .free_batch = free_batch};
    const ExportWriter *writer = writers[options->format];
    if (!writer) {
        error_set(error, ERROR_USAGE, "samples cannot be written as %s",
                  format_get_name(options->format));
        return nullptr;
    }
    Export *export = NEW(Export);
    export->run = run;
    export->options = *options;
    export->writer = writer;
    export->state = must_zalloc(1, writer->state_size);
    if (writer->prepare)
        writer->prepare(export->state, &export->options);
    export->file = output_file_open(options->path, options->force, error);
    if (!export->file || (writer->check && !writer->check(export, error))) {
        export_free(export);
        return nullptr;
    }
    export->gzip = path_is_compressed(options->path) ? gzip_writer_new() : nullptr;
    export->scan = scan_start(run, &export->options.scan, &ops, export);
    return export;
}

bool export_is_ready(Export *export) {
    if (loaded_job_get_status(export->run)->failure.kind)
        return true;
    if (is_searching_for_name(export) && !(export->scan && scan_is_finished(export->scan)))
        return !export->scan;
    if (!export->error.kind && !output_file_flush(export->file, &export->error))
        export->is_finished = true;
    return export->is_finished ||
           (scan_is_finished(export->scan) &&
            !(export->options.follows && loaded_job_is_following(export->run)));
}

void export_reject_selection(Export *export) {
    export->is_selection_rejected = true;
}

bool export_needs_other_selection(const Export *export) {
    return export->is_selection_rejected;
}

size_t export_get_count(const Export *export) {
    return export->count;
}

void export_set_count(Export *export, size_t count) {
    export->count = count;
}

bool export_emit(Export *export, Slice bytes, Error *error) {
    return (is_searching_for_name(export) ? output_file_defer : output_file_write)(
        export->file, export->gzip ? gzip_writer_add(export->gzip, bytes, false) : bytes, error);
}

const LoadedJob *export_get_job(const Export *export) {
    return export->run;
}

const ExportOptions *export_get_options(const Export *export) {
    return &export->options;
}

bool export_is_to_terminal(const Export *export) {
    return output_file_is_terminal(export->file);
}

bool export_finish(Export *export, Error *error) {
    scan_free(export->scan);
    export->scan = nullptr;
    export->is_finished = true;
    if (export->error.kind ||
        !redaction_check_names(loaded_job_get_redaction(export->run), &export->error)) {
        *error = export->error;
        return false;
    }
    return (!export->writer->finish || export->writer->finish(export, export->state, error)) &&
           (!export->gzip ||
            output_file_write(export->file, gzip_writer_add(export->gzip, S(""), true), error)) &&
           output_file_commit(export->file, error);
}

void export_free(Export *export) {
    if (!export)
        return;
    scan_free(export->scan);
    if (export->writer->free)
        export->writer->free(export->state);
    free(export->state);
    gzip_writer_free(export->gzip);
    output_file_free(export->file);
    free(export);
}
