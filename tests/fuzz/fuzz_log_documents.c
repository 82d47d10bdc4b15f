// A reply of job messages or log entries, and the traces that its entries hold a line each.
#include "job/logs/log_lines.h"
#include "tests/fuzz/fuzz.h"

static void on_record(void *context, LogRecord *record) {
    LogBatch *batch = context;
    record->number = batch->records.count;
    log_batch_add(batch, record);
}

static void on_unread_spans(void *, const Value *) {
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    LogBatch batch = {};
    Error error = {};
    if (parse_log_document((Slice){(const char *)data, size},
                           &(LogDocumentEvents){&batch, on_record, on_unread_spans}, &error))
        join_trace_lines(&batch.records, &batch.arena);
    for (size_t i = 0; i < batch.records.count; i++)
        (void)classify_log_entry(&batch.records.items[i].message);
    log_batch_free(&batch);
    return 0;
}
