// Lists and fetches the sample files of a cloud source.
#include "source/cloud/cloud_source.h"
#include "source/cloud/location.h"

#include <unistd.h>

static bool is_resource_file(Slice name) {
    slice_strip_prefix(&name, S("/"));
    for (unsigned resource = 0; resource < RESOURCE_COUNT; resource++)
        if (slice_equal(name, make_slice(get_resource_file_name(resource))))
            return true;
    return false;
}

static bool on_object(void *context, const char *bucket, const StorageObject *listed) {
    CloudSource *source = context;
    AUTO_FREE char *url = must_format("gs://%s/%s", bucket, listed->name);
    SourceObject object = {url, listed->name, listed->size, listed->generation, listed->updated};
    source->has_objects = true;
    source->base.events.object(source->base.events.context, &object);
    return true;
}

// Other jobs may also write under the prefix that the user specified.
static bool on_explicit_object(void *context, const char *bucket, const StorageObject *listed) {
    CloudSource *source = context;
    Slice name = make_slice(listed->name), path = make_slice(source->path);
    if (!source->is_job && is_resource_file(slice_skip(name, path.size))) {
        source->has_objects = true;
        return true;
    }
    if (source->is_job && match_job_id(name, source->job.id) == JOB_ID_OTHER &&
        match_job_id(path, source->job.id) != JOB_ID_OTHER)
        return false;
    return on_object(source, bucket, listed);
}

static void report_billing(CloudSource *source) {
    BucketPrefix prefix;
    CLEANUP(arena_free) Arena arena = {};
    const char *payer = parse_bucket_prefix(make_slice(source->location), &arena, &prefix)
                            ? storage_get_billing_project(source->calls.cloud, prefix.bucket)
                            : nullptr;
    if (payer)
        cloud_source_add_note(source,
                              arena_format(&arena,
                                           "gs://%s is a requester-pays bucket, so reading it "
                                           "is billed to project %s.",
                                           prefix.bucket, payer));
}

static void on_listed(void *context, const Error *error) {
    CloudSource *source = context;
    bool is_first = !source->has_listed;
    source->has_listed = true;
    // Without a job or any object, the source is unusable.
    if (error && is_first && !source->is_job && !source->has_objects) {
        cloud_source_fail(source, error);
        return;
    }
    report_billing(source);
    source->base.listing_interval = refresh_planner_get_interval(&source->planner);
    source->base.events.listed(source->base.events.context, source->location, error);
}

static void set_location(CloudSource *source, const char *bucket, const char *path) {
    if (!source->location)
        source->location = arena_format(&source->arena, "gs://%s/%s", bucket, path).data;
}

static void start_search(CloudSource *source) {
    static const FileEvents events = {on_object, cloud_source_add_note, on_listed};
    CLEANUP(arena_free) Arena arena = {};
    TempPrefixes prefixes = job_get_temp_prefixes(&source->job, &arena);
    if (prefixes.count) {
        set_location(source, prefixes.items[0].bucket, prefixes.items[0].prefix);
        search_job_files(&source->calls, &source->job, &source->cache, &source->planner, &events,
                         source);
    } else
        source->base.events.listed(source->base.events.context, nullptr, nullptr);
}

void cloud_source_list(Source *base) {
    static const FileEvents events = {on_explicit_object, cloud_source_add_note, on_listed};
    CloudSource *source = (CloudSource *)base;
    source->is_listing_requested = source->is_reading_job;
    if (source->is_listing_requested || source->has_failed)
        return;
    refresh_planner_start_refresh(&source->planner, base->allows_partial_listing);
    if (source->bucket) {
        set_location(source, source->bucket, source->path);
        list_location(&source->calls, source->bucket, source->path, &source->planner, &events,
                      source);
    } else
        start_search(source);
}

typedef struct {
    Call call;
    CloudSource *source;
    UnnamedFile file;
} ObjectFetch;

static FileOwner find_owner(const ObjectFetch *fetch, const StorageData *data, Error *ambiguity) {
    CloudSource *source = fetch->source;
    UnnamedFile file = fetch->file;
    if (!source->cache.attribution ||
        match_job_id(make_slice(file.name), source->job.id) == JOB_ID_OWN)
        return OWNER_THIS_JOB;
    file.head = slice_limit(buffer_view(&data->bytes), ATTRIBUTION_HEAD_BYTES);
    char *head = nullptr;
    if (data->descriptor >= 0) {
        head = must_alloc(ATTRIBUTION_HEAD_BYTES);
        ssize_t size = pread(data->descriptor, head, ATTRIBUTION_HEAD_BYTES, 0);
        file.head = (Slice){head, (size_t)MAX_OF(size, 0)};
    }
    FileOwner owner = attribution_find_owner(source->cache.attribution, &file, ambiguity);
    free(head);
    return owner;
}

static void on_fetched(void *context, StorageData *stored, const Error *error) {
    ObjectFetch *fetch = context;
    const SourceEvents *events = &fetch->source->base.events;
    ObjectData data = NO_OBJECT_DATA;
    Error problem;
    FileOwner owner = error ? OWNER_THIS_JOB : find_owner(fetch, stored, &problem);
    if (error && error->kind == ERROR_NOT_FOUND) {
        problem = (Error){};
        error_set(&problem, ERROR_NOT_FOUND, "gs://%s/%s was deleted before it could be read",
                  fetch->file.bucket, fetch->file.name);
        error = &problem;
    } else if (owner == OWNER_AMBIGUOUS)
        error = &problem;
    else if (owner == OWNER_UNKNOWN_JOB)
        cloud_source_add_note(
            fetch->source,
            S("Sample files that name none of this job's PCollections were left out "
              "as another job's. --samples gs://PREFIX reads every file of a prefix."));
    else if (!error && owner == OWNER_THIS_JOB) {
        data = (ObjectData){.bytes = stored->bytes, .descriptor = stored->descriptor};
        *stored = (StorageData){.descriptor = -1};
    }
    call_unlink(&fetch->call);
    events->fetched(events->context, fetch->call.context, error ? nullptr : &data, error);
    call_free(&fetch->call);
}

void cloud_source_fetch(Source *base, const SourceObject *object, void *request_context) {
    CloudSource *source = (CloudSource *)base;
    ObjectFetch *fetch = CALL_NEW(ObjectFetch, &source->calls, nullptr, request_context);
    Slice bucket, name;
    parse_storage_url(make_slice(object->url), &bucket, &name);
    fetch->source = source;
    fetch->file =
        (UnnamedFile){arena_copy(&fetch->call.arena, bucket).data,
                      call_copy_text(&fetch->call, object->name), .written = object->updated};
    StorageRead read = {fetch->file.bucket, fetch->file.name, .size = object->size};
    storage_read_object(&fetch->call.inner, &read, on_fetched, fetch);
}
