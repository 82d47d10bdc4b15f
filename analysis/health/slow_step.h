// Symptom.details of SYMPTOM_STUCK and SYMPTOM_HOT_KEY.
#pragma once

#include "decode/traces/trace.h"

typedef struct {
    Micros duration;                       // the longest reported; 0 if unknown
    const StackFrame *frame;               // the user's, from the logged stack; may be nullptr
    bool has_timed_out;                    // `duration` exceeded the element timeout
    bool is_draining;                      // a job that is slow to stop; otherwise it is cancelling
    Slice key;                             // absent unless hot keys are logged
    size_t key_sample_count, sample_count; // in Symptom.pcollection: with `key`, and in all
} SlowStep;
