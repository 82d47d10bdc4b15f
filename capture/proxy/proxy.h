// Stands between a Java or Go program and a job server, and feeds what passes to a capture.
#pragma once

#include "base/error.h"
#include "capture/capture.h"

typedef struct Proxy Proxy;

// `job_endpoint` is HOST:PORT on loopback; it has `connect_timeout` to accept a connection.
Proxy *proxy_new(EventLoop *loop, Capture *capture, Sdk sdk, const char *job_endpoint,
                 Micros connect_timeout, Error *error);
// The endpoint to give the program.
const char *proxy_get_address(const Proxy *proxy);
// Accepts nullptr.
void proxy_free(Proxy *proxy);
