// What the recorded random values do not reach: cycles, damage, and input made to explode.
// Hexadecimal streams are the JDK's and Avro's own output.
#include "decode/coders/java/avro.h"
#include "tests/support/unit.h"

#define SELF_LOOP                                                                                  \
    "aced00057372000654244e6f6465d2aac35694c2951d0200024c00046e616d657400124c6a6176612f6c616e672f" \
    "537472696e673b4c00046e6578747400084c54244e6f64653b78707400016171007e0003"
#define AVRO_LONGS "avro({\"type\":\"array\",\"items\":\"long\"})"

typedef struct {
    Arena arena;
    ValueBuilder builder;
    Element element;
    Error error;
} JavaCoderFixture;

static int set_up(void **state) {
    JavaCoderFixture *reading = NEW(JavaCoderFixture);
    reading->builder.arena = &reading->arena;
    *state = reading;
    return 0;
}

static int tear_down(void **state) {
    JavaCoderFixture *reading = *state;
    builder_free(&reading->builder);
    arena_free(&reading->arena);
    free(reading);
    return 0;
}

static bool read_bytes(JavaCoderFixture *reading, const char *spec, Slice bytes) {
    const Coder *coder = coder_parse_spec(make_slice(spec), nullptr, &reading->arena, nullptr);
    assert_non_null(coder);
    builder_reset(&reading->builder);
    return coder_read_exactly(coder, bytes, true, &reading->builder, &reading->element,
                              &reading->error);
}

static Value read_hex(JavaCoderFixture *reading, const char *spec, const char *hex) {
    assert_true(read_bytes(reading, spec, parse_hex_bytes(&reading->arena, hex)));
    return reading->element.value;
}

TEST(a_cycle_is_marked) {
    assert_json_equal(read_hex(*state, "serializable", SELF_LOOP),
                      "{\"$type\":\"Node\",\"name\":\"a\","
                      "\"next\":{\"$type\":\"Node\",\"$text\":\"(cycle)\"}}");
}

TEST(what_write_object_adds_is_kept) {
    assert_json_equal(read_hex(*state, "serializable",
                               "aced0005737200085424437573746f6d0a8f57020d5d2e2e0300014900046b6570"
                               "74787000000001770201027400017878"),
                      "{\"$type\":\"Custom\",\"kept\":1,\"Custom\":[{\"$bytes\":\"AQI=\"},\"x\"]}");
}

TEST(a_sql_timestamp_keeps_its_microseconds) {
    assert_json_equal(
        read_hex(*state, "serializable",
                 "aced0005737200126a6176612e73716c2e54696d657374616d702618d5c80153bf65020001490005"
                 "6e616e6f737872000e6a6176612e7574696c2e44617465686a81014b597419030000787077080000"
                 "019cadd8f1d0781dcd68e8"),
        "{\"$type\":\"Timestamp\",\"$text\":\"2026-03-02T09:20:02.500001Z\"}");
}

TEST(a_cut_stream_is_damaged) {
    JavaCoderFixture *reading = *state;
    for (Slice bytes = parse_hex_bytes(&reading->arena, SELF_LOOP); bytes.size-- > 0;) {
        assert_false(read_bytes(reading, "serializable", bytes));
        assert_int_equal(reading->error.kind, ERROR_CORRUPT);
    }
}

static void append_reference(Buffer *out, unsigned handle) {
    buffer_append(out, S("\x71\x00\x7e"));
    buffer_push(out, (char)(handle >> 8));
    buffer_push(out, (char)handle);
}

// An Object[] of arrays, each of which holds the one before it `copies` times.
static bool read_chain(JavaCoderFixture *reading, unsigned length, unsigned copies) {
    Buffer out = {};
    buffer_append(&out, S("\xac\xed\x00\x05\x75\x72\x00\x13[Ljava.lang.Object;"
                          "\x90\xce\x58\x9f\x10\x73\x29\x6c\x02\x00\x00\x78\x70\x00\x00\x00"));
    buffer_push(&out, (char)length);
    for (unsigned i = 0; i < length; i++) {
        buffer_push(&out, 0x75);
        append_reference(&out, 0);
        buffer_repeat(&out, 0, 3);
        buffer_push(&out, (char)(i ? copies : 0));
        for (unsigned copy = 0; i > 0 && copy < copies; copy++)
            append_reference(&out, i + 1);
    }
    bool read = read_bytes(reading, "serializable", arena_copy(&reading->arena, buffer_view(&out)));
    buffer_free(&out);
    return read;
}

TEST(references_count_against_the_limits) {
    JavaCoderFixture *reading = *state;
    assert_true(read_chain(reading, 3, 2));
    assert_json_equal(reading->element.value, "[[],[[],[]],[[[],[]],[[],[]]]]");
    assert_false(read_chain(reading, 60, 2));
    assert_non_null(strstr(reading->builder.limit_error, "values"));
    assert_true(read_chain(reading, LIMIT_NESTING - 1, 1));
    assert_false(read_chain(reading, LIMIT_NESTING, 1));
    assert_non_null(strstr(reading->builder.limit_error, "nested"));
}

TEST(avro_blocks_with_and_without_sizes) {
    assert_json_equal(read_hex(*state, AVRO_LONGS, "0306068b0100"), "[3,-70]");
    assert_json_equal(read_hex(*state, AVRO_LONGS, "04063600"), "[3,27]");
}

TEST(avro_that_takes_no_bytes_is_limited) {
    JavaCoderFixture *reading = *state;
    assert_false(read_bytes(reading, "avro({\"type\":\"array\",\"items\":\"null\"})",
                            S("\xfe\xff\xff\xff\xff\xff\xff\xff\x7f\x00")));
    assert_non_null(reading->builder.limit_error);
    assert_false(read_bytes(reading,
                            "avro({\"type\":\"record\",\"name\":\"A\","
                            "\"fields\":[{\"name\":\"a\",\"type\":\"A\"}]})",
                            S("")));
    assert_non_null(reading->builder.limit_error);
}

TEST(a_bad_avro_schema_says_why) {
    JavaCoderFixture *reading = *state;
    assert_null(coder_parse_spec(S("avro([\"null\",\"Missing\"])"), nullptr, &reading->arena,
                                 &reading->error));
    assert_non_null(strstr(reading->error.message, "uses the undefined type"));
}

TEST(a_class_shows_avros_logical_types) {
    JavaCoderFixture *reading = *state;
    const Coder *coder = coder_new_avro(
        &reading->arena,
        S("{\"type\":\"record\",\"name\":\"a.Sale\",\"fields\":["
          "{\"name\":\"at\",\"type\":{\"type\":\"long\",\"logicalType\":\"timestamp-millis\"}},"
          "{\"name\":\"on\",\"type\":{\"type\":\"int\",\"logicalType\":\"date\"}},"
          "{\"name\":\"net\",\"type\":{\"type\":\"bytes\",\"logicalType\":\"decimal\","
          "\"precision\":4,\"scale\":2}}]}"),
        AVRO_AS_CLASS, nullptr);
    assert_true(coder_read_exactly(coder, S("\x02\x01\x02\x92"), true, &reading->builder,
                                   &reading->element, nullptr));
    assert_json_equal(reading->element.value,
                      "{\"$type\":\"Sale\","
                      "\"at\":{\"$type\":\"Timestamp\",\"$text\":\"1970-01-01T00:00:00.001Z\"},"
                      "\"on\":{\"$type\":\"date\",\"$text\":\"1969-12-31\"},"
                      "\"net\":{\"$type\":\"Decimal\",\"$text\":\"-1.10\"}}");
}

TEST(a_damaged_description_makes_no_coder) {
    JavaCoderFixture *reading = *state;
    const CoderType *type = coder_type_find_by_urn(S("beam:coders:javasdk:0.1"));
    CoderRequest request = {.payload =
                                S("\x82SNAPPY\0\0\0\0\1\0\0\0\1\0\0\0\5\xff\xff\xff\xff\x0f"),
                            .arena = &reading->arena};
    assert_null(coder_type_instantiate(type, &request));
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_cycle_is_marked, set_up, tear_down),
        cmocka_unit_test_setup_teardown(what_write_object_adds_is_kept, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_sql_timestamp_keeps_its_microseconds, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_cut_stream_is_damaged, set_up, tear_down),
        cmocka_unit_test_setup_teardown(references_count_against_the_limits, set_up, tear_down),
        cmocka_unit_test_setup_teardown(avro_blocks_with_and_without_sizes, set_up, tear_down),
        cmocka_unit_test_setup_teardown(avro_that_takes_no_bytes_is_limited, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_bad_avro_schema_says_why, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_class_shows_avros_logical_types, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_damaged_description_makes_no_coder, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
