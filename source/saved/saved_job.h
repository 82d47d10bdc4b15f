// The job that saved files describe: its resource, pipeline, messages and log entries, merged.
#pragma once

#include "base/hash_map.h"
#include "base/id_map.h"
#include "job/logs/log_entry.h"
#include "source/source.h"

// The job properties that logs can contain.
typedef enum {
    PROPERTY_ID,
    PROPERTY_NAME,
    PROPERTY_REGION,
    PROPERTY_PROJECT,
    PROPERTY_STATE,
    PROPERTY_COUNT
} JobProperty;

typedef struct {
    Slice properties[PROPERTY_COUNT];
    bool is_omitted;
} MentionedJob;

// Consecutive items of one job in a SavedList.
typedef struct {
    size_t start; // in bytes of its `json` or of its records
    size_t job_index;
} ItemRange;

// The body of a reply that lists messages or log entries.
typedef struct {
    Buffer json;
    LogBatch batch;       // the items, unless `json` has them
    Buffer other_members; // of the saved reply, each with a comma before it
    VEC(ItemRange) ranges;
    bool is_present;
} SavedList;

// The versions of a single-document resource: the job or its pipeline.
typedef struct {
    Buffer bytes; // the first
    HashMap identities;
    bool is_final; // later versions are ignored
} SavedDocument;

// Zero-initialize.
typedef struct {
    bool keeps_json; // lists keep their items as JSON, and not as parsed records
    SavedDocument resource, pipeline;
    SavedList messages, entries;
    HashMap job_ids; // indexes `jobs`; the empty id collects the properties that come without one
    VEC(MentionedJob) jobs;
    size_t last_job_index;
    IdMap item_keys; // each with the number of the first file that held it
    uint32_t file_number;
    VEC(Error) problems;
    VEC(Slice) notes;
    Arena arena;
} SavedJob;

bool saved_job_has_property(SavedJob *job, Slice job_id, JobProperty property);
// Only the state replaces an earlier value. `job_id` and `value` may be absent.
void saved_job_set_property(SavedJob *job, Slice job_id, JobProperty property, Slice value);
// Returns the list of RESOURCE_MESSAGES or RESOURCE_LOGS, for the caller to append one item to, or
// nullptr if another file held an item with `key`.
SavedList *saved_job_begin_item(SavedJob *job, JobResource resource, Slice job_id, uint64_t key);
// Adds RESOURCE_JOB, whose `identity` is the job's id, or RESOURCE_PIPELINE.
void saved_job_add_document(SavedJob *job, JobResource resource, Slice identity, Slice bytes);
// Call once, after the last file.
void saved_job_finish(SavedJob *job);
// Absent if the files do not contain the resource. Lists are empty unless `keeps_json` is set.
Slice saved_job_get_resource(const SavedJob *job, JobResource resource);
// Leaves `job` empty, with the same `keeps_json`.
void saved_job_free(SavedJob *job);
