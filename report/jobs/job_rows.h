// The rows of the jobs list, for the command and the view: their order, folding and cells.
#pragma once

#include "base/hash_map.h"
#include "source/cloud/job_list.h"

typedef enum {
    JOB_SORT_ATTENTION, // recent failures, active jobs, then names whose last run failed
    JOB_SORT_AGE,
    JOB_SORT_NAME,
    JOB_SORT_DURATION,
    JOB_SORT_COUNT,
} JobSortKey;

constexpr size_t MAX_OUTCOME_COUNT = 7;

typedef struct {
    const ListedJob *listed;                   // of a folded row, the run that needs attention most
    size_t run_count;                          // above 1 only for a folded row
    const Job *recent_runs[MAX_OUTCOME_COUNT]; // newest first
    int attention_rank;
    Micros duration;  // -1 if unknown
    bool is_unfolded; // by the user, in a folded list
} JobRow;

typedef VEC(JobRow) JobRowList;
typedef VEC(const ListedJob *) ListedJobVector;

typedef struct {
    JobSortKey sort_key;
    bool is_folded;
    const HashMap
        *toggled_names; // those with a value get the opposite of `is_folded`; may be nullptr
} JobRowOptions;

// Replaces `rows`. `jobs` is newest first.
void build_job_rows(JobRowList *rows, ListedJobVector jobs, const JobRowOptions *options);
// The name that all runs of `job` share.
Slice get_fold_name(const Job *job);
// As --sort spells it.
const char *job_sort_key_get_name(JobSortKey key);

// Rounds down to minutes, or to days after two. These append nothing if the time is unknown.
void append_age(Buffer *out, Micros time);
void append_job_duration(Buffer *out, Micros duration);
const char *get_outcome_symbol(const Job *job);
// Replaces the middle of `name` with an ellipsis if it has more than `width` bytes. Dataflow
// accepts only ASCII in a job's name.
void append_shortened_name(Buffer *out, Slice name, size_t width);
