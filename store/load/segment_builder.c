#include "store/load/segment_builder.h"

#include "decode/dead_letter.h"
#include "store/segments/prefilter.h"

// Small enough for a core's cache, and for the 12 bits of SampleEntry.origin.
#define MAX_SEGMENT_BYTES (256 * KIB)
// A segment past this size is likely to fill, so it is allocated at once, with this much to spare.
#define SMALL_SEGMENT_BYTES (16 * KIB)
#define MAX_SEGMENT_SAMPLE_COUNT 4096

void pending_segment_free(PendingSegment *pending) {
    segment_free(pending->segment);
    VEC_FREE(pending->names);
    VEC_FREE(pending->failures);
    arena_free(&pending->arena);
}

static SegmentRange add_bytes(SegmentBuilder *builder, Slice bytes) {
    // Offset 0 stands for an absent text.
    if (builder->bytes.size == 0)
        buffer_push(&builder->bytes, '\0');
    if (builder->bytes.size > SMALL_SEGMENT_BYTES && builder->bytes.capacity < MAX_SEGMENT_BYTES)
        buffer_reserve(&builder->bytes, MAX_SEGMENT_BYTES);
    SegmentRange span = {(uint32_t)builder->bytes.size, (uint32_t)bytes.size};
    buffer_append(&builder->bytes, bytes);
    return span;
}

// Interns `text` in the segment, since traces and ids repeat between exceptions.
static SegmentRange intern_text(SegmentBuilder *builder, Slice text) {
    if (text.size == 0)
        return (SegmentRange){};
    bool added;
    size_t number = map_add(&builder->texts, text, &added);
    if (added)
        VEC_PUSH(builder->text_spans, add_bytes(builder, text));
    return builder->text_spans.items[number];
}

static bool is_same_origin(const SegmentBuilder *builder, size_t origin, const RawSample *sample) {
    const ElementHints *hints = &builder->origins.items[origin].hints;
    return hints->form == sample->hints.form && hints->sdk == sample->hints.sdk &&
           hints->coder == sample->hints.coder &&
           slice_equal(builder->pending.names.items[origin].pcollection, sample->pcollection);
}

static uint16_t intern_origin(SegmentBuilder *builder, const RawSample *sample, Slice producer) {
    if (builder->origins.count && is_same_origin(builder, builder->last_origin, sample))
        return builder->last_origin;
    uintptr_t hints[] = {sample->hints.form, sample->hints.sdk, (uintptr_t)sample->hints.coder};
    builder->key.size = 0;
    buffer_append(&builder->key, AS_MAP_KEY(hints));
    buffer_append(&builder->key, sample->pcollection);
    bool added;
    builder->last_origin =
        (uint16_t)map_add(&builder->origin_numbers, buffer_view(&builder->key), &added);
    if (added) {
        PendingSegment *pending = &builder->pending;
        // The elements of a PCollection have one type, so the first stands for all.
        VEC_PUSH(builder->origins,
                 (SampleOrigin){.hints = sample->hints,
                                .may_hold_dead_letters = may_be_dead_letter(sample->element)});
        VEC_PUSH(pending->names, (OriginNames){arena_copy(&pending->arena, sample->pcollection),
                                               arena_copy(&pending->arena, producer)});
    }
    return builder->last_origin;
}

static void record_failure(SegmentBuilder *builder, uint16_t origin, Slice transform) {
    PendingSegment *pending = &builder->pending;
    builder->key.size = 0;
    buffer_append(&builder->key, AS_MAP_KEY(origin));
    buffer_append(&builder->key, transform);
    bool added;
    map_add(&builder->failure_sites, buffer_view(&builder->key), &added);
    if (added)
        VEC_PUSH(pending->failures, (FailureSite){origin, arena_copy(&pending->arena, transform)});
    builder->exception_count++;
}

void segment_builder_add_sample(SegmentBuilder *builder, const RawSample *sample, Slice producer,
                                uint32_t position) {
    // Filled in its slot: copying a struct just after its bit-fields were set stalls the CPU.
    VEC_RESERVE(builder->entries, builder->entries.count + 1);
    SampleEntry *entry = &builder->entries.items[builder->entries.count++];
    *entry = (SampleEntry){.element = add_bytes(builder, sample->element),
                           .sampled_at = sample->sampled_at,
                           .position = position,
                           .origin = intern_origin(builder, sample, producer),
                           .synthesized = builder->prepares_search
                                              ? find_synthesized_kinds(sample->element)
                                              : SYNTHESIZED_ANYTHING};
    bool failed = sample->error.data || sample->failed_transform.size;
    if (failed)
        record_failure(builder, entry->origin, sample->failed_transform);
    if (failed || sample->extra_fields.size) {
        SampleDetail detail = {.failed = failed};
        detail.error = intern_text(builder, sample->error);
        detail.failed_transform = intern_text(builder, sample->failed_transform);
        detail.instruction = intern_text(builder, sample->instruction);
        detail.unmapped =
            sample->extra_fields.size ? add_bytes(builder, sample->extra_fields) : (SegmentRange){};
        VEC_PUSH(builder->details, detail);
        entry->detail = (uint16_t)builder->details.count;
    }
}

bool segment_builder_is_full(const SegmentBuilder *builder) {
    return builder->bytes.size >= MAX_SEGMENT_BYTES ||
           builder->entries.count == MAX_SEGMENT_SAMPLE_COUNT;
}

static Segment *build_segment(SegmentBuilder *builder) {
    Segment parts = {.file = builder->file,
                     .count = (uint32_t)builder->entries.count,
                     .exception_count = builder->exception_count,
                     .origin_count = (uint32_t)builder->origins.count,
                     .entries = builder->entries.items,
                     .origins = builder->origins.items,
                     .details = builder->details.items,
                     .bytes = spillable_buffer_move(builder->spill, &builder->bytes)};
    return segment_pack(&parts, builder->details.count);
}

static void free_tables(SegmentBuilder *builder) {
    map_free(&builder->origin_numbers);
    map_free(&builder->failure_sites);
    map_free(&builder->texts);
}

bool segment_builder_flush(SegmentBuilder *builder, PendingSegment *pending) {
    if (builder->entries.count == 0)
        return false;
    *pending = builder->pending;
    pending->segment = build_segment(builder);
    builder->pending = (PendingSegment){};
    builder->entries.count = builder->origins.count = 0;
    builder->details.count = builder->text_spans.count = builder->exception_count = 0;
    free_tables(builder);
    return true;
}

void segment_builder_free(SegmentBuilder *builder) {
    pending_segment_free(&builder->pending);
    buffer_free(&builder->bytes);
    buffer_free(&builder->key);
    VEC_FREE(builder->entries);
    VEC_FREE(builder->origins);
    VEC_FREE(builder->details);
    VEC_FREE(builder->text_spans);
    free_tables(builder);
}
