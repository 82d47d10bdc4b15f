// The source for a Dataflow job or a bucket. cloud_source.c reads resources, files.c sample files.
#pragma once

#include "source/cloud/log_reader.h"
#include "source/cloud/search.h"
#include "source/source.h"

typedef struct CloudSource CloudSource;

typedef struct {
    CloudSource *source;
    JobResource resource;
    Buffer bytes; // a saved resource, buffered until the others arrive
    Error error;
    bool is_template; // the source's own object is being read as a template
} ResourceRequest;

struct CloudSource {
    Source base;
    CallGroup calls;
    Arena arena;
    // False for a plain bucket location. If a job has `bucket` and `path` too, they replace the
    // search.
    bool is_job;
    JobReference reference;
    const char *bucket, *path;

    Job job;                    // the latest reply; has no resource until the job is found
    bool is_reading_job;        // blocks all other requests
    unsigned pending_resources; // not yet requested or, if saved, not yet received
    unsigned received_resources;
    bool is_listing_requested;
    ResourceRequest requests[RESOURCE_COUNT];
    LogReader *log_reader;
    Micros newest_message_time;

    SearchCache cache;
    RefreshPlanner planner;
    const char *location; // the URL being listed
    bool has_listed, has_objects, has_failed;
};

// Accepts a job id, a job name, a console URL, or a gs:// prefix or object.
[[nodiscard]] Source *cloud_source_open(Runtime *runtime, const SourceRequest *request,
                                        SourceEvents events, Error *error);

// Whether `text` is meant as a location in a bucket, although it may be malformed.
bool is_storage_url(const char *text);

void cloud_source_add_note(void *source, Slice sentence);
void cloud_source_fail(CloudSource *source, const Error *error);

void cloud_source_list(Source *base);
void cloud_source_fetch(Source *base, const SourceObject *object, void *request_context);
