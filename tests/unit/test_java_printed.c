// Java's printed elements. The texts follow the toString methods of Beam and of each library.
#include "decode/coders/windows.h"
#include "decode/repr/printed.h"
#include "decode/value/json.h"
#include "tests/support/unit.h"

#define NO_FIRING_JSON                                                                             \
    "\"pane\":{\"first\":true,\"last\":true,\"timing\":\"UNKNOWN\",\"index\":0,"                   \
    "\"on_time_index\":0}"
#define NOON "2026-03-02T12:00:00.000Z"
#define ONE "2026-03-02T13:00:00.000Z"

// Expected JSON is written with single quotes, and nullptr stands for the whole text as $text.
typedef struct {
    const char *text, *json, *coder;
} JavaReprCase;

static void check_cases(const JavaReprCase *cases, size_t count) {
    Arena arena = {};
    ValueBuilder builder = {.arena = &arena};
    for (const JavaReprCase *each = cases; each < cases + count; each++) {
        const Coder *coder =
            each->coder ? coder_parse_spec(make_slice(each->coder), nullptr, &arena, nullptr)
                        : nullptr;
        assert_true(coder || !each->coder);
        Buffer expected = {};
        Value whole = value_make_text(make_slice(each->text));
        if (!each->json)
            json_write(&expected, &whole);
        for (const char *c = each->json; c && *c; c++)
            buffer_push(&expected, (char)(*c == '\'' ? '"' : *c));
        assert_json_equal(printed_parse_value(SDK_JAVA, make_slice(each->text), coder, &builder),
                          buffer_get_text(&expected));
        assert_int_equal(builder_get_mark(&builder), 0);
        buffer_free(&expected);
    }
    builder_free(&builder);
    arena_free(&arena);
}

#define CHECK(...)                                                                                 \
    check_cases((const JavaReprCase[]){__VA_ARGS__},                                               \
                sizeof((const JavaReprCase[]){__VA_ARGS__}) / sizeof(JavaReprCase))
#define READS(printed, expected) {.text = printed, .json = expected}
#define WITH_CODER(spec, printed, expected) {.text = printed, .json = expected, .coder = spec}
#define STAYS_TEXT(printed) {.text = printed}

static Element unwrap_element(Arena *arena, const char *text, const char *value) {
    Element element;
    Slice value_text;
    assert_true(printed_parse_header(make_slice(text), arena, &element, &value_text));
    assert_int_equal(element.sdk, SDK_JAVA);
    assert_slice_equal(value_text, value);
    return element;
}

TEST(headers_of_old_and_new_releases) {
    static const char *const texts[] = {
        "ValueInGlobalWindow{value=x, pane=PaneInfo.NO_FIRING}",
        "ValueInGlobalWindow{value=x, paneInfo=PaneInfo.NO_FIRING}",
        "ValueInGlobalWindow{value=x, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}",
        "ValueInGlobalWindow{value=x, paneInfo=PaneInfo.NO_FIRING, a=b, later=Kind{c=1}}",
        // NOLINTNEXTLINE(bugprone-suspicious-missing-comma)
        "TimestampedValueInGlobalWindow{value=x, timestamp=-290308-12-21T19:59:05.225Z, "
        "pane=PaneInfo.NO_FIRING}",
    };
    Arena arena = {};
    ValueBuilder builder = {.arena = &arena};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Element element = unwrap_element(&arena, texts[i], "x");
        assert_json_equal(make_windowed_value(&builder, &element),
                          "{\"value\":null,\"event_time\":null,\"event_time_limit\":\"min\","
                          "\"windows\":[{\"type\":\"global\"}]," NO_FIRING_JSON "}");
    }
    builder_free(&builder);
    arena_free(&arena);
}

TEST(a_value_cannot_forge_its_header) {
#define FORGED "a, timestamp=" ONE ", window=[" ONE ".." ONE "), pane=PaneInfo.NO_FIRING}\n"
    Arena arena = {};
    Element element =
        unwrap_element(&arena,
                       "TimestampedValueInSingleWindow{value=" FORGED ", timestamp=" NOON
                       ", window=[" NOON ".." ONE "), pane=PaneInfo{timing=LATE, "
                       "index=3, onTimeIndex=2}}",
                       FORGED);
    assert_int_equal(element.time, INT64_C(1772452800) * MICROS_PER_SECOND);
    assert_int_equal(element.windows[0].end - element.windows[0].start, MICROS_PER_HOUR);
    assert_false(element.pane.first || element.pane.last);
    assert_int_equal(element.pane.timing, TIMING_LATE);
    assert_int_equal(element.pane.index, 3);
    assert_int_equal(element.pane.on_time_index, 2);
    arena_free(&arena);
}

TEST(custom_and_missing_windows) {
    Arena arena = {};
    Element element = unwrap_element(&arena,
                                     "TimestampedValueInMultipleWindows{value=, timestamp=" NOON
                                     ", windows=[Shift{a, b}, [" NOON ".." ONE
                                     ")], pane=PaneInfo{isFirst=true, timing=EARLY, index=0}}",
                                     "");
    assert_int_equal(element.window_count, 2);
    assert_json_equal(element.windows[0].custom, "{\"$text\":\"Shift{a, b}\"}");
    assert_int_equal(element.windows[1].kind, WINDOW_INTERVAL);
    assert_int_equal(element.pane.on_time_index, -1);
    element = unwrap_element(&arena,
                             "TimestampedValueInMultipleWindows{value=1, timestamp="
                             "294247-01-09T04:00:54.775Z, windows=[], pane=PaneInfo.NO_FIRING}",
                             "1");
    assert_int_equal(element.window_count, 0);
    assert_true(element.time == EVENT_TIME_END_OF_GLOBAL_WINDOW);
    arena_free(&arena);
}

TEST(a_truncated_header_is_no_element) {
    Slice text = S("TimestampedValueInGlobalWindow{value=1, timestamp=" NOON
                   ", pane=PaneInfo{timing=EARLY, index=0}}");
    Arena arena = {};
    Element element;
    for (Slice value; text.size-- > 0;)
        assert_false(printed_parse_header(text, &arena, &element, &value));
    arena_free(&arena);
}

TEST(only_canonical_tokens_are_not_strings) {
    CHECK(READS("[0, -7, 1.5, -0.0, 1.0E7, 9.0E-4, 0.001, true, null]",
                "[0,-7,1.5,-0.0,10000000.0,0.0009,0.001,true,null]"),
          READS("[007, -0, +1, 1.50, 1., .5, 1e5, 1.0E3, 0.0001, 12345678.5, True, NULL, ]",
                "['007','-0','+1','1.50','1.','.5','1e5','1.0E3','0.0001','12345678.5','True',"
                "'NULL','']"),
          READS("-Infinity", "{'$float':'-inf'}"),
          READS("123456789012345678901234567890", "123456789012345678901234567890"),
          READS("hello, world", "'hello, world'"), READS("bob@abc", "'bob@abc'"),
          READS("(see note)", "'(see note)'"), READS("f(x)", "'f(x)'"));
}

TEST(the_coder_overrules) {
    CHECK(WITH_CODER("kv(utf8,utf8)", "KV{12, null}", "['12','null']"),
          WITH_CODER("nullable(utf8)", "null", "null"),
          WITH_CODER("nullable(utf8)", "Optional[x]", "'Optional[x]'"),
          WITH_CODER("kv(utf8,varint)", "KV{a, b, 3}", "['a, b',3]"),
          WITH_CODER("kv(varint,utf8)", "KV{3, a, b}", "[3,'a, b']"),
          WITH_CODER("kv(utf8,bytes)", "KV{a, [104, -1]}", "['a',{'$bytes':'aP8='}]"),
          WITH_CODER("varint", "two", nullptr), WITH_CODER("bytes", "[B@3c87521", nullptr),
          WITH_CODER("row(a:utf8,b:varint)", "Leg{a=x}, y, b=1}",
                     "{'$type':'Leg','a':'x}, y','b':1}"));
}

TEST(containers) {
    CHECK(READS("KV{a, [1, 2]}", "['a',[1,2]]"), READS("KV{:-[, b}", "[':-[','b']"),
          READS("KV{a, f (x, y)}", "['a','f (x, y)']"), READS("[ok :), b]", "['ok :)','b']"),
          READS("{a=1, b={c=[]}}", "{'a':1,'b':{'c':[]}}"), READS("{}", "{}"),
          READS("{1=a}", "{'$map':[[1,'a']]}"), READS("{token=aGk=}", "{'token':'aGk='}"),
          READS("[Optional[1], Optional.empty]", "[1,null]"));
}

TEST(two_readings_stay_text) {
    CHECK(STAYS_TEXT("KV{a, b, c}"), STAYS_TEXT("{a=b=c}"), STAYS_TEXT("{a=x, y, b=2}"),
          STAYS_TEXT("{a=1, a=2}"), STAYS_TEXT("Leg{id=1, note=x, id=2}"),
          STAYS_TEXT("Leg{a=1}, Leg{b=2}"), STAYS_TEXT("[INFO] up [ok]"), STAYS_TEXT("[[a}, b]"),
          STAYS_TEXT("Leg{a, b}"), STAYS_TEXT("Leg(1,a, b)"), STAYS_TEXT("Amsterdam(NL)"),
          STAYS_TEXT("[1,2]"), STAYS_TEXT("com.example.Leg@1f2e3d"),
          STAYS_TEXT("[Ljava.lang.String;@3c87521"),
          STAYS_TEXT("GenericData{classInfo=[f], {note=a, see b=1}}"),
          READS("[KV{a, b, c}, 1]", "[{'$text':'KV{a, b, c}'},1]"));
}

TEST(objects_in_each_style) {
#define LEG "{'$type':'Leg','id':1,'to':'Ede, NL'}"
    CHECK(READS("Leg{id=1, to=Ede, NL}", LEG), READS("Trip.Leg(id=1, to=Ede, NL)", LEG),
          READS("Leg[id=1, to=Ede, NL]", LEG), READS("Leg [id=1, to=Ede, NL]", LEG),
          READS("Leg{id=1, to='Ede, NL'}", LEG),
          READS("com.example.Trip$Leg@1f2e3d[id=1,to=Ede, NL]", LEG),
          READS("Leg{zip='1234', note='a, b=c'}", "{'$type':'Leg','zip':'1234','note':'a, b=c'}"),
          READS("Leg{}", "{'$type':'Leg'}"));
}

TEST(scala) {
    CHECK(READS("Leg(1,Some(x),None,List(a, b))",
                "{'$type':'Leg','_1':1,'_2':'x','_3':null,'_4':['a','b']}"),
          READS("(k,Map(a -> 1, b -> 2))", "['k',{'a':1,'b':2}]"), READS("None", "'None'"));
}

TEST(table_rows_hold_only_json) {
    CHECK(READS("GenericData{classInfo=[f], {id=7, to=Ede, NL, tags=[a], at={1=Dock(a=1)}}}",
                "{'id':7,'to':'Ede, NL','tags':['a'],'at':{'1':'Dock(a=1)'}}"),
          READS("GenericData{classInfo=[f], {raw={\"a\": \"}, b=\"}}}",
                "{'raw':'{\\'a\\': \\'}, b=\\'}'}"),
          READS("GenericData{classInfo=[f], {}}", "{}"));
}

TEST(pubsub_messages_and_dead_letters) {
    CHECK(READS("Impl{payload=[123, 34], attributeMap={n=1}, messageId=42, orderingKey=null}",
                "{'$type':'PubsubMessage','payload':{'$bytes':'eyI='},'attributeMap':{'n':'1'},"
                "'messageId':'42','orderingKey':null}"),
          READS("Impl{payload=[1]}", "{'$type':'Impl','payload':[1]}"),
          READS("FailsafeElement{originalPayload={\"a\": [1, payload={\"a\": [1, errorMessage="
                "expected ], at=7, stacktrace=null}",
                "{'$type':'FailsafeElement','originalPayload':'{\\'a\\': [1','payload':"
                "'{\\'a\\': [1','errorMessage':'expected ], at=7','stacktrace':null}"));
}

TEST(avro_is_told_from_json_in_a_string_by_its_spacing) {
    CHECK(READS("KV{k, {\"id\": 7, \"to\": \"a}, b\"}}", "['k',{'id':7,'to':'a}, b'}]"),
          READS("{\"id\":7}", "'{\\'id\\':7}'"), READS("[\"a\", \"b\"]", "'[\\'a\\', \\'b\\']'"),
          WITH_CODER("utf8", "{\"id\": 7}", "'{\\'id\\': 7}'"));
}

TEST(rows) {
    CHECK(READS("{\n  to: \"a\\\"\n}\",\n  fare: 1.10,\n  at: " NOON ",\n  raw: [1, -1],\n"
                "  bays: [\n    1\n  ],\n  by: {\n    7: true\n  }\n}",
                "{'to':'a\\'\\n}','fare':{'$type':'Decimal','$text':'1.10'},'at':{'$type':"
                "'Timestamp','$text':'" NOON "'},'raw':{'$bytes':'Af8='},'bays':[1],"
                "'by':{'$map':[[7,true]]}}"),
          WITH_CODER("row(a:nullable(utf8),b:varint,c:nullable(bool))", "{\n  b: 1\n}",
                     "{'a':null,'b':1,'c':null}"),
          READS("Row: \nid:1\nto:Row: \ntown:Ede\n\nnote:<null>\nbays:[1, 2, ]\nby:{(a, 1), }\n",
                "{'id':1,'to':{'town':'Ede'},'note':null,'bays':[1,2],'by':{'a':1}}"),
          STAYS_TEXT("Row: \nnote:two\nlines\n"));
}

TEST(protobuf_text) {
    CHECK(
        READS("KV{k, name: \"\\303\\251 \\\"q\\\", }\"\nfields {\n  kind: TYPE_BOOL\n  number: 7\n"
              "  packed: true\n}\noneofs: \"a\"\noneofs: \"b\"\n}",
              "['k',{'name':'é \\'q\\', }','fields':{'kind':{'$type':'Enum','$text':'TYPE_BOOL'},"
              "'number':7,'packed':true},'oneofs':['a','b']}]"),
        READS("note: see below\n", "'note: see below\\n'"));
}

static Value read_nested(size_t depth, size_t filling, ValueBuilder *builder, Buffer *text) {
    text->size = 0;
    buffer_repeat(text, '[', depth);
    buffer_repeat(text, 'x', filling);
    buffer_repeat(text, ']', depth);
    return printed_parse_value(SDK_JAVA, buffer_view(text), nullptr, builder);
}

TEST(nesting_is_limited_and_scanning_is_bounded) {
    Arena arena = {};
    ValueBuilder builder = {.arena = &arena};
    Buffer text = {};
    size_t depth = 0;
    Value value = read_nested(LIMIT_NESTING, MIB, &builder, &text);
    for (; value.kind == VALUE_LIST; depth++)
        value = value.items[0];
    assert_in_range(depth, 24, 25);
    assert_int_equal(value.kind, VALUE_TEXT);
    read_nested(LIMIT_NESTING, 1, &builder, &text);
    assert_null(builder.limit_error);
    read_nested(LIMIT_NESTING + 1, 1, &builder, &text);
    assert_non_null(builder.limit_error);
    buffer_free(&text);
    builder_free(&builder);
    arena_free(&arena);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headers_of_old_and_new_releases),
        cmocka_unit_test(a_value_cannot_forge_its_header),
        cmocka_unit_test(custom_and_missing_windows),
        cmocka_unit_test(a_truncated_header_is_no_element),
        cmocka_unit_test(only_canonical_tokens_are_not_strings),
        cmocka_unit_test(the_coder_overrules),
        cmocka_unit_test(containers),
        cmocka_unit_test(two_readings_stay_text),
        cmocka_unit_test(objects_in_each_style),
        cmocka_unit_test(scala),
        cmocka_unit_test(table_rows_hold_only_json),
        cmocka_unit_test(pubsub_messages_and_dead_letters),
        cmocka_unit_test(avro_is_told_from_json_in_a_string_by_its_spacing),
        cmocka_unit_test(rows),
        cmocka_unit_test(protobuf_text),
        cmocka_unit_test(nesting_is_limited_and_scanning_is_bounded),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
