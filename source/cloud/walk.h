// Searches temp prefixes for objects that contain a job's id, or contain no id and were written
// during the job's lifetime.
#pragma once

#include "base/hash_map.h"
#include "source/cloud/names.h"
#include "source/cloud/refresh_plan.h"

// The maximum number of list calls per walk. Each returns up to 1,000 names.
#define WALK_BUDGET 600

typedef struct {
    const char *bucket;
    StorageObject object;
    bool holds_samples; // determined for its whole family
} CandidateFile;

typedef struct {
    VEC(CandidateFile) all;
    Arena names;
} CandidateFiles;

// The bucket's name is not copied.
void candidates_add(CandidateFiles *candidates, const char *bucket, const StorageObject *object);
void candidates_free(CandidateFiles *candidates);

typedef struct {
    const Job *job;
    TempPrefixes prefixes;
    CandidateFiles *found; // sorted by name on completion
    HashMap *named_jobs;   // receives the other job ids found in names
    RefreshPlanner *planner;
} WalkRequest;

// The targets of `request` must outlive the call. After an error, the partial results remain.
void walk_prefixes(CallGroup *calls, const WalkRequest *request, DoneCallback *done, void *context);
