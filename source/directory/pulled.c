#include "source/directory/pulled.h"

#include "source/directory/local.h"
#include "source/directory/manifest.h"

#include <unistd.h>

typedef struct {
    Source source;
    char *directory;
    Manifest manifest;
    bool was_listed;
} PulledSource;

static void forward_resource(void *context, JobResource resource, Slice bytes, const Error *error) {
    const PulledSource *pulled = context;
    const Error *pull_error = &pulled->manifest.resource_errors[resource];
    const SourceEvents *events = &pulled->source.events;
    events->resource(events->context, resource, bytes,
                     error || bytes.data || !pull_error->kind ? error : pull_error);
}

static void read_resources(Source *source, unsigned resources) {
    for (unsigned resource = 0; resource < RESOURCE_COUNT; resource++)
        if (resources & RESOURCE_BIT(resource))
            read_directory_resource(
                ((PulledSource *)source)->directory, resource,
                &(SourceEvents){.context = source, .resource = forward_resource});
}

static void list_objects(Source *source) {
    PulledSource *pulled = (PulledSource *)source;
    Manifest *manifest = &pulled->manifest;
    const SourceEvents *events = &source->events;
    Error error = {};
    if (pulled->was_listed) {
        manifest_free(manifest);
        manifest_read(pulled->directory, manifest, &error);
    }
    pulled->was_listed = true;
    source->omitted_count = manifest->omitted_count;
    source->newest_omitted_time = manifest->newest_omitted_time;
    for (size_t i = 0; i < manifest->notes.count; i++)
        events->note(events->context, manifest->notes.items[i]);
    for (size_t i = 0; i < manifest->objects.count; i++)
        events->object(events->context, &manifest->objects.items[i]);
    if (manifest->incomplete_reason) {
        error_set(&error, ERROR_FAILED, "%s is incomplete: %s", pulled->directory,
                  manifest->incomplete_reason);
        error_advise(&error, "Run `dfpeek pull` again to complete it.");
    }
    events->listed(events->context, manifest->location, error.kind ? &error : nullptr);
}

static void fetch_object(Source *source, const SourceObject *object, void *request_context) {
    ObjectData data = NO_OBJECT_DATA;
    data.path = make_pulled_path(((PulledSource *)source)->directory, object);
    source->events.fetched(source->events.context, request_context, &data, nullptr);
}

static void free_source(Source *source) {
    PulledSource *pulled = (PulledSource *)source;
    manifest_free(&pulled->manifest);
    free(pulled->directory);
    free(pulled);
}

bool is_pulled_directory(const char *path) {
    AUTO_FREE char *manifest = must_format("%s/" MANIFEST_NAME, path);
    return access(manifest, F_OK) == 0;
}

Source *pulled_source_open(const char *directory, SourceEvents events, Error *error) {
    static const SourceOps ops = {read_resources, list_objects, fetch_object, free_source};
    PulledSource *pulled = NEW(PulledSource);
    pulled->source = (Source){&ops, .events = events};
    pulled->directory = must_strdup(directory);
    if (manifest_read(directory, &pulled->manifest, error)) {
        pulled->source.observed_at = pulled->manifest.observed_at;
        return &pulled->source;
    }
    free_source(&pulled->source);
    return nullptr;
}
