#include "base/limits.h"
#include "store/load/dedup.h"
#include "tests/support/unit.h"

// Each letter is a sample. Gives those that count as new.
static Slice read_version(SpillFile *spill, SpillableBuffer *kept, const char *letters,
                          Buffer *added) {
    added->size = 0;
    SampleHistory history = sample_history_load(kept);
    for (; *letters; letters++)
        if (sample_history_add(&history, &(RawSample){.element = {letters, 1}}))
            buffer_push(added, *letters);
    sample_history_save(&history, spill, kept);
    return buffer_view(added);
}

TEST(a_rewrite_adds_only_what_is_new_after_the_history_was_spilled) {
    SpillFile *spill = spill_file_new(32 * MIB);
    Buffer added = {};
    buffer_repeat(&added, 'x', 32 * MIB);
    SpillableBuffer ballast = spillable_buffer_new(spill, buffer_view(&added)), kept = {};
    assert_slice_equal(read_version(spill, &kept, "abb", &added), "abb");
    assert_null(kept.resident);
    assert_slice_equal(read_version(spill, &kept, "bbbca", &added), "bc");
    assert_slice_equal(read_version(spill, &kept, "d", &added), "d");
    assert_slice_equal(read_version(spill, &kept, "aabbbcd", &added), "a");
    buffer_free(&added);
    spillable_buffer_free(&kept);
    spillable_buffer_free(&ballast);
    spill_file_free(spill);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rewrite_adds_only_what_is_new_after_the_history_was_spilled),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
