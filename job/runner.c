#include "job/runner.h"

#include "base/number.h"
#include "job/api_json.h"

constexpr int64_t PYTHON_PORTABLE_ONLY_VERSION = 45;

bool job_has_settings(const Job *job) {
    return api_get(job->resource, "environment.experiments") || job_get_options(job) ||
           api_get(job->resource, "environment.tempStoragePrefix");
}

// Returns the experiment `name` or `name=VALUE`; absent if the job has neither.
static Slice find_experiment(const Job *job, const char *name) {
    json_t *lists[] = {api_get(job->resource, "environment.experiments"),
                       api_get(job->resource, "environment.serviceOptions"),
                       api_get(job_get_options(job), "experiments")};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (size_t index = 0; index < json_array_size(lists[i]); index++) {
            Slice experiment = api_to_slice(json_array_get(lists[i], index));
            if (slice_equal(slice_limit(experiment, slice_find(experiment, S("="))),
                            make_slice(name)))
                return experiment;
        }
    return (Slice){};
}

bool job_has_experiment(const Job *job, const char *name) {
    return find_experiment(job, name).size == strlen(name);
}

static Slice find_any_experiment(const Job *job, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (job_has_experiment(job, names[i]))
            return make_slice(names[i]);
    return (Slice){};
}

int64_t job_get_minor_version(const Job *job) {
    Slice rest = job->sdk_version, major, minor;
    int64_t first, second;
    if (!slice_split(&rest, '.', &major) || !slice_split(&rest, '.', &minor) ||
        !parse_int64(major, &first) || !parse_int64(minor, &second))
        return 0;
    return first == 2 ? MAX_OF(second, 1) : first > 2 ? INT32_MAX : 1;
}

// For a job without `job_type`, which only the launch's flags describe.
static RunnerKind infer_runner_kind(const Job *job, const Runner *runner) {
    static const char *const enabling[] = {"use_runner_v2", "use_unified_worker", "beam_fn_api",
                                           "enable_portable_runner", "use_portable_job_submission"};
    if (runner->disabling_experiment.size || runner->disabling_reason.size)
        return RUNNER_LEGACY;
    if (find_any_experiment(job, enabling, COUNT_OF(enabling)).size || job->sdk == SDK_GO ||
        (job->sdk == SDK_PYTHON && job_get_minor_version(job) >= PYTHON_PORTABLE_ONLY_VERSION))
        return RUNNER_PORTABLE;
    return RUNNER_UNKNOWN;
}

Runner job_get_runner(const Job *job) {
    static const char *const disabling[] = {
        "disable_runner_v2",       "disable_runner_v2_until_2023", "disable_runner_v2_until_v2.50",
        "disable_prime_runner_v2", "disable_portable_runner",      "enable_streaming_java_runner"};
    Slice reason = find_experiment(job, "disable_runner_v2_reason");
    Runner runner = {.disabling_experiment =
                         find_any_experiment(job, disabling, COUNT_OF(disabling)),
                     .disabling_reason = slice_skip(reason, slice_find(reason, S("=")) + 1)};
    // The service sets `job_type` to what it ran, whatever the flags asked for.
    Slice job_type = api_get_text(job->resource, "environment.version.job_type");
    runner.kind = !job_type.size                             ? infer_runner_kind(job, &runner)
                  : slice_starts_with(job_type, S("FNAPI_")) ? RUNNER_PORTABLE
                                                             : RUNNER_LEGACY;
    return runner;
}

bool job_is_local_run(const Job *job) {
    return slice_starts_with(job->id, S(LOCAL_JOB_ID_PREFIX));
}
