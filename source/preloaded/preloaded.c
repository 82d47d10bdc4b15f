#include "source/preloaded/preloaded.h"

typedef struct {
    Source source;
    const PreloadedJob *job;
} PreloadedSource;

void preloaded_job_set_resource(PreloadedJob *job, JobResource resource, Slice bytes,
                                const Error *error) {
    auto slot = &job->resources[resource];
    buffer_free(&slot->bytes);
    free(slot->error);
    slot->error = error ? memcpy(NEW(Error), error, sizeof *error) : nullptr;
    buffer_append(&slot->bytes, error ? (Slice){} : bytes);
}

void preloaded_job_free(PreloadedJob *job) {
    for (JobResource resource = 0; resource < RESOURCE_COUNT; resource++)
        preloaded_job_set_resource(job, resource, (Slice){}, nullptr);
}

static void read_resources(Source *source, unsigned resources) {
    for (JobResource resource = 0; resource < RESOURCE_COUNT; resource++) {
        auto slot = &((PreloadedSource *)source)->job->resources[resource];
        if (resources & RESOURCE_BIT(resource))
            source->events.resource(source->events.context, resource,
                                    (Slice){slot->bytes.data, slot->bytes.size}, slot->error);
    }
}

static void list_objects(Source *source) {
    source->events.listed(source->events.context, nullptr, nullptr);
}

static void free_source(Source *source) {
    free(source);
}

Source *preloaded_source_open(const PreloadedJob *job, SourceEvents events) {
    static const SourceOps ops = {read_resources, list_objects, nullptr, free_source};
    PreloadedSource *preloaded = NEW(PreloadedSource);
    *preloaded = (PreloadedSource){{&ops, .events = events, .observed_at = job->observed_at}, job};
    return &preloaded->source;
}
