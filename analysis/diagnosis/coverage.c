#include "analysis/diagnosis/coverage.h"

#include "analysis/doctor/doctor.h"
#include "job/api_json.h"
#include "job/time_series.h"

static SourceCoverage get_resource_coverage(const ResourceStatus *resource) {
    static const CoverageStatus statuses[] = {
        [RESOURCE_UNREQUESTED] = COVERAGE_PENDING, [RESOURCE_PENDING] = COVERAGE_PENDING,
        [RESOURCE_ABSENT] = COVERAGE_ABSENT,       [RESOURCE_UNREADABLE] = COVERAGE_UNREADABLE,
        [RESOURCE_READ] = COVERAGE_COMPLETE,
    };
    bool is_stale = resource->state == RESOURCE_READ && resource->error.kind;
    return (SourceCoverage){is_stale ? COVERAGE_PARTIAL : statuses[resource->state],
                            resource->error};
}

static SourceCoverage get_sample_coverage(const LoadedJob *run) {
    const FileProgress *files = &loaded_job_get_status(run)->files;
    const Error *error = find_sample_file_error(run);
    if (error)
        return (SourceCoverage){loaded_job_get_store(run)->sample_count ? COVERAGE_PARTIAL
                                                                        : COVERAGE_UNREADABLE,
                                *error};
    if (!files->listed || files->read < files->found)
        return (SourceCoverage){.status = COVERAGE_PENDING};
    if (loaded_job_get_unread_matches(run).count)
        return (SourceCoverage){.status = COVERAGE_PARTIAL};
    return (SourceCoverage){.status = loaded_job_may_have_samples(run) ? COVERAGE_COMPLETE
                                                                       : COVERAGE_ABSENT};
}

static SourceCoverage get_time_series_coverage(const LoadedJob *run) {
    const ResourceStatus *resource = &loaded_job_get_status(run)->resources[RESOURCE_TIME_SERIES];
    if (resource->state == RESOURCE_UNREQUESTED || !job_has_time_series(loaded_job_get_latest(run)))
        return (SourceCoverage){.status = COVERAGE_SKIPPED};
    SourceCoverage coverage = get_resource_coverage(resource);
    if (coverage.status != COVERAGE_COMPLETE)
        return coverage;
    if (!time_series_check_complete(resource->json, &coverage.error))
        coverage.status = COVERAGE_PARTIAL;
    else if (!json_array_size(api_get(resource->json, "timeSeries")))
        coverage.status = COVERAGE_EMPTY;
    return coverage;
}

// The last successful run's counts are a part of the metrics.
static SourceCoverage get_metrics_coverage(const LoadedJob *run) {
    const ResourceStatus *resources = loaded_job_get_status(run)->resources;
    const ResourceStatus *metrics = &resources[RESOURCE_METRICS];
    if (metrics->state == RESOURCE_UNREQUESTED || metrics->state == RESOURCE_ABSENT ||
        !job_has_run(loaded_job_get_latest(run)))
        return (SourceCoverage){.status = COVERAGE_SKIPPED};
    if (resources[RESOURCE_PREVIOUS_RUN].state == RESOURCE_UNREADABLE)
        return (SourceCoverage){COVERAGE_PARTIAL, resources[RESOURCE_PREVIOUS_RUN].error};
    return get_resource_coverage(metrics);
}

Coverage coverage_compute(const LoadedJob *run) {
    Coverage coverage = {.sources = {
                             [DATA_MESSAGES] = get_resource_coverage(
                                 &loaded_job_get_status(run)->resources[RESOURCE_MESSAGES]),
                             [DATA_LOGS] = get_resource_coverage(
                                 &loaded_job_get_status(run)->resources[RESOURCE_LOGS]),
                             [DATA_SAMPLES] = get_sample_coverage(run),
                             [DATA_TIME_SERIES] = get_time_series_coverage(run),
                             [DATA_METRICS] = get_metrics_coverage(run),
                         }};
    coverage.unread_files = loaded_job_get_unread_matches(run);
    coverage.unread_spans =
        log_snapshot_get_unread_spans(loaded_job_get_logs(run), &coverage.unread_span_count);
    SourceCoverage *logs = &coverage.sources[DATA_LOGS];
    if (coverage.unread_span_count && logs->status == COVERAGE_COMPLETE)
        logs->status = COVERAGE_PARTIAL;
    return coverage;
}

bool coverage_includes_counts(const Coverage *coverage) {
    CoverageStatus status = coverage->sources[DATA_METRICS].status;
    return status == COVERAGE_COMPLETE || status == COVERAGE_SKIPPED;
}

bool coverage_includes_lag(const Coverage *coverage) {
    CoverageStatus status = coverage->sources[DATA_TIME_SERIES].status;
    return status == COVERAGE_COMPLETE || status == COVERAGE_EMPTY || status == COVERAGE_SKIPPED;
}

bool coverage_has_errors(const Coverage *coverage) {
    for (DataSource source = 0; source <= DATA_SAMPLES; source++)
        if (coverage->sources[source].error.kind)
            return true;
    return false;
}

bool unread_span_affects_message(const UnreadLogSpan *span, const JobMessage *message) {
    if (!message || !message->log.size)
        return !span->log.size;
    return (!span->log.size || slice_equal(span->log, message->log)) &&
           (!span->excluded_text.size || slice_contains_nocase(message->text, span->excluded_text));
}

bool coverage_is_count_partial(const Coverage *coverage, const JobMessage *message) {
    for (size_t i = 0; i < coverage->unread_span_count; i++)
        if (unread_span_affects_message(&coverage->unread_spans[i], message))
            return true;
    return coverage_has_errors(coverage) ||
           (coverage->unread_files.count && (!message || message->is_exception));
}

Slice data_source_get_name(DataSource source) {
    static const char *const names[] = {"messages", "logs", "samples", "time_series", "metrics"};
    return make_slice(names[source]);
}

Slice coverage_status_get_name(CoverageStatus status) {
    static const char *const names[] = {"complete", "partial", "unreadable", "absent",
                                        "pending",  "empty",   "skipped"};
    return make_slice(names[status]);
}
