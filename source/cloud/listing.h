// Lists the objects of a query, in parallel ranges of names.
#pragma once

#include "source/cloud/locate_job.h"
#include "source/cloud/refresh_plan.h"

typedef struct {
    // Called in a deterministic order. Returns whether the object was accepted.
    bool (*object)(void *context, const char *bucket, const StorageObject *object);
    NoteCallback *note;
    DoneCallback *done; // the only callback that may cancel the call
} FileEvents;

// A listing stops after this many pages without an accepted object.
#define IDLE_PAGE_BUDGET 1000

// Delivers the objects of `query` once each, in name order: all of them, or those in the ranges
// that `planner` selects. `planner` must outlive the call.
void list_matching_objects(CallGroup *calls, const StorageQuery *query, RefreshPlanner *planner,
                           const FileEvents *events, void *context);
