// The sample record of docs/record.md: the one definition of its keys and their JSON.
#pragma once

#include "store/sample.h"

typedef enum {
    RECORD_ID,
    RECORD_JOB,
    RECORD_SDK,
    RECORD_STEP,
    RECORD_PCOLLECTION,
    RECORD_SAMPLED_AT,
    RECORD_VALUE,
    RECORD_EVENT_TIME,
    RECORD_EVENT_TIME_LIMIT,
    RECORD_WINDOWS,
    RECORD_PANE,
    RECORD_EXCEPTION,
    RECORD_SOURCE,
    RECORD_STEP_INFERRED,
    RECORD_VALUE_INFERRED,
    RECORD_TEXT, // written only on request
    RECORD_FIELD_COUNT,
} RecordField;

Slice record_get_field_name(RecordField field);
// Returns RECORD_FIELD_COUNT if `name` is not a record key.
RecordField record_find_field(Slice name);

// One line of JSON, without its line feed.
void record_write(Buffer *out, Sample *sample, bool with_text);
void record_write_field(Buffer *out, Sample *sample, RecordField field);
// The results are valid until the cursor moves.
Value record_get_field(Sample *sample, RecordField field);
Value record_to_value(Sample *sample, bool with_text);

void record_write_windows(Buffer *out, const Element *element);
void record_write_pane(Buffer *out, const Element *element);
