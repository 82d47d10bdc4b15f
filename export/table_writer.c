// The table that `samples` prints on a terminal. Retries of one input share a row.
#include "base/id_map.h"
#include "base/number.h"
#include "export/sample_text.h"
#include "export/writer.h"

// Rows after a failure are held back until its retries are counted, but only up to this size.
constexpr size_t MAX_PENDING_BYTES = 4 * MIB;

typedef struct {
    const PCollection *pcollection;
    size_t end; // in TableState.text
    size_t attempt_count;
} PendingRow;

typedef struct {
    const PCollection *heading; // the last one written
    VEC(PendingRow) rows;
    Buffer text;
    IdMap failures; // retry key to the index in `rows` plus one
} TableState;

// A row starts with its retry key.
static void write_row(Buffer *out, Sample *sample, const ExportOptions *options) {
    uint64_t key = sample_get_retry_key(sample);
    buffer_append(out, AS_MAP_KEY(key));
    append_table_row(out, sample, options->columns);
}

static bool flush_rows(Export *export, void *context, Error *error) {
    TableState *state = context;
    CLEANUP(buffer_free) Buffer out = {};
    for (size_t i = 0, start = 0; i < state->rows.count; start = state->rows.items[i++].end) {
        const PendingRow *row = &state->rows.items[i];
        if (state->heading != row->pcollection)
            append_table_heading(&out, row->pcollection, state->heading == nullptr);
        state->heading = row->pcollection;
        buffer_append(&out, (Slice){state->text.data + start, row->end - start});
        if (row->attempt_count > 1) {
            buffer_append(&out, S("    tried "));
            append_count(&out, (int64_t)row->attempt_count);
            buffer_append(&out, S(" times\n"));
        }
    }
    state->rows.count = state->text.size = 0;
    id_map_free(&state->failures);
    return !out.size || export_emit(export, buffer_view(&out), error);
}

static bool put_rows(Export *export, void *context, const WrittenRows *rows, Error *error) {
    TableState *state = context;
    for (size_t i = 0; i < rows->count; i++) {
        Slice text = get_written_row(rows, i);
        uint64_t key;
        memcpy(&key, text.data, sizeof key);
        uint32_t *number = key ? id_map_add(&state->failures, key) : &(uint32_t){};
        if (!*number) {
            buffer_append(&state->text, slice_skip(text, sizeof key));
            VEC_PUSH(state->rows, (PendingRow){rows->rows[i].pcollection, state->text.size, 0});
            *number = (uint32_t)state->rows.count;
        }
        state->rows.items[*number - 1].attempt_count++;
    }
    bool awaits_retries = state->failures.count && state->text.size < MAX_PENDING_BYTES &&
                          !export_get_options(export)->follows;
    return awaits_retries || flush_rows(export, state, error);
}

static void free_state(void *context) {
    TableState *state = context;
    VEC_FREE(state->rows);
    buffer_free(&state->text);
    id_map_free(&state->failures);
}

const ExportWriter table_writer = {.state_size = sizeof(TableState),
                                   .write = write_row,
                                   .put = put_rows,
                                   .finish = flush_rows,
                                   .free = free_state};
