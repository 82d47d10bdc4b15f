// The proxy's rewriting of descriptors, and its part on the Control stream. Field numbers are those
// of beam_fn_api.proto, beam_runner_api.proto and metrics.proto.
#include "capture/proxy/control.h"
#include "capture/proxy/edit.h"
#include "decode/value/protobuf.h"
#include "decode/value/protobuf_write.h"
#include "tests/support/unit.h"

static Arena arena;

static Slice join_slices(const Slice *parts) {
    Buffer joined = {};
    for (; parts->data; parts++)
        buffer_append(&joined, *parts);
    return arena_move(&arena, &joined);
}

static Slice make_field(uint32_t number, Slice value) {
    Buffer field = {};
    proto_append_bytes(&field, number, value);
    return arena_move(&arena, &field);
}

#define MESSAGE(...) join_slices((Slice[]){__VA_ARGS__, {}})
#define FIELD(number, ...) make_field(number, MESSAGE(__VA_ARGS__))
#define TEXT(number, text) make_field(number, make_slice(text))
#define ENTRY(number, key, ...) FIELD(number, TEXT(1, key), FIELD(2, __VA_ARGS__))
#define assert_bytes_equal(actual, expected) assert_true(slice_equal(actual, expected))

static Slice get_entry(Slice message, uint32_t number, const char *key) {
    for (Slice entry_key, value; proto_read_entry(&message, number, &entry_key, &value);)
        if (slice_equal(entry_key, make_slice(key)))
            return value;
    return (Slice){};
}

// source -> `input` -> step -> `output` -> sink. The step also reads `input` as a side input.
static Slice make_descriptor(const char *id, const char *input, const char *output) {
    Slice pcollection = MESSAGE(TEXT(2, "utf8"), TEXT(4, "strategy"));
    return MESSAGE(
        TEXT(1, id),
        ENTRY(2, "source", FIELD(1, TEXT(1, "beam:runner:source:v1")),
              ENTRY(4, "o", make_slice(input))),
        ENTRY(2, "step",
              FIELD(1, TEXT(1, "beam:transform:pardo:v1"), FIELD(3, ENTRY(3, "side", S("")))),
              ENTRY(3, "main", make_slice(input)), ENTRY(3, "side", make_slice(input)),
              ENTRY(4, "o", make_slice(output))),
        ENTRY(2, "sink", FIELD(1, TEXT(1, "beam:runner:sink:v1")),
              ENTRY(3, "i", make_slice(output))),
        ENTRY(3, input, pcollection), ENTRY(3, output, pcollection),
        ENTRY(4, "strategy", TEXT(3, "window")),
        ENTRY(5, "utf8", FIELD(1, TEXT(1, "beam:coder:string_utf8:v1"))),
        ENTRY(5, "window", FIELD(1, TEXT(1, "beam:coder:global_window:v1"))));
}

TEST(edits_only_the_fields_at_the_path) {
    Slice varint = S("\x08\x96\x01"), malformed = S("\x12\x7f");
    Buffer out = {};
    edit_fields(MESSAGE(varint, FIELD(2, TEXT(1, "old"), TEXT(3, "kept")), TEXT(3, "x"), malformed),
                FIELD_PATH(2, 1), replace_value, &S("longer"), &out);
    assert_bytes_equal(
        buffer_view(&out),
        MESSAGE(varint, FIELD(2, TEXT(1, "longer"), TEXT(3, "kept")), TEXT(3, "x"), malformed));
    buffer_free(&out);
}

TEST(gives_java_windowed_coders_except_for_side_inputs) {
    Buffer out = {};
    append_aliased_descriptor(&out, make_descriptor("s1", "a", "b"));
    Slice descriptor = buffer_view(&out), step = get_entry(descriptor, 2, "step");
    assert_slice_equal(get_entry(step, 3, "main"), "a@s1");
    assert_slice_equal(get_entry(step, 3, "side"), "a");
    assert_slice_equal(get_entry(step, 4, "o"), "b@s1");
    assert_slice_equal(get_entry(get_entry(descriptor, 2, "sink"), 3, "i"), "b@s1");
    assert_slice_equal(proto_get_bytes(get_entry(descriptor, 3, "a"), 2), "utf8");
    Slice coder_id = arena_copy(&arena, proto_get_bytes(get_entry(descriptor, 3, "b@s1"), 2));
    assert_bytes_equal(get_entry(descriptor, 5, coder_id.data),
                       MESSAGE(FIELD(1, TEXT(1, "beam:coder:windowed_value:v1")), TEXT(2, "utf8"),
                               TEXT(2, "window")));
    buffer_free(&out);
}

TEST(gives_go_a_second_consumer_beside_a_sink) {
    Buffer out = {};
    Slice original = make_descriptor("s1", "a", "b");
    append_branched_descriptor(&out, original);
    assert_true(slice_ends_with(buffer_view(&out), original));
    assert_int_equal(proto_count_fields(buffer_view(&out), 2), 4);
    assert_slice_equal(get_entry(get_entry(buffer_view(&out), 2, "b#discarded"), 3, "i0"), "b");
    buffer_free(&out);
}

typedef struct {
    EventLoop *loop;
    StageTable stages;
    ControlStream *stream;
    VEC(Slice) requests, replies, samples, metrics, failures, problems;
} ControlFixture;

static ControlFixture fixture;

#define DEFINE_RECORDER(name, list)                                                                \
    static void name(void *, Slice message) {                                                      \
        VEC_PUSH(fixture.list, arena_copy(&arena, message));                                       \
    }
DEFINE_RECORDER(record_request, requests)
DEFINE_RECORDER(record_reply, replies)
DEFINE_RECORDER(record_samples, samples)
DEFINE_RECORDER(record_metric, metrics)

static void record_failure(void *, Slice text, Slice id) {
    VEC_PUSH(fixture.failures, arena_format(&arena, "%.*s: %.*s", SLICE_ARG(id), SLICE_ARG(text)));
}

static void record_problem(void *, const Error *problem) {
    VEC_PUSH(fixture.problems, arena_copy(&arena, make_slice(problem->message)));
}

// Starts the bundle "bundle" of the stage s2, which consumes `b` from the stage s1.
static void start_bundle(Micros hold_timeout) {
    fixture = (ControlFixture){.loop = loop_new()};
    stages_add_descriptor(&fixture.stages, make_descriptor("s1", "a", "b"));
    stages_add_descriptor(&fixture.stages, make_descriptor("s2", "b", "c"));
    ControlEvents events = {nullptr,       record_request, record_reply,  record_samples,
                            record_metric, record_failure, record_problem};
    fixture.stream = control_new(fixture.loop, &fixture.stages, hold_timeout, events);
    Slice request = MESSAGE(TEXT(1, "bundle"), FIELD(1001, TEXT(1, "s2")));
    control_handle_request(fixture.stream, request);
    assert_bytes_equal(VEC_LAST(fixture.requests), request);
}

static int free_fixture(void **) {
    control_free(fixture.stream);
    stages_free(&fixture.stages);
    loop_free(fixture.loop);
    VEC_FREE(fixture.requests);
    VEC_FREE(fixture.replies);
    VEC_FREE(fixture.samples);
    VEC_FREE(fixture.metrics);
    VEC_FREE(fixture.failures);
    VEC_FREE(fixture.problems);
    return 0;
}

// Answers the latest request that has the field `number`.
static void answer_request(uint32_t number, Slice fields) {
    size_t index = fixture.requests.count;
    while (index && !proto_get_bytes(fixture.requests.items[index - 1], number).data)
        index--;
    assert_int_not_equal(index, 0);
    Slice id = proto_get_bytes(fixture.requests.items[index - 1], 1);
    control_handle_reply(fixture.stream, MESSAGE(FIELD(1, id), fields));
}

static Slice make_count_info(const char *pcollection) {
    return MESSAGE(TEXT(1, "beam:metric:element_count:v1"),
                   ENTRY(4, "PCOLLECTION", make_slice(pcollection)));
}

TEST(withholds_a_failure_until_its_samples_arrive) {
    start_bundle(INT32_MAX);
    Slice reply = MESSAGE(TEXT(1, "bundle"), TEXT(2, "trace"));
    control_handle_reply(fixture.stream, reply);
    assert_int_equal(fixture.replies.count, 0);
    Slice healthy = FIELD(1, TEXT(1, "x")), failed = FIELD(1, TEXT(1, "y"), FIELD(3, TEXT(3, "e")));
    answer_request(1007, FIELD(1007, ENTRY(1, "b@s2", healthy, failed), ENTRY(1, "c@s2", healthy)));
    // s1 has already reported the healthy elements of `b`.
    assert_int_equal(fixture.samples.count, 1);
    assert_bytes_equal(fixture.samples.items[0],
                       MESSAGE(ENTRY(1, "b", failed), ENTRY(1, "c", healthy)));
    assert_int_equal(fixture.failures.count, 1);
    assert_slice_equal(fixture.failures.items[0], "bundle: trace");
    assert_int_equal(fixture.replies.count, 1);
    assert_bytes_equal(fixture.replies.items[0], reply);
}

TEST(resolves_short_ids_and_counts_a_pcollection_once) {
    start_bundle(INT32_MAX);
    answer_request(1001, FIELD(1001, ENTRY(5, "1", S("\7")), ENTRY(5, "2", S("\5"))));
    answer_request(1007, FIELD(1007, S("")));
    assert_int_equal(fixture.replies.count, 0);
    answer_request(1005, FIELD(1005, ENTRY(1, "1", make_count_info("b")),
                               ENTRY(1, "2", make_count_info("c"))));
    assert_int_equal(fixture.replies.count, 1);
    assert_int_equal(fixture.metrics.count, 1);
    assert_bytes_equal(fixture.metrics.items[0], MESSAGE(make_count_info("c"), TEXT(3, "\5")));
}

TEST(keeps_a_count_that_only_a_progress_reply_has) {
    start_bundle(INT32_MAX);
    control_handle_request(fixture.stream, MESSAGE(TEXT(1, "p"), FIELD(1002, TEXT(1, "bundle"))));
    answer_request(1002, FIELD(1002, FIELD(3, make_count_info("c@s2"), TEXT(3, "\4"))));
    assert_int_equal(fixture.replies.count, 1);
    answer_request(1001, FIELD(1001, S("")));
    answer_request(1007, FIELD(1007, S("")));
    assert_int_equal(fixture.metrics.count, 1);
    assert_bytes_equal(fixture.metrics.items[0], MESSAGE(make_count_info("c"), TEXT(3, "\4")));
}

TEST(releases_a_reply_when_sampling_fails) {
    start_bundle(INT32_MAX);
    answer_request(1001, FIELD(1001, S("")));
    answer_request(1007, TEXT(2, "CoderException\n\tat Coder.encode"));
    assert_int_equal(fixture.replies.count, 1);
    assert_int_equal(fixture.failures.count, 0);
    assert_int_equal(fixture.problems.count, 1);
    assert_true(slice_ends_with(fixture.problems.items[0], S(": CoderException")));
}

TEST(releases_a_reply_when_sampling_times_out) {
    start_bundle(0);
    answer_request(1001, FIELD(1001, S("")));
    while (!fixture.replies.count)
        loop_wait(fixture.loop, nullptr, 0, -1);
    assert_int_equal(fixture.problems.count, 1);
    // The runner never sees the late answer.
    answer_request(1007, FIELD(1007, S("")));
    assert_int_equal(fixture.replies.count, 1);
}

TEST(polls_a_running_bundle) {
    start_bundle(INT32_MAX);
    while (fixture.requests.count < 2)
        loop_wait(fixture.loop, nullptr, 0, -1);
    answer_request(1007, FIELD(1007, ENTRY(1, "c", FIELD(1, TEXT(1, "x")))));
    assert_int_equal(fixture.samples.count, 1);
    assert_int_equal(fixture.replies.count, 0);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edits_only_the_fields_at_the_path),
        cmocka_unit_test(gives_java_windowed_coders_except_for_side_inputs),
        cmocka_unit_test(gives_go_a_second_consumer_beside_a_sink),
        cmocka_unit_test_teardown(withholds_a_failure_until_its_samples_arrive, free_fixture),
        cmocka_unit_test_teardown(resolves_short_ids_and_counts_a_pcollection_once, free_fixture),
        cmocka_unit_test_teardown(keeps_a_count_that_only_a_progress_reply_has, free_fixture),
        cmocka_unit_test_teardown(releases_a_reply_when_sampling_fails, free_fixture),
        cmocka_unit_test_teardown(releases_a_reply_when_sampling_times_out, free_fixture),
        cmocka_unit_test_teardown(polls_a_running_bundle, free_fixture),
    };
    int failure_count = cmocka_run_group_tests(tests, nullptr, nullptr);
    arena_free(&arena);
    return failure_count;
}
