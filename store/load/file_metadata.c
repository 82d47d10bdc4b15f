#include "store/load/file_metadata.h"

#include "base/percent.h"

#define MAX_DIRECTORY_COUNT 16
// Workers can write files for this long after the job's last state change.
#define SHUTDOWN_DURATION MICROS_PER_HOUR
// The maximum skew between a worker's clock and the clock that timestamps its files.
#define MAX_CLOCK_SKEW MICROS_PER_MINUTE

const PCollection *find_pcollection_in_path(const Graph *graph, const char *name) {
    if (graph->described_pcollections == 0)
        return nullptr;
    CLEANUP(arena_free) Arena arena = {};
    Slice directories[MAX_DIRECTORY_COUNT], rest = percent_decode(make_slice(name), &arena);
    size_t count = 0;
    while (count < MAX_DIRECTORY_COUNT && slice_split(&rest, '/', &directories[count]) && rest.size)
        count++;
    // Longest match first: a PCollection name contains slashes, and its suffix may be another name.
    const PCollection *found = nullptr;
    for (size_t length = count; length > 0 && !found; length--)
        for (size_t i = 0; i + length <= count && !found; i++)
            found = graph_find_pcollection(
                graph,
                slice_from_range(directories[i].data, slice_get_end(directories[i + length - 1])));
    return found;
}

Micros get_min_update_time(Micros since) {
    return since > MAX_CLOCK_SKEW ? since - MAX_CLOCK_SKEW : 0;
}

bool is_written_before(Micros time, Micros min_update_time) {
    return min_update_time && time != TIME_UNKNOWN && time < min_update_time;
}

// A pulled file keeps the URL and the time of its object.
static bool has_bucket_time(const SourceObject *object) {
    return slice_starts_with(make_slice(object->url), S("gs://"));
}

bool is_stored_before(const SourceObject *object, Micros min_update_time) {
    return is_written_before(object->updated, min_update_time) && has_bucket_time(object);
}

Micros get_default_sample_time(const SourceObject *object, const Job *job) {
    if (object->updated == TIME_UNKNOWN || has_bucket_time(object))
        return object->updated;
    bool after_end = job_has_ended(job) && job->state_changed != TIME_UNKNOWN &&
                     object->updated - SHUTDOWN_DURATION > job->state_changed;
    return after_end || object->updated < job->created ? TIME_UNKNOWN : object->updated;
}
