// The symptoms that element counts show. docs/health.md has the thresholds.
#pragma once

#include "analysis/health/health.h"

// The details of SYMPTOM_DEAD_LETTERS, SYMPTOM_LOW_OUTPUT and SYMPTOM_LATE_DATA.
typedef struct {
    int64_t count; // the dead letters, the output or the dropped elements
    int64_t input; // -1 if unknown
    bool is_running;
    Slice tag, writer;            // of dead letters; each may be absent
    int64_t old_count, old_input; // of low output; `old_input` is 0 without a run to compare with
    Slice old_job;                // that run's id; may be absent
    bool is_baseline;             // the user chose that run
} FlowSymptom;

// Whether `count` dead letters of `input` elements are a symptom rather than a note.
bool is_notable_error_count(int64_t count, int64_t input);
void detect_dead_letters(const HealthInput *input, Health *health);
void detect_low_output(const HealthInput *input, Health *health);
void detect_late_data(const HealthInput *input, Health *health);

// Makes a job read what these detectors need: its metrics and, without a baseline, the last
// successful run if a step drops enough for that to affect the verdict.
void add_flow_resources(LoadOptions *options, bool has_baseline);
