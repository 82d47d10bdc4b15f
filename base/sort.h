// A stable merge sort that takes linear time for input in ascending or descending order, as logs
// usually are.
#pragma once

#include <stddef.h>

// Unlike for qsort, `compare` receives the items themselves and not their addresses.
void sort_pointers(void **items, size_t count, int (*compare)(const void *, const void *));
