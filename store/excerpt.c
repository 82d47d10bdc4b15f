#include "store/excerpt.h"

#include "base/hash.h"
#include "store/loaded_job_internal.h"

typedef struct {
    Sample *sample; // in the source segment
    Buffer bytes;
    IdMap offsets; // a source offset to that in `bytes`, since exceptions share their texts
    VEC(SampleEntry) entries;
    VEC(SampleOrigin) origins;
    VEC(SampleDetail) details;
    VEC(uint16_t) indexes;
    uint32_t exception_count;
} ExcerptBuilder;

// What is known of one origin of the source segment.
typedef struct {
    uint16_t number; // index in the excerpt's origins plus one; 0 if it is not there
    bool has_final_prefixes;
} OriginCopy;

static SegmentRange copy_range(ExcerptBuilder *builder, SegmentRange range) {
    if (range.offset == 0)
        return range;
    // Offset 0 stands for an absent text.
    if (builder->bytes.size == 0)
        buffer_push(&builder->bytes, '\0');
    SegmentRange copy = {(uint32_t)builder->bytes.size, range.size};
    const char *source = sample_get_segment_bytes(builder->sample).data;
    buffer_append(&builder->bytes, (Slice){source + range.offset, range.size});
    return copy;
}

static SegmentRange intern_range(ExcerptBuilder *builder, SegmentRange range) {
    uint32_t *offset = id_map_add(&builder->offsets, hash_number(range.offset, range.size));
    if (!*offset)
        *offset = copy_range(builder, range).offset;
    return (SegmentRange){*offset, range.size};
}

static void copy_entry(ExcerptBuilder *builder, const Segment *segment, uint32_t index,
                       OriginCopy *origin) {
    SampleEntry entry = segment->entries[index];
    if (!origin->number) {
        VEC_PUSH(builder->origins, segment->origins[entry.origin]);
        origin->number = (uint16_t)builder->origins.count;
    }
    entry.origin = origin->number - 1U;
    // The excerpt lacks the neighbours from which the length prefixes are inferred.
    if (!origin->has_final_prefixes) {
        sample_move_to_entry(builder->sample, index);
        origin->has_final_prefixes = sample_infer_prefixes(
            builder->sample, &builder->origins.items[entry.origin].hints.prefixes);
    }
    entry.element = copy_range(builder, entry.element);
    if (entry.detail) {
        const SampleDetail *detail = &segment->details[entry.detail - 1];
        SampleDetail copy = {.failed = detail->failed};
        copy.error = intern_range(builder, detail->error);
        copy.failed_transform = intern_range(builder, detail->failed_transform);
        copy.instruction = intern_range(builder, detail->instruction);
        copy.unmapped = copy_range(builder, detail->unmapped);
        VEC_PUSH(builder->details, copy);
        entry.detail = (uint16_t)builder->details.count;
        builder->exception_count += detail->failed;
    }
    VEC_PUSH(builder->entries, entry);
    VEC_PUSH(builder->indexes, (uint16_t)index);
}

void loaded_job_reduce_segment(LoadedJob *run, size_t index, const bool *is_retained,
                               Sample *sample) {
    SampleStore *store = &run->load.store;
    const Segment *segment = store->segments.items[index];
    ExcerptBuilder builder = {.sample = sample};
    AUTO_FREE OriginCopy *origins = must_zalloc(segment->origin_count, sizeof *origins);
    sample_enter_segment(sample, segment, run->logs, true);
    for (uint32_t i = 0; i < segment->count; i++)
        if (is_retained[i])
            copy_entry(&builder, segment, i, &origins[segment->entries[i].origin]);
    Segment parts = {.file = segment->file,
                     .first = segment->first,
                     .count = (uint32_t)builder.entries.count,
                     .exception_count = builder.exception_count,
                     .origin_count = (uint32_t)builder.origins.count,
                     .entries = builder.entries.items,
                     .origins = builder.origins.items,
                     .details = builder.details.items,
                     .indexes = builder.indexes.items};
    store_release_segment(store, index);
    if (parts.count) {
        parts.bytes = spillable_buffer_new(store->excerpt_spill, buffer_view(&builder.bytes));
        store->segments.items[index] = segment_pack(&parts, builder.details.count);
    }
    buffer_free(&builder.bytes);
    id_map_free(&builder.offsets);
    VEC_FREE(builder.entries);
    VEC_FREE(builder.origins);
    VEC_FREE(builder.details);
    VEC_FREE(builder.indexes);
}
