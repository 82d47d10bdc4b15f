// Counts as a chart one line high.
#pragma once

#include "base/buffer.h"

typedef enum {
    BARS_ASCII = 1,
    BARS_BASELINE = 2, // a count of 0 has the lowest bar instead of a blank
} BarStyle;

constexpr size_t BAR_UNKNOWN = SIZE_MAX; // a count that is drawn as a question mark

// Appends one column for each count. Only 0 gets the lowest level.
void append_bars(Buffer *out, const size_t *counts, size_t count, unsigned style);
