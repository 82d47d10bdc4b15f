// The state that a loaded job shares with its loader: the inputs, the store and the progress.
#pragma once

#include "store/load/options.h"
#include "store/segments/store.h"

typedef enum {
    RESOURCE_UNREQUESTED,
    RESOURCE_PENDING,
    RESOURCE_ABSENT,
    RESOURCE_UNREADABLE,
    RESOURCE_READ
} ResourceState;

typedef struct {
    ResourceState state;
    Error error; // set if the last read failed
    // The latest reply. Messages and logs go to the log index; the messages' autoscaling events
    // accumulate here.
    json_t *json;
    size_t error_number; // index of `error` in LoadStatus.problems plus one; 0 if not there
} ResourceStatus;

// The files that a time filter, the budget or `pull --since` has left out.
typedef struct {
    size_t count;
    size_t total_count; // of all files, read or not
    Micros newest_time; // none of them was written later
    bool can_be_selected;
} UnreadFiles;

// Progress of sample file discovery and loading.
typedef struct {
    char *location; // the listed location; nullptr if there is none, or until `listed`
    bool listed;    // the listing has finished
    Error error;    // set if the listing failed or was truncated
    size_t found;   // candidate files
    size_t read;    // candidate files that are finished or left out
    UnreadFiles unread;
    bool is_out_of_order; // there are so many that older ones may be loaded before newer ones
    size_t with_samples;
    bool holds_only_saved_files; // logs or a description, and nothing that could hold samples
    uint64_t sample_bytes;       // stored size of the files with samples
} FileProgress;

// Loading progress and errors.
typedef struct {
    Error failure; // the source could not be opened; no other member will change
    ResourceStatus resources[RESOURCE_COUNT];
    FileProgress files;
    VEC(Error) errors;         // the first distinct read errors
    size_t error_count;        // including those not stored; nonzero makes the result partial
    HashMap notes;             // the keys are sentences for the user
    uint64_t resource_version; // grows when a reply in `resources` is replaced
    uint64_t changes;          // incremented on every change
} LoadStatus;

typedef struct {
    LoadStatus status;
    Runtime *runtime;
    LoadOptions options;
    Job job;      // as of the last graph build
    Graph *graph; // nullptr until the job resource is read
    SampleStore store;
    struct Masker *masker;  // holds the job's secret option values
    HashMap error_messages; // of `status.problems`, for deduplication
} LoadContext;

// Ignores an error whose message was already added. Returns its index in `status.problems` plus
// one, or 0 if that list is full.
size_t load_add_error(LoadContext *load, const Error *error);
void load_add_note(LoadContext *load, Slice sentence);
