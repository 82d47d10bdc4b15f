// The interface of a source: Dataflow, a bucket, a directory, standard input or the demo. A source
// delivers bytes and does not decode sample files.
#pragma once

#include "base/timestamp.h"
#include "job/logs/log_entry.h"
#include "source/job_resource.h"
#include "source/runtime.h"

// The values of --since, --until and --step, which limit the log entries that are fetched.
typedef struct {
    const char *since, *until, *step; // each may be nullptr
    // If set, every entry from this severity on is listed, instead of those that a diagnosis needs.
    const char *severity;
    const char *log, *text; // narrow such a listing; each may be nullptr
    size_t entry_limit; // if not 0, its first pass ends with the page that has this many entries
} LogScope;

typedef struct {
    const char *text; // the SOURCE as typed
    LogScope log_scope;
    const char *project, *region;
    const char *samples; // a gs:// prefix that replaces discovery
    const char *state;   // --state, which chooses among the runs of a job name; may be nullptr
    const struct PreloadedJob *preloaded; // if set, it is the source instead of `text`
    bool has_layout; // --layout or --coder is given, so text files are sample files
} SourceRequest;

typedef struct {
    const char *url;    // the record's `source`: gs://bucket/name, or a path
    const char *name;   // relative to the bucket or opened directory; sample ids derive from it
    int64_t size;       // -1 if unknown
    int64_t generation; // changes when the object is rewritten
    Micros updated;
} SourceObject;

// An object's content: `bytes`, `path` or `descriptor`. `bytes` may also be the head that was
// already read from `descriptor`. The receiver owns all of them.
typedef struct {
    Buffer bytes;
    char *path;             // or a local file to open
    int descriptor;         // or an open one, or -1
    bool holds_bare_values; // printed values without headers, one per line
} ObjectData;

#define NO_OBJECT_DATA ((ObjectData){.descriptor = -1})
void object_data_free(ObjectData *data);

// Arguments are valid until the callback returns. A source may call back synchronously from any
// operation, and must not be freed in a callback.
typedef struct {
    void *context;
    // Called once per requested resource, RESOURCE_JOB first. If the source or job has no such
    // resource, `bytes` is absent and `error` is nullptr.
    void (*resource)(void *context, JobResource resource, Slice bytes, const Error *error);
    // A file that may hold samples. The order does not depend on timing or retries.
    void (*object)(void *context, const SourceObject *object);
    // The listing has ended. The string is the location that was listed, or nullptr if there is
    // none. An error means that the listing failed or is incomplete.
    void (*listed)(void *context, const char *location, const Error *error);
    // Once for each fetch: data, or an error.
    void (*fetched)(void *context, void *request_context, ObjectData *data, const Error *error);
    // A note for the user, such as that the files' job was inferred.
    void (*note)(void *context, Slice text);
    // The source cannot be opened. No callback follows.
    void (*failed)(void *context, const Error *error);
} SourceEvents;

typedef struct Source Source;

typedef struct {
    // Delivers the resources in the mask. Call again to add or refresh resources. A refresh of
    // RESOURCES_EVIDENCE may contain only new items.
    void (*read_resources)(Source *source, unsigned resources);
    // Delivers every object. Call after read_resources, without waiting for it, and again after
    // `listed` to refresh; the receiver detects new objects.
    void (*list)(Source *source);
    // Copies `object`. Any number of fetches may be pending.
    void (*fetch)(Source *source, const SourceObject *object, void *request_context);
    // Cancels pending work, without callbacks.
    void (*free)(Source *source);
} SourceOps;

// The first member of each kind of source.
struct Source {
    const SourceOps *ops;
    SourceEvents events;
    // Optional. Receives log entries as they arrive; RESOURCE_LOGS then omits them.
    void (*on_log_page)(void *context, Slice document);
    // Set before `list`: the listing may omit the objects that are unlikely to have changed.
    bool allows_partial_listing;
    // After `listed`: the pause before the next listing, if the source pays for it; else 0.
    Micros listing_interval;
    bool is_local_run; // its resources are free to read at every refresh
    // Optional. Takes parsed messages or entries ahead of their resource, which then omits them.
    void (*on_log_batch)(void *context, LogBatch *batch);
    Micros observed_at;  // when the job was last read from Dataflow; 0 if unknown
    VEC(Error) problems; // data lost from the delivered resources
    // After `listed`: the problem to report if no object holds samples either. May be nullptr.
    const Error *unrecognized;
    // Sample files of the job that `pull --since` left out, and the last write to any of them.
    size_t omitted_count;
    Micros newest_omitted_time;
    // Fetches cost time and money. Each object's name is then a suffix of its URL.
    bool is_remote;
    bool holds_only_saved_files;
    bool is_empty; // no file has any content
};
