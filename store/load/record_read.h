// Parses a record that dfpeek exported.
#pragma once

#include "job/graph/graph.h"
#include "store/segments/sample_exception.h"

typedef struct {
    uint64_t id;
    Slice job, step, pcollection, source;
    bool step_is_inferred;
    Micros sampled_at;
    Element element;
    bool failed;
    SampleException exception;
    Slice text; // absent unless it was exported --with-text
    bool text_is_printed;
    // The first invalid field, whose value is left unknown, and its expected type.
    const char *invalid_field, *expected_type;
} StoredRecord;

// Accepts records rewritten by jq, pandas, DuckDB or PowerShell. The result points into `json` and
// the builder's arena.
[[nodiscard]] bool record_read(Slice json, ValueBuilder *builder, StoredRecord *record,
                               Error *error);
