// Parses job messages and log entries, in the form of Google's replies, into records.
#pragma once

#include "job/graph/graph.h"
#include "job/logs/message.h"
#include "job/logs/unread_spans.h"

// A message or an entry before analysis. LogEntry describes the fields that both have.
typedef struct {
    JobMessage message;
    size_t trace_offset;
    Slice worker, step, instruction; // as its own fields name them
    Slice id;                        // Logging's insertId, or a message's id
    uint64_t stream;                 // a hash of its log, worker and thread
    size_t number;                   // in the order of reading
    bool is_log_entry;
    bool is_from_launcher; // it names a line of the launcher's code, as the machine's do not
    bool is_stream_end;    // later entries of its log and worker may continue its trace
} LogRecord;

typedef VEC(LogRecord) LogRecordList;

// Records with the arena that holds their texts. All zero is empty.
typedef struct {
    LogRecordList records;
    Arena arena;
} LogBatch;

// Both results point into the JSON object and `arena`. A record without text is to be skipped.
LogRecord log_record_from_entry(const Value *entry, Arena *arena);
LogRecord log_record_from_message(const Value *message);
// Appends `record`, with copies of its texts.
void log_batch_add(LogBatch *batch, const LogRecord *record);
void log_batch_free(LogBatch *batch);

typedef struct {
    void *context;
    // The record's texts last until the callback returns.
    void (*on_record)(void *context, LogRecord *record);
    void (*on_unread_spans)(void *context, const Value *list);
} LogDocumentEvents;

// Reads the `jobMessages`, `entries` and UNREAD_SPANS_KEY lists of `document`, an entry at a time.
[[nodiscard]] bool parse_log_document(Slice document, const LogDocumentEvents *events,
                                      Error *error);
// Copies the record's texts to `arena`.
void log_record_copy_texts(LogRecord *record, Arena *arena);
// For qsort: in the order in which the entries were written.
int compare_log_records(const void *left, const void *right);

// Absent, or TIME_UNKNOWN, unless `object` has a non-empty string under `key`.
Slice get_text_field(const Value *object, Slice key);
Micros get_time_field(const Value *object, Slice key);

// The full name of the one step that runs this DoFn; absent if there is none, or several.
Slice find_dofn_step(const Job *job, const Graph *graph, Slice dofn);
