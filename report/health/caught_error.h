// Describes the error that a step's sampled dead letters carry.
#pragma once

#include "report/health/symptom.h"

// For a step whose element counts do not show its dead letters.
SymptomDescriber describe_caught_error;
// Appends a sentence about the error of `symptom->group`, and its advice.
void append_caught_error(const Symptom *symptom, Buffer *text, Buffer *advice);
