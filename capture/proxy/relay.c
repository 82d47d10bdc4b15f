#include "capture/proxy/relay.h"

#include "decode/value/protobuf.h"

#include <nghttp2/nghttp2.h>

constexpr size_t MESSAGE_PREFIX_BYTES = 5; // a compression flag and a big-endian length
// The receive window of a stream, and the queue size at which that window stops reopening.
constexpr size_t WINDOW_BYTES = 1 << 20;
constexpr size_t MAX_HEADER_BLOCK_BYTES = 1 << 20;

// One direction of a call.
typedef struct {
    Buffer headers; // the block being received, then the trailers: NUL-terminated names and values
    Buffer partial_message;
    Buffer queue;
    size_t sent_bytes;     // of `queue`
    size_t withheld_bytes; // received, and not yet returned to the sender's window
    bool has_started, has_ended, is_paused;
    bool is_drained; // the receiver has been sent the end of the stream
} Flow;

struct RelayCall {
    Relay *relay;
    int32_t stream_ids[PEER_COUNT]; // 0 unless the stream is open
    Flow flows[PEER_COUNT];         // by sender
    const RelayMethod *method;
    void *context;
};

struct Relay {
    nghttp2_session *sessions[PEER_COUNT];
    bool is_disconnected[PEER_COUNT];
    VEC(RelayCall *) calls;
    const RelayMethod *methods;
    void *context, *output_context;
    void (*on_output)(void *);
};

static Peer get_peer(const Relay *relay, const nghttp2_session *session) {
    return session == relay->sessions[PEER_CLIENT] ? PEER_CLIENT : PEER_SERVER;
}

static void free_call(RelayCall *call) {
    if (call->method && call->method->on_close)
        call->method->on_close(call->context);
    for (Flow *flow = call->flows; flow < call->flows + PEER_COUNT; flow++) {
        buffer_free(&flow->headers);
        buffer_free(&flow->partial_message);
        buffer_free(&flow->queue);
    }
    free(call);
}

static void reset_stream(RelayCall *call, Peer peer, uint32_t error_code) {
    if (call->stream_ids[peer])
        nghttp2_submit_rst_stream(call->relay->sessions[peer], NGHTTP2_FLAG_NONE,
                                  call->stream_ids[peer], error_code);
}

static void resume_stream(RelayCall *call, Peer receiver) {
    if (call->stream_ids[receiver])
        nghttp2_session_resume_data(call->relay->sessions[receiver], call->stream_ids[receiver]);
}

// Backpressure: the sender's window reopens only while the receiver keeps up.
static void update_window(RelayCall *call, Peer sender) {
    Flow *flow = &call->flows[sender];
    if (flow->queue.size - flow->sent_bytes >= WINDOW_BYTES || !call->stream_ids[sender])
        return;
    nghttp2_session_consume_stream(call->relay->sessions[sender], call->stream_ids[sender],
                                   flow->withheld_bytes);
    flow->withheld_bytes = 0;
}

typedef VEC(nghttp2_nv) HeaderFields;

// The fields point into `block`.
static HeaderFields split_header_block(const Buffer *block) {
    HeaderFields fields = {};
    for (Slice rest = buffer_view(block), name, value;
         slice_split(&rest, '\0', &name) && slice_split(&rest, '\0', &value);)
        VEC_PUSH(fields, (nghttp2_nv){(uint8_t *)name.data, (uint8_t *)value.data, name.size,
                                      value.size, NGHTTP2_NV_FLAG_NONE});
    return fields;
}

static ssize_t read_queue(nghttp2_session *session, int32_t stream_id, uint8_t *out, size_t size,
                          uint32_t *flags, nghttp2_data_source *source, void *relay) {
    RelayCall *call = source->ptr;
    Peer sender = get_other_peer(get_peer(relay, session));
    Flow *flow = &call->flows[sender];
    if (flow->is_paused)
        return NGHTTP2_ERR_DEFERRED;
    Slice chunk = slice_limit(slice_skip(buffer_view(&flow->queue), flow->sent_bytes), size);
    memcpy(out, chunk.data, chunk.size);
    flow->sent_bytes += chunk.size;
    if (flow->sent_bytes > flow->queue.size / 2) {
        flow->queue.size -= flow->sent_bytes;
        memmove(flow->queue.data, flow->queue.data + flow->sent_bytes, flow->queue.size);
        flow->sent_bytes = 0;
    }
    update_window(call, sender);
    if (flow->queue.size || !flow->has_ended)
        return chunk.size ? (ssize_t)chunk.size : NGHTTP2_ERR_DEFERRED;
    *flags |= NGHTTP2_DATA_FLAG_EOF;
    AUTO_FREE HeaderFields trailers = split_header_block(&flow->headers);
    if (trailers.count &&
        !nghttp2_submit_trailer(session, stream_id, trailers.items, trailers.count))
        *flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
    return (ssize_t)chunk.size;
}

// Forwards the first header block of a flow.
static void start_flow(RelayCall *call, Peer sender, bool has_body) {
    Flow *flow = &call->flows[sender];
    nghttp2_session *session = call->relay->sessions[get_other_peer(sender)];
    HeaderFields fields = split_header_block(&flow->headers);
    nghttp2_data_provider provider = {.source.ptr = call, .read_callback = read_queue};
    const nghttp2_data_provider *body = has_body ? &provider : nullptr;
    if (sender == PEER_CLIENT) {
        int32_t id =
            nghttp2_submit_request(session, nullptr, fields.items, fields.count, body, call);
        call->stream_ids[PEER_SERVER] = MAX_OF(id, 0);
        if (id < 0)
            reset_stream(call, PEER_CLIENT, NGHTTP2_REFUSED_STREAM);
    } else if (call->stream_ids[PEER_CLIENT]) {
        nghttp2_submit_response(session, call->stream_ids[PEER_CLIENT], fields.items, fields.count,
                                body);
    }
    VEC_FREE(fields);
    flow->headers.size = 0;
    flow->has_started = true;
}

static void end_flow(RelayCall *call, Peer sender) {
    Flow *flow = &call->flows[sender];
    if (call->method && call->method->on_end)
        call->method->on_end(call->context, sender);
    buffer_append(&flow->queue, buffer_view(&flow->partial_message));
    flow->has_ended = true;
    resume_stream(call, get_other_peer(sender));
}

void relay_send_message(RelayCall *call, Peer receiver, Slice message) {
    Flow *flow = &call->flows[get_other_peer(receiver)];
    if (flow->has_ended || !call->stream_ids[receiver])
        return;
    buffer_push(&flow->queue, 0);
    for (int shift = 24; shift >= 0; shift -= 8)
        buffer_push(&flow->queue, (char)(message.size >> shift));
    buffer_append(&flow->queue, message);
    resume_stream(call, receiver);
    call->relay->on_output(call->relay->output_context);
}

void relay_pause_response(RelayCall *call, bool is_paused) {
    call->flows[PEER_SERVER].is_paused = is_paused;
    resume_stream(call, PEER_CLIENT);
}

void relay_start_call(RelayCall *sibling, const RelayMethod *method, void *context, Slice request) {
    RelayCall *call = NEW(RelayCall);
    *call = (RelayCall){.relay = sibling->relay, .method = method, .context = context};
    const char *const headers[] = {
        ":method",   "POST",    ":scheme",    "http",         ":authority",
        "localhost", ":path",   method->path, "content-type", "application/grpc",
        "te",        "trailers"};
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        buffer_append(&call->flows[PEER_CLIENT].headers,
                      (Slice){headers[i], strlen(headers[i]) + 1});
    start_flow(call, PEER_CLIENT, true);
    if (!call->stream_ids[PEER_SERVER]) {
        free_call(call);
        return;
    }
    VEC_PUSH(call->relay->calls, call);
    relay_send_message(call, PEER_SERVER, request);
    end_flow(call, PEER_CLIENT);
}

static void dispatch_messages(RelayCall *call, Peer sender, Slice bytes) {
    Buffer *pending = &call->flows[sender].partial_message;
    buffer_append(pending, bytes);
    Slice rest = buffer_view(pending);
    for (;;) {
        Slice after = slice_skip(rest, 1), message;
        uint64_t size = 0;
        if (!read_big_endian(&after, 4, &size) || !read_slice(&after, size, &message))
            break;
        if (rest.data[0])
            buffer_append(&call->flows[sender].queue,
                          slice_limit(rest, MESSAGE_PREFIX_BYTES + size));
        else
            call->method->on_message[sender](call->context, call, message);
        rest = after;
    }
    if (rest.size < pending->size)
        memmove(pending->data, rest.data, rest.size);
    pending->size = rest.size;
}

static int on_begin_headers(nghttp2_session *session, const nghttp2_frame *frame, void *context) {
    Relay *relay = context;
    if (frame->hd.type != NGHTTP2_HEADERS || frame->headers.cat != NGHTTP2_HCAT_REQUEST)
        return 0;
    RelayCall *call = NEW(RelayCall);
    call->relay = relay;
    call->stream_ids[PEER_CLIENT] = frame->hd.stream_id;
    VEC_PUSH(relay->calls, call);
    nghttp2_session_set_stream_user_data(session, frame->hd.stream_id, call);
    return 0;
}

static void select_method(RelayCall *call, Slice path) {
    Relay *relay = call->relay;
    for (const RelayMethod *method = relay->methods; method->path && !call->method; method++) {
        if (!slice_equal(path, make_slice(method->path)))
            continue;
        call->method = method;
        call->context = method->on_open ? method->on_open(relay->context, call) : relay->context;
    }
}

static int on_header(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name,
                     size_t name_size, const uint8_t *value, size_t value_size, uint8_t,
                     void *relay) {
    RelayCall *call = nghttp2_session_get_stream_user_data(session, frame->hd.stream_id);
    if (!call)
        return 0;
    // nghttp2 has rejected fields that contain NUL, and has terminated both texts with one.
    Buffer *block = &call->flows[get_peer(relay, session)].headers;
    buffer_append(block, (Slice){(const char *)name, name_size + 1});
    buffer_append(block, (Slice){(const char *)value, value_size + 1});
    if (strcmp((const char *)name, ":path") == 0)
        select_method(call, (Slice){(const char *)value, value_size});
    return block->size > MAX_HEADER_BLOCK_BYTES ? NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE : 0;
}

static int on_data(nghttp2_session *session, uint8_t, int32_t stream_id, const uint8_t *data,
                   size_t size, void *relay) {
    // Only streams are throttled, so that a slow call does not block the others.
    nghttp2_session_consume_connection(session, size);
    RelayCall *call = nghttp2_session_get_stream_user_data(session, stream_id);
    if (!call)
        return 0;
    Peer sender = get_peer(relay, session);
    Slice bytes = {(const char *)data, size};
    if (call->method && call->method->on_message[sender])
        dispatch_messages(call, sender, bytes);
    else
        buffer_append(&call->flows[sender].queue, bytes);
    call->flows[sender].withheld_bytes += size;
    update_window(call, sender);
    resume_stream(call, get_other_peer(sender));
    return 0;
}

static bool ends_stream(const nghttp2_frame *frame) {
    return (frame->hd.type == NGHTTP2_HEADERS || frame->hd.type == NGHTTP2_DATA) &&
           frame->hd.flags & NGHTTP2_FLAG_END_STREAM;
}

static int on_frame_received(nghttp2_session *session, const nghttp2_frame *frame, void *relay) {
    RelayCall *call = nghttp2_session_get_stream_user_data(session, frame->hd.stream_id);
    Peer sender = get_peer(relay, session);
    if (call && frame->hd.type == NGHTTP2_HEADERS && !call->flows[sender].has_started)
        start_flow(call, sender, !ends_stream(frame));
    if (call && ends_stream(frame))
        end_flow(call, sender);
    return 0;
}

static int on_frame_sent(nghttp2_session *session, const nghttp2_frame *frame, void *relay) {
    RelayCall *call = nghttp2_session_get_stream_user_data(session, frame->hd.stream_id);
    if (!call || !ends_stream(frame))
        return 0;
    Peer receiver = get_peer(relay, session);
    call->flows[get_other_peer(receiver)].is_drained = true;
    // RFC 9113, section 8.1: a complete response ends a request that is still being sent.
    if (receiver == PEER_CLIENT && !call->flows[PEER_CLIENT].has_ended)
        reset_stream(call, PEER_CLIENT, NGHTTP2_NO_ERROR);
    return 0;
}

static int on_stream_closed(nghttp2_session *session, int32_t stream_id, uint32_t error_code,
                            void *context) {
    Relay *relay = context;
    RelayCall *call = nghttp2_session_get_stream_user_data(session, stream_id);
    if (!call)
        return 0;
    Peer peer = get_peer(relay, session), other = get_other_peer(peer);
    call->stream_ids[peer] = 0;
    // A complete response is still delivered after the server's stream has closed.
    if (peer == PEER_CLIENT || !call->flows[PEER_SERVER].has_ended)
        reset_stream(call, other, error_code ? error_code : NGHTTP2_CANCEL);
    if (call->stream_ids[other])
        return 0;
    size_t index = 0;
    while (relay->calls.items[index] != call)
        index++;
    relay->calls.items[index] = relay->calls.items[--relay->calls.count];
    free_call(call);
    return 0;
}

Relay *relay_new(const RelayMethod *methods, void *context, void (*on_output)(void *),
                 void *output_context) {
    Relay *relay = NEW(Relay);
    *relay = (Relay){.methods = methods,
                     .context = context,
                     .on_output = on_output,
                     .output_context = output_context};
    nghttp2_session_callbacks *callbacks = nullptr;
    nghttp2_option *options = nullptr;
    if (nghttp2_session_callbacks_new(&callbacks) || nghttp2_option_new(&options))
        exit_out_of_memory();
    nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, on_begin_headers);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame_received);
    nghttp2_session_callbacks_set_on_frame_send_callback(callbacks, on_frame_sent);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_closed);
    nghttp2_option_set_no_auto_window_update(options, true);
    nghttp2_option_set_max_send_header_block_length(options, 2 * MAX_HEADER_BLOCK_BYTES);
    if (nghttp2_session_server_new2(&relay->sessions[PEER_CLIENT], callbacks, relay, options) ||
        nghttp2_session_client_new2(&relay->sessions[PEER_SERVER], callbacks, relay, options))
        exit_out_of_memory();
    nghttp2_option_del(options);
    nghttp2_session_callbacks_del(callbacks);

    const nghttp2_settings_entry settings[] = {{NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, WINDOW_BYTES},
                                               {NGHTTP2_SETTINGS_ENABLE_PUSH, 0}};
    for (Peer peer = PEER_CLIENT; peer < PEER_COUNT; peer++) {
        nghttp2_session *session = relay->sessions[peer];
        nghttp2_submit_settings(session, NGHTTP2_FLAG_NONE, settings, COUNT_OF(settings));
        nghttp2_session_set_local_window_size(session, NGHTTP2_FLAG_NONE, 0, 16 * WINDOW_BYTES);
    }
    return relay;
}

void relay_free(Relay *relay) {
    for (size_t i = 0; i < relay->calls.count; i++)
        free_call(relay->calls.items[i]);
    VEC_FREE(relay->calls);
    nghttp2_session_del(relay->sessions[PEER_CLIENT]);
    nghttp2_session_del(relay->sessions[PEER_SERVER]);
    free(relay);
}

void relay_disconnect(Relay *relay, Peer peer) {
    relay->is_disconnected[peer] = true;
}

void relay_receive(Relay *relay, Peer sender, Slice bytes) {
    if (!relay->is_disconnected[sender] &&
        nghttp2_session_mem_recv(relay->sessions[sender], (const uint8_t *)bytes.data, bytes.size) <
            0)
        relay_disconnect(relay, sender);
}

void relay_get_output(Relay *relay, Peer receiver, Buffer *out, size_t max_bytes) {
    nghttp2_session *session = relay->sessions[receiver];
    while (!relay->is_disconnected[receiver] && out->size < max_bytes) {
        const uint8_t *data = nullptr;
        ssize_t size = nghttp2_session_mem_send(session, &data);
        if (size > 0) {
            buffer_append(out, (Slice){(const char *)data, (size_t)size});
            continue;
        }
        // After GOAWAY, a session is over once its last stream has closed.
        if (size < 0 || !nghttp2_session_want_read(session))
            relay_disconnect(relay, receiver);
        break;
    }
}

bool relay_is_finished(const Relay *relay, Peer receiver) {
    Peer sender = get_other_peer(receiver);
    if (relay->is_disconnected[receiver] || !relay->is_disconnected[sender])
        return relay->is_disconnected[receiver];
    for (size_t i = 0; i < relay->calls.count; i++) {
        const RelayCall *call = relay->calls.items[i];
        const Flow *flow = &call->flows[sender];
        if (call->stream_ids[receiver] && !flow->is_drained && !flow->is_paused &&
            (flow->queue.size || flow->has_ended))
            return false;
    }
    return true;
}
