// Finds the last successful run before a job, and reads its element counts.
#pragma once

#include "gcs/dataflow.h"
#include "job/job.h"

// Delivers {"job": …, "metrics": […]}, or {} if the region has no such run.
void read_previous_run(CallGroup *calls, const JobAddress *address, const Job *job,
                       DocumentCallback *done, void *context);
