// Refreshes a loaded job: on request, and periodically while it is followed.
#include "store/loaded_job_internal.h"

// The refresh interval is ten times the last refresh's duration, within these bounds.
constexpr Micros MIN_REFRESH_INTERVAL = MICROS_PER_SECOND;
constexpr Micros MAX_REFRESH_INTERVAL = 30 * MICROS_PER_SECOND;
// The upper bound for a source that sets its own listing interval, so that new samples show soon.
constexpr Micros MAX_PACED_REFRESH_INTERVAL = 3 * MICROS_PER_SECOND;

static const Micros min_request_intervals[RESOURCE_COUNT] = {
    [RESOURCE_LOGS] = 20 * MICROS_PER_SECOND, // Logging allows a project 60 calls a minute
    [RESOURCE_STAGES] = MICROS_PER_MINUTE,
    [RESOURCE_TIME_SERIES] = MICROS_PER_MINUTE, // sampled once a minute, and billed per read
};

// A local run, and the last refresh of a job that has ended, read everything that is not billed.
static bool is_refresh_due(const LoadedJob *run, JobResource resource) {
    bool is_forced = run->listed_after_end || run->source->is_local_run;
    return (is_forced && resource != RESOURCE_TIME_SERIES) ||
           run->refreshed_at - run->requested_at[resource] >= min_request_intervals[resource];
}

static Micros compute_refresh_interval(const LoadedJob *run, Micros duration) {
    Micros interval = 10 * duration, listing_interval = run->source->listing_interval;
    if (listing_interval)
        interval = MAX_OF(listing_interval, MIN_OF(interval, MAX_PACED_REFRESH_INTERVAL));
    return MAX_OF(MIN_REFRESH_INTERVAL, MIN_OF(interval, MAX_REFRESH_INTERVAL));
}

void loaded_job_schedule_refresh(LoadedJob *run) {
    Micros now = get_monotonic_time();
    if (!loaded_job_is_following(run) || !loaded_job_is_idle(run)) {
        run->poller.due = 0;
    } else if (run->poller.due == 0) {
        run->poller.due = now + compute_refresh_interval(run, now - run->refreshed_at);
    } else if (now >= run->poller.due) {
        run->poller.due = 0; // a synchronous source is never observed busy
        loaded_job_refresh(run);
        run->source->allows_partial_listing = !run->listed_after_end;
    }
}

bool loaded_job_has_refreshed(const LoadedJob *run) {
    return run->has_refreshed;
}

bool loaded_job_is_following(const LoadedJob *run) {
    return run->load.options.follows && !run->load.status.failure.kind && !run->listed_after_end;
}

void loaded_job_refresh(LoadedJob *run) {
    if (!run->load.graph || run->load.status.failure.kind || run->is_listing)
        return;
    run->refreshed_at = get_monotonic_time();
    run->has_refreshed = true;
    run->listed_after_end = job_has_ended(&run->latest);
    run->needs_listing = !run->load.options.skips_samples;
    run->source->allows_partial_listing = false;
    for (unsigned resource = 0; resource < RESOURCE_COUNT; resource++)
        if (run->load.status.resources[resource].state > RESOURCE_PENDING &&
            job_resources[resource].is_refreshed && is_refresh_due(run, resource))
            run->requested |= RESOURCE_BIT(resource);
    loop_wake(run->load.runtime->loop);
}

void loaded_job_finish_following(LoadedJob *run) {
    if (!loaded_job_is_following(run))
        return;
    run->has_refreshed = run->listed_after_end = true;
    run->needs_listing = !run->load.options.skips_samples;
    run->source->allows_partial_listing = false;
    loop_wake(run->load.runtime->loop);
}

void loaded_job_set_following(LoadedJob *run, bool follows) {
    run->load.options.follows = follows;
    run->load.status.changes++;
    loop_wake(run->load.runtime->loop);
}
