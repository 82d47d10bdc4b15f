// Requests a job's resources, and masks, parses and stores each one that the source delivers.
#include "base/hash.h"
#include "gcs/storage.h"
#include "job/api_json.h"
#include "job/secrets/pipeline.h"
#include "job/secrets/replies.h"
#include "job/template.h"
#include "job/workers.h"
#include "source/cloud/names.h"
#include "store/loaded_job_internal.h"

// A denied or missing resource is only a note. Any other error makes the result partial.
static void report_unreadable(LoadedJob *run, JobResource resource, const Error *error) {
    const char *loss = job_resources[resource].loss;
    if (!loss)
        return;
    if (error->kind != ERROR_DENIED && error->kind != ERROR_NOT_FOUND) {
        run->load.status.resources[resource].error_number = load_add_error(&run->load, error);
        return;
    }
    AUTO_FREE char *note = must_format("Going on without %s: %s.%s%s", loss, error->message,
                                       error->advice[0] ? " " : "", error->advice);
    load_add_note(&run->load, make_slice(note));
}

static bool store_resource(LoadedJob *run, JobResource resource, Slice bytes, Error *error) {
    if (resource == RESOURCE_MESSAGES)
        autoscaling_events_merge(&run->load.status.resources[resource].json, bytes);
    if (RESOURCE_BIT(resource) & RESOURCES_EVIDENCE) {
        run->logs_are_stale = true;
        return log_index_add_document(run->log_index, bytes, error) ||
               error_locate(error, "%s", get_resource_file_name(resource));
    }
    uint64_t hash = hash_bytes(bytes, 0);
    if (run->load.status.resources[resource].state == RESOURCE_READ &&
        run->resource_hashes[resource] == hash)
        return true;
    run->resource_hashes[resource] = hash;
    if (resource == RESOURCE_PIPELINE) {
        run->pipeline = mask_pipeline(run->load.masker, bytes, &run->arena);
        return true;
    }
    json_t *json = api_parse(bytes, error);
    if (!json)
        return error_locate(error, "%s", get_resource_file_name(resource));
    if (resource == RESOURCE_JOB)
        mask_job_resource(run->load.masker, json);
    else
        mask_reply(run->load.masker, json);
    json_decref(run->load.status.resources[resource].json);
    run->load.status.resources[resource].json = json;
    run->load.status.resource_version++;
    if (resource == RESOURCE_METRICS && run->load.graph)
        graph_set_element_counts(run->load.graph, json);
    if (resource == RESOURCE_JOB) {
        job_free(&run->latest);
        run->latest = job_from_resource(json);
        // A queued job has no graph yet, and a launcher's files hold no samples.
        if (run->load.graph && run->load.graph->described_pcollections == 0 &&
            run->load.store.sample_count == 0 && loader_is_idle(run->loader)) {
            run->graph_is_stale = true;
            run->load.status.resources[RESOURCE_PIPELINE].state = RESOURCE_UNREQUESTED;
            loaded_job_request_resources(run, RESOURCES_GRAPH);
        }
    }
    return true;
}

static void resolve_resource(LoadedJob *run, JobResource resource, Slice bytes,
                             const Error *error) {
    ResourceStatus *slot = &run->load.status.resources[resource];
    bool was_read = slot->state == RESOURCE_READ;
    run->pending &= ~RESOURCE_BIT(resource);
    run->load.status.changes++;
    if (error)
        slot->error = *error;
    else if (!(RESOURCE_BIT(resource) & RESOURCES_EVIDENCE))
        slot->error = (Error){}; // the reply replaces the previous one
    if (error || (bytes.data && !store_resource(run, resource, bytes, &slot->error))) {
        report_unreadable(run, resource, &slot->error);
        // Keep the content from an earlier refresh.
        slot->state = was_read ? RESOURCE_READ : RESOURCE_UNREADABLE;
    } else {
        slot->state = bytes.data || was_read ? RESOURCE_READ : RESOURCE_ABSENT;
        if (resource == RESOURCE_METRICS || resource == RESOURCE_JOB)
            loaded_job_request_dependent_resources(run);
    }
}

void loaded_job_request_dependent_resources(LoadedJob *run) {
    if (run->load.graph && run->load.options.get_dependent_resources)
        loaded_job_request_resources(run, run->load.options.get_dependent_resources(run));
}

static void on_template_pipeline(void *context, StorageData *data, const Error *error) {
    resolve_resource(context, RESOURCE_PIPELINE, error ? (Slice){} : buffer_view(&data->bytes),
                     error);
}

void loaded_job_on_resource(void *context, JobResource resource, Slice bytes, const Error *error) {
    LoadedJob *run = context;
    StorageRead pipeline = {.is_document = true};
    if (resource == RESOURCE_PIPELINE && !bytes.data && !error &&
        is_portable_template(&run->latest) &&
        job_get_pipeline_object(&run->latest, &run->arena, &pipeline.bucket, &pipeline.name)) {
        run->template_calls.cloud = run->load.runtime->cloud;
        storage_read_object(&run->template_calls, &pipeline, on_template_pipeline, run);
    } else {
        resolve_resource(run, resource, bytes, error);
    }
}

void loaded_job_on_log_page(void *context, Slice document) {
    LoadedJob *run = context;
    Error error;
    if (!store_resource(run, RESOURCE_LOGS, document, &error))
        load_add_error(&run->load, &error);
}

void loaded_job_on_log_batch(void *context, LogBatch *batch) {
    log_index_add_batch(((LoadedJob *)context)->log_index, batch);
}

bool loaded_job_has_resources(const LoadedJob *run, unsigned resources) {
    for (unsigned resource = 0; resource < RESOURCE_COUNT; resource++)
        if ((resources & RESOURCE_BIT(resource)) &&
            run->load.status.resources[resource].state <= RESOURCE_PENDING)
            return false;
    return true;
}

void loaded_job_request_resources(LoadedJob *run, unsigned resources) {
    for (unsigned resource = 0; resource < RESOURCE_COUNT; resource++) {
        if ((resources & RESOURCE_BIT(resource)) &&
            run->load.status.resources[resource].state == RESOURCE_UNREQUESTED) {
            run->load.status.resources[resource].state = RESOURCE_PENDING;
            run->requested |= RESOURCE_BIT(resource);
            run->logs_are_stale |= (RESOURCE_BIT(resource) & RESOURCES_EVIDENCE) != 0;
            loop_wake(run->load.runtime->loop);
        }
    }
}
