// Human-readable forms of samples, escaped for a terminal.
#pragma once

#include "store/sample.h"

// Appends the heading of one PCollection's rows.
void append_table_heading(Buffer *out, const PCollection *pcollection, bool is_first);
// Appends the id; the time, window and pane unless they are a batch job's defaults; the value,
// truncated to `columns` unless 0; and the exception.
void append_table_row(Buffer *out, Sample *sample, size_t columns);
// The element as its SDK printed it, or its value as JSON; then its trace, indented.
void append_sample_text(Buffer *out, Sample *sample);
