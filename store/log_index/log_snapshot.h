// An immutable, reference-counted snapshot of a LogIndex, which workers share. It joins exception
// samples with the log entries of the same failure.
#pragma once

#include "decode/traces/trace.h"
#include "job/graph/graph.h"
#include "job/logs/message.h"
#include "job/logs/unread_spans.h"
#include "store/segments/sample_exception.h"

// An exception sample's texts as stored; each may be absent.
typedef struct {
    Slice error, failed_transform, instruction;
} RawException;

typedef struct LogSnapshot LogSnapshot;

typedef struct LogIndex LogIndex;

// A snapshot of `index` that shares its analyzed entries. The graph must outlive the result.
LogSnapshot *log_snapshot_new(const Job *job, const Graph *graph, LogIndex *index);
// Thread-safe, and both accept nullptr. The last release frees the snapshot.
const LogSnapshot *log_snapshot_retain(const LogSnapshot *logs);
void log_snapshot_release(const LogSnapshot *logs);

// Parses `raw`, and fills in missing frames and steps from a matching log entry. Thread-safe.
// The result points into `raw`, `arena` and the snapshot.
SampleException log_snapshot_join_exception(const LogSnapshot *logs, const RawException *raw,
                                            Arena *arena);

// Oldest first. A log entry that duplicates a job message is omitted.
const LogEntry *log_snapshot_get_entries(const LogSnapshot *logs, size_t *count);
const UnreadLogSpan *log_snapshot_get_unread_spans(const LogSnapshot *logs, size_t *count);
const UserCode *log_snapshot_get_user_code(const LogSnapshot *logs);
HeaderHashes hash_exception_header(const Exception *exception);
// `step` may be absent.
uint64_t compute_group_id(Slice step, uint64_t signature);
// Java also reports a failure for each upstream fused step; those samples share this key. 0 for
// other SDKs, or without an instruction id.
uint64_t compute_fused_key(const Trace *trace, Slice instruction);
