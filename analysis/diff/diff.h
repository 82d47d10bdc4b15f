// Compares two runs: steps, SDK, options, counts, exception groups, and statistically significant
// differences between their samples.
#pragma once

#include "analysis/diagnosis/diagnosis.h"
#include "analysis/diff/significance.h"
#include "analysis/profile/profile.h"

// The index into every array of two.
typedef enum { DIFF_OLD, DIFF_NEW } DiffSide;

// In output order. Each kind has a row in report/diff/change.c.
typedef enum {
    CHANGE_EXCEPTION_NEW,
    CHANGE_EXCEPTION_GONE,
    CHANGE_SDK,
    CHANGE_OPTION,
    CHANGE_STEP_ADDED,
    CHANGE_STEP_REMOVED,
    CHANGE_ELEMENT_COUNT,
    CHANGE_COUNTER,
    CHANGE_DURATION,
    CHANGE_FIELD_ADDED,
    CHANGE_FIELD_REMOVED,
    CHANGE_TYPE,
    CHANGE_NULL_RATE,
    CHANGE_MISSING_RATE,
    CHANGE_RANGE,
    CHANGE_TOP_VALUE,
    CHANGE_KIND_COUNT,
} ChangeKind;

typedef struct {
    const TopValue *value;
    Proportion proportions[2];
    double p_value;
} ValueShift;

typedef struct {
    double value; // a count, a mean or seconds
    double input; // the element count that it is relative to; -1 for none
} Measure;

// Fields that do not apply to the kind are zero. Strings may contain untrusted bytes.
typedef struct {
    ChangeKind kind;
    Slice step, pcollection;
    Slice path;     // a field path, an option name, a counter name or an output's tag
    double p_value; // NaN if no significance test was run
    DiffSide side;  // the run whose samples show the change

    Slice settings[2];           // the SDK version or option value; absent if not set
    const ExceptionGroup *group; // the exception group that only `side` has
    // Set if the field change was found by comparing the inputs of `group`. The rest is then zero.
    const InputDifference *difference;
    const FieldProfile *fields[2]; // nullptr in a run that lacks the field
    Proportion proportions[2];     // of the null, missing or empty values
    bool counts_empty_lists;       // CHANGE_MISSING_RATE is of empty lists, not of missing fields
    FieldType type;                // the type whose share changed
    const ValueShift *shifts;      // increases first, then by p-value
    size_t shift_count;
    Measure measures[2];
    bool is_mean; // CHANGE_COUNTER is of a distribution
} Change;

typedef enum {
    DIFF_NOTE_NO_OPTIONS,        // `side` has no options
    DIFF_NOTE_NO_STEPS,          // `side` has no graph
    DIFF_NOTE_NO_COUNTS,         // `side` has no element counts
    DIFF_NOTE_NO_SAMPLES,        // neither run has healthy samples
    DIFF_NOTE_ONE_SIDED_SAMPLES, // only `side` has healthy samples of `pcollection`
    DIFF_NOTE_FEW_SAMPLES,       // the tests on `pcollection` have little power
    DIFF_NOTE_UNKNOWN_TYPE,      // the unquoted text at `path` reads as another type than before
    DIFF_NOTE_RARE_EXCEPTION,    // only `side` of one job has `group`, which is not significant
    DIFF_NOTE_UNREAD_EXCEPTION,  // `side` has `group`, and the other's unread files may have it
} DiffNoteKind;

// Something that could not be compared.
typedef struct {
    DiffNoteKind kind;
    DiffSide side;
    const PCollection *pcollection;
    Slice path;
    const ExceptionGroup *group;
} DiffNote;

// What both runs have.
typedef enum {
    COMPARED_OPTIONS = 1 << 0,
    COMPARED_STEPS = 1 << 1,
    COMPARED_COUNTS = 1 << 2,
    COMPARED_DURATION = 1 << 3,
    COMPARED_EXCEPTIONS = 1 << 4,
    COMPARED_SAMPLES = 1 << 5,
} ComparedData;

typedef struct {
    const LoadedJob *runs[2];
    unsigned compared;   // a mask of ComparedData
    VEC(Change) changes; // sorted by kind
    VEC(DiffNote) notes;
    Arena arena;
} DiffResult;

typedef struct Diff Diff;

// Requests the resources that it needs from both runs. `query` may be nullptr. No scan of either
// run may consume samples. With `frees_samples` the diff is their only reader, and its memory is
// bounded. Free the diff before the runs.
Diff *diff_start(LoadedJob *old_run, LoadedJob *new_run, const Query *query, bool frees_samples);
// Poll after each event loop iteration. Returns nullptr until both runs are loaded, and forever if
// either failed. The result points into the runs, so use it before the next iteration.
const DiffResult *diff_poll_result(Diff *diff);
// Accepts nullptr.
void diff_free(Diff *diff);
