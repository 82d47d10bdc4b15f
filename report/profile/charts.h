// The bar charts of the profile report. Each row links to the samples that it counts.
#pragma once

#include "analysis/profile/profile.h"
#include "report/sample_links.h"

typedef struct {
    Document *document;
    SampleLinks *links;
    const PCollectionProfile *profile;
    Buffer label, filter; // of the next row
} ChartWriter;

// The field's types, nulls, missing count, histogram and top values.
void chart_write_field(ChartWriter *writer, const FieldProfile *field);
void chart_write_top_values(ChartWriter *writer, Slice path, const TopValues *top);
void chart_write_panes(ChartWriter *writer);
void chart_write_windows(ChartWriter *writer, size_t first_index);

// Whether any sample has a known pane timing.
bool has_pane_timings(const PCollectionProfile *profile);
// "73 early, 33 on time, 20 late". `counts` is indexed by PaneTiming.
void append_timings(Buffer *out, const size_t *counts);
