// The relay between an nghttp2 client and an nghttp2 server, over loopback sockets.
#include "capture/proxy/listener.h"
#include "capture/proxy/loopback.h"
#include "tests/support/unit.h"

#include <nghttp2/nghttp2.h>
#include <sys/socket.h>
#include <unistd.h>

constexpr size_t LARGE_BYTES = 12 << 20;

// One end of a single call.
typedef struct {
    nghttp2_session *session;
    int descriptor;
    Slice unsent;
    Buffer body, headers;
    bool has_trailers, has_ended, is_closed, is_disconnected;
    uint32_t error_code;
} TestPeer;

typedef struct {
    EventLoop *loop;
    Listener *listener;
    TestPeer client, server;
} RelayFixture;

#define HEADER(name, value) {(uint8_t *)name, (uint8_t *)value, sizeof name - 1, strlen(value), 0}

static ssize_t send_bytes(nghttp2_session *, const uint8_t *data, size_t size, int, void *context) {
    ssize_t sent = send(((TestPeer *)context)->descriptor, data, size, MSG_NOSIGNAL);
    return sent < 0 ? NGHTTP2_ERR_WOULDBLOCK : sent;
}

static int on_header(nghttp2_session *, const nghttp2_frame *, const uint8_t *name, size_t,
                     const uint8_t *value, size_t, uint8_t, void *context) {
    buffer_format(&((TestPeer *)context)->headers, "%s=%s;", name, value);
    return 0;
}

static int on_data(nghttp2_session *, uint8_t, int32_t, const uint8_t *data, size_t size,
                   void *context) {
    buffer_append(&((TestPeer *)context)->body, (Slice){(const char *)data, size});
    return 0;
}

static int on_frame(nghttp2_session *, const nghttp2_frame *frame, void *context) {
    if (frame->hd.type <= NGHTTP2_HEADERS && frame->hd.flags & NGHTTP2_FLAG_END_STREAM)
        ((TestPeer *)context)->has_ended = true;
    return 0;
}

static int on_close(nghttp2_session *, int32_t, uint32_t error_code, void *context) {
    ((TestPeer *)context)->is_closed = true;
    ((TestPeer *)context)->error_code = error_code;
    return 0;
}

static ssize_t read_body(nghttp2_session *session, int32_t stream_id, uint8_t *out, size_t size,
                         uint32_t *flags, nghttp2_data_source *, void *context) {
    TestPeer *peer = context;
    Slice chunk = slice_limit(peer->unsent, size);
    memcpy(out, chunk.data, chunk.size);
    peer->unsent = slice_skip(peer->unsent, size);
    if (!peer->unsent.size)
        *flags |= NGHTTP2_DATA_FLAG_EOF;
    if (!peer->unsent.size && peer->has_trailers) {
        *flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
        nghttp2_submit_trailer(session, stream_id, (nghttp2_nv[]){HEADER("grpc-status", "0")}, 1);
    }
    return (ssize_t)chunk.size;
}

static void open_peer(TestPeer *peer, int descriptor, bool is_server) {
    assert_true(descriptor >= 0);
    peer->descriptor = descriptor;
    nghttp2_session_callbacks *callbacks = nullptr;
    nghttp2_session_callbacks_new(&callbacks);
    nghttp2_session_callbacks_set_send_callback(callbacks, send_bytes);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_close);
    (is_server ? nghttp2_session_server_new : nghttp2_session_client_new)(&peer->session, callbacks,
                                                                          peer);
    nghttp2_session_callbacks_del(callbacks);
    nghttp2_submit_settings(peer->session, 0, nullptr, 0);
}

static void pump_peer(TestPeer *peer) {
    uint8_t bytes[1 << 16];
    ssize_t size = read(peer->descriptor, bytes, sizeof bytes);
    peer->is_disconnected |= size == 0;
    if (size > 0)
        assert_int_equal(nghttp2_session_mem_recv(peer->session, bytes, (size_t)size), size);
    assert_int_equal(nghttp2_session_send(peer->session), 0);
}

static void pump_all(RelayFixture *fixture) {
    pump_peer(&fixture->client);
    if (fixture->server.descriptor >= 0)
        pump_peer(&fixture->server);
    loop_wait(fixture->loop, nullptr, 0, 0);
}

static void pump_until(RelayFixture *fixture, const bool *condition) {
    Micros deadline = get_monotonic_time() + 120 * MICROS_PER_SECOND;
    while (!*condition && get_monotonic_time() < deadline)
        pump_all(fixture);
    assert_true(*condition);
}

static void double_message(void *, RelayCall *call, Slice message) {
    relay_send_message(call, PEER_SERVER, message);
    relay_send_message(call, PEER_SERVER, message);
}

static RelayCall *paused_call;

static void resume_paused_call(void *) {
    relay_pause_response(paused_call, false);
}

static void pause_behind_own_call(void *, RelayCall *call, Slice message) {
    static const RelayMethod own = {"/own", .on_close = resume_paused_call};
    relay_send_message(call, PEER_CLIENT, message);
    relay_pause_response(paused_call = call, true);
    relay_start_call(call, &own, nullptr, S("id"));
}

static const RelayMethod methods[] = {{"/pause", .on_message[PEER_SERVER] = pause_behind_own_call},
                                      {"/double", .on_message[PEER_CLIENT] = double_message},
                                      {}};

// Connects both peers through a listener, and submits the client's request.
static void start_call(RelayFixture *fixture, const char *path, Slice body) {
    *fixture = (RelayFixture){.loop = loop_new()};
    uint16_t port = 0;
    int server_socket = loopback_listen(&port);
    char *upstream = must_format("127.0.0.1:%u", port);
    ListenerOptions options = {.upstream = make_slice(upstream), .methods = methods};
    fixture->listener = listener_new(fixture->loop, options, nullptr);
    free(upstream);
    LoopbackAddress address;
    assert_true(loopback_parse_address(make_slice(listener_get_address(fixture->listener)),
                                       &address, nullptr));
    open_peer(&fixture->client, loopback_connect(&address), false);
    LoopWatch watch = {.descriptor = server_socket};
    while (!watch.readable)
        loop_wait(fixture->loop, &watch, 1, -1);
    open_peer(&fixture->server, loopback_accept(server_socket), true);
    close(server_socket);

    nghttp2_nv headers[] = {HEADER(":method", "POST"), HEADER(":scheme", "http"),
                            HEADER(":authority", "x"), HEADER(":path", path), HEADER("empty", "")};
    fixture->client.unsent = body;
    nghttp2_submit_request(fixture->client.session, nullptr, headers, COUNT_OF(headers),
                           &(nghttp2_data_provider){.read_callback = read_body}, nullptr);
}

static void submit_response(RelayFixture *fixture, Slice body) {
    fixture->server.unsent = body;
    fixture->server.has_trailers = true;
    nghttp2_submit_response(fixture->server.session, 1, (nghttp2_nv[]){HEADER(":status", "200")}, 1,
                            body.data ? &(nghttp2_data_provider){.read_callback = read_body}
                                      : nullptr);
}

static void free_fixture(RelayFixture *fixture) {
    listener_free(fixture->listener);
    loop_free(fixture->loop);
    TestPeer *peers[] = {&fixture->client, &fixture->server};
    for (size_t i = 0; i < COUNT_OF(peers); i++) {
        nghttp2_session_del(peers[i]->session);
        if (peers[i]->descriptor >= 0)
            close(peers[i]->descriptor);
        buffer_free(&peers[i]->body);
        buffer_free(&peers[i]->headers);
    }
}

// One gRPC message.
static Buffer make_large_message() {
    Buffer message = {};
    buffer_append(&message, (Slice){(char[]){0, 0, (char)(LARGE_BYTES >> 16), 0, 0}, 5});
    for (uint64_t seed = 1; message.size < 5 + LARGE_BYTES;)
        buffer_append(&message, (Slice){(const char *)&(uint64_t){generate_random(&seed)}, 8});
    return message;
}

TEST(relays_headers_large_bodies_and_trailers) {
    Buffer message = make_large_message();
    RelayFixture fixture;
    start_call(&fixture, "/other", buffer_view(&message));
    pump_until(&fixture, &fixture.server.has_ended);
    submit_response(&fixture, buffer_view(&message));
    pump_until(&fixture, &fixture.client.is_closed);
    assert_slice_equal(buffer_view(&fixture.server.headers),
                       ":method=POST;:scheme=http;:authority=x;:path=/other;empty=;");
    assert_slice_equal(buffer_view(&fixture.client.headers), ":status=200;grpc-status=0;");
    assert_true(slice_equal(buffer_view(&fixture.server.body), buffer_view(&message)));
    assert_true(slice_equal(buffer_view(&fixture.client.body), buffer_view(&message)));
    assert_int_equal(fixture.client.error_code, NGHTTP2_NO_ERROR);
    free_fixture(&fixture);
    buffer_free(&message);
}

TEST(intercepts_a_message_larger_than_the_window) {
    Buffer message = make_large_message();
    RelayFixture fixture;
    start_call(&fixture, "/double", buffer_view(&message));
    pump_until(&fixture, &fixture.server.has_ended);
    Slice body = buffer_view(&fixture.server.body);
    assert_true(slice_strip_prefix(&body, buffer_view(&message)));
    assert_true(slice_equal(body, buffer_view(&message)));
    free_fixture(&fixture);
    buffer_free(&message);
}

TEST(passes_compressed_and_truncated_messages_unchanged) {
#define PLAIN "\0\0\0\0\1x"
#define COMPRESSED "\1\0\0\0\1y"
#define TRUNCATED "\0\0\0\0\7z"
    RelayFixture fixture;
    start_call(&fixture, "/double", S(PLAIN COMPRESSED TRUNCATED));
    pump_until(&fixture, &fixture.server.has_ended);
    assert_true(
        slice_equal(buffer_view(&fixture.server.body), S(PLAIN PLAIN COMPRESSED TRUNCATED)));
    free_fixture(&fixture);
}

TEST(throttles_the_sender_while_the_receiver_does_not_read) {
    Buffer message = make_large_message();
    RelayFixture fixture;
    start_call(&fixture, "/other", buffer_view(&message));
    for (int i = 0; i < 2000; i++) {
        pump_peer(&fixture.client);
        loop_wait(fixture.loop, nullptr, 0, 0);
    }
    assert_true(fixture.client.unsent.size > LARGE_BYTES - (3 << 20));
    pump_until(&fixture, &fixture.server.has_ended);
    assert_int_equal(fixture.server.body.size, message.size);
    free_fixture(&fixture);
    buffer_free(&message);
}

TEST(relays_a_response_without_a_body) {
    RelayFixture fixture;
    start_call(&fixture, "/other", S("request"));
    pump_until(&fixture, &fixture.server.has_ended);
    submit_response(&fixture, (Slice){});
    pump_until(&fixture, &fixture.client.is_closed);
    assert_slice_equal(buffer_view(&fixture.client.headers), ":status=200;");
    assert_true(fixture.client.has_ended);
    free_fixture(&fixture);
}

TEST(relays_a_reset_in_each_direction) {
    for (int is_server = 0; is_server < 2; is_server++) {
        RelayFixture fixture;
        start_call(&fixture, "/other", S("request"));
        pump_until(&fixture, &fixture.server.has_ended);
        TestPeer *sender = is_server ? &fixture.server : &fixture.client;
        TestPeer *receiver = is_server ? &fixture.client : &fixture.server;
        nghttp2_submit_rst_stream(sender->session, 0, 1, NGHTTP2_ENHANCE_YOUR_CALM);
        pump_until(&fixture, &receiver->is_closed);
        assert_int_equal(receiver->error_code, NGHTTP2_ENHANCE_YOUR_CALM);
        free_fixture(&fixture);
    }
}

TEST(delivers_the_response_of_a_server_that_has_disconnected) {
    Buffer response = {};
    buffer_repeat(&response, 'r', 500'000); // exceeds the client's window, but not the relay's
    RelayFixture fixture;
    start_call(&fixture, "/other", S("request"));
    pump_until(&fixture, &fixture.server.has_ended);
    submit_response(&fixture, buffer_view(&response));
    while (!fixture.server.is_closed) {
        pump_peer(&fixture.server);
        loop_wait(fixture.loop, nullptr, 0, 0);
    }
    shutdown(fixture.server.descriptor, SHUT_WR);
    pump_until(&fixture, &fixture.client.is_disconnected);
    assert_int_equal(fixture.client.body.size, response.size);
    assert_true(fixture.client.has_ended);
    free_fixture(&fixture);
    buffer_free(&response);
}

TEST(pauses_a_response_during_its_own_call) {
    RelayFixture fixture;
    start_call(&fixture, "/pause", S(""));
    pump_until(&fixture, &fixture.server.has_ended);
    fixture.server.has_ended = false;
    submit_response(&fixture, S(PLAIN));
    pump_until(&fixture, &fixture.server.has_ended);
    assert_true(slice_contains(buffer_view(&fixture.server.headers), S(":path=/own;")));
    assert_true(slice_equal(buffer_view(&fixture.server.body), S("\0\0\0\0\2id")));
    for (int i = 0; i < 20; i++)
        pump_all(&fixture);
    assert_int_equal(fixture.client.body.size, 0);
    nghttp2_submit_response(fixture.server.session, 3, (nghttp2_nv[]){HEADER(":status", "200")}, 1,
                            nullptr);
    pump_until(&fixture, &fixture.client.is_closed);
    assert_true(slice_equal(buffer_view(&fixture.client.body), S(PLAIN)));
    free_fixture(&fixture);
}

TEST(accepts_only_loopback_addresses) {
    LoopbackAddress address;
    const char *valid[] = {"localhost:8099", "127.0.0.1:1", "127.1.2.3:65535", "[::1]:80"};
    for (size_t i = 0; i < COUNT_OF(valid); i++)
        assert_true(loopback_parse_address(make_slice(valid[i]), &address, nullptr));
    const char *invalid[] = {"",           "localhost",    "localhost:0",        "localhost:65536",
                             "0.0.0.0:80", "192.0.2.1:80", "flink.example:8099", ":80"};
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        assert_false(loopback_parse_address(make_slice(invalid[i]), &address, nullptr));
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(relays_headers_large_bodies_and_trailers),
        cmocka_unit_test(intercepts_a_message_larger_than_the_window),
        cmocka_unit_test(passes_compressed_and_truncated_messages_unchanged),
        cmocka_unit_test(throttles_the_sender_while_the_receiver_does_not_read),
        cmocka_unit_test(relays_a_response_without_a_body),
        cmocka_unit_test(relays_a_reset_in_each_direction),
        cmocka_unit_test(delivers_the_response_of_a_server_that_has_disconnected),
        cmocka_unit_test(pauses_a_response_during_its_own_call),
        cmocka_unit_test(accepts_only_loopback_addresses),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
