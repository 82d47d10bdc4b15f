// Checks of the job resource that do not affect sampling.
#include "analysis/doctor/checks.h"
#include "job/api_json.h"

static void check_sdk_support(const Job *job, DoctorFindings *findings) {
    Slice status = api_get_text(job->resource, "jobMetadata.sdkVersion.sdkSupportStatus");
    if (!slice_is_among(status, "DEPRECATED UNSUPPORTED"))
        return;
    add_finding(findings, "sdk-support", FINDING_WARNING, 0, "Dataflow reports Beam %.*s as %s.",
                SLICE_ARG(job->sdk_version),
                slice_equal(status, S("DEPRECATED")) ? "deprecated" : "unsupported");
    set_advice(findings, "Upgrade the SDK; Dataflow may reject jobs from an unsupported version.");
}

static void check_streaming_engine(const Job *job, DoctorFindings *findings) {
    // The summary view omits experiments, so an empty list is inconclusive.
    json_t *experiments = api_get(job->resource, "environment.experiments"), *experiment;
    if (!slice_equal(job->type, S("STREAMING")) || !slice_equal(job->state, S("RUNNING")) ||
        !json_array_size(experiments))
        return;
    size_t index;
    json_array_foreach(experiments, index, experiment) {
        // Runner v2 implies Streaming Engine.
        if (slice_is_among(make_slice(json_string_value(experiment)),
                           "enable_streaming_engine enable_windmill_service use_runner_v2 "
                           "use_unified_worker"))
            return;
    }
    if (slice_starts_with(api_get_text(job->resource, "environment.version.job_type"), S("FNAPI")))
        return;
    add_finding(findings, "streaming-engine", FINDING_NOTE, 0,
                "The job does not use Streaming Engine, so its workers hold its state.");
    set_advice(findings, "Streaming Engine lets a job scale faster and on smaller workers.");
}

void check_job_settings(const Job *job, DoctorFindings *findings) {
    check_sdk_support(job, findings);
    check_streaming_engine(job, findings);
}
