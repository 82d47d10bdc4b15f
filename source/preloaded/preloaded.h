// A source for a job whose resources are already in memory. It has no sample files.
#pragma once

#include "source/source.h"

typedef struct PreloadedJob {
    // A resource with no bytes and no error is absent.
    struct {
        Buffer bytes;
        Error *error; // may be nullptr
    } resources[RESOURCE_COUNT];
    Micros observed_at;
} PreloadedJob;

// Stores a copy of `error` unless it is nullptr, else of `bytes`.
void preloaded_job_set_resource(PreloadedJob *job, JobResource resource, Slice bytes,
                                const Error *error);
void preloaded_job_free(PreloadedJob *job);

// `job` must outlive the source.
Source *preloaded_source_open(const PreloadedJob *job, SourceEvents events);
