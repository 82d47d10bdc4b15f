#include "base/memory.h"
#include "base/sort.h"
#include "tests/support/unit.h"

constexpr size_t MAX_COUNT = 200;

static size_t comparison_count;

static int compare_keys(const void *left, const void *right) {
    comparison_count++;
    return ORDER_OF(*(const int *)left, *(const int *)right);
}

// Equal keys must keep their order, which is that of their addresses.
static void sort_and_check(int *keys, size_t count) {
    void *items[MAX_COUNT];
    for (size_t i = 0; i < count; i++)
        items[i] = &keys[i];
    comparison_count = 0;
    sort_pointers(items, count, compare_keys);
    for (size_t i = 1; i < count; i++) {
        const int *previous = items[i - 1], *next = items[i];
        assert_true(*previous < *next || (*previous == *next && previous < next));
    }
}

TEST(sorting_is_stable) {
    int keys[MAX_COUNT];
    for (size_t count = 0; count <= MAX_COUNT; count++) {
        for (size_t i = 0; i < count; i++)
            keys[i] = (int)(i * i * 7919 % (count / 3 + 1));
        sort_and_check(keys, count);
        for (size_t i = 0; i < count; i++)
            keys[i] = -(int)(i / 3);
        sort_and_check(keys, count);
    }
}

TEST(ordered_input_takes_a_linear_number_of_comparisons) {
    int keys[MAX_COUNT];
    for (int step = -1; step <= 1; step++) {
        for (size_t i = 0; i < MAX_COUNT; i++)
            keys[i] = step * (int)i;
        sort_and_check(keys, MAX_COUNT);
        assert_true(comparison_count < 2 * MAX_COUNT);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_is_stable),
        cmocka_unit_test(ordered_input_takes_a_linear_number_of_comparisons),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
