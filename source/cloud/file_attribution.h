// Attributes a sample file whose name has no job id. Compares its time, job ids and PCollections
// with this job and with the project's concurrent jobs that share the temp location.
#pragma once

#include "base/hash_map.h"
#include "base/limits.h"
#include "source/cloud/names.h"

typedef struct FileAttribution FileAttribution;

FileAttribution *attribution_new();
// Takes nullptr.
void attribution_free(FileAttribution *attribution);

// Discovers new concurrent jobs, except those in `named_jobs`, whose file names contain their id.
// The arguments must outlive the call. After an error, some may be missing.
void attribution_update_jobs(CallGroup *calls, FileAttribution *attribution, const Job *job,
                             const HashMap *named_jobs, DoneCallback *done, void *context);

// The maximum size of the head that is examined.
#define ATTRIBUTION_HEAD_BYTES (4 * MIB)

typedef struct {
    const char *bucket, *name;
    Micros written;
    Slice head; // up to the whole file
} UnnamedFile;

// Returns whether `file` or an earlier file uses the PCollection ids of this job's graph.
bool attribution_observe_file(FileAttribution *attribution, const UnnamedFile *file);

typedef enum {
    OWNER_THIS_JOB,
    OWNER_ANOTHER_JOB,
    OWNER_UNKNOWN_JOB, // has none of this job's PCollections, although other files do
    OWNER_AMBIGUOUS,   // sets the error
} FileOwner;

FileOwner attribution_find_owner(FileAttribution *attribution, const UnnamedFile *file,
                                 Error *ambiguity);
