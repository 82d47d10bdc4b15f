// Recognises and reads the files in which people save a job's description, messages and logs.
#pragma once

#include "decode/container/reader.h"
#include "source/saved/saved_job.h"

typedef struct {
    bool is_named;   // the SOURCE itself, not a file in a directory
    bool has_layout; // --layout or --coder is set, so text files are sample files
} SavedFileOptions;

typedef enum {
    SAVED_NONE,         // not a saved file; it may hold samples
    SAVED_EMPTY,        // has no content, or only an empty JSON array
    SAVED_BARE_VALUES,  // samples without headers; in a directory they may be a job's output
    SAVED_ONLY,         // holds no samples
    SAVED_WITH_SAMPLES, // log entries that hold samples too
} SavedFileKind;

static inline bool is_saved_file(SavedFileKind kind) {
    return kind >= SAVED_ONLY;
}

// Adds the file to `job`. If that is nullptr or it is no saved file, reads only the file's head.
// Uses only `name`, `context` and `read` of `file`.
SavedFileKind saved_file_read(const ContainerFile *file, SavedFileOptions options, SavedJob *job);
