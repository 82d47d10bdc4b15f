#include "gcs/object_page.h"
#include "tests/support/unit.h"

static const char page_text[] =
    " {\"kind\": \"storage#objects\", \"prefixes\": [\"a/\", \"b/\"],\n \"items\": [\n"
    "  {\"name\": \"a\\/\\\"\\u00e9\\ud83d\\ude00\\\\\", \"size\": \"5000000000\",\n"
    "   \"metadata\": {\"name\": \"other\", \"size\": [1.5e3, true, null, {}]},\n"
    "   \"generation\": 7, \"timeCreated\": \"1970-01-01T00:00:01Z\",\n"
    "   \"updated\": \"1970-01-01T00:00:02.500Z\"},\n"
    "  {\"size\": \"1\"}, null, {\"name\": null}, {\"name\": \"b\", \"updated\": null}],\n"
    " \"nextPageToken\": \"Cg\\u003d\\u003d\"}\n";

TEST(a_page_yields_its_named_items_and_its_token) {
    CLEANUP(arena_free) Arena arena = {};
    assert_true(is_object_reply(make_slice(page_text)));
    StoragePage page = parse_object_list(make_slice(page_text), &arena);
    assert_string_equal(page.next_token, "Cg==");
    assert_int_equal(page.count, 2);
    assert_string_equal(page.objects[0].name, "a/\"é😀\\");
    assert_int_equal(page.objects[0].size, 5000000000);
    assert_int_equal(page.objects[0].generation, 7);
    assert_int_equal(page.objects[0].created, 1000000);
    assert_int_equal(page.objects[0].updated, 2500000);
    assert_string_equal(page.objects[1].name, "b");
    assert_int_equal(page.objects[1].size, -1);
    assert_int_equal(page.objects[1].updated, TIME_UNKNOWN);
}

TEST(a_null_or_empty_token_ends_the_listing) {
    static const char *const texts[] = {"{}", "{\"nextPageToken\":\"\",\"items\":[]}",
                                        "{\"items\":null,\"nextPageToken\":null}"};
    CLEANUP(arena_free) Arena arena = {};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_true(is_object_reply(make_slice(texts[i])));
        StoragePage page = parse_object_list(make_slice(texts[i]), &arena);
        assert_int_equal(page.count, 0);
        assert_null(page.next_token);
    }
}

TEST(a_truncated_or_malformed_reply_is_rejected) {
    static const char *const texts[] = {"[]",        "<html>",     "{}{}",
                                        "{\"a\" 1}", "{\"a\":1,}", "{\"a\":[1 2]}"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_false(is_object_reply(make_slice(texts[i])));
    for (size_t size = 0; size < strlen(page_text) - 1; size++)
        assert_false(is_object_reply(slice_limit(make_slice(page_text), size)));
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_page_yields_its_named_items_and_its_token),
        cmocka_unit_test(a_null_or_empty_token_ends_the_listing),
        cmocka_unit_test(a_truncated_or_malformed_reply_is_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
