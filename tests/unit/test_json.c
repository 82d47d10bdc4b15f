#include "decode/value/json.h"
#include "tests/support/unit.h"

static Arena arena;
static ValueBuilder builder = {.arena = &arena};

static Value parse_text(const char *json, JsonDialect dialect) {
    Value value;
    Error error;
    builder_reset(&builder);
    if (!json_parse(make_slice(json), dialect, &builder, &value, &error))
        fail_msg("%s: %s", json, error.message);
    return value;
}

TEST(every_kind_of_value_comes_back_as_it_was_written) {
    static const char *const cases[] = {
        "[null,true,-9223372036854775808,123456789012345678901234567890,0.1,1e+22,\"é\"]",
        "[{\"$float\":\"nan\"},{\"$float\":\"-inf\"},{\"$bytes\":\"AP8=\"},{\"$text\":\"a, b\"}]",
        "{\"$type\":\"Decimal\",\"$text\":\"1.10\"}",
        "{\"$type\":\"Leg\",\"id\":1,\"next\":{\"$type\":\"Empty\"}}",
        "{\"$map\":[[1,2],[[3],{}]]}",
        "{\"$map\":[[\"$bytes\",\"not base64\"]]}",
        "{\"$type\":\"Odd\",\"$map\":[[\"$text\",1]]}",
        "{\"$ref\":1}",
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_json_equal(parse_text(cases[i], JSON_TAGGED), cases[i]);
    assert_int_equal(parse_text(cases[2], JSON_TAGGED).kind, VALUE_TYPED);
}

TEST(someone_elses_dollar_keys_are_no_tags) {
    assert_json_equal(parse_text("{\"$bytes\": NaN}", JSON_PLAIN),
                      "{\"$map\":[[\"$bytes\",{\"$float\":\"nan\"}]]}");
}

TEST(escapes_follow_rfc_8259) {
    Value text = parse_text("\"\\ud83d\\ude00\\/\\u00e9\\b\\\"\"", JSON_PLAIN);
    assert_slice_equal(value_get_chars(&text), "😀/é\b\"");
    assert_json_equal(value_make_string(S("12345678\"\\\n\x01\x7f\xe2\x80\xae")),
                      "\"12345678\\\"\\\\\\n\\u0001\\u007f\\u202e\"");
}

TEST(every_byte_is_escaped_alike_wherever_it_stands) {
    for (int byte = 0; byte < 128; byte++) {
        for (size_t offset = 0; offset < 20; offset++) {
            char text[21] = "abcdefghijklmnopqrst";
            text[offset] = (char)byte;
            Buffer json = {};
            json_write_string(&json, (Slice){text, 20});
            bool is_plain = byte >= ' ' && byte < 0x7f && byte != '"' && byte != '\\';
            assert_int_equal(json.size == 22, is_plain);
            Value again = parse_text(buffer_get_text(&json), JSON_PLAIN);
            assert_true(slice_equal(value_get_chars(&again), (Slice){text, 20}));
            buffer_free(&json);
        }
    }
}

TEST(text_that_is_not_utf8_loses_no_byte) {
    assert_json_equal(value_make_string(S("a\xff")), "{\"$bytes\":\"Yf8=\"}");
    assert_json_equal(value_make_text(S("a\xff")), "{\"$bytes\":\"Yf8=\"}");
}

TEST(malformed_json_is_refused) {
    static const char *const cases[] = {"",   "[1,]", "{\"a\"}", "01",        "1.",     "\"\\x\"",
                                        "[1", "1 2",  "\"\n\"",  "\"\\u12\"", "{1: 2}", "\"\\"};
    Value value;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_false(json_parse(make_slice(cases[i]), JSON_PLAIN, &builder, &value, nullptr));
}

TEST(nesting_past_the_limit_is_named) {
    char deep[100000];
    memset(deep, '[', sizeof deep);
    Value value;
    Error error;
    assert_false(json_parse((Slice){deep, sizeof deep}, JSON_TAGGED, &builder, &value, &error));
    assert_int_equal(error.kind, ERROR_LIMIT);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_value_comes_back_as_it_was_written),
        cmocka_unit_test(someone_elses_dollar_keys_are_no_tags),
        cmocka_unit_test(escapes_follow_rfc_8259),
        cmocka_unit_test(every_byte_is_escaped_alike_wherever_it_stands),
        cmocka_unit_test(text_that_is_not_utf8_loses_no_byte),
        cmocka_unit_test(malformed_json_is_refused),
        cmocka_unit_test(nesting_past_the_limit_is_named),
    };
    int failed = cmocka_run_group_tests(tests, nullptr, nullptr);
    builder_free(&builder);
    arena_free(&arena);
    return failed;
}
