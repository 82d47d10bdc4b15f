// What can be derived from a file's name and modification time without reading it.
#pragma once

#include "job/graph/graph.h"
#include "source/source.h"

// The PCollection named by consecutive directories of `name`, plain or URL-encoded; else nullptr.
const PCollection *find_pcollection_in_path(const Graph *graph, const char *name);
// The earliest last write of a file that can hold a sample from `since` on; 0 if it is
// TIME_UNKNOWN.
Micros get_min_update_time(Micros since);
// Whether `time`, which may be TIME_UNKNOWN, is known to be before `min_update_time`.
bool is_written_before(Micros time, Micros min_update_time);
// Whether `object` was last written to a bucket before `min_update_time`. A local file's time
// proves nothing: archives and copies reset or shift it.
bool is_stored_before(const SourceObject *object, Micros min_update_time);
// The object's modification time, or TIME_UNKNOWN if it is a local copy's, outside the job's
// lifetime.
Micros get_default_sample_time(const SourceObject *object, const Job *job);
