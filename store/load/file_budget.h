// Decides which listed files are fetched: all but those that are older than the time filter and, if
// the source is remote and the options have a budget, those that no selection has asked for.
#pragma once

#include "store/load/context.h"
#include "store/load/deferred_files.h"

typedef struct {
    LoadContext *load;
    const Source *source;
    DeferredFiles *deferred;
    // The selections from `applied_count` on wait for the end of the first listing.
    VEC(FileSelection) selections;
    size_t applied_count;
    Micros start_time;
    size_t early_count; // files released during the first listing
    size_t new_count;   // files that the current later listing has added
    bool has_released_late, has_listed;
} FileBudget;

// `release` receives each file that was deferred and is now to be fetched.
void file_budget_init(FileBudget *budget, LoadContext *load, ReleaseCallback *release,
                      void *context);
void file_budget_free(FileBudget *budget);
// Call whenever the graph has been built.
void file_budget_start(FileBudget *budget);

// Returns false if `object` is to be fetched now. It must not have been fetched before.
bool file_budget_defer(FileBudget *budget, const SourceObject *object);
// Whether the time filter excludes `object`.
bool file_budget_is_too_old(const FileBudget *budget, const SourceObject *object);
// Returns the number of files released, which is 0 until the first listing has ended.
size_t file_budget_select(FileBudget *budget, const FileSelection *selection);
void file_budget_end_listing(FileBudget *budget);
void file_budget_poll(FileBudget *budget);
// Whether a selection waits for file_budget_poll.
bool file_budget_is_pending(const FileBudget *budget);
