#include "query/rows.h"

#include "base/hash.h"
#include "base/id_map.h"
#include "query/sorter.h"

#include <assert.h>

// Large, since a search skips most samples and dispatching a small batch would dominate.
constexpr size_t BATCH_SAMPLES = 16384;

struct RowList {
    Task sorting; // must be first: callbacks cast the task to the list
    LoadedJob *run;
    Scan *scan;
    size_t limit, count;

    // The rows are `chunks` followed by `pending`. The chunks are immutable during a sort.
    VEC(SampleNumbers) chunks;
    SampleNumbers pending;
    size_t sorted_count; // the length of the prefix that is in ascending order
    bool reversed;       // the first chunk is presented in reverse
    bool descending;     // the requested direction
    char *path;
    Sorter *sorter; // not nullptr while `sorting` runs
    uint64_t order_version;

    bool folds_retries;
    IdMap first_attempts; // retry key to the sample's number plus one
    IdMap retry_counts;   // by the hash of a first attempt's number
    size_t folded_count;
};

typedef struct {
    size_t index; // in RowBatch.numbers
    uint64_t retry_key;
} FailedRow;

typedef struct {
    SampleNumbers numbers;
    VEC(FailedRow) failures;
} RowBatch;

static void *begin_batch(const void *) {
    return NEW(RowBatch);
}

static void collect_sample(const void *context, void *result, Sample *sample) {
    const RowList *rows = context;
    RowBatch *batch = result;
    uint64_t key = sample->failed && rows->folds_retries ? sample_get_retry_key(sample) : 0;
    if (key)
        VEC_PUSH(batch->failures, (FailedRow){batch->numbers.count, key});
    VEC_PUSH(batch->numbers, sample->number);
}

static void free_batch(void *result) {
    RowBatch *batch = result;
    VEC_FREE(batch->numbers);
    VEC_FREE(batch->failures);
    free(batch);
}

static void remove_retries(RowList *rows, RowBatch *batch) {
    size_t kept = 0, failure = 0;
    for (size_t i = 0; i < batch->numbers.count; i++) {
        SampleNumber number = batch->numbers.items[i];
        if (failure < batch->failures.count && batch->failures.items[failure].index == i) {
            uint32_t *first =
                id_map_add(&rows->first_attempts, batch->failures.items[failure++].retry_key);
            if (*first) {
                ++*id_map_add(&rows->retry_counts, hash_number(*first - 1, 0));
                rows->folded_count++;
                continue;
            }
            *first = number + 1;
        }
        batch->numbers.items[kept++] = number;
    }
    batch->numbers.count = kept;
}

static void start_sorting(RowList *rows) {
    if (rows->pending.count)
        VEC_PUSH(rows->chunks, rows->pending);
    else
        VEC_FREE(rows->pending);
    rows->pending = (SampleNumbers){};
    rows->sorter = sorter_new(rows->run, make_slice(rows->path), rows->chunks.items,
                              rows->chunks.count, rows->sorted_count);
    pool_submit(loaded_job_get_runtime(rows->run)->queries, &rows->sorting);
}

static void sort_if_needed(RowList *rows) {
    if (rows->path && !rows->sorter && rows->sorted_count < rows->count)
        start_sorting(rows);
}

static bool merge_batch(void *context, void *result) {
    RowList *rows = context;
    RowBatch *batch = result;
    if (batch->failures.count)
        remove_retries(rows, batch);
    const SampleNumbers *numbers = &batch->numbers;
    size_t count = MIN_OF(numbers->count, rows->limit - rows->count);
    if (count) {
        VEC_RESERVE(rows->pending, rows->pending.count + count);
        memcpy(rows->pending.items + rows->pending.count, numbers->items,
               count * sizeof(SampleNumber));
        rows->pending.count += count;
        rows->count += count;
        sort_if_needed(rows);
    }
    return rows->count < rows->limit;
}

static void free_chunks(RowList *rows) {
    for (size_t i = 0; i < rows->chunks.count; i++)
        VEC_FREE(rows->chunks.items[i]);
    rows->chunks.count = 0;
}

static void run_sort(Task *task) {
    sorter_run(((RowList *)task)->sorter, task);
}

static void on_sort_done(Task *task) {
    RowList *rows = (RowList *)task;
    SampleNumbers sorted = sorter_release_result(rows->sorter);
    sorter_free(rows->sorter);
    rows->sorter = nullptr;
    free_chunks(rows);
    VEC_PUSH(rows->chunks, sorted);
    if (task_is_cancelled(task))
        return;
    rows->sorted_count = sorted.count;
    rows->reversed = rows->descending;
    rows->order_version++;
    sort_if_needed(rows);
}

static void stop_sorting(RowList *rows) {
    pool_cancel(loaded_job_get_runtime(rows->run)->queries, &rows->sorting);
    sorter_free(rows->sorter);
    rows->sorter = nullptr;
}

RowList *rows_start(LoadedJob *run, const ScanOptions *options, size_t limit) {
    static const ScanOps ops = {begin_batch, collect_sample, merge_batch, free_batch,
                                BATCH_SAMPLES};
    RowList *rows = NEW(RowList);
    rows->sorting.run = run_sort;
    rows->sorting.done = on_sort_done;
    rows->run = run;
    rows->limit = limit ? limit : SIZE_MAX;
    rows->scan = scan_start(run, options, &ops, rows);
    return rows;
}

void rows_fold_retries(RowList *rows) {
    rows->folds_retries = true;
}

size_t rows_count_attempts(const RowList *rows, SampleNumber number) {
    return 1 + id_map_get(&rows->retry_counts, hash_number(number, 0));
}

size_t rows_count_samples(const RowList *rows) {
    return rows->count + rows->folded_count;
}

bool rows_cancel(RowList *rows) {
    atomic_store(&rows->sorting.cancelled, true);
    return scan_cancel(rows->scan) && !rows->sorter;
}

void rows_free(RowList *rows) {
    if (!rows)
        return;
    scan_free(rows->scan);
    stop_sorting(rows);
    free_chunks(rows);
    VEC_FREE(rows->chunks);
    VEC_FREE(rows->pending);
    id_map_free(&rows->first_attempts);
    id_map_free(&rows->retry_counts);
    free(rows->path);
    free(rows);
}

size_t rows_get_count(const RowList *rows) {
    return rows->count;
}

// Maps a display index to a storage index, and vice versa.
static size_t mirror_index(const RowList *rows, size_t index) {
    size_t count = rows->reversed ? rows->chunks.items[0].count : 0;
    return index < count ? count - 1 - index : index;
}

SampleNumber rows_get_sample(const RowList *rows, size_t index) {
    assert(index < rows->count);
    index = mirror_index(rows, index);
    for (size_t i = 0; i < rows->chunks.count; i++) {
        if (index < rows->chunks.items[i].count)
            return rows->chunks.items[i].items[index];
        index -= rows->chunks.items[i].count;
    }
    return rows->pending.items[index];
}

size_t rows_find_index(const RowList *rows, SampleNumber number) {
    size_t before = 0;
    for (size_t chunk = 0; chunk <= rows->chunks.count; chunk++) {
        const SampleNumbers *numbers =
            chunk < rows->chunks.count ? &rows->chunks.items[chunk] : &rows->pending;
        for (size_t i = 0; i < numbers->count; i++)
            if (numbers->items[i] == number)
                return mirror_index(rows, before + i);
        before += numbers->count;
    }
    return SIZE_MAX;
}

void rows_sort(RowList *rows, Slice path, bool descending) {
    rows->descending = descending;
    if (slice_equal(path, make_slice(rows->path))) {
        if (rows->sorted_count && rows->reversed != descending) {
            rows->reversed = descending;
            rows->order_version++;
        }
        return;
    }
    stop_sorting(rows);
    free(rows->path);
    rows->path = path.size ? slice_strdup(path) : nullptr;
    rows->sorted_count = 0;
    if (rows->count)
        start_sorting(rows);
}

uint64_t rows_get_order_version(const RowList *rows) {
    return rows->order_version;
}

int rows_get_scan_percent(const RowList *rows) {
    if (scan_is_caught_up(rows->scan))
        return -1;
    return (int)(100 * (uint64_t)scan_get_progress(rows->scan) /
                 (loaded_job_get_store(rows->run)->sample_count + 1));
}

int rows_get_sort_percent(const RowList *rows) {
    return rows->sorter ? sorter_get_percent(rows->sorter) : -1;
}
