// Charts of throughput, lag, backlog and workers on one time axis.
#pragma once

#include "analysis/health/health.h"
#include "report/document/document.h"

// Adds nothing unless a series other than the workers' has two points.
void report_add_charts(Document *document, const Health *health);
