// Requests that deliver a whole document or each page of a list.

#include "gcs/http/request.h"

// Stops an endless chain of page tokens. Real lists are far shorter.
#define MAX_PAGES 5000

typedef struct {
    Call call;
    RequestSpec spec;
    unsigned page_count;
    PageCallback *page;
    DoneCallback *done;
} Pager;

static void on_page(void *context, HttpReply *reply, const Error *error) {
    Pager *pager = context;
    const char *token = reply_get_text(reply->json, "nextPageToken");
    if (error || !pager->page(pager->call.context, reply->json) || !token) {
        CALL_FINISH(&pager->call, pager->done, error);
        return;
    }
    if (++pager->page_count == MAX_PAGES) {
        Error limit_error = {};
        error_set(&limit_error, ERROR_LIMIT, "cannot %s: the list exceeds the limit of %d pages",
                  pager->spec.action, MAX_PAGES);
        CALL_FINISH(&pager->call, pager->done, &limit_error);
        return;
    }
    CLEANUP(buffer_free) Buffer path = {};
    buffer_append(&path, make_slice(pager->spec.path));
    append_url_parameter(&path, "pageToken", token);
    RequestSpec spec = pager->spec;
    spec.path = buffer_get_text(&path);
    request_start(&pager->call.inner, &spec, on_page, pager);
}

void request_pages(CallGroup *calls, const RequestSpec *spec, PageCallback *page,
                   DoneCallback *done, void *context) {
    Pager *pager = CALL_NEW(Pager, calls, nullptr, context);
    pager->spec = *spec;
    pager->spec.path = call_copy_text(&pager->call, spec->path);
    pager->spec.action = call_copy_text(&pager->call, spec->action);
    pager->spec.permission = call_copy_text(&pager->call, spec->permission);
    pager->page = page;
    pager->done = done;
    request_start(&pager->call.inner, spec, on_page, pager);
}

typedef struct {
    Call call;
    DocumentCallback *done;
} DocumentRequest;

static void on_document(void *context, HttpReply *reply, const Error *error) {
    DocumentRequest *request = context;
    CALL_FINISH(&request->call, request->done, error ? (Slice){} : buffer_view(&reply->http.body),
                error);
}

void request_document(CallGroup *calls, const RequestSpec *spec, DocumentCallback *done,
                      void *context) {
    DocumentRequest *request = CALL_NEW(DocumentRequest, calls, nullptr, context);
    request->done = done;
    request_start(&request->call.inner, spec, on_document, request);
}

void reply_join_lists(json_t *joined, json_t *page) {
    const char *key;
    json_t *list;
    json_object_foreach(page, key, list) {
        if (json_is_array(list) && json_array_extend(json_object_get(joined, key), list) != 0)
            json_object_set(joined, key, list);
    }
}

typedef struct {
    Call call;
    json_t *joined;
    JoinedPagesCallback *done;
} PageJoiner;

static void release_joined(Call *call) {
    json_decref(((PageJoiner *)call)->joined);
}

static bool join_page(void *context, json_t *page) {
    reply_join_lists(((PageJoiner *)context)->joined, page);
    return true;
}

static void on_pages_joined(void *context, const Error *error) {
    PageJoiner *joiner = context;
    CALL_FINISH(&joiner->call, joiner->done, error ? nullptr : joiner->joined, error);
}

void request_joined_pages(CallGroup *calls, const RequestSpec *spec, JoinedPagesCallback *done,
                          void *context) {
    PageJoiner *joiner = CALL_NEW(PageJoiner, calls, release_joined, context);
    joiner->joined = json_object();
    joiner->done = done;
    request_pages(&joiner->call.inner, spec, join_page, on_pages_joined, joiner);
}
