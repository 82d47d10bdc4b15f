// Which sources of a diagnosis were read, and which parts of them were not.
#pragma once

#include "store/loaded_job.h"

typedef enum {
    DATA_MESSAGES,
    DATA_LOGS,
    DATA_SAMPLES,
    DATA_TIME_SERIES,
    DATA_METRICS,
    DATA_SOURCE_COUNT,
} DataSource;

typedef enum {
    COVERAGE_COMPLETE,
    COVERAGE_PARTIAL,
    COVERAGE_UNREADABLE,
    COVERAGE_ABSENT, // the source has none; a pasted trace has no samples
    COVERAGE_PENDING,
    COVERAGE_EMPTY,   // Cloud Monitoring replied, but has no series for the job
    COVERAGE_SKIPPED, // not needed for this job or command
} CoverageStatus;

typedef struct {
    CoverageStatus status;
    Error error; // the reason for COVERAGE_PARTIAL or COVERAGE_UNREADABLE, if it is an error
} SourceCoverage;

typedef struct {
    SourceCoverage sources[DATA_SOURCE_COUNT];
    const UnreadLogSpan *unread_spans;
    size_t unread_span_count;
    UnreadFiles unread_files; // that can match the time filter
    bool absence_is_gap;      // no verdict was reached, so an absent source is a gap too
} Coverage;

// Call on the event loop's thread. The result points into `loaded_job_get_logs(run)`.
Coverage coverage_compute(const LoadedJob *run);
// Whether a source failed or was truncated, so that any count may be too low.
bool coverage_has_errors(const Coverage *coverage);
// Whether `span` may hold further entries like `message`, which may be nullptr.
bool unread_span_affects_message(const UnreadLogSpan *span, const JobMessage *message);
// Whether occurrences of `message`, which may be nullptr, can be missing from its count.
bool coverage_is_count_partial(const Coverage *coverage, const JobMessage *message);

// Whether the element counts were read, as far as the source has any.
bool coverage_includes_counts(const Coverage *coverage);
// Whether lag was checked as far as it can be, or need not be.
bool coverage_includes_lag(const Coverage *coverage);

// "messages", "logs", "samples", "time_series", "metrics".
Slice data_source_get_name(DataSource source);
// "complete", "partial", "unreadable", "absent", "pending", "empty", "skipped".
Slice coverage_status_get_name(CoverageStatus status);
