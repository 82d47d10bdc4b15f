// The health report: the Health view, and the same sections of the diagnosis page.
#pragma once

#include "analysis/diagnosis/diagnosis.h"
#include "report/document/document.h"

// One sentence: the leading symptom if no exception or error leads, else the headline.
void append_summary(Buffer *out, const LoadedJob *run, const Diagnosis *diagnosis);
// The verdict, the symptoms and the notes. A symptom's lines are tagged with its index plus one.
void report_add_verdict(Document *document, const LoadedJob *run, const Diagnosis *diagnosis);
// The charts, the stages and the element counts.
void report_add_health_figures(Document *document, const LoadedJob *run,
                               const Diagnosis *diagnosis);
