// Builds requests from the table of API methods.
#pragma once

#include "gcs/api_method.h"
#include "gcs/http/request.h"

// The values of a row's {placeholders}, and the rest of the request.
typedef struct {
    const char *project, *region, *job, *bucket, *object;
    const char *parameters[8][2]; // the query's names and values; nullptr values are omitted
    const char *body;             // for a POST
} CloudApiArguments;

// The strings of the result are allocated in `arena`, or are those of `arguments`.
RequestSpec cloud_api_build_request(CloudApiMethod method, const CloudApiArguments *arguments,
                                    Arena *arena);
