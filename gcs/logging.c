#include "gcs/logging.h"

#include "gcs/api.h"

typedef struct {
    Call call;
    LogPageCallback *done;
} LogPageCall;

void append_log_filter_string(Buffer *filter, Slice text) {
    buffer_push(filter, '"');
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '"' || text.data[i] == '\\')
            buffer_push(filter, '\\');
        buffer_push(filter, (unsigned char)text.data[i] < ' ' ? (char)' ' : text.data[i]);
    }
    buffer_push(filter, '"');
}

static void append_time_bound(Buffer *filter, const char *comparison, Micros time) {
    if (time == TIME_UNKNOWN)
        return;
    buffer_format(filter, " AND timestamp%s\"", comparison);
    append_time(filter, time);
    buffer_push(filter, '"');
}

static char *format_body(const LogPageRequest *request, Arena *arena) {
    Buffer filter = {};
    buffer_append(&filter, S("resource.type=\"dataflow_step\""));
    if (request->job_id) {
        buffer_append(&filter, S(" AND resource.labels.job_id="));
        append_log_filter_string(&filter, make_slice(request->job_id));
    }
    append_time_bound(&filter, ">=", request->start);
    append_time_bound(&filter, "<=", request->end);
    buffer_format(&filter, " AND %s", request->condition);
    json_auto_t *query =
        json_pack("{s[s] ss ss si ss*}", "resourceNames",
                  arena_format(arena, "projects/%s", request->project).data, "filter",
                  arena_move(arena, &filter).data, "orderBy",
                  request->is_oldest_first ? "timestamp asc" : "timestamp desc", "pageSize",
                  request->page_size, "pageToken", request->page_token);
    return json_dumps(query, JSON_COMPACT);
}

static void on_page(void *context, HttpReply *reply, const Error *error) {
    LogPageCall *page = context;
    CALL_FINISH(&page->call, page->done, reply->json, buffer_view(&reply->http.body), error);
}

void logging_list_entries(CallGroup *calls, const LogPageRequest *request, LogPageCallback *done,
                          void *context) {
    LogPageCall *page = CALL_NEW(LogPageCall, calls, nullptr, context);
    page->done = done;
    AUTO_FREE char *body = format_body(request, &page->call.arena);
    CloudApiArguments arguments = {.job = request->job_id, .body = body ? body : "{}"};
    RequestSpec spec = cloud_api_build_request(API_LIST_LOG_ENTRIES, &arguments, &page->call.arena);
    if (!request->job_id)
        spec.action =
            arena_format(&page->call.arena, "read the logs of project %s", request->project).data;
    request_start(&page->call.inner, &spec, on_page, page);
}
