#include "gcs/http/exchange.h"

#include "base/limits.h"

#include <curl/curl.h>
#include <stdio.h>
#include <sys/resource.h>

#define MAX_EXCHANGES 512
// Google allows 100 HTTP/2 streams per connection.
#define MAX_HTTP2_CONNECTIONS 8L
#define MAX_HEADER_BYTES (256 * KIB)
// Reserved for sample files, the terminal, gcloud and the other services' connections.
#define SPARE_DESCRIPTORS 64

static_assert(sizeof((HttpExchange){}.error_text) >= CURL_ERROR_SIZE, "libcurl fills it");

size_t http_init_pool(EventLoop *loop) {
    // A pending connection can use two sockets and the resolver's socket pair.
    const rlim_t each = 4, required = MAX_EXCHANGES * each + SPARE_DESCRIPTORS;
    struct rlimit files = {};
    getrlimit(RLIMIT_NOFILE, &files);
    struct rlimit raised = {MIN_OF(required, files.rlim_max), files.rlim_max};
    if (files.rlim_cur < required && setrlimit(RLIMIT_NOFILE, &raised) == 0)
        files = raised;
    rlim_t usable = MIN_OF(files.rlim_cur, required);
    size_t concurrency =
        usable > SPARE_DESCRIPTORS + each ? (usable - SPARE_DESCRIPTORS) / each : 1;
    curl_multi_setopt(loop_get_multi(loop), CURLMOPT_MAXCONNECTS, (long)concurrency + 8);
    return concurrency;
}

void http_set_multiplexing(EventLoop *loop, bool multiplexes) {
    curl_multi_setopt(loop_get_multi(loop), CURLMOPT_MAX_HOST_CONNECTIONS,
                      multiplexes ? MAX_HTTP2_CONNECTIONS : 0L);
}

static bool consume_header(Slice *lines, const char *name, Slice *value) {
    for (Slice found; slice_read_line(lines, value);)
        if (slice_split(value, ':', &found) && slice_equal_nocase(found, make_slice(name))) {
            *value = slice_trim(*value);
            return true;
        }
    return false;
}

Slice http_get_header(const HttpExchange *exchange, const char *name) {
    Slice lines = buffer_view(&exchange->headers), value;
    return consume_header(&lines, name, &value) ? value : (Slice){};
}

Slice http_get_header_item(const HttpExchange *exchange, const char *name, const char *key) {
    Slice lines = buffer_view(&exchange->headers), list, part;
    while (consume_header(&lines, name, &list))
        while (slice_split(&list, ',', &part)) {
            part = slice_trim(part);
            if (slice_strip_prefix(&part, make_slice(key)))
                return part;
        }
    return (Slice){};
}

static size_t append_received(HttpExchange *exchange, Buffer *buffer, Slice bytes) {
    exchange->last_read_at = get_monotonic_time();
    return buffer_append_within_limit(buffer, bytes) ? bytes.size : 0;
}

static size_t on_header_data(char *data, size_t size, size_t count, void *context) {
    HttpExchange *exchange = context;
    return append_received(exchange, &exchange->headers, (Slice){data, size * count});
}

static size_t on_body_data(char *data, size_t size, size_t count, void *context) {
    HttpExchange *exchange = context;
    return append_received(exchange, &exchange->body, (Slice){data, size * count});
}

bool http_is_active(const HttpExchange *exchange) {
    return exchange->transfer.easy != nullptr;
}

static void release_transfer(HttpExchange *exchange) {
    loop_stop(&exchange->watchdog);
    curl_easy_cleanup(exchange->transfer.easy);
    curl_slist_free_all(exchange->sent_headers);
    exchange->transfer.easy = nullptr;
    exchange->sent_headers = nullptr;
}

static HttpOutcome classify_result(CURLcode code) {
    switch (code) {
    case CURLE_OK:
        return HTTP_REPLIED;
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_PROXY:
        return HTTP_UNREACHABLE;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return HTTP_UNTRUSTED;
    case CURLE_WRITE_ERROR:
        return HTTP_TOO_LARGE;
    case CURLE_URL_MALFORMAT:
    case CURLE_UNSUPPORTED_PROTOCOL:
        return HTTP_INVALID;
    default:
        return HTTP_RESET;
    }
}

static void on_transfer_done(void *context, int code) {
    HttpExchange *exchange = context;
    long tunnel_status = 0, version = 0;
    curl_easy_getinfo(exchange->transfer.easy, CURLINFO_HTTP_VERSION, &version);
    exchange->was_multiplexed = version >= CURL_HTTP_VERSION_2_0;
    curl_easy_getinfo(exchange->transfer.easy, CURLINFO_RESPONSE_CODE, &exchange->status);
    curl_easy_getinfo(exchange->transfer.easy, CURLINFO_HTTP_CONNECTCODE, &tunnel_status);
    exchange->outcome = tunnel_status >= 300 ? HTTP_UNREACHABLE : classify_result((CURLcode)code);
    // libcurl reports a corrupt gzip stream with the same code as a full buffer, and a connection
    // closed within the headers as an empty reply.
    bool is_full = exchange->body.size + CURL_MAX_WRITE_SIZE > exchange->body.limit;
    Slice headers = buffer_view(&exchange->headers);
    bool has_headers = slice_ends_with(headers, S("\n\r\n")) || slice_ends_with(headers, S("\n\n"));
    if ((exchange->outcome == HTTP_TOO_LARGE && !is_full) ||
        (exchange->outcome == HTTP_REPLIED && !has_headers && !exchange->body.size))
        exchange->outcome = HTTP_RESET;
    if (exchange->outcome != HTTP_REPLIED && !exchange->error_text[0])
        snprintf(exchange->error_text, sizeof exchange->error_text, "%s",
                 code ? curl_easy_strerror((CURLcode)code) : "the reply is truncated");
    release_transfer(exchange);
    exchange->done(exchange->context);
}

static void on_watchdog(void *context) {
    HttpExchange *exchange = context;
    Micros remaining = exchange->last_read_at + exchange->read_timeout - get_monotonic_time();
    if (remaining > 0) {
        loop_set_timer(exchange->loop, &exchange->watchdog, remaining, on_watchdog, exchange);
        return;
    }
    long sent = 0;
    curl_easy_getinfo(exchange->transfer.easy, CURLINFO_REQUEST_SIZE, &sent);
    // An HTTP/2 connection would otherwise be kept, though it may be dead.
    curl_easy_setopt(exchange->transfer.easy, CURLOPT_FORBID_REUSE, 1L);
    loop_stop_transfer(exchange->loop, &exchange->transfer);
    release_transfer(exchange);
    exchange->outcome = HTTP_TIMED_OUT;
    snprintf(exchange->error_text, sizeof exchange->error_text, "%s for %.3g s",
             sent ? "the server sent nothing" : "there was no connection",
             (double)exchange->read_timeout / MICROS_PER_SECOND);
    exchange->done(exchange->context);
}

static void configure_trust(CURL *easy, GcloudSettings *settings) {
    static const char *const variables[] = {"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",
                                            "SSL_CERT_FILE"};
    const char *bundle = settings_get(settings, "core/custom_ca_certs_file");
    for (size_t i = 0; !bundle && i < COUNT_OF(variables); i++)
        bundle = get_environment_value(variables[i]);
    if (bundle)
        curl_easy_setopt(easy, CURLOPT_CAINFO, bundle);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    else
        curl_easy_getinfo(easy, CURLINFO_CAINFO, &bundle);
#endif
    // If CAPATH is set too, libcurl parses the bundle again for each connection.
    if (bundle)
        curl_easy_setopt(easy, CURLOPT_CAPATH, (char *)nullptr);
}

// Without these properties libcurl follows https_proxy and no_proxy by itself.
static void configure_proxy(CURL *easy, GcloudSettings *settings) {
    const char *address = settings_get(settings, "proxy/address");
    const char *port = settings_get(settings, "proxy/port");
    if (!address)
        return;
    Slice type = make_slice(settings_get(settings, "proxy/type"));
    bool resolves = !settings_get(settings, "proxy/rdns") || settings_is_on(settings, "proxy/rdns");
    long kind = CURLPROXY_HTTP;
    if (slice_equal_nocase(type, S("socks5")))
        kind = resolves ? CURLPROXY_SOCKS5_HOSTNAME : CURLPROXY_SOCKS5;
    else if (slice_equal_nocase(type, S("socks4")))
        kind = resolves ? CURLPROXY_SOCKS4A : CURLPROXY_SOCKS4;
    curl_easy_setopt(easy, CURLOPT_PROXY, address);
    curl_easy_setopt(easy, CURLOPT_PROXYPORT, port ? strtol(port, nullptr, 10) : 0L);
    curl_easy_setopt(easy, CURLOPT_PROXYTYPE, kind);
    curl_easy_setopt(easy, CURLOPT_PROXYUSERNAME, settings_get(settings, "proxy/username"));
    curl_easy_setopt(easy, CURLOPT_PROXYPASSWORD, settings_get(settings, "proxy/password"));
}

static void configure_transfer(CURL *easy, GcloudSettings *settings, const HttpRequest *request) {
    curl_easy_setopt(easy, CURLOPT_URL, request->url);
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, (long)request->fresh);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS,
                     (long)(request->connect_timeout / MICROS_PER_MILLI));
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L); // cancelling does not wait for a name lookup
#endif
    // Google compresses a reply only if the user agent contains "gzip".
    curl_easy_setopt(easy, CURLOPT_USERAGENT,
                     request->compressed ? "dfpeek/" DFPEEK_VERSION " (gzip)"
                                         : "dfpeek/" DFPEEK_VERSION);
    if (request->compressed)
        curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "gzip");
    if (request->body)
        curl_easy_setopt(easy, CURLOPT_COPYPOSTFIELDS, request->body);
    if (request->route == ROUTE_TLS) {
        curl_easy_setopt(easy, CURLOPT_PIPEWAIT, 1L); // prefer HTTP/2 streams to new connections
        configure_trust(easy, settings);
    }
    // A proxy could read a token that is sent to loopback over plain HTTP.
    if (request->direct || request->route == ROUTE_LOOPBACK)
        curl_easy_setopt(easy, CURLOPT_PROXY, "");
    else
        configure_proxy(easy, settings);
}

void http_start(HttpExchange *exchange, EventLoop *loop, GcloudSettings *settings,
                const HttpRequest *request, LoopCallback *done, void *context) {
    http_free(exchange);
    CURL *easy = curl_easy_init();
    if (!easy)
        exit_out_of_memory();
    *exchange = (HttpExchange){
        .headers.limit = MAX_HEADER_BYTES,
        .body.limit = LIMIT_DOCUMENT_BYTES,
        .loop = loop,
        .transfer = {easy, on_transfer_done, exchange},
        .read_timeout = request->read_timeout,
        .last_read_at = get_monotonic_time(),
        .done = done,
        .context = context,
    };
    for (size_t i = 0; i < request->header_count; i++)
        if (request->headers[i])
            exchange->sent_headers = curl_slist_append(exchange->sent_headers, request->headers[i]);
    configure_transfer(easy, settings, request);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, exchange->sent_headers);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, exchange->error_text);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header_data);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, exchange);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body_data);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, exchange);
    loop_start_transfer(loop, &exchange->transfer);
    loop_set_timer(loop, &exchange->watchdog, request->read_timeout, on_watchdog, exchange);
}

void http_free(HttpExchange *exchange) {
    if (http_is_active(exchange)) {
        loop_stop_transfer(exchange->loop, &exchange->transfer);
        release_transfer(exchange);
    }
    buffer_free(&exchange->headers);
    buffer_free(&exchange->body);
}
