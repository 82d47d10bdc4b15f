// Builds the report of one exception group or one job error. An interactive document has
// everything, most urgent first, except the input's fields, which the UI shows in another pane.
#pragma once

#include "analysis/diagnosis/diagnosis.h"
#include "report/document/document.h"

void report_add_group(Document *document, const LoadedJob *run, const Diagnosis *diagnosis,
                      const ExceptionGroup *group);
void report_add_job_error(Document *document, const LoadedJob *run, const Diagnosis *diagnosis,
                          const JobError *error);
// Adds nothing if `cause` is nullptr.
void report_add_advice(Document *document, unsigned depth, const KnownCause *cause, Slice advice);
// One warning for each source that could not be read.
void report_add_gaps(Document *document, const Coverage *coverage);
