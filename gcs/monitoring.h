// The Cloud Monitoring API: the time series of a Dataflow job.
#pragma once

#include "gcs/dataflow.h"

typedef struct {
    const char *metric_type;
    const char *aligner;
    const char *reducer, *group_by; // each may be nullptr
    Micros start, end, alignment_period;
    bool is_optional; // its failure does not make the document partial
} TimeSeriesQuery;

// Sends all queries at once, and joins their pages into one reply, to which it adds `endTime`: the
// first query's `end`. A failed query becomes one of its `executionErrors`, unless all failed.
// Without an id in `address`, the queries cover every job of the project.
void monitoring_list_time_series(CallGroup *calls, const JobAddress *address,
                                 const TimeSeriesQuery *queries, size_t query_count,
                                 DocumentCallback *done, void *context);
