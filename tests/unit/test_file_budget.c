#include "store/load/file_budget.h"
#include "tests/support/unit.h"

constexpr size_t FILE_COUNT = 2000;
constexpr size_t BUDGET = 100;

// File N was written at N + 1 seconds.
typedef struct {
    LoadContext load;
    Source source;
    FileBudget budget;
    unsigned fetch_counts[FILE_COUNT];
} BudgetFixture;

static void record_fetch(void *context, const SourceObject *object) {
    size_t number = (size_t)(object->updated / MICROS_PER_SECOND - 1);
    AUTO_FREE char *url = must_format("gs://bucket/worker-%zu/%zu.pb", number % 7, number);
    assert_string_equal(object->url, url);
    assert_string_equal(object->name, url + strlen("gs://bucket/"));
    ((BudgetFixture *)context)->fetch_counts[number]++;
}

static BudgetFixture *create_fixture() {
    BudgetFixture *fixture = NEW(BudgetFixture);
    fixture->load.options.budget.count = BUDGET;
    fixture->source.is_remote = true;
    file_budget_init(&fixture->budget, &fixture->load, record_fetch, fixture);
    fixture->budget.source = &fixture->source;
    file_budget_start(&fixture->budget);
    return fixture;
}

static void free_fixture(BudgetFixture *fixture) {
    file_budget_free(&fixture->budget);
    free(fixture);
}

// Lists the first `count` files as the loader does, in an order that is unrelated to their times.
static void list_files(BudgetFixture *fixture, size_t count, int64_t size) {
    for (size_t i = 0; i < count; i++) {
        size_t number = i * 7919 % count;
        AUTO_FREE char *url = must_format("gs://bucket/worker-%zu/%zu.pb", number % 7, number);
        SourceObject object = {url, url + strlen("gs://bucket/"), size, .generation = 1,
                               .updated = (Micros)(number + 1) * MICROS_PER_SECOND};
        if (!fixture->fetch_counts[number] && !file_budget_defer(&fixture->budget, &object))
            record_fetch(fixture, &object);
    }
    fixture->load.status.files.listed = true;
    file_budget_end_listing(&fixture->budget);
    file_budget_poll(&fixture->budget);
}

static void assert_fetched_range(const BudgetFixture *fixture, size_t start, size_t end) {
    for (size_t number = 0; number < FILE_COUNT; number++)
        assert_int_equal(fixture->fetch_counts[number], number >= start && number < end);
}

TEST(the_newest_files_are_fetched_once_however_often_they_are_listed) {
    BudgetFixture *fixture = create_fixture();
    list_files(fixture, 1000, 1);
    assert_fetched_range(fixture, 900, 1000);
    list_files(fixture, 1050, 1);
    assert_fetched_range(fixture, 900, 1050);
    assert_int_equal(deferred_files_get_newest_time(fixture->budget.deferred),
                     900 * MICROS_PER_SECOND);
    FileSelection more = {BUDGET, .is_additional = true};
    assert_int_equal(file_budget_select(&fixture->budget, &more), BUDGET);
    assert_int_equal(file_budget_select(&fixture->budget, &more), BUDGET);
    assert_fetched_range(fixture, 700, 1050);
    free_fixture(fixture);
}

TEST(a_time_range_selects_its_oldest_or_its_newest_files) {
    for (size_t count = 0; count < 40; count++)
        for (int is_oldest_first = 0; is_oldest_first < 2; is_oldest_first++) {
            BudgetFixture *fixture = create_fixture();
            list_files(fixture, 1000, 1);
            memset(fixture->fetch_counts, 0, sizeof fixture->fetch_counts);
            FileSelection selection = {count, 101 * MICROS_PER_SECOND, 130 * MICROS_PER_SECOND,
                                       .is_oldest_first = is_oldest_first};
            size_t expected = MIN_OF(count, 30), start = is_oldest_first ? 100 : 130 - expected;
            assert_int_equal(file_budget_select(&fixture->budget, &selection), expected);
            assert_fetched_range(fixture, start, start + expected);
            free_fixture(fixture);
        }
}

TEST(large_files_end_a_selection_early) {
    BudgetFixture *fixture = create_fixture();
    list_files(fixture, 1000, MAX_SELECTED_BYTES / 8);
    assert_fetched_range(fixture, 992, 1000);
    free_fixture(fixture);
}

TEST(a_listing_after_a_long_pause_keeps_to_a_budget_and_has_the_newest_files) {
    BudgetFixture *fixture = create_fixture();
    list_files(fixture, 0, 1);
    list_files(fixture, FILE_COUNT, 1);
    assert_int_equal(deferred_files_get_count(fixture->budget.deferred), FILE_COUNT - 2 * BUDGET);
    for (size_t number = FILE_COUNT - BUDGET; number < FILE_COUNT; number++)
        assert_int_equal(fixture->fetch_counts[number], 1);
    free_fixture(fixture);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_newest_files_are_fetched_once_however_often_they_are_listed),
        cmocka_unit_test(a_time_range_selects_its_oldest_or_its_newest_files),
        cmocka_unit_test(large_files_end_a_selection_early),
        cmocka_unit_test(a_listing_after_a_long_pause_keeps_to_a_budget_and_has_the_newest_files),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
