// One HTTP exchange: no retries, no redirects, no credentials of its own.
#pragma once

#include "base/event_loop.h"
#include "gcs/http/settings.h"
#include "gcs/http/url.h"

typedef enum {
    HTTP_REPLIED,     // with any status
    HTTP_RESET,       // reset or truncated
    HTTP_TIMED_OUT,   // no data within the read timeout
    HTTP_UNREACHABLE, // no connection could be made
    HTTP_UNTRUSTED,   // the server's certificate does not verify
    HTTP_TOO_LARGE,
    HTTP_INVALID, // invalid URL or settings
} HttpOutcome;

typedef struct {
    const char *url;
    UrlRoute route;
    const char *const *headers; // each "Name: value"; nullptr entries are skipped
    size_t header_count;
    const char *body;    // makes it a POST
    bool compressed;     // requests a gzip reply and inflates it
    bool direct;         // bypasses any proxy
    bool fresh;          // forces a new connection
    Micros read_timeout; // between two received bytes
    Micros connect_timeout;
} HttpRequest;

// Zero-initialize before first use. Reusable.
typedef struct {
    HttpOutcome outcome;
    long status;
    bool was_multiplexed; // by HTTP/2
    Buffer headers, body;
    char error_text[256]; // set unless the server replied

    EventLoop *loop;
    LoopTransfer transfer;
    LoopEvent watchdog;
    struct curl_slist *sent_headers;
    Micros read_timeout, last_read_at;
    LoopCallback *done;
    void *context;
} HttpExchange;

// Copies what it needs of the request.
void http_start(HttpExchange *exchange, EventLoop *loop, GcloudSettings *settings,
                const HttpRequest *request, LoopCallback *done, void *context);
bool http_is_active(const HttpExchange *exchange);
// Absent if the reply has none.
Slice http_get_header(const HttpExchange *exchange, const char *name);
// Returns the text after `key` in a list header, comma-separated or repeated.
Slice http_get_header_item(const HttpExchange *exchange, const char *name, const char *key);
// Cancels an active exchange.
void http_free(HttpExchange *exchange);

// Sizes the loop's connection pool. Returns the maximum number of concurrent exchanges.
size_t http_init_pool(EventLoop *loop);
// Caps the connections per host if the server `multiplexes`. Otherwise, once an HTTP/2 connection
// is full, libcurl opens one connection, with a TLS handshake, per queued request.
void http_set_multiplexing(EventLoop *loop, bool multiplexes);
