// Joins the traces that were logged one line to an entry, and finds the entries below the severity
// ERROR that report a failure.
#pragma once

#include "job/logs/log_entry.h"

// Texts that are worth reading at any severity. Ends with nullptr.
extern const char *const notable_log_phrases[];

// Replaces the lines of each trace with one record. Only lines of one log, worker and thread join.
void join_trace_lines(LogRecordList *records, Arena *arena);
// Raises the importance of an entry that reports a failure. Returns false for an entry to discard:
// the other output of a starting worker, which holds the pipeline's options, secret or not.
[[nodiscard]] bool classify_log_entry(JobMessage *message);
// Whether `text` is an error of pip's, which Dataflow logs as INFO.
bool is_installer_error(Slice text);
