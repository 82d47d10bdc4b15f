#include "gcs/api.h"

#include <assert.h>
#include <string.h>

#define JOB_PATH "projects/{project}/locations/{region}/jobs/{job}"
#define JOB_LIST_QUERY "?pageSize=1000&prettyPrint=false"

static const struct {
    CloudService service;
    enum { METHOD_GET, METHOD_GET_MEDIA, METHOD_POST } http_method;
    const char *path;   // relative to the service's root
    const char *action; // completes "cannot …"
    const char *permission, *role;
} methods[] = {
    [API_GET_JOB] = {SERVICE_DATAFLOW, METHOD_GET, JOB_PATH, "read job {job}", "dataflow.jobs.get",
                     "dataflow.viewer"},
    [API_GET_JOB_METRICS] = {SERVICE_DATAFLOW, METHOD_GET, JOB_PATH "/metrics",
                             "read the metrics of job {job}", "dataflow.metrics.get",
                             "dataflow.viewer"},
    [API_GET_EXECUTION_DETAILS] = {SERVICE_DATAFLOW, METHOD_GET, JOB_PATH "/executionDetails",
                                   "read the stages of job {job}", "dataflow.metrics.get",
                                   "dataflow.viewer"},
    [API_LIST_JOB_MESSAGES] = {SERVICE_DATAFLOW, METHOD_GET,
                               JOB_PATH
                               "/messages?minimumImportance=JOB_MESSAGE_DETAILED&pageSize=1000",
                               "read the messages of job {job}", "dataflow.messages.list",
                               "dataflow.viewer"},
    [API_LIST_JOBS] = {SERVICE_DATAFLOW, METHOD_GET,
                       "projects/{project}/jobs:aggregated" JOB_LIST_QUERY,
                       "list the jobs of project {project}", "dataflow.jobs.list",
                       "dataflow.viewer"},
    [API_LIST_REGION_JOBS] = {SERVICE_DATAFLOW, METHOD_GET,
                              "projects/{project}/locations/{region}/jobs" JOB_LIST_QUERY,
                              "list the jobs of project {project} in {region}",
                              "dataflow.jobs.list", "dataflow.viewer"},
    [API_GET_BUCKET] = {SERVICE_STORAGE, METHOD_GET, "b/{bucket}",
                        "read the settings of gs://{bucket}", "storage.buckets.get",
                        "storage.bucketViewer"},
    [API_LIST_OBJECTS] = {SERVICE_STORAGE, METHOD_GET,
                          "b/{bucket}/o?maxResults=1000&prettyPrint=false",
                          "list gs://{bucket}/{object}", "storage.objects.list",
                          "storage.objectViewer"},
    [API_GET_OBJECT] = {SERVICE_STORAGE, METHOD_GET, "b/{bucket}/o/{object}",
                        "read gs://{bucket}/{object}", "storage.objects.get",
                        "storage.objectViewer"},
    [API_DOWNLOAD_OBJECT] = {SERVICE_STORAGE, METHOD_GET_MEDIA, "b/{bucket}/o/{object}?alt=media",
                             "read gs://{bucket}/{object}", "storage.objects.get",
                             "storage.objectViewer"},
    [API_LIST_LOG_ENTRIES] = {SERVICE_LOGGING, METHOD_POST, "entries:list",
                              "read the logs of job {job}", "logging.logEntries.list",
                              "logging.viewer"},
    [API_LIST_TIME_SERIES] = {SERVICE_MONITORING, METHOD_GET, "projects/{project}/timeSeries",
                              "read the time series of job {job}", "monitoring.timeSeries.list",
                              "monitoring.viewer"},
};

static Slice get_argument(const CloudApiArguments *arguments, Slice name) {
    const char *const values[][2] = {{"project", arguments->project},
                                     {"region", arguments->region},
                                     {"job", arguments->job},
                                     {"bucket", arguments->bucket},
                                     {"object", arguments->object}};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (slice_equal(name, make_slice(values[i][0])))
            return make_slice(values[i][1]);
    assert(!"a row has an unknown placeholder");
    return (Slice){};
}

static void expand_template(Buffer *out, const char *template, const CloudApiArguments *arguments,
                            bool is_url) {
    for (const char *open; (open = strchr(template, '{')); template = strchr(open, '}') + 1) {
        buffer_append(out, slice_from_range(template, open));
        Slice value = get_argument(arguments, slice_from_range(open + 1, strchr(open, '}')));
        if (is_url)
            append_url_escaped(out, value);
        else
            buffer_append(out, value);
    }
    buffer_append(out, make_slice(template));
}

RequestSpec cloud_api_build_request(CloudApiMethod method, const CloudApiArguments *arguments,
                                    Arena *arena) {
    static const char *const json_headers[] = {"Content-Type: application/json"};
    bool is_post = methods[method].http_method == METHOD_POST;
    assert(is_post == (arguments->body != nullptr));
    Buffer path = {}, action = {};
    expand_template(&path, methods[method].path, arguments, true);
    for (size_t i = 0; i < COUNT_OF(arguments->parameters); i++)
        append_url_parameter(&path, arguments->parameters[i][0], arguments->parameters[i][1]);
    expand_template(&action, methods[method].action, arguments, false);
    Slice permission =
        arena_format(arena, "%s%s (roles/%s)", methods[method].permission,
                     arguments->bucket ? " on the bucket" : "", methods[method].role);
    return (RequestSpec){
        .service = methods[method].service,
        .path = arena_move(arena, &path).data,
        .body = arguments->body,
        .headers = json_headers,
        .header_count = is_post,
        .bucket = arguments->bucket,
        .action = arena_move(arena, &action).data,
        .permission = permission.data,
        .is_media = methods[method].http_method == METHOD_GET_MEDIA,
    };
}
