// Builds the lines that show a group's first failing input.
#pragma once

#include "analysis/diagnosis/diagnosis.h"
#include "report/document/document.h"

// The input's fields with their annotations, its window and its id. Moves `sample`.
void report_add_input(Document *document, const ExceptionGroup *group, Sample *sample);
// The input as it entered each fused step. Moves `sample`.
void report_add_input_path(Document *document, const Graph *graph, const ExceptionGroup *group,
                           Sample *sample);
