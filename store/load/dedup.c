#include "store/load/dedup.h"

#include "base/hash.h"

static int compare_hashes(const void *left, const void *right) {
    return ORDER_OF(*(const uint64_t *)left, *(const uint64_t *)right);
}

SampleHistory sample_history_load(const SpillableBuffer *saved) {
    SampleHistory history = {.earlier_count = saved->size / sizeof(uint64_t)};
    if (history.earlier_count == 0)
        return history;
    CLEANUP(buffer_free) Buffer scratch = {};
    VEC_RESERVE(history.hashes, history.earlier_count);
    memcpy(history.hashes.items, spillable_buffer_read(saved, 0, saved->size, &scratch).data,
           saved->size);
    history.hashes.count = history.earlier_count;
    VEC_SORT(history.hashes, compare_hashes);
    history.is_repeated = must_zalloc(history.earlier_count, sizeof(bool));
    return history;
}

bool sample_history_add(SampleHistory *history, const RawSample *sample) {
    uint64_t hash = hash_bytes(sample->element, (uint64_t)sample->sampled_at);
    hash = hash_bytes(sample->error, hash_bytes(sample->pcollection, hash));
    // Matched entries precede unmatched entries with the same hash.
    size_t low = 0, high = history->earlier_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        uint64_t known = history->hashes.items[middle];
        if (known < hash || (known == hash && history->is_repeated[middle]))
            low = middle + 1;
        else
            high = middle;
    }
    if (low < history->earlier_count && history->hashes.items[low] == hash) {
        history->is_repeated[low] = true;
        return false;
    }
    VEC_PUSH(history->hashes, hash);
    return true;
}

void sample_history_save(SampleHistory *history, SpillFile *spill, SpillableBuffer *saved) {
    if (history->hashes.count > history->earlier_count) {
        spillable_buffer_free(saved);
        *saved = spillable_buffer_new(spill, (Slice){(const char *)history->hashes.items,
                                                     history->hashes.count * sizeof(uint64_t)});
    }
    VEC_FREE(history->hashes);
    free(history->is_repeated);
}
