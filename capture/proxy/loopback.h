// TCP sockets on the loopback interface. No function here resolves a name or reaches another host.
#pragma once

#include "base/error.h"

#include <netinet/in.h>

// `localhost` stands for both an IPv4 and an IPv6 address; an unused one has the family AF_UNSPEC.
typedef struct {
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
} LoopbackAddress;

// Parses HOST:PORT, where HOST is localhost, 127.x.x.x or [::1].
[[nodiscard]] bool loopback_parse_address(Slice text, LoopbackAddress *address, Error *error);

// These return a non-blocking, close-on-exec socket, or -1 with errno set.
int loopback_listen(uint16_t *port); // on a free port of 127.0.0.1
int loopback_accept(int listening_socket);
int loopback_connect(const LoopbackAddress *address);
