// Analyzed messages and log entries. A chunk is immutable once a snapshot shares it.
#pragma once

#include "job/logs/log_entry.h"
#include "job/secrets/masker.h"
#include "store/log_index/log_snapshot.h"
#include "store/redact/redact.h"

typedef struct LogChunk LogChunk;
typedef VEC(LogChunk *) LogChunkList;

typedef struct {
    const Job *job;
    UserCode user_code;
    const Masker *masker; // may be nullptr
} LogAnalysisContext;

// `capacity` is the number of entries to allocate at once.
LogChunk *log_chunk_new(size_t capacity);
// Thread-safe. The last release frees the chunk.
LogChunk *log_chunk_retain(LogChunk *chunk);
void log_chunk_release(LogChunk *chunk);

// For the texts of the entries, which must live as long as the chunk.
Arena *log_chunk_get_arena(LogChunk *chunk);
// Parses the trace of `record` and finds its cause. The result is valid until the next call.
LogEntry *log_chunk_add_entry(LogChunk *chunk, const LogRecord *record,
                              const LogAnalysisContext *context);
void log_chunk_remove_last_entry(LogChunk *chunk);
// Call after the last entry. `redaction` may be nullptr; it does not change any entry's group.
void log_chunk_finish(LogChunk *chunk, const Redaction *redaction);

const LogEntry *log_chunk_get_entries(const LogChunk *chunk, size_t *count);
// An estimate of the memory that the chunk's entries take.
size_t log_chunk_get_byte_count(const LogChunk *chunk);
