// The interface that an export format implements.
#pragma once

#include "export/export.h"

typedef struct {
    size_t end; // of its bytes in the batch
    const PCollection *pcollection;
} WrittenRow;

// The output of `write` for one batch of samples.
typedef struct {
    Slice bytes;
    const WrittenRow *rows;
    size_t count;
    bool is_first; // nothing was written before
} WrittenRows;

static inline Slice get_written_row(const WrittenRows *rows, size_t index) {
    return slice_skip(slice_limit(rows->bytes, rows->rows[index].end),
                      index ? rows->rows[index - 1].end : 0);
}

// Only `write` is required. `state` is `state_size` zero-initialized bytes.
typedef struct {
    size_t state_size;
    // Called first; may change which samples are selected.
    void (*prepare)(void *state, ExportOptions *options);
    // Called before any output. Returns false to reject the export.
    bool (*check)(const Export *export, Error *error);
    // On a worker.
    void (*write)(Buffer *out, Sample *sample, const ExportOptions *options);
    // Called for each batch in order. If nullptr, the bytes are emitted unchanged.
    bool (*put)(Export *export, void *state, const WrittenRows *rows, Error *error);
    bool (*finish)(Export *export, void *state, Error *error);
    void (*free)(void *state);
} ExportWriter;

[[nodiscard]] bool export_emit(Export *export, Slice bytes, Error *error);
const LoadedJob *export_get_job(const Export *export);
bool export_is_to_terminal(const Export *export);
// From `finish`, if the file holds fewer samples than were put.
void export_set_count(Export *export, size_t count);

#define DECLARE_WRITER(format, name, extensions) extern const ExportWriter name##_writer;
FOR_EACH_EXPORT_FORMAT(DECLARE_WRITER)
// Records that the selection of samples caused the error; see export_needs_other_selection.
void export_reject_selection(Export *export);
