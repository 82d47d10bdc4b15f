// Chooses the Cloud Monitoring queries for a streaming job.
#pragma once

#include "gcs/monitoring.h"
#include "job/job.h"

// Reads the hours before the present, or before the job's end. Calls back with one document.
void read_lag_series(CallGroup *calls, const JobAddress *address, const Job *job,
                     DocumentCallback *done, void *context);
