// The recorded jobs' files, compiled in by tools/embed-files.
#pragma once

#include "base/slice.h"

typedef struct {
    const char *job;  // the NAME of demo:NAME
    const char *path; // relative to the job's directory
    Slice bytes;
} DemoFile;

// Sorted by job and path; the last entry is all zero.
extern const DemoFile demo_files[];
