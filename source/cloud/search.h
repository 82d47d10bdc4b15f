// Finds a job's sample files in its temp location: by the job id in their names, else by their
// times and first bytes.
#pragma once

#include "source/cloud/file_attribution.h"
#include "source/cloud/listing.h"

// State shared by successive searches for one job. Zero-initialize.
typedef struct {
    HashMap sample_families;
    HashMap named_jobs;
    FileAttribution *attribution; // set once files without the job's id in their names are found
    // The index of the prefix that holds sample files with the job's id, if `has_named_samples`.
    size_t named_prefix_index;
    bool has_named_samples;
} SearchCache;

// `job` must have a temp prefix. `cache` and `planner` must outlive the call.
void search_job_files(CallGroup *calls, const Job *job, SearchCache *cache, RefreshPlanner *planner,
                      const FileEvents *events, void *context);
void search_cache_free(SearchCache *cache);
