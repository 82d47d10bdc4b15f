// Checks why a job has no samples, and how to enable them. `doctor` prints all findings; an empty
// view shows those that explain it.
#pragma once

#include "source/cloud/job_list.h"
#include "store/loaded_job.h"

// In descending severity.
typedef enum { FINDING_PROBLEM, FINDING_WARNING, FINDING_NOTE, FINDING_OK } FindingLevel;

// The kinds of missing data that a finding can explain.
typedef enum {
    MISSING_SAMPLES = 1, // of healthy elements
    MISSING_EXCEPTIONS = 2,
    MISSING_MESSAGES = 4,
} MissingData;

// The texts are not escaped for a terminal.
typedef struct {
    const char *check; // the check's id: runner, sdk, periodic-sampling, permission…
    FindingLevel level;
    unsigned explains; // Lack bits
    Slice text;        // a sentence
    Slice advice;      // sentences; may be absent
} DoctorFinding;

// Zero-initialized, it is empty.
typedef struct {
    VEC(DoctorFinding) list;
    Arena arena;
} DoctorFindings;

// The resources to request for the checks. A check whose resource was not read is skipped.
#define DOCTOR_RESOURCES                                                                           \
    (RESOURCES_EVIDENCE | RESOURCE_BIT(RESOURCE_METRICS) | RESOURCE_BIT(RESOURCE_BUCKET))

// These replace the content of `findings`. They do no I/O, so call them whenever LoadStatus.changes
// increases.
void doctor_check_job(const LoadedJob *run, DoctorFindings *findings);
// Why a view is empty: at least one finding, even while the job is loading. `pcollection` is the
// one in view, or nullptr for the whole job.
void doctor_explain_missing(const LoadedJob *run, MissingData missing,
                            const PCollection *pcollection, DoctorFindings *findings);
// Without a job: whether there are credentials and a project, and whether its jobs can be listed.
void doctor_check_access(const Runtime *runtime, const JobList *jobs, DoctorFindings *findings);
void findings_free(DoctorFindings *findings);

// The error that prevented listing or reading sample files, preferring ERROR_DENIED; nullptr if
// there is none.
const Error *find_sample_file_error(const LoadedJob *run);

// "problem", "warning", "note", "ok".
Slice finding_level_get_name(FindingLevel level);
