// The output directory of a pull. It is readable after any interruption: files appear atomically,
// and the manifest lists only existing files.
#pragma once

#include "source/directory/manifest.h"

typedef struct {
    char *path;
    Manifest earlier; // empty for a first pull
    bool is_new;      // it has no manifest yet
    int lock;
} PullDirectory;

// Fails unless `path` is an empty, writable directory or can be created. Creates only its parents.
[[nodiscard]] bool pull_directory_check_unused(const char *path, Error *error);
// Creates and locks the directory. Without `force`, fails if it holds anything but an earlier pull
// of the same job. Close it even after a failure.
[[nodiscard]] bool pull_directory_open(PullDirectory *directory, const char *path,
                                       const Manifest *requested, bool force, Error *error);
void pull_directory_close(PullDirectory *directory);

bool pull_directory_has(const PullDirectory *directory, const SourceObject *object);
// Thread-safe. On failure, `unreadable` is set if reading failed rather than writing.
[[nodiscard]] bool pull_directory_save(const PullDirectory *directory, const SourceObject *object,
                                       ObjectData *data, bool *unreadable, Error *error);
// Commits the non-empty `resources` and then the manifest, and removes unlisted sample files.
bool pull_directory_commit(const PullDirectory *directory, const Slice parts[RESOURCE_COUNT],
                           const Manifest *manifest, Error *error);
