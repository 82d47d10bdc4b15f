// Decides whether a failure is ongoing or has stopped.
#pragma once

#include "analysis/diagnosis/builder.h"

typedef struct Recency {
    const JobSnapshot *job;
    Micros as_of;             // the reference time; may be TIME_UNKNOWN
    Micros workers_ready_at;  // of the last WORKERS_READY_TEXT, or TIME_UNKNOWN
    bool has_started_workers; // according to messages or samples
} Recency;

// The occurrences of one group or error.
typedef struct {
    const JobMessage *message; // nullptr if only samples show it
    const KnownCause *cause;   // may be nullptr
    size_t count;
    Micros first_seen, last_seen;
    bool is_caught; // dead letters, which a successful job has not recovered
} Recurrence;

Recency recency_compute(const DiagnosisBuilder *builder);
// Whether the failure is ongoing at `as_of`, or was when the job ended.
bool recency_is_ongoing(const Recency *recency, const Recurrence *recurrence);
// Whether a failure in `span` could be ongoing.
bool recency_includes_span(const Recency *recency, const UnreadLogSpan *span);
