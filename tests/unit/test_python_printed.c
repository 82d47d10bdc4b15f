// Texts are as Python 3.11, numpy 2 and Beam print them, unless a test is about other text.
#include "decode/coders/coder.h"
#include "decode/repr/printed.h"
#include "tests/support/unit.h"

#define NO_FIRING                                                                                  \
    "PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0)"

static Arena arena;
static ValueBuilder builder = {.arena = &arena};

typedef struct {
    const char *text, *json;
} PythonReprCase;

static Value read_repr(Slice text, const Coder *coder) {
    builder_reset(&builder);
    Value value = printed_parse_value(SDK_PYTHON, text, coder, &builder);
    assert_true(builder.limit_error || builder_get_mark(&builder) == 0);
    return value;
}

// A case without JSON must stay text as a whole.
static void check_cases(const PythonReprCase *cases) {
    for (; cases->text; cases++) {
        Value value = read_repr(make_slice(cases->text), nullptr);
        if (cases->json) {
            assert_json_equal(value, cases->json);
        } else {
            assert_slice_equal(value.kind == VALUE_TEXT ? value_get_chars(&value) : S("split"),
                               cases->text);
        }
    }
}

#define CHECK_CASES(...) check_cases((const PythonReprCase[]){__VA_ARGS__, {nullptr, nullptr}})

static Element unwrap_element(const char *text, const char *expected_value) {
    Element element;
    Slice value;
    assert_true(printed_parse_header(make_slice(text), &arena, &element, &value));
    assert_int_equal(element.sdk, SDK_PYTHON);
    assert_slice_equal(value, expected_value);
    return element;
}

TEST(header_gives_time_windows_and_pane) {
    Element element =
        unwrap_element("(b'a\\n', 1709730326.152, ([0.0, 60.0), [-30.5, 5e-05), [1.0, 2.0)), "
                       "PaneInfo(first: True, last: False, timing: EARLY, index: 12, "
                       "nonspeculative_index: -1))",
                       "b'a\\n'");
    assert_int_equal(element.time, 1709730326152000);
    assert_int_equal(element.window_count, 3);
    assert_int_equal(element.windows[0].end, 60000000);
    assert_int_equal(element.windows[1].start, -30500000);
    assert_int_equal(element.windows[1].end, 50);
    assert_int_equal(element.windows[2].kind, WINDOW_INTERVAL);
    assert_true(element.pane.first && !element.pane.last);
    assert_int_equal(element.pane.timing, TIMING_EARLY);
    assert_int_equal(element.pane.index, 12);
    assert_int_equal(element.pane.on_time_index, -1);
}

TEST(special_times) {
    assert_int_equal(unwrap_element("(1, MAX_TIMESTAMP, (), " NO_FIRING ")", "1").time,
                     EVENT_TIME_MAX);
    assert_int_equal(
        unwrap_element("(1, 9223371950454.773, (GlobalWindow,), " NO_FIRING ")", "1").time,
        EVENT_TIME_END_OF_GLOBAL_WINDOW);
    Element wide = unwrap_element(
        "(1, MIN_TIMESTAMP, [[-9223372036854.775, 9223372036854.775)], " NO_FIRING ")", "1");
    assert_int_equal(wide.time, EVENT_TIME_MIN);
    assert_int_equal(wide.windows[0].start, EVENT_TIME_MIN);
    assert_int_equal(wide.windows[0].end, EVENT_TIME_MAX);
}

TEST(wrapped_lines_and_the_spelling_in_googles_docs) {
    Element element =
        unwrap_element("(('THE', 1), MIN_TIMESTAMP, (GloblWindow,), PaneInfo(first: True,\n"
                       "  last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))",
                       "('THE', 1)");
    assert_int_equal(element.windows[0].kind, WINDOW_GLOBAL);
    assert_int_equal(element.pane.timing, TIMING_UNKNOWN);
}

TEST(custom_windows) {
    Element element = unwrap_element(
        "(1, 0.0, (Shift(name='a), b', n=2), <x.W object at 0x7f>), " NO_FIRING ")", "1");
    assert_int_equal(element.window_count, 2);
    assert_int_equal(element.windows[0].kind, WINDOW_CUSTOM);
    assert_slice_equal(value_get_chars(&element.windows[0].custom), "Shift(name='a), b', n=2)");
    assert_slice_equal(value_get_chars(&element.windows[1].custom), "<x.W object at 0x7f>");
}

TEST(a_value_may_look_like_a_header) {
    unwrap_element("(it's (1, 2.0, (), " NO_FIRING ", 3.0, (GlobalWindow,), " NO_FIRING ")",
                   "it's (1, 2.0, (), " NO_FIRING);
}

TEST(no_part_of_a_header_is_one) {
    Slice whole = S("(1, 2.0, ([0.0, 60.0),), " NO_FIRING ")"), value;
    Element element;
    for (size_t size = 0; size < whole.size; size++)
        assert_false(
            python_format.parse_header(slice_limit(whole, size), &arena, &element, &value));
    assert_false(
        python_format.parse_header(S("(1, soon, (), " NO_FIRING ")"), &arena, &element, &value));
    assert_false(
        python_format.parse_header(S("(1, 1e+30, (), " NO_FIRING ")"), &arena, &element, &value));
}

TEST(literals) {
    CHECK_CASES({"[None, True, False, -7, 1e+16, -0.0]", "[null,true,false,-7,1e+16,-0.0]"},
                {"(nan, -inf)", "[{\"$float\":\"nan\"},{\"$float\":\"-inf\"}]"},
                {"-123456789012345678901234567890", "-123456789012345678901234567890"},
                {"\"it's\"", "\"it's\""},
                {"'\\'\"\\\\\\t\\xe9\\u4e2d\\U0001f600'", "\"'\\\"\\\\\\té中😀\""},
                {"b'\\xff\\x00a'", "{\"$bytes\":\"/wBh\"}"},
                {"((), (1,), {2}, set(), {}, frozenset({3}))", "[[],[1],[2],[],{},[3]]"},
                {"{1: 'a', (2, 3): None}", "{\"$map\":[[1,\"a\"],[[2,3],null]]}"});
}

TEST(objects) {
    CHECK_CASES(
        {"Row(a=1, é=[2])", "{\"a\":1,\"é\":[2]}"}, {"BeamSchema_5c1d_77(a=1)", "{\"a\":1}"},
        {"run.<locals>.Leg(id=1, to=Port())",
         "{\"$type\":\"Leg\",\"id\":1,\"to\":{\"$type\":\"Port\"}}"},
        {"Counter(hits=3)", "{\"$type\":\"Counter\",\"hits\":3}"},
        {"PubsubMessage(b'a', {'k': 'v'})", "{\"$type\":\"PubsubMessage\",\"data\":{\"$"
                                            "bytes\":\"YQ==\"},\"attributes\":{\"k\":\"v\"}}"},
        {"<Color.RED: 'a>b'>", "{\"$type\":\"Color\",\"$text\":\"RED\"}"},
        {"[<Mode.A|B: 3>]", "[{\"$type\":\"Mode\",\"$text\":\"A|B\"}]"},
        {"[OrderedDict([('a', 1)]), OrderedDict({'a': 1}), Counter({'a': 1})]",
         "[{\"a\":1},{\"a\":1},{\"a\":1}]"},
        {"defaultdict(<function <lambda> at 0x7f>, {'a': deque([1], maxlen=3)})", "{\"a\":[1]}"});
}

#define TYPED(type, text) "{\"$type\":\"" type "\",\"$text\":\"" text "\"}"
#define NEW_YEAR(zone) "datetime.datetime(2020, 1, 1, 0, 0, tzinfo=" zone ")"

TEST(decimals_and_times) {
    CHECK_CASES({"Decimal('1.10')", TYPED("Decimal", "1.10")},
                {"datetime.date(2024, 1, 2)", TYPED("date", "2024-01-02")},
                {"datetime.time(1, 2, 3, 40)", TYPED("time", "01:02:03.000040")},
                {"datetime.timedelta(days=-1, seconds=5)", TYPED("timedelta", "-1 day, 0:00:05")},
                {"datetime.timedelta(0)", TYPED("timedelta", "0:00:00")},
                {NEW_YEAR("<UTC>"), TYPED("datetime", "2020-01-01T00:00:00+00:00")},
                {NEW_YEAR("datetime.timezone(datetime.timedelta(days=-1, seconds=73800), 'x')"),
                 TYPED("datetime", "2020-01-01T00:00:00-03:30")},
                {NEW_YEAR("<DstTzInfo 'America/New_York' EST-1 day, 19:00:00 STD>"),
                 TYPED("datetime", "2020-01-01T00:00:00-05:00")},
                {NEW_YEAR("zoneinfo.ZoneInfo(key='Europe/Oslo')"),
                 TYPED("datetime", "2020-01-01T00:00:00[Europe/Oslo]")},
                {NEW_YEAR("tzlocal()"), "{\"$type\":\"datetime\",\"local\":\"2020-01-01T00:00:00\","
                                        "\"tzinfo\":{\"$type\":\"tzlocal\"},\"fold\":0}"},
                {"Timestamp(1709730326.000001)", TYPED("Timestamp", "2024-03-06T13:05:26.000001Z")},
                {"Timestamp(1709730326.000000001)", nullptr},
                {"datetime.date(2024, 2, 30)", nullptr});
}

TEST(numpy) {
    CHECK_CASES({"array([[ 1. ,  2.5],\n       [-3. ,  nan]], dtype=float32)",
                 "[[1.0,2.5],[-3.0,{\"$float\":\"nan\"}]]"},
                {"array([ True, False])", "[true,false]"},
                {"[np.int64(3), np.True_, np.str_('a'), np.float32(0.1)]", "[3,true,\"a\",0.1]"},
                {"array([0.33333333])", nullptr}, {"array([  0,   1, ..., 998, 999])", nullptr},
                {"array([1], dtype='timedelta64[s]')", nullptr}, {"np.timedelta64(1)", nullptr});
}

TEST(unknown_reprs_stay_text_leaves) {
    CHECK_CASES(
        {"[<x.Y object at 0x7f>, 1]", "[{\"$text\":\"<x.Y object at 0x7f>\"},1]"},
        {"[<User O'Brien>, <User O'Neil>]",
         "[{\"$text\":\"<User O'Brien>\"},{\"$text\":\"<User O'Neil>\"}]"},
        {"(Leg(1, ')'), (1+2j), 3)", "[{\"$text\":\"Leg(1, ')')\"},{\"$text\":\"(1+2j)\"},3]"},
        {"{'m': id: 3\n, 'n': 007}", "{\"m\":{\"id\":3},\"n\":{\"$text\":\"007\"}}"},
        {"('k', id: 3\n)", "[\"k\",{\"id\":3}]"},
        {"{'a': [Smith, John], 'b': 1}", "{\"a\":{\"$text\":\"[Smith, John]\"},\"b\":1}"},
        {"FileMetadata(name='a', size=1)",
         "{\"$type\":\"FileMetadata\",\"name\":\"a\",\"size\":1}"},
        {"[1, [...]]", "[1,{\"$text\":\"[...]\"}]"});
}

TEST(two_readings_stay_text) {
    CHECK_CASES({"[Point 1, 2]", nullptr}, {"[1 kg, 2 kg]", nullptr}, {"", nullptr},
                {"[<a (b>, 1]", nullptr}, {"{'a': 1, 2}", nullptr}, {"'a' 'b'", nullptr},
                {"[1, 2", nullptr}, {"'C:\\data'", nullptr}, {"'a\\", nullptr},
                {"[1,, 2]", nullptr}, {"1 kg", nullptr});
}

TEST(the_coder_settles_what_it_can) {
    const Coder string = {.kind = CODER_STRING}, pair = {.kind = CODER_KV};
    assert_json_equal(read_repr(S("12"), &string), "\"12\"");
    assert_json_equal(read_repr(S("'12'"), &string), "\"12\"");
    assert_json_equal(read_repr(S("('k', Smith, J :-))"), &pair),
                      "[\"k\",{\"$text\":\"Smith, J :-)\"}]");
}

TEST(nesting_is_limited) {
    Buffer text = {};
    for (size_t depth = LIMIT_NESTING; depth <= LIMIT_NESTING + 1; depth++) {
        text.size = 0;
        buffer_repeat(&text, '[', depth);
        buffer_repeat(&text, ']', depth);
        Value value = read_repr(buffer_view(&text), nullptr);
        assert_int_equal(value.kind, depth > LIMIT_NESTING ? VALUE_TEXT : VALUE_LIST);
        assert_int_equal(builder.limit_error != nullptr, depth > LIMIT_NESTING);
    }
    buffer_free(&text);
}

static int free_fixture(void **) {
    builder_free(&builder);
    arena_free(&arena);
    return 0;
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(header_gives_time_windows_and_pane),
        cmocka_unit_test(special_times),
        cmocka_unit_test(wrapped_lines_and_the_spelling_in_googles_docs),
        cmocka_unit_test(custom_windows),
        cmocka_unit_test(a_value_may_look_like_a_header),
        cmocka_unit_test(no_part_of_a_header_is_one),
        cmocka_unit_test(literals),
        cmocka_unit_test(objects),
        cmocka_unit_test(decimals_and_times),
        cmocka_unit_test(numpy),
        cmocka_unit_test(unknown_reprs_stay_text_leaves),
        cmocka_unit_test(two_readings_stay_text),
        cmocka_unit_test(the_coder_settles_what_it_can),
        cmocka_unit_test(nesting_is_limited),
    };
    return cmocka_run_group_tests(tests, nullptr, free_fixture);
}
