#include "source/demo/demo.h"

#include "source/demo/demo_files.h"

typedef struct {
    Source source;
    const DemoFile *first, *end;
} DemoSource;

static Slice find_file(const DemoSource *demo, const char *path) {
    for (const DemoFile *file = demo->first; file < demo->end; file++)
        if (strcmp(file->path, path) == 0)
            return file->bytes;
    return (Slice){};
}

static void read_resources(Source *source, unsigned resources) {
    for (unsigned resource = 0; resource < RESOURCE_COUNT; resource++)
        if (resources & RESOURCE_BIT(resource))
            source->events.resource(
                source->events.context, resource,
                find_file((DemoSource *)source, get_resource_file_name(resource)), nullptr);
}

static void list_objects(Source *source) {
    const DemoSource *demo = (DemoSource *)source;
    AUTO_FREE char *location = must_format("demo:%s", demo->first->job);
    for (const DemoFile *file = demo->first; file < demo->end; file++) {
        if (!strchr(file->path, '/'))
            continue;
        AUTO_FREE char *url = must_format("%s/%s", location, file->path);
        SourceObject object = {url, file->path, (int64_t)file->bytes.size, 1, TIME_UNKNOWN};
        source->events.object(source->events.context, &object);
    }
    source->events.listed(source->events.context, location, nullptr);
}

static void fetch_object(Source *source, const SourceObject *object, void *request_context) {
    ObjectData data = NO_OBJECT_DATA;
    buffer_append(&data.bytes, find_file((DemoSource *)source, object->name));
    source->events.fetched(source->events.context, request_context, &data, nullptr);
}

static void free_source(Source *source) {
    free(source);
}

static void report_unknown_job(const char *name, Error *error) {
    CLEANUP(buffer_free) Buffer names = {};
    for (const DemoFile *file = demo_files; file->job; file++)
        if (strcmp(file->path, get_resource_file_name(RESOURCE_JOB)) == 0)
            buffer_format(&names, "%sdemo:%s", names.size ? ", " : "", file->job);
    error_set(error, ERROR_NOT_FOUND, "there is no built-in job named '%s'", name);
    error_advise(error, "Choose one of %s.", buffer_get_text(&names));
}

Source *demo_source_open(const char *name, SourceEvents events, Error *error) {
    static const SourceOps ops = {read_resources, list_objects, fetch_object, free_source};
    const DemoFile *first = demo_files;
    while (first->job && strcmp(first->job, name) != 0)
        first++;
    if (!first->job) {
        report_unknown_job(name, error);
        return nullptr;
    }
    DemoSource *demo = NEW(DemoSource);
    *demo = (DemoSource){{&ops, .events = events}, first, first};
    while (demo->end->job && strcmp(demo->end->job, name) == 0)
        demo->end++;
    return &demo->source;
}
