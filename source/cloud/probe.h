// Identifies sample files from the first bytes of a few members of each name family.
#pragma once

#include "source/cloud/walk.h"

// The maximum number of reads per call.
#define PROBE_BUDGET 1000
// A file with the job's id in its name is fetched without a probe up to this size.
#define MAX_UNPROBED_BYTES STORAGE_CHUNK_BYTES

typedef struct {
    CandidateFiles *candidates; // `holds_samples` is set on completion
    HashMap *sample_families;   // known sample families, which are not probed again
    // Once a family is known to contain samples, probe only families with large files.
    bool only_large;
    // Returns false to request the heads of more files, spread over all candidates. May be nullptr.
    bool (*on_samples)(void *context, const CandidateFile *candidate, Slice head);
} ProbeRequest;

// The targets of `request` must outlive the call. May call `done` synchronously. An error means
// that a family could not be probed.
void probe_families(CallGroup *calls, const ProbeRequest *request, DoneCallback *done,
                    void *context);
