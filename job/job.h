// The fields of Dataflow's Job resource.
#pragma once

#include "decode/value/element.h"

#include <jansson.h>

// The slices point into `resource`, and are absent if it lacks the field.
typedef struct {
    json_t *resource;
    Slice id, name, project, region;
    Slice state; // without its prefix: RUNNING, FAILED
    Slice type;  // BATCH, STREAMING
    Micros created, state_changed;
    Sdk sdk;
    Slice sdk_version;
} Job;

// Retains `resource`. For nullptr, every field is unknown.
Job job_from_resource(json_t *resource);
void job_free(Job *job);

// False where the state is not known.
bool job_has_ended(const Job *job);
bool job_has_failed(const Job *job);
// It failed without ever having a graph.
bool job_failed_at_launch(const Job *job);
// It is past the queue, and did not fail at launch.
bool job_has_run(const Job *job);
// The pipeline's options as an object, or nullptr.
json_t *job_get_options(const Job *job);
