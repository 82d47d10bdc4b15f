// Builds URLs and classifies their transport security.
#pragma once

#include "base/buffer.h"

// Percent-encodes all but letters, digits and -._~, so the text stays one path segment or value.
void append_url_escaped(Buffer *out, Slice text);
// Adds ?name=value or &name=value, or nothing for a nullptr value.
void append_url_parameter(Buffer *url, const char *name, const char *value);
// Resolves `reference` against `base`. Returns false if either is invalid.
[[nodiscard]] bool append_url_resolved(Buffer *out, const char *base, const char *reference);

typedef enum {
    ROUTE_INVALID,   // not an http or https URL
    ROUTE_PLAINTEXT, // plain HTTP over a network: must carry no secret
    ROUTE_LOOPBACK,  // plain HTTP within this machine
    ROUTE_TLS,
} UrlRoute;

UrlRoute url_get_route(const char *url);
