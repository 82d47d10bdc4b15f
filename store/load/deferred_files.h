// The files in a bucket that are listed but not fetched, because of a time filter or a budget. A
// job can have a million, so each takes about 100 bytes.
#pragma once

#include "store/load/options.h"

typedef struct DeferredFiles DeferredFiles;

// Receives a file that is no longer deferred. `object` is valid until it returns.
typedef void ReleaseCallback(void *context, const SourceObject *object);

DeferredFiles *deferred_files_new(ReleaseCallback *release, void *context);
void deferred_files_free(DeferredFiles *files);

// `object->name` must be a suffix of its URL. Of a known file, only the version is updated.
void deferred_files_add(DeferredFiles *files, const SourceObject *object);
// Whether this version of `object` is deferred.
bool deferred_files_contain(const DeferredFiles *files, const SourceObject *object);
// Does nothing if `url` is not deferred.
void deferred_files_remove(DeferredFiles *files, const char *url);
// Releases the deferred files of `selection`, and returns their number. `graph` resolves the
// PCollection in a path.
size_t deferred_files_release(DeferredFiles *files, const FileSelection *selection,
                              const Graph *graph);

size_t deferred_files_get_count(const DeferredFiles *files);
// No deferred file was written after this time.
Micros deferred_files_get_newest_time(const DeferredFiles *files);
