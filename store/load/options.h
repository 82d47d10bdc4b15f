// What to load of a job, and how.
#pragma once

#include "job/graph/graph.h"
#include "source/source.h"

// Excludes sample files before they are fetched. The zero value excludes none.
typedef struct {
    Micros min_update_time;
    bool (*allows_pcollection)(const void *context, const Graph *graph,
                               const PCollection *pcollection);
    const void *context;
} FileFilter;

// The newest `count` files that fit, as far as they are within MAX_SELECTED_BYTES.
typedef struct {
    size_t count;
    Micros min_time, max_time;      // of the last write; 0 for no bound
    const PCollection *pcollection; // that the path names; nullptr for any file
    bool is_oldest_first;           // selects the oldest instead
    bool is_additional;             // files that were selected before do not count
} FileSelection;

constexpr uint64_t MAX_SELECTED_BYTES = 1024 * (uint64_t)MIB;

struct LoadedJob;

// Pointer members must outlive the loaded job, except those in `source`.
typedef struct {
    SourceRequest source;
    unsigned resources; // resources to read in addition to the job and its pipeline
    // Returns the resources that those read so far make necessary. May be nullptr.
    unsigned (*get_dependent_resources)(const struct LoadedJob *run);
    bool skips_samples; // reads no sample file
    // For the UI: loads the newest files first and publishes each on arrival. Otherwise samples are
    // published in listing order.
    bool interactive;
    bool follows;        // refreshes periodically until the job ends
    bool may_stop_early; // for --limit: fetches few files at first, and ramps up
    FileFilter filter;
    // If it has a count, a remote source fetches only these of the files that it first lists, and
    // those of loaded_job_select_files.
    FileSelection budget;
    const char *layout; // --layout
    const char *coder;  // --coder
    const char *descriptor_set;
    const char *redact;    // FIELD,…
    const char *keep;      // PATH,…
    const char *user_code; // comma-separated file and package prefixes of user code
} LoadOptions;
