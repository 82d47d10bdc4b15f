#include "analysis/doctor/checks.h"
#include "base/number.h"
#include "decode/value/abbreviate.h"
#include "gcs/auth/identity.h"
#include "job/runner.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

// Typical worker startup time; the first samples follow within a minute.
#define STARTUP_DURATION (10 * MICROS_PER_MINUTE)
#define MAX_TEXT_BYTES 4096

static const char NO_SAMPLES_IN_SAVED_FILES[] =
    "Saved logs and job descriptions hold no samples. To see those, open the job by its id.";

static Slice format_text(DoctorFindings *findings, const char *format, va_list arguments) {
    char text[MAX_TEXT_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    return arena_copy(&findings->arena, slice_trim(make_slice(text)));
}

void add_finding(DoctorFindings *findings, const char *check, FindingLevel level, unsigned explains,
                 const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    VEC_PUSH(findings->list,
             (DoctorFinding){check, level, explains, format_text(findings, format, arguments), {}});
    va_end(arguments);
}

void set_advice(DoctorFindings *findings, const char *format, ...) {
    assert(findings->list.count > 0);
    va_list arguments;
    va_start(arguments, format);
    VEC_LAST(findings->list).advice = format_text(findings, format, arguments);
    va_end(arguments);
}

static bool is_resource_error(const LoadStatus *status, size_t error_index) {
    for (int part = 0; part < RESOURCE_COUNT; part++)
        if (status->resources[part].state == RESOURCE_UNREADABLE &&
            status->resources[part].error_number == error_index + 1)
            return true;
    return false;
}

const Error *find_sample_file_error(const LoadedJob *run) {
    const LoadStatus *status = loaded_job_get_status(run);
    const Error *file_error = status->files.error.kind ? &status->files.error : nullptr;
    for (size_t i = 0; i < status->errors.count; i++) {
        const Error *error = &status->errors.items[i];
        bool is_worse =
            !file_error || (error->kind == ERROR_DENIED && file_error->kind != ERROR_DENIED);
        if (is_worse && !is_resource_error(status, i))
            file_error = error;
    }
    return file_error;
}

static bool contains_word(Slice text, const char *word) {
    return slice_contains_nocase(slice_limit(text, MAX_TEXT_BYTES), make_slice(word));
}

static void add_error_finding(DoctorFindings *findings, const char *subject, FindingLevel level,
                              unsigned explains, const Error *error) {
    bool is_denied = error->kind == ERROR_DENIED;
    add_finding(findings, is_denied ? "permission" : "read", level, explains, "%s: %s.", subject,
                error->message);
    set_advice(findings, "%s%s", error->advice,
               error->lacks_permission
                   ? " If you have that permission already, a deny policy or a principal access "
                     "boundary is blocking you; Policy Troubleshooter shows which."
                   : "");
}

static void check_read_access(const LoadedJob *run, DoctorFindings *findings) {
    static const struct {
        JobResource part;
        const char *subject;
        FindingLevel level;
        unsigned explains;
    } parts[] = {
        {RESOURCE_MESSAGES, "The job's messages", FINDING_PROBLEM,
         MISSING_MESSAGES | MISSING_EXCEPTIONS},
        {RESOURCE_LOGS, "The worker logs", FINDING_PROBLEM, MISSING_MESSAGES | MISSING_EXCEPTIONS},
        {RESOURCE_METRICS, "The element counts", FINDING_WARNING, 0},
        {RESOURCE_PIPELINE, "The staged pipeline's coders", FINDING_NOTE, 0},
        {RESOURCE_BUCKET, "The temp bucket's settings", FINDING_NOTE, 0},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const ResourceStatus *part = &loaded_job_get_status(run)->resources[parts[i].part];
        // A job that failed at launch had no workers, so only its launcher can have logged.
        bool is_launch_log =
            parts[i].part == RESOURCE_LOGS && job_failed_at_launch(loaded_job_get_resource(run));
        const char *subject = is_launch_log ? "The launch's logs" : parts[i].subject;
        if (part->state == RESOURCE_UNREADABLE)
            add_error_finding(findings,
                              arena_format(&findings->arena, "%s cannot be read", subject).data,
                              parts[i].level, parts[i].explains, &part->error);
        else if (part->state == RESOURCE_READ && parts[i].explains)
            add_finding(findings, "permission", FINDING_OK, 0, "%s can be read.", subject);
    }
    const Error *file_error = find_sample_file_error(run);
    if (file_error)
        add_error_finding(findings, "Sample files cannot be read", FINDING_PROBLEM,
                          MISSING_ALL_SAMPLES, file_error);
}

static bool is_storage_quota(Slice text) {
    return (contains_word(text, "quota") || contains_word(text, "rateLimitExceeded")) &&
           (contains_word(text, "storage") || contains_word(text, "bucket") ||
            contains_word(text, "gs://"));
}

static void check_workers(const LoadedJob *run, DoctorFindings *findings) {
    const Job *job = loaded_job_get_resource(run);
    const Job *latest = loaded_job_get_latest(run);
    size_t count;
    const LogEntry *entries = log_snapshot_get_entries(loaded_job_get_logs(run), &count);
    const JobMessage *worst = nullptr;
    bool have_started = loaded_job_may_have_samples(run) || slice_equal(latest->state, S("DONE")),
         is_quota_exceeded = false;
    for (size_t i = 0; i < count; i++) {
        const JobMessage *message = &entries[i].message;
        have_started |= slice_starts_with(message->text, S(WORKERS_STARTED_TEXT)) ||
                        slice_equal(message->log, S("worker")) || shows_workers_ran(message) ||
                        (message->is_exception && entries[i].step.size);
        bool is_storage = message->cause && strcmp(message->cause->id, "quota") == 0 &&
                          is_storage_quota(message->text);
        is_quota_exceeded |= is_storage;
        if (!is_storage && (!worst || compare_messages(message, worst) < 0))
            worst = message;
    }
    const KnownCause *cause = worst ? get_fatal_cause(worst) : nullptr;
    if (is_quota_exceeded) {
        add_finding(
            findings, "storage-quota", FINDING_PROBLEM, MISSING_ALL_SAMPLES,
            "The job ran into a Cloud Storage quota, so workers may not have written samples.");
        set_advice(findings, "See the project's Cloud Storage quotas, or use another temp bucket.");
    }
    bool is_early = !job_has_ended(latest) && job->created != TIME_UNKNOWN &&
                    get_wall_time() - job->created < STARTUP_DURATION;
    bool is_waiting =
        slice_equal(latest->state, S("QUEUED")) || slice_equal(latest->state, S("PENDING"));
    if (cause) {
        add_finding(findings, "workers",
                    loaded_job_may_have_samples(run) ? FINDING_WARNING : FINDING_PROBLEM,
                    MISSING_ALL_SAMPLES, "%s Only healthy workers write samples.", cause->meaning);
        CLEANUP(buffer_free) Buffer advice = {};
        append_cause_advice(&advice, cause, job, worst->text);
        set_advice(findings, "%s", buffer_get_text(&advice));
    } else if (have_started) {
        add_finding(findings, "workers", FINDING_OK, 0, "The workers started.");
    } else if (job_failed_at_launch(job)) {
        add_finding(findings, "workers", FINDING_WARNING, MISSING_ALL_SAMPLES,
                    "The job failed at launch, before it had a worker.");
    } else if (is_waiting || is_early) {
        add_finding(findings, "workers", FINDING_WARNING, MISSING_ALL_SAMPLES,
                    "The workers have not started yet.");
        set_advice(findings,
                   "Samples come about every 30 seconds once they have. Wait, or use --follow.");
    } else if (loaded_job_get_status(run)->resources[RESOURCE_MESSAGES].state == RESOURCE_READ &&
               count) {
        add_finding(findings, "workers", FINDING_WARNING, MISSING_ALL_SAMPLES,
                    "No message of the job says that its workers started.");
        CLEANUP(buffer_free) Buffer command = {};
        append_logs_command(&command, job);
        set_advice(findings,
                   "The job's errors, and the logs worker-startup and kubelet, show why. To read "
                   "the first log: %s worker-startup",
                   buffer_get_text(&command));
    }
}

// A refresh does not count, or each one would replace the explanation of an empty view.
static bool is_loading(const LoadedJob *run) {
    const LoadStatus *status = loaded_job_get_status(run);
    return !loaded_job_is_idle(run) &&
           !(loaded_job_has_refreshed(run) && status->files.read == status->files.found);
}

static void check_files(const LoadedJob *run, DoctorFindings *findings) {
    const Job *job = loaded_job_get_resource(run);
    const SampleStore *store = loaded_job_get_store(run);
    const FileProgress *files = &loaded_job_get_status(run)->files;
    if (!files->with_samples && (is_loading(run) || find_sample_file_error(run) ||
                                 files->unread.count || loaded_job_get_options(run)->skips_samples))
        return;
    if (files->with_samples) {
        CLEANUP(buffer_free) Buffer text = {};
        append_count(&text, (int64_t)store->sample_count);
        buffer_format(&text, " samples (%zu of exceptions) lie in %zu file%s, ",
                      store->exception_count, files->with_samples,
                      files->with_samples == 1 ? "" : "s");
        append_byte_size(&text, files->sample_bytes);
        buffer_append(&text, S(" in total."));
        if (files->unread.count) {
            buffer_append(&text, S(" That leaves out "));
            append_counted(&text, files->unread.count, "older file");
            buffer_append(&text, S(", which dfpeek did not read."));
        }
        add_finding(findings, "samples", FINDING_OK, 0, "%s", buffer_get_text(&text));
    } else if (job->resource && !job->id.size && !job->state.size) {
        add_finding(findings, "samples", FINDING_PROBLEM, MISSING_ALL_SAMPLES | MISSING_MESSAGES,
                    "This is a template, not a job, so it has a graph but no samples.");
        set_advice(
            findings,
            "Launch it with --additional-experiments=enable_data_sampling, and open the job.");
    } else if (files->found) {
        add_finding(findings, "samples", FINDING_WARNING, MISSING_ALL_SAMPLES,
                    "%zu file%s found in %s, but none holds a sample that dfpeek can read.",
                    files->found, files->found == 1 ? " was" : "s were",
                    files->location ? files->location : "the source");
        set_advice(findings,
                   "dfpeek inspect FILE shows a file's structure without its values, which is "
                   "safe to send with a bug report.");
    } else if (job_get_runner(job).kind == RUNNER_LEGACY) {
        return; // the runner's finding explains why there is no file
    } else if (files->holds_only_saved_files) {
        add_finding(findings, "samples", FINDING_NOTE, MISSING_ALL_SAMPLES, "%s",
                    NO_SAMPLES_IN_SAVED_FILES);
    } else if (files->location) {
        add_finding(findings, "samples", FINDING_WARNING, MISSING_ALL_SAMPLES,
                    "There are no sample files in %s.", files->location);
        if (job->id.size)
            set_advice(findings,
                       "If sampling is on, the workers' service account may not be allowed to "
                       "write there, a storage quota may be used up, or a lifecycle rule may "
                       "have removed them. --samples gs://PREFIX looks elsewhere.");
    } else if (!job_has_settings(job)) {
        add_finding(findings, "samples", FINDING_WARNING, MISSING_ALL_SAMPLES,
                    "The job's temp location, where samples are written, is unknown: only a "
                    "summary of the job could be read.");
        if (!job_failed_at_launch(job))
            set_advice(findings, "--samples gs://PREFIX names it.");
    } else {
        add_finding(findings, "samples", FINDING_WARNING, MISSING_ALL_SAMPLES,
                    "The job names no temp location, which is where samples are written.");
        set_advice(findings, "--samples gs://PREFIX names one.");
    }
}

static bool has_iterables(const PCollection *pcollection) {
    return pcollection->producer && slice_equal(pcollection->producer->kind, S("GROUP_BY_KEY"));
}

static void check_iterables(const LoadedJob *run, const PCollection *only,
                            DoctorFindings *findings) {
    const PCollection *first = only && has_iterables(only) ? only : nullptr;
    size_t count = first != nullptr;
    for (size_t i = 0; !only && i < loaded_job_get_graph(run)->pcollections.count; i++) {
        const PCollection *pcollection = loaded_job_get_graph(run)->pcollections.items[i];
        if (has_iterables(pcollection) && !pcollection->sample_count && count++ == 0)
            first = pcollection;
    }
    if (!first)
        return;
    Slice others =
        count > 1 ? arena_format(&findings->arena, " and %zu more hold", count - 1) : S(" holds");
    add_finding(findings, "iterables", only ? FINDING_PROBLEM : FINDING_NOTE,
                only ? MISSING_SAMPLES : 0, "%.*s%s iterables, which are never sampled.",
                SLICE_ARG(first->name), others.data);
    set_advice(findings, "Look at the step before the grouping, or the one after it.");
}

static void reset_findings(DoctorFindings *findings) {
    findings->list.count = 0;
    arena_reset(&findings->arena);
}

static void check_identity(const Runtime *runtime, Slice project, DoctorFindings *findings) {
    CLEANUP(buffer_free) Buffer text = {};
    if (append_identity_sentence(&text, runtime->cloud))
        add_finding(findings, "credentials", FINDING_OK, 0, "%s", buffer_get_text(&text));
    text.size = 0;
    if (append_project_sentence(
            &text, runtime->cloud,
            arena_copy(&findings->arena, project.size ? project : (Slice){}).data))
        add_finding(findings, "project", FINDING_OK, 0, "%s", buffer_get_text(&text));
}

// Dataflow's settings, workers and buckets do not apply.
static void check_local_run(const LoadedJob *run, DoctorFindings *findings) {
    if (loaded_job_get_graph(run)->described_pcollections)
        add_finding(findings, "sampling", FINDING_OK, 0, "dfpeek sampled this local run.");
    else
        add_finding(findings, "sampling", FINDING_NOTE, MISSING_ALL_SAMPLES, "%s",
                    job_has_ended(loaded_job_get_latest(run))
                        ? "The command started no pipeline that dfpeek could sample."
                        : "The command has not started a pipeline yet.");
}

static void run_checks(const LoadedJob *run, const PCollection *pcollection,
                       DoctorFindings *findings) {
    const LoadStatus *status = loaded_job_get_status(run);
    if (status->failure.kind)
        add_error_finding(findings, "The source cannot be opened", FINDING_PROBLEM,
                          MISSING_ALL_SAMPLES | MISSING_MESSAGES, &status->failure);
    if (!loaded_job_get_graph(run))
        return;
    check_identity(loaded_job_get_runtime(run), loaded_job_get_resource(run)->project, findings);
    check_read_access(run, findings);
    if (job_is_local_run(loaded_job_get_resource(run))) {
        check_local_run(run, findings);
        return;
    }
    check_iterables(run, pcollection, findings);
    check_sampling(run, findings);
    check_workers(run, findings);
    check_files(run, findings);
    check_bucket(run, findings);
    check_job_settings(loaded_job_get_resource(run), findings);
}

void sort_by_severity(DoctorFindings *findings) {
    DoctorFinding *items = findings->list.items;
    for (size_t i = 1; i < findings->list.count; i++)
        for (size_t index = i; index > 0 && items[index].level < items[index - 1].level; index--) {
            DoctorFinding worse = items[index];
            items[index] = items[index - 1];
            items[index - 1] = worse;
        }
}

void doctor_check_job(const LoadedJob *run, DoctorFindings *findings) {
    reset_findings(findings);
    run_checks(run, nullptr, findings);
    sort_by_severity(findings);
}

void doctor_check_access(const Runtime *runtime, const JobList *jobs, DoctorFindings *findings) {
    reset_findings(findings);
    if (jobs->failure.kind) {
        add_error_finding(findings, "Jobs cannot be listed", FINDING_PROBLEM, 0, &jobs->failure);
        return;
    }
    check_identity(runtime, (Slice){}, findings);
    add_finding(findings, "permission", FINDING_OK, 0, "The jobs of the project %s can be listed.",
                jobs->project);
    for (size_t i = 0; i < jobs->problems.count; i++)
        add_error_finding(findings, "The list is partial", FINDING_WARNING, 0,
                          &jobs->problems.items[i]);
    add_finding(findings, "job", FINDING_NOTE, 0,
                "Access to samples and logs depends on the job, and so does sampling itself.");
    set_advice(findings, "Run dfpeek doctor JOB to check those.");
    sort_by_severity(findings);
}

static void add_default_explanation(const LoadedJob *run, MissingData missing,
                                    const PCollection *pcollection, DoctorFindings *findings) {
    bool is_partial = loaded_job_get_status(run)->files.unread.count > 0;
    bool has_logs = loaded_job_get_status(run)->resources[RESOURCE_LOGS].state == RESOURCE_READ;
    const char *text =
        is_partial ? "No sample is in the files that were read." : "No sample was taken.";
    if (missing == MISSING_MESSAGES)
        text = loaded_job_get_status(run)->resources[RESOURCE_MESSAGES].state == RESOURCE_READ
                   ? "The job has no messages."
                   : "This source has no job messages.";
    else if (missing == MISSING_EXCEPTIONS && is_partial)
        text = has_logs ? "Neither the sample files that were read nor the job's messages and logs "
                          "show an exception."
                        : "No exception sample is in the files that were read.";
    else if (missing == MISSING_EXCEPTIONS)
        text = has_logs
                   ? "Neither the samples nor the job's messages and logs show an exception."
                   : "No sample shows an exception. Failures in set-up, timers and at the end of a "
                     "bundle leave none, and this source has no logs.";
    else if (pcollection && pcollection->element_count == 0)
        text = "No element reached this PCollection.";
    else if (pcollection && is_partial)
        text = "No sample of this PCollection is in the files that were read.";
    else if (pcollection && job_is_local_run(loaded_job_get_resource(run)))
        text = "No sample of this PCollection was taken: the run did not reach it, or the runner "
               "optimized it away, as it does within a combiner.";
    else if (pcollection)
        text =
            "No sample of this PCollection was taken. Workers sample about every 30 seconds, and "
            "not what the runner itself makes, such as a shuffle's output.";
    add_finding(findings, "samples", FINDING_NOTE, missing, "%s", text);
}

void doctor_explain_missing(const LoadedJob *run, MissingData missing,
                            const PCollection *pcollection, DoctorFindings *findings) {
    const LoadStatus *status = loaded_job_get_status(run);
    reset_findings(findings);
    // Saved logs without a job resource have no sampling settings to check.
    if (status->files.holds_only_saved_files && !loaded_job_get_resource(run)->type.size &&
        !job_has_settings(loaded_job_get_resource(run)) && missing != MISSING_MESSAGES) {
        add_finding(findings, "samples", FINDING_NOTE, missing, "%s", NO_SAMPLES_IN_SAVED_FILES);
        return;
    }
    run_checks(run, pcollection, findings);
    size_t kept = 0;
    // If there are no samples at all, findings about exception sampling are relevant too.
    unsigned missing_mask = missing == MISSING_SAMPLES && !loaded_job_may_have_samples(run)
                                ? MISSING_ALL_SAMPLES
                                : missing;
    for (size_t i = 0; i < findings->list.count; i++)
        if (findings->list.items[i].explains & missing_mask)
            findings->list.items[kept++] = findings->list.items[i];
    findings->list.count = kept;
    sort_by_severity(findings);
    if (is_loading(run))
        add_finding(findings, "loading", FINDING_NOTE, missing, "Still loading.");
    else if (!kept)
        add_default_explanation(run, missing, pcollection, findings);
}

void findings_free(DoctorFindings *findings) {
    VEC_FREE(findings->list);
    arena_free(&findings->arena);
}

Slice finding_level_get_name(FindingLevel level) {
    static const char *const names[] = {"problem", "warning", "note", "ok"};
    return make_slice(names[level]);
}
