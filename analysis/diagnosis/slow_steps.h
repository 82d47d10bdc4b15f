// The details of the symptoms `stuck` and `hot-key`.
#pragma once

#include "analysis/diagnosis/builder.h"
#include "analysis/health/slow_step.h"

// Adds a symptom for the step of `error`, whose message has a SlowStepWarning, unless there is one.
void add_slow_step_symptom(DiagnosisBuilder *builder, SymptomList *symptoms, const JobError *error);
// Merges a SYMPTOM_HOT_KEY_STRAGGLER into the logged hot key of a step in its stage. Returns false
// if `symptoms` has none.
bool merge_hot_key_straggler(DiagnosisBuilder *builder, SymptomList *symptoms,
                             const Symptom *straggler);
const KnownCause *get_hot_key_cause(void);
// Adds a symptom if the job has been draining or cancelling for too long.
void add_slow_stop_symptom(DiagnosisBuilder *builder, SymptomList *symptoms);
