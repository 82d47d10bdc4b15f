#include "job/job.h"

#include "job/api_json.h"

static Slice get_enum(json_t *resource, const char *path, Slice prefix) {
    Slice name = api_get_text(resource, path);
    slice_strip_prefix(&name, prefix);
    return name;
}

// A job that has only just been launched has 1970 for a time.
static Micros get_time(json_t *resource, const char *path) {
    Micros time = api_get_time(resource, path);
    return time > 0 ? time : TIME_UNKNOWN;
}

static Slice get_sdk_text(json_t *resource, const char *path, const char *user_agent_path) {
    Slice text = api_get_text(resource, path);
    return text.size ? text : api_get_text(resource, user_agent_path);
}

static Sdk parse_sdk(Slice name) {
    if (slice_contains_nocase(name, S("python")))
        return SDK_PYTHON;
    if (slice_contains_nocase(name, S("java")))
        return SDK_JAVA;
    return slice_ends_with(name, S(" Go")) || slice_contains(name, S(" Go ")) ? SDK_GO
                                                                              : SDK_UNKNOWN;
}

Job job_from_resource(json_t *resource) {
    return (Job){
        .resource = json_incref(resource),
        .id = api_get_text(resource, "id"),
        .name = api_get_text(resource, "name"),
        .project = api_get_text(resource, "projectId"),
        .region = api_get_text(resource, "location"),
        .state = get_enum(resource, "currentState", S("JOB_STATE_")),
        .type = get_enum(resource, "type", S("JOB_TYPE_")),
        .created = get_time(resource, "createTime"),
        .state_changed = get_time(resource, "currentStateTime"),
        .sdk = parse_sdk(get_sdk_text(resource, "jobMetadata.sdkVersion.versionDisplayName",
                                      "environment.userAgent.name")),
        .sdk_version = get_sdk_text(resource, "jobMetadata.sdkVersion.version",
                                    "environment.userAgent.version"),
    };
}

void job_free(Job *job) {
    json_decref(job->resource);
    *job = job_from_resource(nullptr);
}

bool job_has_ended(const Job *job) {
    return slice_is_among(job->state, "DONE FAILED CANCELLED UPDATED DRAINED");
}

bool job_has_failed(const Job *job) {
    return slice_equal(job->state, S("FAILED"));
}

bool job_failed_at_launch(const Job *job) {
    // A summary view has no graph either, but lists the stages of a job that had one.
    // A job that is known only from saved text has no creation time, and its graph is unknown.
    return job_has_failed(job) && job->created != TIME_UNKNOWN &&
           !json_array_size(api_get(job->resource, "steps")) &&
           !json_array_size(api_get(job->resource, "stageStates")) &&
           !json_array_size(
               api_get(job->resource, "pipelineDescription.originalPipelineTransform"));
}

bool job_has_run(const Job *job) {
    return !slice_is_among(job->state, "QUEUED PENDING") && !job_failed_at_launch(job);
}

json_t *job_get_options(const Job *job) {
    return api_get(job->resource, "environment.sdkPipelineOptions.options");
}
