#include "analysis/diff/significance.h"
#include "analysis/profile/frequency_sketch.h"
#include "query/filter.h"
#include "report/profile/format.h"
#include "tests/support/unit.h"

#include <math.h>

static double compute_fisher(size_t a, size_t of_a, size_t b, size_t of_b) {
    return compute_fisher_p_value((Proportion){a, of_a, (double)of_a},
                                  (Proportion){b, of_b, (double)of_b});
}

// Twice the tails that Fisher gives for the lady tasting tea: 1/70 and 17/70.
TEST(fishers_test) {
    assert_true(fabs(compute_fisher(4, 4, 0, 4) - 2.0 / 70) < 1e-12);
    assert_true(fabs(compute_fisher(1, 4, 3, 4) - 34.0 / 70) < 1e-12);
    assert_true(compute_fisher(2, 4, 2, 4) == 1);
    // 1.96 standard errors apart, which the normal distribution puts at 5%.
    assert_true(fabs(compute_fisher(5002191, 10000000, 4997809, 10000000) - 0.05) < 0.001);
}

// The 5% critical value of Kolmogorov's distribution is 1.358.
TEST(kolmogorov_smirnov) {
    enum { COUNT = 5000, SHIFT = 136 };
    static double numbers[COUNT + SHIFT];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = (double)i;
    double distance,
        p_value = compute_ks_p_value((SortedSample){numbers, COUNT, COUNT},
                                     (SortedSample){numbers + SHIFT, COUNT, COUNT}, &distance);
    assert_true(fabs(distance - (double)SHIFT / COUNT) < 1e-12);
    assert_true(fabs(p_value - 0.05) < 0.001);
}

TEST(a_tally_keeps_its_promise_through_merges) {
    enum { VALUES = 20000, DRAWS = 300000, BATCH = 7001 };
    static size_t counts[VALUES];
    FrequencySketch whole = {}, batch = {};
    uint64_t seed = 1;
    for (size_t draw = 1; draw <= DRAWS; draw++) {
        Value value = value_make_int((int64_t)(VALUES / (1 + generate_random(&seed) % VALUES) - 1));
        if (draw % 2)
            value.integer = (int64_t)(generate_random(&seed) % VALUES);
        counts[value.integer]++;
        sketch_add(&batch, &value);
        if (draw % BATCH == 0 || draw == DRAWS) {
            sketch_merge(&whole, &batch);
            sketch_free(&batch);
            batch = (FrequencySketch){};
        }
    }
    Arena arena = {};
    ValueBuilder builder = {.arena = &arena};
    TopValues top = sketch_summarize(&whole, &builder);
    assert_int_equal(top.total, DRAWS);
    assert_in_range(top.max_error, 1, DRAWS / 250);
    for (size_t i = 0; i < top.count; i++) {
        size_t *count = &counts[top.items[i].value.integer];
        assert_in_range(*count, top.items[i].count, top.items[i].count + top.max_error);
        *count = 0;
    }
    for (size_t value = 0; value < VALUES; value++)
        assert_true(counts[value] <= 2 * top.max_error);
    sketch_free(&whole);
    builder_free(&builder);
    arena_free(&arena);
}

static void assert_filter(Buffer *text, const char *expected) {
    assert_slice_equal(buffer_view(text), expected);
    size_t offset;
    Filter *filter = filter_parse(buffer_view(text), 0, &offset, nullptr);
    assert_non_null(filter);
    filter_free(filter);
    buffer_free(text);
    *text = (Buffer){};
}

TEST(a_chosen_figure_becomes_a_filter) {
    Arena arena = {};
    const struct {
        TopValue top;
        const char *filter;
    } cases[] = {
        {{value_make_string(S("a\" or \"\n")), false, 1}, "value.x == \"a\\\" or \\\"\\n\""},
        {{value_make_bytes(S("\xff\\")), false, 1}, "value.x == \"\\xff\\x5c\""},
        {{value_make_typed(&arena, S("Decimal"), S("-1.10")), false, 1}, "value.x == -1.10"},
        {{value_make_float(NAN), false, 1}, "value.x == {\"$float\":\"nan\"}"},
        {{value_make_string(S("a.(\"\\")), true, 1}, "value.x ~ \"^a\\.\\(\\x22\\x5c\""},
    };
    Buffer text = {};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        append_value_filter(&text, S("value.x"), &cases[i].top);
        assert_filter(&text, cases[i].filter);
    }
    append_bin_filter(&text, S("value[1]"), &(HistogramBin){-0.5, 2, 1});
    assert_filter(&text, "value[1] >= -0.5 and value[1] < 2");
    append_type_filter(&text, S("value"), TYPE_DECIMAL);
    assert_filter(&text, "type(value) == \"decimal\"");
    append_window_filter(&text,
                         &(WindowProfile){.kind = WINDOW_INTERVAL, .end = MICROS_PER_MINUTE});
    assert_filter(&text, "windows[*].start == \"1970-01-01T00:00:00.000Z\" and "
                         "windows[*].end == \"1970-01-01T00:01:00.000Z\"");
    arena_free(&arena);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fishers_test),
        cmocka_unit_test(kolmogorov_smirnov),
        cmocka_unit_test(a_tally_keeps_its_promise_through_merges),
        cmocka_unit_test(a_chosen_figure_becomes_a_filter),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
