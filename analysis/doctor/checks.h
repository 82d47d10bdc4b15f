// The checks behind analysis/doctor/doctor.h.
#pragma once

#include "analysis/doctor/doctor.h"

#define MISSING_ALL_SAMPLES (MISSING_SAMPLES | MISSING_EXCEPTIONS)

PRINTF_LIKE(5)
void add_finding(DoctorFindings *findings, const char *check, FindingLevel level, unsigned explains,
                 const char *format, ...);
// Sets the advice of the last finding.
PRINTF_LIKE(2) void set_advice(DoctorFindings *findings, const char *format, ...);

// A stable sort by level.
void sort_by_severity(DoctorFindings *findings);

bool has_periodic_sampling(const Job *job);
// Whether the job's runner, SDK and experiments allow sampling.
void check_sampling(const LoadedJob *run, DoctorFindings *findings);
// The temp bucket's settings, if they could be read.
void check_bucket(const LoadedJob *run, DoctorFindings *findings);
// The SDK's support status, and Streaming Engine.
void check_job_settings(const Job *job, DoctorFindings *findings);
