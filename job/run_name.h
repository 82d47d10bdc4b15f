// Recognizes the runs of one pipeline by their names.
#pragma once

#include "job/job.h"

// `name` without the date, run number or random id that a scheduler appends.
Slice strip_run_suffix(Slice name);
// Whether `candidate` is a run of the same pipeline that was created before `job`.
bool job_is_earlier_run(const Job *candidate, const Job *job);
// It finished or, for a streaming job, was drained or updated.
bool job_ended_normally(const Job *job);
