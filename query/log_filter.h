// Selects job messages and log entries: the options of `dfpeek logs`, and the Messages view's
// filter.
#pragma once

#include "base/pattern.h"
#include "query/query.h"

// Unparsed option values; nullptr if not set.
typedef struct {
    const char *severity; // the lowest; nullptr for warning
    const char *log, *step, *since, *until;
    const char *grep; // a regular expression
} LogFilterOptions;

typedef struct {
    Importance min_importance;
    Slice log;
    Query *query;     // the step and the time range
    Pattern *pattern; // may be nullptr
    LogScope scope;   // makes a source list the entries that can match
    Arena arena;
} LogFilter;

typedef VEC(const LogEntry *) LogEntryList;

// Parses words such as `severity:info log:worker step:"Write rows" timeout`, in which those without
// a key are a regular expression. The results are in `arena`.
LogFilterOptions parse_log_filter_words(Slice words, Arena *arena);
// Copies `options`. Sets ERROR_USAGE if one is invalid. Free the filter in either case.
[[nodiscard]] bool log_filter_init(LogFilter *filter, const LogFilterOptions *options,
                                   Error *error);
void log_filter_free(LogFilter *filter);
// Oldest first. The entries belong to `logs`; the caller frees the list. Thread-safe.
LogEntryList log_filter_select(const LogFilter *filter, const LogSnapshot *logs,
                               const Graph *graph);

// "debug", "info", "warning" or "error".
Slice get_severity_name(Importance importance);
// "job-message" for one of the job's own messages.
Slice get_log_name(const JobMessage *message);
