// Cloud Logging's entries.list, which a project may call only 60 times a minute.
#pragma once

#include "base/timestamp.h"
#include "gcs/cloud.h"

#include <jansson.h>

constexpr size_t MAX_LOG_FILTER_BYTES = 20000;

typedef struct {
    const char *project;
    const char *job_id;    // nullptr for every job of the project
    const char *condition; // in Logging's query language
    Micros start, end;     // inclusive; TIME_UNKNOWN is no bound
    bool is_oldest_first;
    int page_size;
    const char *page_token; // nullptr for the first page
} LogPageRequest;

// `page` is `text` parsed. A page without entries but with a token means an unfinished search.
typedef void LogPageCallback(void *context, json_t *page, Slice text, const Error *error);
void logging_list_entries(CallGroup *calls, const LogPageRequest *request, LogPageCallback *done,
                          void *context);

// Appends `text` as a string literal of the query language. Control characters become spaces.
void append_log_filter_string(Buffer *filter, Slice text);
