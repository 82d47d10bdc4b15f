// Job messages and log entries, as a document and as records.
#pragma once

#include "query/log_filter.h"
#include "report/document/document.h"

// One line for each entry, whose tag is its index in `entries` plus one. If `is_compact`, a trace
// is folded below its root cause, and repeats of an error are one line with a count, at the newest.
void report_add_log_entries(Document *document, const Job *job, const LogEntryList *entries,
                            bool is_compact);
Value build_log_record(ValueBuilder *builder, const LogEntry *entry);
