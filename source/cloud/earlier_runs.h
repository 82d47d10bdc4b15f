// Lists the runs that a job can be compared with.
#pragma once

#include "source/cloud/job_list.h"

// Starts a listing that includes the earlier runs of `job`, which `source` opened. Returns nullptr
// if the job's name or start time is unknown.
[[nodiscard]] JobList *list_earlier_runs(Runtime *runtime, const Job *job, const char *source,
                                         Error *error);
// Call once `list` has finished. Returns nullptr if there is no such run.
[[nodiscard]] const ListedJob *find_last_successful_run(const JobList *list, const Job *job,
                                                        Error *error);
