// Expected values follow RFC 8259, Python's lexical analysis and the protobuf text format spec.
#include "base/unescape.h"
#include "tests/support/unit.h"

static void test_each_dialect_decodes_only_its_escapes(void **) {
    static const struct {
        EscapeDialect dialect;
        const char *text, *expected; // nullptr if `text` is invalid
    } cases[] = {
        {ESCAPES_JSON, "a\\n\\/\\u00e9\\ud83d\\ude00", "a\n/é😀"},
        {ESCAPES_JSON, "\\'", nullptr},
        {ESCAPES_JSON, "\\u12", nullptr},
        {ESCAPES_JSON, "a\\", nullptr},
        {ESCAPES_PYTHON_STR, "\\xe9\\U0001f600\\'", "é😀'"},
        {ESCAPES_PYTHON_STR, "\\U00110000", nullptr},
        {ESCAPES_PYTHON_BYTES, "\\xe9\\t", "\xe9\t"},
        {ESCAPES_PYTHON_BYTES, "\\u00e9", nullptr},
        {ESCAPES_PROTOBUF, "\\303\\251\\1x\\x7g\\a\\u0080", "é\1x\7g\a\xc2\x80"},
        {ESCAPES_PROTOBUF, "\\400", nullptr},
        {ESCAPES_TEXT, "\\xff\\d\\xg\\", "\xff\\d\\xg\\"},
        {ESCAPES_QUOTES, "\\\\d\\n\\\"", "\\d\\n\""},
        {ESCAPES_TRACE, "\\tat\\ud83d C:\\bin", "\tat\\ud83d C:\\bin"},
        {ESCAPES_TSV, "a\\tb\\\"", "a\tb\\\""},
    };
    Arena arena = {};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Slice actual = unescape_string(make_slice(cases[i].text), cases[i].dialect, &arena);
        if (!actual.data != !cases[i].expected ||
            !slice_equal(actual, make_slice(cases[i].expected)))
            fail_msg("%s decodes to %.*s", cases[i].text, SLICE_ARG(actual));
    }
    arena_free(&arena);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_dialect_decodes_only_its_escapes)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
