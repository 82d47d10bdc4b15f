// Parses job references, job ids in object names, and a job's temp prefixes.
#pragma once

#include "base/arena.h"
#include "gcs/dataflow.h"
#include "job/job.h"

// A job's id or name. Fields that the text does not specify are nullptr.
typedef struct {
    JobAddress address;
    const char *name;
    const char *state; // chooses among the runs of `name`
} JobReference;

// Accepts an id, a name, or a console URL in the old or new format.
[[nodiscard]] bool parse_job_reference(Slice text, Arena *arena, JobReference *reference,
                                       Error *error);
void append_console_url(Buffer *out, const JobAddress *address);
// The result points into `job`.
JobAddress get_job_address(const Job *job);
// The job's console URL, which is a SOURCE that opens it without a search. The caller frees it.
char *format_job_url(const Job *job);

// Finds the next job id in `*text`, and advances `*text` past it.
bool consume_job_id(Slice *text, Slice *id);

typedef enum { JOB_ID_NONE, JOB_ID_OWN, JOB_ID_OTHER } JobIdMatch;
JobIdMatch match_job_id(Slice text, Slice id);

typedef struct {
    const char *bucket;
    const char *prefix; // empty, or ending in a slash
} BucketPrefix;

typedef struct {
    BucketPrefix items[4];
    size_t count;
} TempPrefixes;

[[nodiscard]] bool parse_bucket_prefix(Slice url, Arena *arena, BucketPrefix *prefix);
bool prefix_contains_object(BucketPrefix prefix, const char *bucket, const char *name);
// Returns the job's temp prefixes, most likely first, with none nested in another.
TempPrefixes job_get_temp_prefixes(const Job *job, Arena *arena);
// Whether `segment` is NAME.SECONDS.MICROS, which the Python SDK appends to the temp location for
// each launch.
bool is_launch_segment(Slice segment);
// The staged pipeline's bucket and name.
[[nodiscard]] bool job_get_pipeline_object(const Job *job, Arena *arena, const char **bucket,
                                           const char **name);
