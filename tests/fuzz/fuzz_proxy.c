// The input is a protobuf message. Each field is one event, whose kind is the field's number.
#include "capture/proxy/control.h"
#include "capture/proxy/relay.h"
#include "decode/value/protobuf.h"
#include "tests/fuzz/fuzz.h"

enum { CLIENT_BYTES = 1, SERVER_BYTES, DESCRIPTOR, CONTROL_REQUEST, CONTROL_REPLY, DISCONNECTION };

static void ignore_output(void *) {
}
static void ignore_message(void *, Slice) {
}
static void ignore_failure(void *, Slice, Slice) {
}
static void ignore_problem(void *, const Error *) {
}

static void check_message(void *, Slice message) {
    if (!proto_is_message(message))
        abort();
}

static void forward_reply(void *control, RelayCall *call, Slice message) {
    control_handle_reply(control, message);
    relay_send_message(call, PEER_SERVER, message);
}

static void forward_request(void *control, RelayCall *call, Slice message) {
    control_handle_request(control, message);
    relay_send_message(call, PEER_CLIENT, message);
}

static const RelayMethod methods[] = {{"/", .on_message = {forward_reply, forward_request}}, {}};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static EventLoop *loop;
    if (!loop)
        loop = loop_new();
    StageTable stages = {};
    ControlEvents events = {nullptr,        ignore_message, ignore_message, check_message,
                            ignore_message, ignore_failure, ignore_problem};
    ControlStream *control = control_new(loop, &stages, 0, events);
    Relay *relay = relay_new(methods, control, ignore_output, nullptr);
    Buffer out = {};
    Slice input = {(const char *)data, size};
    for (ProtoField event; proto_read_field(&input, &event); out.size = 0) {
        Slice bytes = event.bytes.data ? event.bytes : S("");
        if (event.number == CLIENT_BYTES || event.number == SERVER_BYTES) {
            relay_receive(relay, event.number == CLIENT_BYTES ? PEER_CLIENT : PEER_SERVER, bytes);
        } else if (event.number == DESCRIPTOR) {
            stages_add_descriptor(&stages, bytes);
            append_aliased_descriptor(&out, bytes);
            append_branched_descriptor(&out, bytes);
        } else if (event.number == CONTROL_REQUEST) {
            control_handle_request(control, bytes);
        } else if (event.number == CONTROL_REPLY) {
            control_handle_reply(control, bytes);
        } else if (event.number == DISCONNECTION) {
            relay_disconnect(relay, bytes.size ? PEER_SERVER : PEER_CLIENT);
        }
        for (Peer peer = PEER_CLIENT; peer < PEER_COUNT; peer++)
            if (!relay_is_finished(relay, peer))
                relay_get_output(relay, peer, &out, SIZE_MAX);
    }
    control_release_replies(control);
    buffer_free(&out);
    relay_free(relay);
    control_free(control);
    stages_free(&stages);
    return 0;
}
