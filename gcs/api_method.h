// The Google API methods that dfpeek calls. Each has a row in api.c.
#pragma once

typedef enum {
    API_GET_JOB,
    API_GET_JOB_METRICS,
    API_GET_EXECUTION_DETAILS,
    API_LIST_JOB_MESSAGES,
    API_LIST_JOBS,
    API_LIST_REGION_JOBS,
    API_GET_BUCKET,
    API_LIST_OBJECTS,
    API_GET_OBJECT,
    API_DOWNLOAD_OBJECT,
    API_LIST_LOG_ENTRIES,
    API_LIST_TIME_SERIES,
} CloudApiMethod;
