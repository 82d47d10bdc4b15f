// Any text and any pipeline. The first line is the value of a secret option.
#include "job/secrets/pipeline.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Slice text = {(const char *)data, size}, value = {};
    slice_read_line(&text, &value);
    Masker *masker = masker_new();
    masker_add_value(masker, slice_limit(value, 64));
    masker_publish_values(masker);
    Arena arena = {};
    Slice masked = mask_text(masker, text, 0, &arena);
    if (!slice_equal(mask_text(masker, masked, 0, &arena), masked) ||
        mask_text(masker, text, MASK_KEEP_SIZE, &arena).size != text.size ||
        mask_pipeline(masker, text, &arena).size != text.size)
        abort();
    arena_free(&arena);
    masker_free(masker);
    return 0;
}
