// Builds filter terms that exclude the errors that dominate a page, so that rarer ones fit the
// budget of calls.
#pragma once

#include "base/arena.h"

#include <jansson.h>

typedef VEC(Slice) TextList;

// `entries` is a page's array. Appends " AND …" terms to `filter`, and for each a text that all
// excluded entries contain to `excluded_texts`, allocated in `arena`. Returns how many of the
// entries the terms exclude.
size_t append_log_exclusions(Buffer *filter, json_t *entries, TextList *excluded_texts,
                             Arena *arena);
