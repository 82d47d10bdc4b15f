#include "source/job_resource.h"

const JobResourceInfo job_resources[RESOURCE_COUNT] = {
    [RESOURCE_JOB] = {"job.json", API_GET_JOB, "the job's description", true},
    [RESOURCE_PIPELINE] = {"pipeline.pb", API_DOWNLOAD_OBJECT, "the staged pipeline", false},
    [RESOURCE_METRICS] = {"metrics.json", API_GET_JOB_METRICS, "element counts", true},
    [RESOURCE_MESSAGES] = {"messages.json", API_LIST_JOB_MESSAGES, "the job's messages", true},
    [RESOURCE_LOGS] = {"logs.json", API_LIST_LOG_ENTRIES, "worker logs", true},
    [RESOURCE_BUCKET] = {"bucket.json", API_GET_BUCKET, nullptr, false},
    [RESOURCE_STAGES] = {"stages.json", API_GET_EXECUTION_DETAILS, nullptr, true},
    [RESOURCE_TIME_SERIES] = {"time-series.json", API_LIST_TIME_SERIES, "lag and backlog", true},
    [RESOURCE_PREVIOUS_RUN] = {"previous-run.json", API_LIST_JOBS, "the last successful run",
                               false},
};

const char *get_resource_file_name(JobResource resource) {
    return job_resources[resource].file_name;
}
