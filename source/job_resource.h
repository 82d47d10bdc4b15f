// The resources that describe a job, and the table of their properties.
#pragma once

#include "gcs/api_method.h"

// Each is one document: a JSON reply with all its pages joined, or the pipeline proto.
typedef enum {
    RESOURCE_JOB,
    RESOURCE_PIPELINE,
    RESOURCE_METRICS,
    RESOURCE_MESSAGES,
    RESOURCE_LOGS,
    RESOURCE_BUCKET, // the temp bucket's settings
    RESOURCE_STAGES, // execution details
    RESOURCE_TIME_SERIES,
    RESOURCE_PREVIOUS_RUN, // the id and element counts of the last successful run
    RESOURCE_COUNT,
} JobResource;

#define RESOURCE_BIT(resource) (1U << (resource))
#define RESOURCES_GRAPH (RESOURCE_BIT(RESOURCE_JOB) | RESOURCE_BIT(RESOURCE_PIPELINE))
#define RESOURCES_EVIDENCE (RESOURCE_BIT(RESOURCE_MESSAGES) | RESOURCE_BIT(RESOURCE_LOGS))
// What a verdict needs in addition. Cloud Monitoring bills for it, so only a verdict requests it.
#define RESOURCES_LAG (RESOURCE_BIT(RESOURCE_STAGES) | RESOURCE_BIT(RESOURCE_TIME_SERIES))
#define RESOURCES_ALL (RESOURCE_BIT(RESOURCE_COUNT) - 1)

typedef struct {
    const char *file_name; // in a local or pulled directory
    CloudApiMethod method; // by which a cloud source reads it
    const char *loss;      // completes "Going on without …"; nullptr if a loss is not reported
    bool is_refreshed;     // read again while a job is followed
} JobResourceInfo;

extern const JobResourceInfo job_resources[RESOURCE_COUNT];

const char *get_resource_file_name(JobResource resource);
