// The time spans of a job's logs that were left unread, with a bound on their number.
#pragma once

#include "base/hash_map.h"
#include "job/logs/log_lines.h"

typedef struct {
    unsigned query_kind;
    UnreadLogSpan span;
} QuerySpan;

// Zero-initialize.
typedef struct {
    VEC(QuerySpan) spans;
    HashMap excluded_texts; // owns the spans' texts
} LogSpanSet;

// Copies the span's excluded text. A full set drops that text and merges `span` into a similar one.
void log_spans_add(LogSpanSet *set, unsigned query_kind, UnreadLogSpan span);
// Removes the failed and timed-out spans that a new query from `start` retries.
void log_spans_remove_retried(LogSpanSet *set, unsigned query_kind, Micros start);
// Writes a JSON array.
void log_spans_write_json(Buffer *out, const LogSpanSet *set);
void log_spans_free(LogSpanSet *set);
