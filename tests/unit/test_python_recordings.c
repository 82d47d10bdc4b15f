// Every recorded sample of the Python SDK, as text and as bytes, against the SDK's own view of it.
#include "decode/coders/windows.h"
#include "decode/element_decoder.h"
#include "decode/value/json.h"
#include "tests/support/unit.h"

enum { PIPELINE_COMPONENTS = 1, COMPONENTS_PCOLLECTIONS = 2, COMPONENTS_WINDOWING = 3 };
enum { PCOLLECTION_CODER = 2, PCOLLECTION_WINDOWING = 4, WINDOWING_WINDOW_CODER = 3 };

static Slice find_entry(Slice message, uint32_t number, Slice expected_record) {
    for (Slice key, value; proto_read_entry(&message, number, &key, &value);)
        if (slice_equal(key, expected_record))
            return value;
    fail_msg("no entry %.*s", SLICE_ARG(expected_record));
    return S("");
}

static Slice get_text(const Value *row, Slice name) {
    return value_get_chars(value_find(row, name));
}

static const Coder *find_coder(CoderTable *table, Slice components, Slice id, Arena *arena) {
    Slice pcollection = find_entry(components, COMPONENTS_PCOLLECTIONS, id);
    Slice windowing = find_entry(components, COMPONENTS_WINDOWING,
                                 proto_get_bytes(pcollection, PCOLLECTION_WINDOWING));
    return coder_new_windowed(
        arena, coder_table_get(table, proto_get_bytes(pcollection, PCOLLECTION_CODER)),
        coder_table_get(table, proto_get_bytes(windowing, WINDOWING_WINDOW_CODER)));
}

static Slice find_coded_element(const char *fixture, const Value *row, Arena *arena) {
    Slice path = arena_format(arena, "tests/fixtures/%s/coded/%.*s", fixture,
                              SLICE_ARG(get_text(row, S("file"))));
    Slice list =
        find_entry(read_test_file(arena, path.data), 1, get_text(row, S("pcollection_id")));
    Slice sample = {};
    for (int64_t i = 0; i <= value_find(row, S("index"))->integer; i++)
        assert_true(proto_read_bytes(&list, 1, &sample));
    return proto_get_bytes(sample, 1);
}

static void check_element(Slice stored, const Coder *coder, const Value *row,
                          ValueBuilder *builder) {
    Element element;
    bool is_printed;
    Error error;
    if (!element_decode(stored, &(ElementHints){.coder = coder}, builder, &element, &is_printed,
                        &error))
        fail_msg("%s", error.message);
    Value record = make_windowed_value(builder, &element);
    const Value *coded_value = is_printed ? nullptr : value_find(row, S("coded_value"));
    for (size_t i = 0; i < record.count; i++) {
        Slice name = value_get_chars(value_get_key(&record, i));
        Buffer expected = {};
        json_write(&expected, coded_value && slice_equal(name, S("value")) ? coded_value
                                                                           : value_find(row, name));
        assert_json_equal(*value_get_member(&record, i), buffer_get_text(&expected));
        buffer_free(&expected);
    }
}

static void check_fixture(void **state) {
    const char *fixture = *state;
    Arena arena = {};
    ValueBuilder builder = {.arena = &arena};
    Slice directory = arena_format(&arena, "tests/fixtures/%s", fixture);
    Slice lines =
        read_test_file(&arena, arena_format(&arena, "%s/expected.jsonl", directory.data).data);
    Slice pipeline = read_test_file(
        &arena, arena_format(&arena, "source/demo/jobs/%s/pipeline.pb", fixture).data);
    Slice components = proto_get_bytes(pipeline, PIPELINE_COMPONENTS);
    CoderTable *table = coder_table_new(components, nullptr, &arena);
    size_t count = 0;
    for (Slice line; slice_read_line(&lines, &line); count++) {
        Value row;
        assert_true(json_parse(line, JSON_TAGGED, &builder, &row, nullptr));
        const Coder *coder =
            find_coder(table, components, get_text(&row, S("pcollection_id")), &arena);
        check_element(get_text(&row, S("text")), nullptr, &row, &builder);
        check_element(get_text(&row, S("text")), coder, &row, &builder);
        check_element(find_coded_element(fixture, &row, &arena), coder, &row, &builder);
    }
    assert_true(count > 250);
    coder_table_free(table);
    builder_free(&builder);
    arena_free(&arena);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(check_fixture, "orders-failed"),
        cmocka_unit_test_prestate(check_fixture, "orders-good"),
        cmocka_unit_test_prestate(check_fixture, "buoys"),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
