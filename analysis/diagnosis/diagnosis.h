// The diagnosis of a job: its exceptions from samples, messages and logs, grouped by bug, and its
// errors, symptoms and verdict. The texts are not escaped for a terminal.
#pragma once

#include "analysis/diagnosis/coverage.h"
#include "analysis/diagnosis/differences.h"
#include "analysis/health/health.h"
#include "query/scan.h"

#define TIMELINE_BUCKETS 60

// Per group.
constexpr size_t MAX_VARIANT_COUNT = 24;
constexpr size_t MAX_COMPARED_INPUTS = 200;
constexpr size_t MAX_LISTED_INPUTS = 1000;

typedef struct {
    SampleNumber sample; // its first attempt
    uint32_t attempt_count;
} GroupInput;

// One step of an element's path through fused Java steps: `sample` is the input of `step`.
typedef struct {
    Slice step;
    SampleNumber sample;
} PathStep;

typedef struct {
    Slice text; // the root cause's message, verbatim
    size_t count;
} MessageVariant;

// Why a group has no input, or a caveat about its first input.
typedef enum {
    INPUT_NOTE_NONE,
    INPUT_NOTE_LAUNCHER, // the failure is in the template's launcher
    INPUT_NOTE_GO_SDK,
    INPUT_NOTE_NOT_SAMPLED,
    INPUT_NOTE_UPSTREAM,      // it is the input of Group.input_step
    INPUT_NOTE_LAST_OUTPUT,   // it is an output of the failing step
    INPUT_NOTE_IDENTITY_ONLY, // it is only a class name and an address
    INPUT_NOTE_INFERRED_PATH,
} InputNote;

// From the job's metrics; both are 0 if either is unknown.
typedef struct {
    int64_t letter_count, input_count;
} CaughtCounts;

// Where a comparison's healthy samples are from.
typedef enum { SCOPE_JOB, SCOPE_BASELINE, SCOPE_READ_FILES, SCOPE_SINCE } HealthyScope;

typedef struct {
    size_t input_count, healthy_count; // that were compared
    size_t healthy_total;              // in the scope
    size_t excluded_count;             // further samples, which resemble the dead letters
    HealthyScope scope;
} ComparisonCounts;

typedef struct ExceptionGroup {
    uint64_t id; // the `group` of its samples' records; stable across jobs
    Slice step;  // absent if unknown
    // Of a typical failure. The type may be absent, and the message is its first line.
    Slice type, message;
    Slice text;              // the complete text, from the most detailed source
    Trace trace;             // of that text: the frames, the user's frame and its line of code
    const KnownCause *cause; // such as lack of memory; may be nullptr
    Slice advice;            // for `cause`, in this job's terms
    bool is_caught;          // its samples are dead letters, and its inputs their payloads
    CaughtCounts caught_counts;
    bool is_ongoing; // at Diagnosis.as_of, or when the job ended

    bool count_is_lower_bound;
    size_t count; // failures, including retries; one reported by several sources counts once
    size_t in_samples, in_logs, in_messages;
    bool has_logged_frames;       // the frames are from a log entry, not from the sample
    Micros first_seen, last_seen; // may be TIME_UNKNOWN
    // Failures from Diagnosis.start to Diagnosis.end.
    uint32_t timeline[TIMELINE_BUCKETS];
    uint64_t unread_buckets;        // a bit for each bucket whose log entries were not all read
    const MessageVariant *variants; // the most frequent of the first ones seen
    size_t variant_count, distinct_variant_count;

    // Distinct, in store order. With `frees_samples`, only those of the DiagnosisDetail can be
    // read.
    const GroupInput *inputs;
    size_t input_count;
    const PCollection *pcollection; // that the first input was an element of; may be nullptr
    Slice input_step;               // under which the first input was recorded
    InputNote input_note;
    const PathStep *path; // of the first input, upstream first; it ends at `step`
    size_t path_count;    // 0 unless it was recorded under several steps

    InputDifferences differences;
    ComparisonCounts comparison;
    bool is_new;     // the baseline job does not have this bug
    bool may_be_new; // instead of `is_new`, if the baseline's unread files may have it
} ExceptionGroup;

typedef enum { VERDICT_UNKNOWN, VERDICT_HEALTHY, VERDICT_UNHEALTHY, VERDICT_FAILED } Verdict;

typedef enum {
    UNKNOWN_NONE,
    UNKNOWN_LOADING,
    UNKNOWN_NOT_STARTED,
    UNKNOWN_NOT_READ, // a source that could show a symptom was not read
    UNKNOWN_STATE,
    UNKNOWN_FILTERED,
} UnknownReason;

typedef struct {
    Verdict verdict;
    UnknownReason unknown_reason;
    const KnownCause *cause;     // the primary cause; may be nullptr
    bool is_caused_by_exception; // the primary cause is an unrecognized exception
    Symptom *symptoms;           // `symptom_count` symptoms, then `note_count` notes
    size_t symptom_count, note_count;
    Health health; // without its symptoms, which are in `symptoms`
    Micros as_of;  // the time that "ongoing" refers to; may be TIME_UNKNOWN
    bool is_running, has_ended, has_failed, has_succeeded; // the job's state
    bool is_final;                                         // loading had finished
    bool has_read_errors;                                  // some input could not be read

    const ExceptionGroup *groups; // ongoing ones first, then by descending count
    size_t group_count;
    size_t failure_count;
    bool count_is_lower_bound;
    const ExceptionGroup
        *earliest;     // the first to occur; nullptr if unknown or the same as groups[0]
    Micros start, end; // of the timelines; may be TIME_UNKNOWN

    const JobMessage *messages; // with the logs' errors, oldest first
    size_t message_count;
    // The errors that are not exceptions, most relevant first. They are shown before the groups if
    // `errors_lead`.
    const JobError *errors;
    size_t error_count;
    bool errors_lead;

    Coverage coverage;
} Diagnosis;

// What the caller uses of each group, in descending order of cost.
typedef enum {
    DETAIL_INPUTS,     // the comparison with healthy samples, and MAX_LISTED_INPUTS inputs
    DETAIL_COMPARISON, // the comparison, and the first input
    DETAIL_GROUPS,     // the first input
    DETAIL_BASELINE,   // the same, and another task compares with the job's healthy samples
    DETAIL_COUNTS,     // the failure count: no variants, no path, and one arbitrary input
} DiagnosisDetail;

typedef struct DiagnosisTask DiagnosisTask;

// Pointer members must outlive the task.
typedef struct {
    const Query *query;           // which failures count; may be nullptr
    LoadedJob *baseline;          // provides the healthy samples to compare with; may be nullptr
    DiagnosisTask *baseline_task; // of `baseline`, with DETAIL_BASELINE; nullptr to start one
    DiagnosisDetail detail;
    bool only_final; // for commands: builds no diagnosis until both jobs are idle
    // Requires `only_final`. Frees the samples of both jobs that `detail` does not need, so memory
    // is bounded. The only other reader of the job may be `other_scan`.
    bool frees_samples;
    const Scan *other_scan;
} DiagnosisOptions;

// Requests the job's messages and logs. The graph need not be loaded yet. No scan of either job may
// release segments.
DiagnosisTask *diagnosis_task_start(LoadedJob *run, const DiagnosisOptions *options);
// Call after each event loop iteration. Returns true if the diagnosis was replaced; the previous
// one is then freed, so look up the selected group again by its id.
bool diagnosis_task_update(DiagnosisTask *task);
// Never nullptr; empty at first.
const Diagnosis *diagnosis_task_get_result(const DiagnosisTask *task);
// Whether both jobs are idle and the diagnosis covers all their data.
bool diagnosis_task_is_final(const DiagnosisTask *task);
// Call before freeing the jobs. Accepts nullptr.
void diagnosis_task_free(DiagnosisTask *task);

// "unknown", "healthy", "unhealthy", "failed".
Slice verdict_get_name(Verdict verdict);
// The `cause` key of a record. Absent if `cause` is harmless, or nullptr for a plain message.
Slice get_cause_id(const KnownCause *cause, bool is_exception);
// The index in a timeline of `time`, which lies between the diagnosis' `start` and `end`.
size_t diagnosis_get_bucket(const Diagnosis *diagnosis, Micros time);

// Moves the cursor to one of the group's inputs. Call on the event loop's thread.
void group_seek_input(const ExceptionGroup *group, size_t index, Sample *sample);
// The annotations for one of the group's inputs, valid until the cursor moves.
AnnotationList group_annotate_input(const ExceptionGroup *group, Sample *input);
// Whether another run, in which `group` was not found, may have it in one of its `unread` files. A
// bug that is logged would be in that run's logs too.
bool group_may_be_unread(const ExceptionGroup *group, const UnreadFiles *unread);
// The timeline as a bar for each of `columns` columns, at most TIMELINE_BUCKETS. A column
// whose entries were not all read has a question mark.
void append_timeline(Buffer *out, const ExceptionGroup *group, size_t columns, bool ascii);
