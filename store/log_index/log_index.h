// Accumulates a job's messages and log entries. Each is parsed and analyzed once, and snapshots
// share the result. Only the event loop's thread uses an index.
#pragma once

#include "job/secrets/masker.h"
#include "store/log_index/log_chunk.h"

typedef struct {
    const char *user_code;      // the value of --user-code; may be nullptr
    Masker *masker;             // learns the secrets of a launcher's command line; may be nullptr
    const Redaction *redaction; // may be nullptr
    // Keeps the start-up and launcher entries that a diagnosis discards, and changes no severity.
    bool is_listing;
} LogIndexOptions;

LogIndex *log_index_new(LogIndexOptions options);
void log_index_free(LogIndex *index);

// Adds the messages or entries of a reply that the index does not have yet.
[[nodiscard]] bool log_index_add_document(LogIndex *index, Slice document, Error *error);
// The same for records that are already parsed. Leaves `batch` empty.
void log_index_add_batch(LogIndex *index, LogBatch *batch);
// Ends a read; the next snapshot seals its entries. Entries from refreshes have a size limit, past
// which the oldest repeated errors are evicted.
void log_index_finish_reading(LogIndex *index, bool is_refresh);
// Whether a new snapshot would differ from the last.
bool log_index_has_changed(const LogIndex *index);

typedef struct {
    LogChunkList chunks;
    VEC(UnreadLogSpan) unread_spans;
    UserCode user_code; // its prefixes belong to the index
    const Masker *masker;
} LogChunkSet;

// The spans' texts are allocated in `arena`.
LogChunkSet log_index_collect_chunks(LogIndex *index, const Job *job, Arena *arena);
void log_chunk_set_free(LogChunkSet *set);
