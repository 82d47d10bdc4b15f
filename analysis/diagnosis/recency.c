#include "analysis/diagnosis/recency.h"

// A failed bundle is retried within seconds, and a stuck one is logged every 5 minutes.
static constexpr Micros SINGLE_FAILURE_WINDOW = 10 * MICROS_PER_MINUTE;
static constexpr Micros MIN_RECURRENCE_WINDOW = 15 * MICROS_PER_MINUTE;
static constexpr Micros MAX_RECURRENCE_WINDOW = 3 * MICROS_PER_HOUR;
static constexpr int MISSED_INTERVAL_COUNT = 3;
// Logging's default retention. Data that is all older than this is a saved copy of a job.
static constexpr Micros LOG_RETENTION = 30 * MICROS_PER_DAY;

static Micros compute_reference_time(const JobSnapshot *job, Micros newest_event) {
    Micros newest = MAX_OF(newest_event, MAX_OF(job->state_changed, job->metrics_time));
    if (job->has_ended && job->state_changed != TIME_UNKNOWN)
        return job->state_changed;
    bool is_copy = newest != TIME_UNKNOWN && job->observed_at > newest + LOG_RETENTION;
    return is_copy ? newest : MAX_OF(newest, job->observed_at);
}

Recency recency_compute(const DiagnosisBuilder *builder) {
    Recency recency = {.job = &builder->job,
                       .workers_ready_at = TIME_UNKNOWN,
                       .has_started_workers = builder->has_samples};
    Micros newest = builder->diagnosis.end;
    size_t count;
    const LogEntry *entries = log_snapshot_get_entries(builder->own.logs, &count);
    for (size_t i = 0; i < count; i++) {
        const JobMessage *message = &entries[i].message;
        newest = MAX_OF(newest, message->time);
        if (slice_starts_with(message->text, S(WORKERS_READY_TEXT)))
            recency.workers_ready_at = MAX_OF(recency.workers_ready_at, message->time);
        recency.has_started_workers |= slice_starts_with(message->text, S(WORKERS_STARTED_TEXT));
    }
    recency.has_started_workers |= recency.workers_ready_at != TIME_UNKNOWN;
    recency.as_of = compute_reference_time(&builder->job, newest);
    Micros until = query_get_end_time(builder->query);
    if (until != TIME_UNKNOWN)
        recency.as_of = MIN_OF(recency.as_of, until);
    return recency;
}

static bool is_startup_error(const Recurrence *recurrence) {
    const KnownCause *cause = recurrence->cause;
    return (cause && cause->role == CAUSE_BLOCKS_START) ||
           (recurrence->message &&
            slice_is_among(recurrence->message->log,
                           "kubelet docker launcher worker-startup harness-startup"));
}

// The window scales with the interval, so that an hourly failure is still ongoing after 15 minutes.
static Micros compute_window(const Recurrence *recurrence) {
    if (recurrence->count < 2)
        return SINGLE_FAILURE_WINDOW;
    Micros interval =
        (recurrence->last_seen - recurrence->first_seen) / (Micros)(recurrence->count - 1);
    return MAX_OF(MIN_RECURRENCE_WINDOW,
                  MIN_OF(MISSED_INTERVAL_COUNT * interval, MAX_RECURRENCE_WINDOW));
}

bool recency_is_ongoing(const Recency *recency, const Recurrence *recurrence) {
    const JobSnapshot *job = recency->job;
    const KnownCause *cause = recurrence->cause;
    if (cause && cause->role == CAUSE_IS_HARMLESS)
        return false;
    if (recurrence->is_caught && job->has_ended)
        return true;
    // A successful job recovered from every failure; a hot key still delayed it.
    if (job->has_succeeded && !(cause && strcmp(cause->id, "hot-key") == 0))
        return false;
    if (recurrence->first_seen == TIME_UNKNOWN || recency->as_of == TIME_UNKNOWN)
        return true;
    bool is_startup = is_startup_error(recurrence);
    if (is_startup && recurrence->last_seen <= recency->workers_ready_at)
        return false;
    if (job->has_failed && cause && cause->role == CAUSE_SLOWS)
        return recurrence->last_seen >= recency->as_of - MAX_RECURRENCE_WINDOW;
    // A failure can take an hour to end a job, and saved text without a state has no reference
    // time.
    if (job->has_failed || !job->state.size || (is_startup && !recency->has_started_workers))
        return true;
    return recurrence->last_seen >= recency->as_of - compute_window(recurrence);
}

bool recency_includes_span(const Recency *recency, const UnreadLogSpan *span) {
    return recency->job->has_ended || span->end == TIME_UNKNOWN || recency->as_of == TIME_UNKNOWN ||
           span->end >= recency->as_of - MAX_RECURRENCE_WINDOW;
}
