#include "store/segments/store.h"

#include "base/limits.h"

#include <assert.h>

constexpr size_t MAX_RESIDENT_SEGMENT_BYTES = 32 * MIB;
constexpr size_t MAX_RESIDENT_EXCERPT_BYTES = 24 * MIB;

void store_init(SampleStore *store) {
    *store = (SampleStore){.spill = spill_file_new(MAX_RESIDENT_SEGMENT_BYTES),
                           .excerpt_spill = spill_file_new(MAX_RESIDENT_EXCERPT_BYTES)};
}

void store_free(SampleStore *store) {
    for (size_t i = 0; i < store->segments.count; i++)
        segment_free(store->segments.items[i]);
    VEC_FREE(store->segments);
    VEC_FREE(store->first_numbers);
    spill_file_free(store->spill);
    spill_file_free(store->excerpt_spill);
}

void store_append_segment(SampleStore *store, Segment *segment) {
    segment->first = (SampleNumber)store->sample_count;
    store->sample_count += segment->count;
    store->exception_count += segment->exception_count;
    store->held_bytes += segment->bytes.size;
    VEC_PUSH(store->segments, segment);
    VEC_PUSH(store->first_numbers, segment->first);
}

void store_release_segment(SampleStore *store, size_t index) {
    assert(index < store->segments.count && store->segments.items[index]);
    store->held_bytes -= store->segments.items[index]->bytes.size;
    segment_free(store->segments.items[index]);
    store->segments.items[index] = nullptr;
}

const Segment *store_find_segment(const SampleStore *store, SampleNumber number) {
    assert(number < store->sample_count);
    size_t low = 0, high = store->first_numbers.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(store->first_numbers.items[middle] <= number ? &low : &high) = middle;
    }
    return store->segments.items[low];
}

static void *copy_array(char **cursor, const void *items, size_t size) {
    void *start = *cursor;
    if (size)
        memcpy(start, items, size);
    *cursor += size;
    return start;
}

Segment *segment_pack(const Segment *parts, size_t detail_count) {
    size_t entries = parts->count * sizeof(SampleEntry);
    size_t origins = parts->origin_count * sizeof(SampleOrigin);
    size_t details = detail_count * sizeof(SampleDetail);
    size_t indexes = parts->indexes ? parts->count * sizeof *parts->indexes : 0;
    Segment *segment = must_alloc(sizeof *segment + entries + origins + details + indexes);
    *segment = *parts;
    char *cursor = (char *)(segment + 1);
    segment->entries = copy_array(&cursor, parts->entries, entries);
    segment->origins = copy_array(&cursor, parts->origins, origins);
    segment->details = copy_array(&cursor, parts->details, details);
    segment->indexes = indexes ? copy_array(&cursor, parts->indexes, indexes) : nullptr;
    return segment;
}

void segment_free(Segment *segment) {
    if (segment)
        spillable_buffer_free(&segment->bytes);
    free(segment);
}
