// Counts samples by window and pane timing. Beyond 240 windows, those that start in the same time
// bucket share a row. Zero-initialized means empty.
#pragma once

#include "analysis/profile/profile.h"

typedef struct {
    IdMap indexes; // the hash of a row's key to its index plus one
    VEC(WindowProfile) rows;
    Micros bucket_width; // 0 while each window has its own row
} WindowCounter;

void windows_add(WindowCounter *windows, const Window *window, PaneTiming timing);
void windows_merge(WindowCounter *into, const WindowCounter *from);
// Returns the rows sorted by start, allocated in `arena`.
const WindowProfile *windows_summarize(const WindowCounter *windows, Arena *arena);
void windows_free(WindowCounter *windows);
