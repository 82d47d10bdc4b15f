// The state of a diagnosis while a worker builds it. Its inputs are immutable during the build.
#pragma once

#include "analysis/diagnosis/retention.h"
#include "base/id_map.h"

// A job's samples at the start of the build.
typedef struct {
    const LoadedJob *run;
    const LogSnapshot *logs;
    VEC(const Segment *) segments;
    Sample *sample;
    const SampleRetainer *retainer; // if set, `segments` has only the samples that it retained
} SampleSnapshot;

typedef struct {
    size_t count;
    uint32_t timeline[TIMELINE_BUCKETS];
} FailureCounter;

typedef struct {
    size_t count;
    SampleNumber sample;
    const LogEntry *logged; // set if the first occurrence is a log entry, not a sample
} VariantCounter;

typedef struct {
    ExceptionGroup group;
    uint64_t signature;
    // Failures known to be distinct; and log entries and job messages that may duplicate them.
    FailureCounter *distinct, *logs, *messages;
    bool has_instructions; // its samples have instruction ids
    Micros last_repeat;
    VEC(GroupInput) inputs;
    VEC(VariantCounter) variants;
    VEC(PathStep) path;
    bool path_is_inferred;
    const ExceptionSite *site; // of its first input
    const LogEntry *logged;    // the most detailed log entry
} GroupBuilder;

// The job's state at the start of the build.
typedef struct {
    Slice state; // absent for saved text without a job resource
    bool has_ended, has_failed, has_succeeded;
    Micros state_changed, metrics_time;
    Micros observed_at; // when the source was read from the service; may be TIME_UNKNOWN
} JobSnapshot;

typedef struct {
    const Task *task;
    SampleSnapshot own, baseline; // without a baseline, its run is nullptr
    const Query *query;
    DiagnosisDetail detail;
    OccurrenceList occurrences;
    JobSnapshot job;
    bool has_samples;
    const IdMap *known_bugs; // the baseline's groups; may be nullptr
    UnreadFiles unread_baseline_files;

    VEC(GroupBuilder) groups;
    IdMap failing_inputs;

    Diagnosis diagnosis;
    Arena arena; // owns what the diagnosis points to, except what the job owns
} DiagnosisBuilder;

// Returns nullptr if the sample was not retained.
Sample *snapshot_seek_sample(SampleSnapshot *snapshot, SampleNumber number);
// Also opens a dead letter.
Sample *snapshot_seek_failure(SampleSnapshot *snapshot, SampleNumber number);

// The build stages, in order.
void diagnosis_group_failures(DiagnosisBuilder *builder);
void diagnosis_describe_groups(DiagnosisBuilder *builder);
void diagnosis_compare_inputs(DiagnosisBuilder *builder);
void diagnosis_rank_results(DiagnosisBuilder *builder);

// The last stage of diagnosis_rank_results.
struct Recency;
void diagnosis_decide_verdict(DiagnosisBuilder *builder, const struct Recency *recency);
