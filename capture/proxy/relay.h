// Relays the gRPC calls of one HTTP/2 connection to another connection. Performs no I/O.
#pragma once

#include "base/buffer.h"

typedef struct Relay Relay;
typedef struct RelayCall RelayCall;

typedef enum { PEER_CLIENT, PEER_SERVER, PEER_COUNT } Peer;

static inline Peer get_other_peer(Peer peer) {
    return peer == PEER_CLIENT ? PEER_SERVER : PEER_CLIENT;
}

// Intercepts the messages of one gRPC method. Other methods, and compressed messages, are relayed
// unchanged.
typedef struct {
    const char *path;
    // Optional. Returns the call's context, which is otherwise the relay's.
    void *(*on_open)(void *relay_context, RelayCall *call);
    // By sender. A callback forwards its message with relay_send_message; nullptr relays as is.
    void (*on_message[PEER_COUNT])(void *context, RelayCall *call, Slice message);
    // Optional. Either peer has sent its last message; the callback may still send to the other.
    void (*on_end)(void *context, Peer sender);
    // Optional. The call is about to be freed.
    void (*on_close)(void *context);
} RelayMethod;

// `methods` ends with a row whose path is nullptr. `on_output` is called with `output_context`
// when relay_send_message has queued a message.
Relay *relay_new(const RelayMethod *methods, void *context, void (*on_output)(void *),
                 void *output_context);
void relay_free(Relay *relay);

// Processes bytes from `sender`. A protocol error disconnects it.
void relay_receive(Relay *relay, Peer sender, Slice bytes);
// Appends the bytes that are ready for `receiver`, until `out` has at least `max_bytes`.
void relay_get_output(Relay *relay, Peer receiver, Buffer *out, size_t max_bytes);
void relay_disconnect(Relay *relay, Peer peer);
// Whether `receiver` will get no more output, so that its connection can be shut down.
bool relay_is_finished(const Relay *relay, Peer receiver);

// Queues a gRPC message. Does nothing once the stream to `receiver` has ended.
void relay_send_message(RelayCall *call, Peer receiver, Slice message);
// While a response is paused, the client gets neither its messages nor its end.
void relay_pause_response(RelayCall *call, bool is_paused);
// Starts a call of the relay's own, with one request message, on the connection of `sibling`. The
// method's on_open is not called, and its on_close may be called at once.
void relay_start_call(RelayCall *sibling, const RelayMethod *method, void *context, Slice request);
