// Describes one step: its full name, DoFn class and display data.
#pragma once

#include "job/graph/graph.h"
#include "report/document/document.h"

// A composite of a single step is described together with that step.
void report_add_step_details(Document *document, const Graph *graph, const Step *step);
