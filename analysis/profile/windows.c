#include "analysis/profile/windows.h"

#include "base/hash.h"

#define MAX_ROW_COUNT 240

static inline uint64_t hash_row_key(const WindowCounter *windows, const WindowProfile *row) {
    Micros bucket_width = windows->bucket_width, start = row->start;
    if (bucket_width == 0)
        return hash_number((uint64_t)row->end, hash_number((uint64_t)start, row->kind));
    if (start != TIME_UNKNOWN)
        start = start / bucket_width - (start % bucket_width < 0);
    return hash_number((uint64_t)start, row->kind);
}

// Each bucket width is a multiple of the previous one, so rows merge and never split.
static Micros get_next_bucket_width(Micros bucket_width) {
    static const Micros seconds[] = {1, 5, 15, 60, 300, 900, 3600, 6 * 3600, 24 * 3600};
    for (size_t i = 0; i < COUNT_OF(seconds); i++)
        if (seconds[i] * MICROS_PER_SECOND > bucket_width)
            return seconds[i] * MICROS_PER_SECOND;
    return 2 * bucket_width;
}

// Returns the row that `row` belongs to, with its bounds extended and its counts unchanged.
[[gnu::always_inline]] static inline WindowProfile *intern_row(WindowCounter *windows,
                                                               const WindowProfile *row) {
    uint32_t *number = id_map_add(&windows->indexes, hash_row_key(windows, row));
    if (*number == 0) {
        VEC_PUSH(windows->rows, (WindowProfile){.kind = row->kind,
                                                .start = row->start,
                                                .end = row->end,
                                                .last_start = row->last_start});
        *number = (uint32_t)windows->rows.count;
    }
    WindowProfile *known = &windows->rows.items[*number - 1];
    known->is_merged |= row->is_merged || row->start != known->start || row->end != known->end;
    known->start = MIN_OF(known->start, row->start);
    known->last_start = MAX_OF(known->last_start, row->last_start);
    known->end = MAX_OF(known->end, row->end);
    return known;
}

static void add_row(WindowCounter *windows, const WindowProfile *row) {
    WindowProfile *known = intern_row(windows, row);
    known->count += row->count;
    for (size_t i = 0; i < COUNT_OF(row->timings); i++)
        known->timings[i] += row->timings[i];
}

static void widen_buckets(WindowCounter *windows, Micros bucket_width) {
    CLEANUP(windows_free) WindowCounter old = *windows;
    *windows = (WindowCounter){.bucket_width = bucket_width};
    for (size_t i = 0; i < old.rows.count; i++)
        add_row(windows, &old.rows.items[i]);
}

static void limit_row_count(WindowCounter *windows) {
    while (windows->rows.count > MAX_ROW_COUNT)
        widen_buckets(windows, get_next_bucket_width(windows->bucket_width));
}

void windows_add(WindowCounter *windows, const Window *window, PaneTiming timing) {
    bool is_global = window->kind == WINDOW_GLOBAL;
    Micros start = is_global ? TIME_UNKNOWN : window->start;
    Micros end = is_global ? TIME_UNKNOWN : window->end;
    WindowProfile *row = intern_row(
        windows,
        &(WindowProfile){.kind = window->kind, .start = start, .end = end, .last_start = start});
    row->count++;
    row->timings[timing]++;
    limit_row_count(windows);
}

void windows_merge(WindowCounter *into, const WindowCounter *from) {
    if (from->bucket_width > into->bucket_width)
        widen_buckets(into, from->bucket_width);
    for (size_t i = 0; i < from->rows.count; i++)
        add_row(into, &from->rows.items[i]);
    limit_row_count(into);
}

static int compare_rows(const void *a, const void *b) {
    const WindowProfile *x = a, *y = b;
    if (x->start != y->start)
        return ORDER_OF(x->start, y->start);
    return x->end != y->end ? ORDER_OF(x->end, y->end) : ORDER_OF(x->kind, y->kind);
}

const WindowProfile *windows_summarize(const WindowCounter *windows, Arena *arena) {
    WindowProfile *rows = ARENA_ARRAY(arena, WindowProfile, windows->rows.count);
    for (size_t i = 0; i < windows->rows.count; i++)
        rows[i] = windows->rows.items[i];
    qsort(rows, windows->rows.count, sizeof *rows, compare_rows);
    return rows;
}

void windows_free(WindowCounter *windows) {
    id_map_free(&windows->indexes);
    VEC_FREE(windows->rows);
}
