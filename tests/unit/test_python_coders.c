// Bytes are as Python 3.11 and Beam wrote them, unless a test builds its own.
#include "decode/coders/python/coders.h"
#include "tests/support/unit.h"

static Arena arena;
static ValueBuilder builder = {.arena = &arena};
static Error error;

static bool read_all(const Coder *coder, Slice bytes, Value *value) {
    builder_reset(&builder);
    CoderInput input = {.rest = bytes, .builder = &builder, .error = &error};
    return coder_read(coder, &input, false, value) && coder_expect_end(&input);
}

static const Coder *parse_named_coder(const char *spec) {
    return coder_parse_spec(make_slice(spec), nullptr, &arena, nullptr);
}

static void check_coder(const Coder *coder, Slice bytes, const char *json) {
    Value value;
    if (!read_all(coder, bytes, &value))
        fail_msg("%s", error.message);
    assert_json_equal(value, json);
}

// A tuple's last string runs to the end, so only other coders can tell that they were cut.
static void check_decoding(const char *spec, const char *hex, const char *json) {
    Slice bytes = parse_hex_bytes(&arena, hex);
    check_coder(parse_named_coder(spec), bytes, json);
    Value value;
    for (size_t size = 0; size < bytes.size && !strchr(spec, '('); size++)
        assert_false(read_all(parse_named_coder(spec), slice_limit(bytes, size), &value));
}

static void check_described(const char *description, const char *hex, const char *json) {
    size_t size = strlen(description);
    Slice payload =
        arena_format(&arena, "\n%c%c%s", (int)(size | 0x80), (int)(size >> 7), description);
    const Coder *coder = coder_new_from_pickle(&(CoderRequest){payload, .arena = &arena});
    check_coder(coder, parse_hex_bytes(&arena, hex), json);
}

TEST(primitives) {
    check_decoding(
        "fast_primitives",
        "0702040161050400090101ffffffffffffffffff01023fe0000000000000040162060203017808010102",
        "{\"a\":[null,true,-1,0.5],\"b\":[{\"$bytes\":\"eA==\"},[2]]}");
    check_decoding("fast_primitives", "ff8005950c000000000000008a090000000000000000c02e",
                   "-1180591620717411303424");
    check_decoding(
        "tuple(varint,pane,utf8)", "012a03017a",
        "[1,{\"first\":false,\"last\":true,\"timing\":\"LATE\",\"index\":3,\"on_time_index\":1},"
        "\"z\"]");
}

TEST(deterministic_keys) {
    check_decoding(
        "deterministic_primitives",
        "0603ffff178005950c000000000000008a090000000000000000402e6ac78c2d6cffffffffffffffffff0105"
        "00",
        "[1180591620717411303424,{\"$type\":\"date\",\"$text\":\"2024-01-02\"},{\"$type\":"
        "\"timedelta\",\"$text\":\"-1 day, 0:00:05\"}]");
    check_decoding(
        "deterministic_primitives",
        "6660516c706f4f54464257535a54575142377a67594141416e7a3445344145414141415541414147484d4145"
        "4145446741674144464d6d4a6b4752673141414d314871556941515573644c7338324a4f67764a7669376b69"
        "6e4368494144336e41770000000201010102",
        "{\"$type\":\"Point\",\"$args\":[1,2]}");
}

TEST(each_protocol) {
    check_decoding(
        "pickle",
        "80025d710028635f636f646563730a656e636f64650a71015802000000c3bf710258060000006c6174696e31"
        "7103867104527105635f5f6275696c74696e5f5f0a7365740a71065d71074b0161857108527109652e",
        "[{\"$bytes\":\"/w==\"},[1]]");
    check_decoding(
        "pickle",
        "80035d7100284301ff7101636275696c74696e730a7365740a71025d71034b0161857104527105652e",
        "[{\"$bytes\":\"/w==\"},[1]]");
    check_decoding("pickle", "8004950f000000000000005d94284301ff948f94284b0190652e",
                   "[{\"$bytes\":\"/w==\"},[1]]");
    check_decoding("pickle", "8005950f000000000000005d94284301ff948f94284b0190652e",
                   "[{\"$bytes\":\"/w==\"},[1]]");
}

TEST(library_classes) {
    check_decoding(
        "pickle",
        "80059522000000000000008c07646563696d616c948c07446563696d616c9493948c04312e31309485945294"
        "2e",
        "{\"$type\":\"Decimal\",\"$text\":\"1.10\"}");
    check_decoding(
        "pickle",
        "8005955d000000000000008c086461746574696d65948c086461746574696d65949394430a07e40101020300"
        "0000009468008c0874696d657a6f6e6594939468008c0974696d6564656c74619493944affffffff4a300b01"
        "004b008794529485945294869452942e",
        "{\"$type\":\"datetime\",\"$text\":\"2020-01-01T02:03:00-05:00\"}");
    check_decoding(
        "pickle",
        "80059531000000000000008c0475756964948c04555549449493942981947d948c03696e74948a1105000000"
        "0000000000000000000000800073622e",
        "{\"$type\":\"UUID\",\"$text\":\"80000000-0000-0000-0000-000000000005\"}");
    check_decoding(
        "pickle",
        "80059523000000000000008c0b636f6c6c656374696f6e73948c056465717565949394294b03869452944b01"
        "612e",
        "[1]");
    check_decoding(
        "pickle",
        "80059567000000000000008c1b6170616368655f6265616d2e7574696c732e74696d657374616d70948c0954"
        "696d657374616d709493942981947d94288c0a5f707265636973696f6e944b068c085f7365636f6e6473944a"
        "feffffff8c0b5f7375627365636f6e6473944a20a1070075622e",
        "{\"$type\":\"Timestamp\",\"$text\":\"1969-12-31T23:59:58.500Z\"}");
    check_decoding(
        "pickle",
        "80059530000000000000008c126170616368655f6265616d2e7076616c7565948c095f6d616b655f526f7794"
        "93948c0161944b018694859452942e",
        "{\"a\":1}");
}

TEST(users_classes) {
    // A pydantic model.
    check_decoding(
        "pickle",
        "8005957c000000000000008c085f5f6d61696e5f5f948c014d9493942981947d94288c085f5f646963745f5f"
        "947d948c0161944b01738c125f5f707964616e7469635f65787472615f5f944e8c175f5f707964616e746963"
        "5f6669656c64735f7365745f5f948f94286807908c145f5f707964616e7469635f707269766174655f5f944e"
        "75622e",
        "{\"$type\":\"M\",\"a\":1}");
    check_decoding(
        "pickle",
        "80059520000000000000008c0473686f70948c03426f789493942981944e7d948c0177944b01738694622e",
        "{\"$type\":\"Box\",\"w\":1}");
    check_decoding("pickle",
                   "80059518000000000000008c0473686f70948c05436f6c6f729493944b01859452942e",
                   "{\"$type\":\"Color\",\"$args\":[1]}");
    check_decoding(
        "pickle",
        "8005952b000000000000008c0473686f70948c04546167739493942981948c0161944b01737d948c056f776e"
        "6572948c01789473622e",
        "{\"$type\":\"Tags\",\"owner\":\"x\",\"$items\":{\"a\":1}}");
}

TEST(numpy) {
    check_decoding(
        "pickle",
        "8005957a000000000000008c136e756d70792e5f636f72652e6e756d65726963948c0b5f66726f6d6275666665"
        "7294939428960400000000000000010203fc948c056e756d7079948c0564747970659493948c02693194898887"
        "945294284b038c017c944e4e4e4affffffff4affffffff4b007494624b024b0286948c014694749452942e",
        "[[1,3],[2,-4]]");
    check_decoding(
        "pickle",
        "80059566000000000000008c166e756d70792e5f636f72652e6d756c74696172726179948c067363616c6172"
        "9493948c056e756d7079948c0564747970659493948c02663494898887945294284b038c013c944e4e4e4aff"
        "ffffff4affffffff4b007494624304cdcccc3d94869452942e",
        "0.1");
}

TEST(calls_are_data) {
    check_decoding(
        "pickle",
        "8005951f000000000000008c05706f736978948c0673797374656d9493948c047472756594859452942e",
        "{\"$type\":\"system\",\"$args\":[\"true\"]}");
}

TEST(cycles_end) {
    check_decoding("pickle", "80059509000000000000005d94284b016800652e",
                   "[1,{\"$text\":\"[...]\"}]");
    check_decoding("pickle", "8005950b000000000000005d9468008594613068012e",
                   "[[{\"$text\":\"...\"}]]");
}

TEST(descriptions) {
    // AvroGenericCoder within a list, as dill describes it in Beam 2.60.
    check_described("ListCoder$eNprYJm6mgECeiQTCxKTM1Ljk1ITc/WS81NSi4qh1JQeTp/M4hJnEGfK5CmajVNqp/"
                    "Rwx6fmpObGg1VMyWDoEXAsK8p3T81LLcpMRlXJVgw0NjdxSo9jtVJJZUGqkpVSUWpyflGKko5SXmIu"
                    "iB8EZKZlpuakFCtZRVfDRPOAolANmXklSrWxtVOKk4qT9ABsxkEK",
                    "000000010102", "[{\"n\":1}]");
    check_described("MapCoder$eNprYJ16ngECeiQTCxKTM1Ljk1ITc/WS81NSi4qh1JQeDt/"
                    "EAmcQe8rkKZqNU2qnaPRwxWenVsaDFUzJYOjhCS4pCi1Js0BRldTDE1+"
                    "WmFOailDH61eak5OYlJOKojCDCygl7JZYXBJQlJmbWZJZllqMoqCHPz4tMScnKTE5G2EWd0BmcjaaS"
                    "UnFQFiapAcA+kBUyw==",
                    "000000020161010101016200", "{\"a\":1,\"b\":null}");
    // A class of the user's own, though named as one of Beam's.
    check_described(
        "ListCoder$eNprYJ0axQABPZKJBYnJGanxSamJuXrJ+"
        "SmpRcVQakoPp09mcYkziDNl8hTNxim1U3q441NzUnPjwSqm9LAUZ+QXTOnh8E0sQFGWVJykBwDxCCYN",
        "00000001026869", "[{\"$bytes\":\"aGk=\"}]");
}

static void check_refused(Buffer *pickle, const char *limit) {
    Value value;
    buffer_push(pickle, '.');
    assert_false(read_all(parse_named_coder("pickle"), buffer_view(pickle), &value));
    assert_non_null(builder.limit_error);
    assert_non_null(strstr(builder.limit_error, limit));
    buffer_free(pickle);
}

// Each round makes a tuple of the last one, `copies` times.
static void append_rounds(Buffer *pickle, unsigned rounds, unsigned copies) {
    for (unsigned round = 0; round < rounds; round++) {
        buffer_append(pickle, S("\x94("));
        for (unsigned copy = 0; copy < copies; copy++)
            buffer_format(pickle, "h%c", round);
        buffer_push(pickle, 't');
    }
}

TEST(shared_references_count_in_full) {
    Buffer pickle = {};
    buffer_append(&pickle, S("\x80\x05N"));
    append_rounds(&pickle, 60, 2);
    check_refused(&pickle, "4,194,304");

    buffer_append(&pickle, S("\x80\x05X\0\0\x10\0"));
    buffer_repeat(&pickle, 'a', MIB);
    append_rounds(&pickle, 2, 10);
    check_refused(&pickle, "64 MiB");
}

TEST(nesting_is_limited) {
    Buffer pickle = {};
    buffer_append(&pickle, S("\x80\x05N"));
    buffer_repeat(&pickle, '\x85', 100000);
    check_refused(&pickle, "200");

    // Two lists that are shallow enough, the second around a reference to the first.
    buffer_append(&pickle, S("\x80\x05N"));
    buffer_repeat(&pickle, '\x85', 150);
    buffer_append(&pickle, S("\x94h\0"));
    buffer_repeat(&pickle, '\x85', 150);
    buffer_push(&pickle, '\x86');
    check_refused(&pickle, "200");
}

TEST(errors_name_the_cause) {
    Value value;
    assert_false(read_all(parse_named_coder("pickle"), S("\x80\x05h\x07."), &value));
    assert_string_equal(error.message, "cannot read a pickle's opcode 0x68 at its byte 2");
    assert_false(read_all(parse_named_coder("fast_primitives"), S("\x05\x7f\x00"), &value));
    assert_string_equal(error.message, "127 items do not fit in 1 bytes");
    assert_false(read_all(parse_named_coder("fast_primitives"), S("\x20"), &value));
    assert_string_equal(error.message, "0x20 is not a type of FastPrimitivesCoder");
}

static int free_fixture(void **) {
    builder_free(&builder);
    arena_free(&arena);
    return 0;
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(primitives),         cmocka_unit_test(deterministic_keys),
        cmocka_unit_test(each_protocol),      cmocka_unit_test(library_classes),
        cmocka_unit_test(users_classes),      cmocka_unit_test(numpy),
        cmocka_unit_test(calls_are_data),     cmocka_unit_test(cycles_end),
        cmocka_unit_test(descriptions),       cmocka_unit_test(shared_references_count_in_full),
        cmocka_unit_test(nesting_is_limited), cmocka_unit_test(errors_name_the_cause),
    };
    return cmocka_run_group_tests(tests, nullptr, free_fixture);
}
