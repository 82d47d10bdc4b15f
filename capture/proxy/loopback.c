#include "capture/proxy/loopback.h"

#include "base/number.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

bool loopback_parse_address(Slice text, LoopbackAddress *address, Error *error) {
    *address = (LoopbackAddress){};
    size_t colon = slice_find_last(text, S(":"));
    int64_t port = 0;
    if (colon == SLICE_NOT_FOUND || !parse_int64(slice_skip(text, colon + 1), &port) || port < 1 ||
        port > UINT16_MAX)
        return error_set(error, ERROR_USAGE, "'%.*s' is not HOST:PORT", SLICE_ARG(text));
    Slice host = slice_limit(text, colon);
    bool is_localhost = slice_equal_nocase(host, S("localhost"));
    char *numeric_host = slice_strdup(is_localhost ? S("127.0.0.1") : host);
    struct in_addr ipv4;
    if (inet_pton(AF_INET, numeric_host, &ipv4) == 1 && ntohl(ipv4.s_addr) >> 24 == IN_LOOPBACKNET)
        address->ipv4 = (struct sockaddr_in){
            .sin_family = AF_INET, .sin_port = htons((uint16_t)port), .sin_addr = ipv4};
    free(numeric_host);
    if (is_localhost || slice_is_among(host, "[::1] [0:0:0:0:0:0:0:1]"))
        address->ipv6 = (struct sockaddr_in6){.sin6_family = AF_INET6,
                                              .sin6_port = htons((uint16_t)port),
                                              .sin6_addr = in6addr_loopback};
    return address->ipv4.sin_family || address->ipv6.sin6_family ||
           error_set(error, ERROR_USAGE, "'%.*s' is not a loopback address", SLICE_ARG(text));
}

// Configures `descriptor` if `is_ready`, and otherwise closes it and keeps errno.
static int finish_socket(int descriptor, bool is_ready) {
    if (descriptor < 0)
        return -1;
    if (!is_ready) {
        int cause = errno;
        close(descriptor);
        errno = cause;
        return -1;
    }
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    fcntl(descriptor, F_SETFL, O_NONBLOCK);
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return descriptor;
}

int loopback_listen(uint16_t *port) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int descriptor = socket(AF_INET, SOCK_STREAM, 0);
    bool is_ready = descriptor >= 0 && bind(descriptor, (struct sockaddr *)&address, size) == 0 &&
                    listen(descriptor, SOMAXCONN) == 0 &&
                    getsockname(descriptor, (struct sockaddr *)&address, &size) == 0;
    *port = ntohs(address.sin_port);
    return finish_socket(descriptor, is_ready);
}

int loopback_accept(int listening_socket) {
    return finish_socket(accept(listening_socket, nullptr, nullptr), true);
}

// The kernel answers a loopback handshake itself, so a blocking connect returns at once.
static int connect_socket(int family, const void *address, socklen_t size) {
    int descriptor = socket(family, SOCK_STREAM, 0);
    return finish_socket(descriptor, descriptor >= 0 && connect(descriptor, address, size) == 0);
}

int loopback_connect(const LoopbackAddress *address) {
    int descriptor = -1;
    if (address->ipv4.sin_family)
        descriptor = connect_socket(AF_INET, &address->ipv4, sizeof address->ipv4);
    if (descriptor < 0 && address->ipv6.sin6_family)
        descriptor = connect_socket(AF_INET6, &address->ipv6, sizeof address->ipv6);
    return descriptor;
}
