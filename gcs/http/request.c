#include "gcs/http/request.h"

#include "base/hash.h"
#include "base/number.h"
#include "base/terminal_escape.h"

#include <stdio.h>

#define MAX_ATTEMPTS 12
#define MAX_TIMEOUTS 5
#define MAX_CONNECT_ATTEMPTS 3 // to a service that has never answered
#define MAX_TOKEN_RENEWALS 3
#define MAX_REDIRECTS 3
#define MAX_BACKOFF 32 // as a multiple of the initial backoff
#define MAX_RETRY_AFTER 600
#define MAX_HEADERS 16
// Quotas are per minute. This is 65 seconds in units of the default initial backoff.
constexpr Micros QUOTA_WINDOW_BACKOFFS = 650;

typedef struct QueuedRequest {
    Call call;
    ServiceQueue *queue;
    RequestSpec spec;
    ReplyCallback *done;

    struct QueuedRequest *previous, *next; // in the service's queue
    bool is_waiting;
    LoopEvent timer;
    HttpReply reply;
    Error *rejection; // set if the request was rejected before it was sent

    const char *redirect; // the URL of the next attempt, which sends no token
    const char *token;    // sent by the last attempt
    bool was_billed;
    Micros started;
    Micros total_backoff;
    unsigned attempts, timeouts, new_tokens, redirects;
} QueuedRequest;

static void send_queued(void *context);

static void schedule_queue(ServiceQueue *queue) {
    if (queue->first_waiting && !loop_is_pending(&queue->wake))
        loop_set_timer(queue->cloud->loop, &queue->wake, -1, send_queued, queue);
}

static void dequeue_request(QueuedRequest *request) {
    ServiceQueue *queue = request->queue;
    *(request->previous ? &request->previous->next : &queue->first_waiting) = request->next;
    *(request->next ? &request->next->previous : &queue->last_waiting) = request->previous;
    request->is_waiting = false;
}

static void enqueue_request(void *context) {
    QueuedRequest *request = context;
    ServiceQueue *queue = request->queue;
    bool goes_first = queue->info->serves_media &&
                      (!request->spec.is_media || request->spec.is_urgent || request->attempts);
    request->previous = goes_first ? nullptr : queue->last_waiting;
    request->next = goes_first ? queue->first_waiting : nullptr;
    *(request->previous ? &request->previous->next : &queue->first_waiting) = request;
    *(request->next ? &request->next->previous : &queue->last_waiting) = request;
    request->is_waiting = true;
    schedule_queue(queue);
}

static void release_request(Call *call) {
    QueuedRequest *request = (QueuedRequest *)call;
    if (request->is_waiting)
        dequeue_request(request);
    if (http_is_active(&request->reply.http)) {
        request->queue->active--;
        schedule_queue(request->queue);
    }
    loop_stop(&request->timer);
    http_free(&request->reply.http);
    json_decref(request->reply.json);
}

static void finish_request(QueuedRequest *request, const Error *error) {
    CALL_FINISH(&request->call, request->done, &request->reply, error);
}

static void on_rejected(void *context) {
    QueuedRequest *request = context;
    finish_request(request, request->rejection);
}

static Error *reject_request(QueuedRequest *request) {
    request->rejection = ARENA_NEW(&request->call.arena, Error);
    request->reply.http.status = 0;
    loop_set_timer(request->queue->cloud->loop, &request->timer, 0, on_rejected, request);
    return request->rejection;
}

static const char *get_billing_project(const QueuedRequest *request) {
    const char *bucket = request->spec.bucket;
    return bucket ? map_get(&request->queue->cloud->billing_projects, make_slice(bucket)) : nullptr;
}

static void append_url(Buffer *url, const QueuedRequest *request) {
    const ServiceQueue *queue = request->queue;
    if (request->redirect) {
        buffer_append(url, make_slice(request->redirect));
        return;
    }
    buffer_append(url, make_slice(request->spec.is_media ? queue->media_root : queue->root));
    buffer_append(url, make_slice(request->spec.path));
    append_url_parameter(url, "userProject", get_billing_project(request));
}

static void log_attempt(const QueuedRequest *request, const char *corruption) {
    const HttpExchange *http = &request->reply.http;
    CLEANUP(buffer_free) Buffer url = {}, line = {};
    append_url(&url, request);
    // Query strings of token endpoints and redirects may contain secrets.
    Slice rest = buffer_view(&url), shown = rest;
    if (request->redirect || request->spec.service == SERVICE_LOGIN)
        slice_split(&rest, '?', &shown);
    buffer_format(&line, "dfpeek: %s ", request->spec.body ? "POST" : "GET");
    append_safe(&line, shown, SAFE_ONE_LINE);
    if (http->outcome == HTTP_REPLIED)
        buffer_format(&line, ": %ld, %zu bytes%s", http->status, http->body.size,
                      corruption ? ", corrupt" : "");
    else {
        buffer_append(&line, S(": "));
        append_safe(&line, make_slice(http->error_text), SAFE_ONE_LINE);
    }
    fprintf(stderr, "%s (%d ms)\n", buffer_get_text(&line),
            (int)((get_monotonic_time() - request->started) / MICROS_PER_MILLI));
}

static bool is_overloaded(const HttpExchange *http) {
    return http->outcome == HTTP_TIMED_OUT || http->status == 429 || http->status == 503;
}

static bool is_within_quota_window(const QueuedRequest *request) {
    return request->reply.http.status == 429 && request->spec.service != SERVICE_LOGIN &&
           !request->spec.is_known_failing &&
           request->total_backoff < QUOTA_WINDOW_BACKOFFS * request->queue->cloud->initial_backoff;
}

static bool should_retry(QueuedRequest *request, bool is_corrupt) {
    const HttpExchange *http = &request->reply.http;
    bool is_speculative = request->spec.is_speculative;
    if (request->attempts >= (request->spec.is_known_failing ? MAX_ATTEMPTS / 2 : MAX_ATTEMPTS))
        return is_within_quota_window(request);
    switch (http->outcome) {
    case HTTP_REPLIED:
        return is_corrupt || http->status == 408 || http->status == 429 ||
               (http->status >= 500 && http->status != 501);
    case HTTP_RESET:
        return true;
    case HTTP_TIMED_OUT:
        return !is_speculative && ++request->timeouts < MAX_TIMEOUTS;
    case HTTP_UNREACHABLE:
        return !is_speculative &&
               (request->queue->has_replied || request->attempts < MAX_CONNECT_ATTEMPTS);
    default:
        return false;
    }
}

static Micros compute_backoff(const QueuedRequest *request) {
    Micros first = request->queue->cloud->initial_backoff;
    bool is_over_quota = request->queue->info->has_low_quota && request->reply.http.status == 429;
    Micros span = first * MIN_OF(1 << MIN_OF(request->attempts - 1, MAX_ATTEMPTS), MAX_BACKOFF);
    span *= is_over_quota ? 4 : 1;
    uint64_t jitter = hash_number((uint64_t)get_monotonic_time(), (uintptr_t)request);
    Micros delay = span / 2 + (Micros)(jitter % (uint64_t)(span / 2 + 1));

    int64_t seconds = 0;
    if (parse_int64(http_get_header(&request->reply.http, "retry-after"), &seconds) && seconds > 0)
        delay += MIN_OF(MIN_OF(seconds, 3600) * MICROS_PER_SECOND, first * MAX_RETRY_AFTER);
    return delay;
}

static bool follow_redirect(QueuedRequest *request) {
    const HttpExchange *http = &request->reply.http;
    Slice location = http_get_header(http, "location");
    if (http->status / 100 != 3 || !location.size || request->spec.body ||
        request->spec.service == SERVICE_LOGIN || request->redirects++ >= MAX_REDIRECTS)
        return false;
    CLEANUP(buffer_free) Buffer from = {};
    append_url(&from, request);
    CLEANUP(buffer_free) Buffer to = {};
    bool is_valid = append_url_resolved(&to, buffer_get_text(&from),
                                        arena_copy(&request->call.arena, location).data);
    // Never redirect to a less secure route.
    bool follows =
        is_valid && url_get_route(buffer_get_text(&to)) >= url_get_route(buffer_get_text(&from));
    if (follows)
        request->redirect = arena_copy(&request->call.arena, buffer_view(&to)).data;
    return follows;
}

static bool renew_token(QueuedRequest *request) {
    const Cloud *cloud = request->queue->cloud;
    return request->reply.http.status == 401 && request->token &&
           request->new_tokens++ < MAX_TOKEN_RENEWALS &&
           cloud->token_provider->reject_token(cloud->login, request->token);
}

static bool enable_billing(QueuedRequest *request) {
    const HttpExchange *http = &request->reply.http;
    Cloud *cloud = request->queue->cloud;
    if (http->status != 400 || !request->spec.bucket || request->was_billed ||
        !slice_contains_nocase(buffer_view(&http->body), S("requester pays")))
        return false;
    const char *payer =
        cloud->token_provider->get_billing_project(cloud->login, request->call.inner.project);
    if (payer)
        map_put(&cloud->billing_projects, make_slice(request->spec.bucket),
                (void *)arena_copy(&cloud->arena, make_slice(payer)).data);
    return payer != nullptr;
}

// A server may echo the token in its error message.
static void mask_secret(char *text, const char *secret) {
    size_t size = secret ? strlen(secret) : 0;
    for (char *found; size >= 8 && (found = strstr(text, secret));) {
        memmove(found + 3, found + size, strlen(found + size) + 1);
        memset(found, '*', 3);
    }
}

static void fail_request(QueuedRequest *request, const char *corruption) {
    Error error = {};
    if (corruption)
        error_set(&error, ERROR_CORRUPT, "cannot %s: %s", request->spec.action, corruption);
    else
        describe_http_failure(&request->spec, request->queue, request->call.inner.project,
                              &request->reply, &error);
    mask_secret(error.message, request->token);
    size_t size = strlen(error.message);
    if (request->attempts > 1)
        snprintf(error.message + size, sizeof error.message - size, " (tried %u times)",
                 request->attempts);
    finish_request(request, &error);
}

// Parses the reply. Returns the reason if a 2xx reply is corrupt, else nullptr.
static const char *validate_reply(const RequestSpec *spec, HttpReply *reply, bool is_success) {
    bool expects_json = !spec->is_media && !spec->is_text;
    if (expects_json || !is_success)
        reply->json = reply_parse_object(buffer_view(&reply->http.body));
    if (!is_success)
        return nullptr;
    if (expects_json && !reply->json)
        return "the reply is not JSON";
    return spec->find_corruption ? spec->find_corruption(reply) : nullptr;
}

static void on_exchange_done(void *context) {
    QueuedRequest *request = context;
    ServiceQueue *queue = request->queue;
    HttpExchange *http = &request->reply.http;
    bool has_reply = http->outcome == HTTP_REPLIED;
    if (!has_reply)
        http->status = 0;
    bool is_success = http->status / 100 == 2;
    const char *corruption =
        has_reply ? validate_reply(&request->spec, &request->reply, is_success) : nullptr;
    if (queue->cloud->verbose)
        log_attempt(request, corruption);

    if (is_overloaded(http))
        throttle_on_overload(&queue->throttle, queue->active);
    else if (is_success)
        throttle_on_success(&queue->throttle);
    if (is_success && queue->info->serves_media)
        http_set_multiplexing(queue->cloud->loop, http->was_multiplexed);
    queue->has_replied |= has_reply && request->spec.service != SERVICE_LOGIN;
    queue->active--;
    schedule_queue(queue);

    if (is_success && !corruption)
        finish_request(request, nullptr);
    else if (follow_redirect(request) || renew_token(request) || enable_billing(request))
        enqueue_request(request);
    else if (request->attempts++, should_retry(request, corruption != nullptr)) {
        request->redirect = nullptr;
        request->redirects = 0;
        Micros backoff = compute_backoff(request);
        request->total_backoff += backoff;
        loop_set_timer(queue->cloud->loop, &request->timer, backoff, enqueue_request, request);
    } else
        fail_request(request, corruption);
}

static void send_attempt(QueuedRequest *request, const Token *token) {
    const RequestSpec *spec = &request->spec;
    ServiceQueue *queue = request->queue;
    Cloud *cloud = queue->cloud;
    CLEANUP(buffer_free) Buffer url = {};
    append_url(&url, request);
    const char *headers[MAX_HEADERS + 2] = {token ? token->header : nullptr,
                                            token ? token->quota_header : nullptr};
    for (size_t i = 0; i < spec->header_count; i++)
        headers[i + 2] = spec->headers[i];

    // Searches and large jobs can delay the first byte of a reply.
    Micros timeout = cloud->base_timeout * (request->timeouts + (spec->is_media ? 1 : 2));
    HttpRequest attempt = {
        .url = buffer_get_text(&url),
        .route =
            queue->root && !request->redirect ? queue->route : url_get_route(buffer_get_text(&url)),
        .headers = headers,
        .header_count = spec->header_count + 2,
        .body = spec->body,
        .compressed = !spec->is_media || spec->is_inflated,
        .direct = spec->is_metadata,
        .fresh = request->reply.http.outcome == HTTP_TIMED_OUT,
        .read_timeout = spec->is_speculative ? 3 * MICROS_PER_SECOND : timeout,
        .connect_timeout = (spec->is_speculative ? 1 : 10) * MICROS_PER_SECOND,
    };
    request->token = token ? token->value : nullptr;
    request->was_billed = get_billing_project(request) != nullptr;
    request->started = get_monotonic_time();
    json_decref(request->reply.json);
    request->reply.json = nullptr;
    queue->active++;
    http_start(&request->reply.http, cloud->loop, &cloud->settings, &attempt, on_exchange_done,
               request);
}

static void send_queued(void *context) {
    ServiceQueue *queue = context;
    while (queue->first_waiting && queue->active < queue->throttle.limit) {
        QueuedRequest *request = queue->first_waiting;
        const Token *token = nullptr;
        const Error *failure = nullptr;
        if (queue->sends_token && !request->redirect &&
            !queue->cloud->token_provider->get_token(queue->cloud->login, &token, &failure))
            return;
        dequeue_request(request);
        if (failure)
            *reject_request(request) = *failure;
        else
            send_attempt(request, token);
    }
}

void cloud_send_queued(Cloud *cloud) {
    for (CloudService service = 0; service < SERVICE_COUNT; service++)
        send_queued(&cloud->queues[service]);
}

static bool has_line_break(const RequestSpec *spec) {
    for (size_t i = 0; i < spec->header_count; i++)
        if (spec->headers[i] && strpbrk(spec->headers[i], "\r\n"))
            return true;
    return false;
}

void request_start(CallGroup *calls, const RequestSpec *spec, ReplyCallback *done, void *context) {
    QueuedRequest *request = CALL_NEW(QueuedRequest, calls, release_request, context);
    ServiceQueue *queue = request->queue = cloud_get_queue(calls->cloud, spec->service);
    request->done = done;
    request->spec = *spec;
    request->spec.path = call_copy_text(&request->call, spec->path);
    request->spec.body = call_copy_text(&request->call, spec->body);
    request->spec.bucket = call_copy_text(&request->call, spec->bucket);
    request->spec.action = call_copy_text(&request->call, spec->action);
    request->spec.permission = call_copy_text(&request->call, spec->permission);
    const char **headers = ARENA_ARRAY(&request->call.arena, const char *, spec->header_count);
    for (size_t i = 0; i < spec->header_count; i++)
        headers[i] = call_copy_text(&request->call, spec->headers[i]);
    request->spec.headers = headers;

    if (queue->root && queue->route == ROUTE_INVALID)
        error_set(reject_request(request), ERROR_USAGE, "%s is not an http or https URL (see %s)",
                  queue->root, queue->setting);
    else if (!queue->root &&
             url_get_route(spec->path) < (spec->is_metadata ? ROUTE_PLAINTEXT : ROUTE_LOOPBACK))
        error_set(reject_request(request), ERROR_DENIED,
                  "cannot %s: %.*s is neither https nor loopback", spec->action,
                  (int)strcspn(spec->path, "?"), spec->path);
    else if (spec->header_count > MAX_HEADERS || has_line_break(spec))
        error_set(reject_request(request), ERROR_USAGE, "cannot %s: its headers are not valid",
                  spec->action);
    else
        enqueue_request(request);
}
