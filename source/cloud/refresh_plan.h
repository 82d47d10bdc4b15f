// Decides what a refresh lists. Storage cannot list by time, but most new names sort next to recent
// ones, so a full listing records where the recent ones are. Refreshes list only those ranges,
// until the next full listing is due.
#pragma once

#include "base/hash_map.h"
#include "gcs/storage.h"

// The plan of one query.
typedef struct RefreshPlan RefreshPlan;

// The plans of one source. Zero-initialize.
typedef struct {
    HashMap plans;
    bool allows_partial_listing;
    size_t next_call_count; // the expected list calls of the next refresh
} RefreshPlanner;

typedef struct {
    const NameRange *items; // ascending and disjoint
    size_t count;
} NameRanges;

void refresh_planner_start_refresh(RefreshPlanner *planner, bool allows_partial_listing);
// The pause before the next refresh that keeps the rate of list calls low.
Micros refresh_planner_get_interval(const RefreshPlanner *planner);
void refresh_planner_free(RefreshPlanner *planner);

// Starts a listing of `query`, whose range is ignored. The planner owns the result.
RefreshPlan *refresh_plan_start(RefreshPlanner *planner, const StorageQuery *query);
bool refresh_plan_is_partial(const RefreshPlan *plan);
// What the listing must cover. Valid until refresh_plan_finish.
NameRanges refresh_plan_get_ranges(const RefreshPlan *plan);
// Call in name order.
void refresh_plan_add_object(RefreshPlan *plan, const StorageObject *object);
// After an incomplete listing, the next is a full one.
void refresh_plan_finish(RefreshPlan *plan, size_t call_count, bool is_complete);
