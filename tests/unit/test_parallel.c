#include "base/arena.h"
#include "base/parallel.h"
#include "tests/support/unit.h"

constexpr size_t MAX_COUNT = 5000;
constexpr size_t BATCH_SIZE = 64;

typedef struct {
    Slice texts[MAX_COUNT];
    Arena arenas[MAX_COUNT / BATCH_SIZE + 1];
    int visit_counts[MAX_COUNT];
} LoopResults;

static void format_indexes(void *context, size_t start, size_t end) {
    LoopResults *results = context;
    for (size_t i = start; i < end; i++) {
        results->visit_counts[i]++;
        results->texts[i] = arena_format(&results->arenas[start / BATCH_SIZE], "%0100zu", i);
    }
}

TEST(each_index_is_visited_once_and_one_arena_adopts_the_results) {
    static const size_t counts[] = {0, 1, BATCH_SIZE, BATCH_SIZE + 1, MAX_COUNT};
    for (const size_t *count = counts; count < counts + COUNT_OF(counts); count++) {
        CLEANUP(free_pointer) LoopResults *results = NEW(LoopResults);
        CLEANUP(arena_free) Arena arena = {};
        parallel_for(*count, BATCH_SIZE, format_indexes, results);
        for (size_t i = 0; i < COUNT_OF(results->arenas); i++) {
            arena_adopt(&arena, &results->arenas[i]);
            arena_free(&results->arenas[i]);
        }
        for (size_t i = 0; i < MAX_COUNT; i++)
            assert_int_equal(results->visit_counts[i], i < *count);
        for (size_t i = 0; i < *count; i++)
            assert_true(slice_equal(results->texts[i], arena_format(&arena, "%0100zu", i)));
    }
}

TEST(an_arena_keeps_its_contents_as_it_grows_by_mapped_blocks) {
    constexpr size_t allocation_count = 120;
    CLEANUP(arena_free) Arena arena = {};
    for (int round = 0; round < 2; round++, arena_reset(&arena)) {
        Slice parts[allocation_count];
        for (size_t i = 0; i < allocation_count; i++) {
            size_t size = i % 60 ? 100'000 + i : 5'000'000;
            parts[i] = (Slice){memset(arena_alloc(&arena, size), (int)i, size), size};
        }
        for (size_t i = 0; i < allocation_count; i++) {
            assert_int_equal(parts[i].data[0], i);
            assert_int_equal(parts[i].data[parts[i].size - 1], i);
        }
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_index_is_visited_once_and_one_arena_adopts_the_results),
        cmocka_unit_test(an_arena_keeps_its_contents_as_it_grows_by_mapped_blocks),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
