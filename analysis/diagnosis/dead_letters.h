// Turns the groups of sampled dead letters into symptoms.
#pragma once

#include "analysis/diagnosis/builder.h"

// Gives each step's dead-letter symptom its leading caught group, and adds those that are missing.
void add_dead_letter_symptoms(const Diagnosis *diagnosis, SymptomList *symptoms);
