#include "query/segment_prefilter.h"

#include "store/segments/prefilter.h"

SegmentPrefilter segment_prefilter_create(const SampleSearch *search, const Segment *segment,
                                          Sample *sample) {
    bool is_plain = search && search->pattern && pattern_get_literal(search->pattern).size &&
                    !pattern_needs_context(search->pattern) &&
                    !loaded_job_get_redaction(sample->run);
    return (SegmentPrefilter){
        .search = is_plain ? search : nullptr, .segment = segment, .sample = sample};
}

static void find_next_match(SegmentPrefilter *prefilter, size_t offset) {
    Slice bytes = sample_get_segment_bytes(prefilter->sample), match;
    bool found = pattern_find(prefilter->search->pattern, slice_skip(bytes, offset),
                              &prefilter->sample->arena, &match);
    prefilter->match_offset = found ? (size_t)(match.data - bytes.data) : SIZE_MAX;
}

uint32_t segment_prefilter_find_next(SegmentPrefilter *prefilter, uint32_t entry) {
    if (!prefilter->search)
        return entry;
    const Segment *segment = prefilter->segment;
    unsigned kinds = prefilter->search->synthesized_kinds | SYNTHESIZED_ANYTHING;
    for (; entry < segment->count; entry++) {
        const SampleEntry *next = &segment->entries[entry];
        if (next->synthesized & kinds ||
            (next->detail && segment->details[next->detail - 1].failed))
            break;
        size_t end = (size_t)next->element.offset + next->element.size;
        if (prefilter->match_offset < next->element.offset)
            find_next_match(prefilter, next->element.offset);
        if (prefilter->match_offset < end)
            break;
    }
    return entry;
}
