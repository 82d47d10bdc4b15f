// Abbreviated values and UTC times for display. The output is not escaped for a terminal.
#pragma once

#include "decode/value/element.h"

// On one line: {id: 7, tags: ["a", "b"]}. Stops soon after `max_bytes`, however large the value.
void append_brief_value(Buffer *out, const Value *value, size_t max_bytes);
// The same, but text has no quotes and no tag.
void append_brief_cell(Buffer *out, const Value *value, size_t max_bytes);

// 03-02 09:20:02, or with `millis` 03-02 09:20:02.500. Nothing for an unknown time.
void append_brief_time(Buffer *out, Micros time, bool millis);
// 1 sample; 1,204 samples.
void append_counted(Buffer *out, size_t count, const char *noun);
