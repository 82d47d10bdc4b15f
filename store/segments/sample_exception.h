// The `exception` of a sample record.
#pragma once

#include "job/logs/message.h"

// Absent texts, and a line of 0, are unknown.
typedef struct {
    Slice step;           // the full name of the step that failed
    Slice type, message;  // of the root cause; the message's first line
    Slice file, function; // the innermost frame in user code
    int64_t line;
    uint64_t group;
    Slice instruction;
    Slice trace; // the complete text as stored
    // The rest is not part of the record, so it is zero for an exported sample.
    uint64_t signature;
    const LogEntry *logged; // the log entry that provided the frames; may be nullptr
    uint64_t fused;         // from fused_key
    Slice transform;        // the failing step's id as stored
} SampleException;
