// A loopback port whose connections are relayed, one to one, to another loopback port.
#pragma once

#include "base/error.h"
#include "base/event_loop.h"
#include "capture/proxy/relay.h"

typedef struct Listener Listener;

typedef struct {
    Slice upstream; // HOST:PORT
    // While the upstream server refuses connections, clients wait this long for it to start.
    Micros connect_timeout;
    const RelayMethod *methods;
    void *context;
    // Called with `context` when a client is dropped because `upstream` refuses connections.
    void (*on_unreachable)(void *context, const Error *error);
} ListenerOptions;

// Returns nullptr if `options.upstream` is not a loopback address, or no port can be opened.
Listener *listener_new(EventLoop *loop, ListenerOptions options, Error *error);
// Closes the port and its connections. Not to be called from a relay's callback.
void listener_free(Listener *listener);
// 127.0.0.1:PORT
const char *listener_get_address(const Listener *listener);
