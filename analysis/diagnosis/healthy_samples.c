#include "analysis/diagnosis/healthy_samples.h"

#include "store/load/file_metadata.h"

size_t estimate_compared_bytes(const Segment *segment, uint32_t entry, bool is_redacted) {
    const SampleEntry *found = &segment->entries[entry];
    // An exported record holds more than its element, and redaction shortens an element.
    bool is_exact = !is_redacted && segment->origins[found->origin].hints.form != STORED_RECORD;
    return found->element.size / (is_exact ? 1 : 4);
}

static void select_sample(HealthySampler *sampler, SampleNumber number) {
    VEC_PUSH(sampler->selected, number);
    if (sampler->selected.count < MAX_HEALTHY_COUNT)
        return;
    sampler->selected.count /= 2;
    sampler->stride *= 2;
    for (size_t i = 0; i < sampler->selected.count; i++)
        sampler->selected.items[i] = sampler->selected.items[2 * i];
}

// Under any stride that selects `index`, a comparison first reads the earlier multiples of the
// largest such stride. Returns false if those already reach MAX_COMPARED_BYTES.
static bool reserve_bytes(HealthySampler *sampler, size_t index, size_t size) {
    size_t level = index ? (size_t)__builtin_ctzll(index) : COUNT_OF(sampler->needed_bytes) - 1;
    if (sampler->needed_bytes[level] >= MAX_COMPARED_BYTES)
        return false;
    for (size_t i = 0; i <= level; i++)
        sampler->needed_bytes[i] += size;
    return true;
}

static HealthySampler *intern_sampler(HealthySamples *samples, Slice pcollection) {
    HealthySampler *sampler = map_get(&samples->samplers, pcollection);
    if (!sampler) {
        map_put(&samples->samplers, pcollection, sampler = NEW(HealthySampler));
        sampler->stride = 1;
    }
    return sampler;
}

void healthy_samples_add_segment(HealthySamples *samples, const Segment *segment, bool is_redacted,
                                 bool *is_needed) {
    AUTO_FREE HealthySampler **samplers = must_alloc(segment->origin_count * sizeof *samplers);
    for (size_t i = 0; i < segment->origin_count; i++)
        samplers[i] = intern_sampler(samples, segment->origins[i].pcollection->name);
    for (uint32_t i = 0; i < segment->count; i++) {
        const SampleEntry *entry = &segment->entries[i];
        if ((entry->detail && segment->details[entry->detail - 1].failed) ||
            is_written_before(entry->sampled_at, samples->min_time))
            continue;
        HealthySampler *sampler = samplers[entry->origin];
        size_t index = sampler->seen++;
        if (index & (sampler->stride - 1))
            continue;
        select_sample(sampler, segment->first + i);
        if (is_needed)
            is_needed[i] |=
                reserve_bytes(sampler, index, estimate_compared_bytes(segment, i, is_redacted));
    }
}

const HealthySampler *healthy_samples_get_sampler(const HealthySamples *samples,
                                                  Slice pcollection) {
    static const HealthySampler empty = {.stride = 1};
    const HealthySampler *sampler = map_get(&samples->samplers, pcollection);
    return sampler ? sampler : &empty;
}

void healthy_samples_free(HealthySamples *samples) {
    for (size_t i = 0; i < samples->samplers.entries.count; i++) {
        HealthySampler *sampler = samples->samplers.entries.items[i].value;
        VEC_FREE(sampler->selected);
        free(sampler);
    }
    map_free(&samples->samplers);
}
