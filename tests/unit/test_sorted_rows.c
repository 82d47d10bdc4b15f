// The rows behind a table, against orders that are known from how the values were made.
#include "query/rows.h"
#include "tests/support/coders.h"

#include <stdio.h>
#include <unistd.h>

// Python reprs, each greater than the one before.
static const char *const ascending[] = {
    "None",
    "False",
    "True",
    "-inf",
    "-100000000000000000002",
    "-100000000000000000001",
    "-9223372036854775808",
    "-9223372036854775807",
    "-2.5",
    "-1",
    "0",
    "Decimal('0.10')",
    "0.5",
    "2",
    "10",
    "9007199254740992",
    "9007199254740993",
    "9223372036854775806",
    "9223372036854775807",
    "9223372036854775808",
    "9223372036854775809",
    "1e+30",
    "inf",
    "nan",
    "''",
    "'10'",
    "'2'",
    "'a'",
    "'a\\x00'",
    "'abcdefghi'",
    "'abcdefghij'",
    "'abcdefghijk'",
    "'gs://a-bucket/with/a/long/shared/prefix/1'",
    "'gs://a-bucket/with/a/long/shared/prefix/1/a/b/c/d/e/f'",
    "'gs://a-bucket/with/a/long/shared/prefix/1/a/b/c/d/e/g'",
    "'gs://a-bucket/with/a/long/shared/prefix/2'",
    "'é'",
    "[1, 2]",
    "[1, 3]",
};

typedef struct {
    char *directory;
    size_t files;
    Runtime *runtime;
    LoadedJob *run;
    RowList *rows;
    uint64_t seed;
} RowsFixture;

// Each element is {'rank': R, 'v': ascending[R]}, and lacks 'v' for a rank of -1.
static void add_file(CoderFixture *bench, RowsFixture *listing, size_t count) {
    Buffer elements = {};
    for (size_t i = 0; i < count; i++) {
        int rank = (int)(generate_random(&listing->seed) % (COUNT_OF(ascending) + 1)) - 1;
        Slice text = arena_format(
            &bench->arena,
            "({'rank': %d%s%s}, %d.0, (GlobalWindow,), PaneInfo(first: True, last: True, timing: "
            "UNKNOWN, index: 0, nonspeculative_index: 0))",
            rank, rank < 0 ? "" : ", 'v': ", rank < 0 ? "" : ascending[rank], 100 * rank);
        buffer_append(&elements, FIELD(1, FIELD(1, text)));
    }
    Slice bytes = FIELD(1, FIELD(1, S("Read.out0")), FIELD(2, buffer_view(&elements)));
    FILE *file = fopen(
        arena_format(&bench->arena, "%s/%zu", listing->directory, listing->files++).data, "w");
    assert_int_equal(fwrite(bytes.data, 1, bytes.size, file), bytes.size);
    fclose(file);
    buffer_free(&elements);
}

static void wait_until_idle(RowsFixture *listing) {
    while (!loaded_job_is_idle(listing->run) || rows_get_scan_percent(listing->rows) >= 0 ||
           rows_get_sort_percent(listing->rows) >= 0)
        runtime_wait(listing->runtime, nullptr, 0, 10);
}

static RowsFixture open_rows(CoderFixture *bench, size_t count, size_t limit) {
    const char *temporary = getenv("TMPDIR");
    RowsFixture listing = {
        .directory = must_format("%s/dfpeek-rows-XXXXXX", temporary ? temporary : "/tmp")};
    assert_non_null(mkdtemp(listing.directory));
    add_file(bench, &listing, count);
    listing.runtime = runtime_new(false);
    listing.run = loaded_job_open(
        listing.runtime, &(LoadOptions){.source.text = listing.directory, .interactive = true});
    while (!loaded_job_get_graph(listing.run))
        runtime_wait(listing.runtime, nullptr, 0, 10);
    listing.rows = rows_start(listing.run, &(ScanOptions){}, limit);
    wait_until_idle(&listing);
    return listing;
}

static void close_rows(CoderFixture *bench, RowsFixture *listing) {
    rows_free(listing->rows);
    loaded_job_free(listing->run);
    runtime_free(listing->runtime);
    while (listing->files--)
        unlink(arena_format(&bench->arena, "%s/%zu", listing->directory, listing->files).data);
    rmdir(listing->directory);
    free(listing->directory);
}

// Strictly, so no sample is listed twice.
static void check_order(RowsFixture *listing, size_t count, int direction, bool by_rank) {
    wait_until_idle(listing);
    assert_int_equal(rows_get_count(listing->rows), count);
    Sample *sample = sample_new(listing->run);
    int64_t before = 0;
    for (size_t i = 0; i < count; i++) {
        sample_seek(sample, rows_get_sample(listing->rows, i));
        int64_t rank = value_find(&sample_get_element(sample)->value, S("rank"))->integer;
        int64_t index = direction * ((by_rank ? rank * INT64_C(1000000) : 0) + sample->number);
        if (i > 0 && index <= before)
            fail_msg("row %zu, of rank %d, is out of order", i, (int)rank);
        before = index;
    }
    assert_int_equal(rows_find_index(listing->rows, sample->number), count - 1);
    sample_free(sample);
}

CODER_TEST(values_of_every_kind_sort_exactly) {
    RowsFixture listing = open_rows(bench, 5000, 0);
    check_order(&listing, 5000, 1, false);
    rows_sort(listing.rows, S("value.v"), false);
    check_order(&listing, 5000, 1, true);
    rows_sort(listing.rows, S("value.v"), true);
    check_order(&listing, 5000, -1, true);
    rows_sort(listing.rows, (Slice){}, false);
    check_order(&listing, 5000, 1, false);
    rows_sort(listing.rows, S("event_time"), true);
    check_order(&listing, 5000, -1, true);
    close_rows(bench, &listing);
}

CODER_TEST(new_samples_are_inserted_in_order) {
    RowsFixture listing = open_rows(bench, 3000, 0);
    rows_sort(listing.rows, S("value.v"), true);
    size_t count = 3000;
    for (size_t more = 1; more < 10000; more *= 20) {
        wait_until_idle(&listing);
        add_file(bench, &listing, more);
        loaded_job_refresh(listing.run);
        check_order(&listing, count += more, -1, true);
    }
    close_rows(bench, &listing);
}

CODER_TEST(a_sort_that_is_overtaken_loses_no_row) {
    RowsFixture listing = open_rows(bench, 3000, 0);
    for (int i = 0; i < 50; i++)
        rows_sort(listing.rows, i % 2 ? S("value.v") : S("id"), false);
    check_order(&listing, 3000, 1, true);
    rows_sort(listing.rows, S("id"), false);
    close_rows(bench, &listing);
}

CODER_TEST(a_limit_ends_the_list) {
    RowsFixture listing = open_rows(bench, 300, 7);
    check_order(&listing, 7, 1, false);
    close_rows(bench, &listing);
}

int main() {
    const struct CMUnitTest tests[] = {
        coder_test(values_of_every_kind_sort_exactly),
        coder_test(new_samples_are_inserted_in_order),
        coder_test(a_sort_that_is_overtaken_loses_no_row),
        coder_test(a_limit_ends_the_list),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
