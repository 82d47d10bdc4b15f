// Formats a profile's statistics as text, and as the filters that select the underlying samples.
#pragma once

#include "analysis/profile/profile.h"

// "integer", "integer 93%, string 7%", "string of JSON".
void append_field_types(Buffer *out, const FieldProfile *field);
// "1 to 6", "2026-03-02T07:00:12.169Z to …"; nothing if `field` has no numbers or times.
void append_field_range(Buffer *out, const FieldProfile *field);
// 0%, 0.4%, 12%, >99%, 100%. Rounding never yields 0% or 100%.
void append_percentage(Buffer *out, size_t count, size_t total);
// JSON, except that decimals, times and enums are unquoted. A truncated value ends with "…".
void append_top_value(Buffer *out, const TopValue *top);
// Rounds to six significant digits, or to an integer.
void append_rounded_number(Buffer *out, double number);

// False for a numeric field whose most frequent value is under 10%: its histogram is more useful.
bool has_informative_top_values(const FieldProfile *field);

// Each appends a --where expression. The path of a hot key is "value[0]".
void append_value_filter(Buffer *out, Slice path, const TopValue *value);
void append_type_filter(Buffer *out, Slice path, FieldType type); // TYPE_NULL selects nulls
void append_missing_filter(Buffer *out, Slice path);
void append_bin_filter(Buffer *out, Slice path, const HistogramBin *bin);
void append_window_filter(Buffer *out, const WindowProfile *window);
void append_timing_filter(Buffer *out, PaneTiming timing);
