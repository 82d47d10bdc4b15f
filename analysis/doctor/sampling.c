// Checks whether the job's runner, SDK and experiments allow sampling.
#include "analysis/doctor/checks.h"
#include "job/api_json.h"
#include "job/runner.h"
#include "job/template.h"

// The first minor versions of Beam 2 with each feature.
static const int periodic_since[] = {[SDK_PYTHON] = 46, [SDK_JAVA] = 47, [SDK_GO] = 53};
#define EXCEPTIONS_SINCE 51
#define JAVA_BATCH_DEFAULTS_TO_RUNNER_V2 54
#define PORTABLE_RUNNER "Runner v2 (the Portable Runner)"

static bool has_behavior(const Job *job, const char *name) {
    json_t *behaviors = api_get(job->resource, "environment.debugOptions.dataSampling.behaviors");
    for (size_t i = 0; i < json_array_size(behaviors); i++)
        if (slice_equal(api_to_slice(json_array_get(behaviors, i)), make_slice(name)))
            return true;
    return false;
}

// DISABLED overrules the other behaviors.
static bool is_behavior_enabled(const Job *job, const char *name) {
    return has_behavior(job, name) && !has_behavior(job, "DISABLED");
}

static const char *get_experiments_flag(const Job *job) {
    JobTemplate template = job_get_template(job);
    return template_get_flag(&template);
}

static void report_legacy_runner(const Job *job, const Runner *runner, DoctorFindings *findings) {
    CLEANUP(buffer_free) Buffer text = {};
    buffer_append(
        &text,
        S("The job uses the legacy runner, so there can be no samples: they need " PORTABLE_RUNNER
          "."));
    if (runner->disabling_experiment.size)
        buffer_format(&text, " The experiment %.*s turns that off.",
                      SLICE_ARG(runner->disabling_experiment));
    if (runner->disabling_reason.size)
        buffer_format(&text, " The reason given is %.*s.", SLICE_ARG(runner->disabling_reason));
    add_finding(findings, "runner", FINDING_PROBLEM, MISSING_ALL_SAMPLES, "%s",
                buffer_get_text(&text));
    // Beam rejects a launch that both enables and disables the runner.
    if (!runner->disabling_experiment.size)
        set_advice(findings, "Launch it with %suse_runner_v2.", get_experiments_flag(job));
    else if (job_get_template(job).kind == TEMPLATE_NONE)
        set_advice(findings, "Remove %.*s, and only then launch the job with %suse_runner_v2.",
                   SLICE_ARG(runner->disabling_experiment), get_experiments_flag(job));
    else
        set_advice(
            findings,
            "If your launch sets %.*s, replace it with %suse_runner_v2. If the template sets it, "
            "only a template that is built without it can sample; dfpeek diagnose works "
            "without samples.",
            SLICE_ARG(runner->disabling_experiment), get_experiments_flag(job));
}

// Returns false if the job's runner is known not to sample.
static bool check_runner(const LoadedJob *run, DoctorFindings *findings) {
    const Job *job = loaded_job_get_resource(run);
    Runner runner = job_get_runner(job);
    if (runner.kind == RUNNER_LEGACY) {
        report_legacy_runner(job, &runner, findings);
    } else if (runner.kind == RUNNER_PORTABLE ||
               (job_has_settings(job) && loaded_job_may_have_samples(run))) {
        add_finding(findings, "runner", FINDING_OK, 0, "The job uses " PORTABLE_RUNNER ".");
    } else if (job_has_settings(job)) {
        bool is_default = job_get_minor_version(job) >= JAVA_BATCH_DEFAULTS_TO_RUNNER_V2 &&
                          slice_equal(job->type, S("BATCH"));
        add_finding(findings, "runner", is_default ? FINDING_WARNING : FINDING_PROBLEM,
                    MISSING_ALL_SAMPLES,
                    "Nothing shows that the job uses " PORTABLE_RUNNER ", which sampling needs.");
        set_advice(findings, "Launch it with %suse_runner_v2.", get_experiments_flag(job));
    }
    return runner.kind != RUNNER_LEGACY;
}

static void check_sdk(const Job *job, DoctorFindings *findings) {
    static const char *const names[] = {
        [SDK_PYTHON] = "Python", [SDK_JAVA] = "Java", [SDK_GO] = "Go"};
    int64_t version = job_get_minor_version(job);
    if (job->sdk == SDK_UNKNOWN || !version)
        return;
    const char *name = names[job->sdk];
    int periodic = periodic_since[job->sdk],
        needed = job->sdk == SDK_GO ? periodic : EXCEPTIONS_SINCE;
    if (version < periodic)
        add_finding(findings, "sdk", FINDING_PROBLEM, MISSING_ALL_SAMPLES,
                    "Beam %.*s for %s is too old to sample, which it does from 2.%d.0.",
                    SLICE_ARG(job->sdk_version), name, periodic);
    else if (version < needed)
        add_finding(findings, "sdk", FINDING_PROBLEM, MISSING_EXCEPTIONS,
                    "Beam %.*s for %s is too old to sample exceptions, which it does from 2.%d.0.",
                    SLICE_ARG(job->sdk_version), name, needed);
    else
        add_finding(findings, "sdk", FINDING_OK, 0, "Beam %.*s for %s can sample.",
                    SLICE_ARG(job->sdk_version), name);
    if (version < needed)
        set_advice(findings, "Upgrade to Beam 2.%d.0 or later%s.", needed,
                   job->sdk == SDK_GO ? "" : ", which samples exceptions too");
}

bool has_periodic_sampling(const Job *job) {
    return job_has_experiment(job, "enable_data_sampling") || is_behavior_enabled(job, "ALWAYS_ON");
}

static void check_periodic_sampling(const Job *job, DoctorFindings *findings) {
    if (has_periodic_sampling(job)) {
        add_finding(findings, "periodic-sampling", FINDING_WARNING, 0,
                    "Periodic sampling is on. It has an overhead on the workers, and keeps "
                    "production data in the temp bucket.");
        set_advice(findings,
                   "Leave enable_data_sampling out once you no longer need healthy samples.");
    } else {
        add_finding(findings, "periodic-sampling", FINDING_PROBLEM, MISSING_SAMPLES,
                    "Periodic sampling is off, so healthy elements are not sampled.");
        set_advice(findings, "Launch the job with %senable_data_sampling.",
                   get_experiments_flag(job));
    }
}

static void check_exceptions(const Job *job, DoctorFindings *findings) {
    const char *check = "exception-sampling";
    int64_t version = job_get_minor_version(job);
    if (job->sdk == SDK_GO) {
        add_finding(findings, check, FINDING_NOTE, MISSING_EXCEPTIONS,
                    "Beam's Go SDK never samples exceptions.");
        set_advice(findings,
                   "dfpeek diagnose reads them from the job's messages and logs instead.");
    } else if (job_has_experiment(job, "disable_always_on_exception_sampling") &&
               !job_has_experiment(job, "enable_data_sampling") && // which samples exceptions too
               !is_behavior_enabled(job, "EXCEPTIONS")) {
        add_finding(findings, check, FINDING_PROBLEM, MISSING_EXCEPTIONS,
                    "The experiment disable_always_on_exception_sampling turns exception sampling "
                    "off.");
        set_advice(findings, "Take it out of %s when you launch the job.",
                   get_experiments_flag(job));
    } else if (version >= EXCEPTIONS_SINCE) {
        add_finding(findings, check, FINDING_OK, 0, "Exception sampling is not turned off.");
    }
}

void check_sampling(const LoadedJob *run, DoctorFindings *findings) {
    const Job *job = loaded_job_get_resource(run);
    check_sdk(job, findings);
    bool can_sample = check_runner(run, findings);
    if (!job_has_settings(job))
        return;
    if (has_behavior(job, "DISABLED") && !job_has_experiment(job, "enable_data_sampling")) {
        add_finding(findings, "debug-options", FINDING_PROBLEM, MISSING_ALL_SAMPLES,
                    "The job's debugOptions set data sampling to DISABLED.");
        set_advice(findings, "Launch it without that behavior, and with %senable_data_sampling.",
                   get_experiments_flag(job));
        return;
    }
    if (has_behavior(job, "DISABLED")) {
        add_finding(findings, "debug-options", FINDING_WARNING, MISSING_ALL_SAMPLES,
                    "The job's debugOptions set data sampling to DISABLED, but the experiment "
                    "enable_data_sampling turns it on. Google does not document which one wins.");
        set_advice(findings, "If samples are missing, launch the job without that behavior.");
    }
    check_periodic_sampling(job, findings);
    if (can_sample)
        check_exceptions(job, findings);
}
