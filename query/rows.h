// The sample numbers that match a query, sorted by one column, for a table. Updated as the job
// loads. Uses 4 bytes per row, and 16 more during a sort.
#pragma once

#include "query/scan.h"

typedef struct RowList RowList;

// A `limit` of 0 is unlimited. Free the list before the job and the query.
RowList *rows_start(LoadedJob *run, const ScanOptions *options, size_t limit);
// Lists only the first of an input's exception samples. Call right after rows_start.
void rows_fold_retries(RowList *rows);
// As scan_cancel. Afterwards the list may only be freed.
bool rows_cancel(RowList *rows);
void rows_free(RowList *rows);

size_t rows_get_count(const RowList *rows);
SampleNumber rows_get_sample(const RowList *rows, size_t index);
// How many samples the row of `number` stands for, and how many all rows do.
size_t rows_count_attempts(const RowList *rows, SampleNumber number);
size_t rows_count_samples(const RowList *rows);
// Linear search. Returns SIZE_MAX if `number` is not listed.
size_t rows_find_index(const RowList *rows, SampleNumber number);

// Sorts by a record path, such as value.qty or event_time, or in store order if `path` is absent.
// Asynchronous: until the sort completes, rows keep their indexes and new rows are appended.
void rows_sort(RowList *rows, Slice path, bool descending);
// Incremented whenever rows are reordered, but not when rows are appended.
uint64_t rows_get_order_version(const RowList *rows);

// Progress from 0 to 99, or -1 if idle.
int rows_get_scan_percent(const RowList *rows);
int rows_get_sort_percent(const RowList *rows);
