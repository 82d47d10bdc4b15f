// Lists a local SOURCE and reads the saved files in it. Runs on a worker.
#pragma once

#include "source/saved/formats.h"

typedef struct {
    SourceObject object;
    SavedFileKind kind;
    bool is_resource; // has a resource's file name, directly in the directory
} LocalFile;

typedef struct {
    // Set by the caller.
    const char *path;
    bool reads_saved_files;
    SavedFileOptions options;
    const Task *task;

    VEC(LocalFile) files;
    Error error; // the first listing error
    SavedJob saved;
    // A pipe is read once. If it holds no saved file, this has its head and its descriptor.
    ObjectData pipe;
    bool is_pipe;

    HashMap kinds; // by a file's path, size and time
    uint64_t saved_files_hash;
    Arena arena;
} LocalScan;

// A later call reads only what has changed.
void local_scan_run(LocalScan *scan);
void local_scan_free(LocalScan *scan);
// The caller frees the result.
char *join_path(const char *directory, const char *name);
