// The fast ways to search, against the plain ones.
#include "decode/value/json.h"
#include "query/rows.h"
#include "store/segments/prefilter.h"
#include "tests/support/unit.h"

static size_t find_naively(Slice text, Slice needle, bool (*is_equal)(Slice, Slice)) {
    for (size_t offset = 0; offset + needle.size <= text.size; offset++)
        if (is_equal((Slice){text.data + offset, needle.size}, needle))
            return offset;
    return SLICE_NOT_FOUND;
}

static size_t find_last_naively(Slice text, Slice needle) {
    for (size_t end = text.size + 1; end-- > 0;)
        if (slice_ends_with(slice_limit(text, end), needle))
            return end - needle.size;
    return SLICE_NOT_FOUND;
}

TEST(only_a_complete_word_is_among_words) {
    const char *words = "keys key_id monkey key";
    assert_true(slice_is_among(S("keys"), words));
    assert_true(slice_is_among(S("key"), words));
    assert_false(slice_is_among(S("id"), words));
    assert_false(slice_is_among(S("monkey key"), words));
    assert_false(slice_is_among(S(""), words));
}

TEST(substring_search_matches_naive_search) {
    uint64_t seed = 2;
    for (size_t round = 0; round < 50000; round++) {
        size_t size = generate_random(&seed) % 300, needle_size = generate_random(&seed) % 6;
        size_t rarity = 1 + round % 4;
        char *text = must_alloc(size + 1), needle[6];
        for (size_t i = 0; i < size + needle_size; i++)
            *(i < size ? &text[i] : &needle[i - size]) = i < size && generate_random(&seed) % rarity
                                                             ? '.'
                                                             : "aAb@`"[generate_random(&seed) % 5];
        Slice whole = {text, size}, part = {needle, needle_size};
        assert_int_equal(slice_find(whole, part), find_naively(whole, part, slice_equal));
        assert_int_equal(slice_find_nocase(whole, part),
                         find_naively(whole, part, slice_equal_nocase));
        assert_int_equal(slice_find_last(whole, part), find_last_naively(whole, part));
        free(text);
    }
}

// A piece of what a user sees of some sample: its stored text, or its value as JSON.
static char *make_random_needle(Sample *sample, uint64_t *seed) {
    sample_seek(sample, (SampleNumber)(generate_random(seed) %
                                       loaded_job_get_store(sample->run)->sample_count));
    Buffer json = {};
    json_write(&json, &sample_get_element(sample)->value);
    Slice text = generate_random(seed) % 2 ? sample_get_stored(sample) : buffer_view(&json);
    text = slice_skip(text, generate_random(seed) % MAX_OF(text.size, 1));
    char *needle = slice_strdup(slice_limit(text, 1 + generate_random(seed) % 12));
    buffer_free(&json);
    return needle;
}

static size_t check_search(LoadedJob *run, Sample *sample, const char *needle) {
    Query *query = query_new(&(QueryOptions){.search = needle}, nullptr);
    RowList *rows = rows_start(run, &(ScanOptions){.query = query}, 0);
    while (rows_get_scan_percent(rows) >= 0)
        runtime_wait(loaded_job_get_runtime(run), nullptr, 0, 1);
    size_t count = 0;
    for (SampleNumber number = 0; number < loaded_job_get_store(run)->sample_count; number++) {
        sample_seek(sample, number);
        if (query_matches(query, sample) &&
            (count == rows_get_count(rows) || rows_get_sample(rows, count++) != number))
            fail_msg("the search for '%s' passed over sample %u", needle, number);
    }
    assert_int_equal(rows_get_count(rows), count);
    rows_free(rows);
    query_free(query);
    return count;
}

TEST(skimming_passes_over_no_match) {
    static const char *const jobs[] = {"demo:orders-failed", "demo:buoys", "demo:parcels",
                                       "demo:meters"};
    uint64_t seed = 3;
    Runtime *runtime = runtime_new(false);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        LoadedJob *run =
            loaded_job_open(runtime, &(LoadOptions){.source.text = jobs[i], .interactive = true});
        while (!loaded_job_is_idle(run))
            runtime_wait(runtime, nullptr, 0, 10);
        Sample *sample = sample_new(run);
        size_t matches = 0;
        for (size_t round = 0; round < 150; round++) {
            char *needle = make_random_needle(sample, &seed);
            matches += check_search(run, sample, needle);
            free(needle);
        }
        assert_true(matches > loaded_job_get_store(run)->sample_count);
        sample_free(sample);
        loaded_job_free(run);
    }
    runtime_free(runtime);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(substring_search_matches_naive_search),
        cmocka_unit_test(only_a_complete_word_is_among_words),
        cmocka_unit_test(skimming_passes_over_no_match),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
