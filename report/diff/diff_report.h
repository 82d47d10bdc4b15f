// The diff report, for `dfpeek diff` and the Compare view.
#pragma once

#include "analysis/diff/diff.h"
#include "report/sample_links.h"

// Adds the first `change_count` changes. `sources` identify runs that have no job id; either may be
// nullptr, as may `links`. An interactive document gets short step names.
void write_diff_report(Document *document, SampleLinks *links, const DiffResult *result,
                       const char *const sources[2], size_t change_count);
