// Saves a job, with its messages, logs and sample files, to a directory that opens offline. A
// second pull fetches only new or rewritten objects, and keeps deleted ones.
#pragma once

#include "source/source.h"

typedef struct {
    size_t found;            // sample files that the source lists, but for those that are too old
    size_t saved, unchanged; // of those
    size_t kept;             // from earlier pulls, and no longer listed
    size_t omitted;          // too old, and not saved by an earlier pull
    uint64_t saved_bytes;
    VEC(Error) problems; // the first read errors
    size_t problem_count;
    VEC(Slice) notes;
    Error failure; // a fatal error; the directory is unchanged
    bool is_finished;
} PullStatus;

typedef struct Pull Pull;

typedef struct {
    SourceRequest source;
    const char *directory;
    bool force;
    Micros min_update_time; // older sample files are left out; 0 for none
} PullOptions;

// Never returns nullptr. The event loop drives it. The strings in `options` must outlive it.
Pull *pull_start(Runtime *runtime, const PullOptions *options);
const PullStatus *pull_get_status(const Pull *pull);
// An unfinished pull leaves its saved files for the next one to reuse.
void pull_free(Pull *pull);
