#include "source/cloud/cloud_source.h"
#include "gcs/auth/project.h"
#include "gcs/execution_details.h"
#include "job/template.h"
#include "job/time_series.h"
#include "source/cloud/lag_queries.h"
#include "source/cloud/previous_run.h"

static void deliver_resource(CloudSource *source, JobResource resource, Slice bytes,
                             const Error *error) {
    source->base.events.resource(source->base.events.context, resource, bytes, error);
}

void cloud_source_add_note(void *source, Slice sentence) {
    const SourceEvents *events = &((Source *)source)->events;
    events->note(events->context, sentence);
}

void cloud_source_fail(CloudSource *source, const Error *error) {
    Error failure = *error;
    call_group_cancel(&source->calls);
    source->has_failed = true;
    source->base.events.failed(source->base.events.context, &failure);
}

static void on_document(void *context, Slice bytes, const Error *error) {
    const ResourceRequest *request = context;
    deliver_resource(request->source, request->resource, bytes, error);
}

static void on_messages(void *context, Slice bytes, const Error *error) {
    const ResourceRequest *request = context;
    on_document(context, bytes, error);
    log_reader_accept_messages(request->source->log_reader, bytes);
}

static void on_log_page(void *context, Slice bytes) {
    const ResourceRequest *request = context;
    const Source *source = &request->source->base;
    source->on_log_page(source->events.context, bytes);
}

static void read_messages(CloudSource *source) {
    // Messages may become visible out of order, so a refresh overlaps the previous read.
    Micros newest = source->newest_message_time;
    log_reader_expect_messages(source->log_reader);
    dataflow_get_messages(&source->calls, &source->reference.address,
                          newest == TIME_UNKNOWN ? newest : newest - MICROS_PER_MINUTE,
                          &source->newest_message_time, on_messages,
                          &source->requests[RESOURCE_MESSAGES]);
}

static void on_pipeline(void *context, StorageData *data, const Error *error) {
    on_document(context, error ? (Slice){} : buffer_view(&data->bytes), error);
}

static void read_job_resource(CloudSource *source, JobResource resource) {
    const Job *job = &source->job;
    const JobAddress *address = &source->reference.address;
    ResourceRequest *request = &source->requests[resource];
    CLEANUP(arena_free) Arena arena = {};
    StorageRead pipeline = {.is_document = true};
    TempPrefixes prefixes = job_get_temp_prefixes(job, &arena);
    const char *bucket = source->bucket ? source->bucket : prefixes.items[0].bucket;
    CloudApiMethod method = job_resources[resource].method;
    if (method == API_LIST_JOB_MESSAGES)
        read_messages(source);
    else if (method == API_LIST_LOG_ENTRIES)
        log_reader_start(source->log_reader, job, source->base.on_log_page != nullptr);
    else if (method == API_DOWNLOAD_OBJECT &&
             job_get_pipeline_object(job, &arena, &pipeline.bucket, &pipeline.name))
        storage_read_object(&source->calls, &pipeline, on_pipeline, request);
    else if (method == API_LIST_JOBS)
        read_previous_run(&source->calls, address, job, on_document, request);
    else if (method == API_GET_BUCKET && bucket)
        storage_get_bucket(&source->calls, bucket, on_document, request);
    else if (method == API_LIST_TIME_SERIES && job_has_time_series(job))
        read_lag_series(&source->calls, address, job, on_document, request);
    else if (method == API_GET_EXECUTION_DETAILS && job_has_run(job))
        dataflow_get_execution_details(&source->calls, address, on_document, request);
    else if (method == API_GET_JOB_METRICS)
        dataflow_get_document(&source->calls, method, address, on_document, request);
    else
        deliver_resource(source, resource, (Slice){}, nullptr);
}

static void read_pending(CloudSource *source) {
    unsigned resources = source->pending_resources & ~RESOURCE_BIT(RESOURCE_JOB);
    source->pending_resources = 0;
    source->is_reading_job = false;
    for (unsigned resource = 0; resource < RESOURCE_COUNT; resource++)
        if (resources & RESOURCE_BIT(resource))
            read_job_resource(source, resource);
    if (source->is_listing_requested)
        cloud_source_list(&source->base);
}

static void on_saved_resource(void *context, StorageData *data, const Error *error);

// If there is no job.json under the path, the path may be a classic template. Returns true while
// that object is being read.
static bool try_template(ResourceRequest *request, const StorageData *data, const Error **error) {
    static const Error none = {.kind = ERROR_NOT_FOUND};
    CloudSource *source = request->source;
    Slice path = make_slice(source->path),
          name = slice_skip(path, slice_find_last(path, S("/")) + 1);
    if (request->is_template) {
        if (*error || !is_classic_template(buffer_view(&data->bytes)))
            *error = &none;
        return false;
    }
    request->is_template = *error && (*error)->kind == ERROR_NOT_FOUND && name.size &&
                           (!slice_contains(name, S(".")) || slice_ends_with(name, S(".json")));
    if (request->is_template)
        storage_read_object(&source->calls,
                            &(StorageRead){source->bucket, source->path, .is_document = true},
                            on_saved_resource, request);
    return request->is_template;
}

static void on_saved_resource(void *context, StorageData *data, const Error *error) {
    ResourceRequest *request = context;
    CloudSource *source = request->source;
    if (request->resource == RESOURCE_JOB && try_template(request, data, &error))
        return;
    // Without list permission, Storage returns 403 for a missing object.
    if (error && error->kind != ERROR_NOT_FOUND && error->kind != ERROR_DENIED)
        request->error = *error;
    else if (!error) {
        request->bytes = data->bytes;
        data->bytes = (Buffer){};
    }
    // Deliver only when all have arrived, so that the job comes first.
    source->pending_resources &= ~RESOURCE_BIT(request->resource);
    source->received_resources |= RESOURCE_BIT(request->resource);
    for (unsigned resource = 0; !source->pending_resources && resource < RESOURCE_COUNT;
         resource++) {
        if (!(source->received_resources & RESOURCE_BIT(resource)))
            continue;
        source->received_resources &= ~RESOURCE_BIT(resource);
        ResourceRequest arrived = source->requests[resource];
        source->requests[resource] = (ResourceRequest){source, .resource = resource};
        deliver_resource(source, resource, (Slice){arrived.bytes.data, arrived.bytes.size},
                         arrived.error.kind ? &arrived.error : nullptr);
        buffer_free(&arrived.bytes);
    }
}

// A `pull` directory that was copied to a bucket has the job's resources directly under its prefix.
static void read_saved_resources(Source *base, unsigned resources) {
    CloudSource *source = (CloudSource *)base;
    Slice prefix = make_slice(source->path);
    slice_strip_suffix(&prefix, S("/"));
    resources &= ~(source->pending_resources | source->received_resources);
    for (unsigned resource = 0; resource < RESOURCE_COUNT && !source->has_failed; resource++) {
        if (!(resources & RESOURCE_BIT(resource)))
            continue;
        AUTO_FREE char *name = must_format("%.*s%s%s", SLICE_ARG(prefix), prefix.size ? "/" : "",
                                           get_resource_file_name(resource));
        StorageRead read = {source->bucket, name, .is_document = true};
        source->pending_resources |= RESOURCE_BIT(resource);
        storage_read_object(&source->calls, &read, on_saved_resource, &source->requests[resource]);
    }
}

static void on_job(void *context, json_t *resource, Slice text, const Error *error) {
    CloudSource *source = context;
    JobAddress *address = &source->reference.address;
    if (error && !source->job.resource) {
        cloud_source_fail(source, error);
        return;
    }
    if (!error) {
        bool is_first = !source->job.resource;
        job_free(&source->job);
        source->job = job_from_resource(resource);
        source->base.observed_at = get_wall_time();
        if (is_first) {
            address->id = arena_copy(&source->arena, source->job.id).data;
            address->region = arena_copy(&source->arena, source->job.region).data;
        }
    }
    if (source->pending_resources & RESOURCE_BIT(RESOURCE_JOB))
        deliver_resource(source, RESOURCE_JOB, text, error);
    read_pending(source);
}

static void on_project(void *context, const char *project, const Error *error) {
    CloudSource *source = context;
    if (error) {
        cloud_source_fail(source, error);
        return;
    }
    source->calls.project = arena_copy(&source->arena, make_slice(project)).data;
    source->reference.address.project = source->calls.project;
    locate_job(&source->calls, &source->reference, cloud_source_add_note, on_job, source);
}

static void read_job_resources(Source *base, unsigned resources) {
    CloudSource *source = (CloudSource *)base;
    source->pending_resources |= resources;
    if (source->is_reading_job || source->has_failed)
        return;
    source->is_reading_job = true;
    if (!source->job.resource)
        cloud_find_project(&source->calls, source->reference.address.project, on_project, source);
    else if (!(resources & RESOURCE_BIT(RESOURCE_JOB)))
        read_pending(source);
    else
        dataflow_get_job(&source->calls, &source->reference.address, JOB_WITH_ALL, on_job, source);
}

static void read_resources(Source *base, unsigned resources) {
    (((CloudSource *)base)->is_job ? read_job_resources : read_saved_resources)(base, resources);
}

static void free_source(Source *base) {
    CloudSource *source = (CloudSource *)base;
    call_group_cancel(&source->calls);
    job_free(&source->job);
    for (unsigned resource = 0; resource < RESOURCE_COUNT; resource++)
        buffer_free(&source->requests[resource].bytes);
    log_reader_free(source->log_reader);
    search_cache_free(&source->cache);
    refresh_planner_free(&source->planner);
    arena_free(&source->arena);
    free(source);
}

static bool parse_location(CloudSource *source, const char *url, Error *error) {
    Slice bucket, path;
    if (!parse_storage_url(slice_trim(make_slice(url)), &bucket, &path)) {
        error_set(error, ERROR_USAGE, "'%s' does not name a bucket", url);
        return error_advise(error, "Write it as gs://BUCKET/PREFIX.");
    }
    // A trailing * is equivalent to a prefix match.
    while (slice_strip_suffix(&path, S("*")))
        continue;
    source->bucket = arena_copy(&source->arena, bucket).data;
    source->path = arena_format(&source->arena, "%.*s", SLICE_ARG(path)).data;
    return true;
}

bool is_storage_url(const char *text) {
    Slice url = slice_trim(make_slice(text)), bucket, path;
    return slice_equal_nocase(slice_limit(url, 3), S("gs:")) ||
           parse_storage_url(url, &bucket, &path);
}

static bool parse_request(CloudSource *source, const SourceRequest *request, Error *error) {
    source->is_job = !is_storage_url(request->text);
    if (source->is_job ? !parse_requested_job(request, &source->arena, &source->reference, error)
                       : !parse_location(source, request->text, error))
        return false;
    JobAddress *address = &source->reference.address;
    if (!address->project)
        address->project = arena_copy(&source->arena, make_slice(request->project)).data;
    source->calls.project = address->project;
    return !request->samples || parse_location(source, request->samples, error);
}

Source *cloud_source_open(Runtime *runtime, const SourceRequest *request, SourceEvents events,
                          Error *error) {
    static const SourceOps ops = {read_resources, cloud_source_list, cloud_source_fetch,
                                  free_source};
    CloudSource *source = NEW(CloudSource);
    source->base = (Source){&ops, .events = events, .is_remote = true};
    source->calls.cloud = runtime->cloud;
    for (unsigned resource = 0; resource < RESOURCE_COUNT; resource++)
        source->requests[resource] = (ResourceRequest){source, .resource = resource};
    source->newest_message_time = TIME_UNKNOWN;
    LogReaderEvents log_events = {&source->requests[RESOURCE_LOGS], on_log_page, on_document};
    source->log_reader =
        log_reader_new(&source->calls, &source->reference.address, &request->log_scope, log_events);
    if (parse_request(source, request, error))
        return &source->base;
    free_source(&source->base);
    return nullptr;
}
