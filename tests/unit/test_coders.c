// Bytes here follow beam_runner_api.proto's description of each coder, or come from the Python SDK.
#include "decode/coders/windows.h"
#include "tests/support/coders.h"

#define READS(spec, hex, json)                                                                     \
    assert_json_equal(fixture_read(bench, fixture_parse_coder(bench, spec), hex), json)
#define REFUSES(spec, hex, part)                                                                   \
    fixture_expect_error(bench, fixture_parse_coder(bench, spec), hex, part)

#define GLOBAL_HEADER "7fdf3b645a1cac09 00000001 0f"
#define INTERVAL_HEADER "8000018e13de6688 00000001 8000018e13deeac0 e0d403 1100"

CODER_TEST(scalars) {
    READS("varint", "ffffffffffffffffff01", "-1");
    READS("varint32", "ffffffff0f", "-1");
    READS("uvarint", "ffffffffffffffffff01", "18446744073709551615");
    READS("int16", "fffe", "-2");
    READS("float", "3dcccccd", "0.1");
    READS("double", "fff0000000000000", "{\"$float\":\"-inf\"}");
    READS("utf8", "01ff", "{\"$bytes\":\"/w==\"}");
    READS("bigint", "09 ff0000000000000000", "-18446744073709551616");
    READS("go_int", "01 05", "-3");
    READS("json", "07 7b2261223a317d", "{\"a\":1}");
}

CODER_TEST(decimals_are_spelled_as_java_does) {
    static const char *const cases[][2] = {
        {"02 01 6e", "1.10"},
        {"00 01 85", "-123"},
        {"05 01 7b", "0.00123"},
        {"0a 01 7b", "1.23E-8"},
        {"ffffffff0f 01 7b", "1.23E+3"},
        {"06 01 01", "0.000001"},
        {"07 01 00", "0E-7"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Value value = fixture_read(bench, &decimal_coder, cases[i][0]);
        assert_slice_equal(value_get_chars(&value), cases[i][1]);
    }
}

CODER_TEST(containers) {
    READS("kv(utf8,nullable(varint))", "0161 00", "[\"a\",null]");
    READS("iterable(bool)", "ffffffff 02 0100 01 01 00", "[true,false,true]");
    READS("iterable(varint)", "ffffffff 01 07 ffffffffffffffffff01 0174",
          "[7,{\"$type\":\"MoreInRunnerState\",\"token\":{\"$bytes\":\"dA==\"}}]");
    READS("map(varint,utf8)", "00000001 05 0161", "{\"$map\":[[5,\"a\"]]}");
    READS("length_prefix(kv(utf8,utf8))", "04 0161 6263", "[\"a\",\"bc\"]");
    READS("row(id: varint, note: nullable(utf8))", "02 0102 07", "{\"id\":7,\"note\":null}");
    READS("row(id: varint, added: nullable(utf8))", "01 00 07", "{\"id\":7,\"added\":null}");
}

CODER_TEST(damage_is_named_and_placed) {
    REFUSES("kv(varint,utf8)", "01 05 6162", "byte 2: a length of 5 bytes exceeds the 2 remaining");
    REFUSES("varint", "01 02", "1 byte is left over");
    REFUSES("varint", "ffffffffffffffffffff01", "longer than 10 bytes");
    REFUSES("bool", "02", "0 or 1, not 2");
    REFUSES("iterable(bool)", "fffffffe", "negative");
    REFUSES("row(a: row(b: double))", "0100 0100 00", "field a: field b: the bytes end");
    REFUSES("row(a: bool)", "0200 0101", "2 fields, but its schema has 1");
    REFUSES("windowed(bool,global)", "0000000000000000 00000001 0f 01", "outside Beam's range");
    REFUSES("windowed(bool,global)", "8000000000000000 7fffffff 0f 01", "windows do not fit");
    REFUSES("windowed(bool,global)", "8000000000000000 00000001 3f 01", "is not a valid pane tag");
}

CODER_TEST(limits_are_refused) {
    REFUSES("iterable(length_prefix(bool))", "7fffffff", "the bytes end");
    REFUSES("iterable(global)", "7fffffff", "limit of 4,194,304 values");
    Value value;
    Slice huge = {arena_zalloc(&bench->arena, LIMIT_BIG_INTEGER_BYTES + 1, 1),
                  LIMIT_BIG_INTEGER_BYTES + 1};
    assert_false(value_decode_twos_complement(&bench->builder, huge, &value));
}

static Element read_element(CoderFixture *bench, const Coder *coder, const char *hex) {
    Element element;
    if (!coder_read_element(coder, ALL_PREFIXES, fixture_parse_hex(bench, hex), &bench->builder,
                            &element, &bench->error))
        fail_msg("%s: %s", hex, bench->error.message);
    return element;
}

CODER_TEST(a_header_is_found_with_any_coder_or_none) {
    static const char *const specs[] = {"windowed(bytes,interval)", "bytes", "unknown", nullptr};
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        Element element =
            read_element(bench, fixture_parse_coder(bench, specs[i]), INTERVAL_HEADER "02610a");
        assert_json_equal(element.value, i < 2 ? "{\"$bytes\":\"YQo=\"}" : "{\"$bytes\":\"AmEK\"}");
        element.value = value_make_null();
        assert_json_equal(
            make_windowed_value(&bench->builder, &element),
            "{\"value\":null,\"event_time\":\"2024-03-06T13:05:26.152Z\",\"event_time_limit\":null,"
            "\"windows\":[{\"type\":\"interval\",\"start\":\"2024-03-06T13:05:00.000Z\","
            "\"end\":\"2024-03-06T13:06:00.000Z\"}],\"pane\":{\"first\":true,\"last\":false,"
            "\"timing\":\"EARLY\",\"index\":0,\"on_time_index\":-1}}");
    }
    assert_true(read_element(bench, nullptr, GLOBAL_HEADER "01").time == EVENT_TIME_MIN);
}

CODER_TEST(a_header_may_be_missing) {
    Element element =
        read_element(bench, fixture_parse_coder(bench, "windowed(utf8,global)"), "026869");
    assert_false(element.has_header);
    assert_json_equal(element.value, "\"hi\"");
    assert_false(read_element(bench, nullptr, "026869").has_header);
}

CODER_TEST(a_damaged_value_keeps_its_header) {
    Element element;
    assert_false(coder_read_element(fixture_parse_coder(bench, "windowed(utf8,global)"),
                                    ALL_PREFIXES, fixture_parse_hex(bench, GLOBAL_HEADER "0568"),
                                    &bench->builder, &element, &bench->error));
    assert_true(element.has_header);
    assert_string_equal(bench->error.message,
                        "byte 14: a length of 5 bytes exceeds the 1 remaining");
}

CODER_TEST(pane_metadata_is_skipped) {
    Element element = read_element(bench, fixture_parse_coder(bench, "windowed(varint,global)"),
                                   "8000000000000000 00000001 aa 05 02 020801 07");
    assert_int_equal(element.pane.timing, TIMING_LATE);
    assert_int_equal(element.pane.index, 5);
    assert_int_equal(element.pane.on_time_index, 2);
    assert_json_equal(element.value, "7");
}

CODER_TEST(custom_windows) {
    Element element =
        read_element(bench, fixture_parse_coder(bench, "windowed(bool,custom_window(utf8))"),
                     "8000000000000000 00000001 80000000000003e7 0177 0f 01");
    assert_int_equal(element.windows[0].kind, WINDOW_CUSTOM);
    assert_int_equal(element.windows[0].end, MICROS_PER_SECOND);
    assert_json_equal(element.windows[0].custom, "\"w\"");
}

CODER_TEST(unknown_parts_stay_bytes) {
    READS("kv(utf8,unknown)", "0161 ff", "[\"a\",{\"$bytes\":\"/w==\"}]");
    READS("kv(length_prefix(unknown),varint)", "01ff 07", "[{\"$bytes\":\"/w==\"},7]");
    Element element =
        read_element(bench, fixture_parse_coder(bench, "windowed(kv(unknown,varint),global)"),
                     GLOBAL_HEADER "ff07");
    assert_true(element.has_header);
    assert_json_equal(element.value, "{\"$bytes\":\"/wc=\"}");
}

#define CODER(id, urn, ...)                                                                        \
    FIELD(4, FIELD(1, S(id)), FIELD(2, FIELD(1, FIELD(1, S(urn))), __VA_ARGS__))

CODER_TEST(pipeline_coders_may_be_missing_circular_or_prefixed) {
    CoderTable *table = coder_table_new(
        JOIN(CODER("int", "beam:coder:varint:v1", S("")), CODER("own", "example:own", S("")),
             CODER("pair", "beam:coder:kv:v1", FIELD(2, S("own")), FIELD(2, S("int"))),
             CODER("half", "beam:coder:kv:v1", FIELD(2, S("int"))),
             CODER("loop", "beam:coder:iterable:v1", FIELD(2, S("loop")))),
        nullptr, &bench->arena);
    assert_int_equal(coder_table_get(table, S("absent"))->kind, CODER_UNKNOWN);
    assert_int_equal(coder_table_get(table, S("half"))->kind, CODER_UNKNOWN);
    assert_int_equal(coder_table_get(table, S("loop"))->components[0]->kind, CODER_UNKNOWN);
    const Coder *pair = coder_table_get(table, S("pair"));
    coder_table_free(table);
    assert_json_equal(read_element(bench, pair, GLOBAL_HEADER "01ff 07").value,
                      "[{\"$bytes\":\"/w==\"},7]");
}

CODER_TEST(specs_take_any_case_and_spacing) {
    READS(" KV( Utf8 ,\r\n varint() ) ", "0161 01", "[\"a\",1]");
}

CODER_TEST(errors_in_specs_name_the_cause_and_offset) {
    static const char *const cases[][2] = {
        {"", "expected the name of a coder at the end"},
        {"kv(utf8,varnit)", "no coder is named \"varnit\""},
        {"kv(utf8)", "kv takes 2 coders, not 1"},
        {"kv(utf8 varint)", "expected \",\" or \")\" at character 9"},
        {"iterable(utf8", "expected \",\" or \")\" at the end"},
        {"utf8)", "expected the end of the SPEC at character 5"},
        {"row(utf8)", "name:coder"},
        {"proto(shop.Order)", "the protobuf message name shop.Order is unknown"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(
            coder_parse_spec(make_slice(cases[i][0]), nullptr, &bench->arena, &bench->error));
        assert_int_equal(bench->error.kind, ERROR_USAGE);
        if (!strstr(bench->error.message, cases[i][1]))
            fail_msg("\"%s\" lacks \"%s\"", bench->error.message, cases[i][1]);
    }
    Slice deep = S("");
    for (int i = 0; i <= LIMIT_NESTING; i++)
        deep = JOIN(deep, S("nullable("));
    assert_null(coder_parse_spec(deep, nullptr, &bench->arena, &bench->error));
    assert_non_null(strstr(bench->error.message, "nested deeper"));
}

CODER_TEST(protobuf_without_a_schema) {
    READS("proto", "0e 089601 12026869 1a03089601 0802",
          "{\"1\":[150,2],\"2\":\"hi\",\"3\":{\"1\":150}}");
    READS("proto", "08 0d0000c03f 1201ff",
          "{\"1\":{\"$type\":\"fixed32\",\"$text\":\"1069547520 or "
          "1.5\"},\"2\":{\"$bytes\":\"/w==\"}}");
    READS("proto", "0a 0b 1001 1b08031c 0c 2002", "{\"1\":{\"2\":1,\"3\":{\"1\":3}},\"4\":2}");
    REFUSES("proto", "04 0b 1001 14", "protobuf message is truncated");
    REFUSES("proto", "03 120568", "protobuf message is truncated");
}

int main() {
    const struct CMUnitTest tests[] = {
        coder_test(scalars),
        coder_test(decimals_are_spelled_as_java_does),
        coder_test(containers),
        coder_test(damage_is_named_and_placed),
        coder_test(limits_are_refused),
        coder_test(a_header_is_found_with_any_coder_or_none),
        coder_test(a_header_may_be_missing),
        coder_test(a_damaged_value_keeps_its_header),
        coder_test(pane_metadata_is_skipped),
        coder_test(custom_windows),
        coder_test(unknown_parts_stay_bytes),
        coder_test(pipeline_coders_may_be_missing_circular_or_prefixed),
        coder_test(specs_take_any_case_and_spacing),
        coder_test(errors_in_specs_name_the_cause_and_offset),
        coder_test(protobuf_without_a_schema),

    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
