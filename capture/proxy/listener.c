#include "capture/proxy/listener.h"

#include "capture/proxy/loopback.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

constexpr size_t CHUNK_BYTES = 64 << 10;
constexpr Micros CONNECT_RETRY_DELAY = 10 * MICROS_PER_MILLI;

typedef struct Connection Connection;

typedef struct {
    Connection *connection;
    Peer peer;
    int descriptor; // -1 unless connected
    Buffer output;
    LoopEvent readable, writable;
} PeerSocket;

struct Connection {
    Listener *listener;
    Relay *relay;
    PeerSocket sockets[PEER_COUNT];
    Micros connect_deadline;
    LoopEvent timer; // retries the connection, and later flushes the output
};

struct Listener {
    EventLoop *loop;
    ListenerOptions options;
    LoopbackAddress upstream;
    char *upstream_name, *address;
    int descriptor;
    LoopEvent readable;
    VEC(Connection *) connections;
};

static void close_socket(PeerSocket *socket) {
    loop_stop(&socket->readable);
    loop_stop(&socket->writable);
    buffer_free(&socket->output);
    if (socket->descriptor >= 0)
        close(socket->descriptor);
    socket->descriptor = -1;
    relay_disconnect(socket->connection->relay, socket->peer);
}

static void free_connection(Connection *connection) {
    Listener *listener = connection->listener;
    size_t index = 0;
    while (listener->connections.items[index] != connection)
        index++;
    listener->connections.items[index] = listener->connections.items[--listener->connections.count];
    close_socket(&connection->sockets[PEER_CLIENT]);
    close_socket(&connection->sockets[PEER_SERVER]);
    relay_free(connection->relay);
    loop_stop(&connection->timer);
    free(connection);
}

static bool is_transient_error() {
    return errno == EAGAIN || errno == EINTR;
}

static void flush_connection(void *context);

// Returns whether any bytes were written.
static bool flush_socket(PeerSocket *socket) {
    Connection *connection = socket->connection;
    Buffer *output = &socket->output;
    if (socket->descriptor < 0)
        return false;
    relay_get_output(connection->relay, socket->peer, output, CHUNK_BYTES);
    if (output->size == 0) {
        // Closing with unread input would reset the connection and discard what was just sent.
        if (relay_is_finished(connection->relay, socket->peer))
            shutdown(socket->descriptor, SHUT_WR);
        return false;
    }
    ssize_t size = send(socket->descriptor, output->data, output->size, MSG_NOSIGNAL);
    if (size < 0 && is_transient_error()) {
        loop_watch_output(connection->listener->loop, &socket->writable, socket->descriptor,
                          flush_connection, connection);
        return false;
    }
    // A peer that has closed may have sent more, so the socket stays open until the end of input.
    size_t sent_bytes = size < 0 ? output->size : (size_t)size;
    output->size -= sent_bytes;
    memmove(output->data, output->data + sent_bytes, output->size);
    return true;
}

static void flush_connection(void *context) {
    Connection *connection = context;
    PeerSocket *client = &connection->sockets[PEER_CLIENT];
    PeerSocket *server = &connection->sockets[PEER_SERVER];
    // Output to one peer can produce output to the other: a window update, a reset or the end.
    bool has_progress = true;
    while (has_progress) {
        has_progress = flush_socket(server);
        has_progress |= flush_socket(client);
    }
    if (client->descriptor < 0 && server->descriptor < 0)
        free_connection(connection);
}

static void schedule_flush(void *context) {
    Connection *connection = context;
    loop_set_timer(connection->listener->loop, &connection->timer, 0, flush_connection, connection);
}

static void on_readable(void *context) {
    PeerSocket *socket = context;
    Connection *connection = socket->connection;
    char bytes[CHUNK_BYTES];
    ssize_t size = read(socket->descriptor, bytes, sizeof bytes);
    if (size > 0)
        relay_receive(connection->relay, socket->peer, (Slice){bytes, (size_t)size});
    if (size > 0 || (size < 0 && is_transient_error()))
        loop_watch_input(connection->listener->loop, &socket->readable, socket->descriptor,
                         on_readable, socket);
    else
        close_socket(socket);
    loop_stop(&connection->timer);
    flush_connection(connection);
}

static void connect_upstream(void *context) {
    Connection *connection = context;
    Listener *listener = connection->listener;
    int descriptor = loopback_connect(&listener->upstream);
    if (descriptor >= 0) {
        connection->sockets[PEER_SERVER].descriptor = descriptor;
        for (PeerSocket *socket = connection->sockets; socket < connection->sockets + PEER_COUNT;
             socket++)
            loop_watch_input(listener->loop, &socket->readable, socket->descriptor, on_readable,
                             socket);
        flush_connection(connection);
    } else if (get_monotonic_time() < connection->connect_deadline) {
        loop_set_timer(listener->loop, &connection->timer, CONNECT_RETRY_DELAY, connect_upstream,
                       connection);
    } else {
        Error error;
        error_set_errno(&error, "cannot connect to", listener->upstream_name);
        free_connection(connection);
        if (listener->options.on_unreachable)
            listener->options.on_unreachable(listener->options.context, &error);
    }
}

static void on_client(void *context) {
    Listener *listener = context;
    loop_watch_input(listener->loop, &listener->readable, listener->descriptor, on_client,
                     listener);
    int descriptor = loopback_accept(listener->descriptor);
    if (descriptor < 0)
        return;
    Connection *connection = NEW(Connection);
    *connection = (Connection){
        .listener = listener,
        .relay = relay_new(listener->options.methods, listener->options.context, schedule_flush,
                           connection),
        .sockets = {{.connection = connection, .peer = PEER_CLIENT, .descriptor = descriptor},
                    {.connection = connection, .peer = PEER_SERVER, .descriptor = -1}},
        .connect_deadline = get_monotonic_time() + listener->options.connect_timeout,
    };
    VEC_PUSH(listener->connections, connection);
    connect_upstream(connection);
}

Listener *listener_new(EventLoop *loop, ListenerOptions options, Error *error) {
    LoopbackAddress upstream;
    if (!loopback_parse_address(options.upstream, &upstream, error))
        return nullptr;
    uint16_t port = 0;
    int descriptor = loopback_listen(&port);
    if (descriptor < 0) {
        error_set_errno(error, "cannot listen on", "127.0.0.1");
        return nullptr;
    }
    Listener *listener = NEW(Listener);
    *listener = (Listener){.loop = loop,
                           .options = options,
                           .upstream = upstream,
                           .upstream_name = slice_strdup(options.upstream),
                           .address = must_format("127.0.0.1:%u", port),
                           .descriptor = descriptor};
    loop_watch_input(loop, &listener->readable, descriptor, on_client, listener);
    return listener;
}

void listener_free(Listener *listener) {
    if (!listener)
        return;
    while (listener->connections.count)
        free_connection(VEC_LAST(listener->connections));
    VEC_FREE(listener->connections);
    loop_stop(&listener->readable);
    close(listener->descriptor);
    free(listener->upstream_name);
    free(listener->address);
    free(listener);
}

const char *listener_get_address(const Listener *listener) {
    return listener->address;
}
