// Builds the lines that show an exception and its stack trace.
#pragma once

#include "decode/traces/trace.h"
#include "report/document/document.h"

// "Type: message" with every line of `message`. `prefix` is "" for the root cause.
void report_add_exception(Document *document, const char *prefix, Slice type, Slice message);
// The frame without its function's package, then its source line if known.
void report_add_culprit_frame(Document *document, const StackFrame *frame);
// For a static document: the culprit frame, its callers in user code, and related exceptions.
void report_add_trace_summary(Document *document, const Trace *trace);
// Every frame, with those of Beam and libraries folded. `key` seeds the keys of the folds.
void report_add_full_trace(Document *document, const Trace *trace, uint64_t key);
// Adds the start of `text` as children of the last line, with a note if there is more.
void report_add_error_text(Document *document, Slice text);
