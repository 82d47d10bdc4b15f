#include "source/directory/local.h"

#include "base/file.h"
#include "base/limits.h"
#include "source/directory/local_scan.h"

#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Task task;
    struct LocalSource *local;
    bool is_submitted;
} LocalScanTask;

typedef struct LocalSource {
    Source source;
    ThreadPool *pool;
    char *path;
    LocalScan scan; // owned by the worker while `scan_task` is submitted
    LocalScanTask scan_task;
    unsigned requested_resources;
    bool is_listing_requested, holds_bare_values;
    Error unrecognized;
} LocalSource;

static bool is_standard_input(const char *path) {
    return strcmp(path, "-") == 0;
}

void read_directory_resource(const char *directory, JobResource resource,
                             const SourceEvents *events) {
    char *path = join_path(directory, get_resource_file_name(resource));
    Buffer bytes = {.limit = LIMIT_DOCUMENT_BYTES};
    Error error = {};
    if (file_read(path, &bytes, &error))
        events->resource(events->context, resource, buffer_view(&bytes), nullptr);
    else
        events->resource(events->context, resource, (Slice){},
                         error.kind == ERROR_NOT_FOUND ? nullptr : &error);
    buffer_free(&bytes);
    free(path);
}

// A file with the resource's name is that resource, even if its content was not recognised.
static bool has_unrecognized_resource(const LocalScan *scan, JobResource resource) {
    for (size_t i = 0; i < scan->files.count; i++) {
        const LocalFile *file = &scan->files.items[i];
        if (file->is_resource && strcmp(file->object.name, get_resource_file_name(resource)) == 0)
            return !is_saved_file(file->kind);
    }
    return false;
}

static void deliver_resource(LocalSource *local, JobResource resource) {
    const SourceEvents *events = &local->source.events;
    Slice saved = saved_job_get_resource(&local->scan.saved, resource);
    bool is_merged = saved.data && (RESOURCE_BIT(resource) & RESOURCES_EVIDENCE);
    SavedJob *job = &local->scan.saved;
    if (is_merged && !job->keeps_json)
        local->source.on_log_batch(events->context, resource == RESOURCE_LOGS
                                                        ? &job->entries.batch
                                                        : &job->messages.batch);
    if (!is_merged && has_unrecognized_resource(&local->scan, resource))
        read_directory_resource(local->path, resource, events);
    else
        events->resource(events->context, resource, saved, nullptr);
}

static void run_scan(Task *task) {
    local_scan_run(&((LocalScanTask *)task)->local->scan);
}

static void on_scanned(Task *task) {
    LocalSource *local = ((LocalScanTask *)task)->local;
    const LocalScan *scan = &local->scan;
    const SourceEvents *events = &local->source.events;
    local->source.problems.count = 0;
    for (size_t i = 0; i < scan->saved.problems.count; i++)
        VEC_PUSH(local->source.problems, scan->saved.problems.items[i]);
    for (unsigned resource = 0; resource < RESOURCE_COUNT; resource++) {
        if (local->requested_resources & RESOURCE_BIT(resource)) {
            local->requested_resources &= ~RESOURCE_BIT(resource);
            deliver_resource(local, resource);
        }
    }
    for (size_t i = 0; i < scan->saved.notes.count; i++)
        events->note(events->context, scan->saved.notes.items[i]);
    local->source.unrecognized = &local->unrecognized;
    local->source.is_empty = true;
    local->source.holds_only_saved_files = scan->files.count > 0;
    for (size_t i = 0; i < scan->files.count; i++) {
        const LocalFile *file = &scan->files.items[i];
        local->holds_bare_values = file->kind == SAVED_BARE_VALUES;
        local->source.holds_only_saved_files &= file->kind == SAVED_ONLY && !file->is_resource;
        local->source.is_empty &= file->kind == SAVED_EMPTY;
        if (file->is_resource || is_saved_file(file->kind))
            local->source.unrecognized = nullptr;
        if (local->is_listing_requested && !file->is_resource && file->kind != SAVED_ONLY)
            events->object(events->context, &file->object);
    }
    if (local->is_listing_requested) {
        local->is_listing_requested = false;
        events->listed(events->context,
                       is_standard_input(local->path) ? "standard input" : local->path,
                       scan->error.kind ? &scan->error : nullptr);
    }
    local->scan_task.is_submitted = false;
    if (local->requested_resources || local->is_listing_requested)
        local->source.ops->read_resources(&local->source, 0);
}

static void start_scan(LocalSource *local) {
    if (local->scan_task.is_submitted)
        return;
    // If no resource is requested, as by `inspect`, every file is delivered as an object.
    local->scan.reads_saved_files |= local->requested_resources != 0;
    local->scan.saved.keeps_json = !local->source.on_log_batch;
    local->scan_task.is_submitted = true;
    pool_submit(local->pool, &local->scan_task.task);
}

static void read_resources(Source *source, unsigned resources) {
    LocalSource *local = (LocalSource *)source;
    local->requested_resources |= resources;
    start_scan(local);
}

static void list_objects(Source *source) {
    LocalSource *local = (LocalSource *)source;
    local->is_listing_requested = true;
    start_scan(local);
}

static void fetch_object(Source *source, const SourceObject *object, void *request_context) {
    LocalSource *local = (LocalSource *)source;
    ObjectData data = NO_OBJECT_DATA;
    if (object->size < 0) {
        data = local->scan.pipe;
        local->scan.pipe = NO_OBJECT_DATA;
    } else {
        data.path = must_strdup(object->url);
    }
    data.holds_bare_values = local->holds_bare_values;
    source->events.fetched(source->events.context, request_context, &data, nullptr);
}

static void free_source(Source *source) {
    LocalSource *local = (LocalSource *)source;
    pool_cancel(local->pool, &local->scan_task.task);
    local_scan_free(&local->scan);
    VEC_FREE(source->problems);
    free(local->path);
    free(local);
}

Source *local_source_open(Runtime *runtime, const SourceRequest *request, SourceEvents events,
                          Error *error) {
    static const SourceOps ops = {read_resources, list_objects, fetch_object, free_source};
    const char *path = request->text;
    struct stat status = {};
    if (!is_standard_input(path) && (stat(path, &status) != 0 || access(path, R_OK) != 0)) {
        error_set_errno(error, "cannot open", path);
        return nullptr;
    }
    LocalSource *local = NEW(LocalSource);
    local->source = (Source){.ops = &ops, .events = events};
    // Not `readers`, whose threads may all be blocked until a scan has the logs that this delivers.
    local->pool = runtime->queries;
    local->path = must_strdup(path);
    local->scan_task =
        (LocalScanTask){.task = {.run = run_scan, .done = on_scanned}, .local = local};
    local->scan = (LocalScan){.path = local->path,
                              .options = {!S_ISDIR(status.st_mode), request->has_layout},
                              .task = &local->scan_task.task,
                              .pipe = NO_OBJECT_DATA};
    error_set(&local->unrecognized, ERROR_CORRUPT,
              "%s: nothing is recognised as samples, logs, a trace or a job",
              is_standard_input(path) ? "standard input" : path);
    error_advise(&local->unrecognized, "%s",
                 is_standard_input(path)
                     ? "Programs print errors to standard error: pipe that too, with 2>&1."
                     : "`dfpeek inspect FILE` shows how a file is read.");
    return &local->source;
}
