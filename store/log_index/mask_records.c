#include "store/log_index/mask_records.h"

#include "base/parallel.h"
#include "job/secrets/replies.h"

constexpr size_t RANGE_RECORD_COUNT = 1024;

typedef struct {
    const Masker *masker;
    LogRecord *records;
    Arena *arenas; // for the masked texts of each range
} RecordMasking;

// The batch owns its texts, so a masked text replaces the original if it fits.
static void mask_record(const Masker *masker, LogRecord *record, Arena *scratch, Arena *arena) {
    Slice text = record->message.text;
    Slice prefix = mask_text(masker, slice_limit(text, record->trace_offset), 0, scratch);
    Slice trace = mask_text(masker, slice_skip(text, record->trace_offset), 0, scratch);
    record->step = mask_text(masker, record->step, 0, arena);
    if (prefix.data == text.data && trace.data == slice_get_end(prefix))
        return;
    CLEANUP(buffer_free) Buffer masked = {};
    buffer_append(&masked, prefix);
    buffer_append(&masked, trace);
    char *data = masked.size <= text.size ? (char *)text.data : arena_alloc(arena, masked.size + 1);
    record->message.text =
        (Slice){memcpy(data, buffer_get_text(&masked), masked.size + 1), masked.size};
    record->trace_offset = prefix.size;
}

static void mask_range(void *context, size_t start, size_t end) {
    const RecordMasking *masking = context;
    CLEANUP(arena_free) Arena scratch = {};
    for (size_t i = start; i < end; i++, arena_reset(&scratch))
        mask_record(masking->masker, &masking->records[i], &scratch,
                    &masking->arenas[start / RANGE_RECORD_COUNT]);
}

void mask_log_records(Masker *masker, LogBatch *batch, size_t start) {
    size_t count = batch->records.count - start, range_count = count / RANGE_RECORD_COUNT + 1;
    if (count == 0)
        return;
    RecordMasking masking = {masker, batch->records.items + start,
                             must_zalloc(range_count, sizeof(Arena))};
    for (size_t i = 0; masker && i < count; i++)
        masker_add_launch_command(masker, masking.records[i].message.text);
    if (masker)
        masker_publish_values(masker);
    parallel_for(count, RANGE_RECORD_COUNT, mask_range, &masking);
    for (size_t i = 0; i < range_count; i++)
        arena_adopt(&batch->arena, &masking.arenas[i]);
    free(masking.arenas);
}
