#include "gcs/http/url.h"

#include <arpa/inet.h>
#include <curl/curl.h>

void append_url_escaped(Buffer *out, Slice text) {
    if (!text.size)
        return;
    char *escaped = curl_easy_escape(nullptr, text.data, (int)text.size);
    buffer_append(out, make_slice(escaped));
    curl_free(escaped);
}

void append_url_parameter(Buffer *url, const char *name, const char *value) {
    if (!value)
        return;
    buffer_push(url, slice_contains(buffer_view(url), S("?")) ? '&' : '?');
    buffer_append(url, make_slice(name));
    buffer_push(url, '=');
    append_url_escaped(url, make_slice(value));
}

static bool is_loopback(const char *host) {
    unsigned char address[4];
    return slice_equal_nocase(make_slice(host), S("localhost")) || strcmp(host, "[::1]") == 0 ||
           (inet_pton(AF_INET, host, address) == 1 && address[0] == 127);
}

UrlRoute url_get_route(const char *url) {
    CURLU *parsed = curl_url();
    char *scheme = nullptr, *host = nullptr;
    UrlRoute route = ROUTE_INVALID;
    if (!curl_url_set(parsed, CURLUPART_URL, url, 0) &&
        !curl_url_get(parsed, CURLUPART_SCHEME, &scheme, 0) &&
        !curl_url_get(parsed, CURLUPART_HOST, &host, 0)) {
        if (strcmp(scheme, "https") == 0)
            route = ROUTE_TLS;
        else if (strcmp(scheme, "http") == 0)
            route = is_loopback(host) ? ROUTE_LOOPBACK : ROUTE_PLAINTEXT;
    }
    curl_free(scheme);
    curl_free(host);
    curl_url_cleanup(parsed);
    return route;
}

bool append_url_resolved(Buffer *out, const char *base, const char *reference) {
    CURLU *parsed = curl_url();
    char *url = nullptr;
    bool is_valid = !curl_url_set(parsed, CURLUPART_URL, base, 0) &&
                    !curl_url_set(parsed, CURLUPART_URL, reference, 0) &&
                    !curl_url_get(parsed, CURLUPART_URL, &url, 0);
    buffer_append(out, make_slice(url));
    curl_free(url);
    curl_url_cleanup(parsed);
    return is_valid;
}
