// The profile report, for `dfpeek profile` and the Profile view.
#pragma once

#include "analysis/profile/profile.h"
#include "report/sample_links.h"

// Adds one PCollection. An interactive document gets one line per field, which unfolds to a bar
// chart whose rows link to their samples. `links` may be nullptr.
void write_profile_report(Document *document, SampleLinks *links, const LoadedJob *run,
                          const PCollectionProfile *profile);
