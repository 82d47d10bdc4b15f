// The name, sentence and advice of each kind of symptom. None is terminal-safe yet.
#pragma once

#include "analysis/diagnosis/diagnosis.h"

typedef struct {
    Slice kind;   // as in records: "retry-loop"
    Slice text;   // names the step
    Slice advice; // may be empty
} SymptomText;

// Appends the sentence to `text` and any advice to `advice`.
typedef void SymptomDescriber(const Symptom *symptom, const LoadedJob *run, Buffer *text,
                              Buffer *advice);

SymptomText describe_symptom(const Symptom *symptom, const LoadedJob *run, Arena *arena);
// "still failing after 17h, on 1 input".
void append_still_failing(Buffer *out, const ExceptionGroup *group);
