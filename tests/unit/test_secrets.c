#include "job/secrets/masker.h"
#include "job/secrets/names.h"
#include "tests/support/unit.h"

#define SECRET "hunter2"

static void assert_masks_to(const Masker *masker, Slice text, const char *expected) {
    Arena arena = {};
    Slice masked = mask_text(masker, text, 0, &arena);
    assert_slice_equal(masked, expected);
    assert_slice_equal(mask_text(masker, masked, 0, &arena), expected);
    // `pull` saves this form, and it must read as the original does.
    Slice sized = mask_text(masker, text, MASK_KEEP_SIZE, &arena);
    assert_int_equal(sized.size, text.size);
    assert_slice_equal(mask_text(masker, sized, 0, &arena), expected);
    arena_free(&arena);
}

// In each case, « and » enclose what must be hidden.
TEST(test_masks_exactly_the_marked_parts) {
    Arena arena = {};
    Slice cases = read_test_file(&arena, "tests/unit/secret_texts.txt");
    size_t failure_count = 0;
    for (Slice line; slice_read_line(&cases, &line);) {
        if (!line.size || *line.data == '#')
            continue;
        Buffer text = {}, expected = {};
        for (bool is_hidden = false; line.size;) {
            if (slice_strip_prefix(&line, is_hidden ? S("»") : S("«"))) {
                is_hidden = !is_hidden;
                buffer_append(&expected, is_hidden ? S(HIDDEN_VALUE) : S(""));
                continue;
            }
            bool is_newline = slice_strip_prefix(&line, S("↵"));
            Slice byte = is_newline ? S("\n") : slice_limit(line, 1);
            line = slice_skip(line, !is_newline);
            buffer_append(&text, byte);
            buffer_append(&expected, is_hidden ? S("") : byte);
        }
        Slice masked = mask_text(nullptr, buffer_view(&text), 0, &arena);
        if (slice_equal(masked, buffer_view(&expected))) {
            assert_masks_to(nullptr, buffer_view(&text), buffer_get_text(&expected));
        } else {
            print_error("expected %s\n  actual %.*s\n", buffer_get_text(&expected),
                        SLICE_ARG(masked));
            failure_count++;
        }
        buffer_free(&text);
        buffer_free(&expected);
    }
    assert_int_equal(failure_count, 0);
    arena_free(&arena);
}

// Each line is a verdict, a value, and the names to which the verdict applies with that value.
TEST(test_classifies_option_names) {
    Arena arena = {};
    Slice cases = read_test_file(&arena, "tests/unit/secret_names.txt");
    size_t failure_count = 0;
    for (Slice line, verdict, value = {}; slice_read_line(&cases, &line);) {
        if (!line.size || *line.data == '#')
            continue;
        assert_true(slice_split(&line, ' ', &verdict) && slice_split(&line, ' ', &value));
        for (Slice name; slice_split(&line, ' ', &name);) {
            if (is_secret_option(name, value) == slice_equal(verdict, S("hidden")))
                continue;
            print_error("%.*s is not %.*s\n", SLICE_ARG(name), SLICE_ARG(verdict));
            failure_count++;
        }
    }
    assert_int_equal(failure_count, 0);
    arena_free(&arena);
}

// The encoded forms come from Python's urllib.parse, json, repr and base64.
TEST(test_masks_repeats_in_each_encoding) {
    static const char *const forms[] = {
        "p@ss \"w/é\\9",           "p%40ss%20%22w/%C3%A9%5C9", "p%40ss+%22w%2F%C3%A9%5C9",
        "p@ss \\\"w/\\u00e9\\\\9", "p@ss \"w/é\\\\9",          "p@ss \"w/\\xc3\\xa9\\\\9",
        "cEBzcyAidy/DqVw5",        "cEBzcyAidy_DqVw5"};
    Masker *masker = masker_new();
    masker_add_value(masker, make_slice(forms[0]));
    masker_publish_values(masker);
    Arena arena = {};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        for (int width = 1; width < 20; width++)
            assert_masks_to(masker, arena_format(&arena, "%*s%s", width, "(", forms[i]),
                            arena_format(&arena, "%*s" HIDDEN_VALUE, width, "(").data);
    arena_free(&arena);
    masker_free(masker);
}

TEST(test_keeps_short_and_common_values) {
    Masker *masker = masker_new();
    static const char *const values[] = {"true", "1", "admin", "postgres", "000000", "sesame"};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        masker_add_value(masker, make_slice(values[i]));
    masker_publish_values(masker);
    assert_masks_to(masker, S("true 1 admin postgres 09:00:00.000000 sesames, open sesame"),
                    "true 1 admin postgres 09:00:00.000000 sesames, open <hidden>");
    masker_free(masker);
}

// A quadratic scan of these would not finish.
TEST(test_repeated_anchors_take_linear_time) {
    static const char *const units[] = {"token:", "key=", "a://a:", "@/",
                                        "eyJ",    "--a ", "sig=\"", "<*"};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        Buffer text = {};
        while (text.size < 64 * KIB)
            buffer_append(&text, make_slice(units[i]));
        buffer_append(&text, S("\npassword=" SECRET));
        Arena arena = {};
        assert_false(slice_contains(mask_text(nullptr, buffer_view(&text), 0, &arena), S(SECRET)));
        arena_free(&arena);
        buffer_free(&text);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_masks_exactly_the_marked_parts),
        cmocka_unit_test(test_classifies_option_names),
        cmocka_unit_test(test_masks_repeats_in_each_encoding),
        cmocka_unit_test(test_keeps_short_and_common_values),
        cmocka_unit_test(test_repeated_anchors_take_linear_time),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
