// Texts here are as Go's fmt prints the values with %v.
#include "decode/repr/printed.h"
#include "tests/support/coders.h"

static Value read_printed(CoderFixture *bench, const char *spec, const char *text) {
    return printed_parse_value(SDK_GO, make_slice(text), fixture_parse_coder(bench, spec),
                               &bench->builder);
}

#define READS(spec, text, json) assert_json_equal(read_printed(bench, spec, text), json)
#define STAYS(spec, text) READS(spec, text, "{\"$text\":\"" text "\"}")

static Element unwrap_element(CoderFixture *bench, const char *text, const char *expected_value) {
    Element element;
    Slice value;
    assert_true(printed_parse_header(make_slice(text), &bench->arena, &element, &value));
    assert_int_equal(element.sdk, SDK_GO);
    assert_slice_equal(value, expected_value);
    return element;
}

CODER_TEST(the_header_is_read_from_the_right) {
    Element element = unwrap_element(
        bench,
        "a [@1:[[*]]:{late true true 0 0}] [@-5:[[-60000:0) [-30000:+inf)]:{late false true 3 1}]",
        "a [@1:[[*]]:{late true true 0 0}]");
    assert_true(element.time == -5000 && element.window_count == 2);
    assert_true(element.windows[0].start == -MICROS_PER_MINUTE);
    assert_true(element.windows[1].end == EVENT_TIME_MAX);
    assert_true(element.pane.timing == TIMING_LATE && !element.pane.first && element.pane.last);
    assert_true(element.pane.index == 3 && element.pane.on_time_index == 1);

    element = unwrap_element(bench, " [@glo:[[*]]:{0 true false 0 0}]\r\n", "");
    assert_true(element.time == EVENT_TIME_END_OF_GLOBAL_WINDOW);
    assert_true(element.pane.timing == TIMING_EARLY && element.pane.on_time_index == -1);
}

CODER_TEST(zero_values_are_no_header) {
    Element element = unwrap_element(bench, "KV<a,1> [@0:[]:{early false false 0 0}]", "KV<a,1>");
    assert_true(!element.has_header && element.time == TIME_UNKNOWN);
}

CODER_TEST(other_texts_are_not_go) {
    const Slice texts[] = {
        S("[{\"a\":{\"b\":1}}]"),
        S("a [@1:[[*]]:{soon true true 0 0}]"),
        S("a [@x:[[*]]:{late true true 0 0}]"),
        S("a [@1:[*]:{late true true 0 0}]"),
        S("\x80\0\0\0\0\0\0\0\0\0\0\1\x0f!x [@5:[[*]]:{late true true 0 0}]"),
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_false(printed_parse_header(texts[i], &bench->arena, &(Element){}, &(Slice){}));
}

CODER_TEST(tokens_count_only_in_their_own_spelling) {
    READS(nullptr, "[1 -2.5 1e+06 1e-05 0.30000000000000004 true <nil>]",
          "[1,-2.5,1000000.0,1e-05,0.30000000000000004,true,null]");
    static const char *const strings[] = {
        "007", "1.50", "1e6", "1e+05", "1234567.5", "0.00001", "0.10000000000000001", "True", "+1"};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        assert_int_equal(read_printed(bench, nullptr, strings[i]).kind, VALUE_STRING);
    STAYS(nullptr, "0xc000012345");
}

CODER_TEST(the_coder_overrules) {
    READS("kv(utf8,double)", "KV<12,230>", "[\"12\",230.0]");
    READS("kv(utf8,varint)", "KV<a,b,1>", "[\"a,b\",1]");
    READS("windowed(bytes,global)", "[104 105]", "{\"$bytes\":\"aGk=\"}");
    READS("utf8", "KV<a,b>", "\"KV<a,b>\"");
    READS("kv(varint,length_prefix(proto))", "KV<1,id:3  at:{x:1.5 s:\"a:{ \\\"\"} n:1 n:2>",
          "[1,{\"id\":3,\"at\":{\"x\":1.5,\"s\":\"a:{ \\\"\"},\"n\":[1,2]}]");
    READS("proto", "s:\"a\\x01\\u0080\"", "{\"s\":\"a\\u0001\\u0080\"}");
    STAYS("proto", "x:none");
    STAYS("bytes", "[104 256]");
}

CODER_TEST(two_readings_stay_text) {
    STAYS(nullptr, "KV<a,b,c>");
    STAYS(nullptr, "[New York]");
    STAYS(nullptr, "{Ashby 12}");
    STAYS("iterable(utf8)", "[1 2]");
    STAYS("row(a:utf8,b:utf8)", "{Mill Lane Ashby}");
    STAYS("row(a:utf8,n:varint,b:utf8)", "{x 1 2 y}");
    STAYS("row(l:iterable(iterable(varint)),s:utf8)", "{[[1] [2]] :[}");
    STAYS("row(name:utf8,n:varint)", "{Ashby false 7}"); // an unexported bool between them
    STAYS(nullptr, "map[a:see http://x]");
    STAYS(nullptr, "map[b:x a:y]");
}

CODER_TEST(the_coder_names_a_structs_fields) {
    READS("row(a:utf8,n:varint,b:utf8)", "&{Mill Lane 7 x y}",
          "{\"a\":\"Mill Lane\",\"n\":7,\"b\":\"x y\"}");
    READS("row(a:utf8,b:utf8)", "{ :-[}", "{\"a\":\"\",\"b\":\":-[\"}");
    READS("row(a:utf8,b:utf8)", "{{x: 1} b}", "{\"a\":\"{x: 1}\",\"b\":\"b\"}");
    READS("row(p:nullable(varint),q:nullable(utf8),every:varint)", "{0xc000012345 <nil> 15m0s}",
          "{\"p\":{\"$text\":\"0xc000012345\"},\"q\":null,\"every\":{\"$text\":\"15m0s\"}}");
    READS("row(at:go_time,s:utf8)", "{2026-03-04 16:45:00.5 +0530 IST m=+0.000012000 a b}",
          "{\"at\":{\"$type\":\"Time\",\"$text\":\"2026-03-04T16:45:00.5+05:30\"},\"s\":\"a b\"}");
    READS("row()", "{}", "{}");
}

CODER_TEST(containers_nest) {
    READS(nullptr, "KV<a,KV<[1 2],map[x:1 y:[3]]> [@0:[]:{early false false 0 0}]>",
          "[\"a\",[[1,2],{\"x\":1,\"y\":[3]}]]");
    READS(nullptr, "map[1:a 2:b]", "{\"$map\":[[1,\"a\"],[2,\"b\"]]}");
    READS(nullptr, "map[note:two words]", "{\"note\":\"two words\"}");
    READS("map(utf8,varint)", "map[Mill Lane:2 a:b:3]", "{\"Mill Lane\":2,\"a:b\":3}");
}

CODER_TEST(nesting_past_the_limit_is_not_followed) {
    Buffer text = {};
    buffer_repeat(&text, '[', 100000);
    buffer_repeat(&text, ']', 100000);
    assert_int_equal(read_printed(bench, nullptr, buffer_get_text(&text)).kind, VALUE_TEXT);
    buffer_free(&text);
}

int main() {
    const struct CMUnitTest tests[] = {
        coder_test(the_header_is_read_from_the_right),
        coder_test(zero_values_are_no_header),
        coder_test(other_texts_are_not_go),
        coder_test(tokens_count_only_in_their_own_spelling),
        coder_test(the_coder_overrules),
        coder_test(two_readings_stay_text),
        coder_test(the_coder_names_a_structs_fields),
        coder_test(containers_nest),
        coder_test(nesting_past_the_limit_is_not_followed),

    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
