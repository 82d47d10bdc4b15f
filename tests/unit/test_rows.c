// Schemas as schema.proto has them, for what Beam's standard_coders.yaml leaves out.
#include "decode/coders/coder_internal.h"
#include "tests/support/coders.h"

enum { BYTE = 1, INT16, INT32, INT64, STRING = 7, BOOLEAN, BYTES };

#define ATOMIC(type) NUMBER(2, type)
#define NULLABLE NUMBER(1, 1)
#define ARRAY(item) FIELD(3, FIELD(1, item))
#define MAP(key, value) FIELD(5, FIELD(1, key), FIELD(2, value))
#define ROW(...) FIELD(6, FIELD(1, __VA_ARGS__))
#define LOGICAL(urn, representation, argument)                                                     \
    FIELD(7, FIELD(1, S(urn)), FIELD(3, representation), FIELD(5, argument))
#define STANDARD(name, representation)                                                             \
    LOGICAL("beam:logical_type:" name ":v1", representation, S(""))
#define COLUMN(name, ...) FIELD(1, FIELD(1, S(name)), FIELD(3, __VA_ARGS__))
#define TWO_LONGS ROW(COLUMN("a", ATOMIC(INT64)), COLUMN("b", ATOMIC(INT64)))

static Value read_row(CoderFixture *bench, Sdk sdk, Slice schema, const char *hex) {
    const Coder *coder = coder_new_row(&(CoderRequest){schema, .sdk = sdk, .arena = &bench->arena});
    assert_non_null(coder);
    return fixture_read(bench, coder, hex);
}

// The one field of a row.
static Value read_field(CoderFixture *bench, Sdk sdk, Slice type, const char *hex) {
    Value row =
        read_row(bench, sdk, COLUMN("f", type), arena_format(&bench->arena, "0100%s", hex).data);
    return *value_get_member(&row, 0);
}

#define TYPED(field_type, hex, type, text)                                                         \
    assert_json_equal(read_field(bench, SDK_JAVA, field_type, hex),                                \
                      "{\"$type\":\"" type "\",\"$text\":\"" text "\"}")

CODER_TEST(times_and_dates) {
    TYPED(STANDARD("date", ATOMIC(INT64)), "ffffffffffffffffff01", "date", "1969-12-31");
    TYPED(STANDARD("time", ATOMIC(INT64)), "8094ebdc03", "time", "00:00:01");
    TYPED(STANDARD("datetime", TWO_LONGS), "0200 01 e807", "datetime",
          "1970-01-02T00:00:00.000001");
    TYPED(STANDARD("nanos_instant", TWO_LONGS), "0200 3c 07", "Timestamp",
          "1970-01-01T00:01:00.000000007Z");
    TYPED(STANDARD("millis_instant", ATOMIC(INT64)), "8000000000000001", "Timestamp",
          "1970-01-01T00:00:00.001Z");
    TYPED(STANDARD("nanos_duration", TWO_LONGS), "0200 ffffffffffffffffff01 80cab5ee01", "Duration",
          "PT-0.500000S");
    // No date lies that far out, so the number stays.
    assert_json_equal(
        read_field(bench, SDK_JAVA, STANDARD("date", ATOMIC(INT64)), "ffffffffffffffff7f"),
        "9223372036854775807");
}

CODER_TEST(java_logical_types) {
    TYPED(STANDARD("uuid", TWO_LONGS), "0200 01 ffffffffffffffffff01", "UUID",
          "00000000-0000-0001-ffff-ffffffffffff");
    Slice red = FIELD(1, FIELD(1, FIELD(1, FIELD(7, S("RED")))), FIELD(2, FIELD(1, NUMBER(3, 4))));
    Slice colour = LOGICAL("beam:logical_type:javasdk_enum:v1", ATOMIC(INT32), FIELD(4, red));
    TYPED(colour, "04", "Enum", "RED");
    assert_json_equal(read_field(bench, SDK_JAVA, colour, "05"), "5");
    Slice either = ROW(COLUMN("n", NULLABLE, ATOMIC(INT32)), COLUMN("s", NULLABLE, ATOMIC(STRING)));
    assert_json_equal(
        read_field(bench, SDK_JAVA, STANDARD("javasdk_oneof", either), "02 0101 0178"),
        "{\"s\":\"x\"}");
    assert_json_equal(
        read_field(bench, SDK_JAVA, LOGICAL("example:own", ATOMIC(STRING), S("")), "0178"),
        "\"x\"");
}

CODER_TEST(static_rows_have_no_header) {
    Slice option =
        FIELD(3, FIELD(1, S("beam:option:row:static_encoding")), FIELD(3, FIELD(1, NUMBER(8, 1))));
    Slice pair = ROW(COLUMN("f0", ATOMIC(INT64)), COLUMN("f1", ATOMIC(BOOLEAN)), option);
    assert_json_equal(read_field(bench, SDK_PYTHON, STANDARD("fixed_tuple", pair), "07 01"),
                      "[7,true]");
}

CODER_TEST(null_bits_follow_each_sdks_order) {
    Slice schema = JOIN(FIELD(1, FIELD(1, S("a")), FIELD(3, NULLABLE, ATOMIC(INT32)), NUMBER(5, 1)),
                        COLUMN("b", NULLABLE, ATOMIC(INT32)), NUMBER(4, 1));
    assert_json_equal(read_row(bench, SDK_JAVA, schema, "02 00 01 02"), "{\"a\":2,\"b\":1}");
    assert_json_equal(read_row(bench, SDK_JAVA, schema, "02 0101 02"), "{\"a\":2,\"b\":null}");
    assert_json_equal(read_row(bench, SDK_PYTHON, schema, "02 0101 02"), "{\"a\":null,\"b\":2}");
    assert_null(coder_new_row(&(CoderRequest){JOIN(schema, COLUMN("c", ATOMIC(INT32))),
                                              .sdk = SDK_JAVA, .arena = &bench->arena}));
}

CODER_TEST(go_writes_small_integers_its_own_way) {
    Slice schema = JOIN(COLUMN("b", ATOMIC(BYTE)), COLUMN("s", ATOMIC(INT16)));
    assert_json_equal(read_row(bench, SDK_JAVA, schema, "0200 ff 0005"), "{\"b\":-1,\"s\":5}");
    assert_json_equal(read_row(bench, SDK_GO, schema, "0200 ff 0005"), "{\"b\":255,\"s\":5}");
}

CODER_TEST(go_writes_16_bits_by_its_version) {
    static const char varints[] = "0200 8002 8101", two_bytes[] = "0200 0100 0081";
    static const struct {
        const char *image, *hex;
    } cases[] = {
        {"", varints},
        {":apache/beam_go_sdk:2.77.0", varints},
        {":apache/beam_go_sdk:2.78.0", two_bytes},
        {":apache/beam_go_sdk:2.100.0.dev", two_bytes},
        {":apache/beam_go_sdk:3.0.0", two_bytes},
    };
    Slice schema =
        JOIN(COLUMN("s", ATOMIC(INT16)), COLUMN("u", LOGICAL("uint16", ATOMIC(INT16), S(""))));
    Slice spec = FIELD(1, FIELD(1, S("beam:coder:row:v1")), FIELD(3, schema));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Slice capability =
            arena_format(&bench->arena, "beam:version:sdk_base:go%s", cases[i].image);
        Slice components = JOIN(FIELD(4, FIELD(1, S("c0")), FIELD(2, spec)),
                                FIELD(5, FIELD(1, S("go")), FIELD(2, FIELD(5, capability))));
        CoderTable *table = coder_table_new(components, nullptr, &bench->arena);
        const Coder *row = coder_table_get(table, S("c0"));
        coder_table_free(table);
        assert_json_equal(fixture_read(bench, row, cases[i].hex), "{\"s\":256,\"u\":129}");
    }
}

CODER_TEST(go_nil_slices_are_empty_and_maps_sorted) {
    Slice schema = JOIN(COLUMN("l", ARRAY(ATOMIC(INT64))), COLUMN("p", NULLABLE, ATOMIC(INT64)),
                        COLUMN("m", MAP(ATOMIC(STRING), ATOMIC(INT64))));
    assert_json_equal(read_row(bench, SDK_GO, schema, "03 0103 00000002 016201 02616102"),
                      "{\"l\":[],\"p\":null,\"m\":{\"aa\":2,\"b\":1}}");
}

CODER_TEST(go_counts_unexported_fields) {
    // struct { cache *int; N int64; L []int64 }
    Slice schema = JOIN(COLUMN("N", ATOMIC(INT64)), COLUMN("L", ARRAY(ATOMIC(INT64))));
    assert_json_equal(read_row(bench, SDK_GO, schema, "03 0101 07 00000001 08"),
                      "{\"N\":7,\"L\":[8]}");
}

int main() {
    const struct CMUnitTest tests[] = {
        coder_test(times_and_dates),
        coder_test(java_logical_types),
        coder_test(static_rows_have_no_header),
        coder_test(null_bits_follow_each_sdks_order),
        coder_test(go_writes_small_integers_its_own_way),
        coder_test(go_writes_16_bits_by_its_version),
        coder_test(go_nil_slices_are_empty_and_maps_sorted),
        coder_test(go_counts_unexported_fields),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
