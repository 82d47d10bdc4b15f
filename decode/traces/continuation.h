// Finds the rest of a trace that was logged one line to an entry.
#pragma once

#include "base/slice.h"

// `lines` followed `head`, which may span lines, in one output stream. Sets `is_part[i]` for each
// line that continues the trace in `head`, and returns the index after the last such line.
// Indentation is optional.
size_t find_trace_continuation(Slice head, const Slice *lines, size_t line_count, bool *is_part);
// Whether `text` is one line that is a frame or the opening of a trace.
bool is_trace_fragment(Slice text);
// Whether `text` starts as the dump of a Python interpreter or a Go runtime that crashed.
bool is_crash_dump(Slice text);
// Whether `text` is only the first line of a warning about a stuck step.
bool is_stuck_warning_without_stack(Slice text);
