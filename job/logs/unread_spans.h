// The parts of a job's logs that were not read, and their form in logs.json.
#pragma once

#include "base/arena.h"
#include "base/timestamp.h"
#include "decode/value/value.h"

#define UNREAD_SPANS_KEY "unreadSpans"

typedef enum {
    UNREAD_OVER_BUDGET, // there were more entries than the budget of calls or of memory allows
    UNREAD_TIMED_OUT,   // Logging had not finished its search when the time budget ended
    UNREAD_FAILED,      // a request failed although others succeeded
    UNREAD_EVICTED,     // the entries were read, but the log index dropped them to limit memory
    UNREAD_OVER_LIMIT,  // the reader had the number of entries that it was asked for
} UnreadReason;

// A time span whose log entries were not all read. A bound of TIME_UNKNOWN is open.
typedef struct {
    Micros start, end;
    UnreadReason reason;
    Slice log;           // if present, only this log is affected
    Slice excluded_text; // if present, only the entries that contain this text are affected
} UnreadLogSpan;

void unread_span_write_json(Buffer *out, const UnreadLogSpan *span);
// The result's texts are copied to `arena`.
UnreadLogSpan unread_span_from_json(const Value *json, Arena *arena);
