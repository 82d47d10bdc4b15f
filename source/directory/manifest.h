// The manifest of a directory that `dfpeek pull` saved, as docs/export.md describes it.
#pragma once

#include "decode/value/value.h"
#include "source/source.h"

#define MANIFEST_NAME "dfpeek-pull.jsonl"
#define MANIFEST_VERSION 1
#define SAMPLES_DIRECTORY "samples"

// Zero-initialize. Strings are allocated in `arena`.
typedef struct {
    const char *job;               // its id; nullptr if unknown
    const char *source;            // as typed
    const char *location;          // where the sample files were listed; may be nullptr
    const char *incomplete_reason; // why the directory may be incomplete; nullptr if it is complete
    Micros observed_at;            // as in Source
    bool is_masked;                // false for a pull with --show-secrets, or by 0.1.0
    size_t omitted_count;          // as in Source
    Micros newest_omitted_time;
    Error resource_errors[RESOURCE_COUNT];
    VEC(Slice) notes;
    VEC(SourceObject) objects;
    Arena arena;
} Manifest;

// Fails with ERROR_NOT_FOUND if the directory has no manifest.
bool manifest_read(const char *directory, Manifest *manifest, Error *error);
void manifest_write(Buffer *out, const Manifest *manifest);
void manifest_free(Manifest *manifest);
// A copy in the manifest's arena; nullptr stays nullptr.
const char *manifest_copy_text(Manifest *manifest, const char *text);

// The file name in SAMPLES_DIRECTORY for one generation of an object: 32 hexadecimal digits, so
// that object names cannot cause path traversal.
typedef struct {
    char text[33];
} PulledFileName;

PulledFileName make_pulled_name(const SourceObject *object);
// The caller frees it.
char *make_pulled_path(const char *directory, const SourceObject *object);
