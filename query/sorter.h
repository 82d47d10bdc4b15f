// A stable sort of sample numbers by a field, on a worker. The order is: missing, null, booleans,
// numbers, strings, containers.
#pragma once

#include "store/sample.h"

typedef VEC(SampleNumber) SampleNumbers;
typedef struct Sorter Sorter;

// On the event loop's thread. Sorts the concatenation of `chunks`. If `sorted_count` is not 0, the
// first chunk has that length and is already sorted. The chunks must not change until sorter_free.
Sorter *sorter_new(const LoadedJob *run, Slice path, const SampleNumbers *chunks,
                   size_t chunk_count, size_t sorted_count);
// On a worker. Returns soon after the task is cancelled.
void sorter_run(Sorter *sorter, const Task *task);
// Thread-safe. Returns 0 to 99.
int sorter_get_percent(const Sorter *sorter);
// Call after an uncancelled sorter_run. The caller frees the result.
SampleNumbers sorter_release_result(Sorter *sorter);
// Accepts nullptr.
void sorter_free(Sorter *sorter);
