// Chooses names at which to split the rest of a listing, so that the parts are listed in parallel.
// A wrong choice costs calls, but never loses a name.
#pragma once

#include "gcs/storage.h"

typedef VEC(const char *) NameList;

// Each split point costs a call, which may find nothing, so a listing earns its points with full
// pages. Zero-initialize.
typedef struct {
    size_t full_page_count, point_count;
} SplitBudget;

// Whether `page` has a successor, and enough names to extrapolate from.
bool is_full_page(const StoragePage *page);
size_t split_budget_get_remaining(const SplitBudget *budget);

// Returns at most `max_count` ascending names between the last of the full page `page` and the end
// of the range of `query`, which returned it. The names are in `arena`; the caller frees the list.
NameList find_split_points(const StorageQuery *query, const StoragePage *page, size_t max_count,
                           Arena *arena);

void sort_unique_names(NameList *names);
size_t count_common_bytes(const char *a, const char *b);
