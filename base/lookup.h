// Linear searches of small constant tables.
#pragma once

#include "base/memory.h"
#include "base/slice.h"

static inline const void *find_named_row(const void *rows, size_t count, size_t row_size,
                                         Slice name) {
    for (const char *row = rows; count-- > 0; row += row_size)
        if (slice_equal(name, make_slice(*(const char *const *)(const void *)row)))
            return row;
    return nullptr;
}

// The row of the array `table` whose first member, a C string, equals `name`; else nullptr.
#define FIND_ROW(table, name)                                                                      \
    ((typeof(&(table)[0]))find_named_row(table, COUNT_OF(table), sizeof *(table), name))

static inline bool matches_any_pattern(bool (*matches)(Slice, Slice), Slice text,
                                       const char *const *patterns) {
    while (*patterns && !matches(text, make_slice(*patterns)))
        patterns++;
    return *patterns;
}

// Whether `matches(text, pattern)` holds for one of the C strings that follow.
#define MATCHES_ANY(matches, text, ...)                                                            \
    matches_any_pattern(matches, text, (const char *const[]){__VA_ARGS__, nullptr})
