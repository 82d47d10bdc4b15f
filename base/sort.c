#include "base/sort.h"

#include "base/memory.h"

#include <string.h>

// `scratch` holds at least half of `count` items.
static void merge_sort(void **items, size_t count, int (*compare)(const void *, const void *),
                       void **scratch) {
    if (count < 2)
        return;
    size_t middle = count / 2;
    merge_sort(items, middle, compare, scratch);
    merge_sort(items + middle, count - middle, compare, scratch);
    if (compare(items[middle - 1], items[middle]) <= 0)
        return;
    bool is_reversed = compare(items[0], items[count - 1]) > 0;
    memcpy(scratch, items, middle * sizeof *items);
    for (size_t left = 0, right = middle, out = 0; left < middle; out++)
        items[out] = right < count && (is_reversed || compare(scratch[left], items[right]) > 0)
                         ? items[right++]
                         : scratch[left++];
}

void sort_pointers(void **items, size_t count, int (*compare)(const void *, const void *)) {
    AUTO_FREE void **scratch = must_alloc(count / 2 * sizeof *scratch);
    merge_sort(items, count, compare, scratch);
}
