// Words a job's stages, its stragglers and the problems of its SDK version.
#pragma once

#include "report/document/document.h"
#include "report/health/symptom.h"

SymptomDescriber describe_straggler, describe_sdk_problem;

// "Stage F14 (Read, Parse)". Many steps are abbreviated to their outermost composites.
void append_stage_steps(Buffer *out, const Stage *stage);
// The states and times of the stages that took longest. Adds nothing if no stage has a start time.
void report_add_stages(Document *document, const Diagnosis *diagnosis);
