// A request to a service, with queueing, authorization and retries.
#pragma once

#include "gcs/http/exchange.h"
#include "gcs/http/service_queue.h"

#include <jansson.h>

typedef struct {
    HttpExchange http; // the last attempt; the callback may take its body
    json_t *json;      // the parsed body, if it is an expected JSON object or an error
} HttpReply;

typedef struct {
    CloudService service;
    const char *path; // relative to the service's root; an absolute URL for SERVICE_LOGIN
    const char *body; // makes it a POST
    const char *const *headers;
    size_t header_count;
    const char *bucket; // for requester-pays billing

    const char *action;     // completes "cannot …"
    const char *permission; // completes "You need …"

    bool is_media;         // a download: stored bytes, queued behind other requests
    bool is_urgent;        // a download that is queued first
    bool is_inflated;      // a download that is inflated if it is stored with gzip encoding
    bool is_text;          // the reply need not be JSON
    bool is_metadata;      // to the metadata server: allows plain HTTP, bypasses proxies
    bool is_speculative;   // the server may not exist: short timeouts
    bool is_known_failing; // the service has reported this as failing: fewer retries
    // Returns the reason if a 2xx reply is corrupt and must be retried, else nullptr.
    const char *(*find_corruption)(HttpReply *reply);
} RequestSpec;

// `error` is nullptr for a valid 2xx reply.
typedef void ReplyCallback(void *context, HttpReply *reply, const Error *error);

// Copies `spec`.
void request_start(CallGroup *calls, const RequestSpec *spec, ReplyCallback *done, void *context);

// Follows a GET request's page tokens. `page` returns false to stop early, and must not cancel the
// call.
typedef bool PageCallback(void *context, json_t *page);
void request_pages(CallGroup *calls, const RequestSpec *spec, PageCallback *page,
                   DoneCallback *done, void *context);
// Follows all page tokens, and calls back with one object that has the lists of all pages.
typedef void JoinedPagesCallback(void *context, json_t *reply, const Error *error);
void request_joined_pages(CallGroup *calls, const RequestSpec *spec, JoinedPagesCallback *done,
                          void *context);
// Appends each array member of `page` to the member of the same name in `joined`.
void reply_join_lists(json_t *joined, json_t *page);
// Calls back with the reply's text.
void request_document(CallGroup *calls, const RequestSpec *spec, DocumentCallback *done,
                      void *context);

// Sends the requests that were waiting for a token.
void cloud_send_queued(Cloud *cloud);

// Returns nullptr unless the member is a non-empty string.
const char *reply_get_text(const json_t *object, const char *key);
// nullptr unless the text is a JSON object.
json_t *reply_parse_object(Slice text);
// Sets `error` and its advice. `project` is the call group's project, or nullptr.
void describe_http_failure(const RequestSpec *spec, const ServiceQueue *queue, const char *project,
                           const HttpReply *reply, Error *error);
