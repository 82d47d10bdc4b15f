// Groups are known only at the end, but each site belongs to one group. So the first inputs and
// message variants of a group are among the first of its sites.
#include "analysis/diagnosis/retention.h"

#include "base/hash.h"
#include "store/excerpt.h"

SampleRetainer *sample_retainer_new(LoadedJob *run, const DiagnosisOptions *options) {
    SampleRetainer *retainer = NEW(SampleRetainer);
    *retainer = (SampleRetainer){.run = run, .options = options, .sample = sample_new(run)};
    retainer->healthy.min_time = loaded_job_get_options(run)->filter.min_update_time;
    loaded_job_set_backpressure(run, true);
    return retainer;
}

static bool is_redacted(const SampleRetainer *retainer) {
    return loaded_job_get_redaction(retainer->run) != nullptr;
}

static bool needs_more_inputs(const SampleRetainer *retainer, const SiteRetention *site) {
    switch (retainer->options->detail) {
    case DETAIL_INPUTS:
        return site->input_count < MAX_LISTED_INPUTS;
    case DETAIL_COMPARISON:
        return site->input_count < MAX_COMPARED_INPUTS && site->input_bytes < MAX_COMPARED_BYTES;
    default:
        return site->input_count == 0;
    }
}

// Returns false if `set` already has `hash` for `site`.
static bool add_to_set(IdMap *set, uint32_t site, uint64_t hash) {
    return (*id_map_add(set, hash_number(hash, site)))++ == 0;
}

static bool is_needed(SampleRetainer *retainer, const Occurrence *occurrence) {
    bool is_new_site = occurrence->site == retainer->sites.count;
    if (is_new_site)
        VEC_PUSH(retainer->sites, (SiteRetention){});
    if (retainer->options->detail == DETAIL_COUNTS)
        return is_new_site;
    // Which of a fused failure's copies counts is known only after the last file.
    if (occurrence->fused || !occurrence->matches_query)
        return occurrence->fused;
    SiteRetention *site = &retainer->sites.items[occurrence->site];
    bool is_variant = site->variant_count < MAX_VARIANT_COUNT &&
                      add_to_set(&retainer->variants, occurrence->site, occurrence->message_hash);
    site->variant_count += is_variant;
    if (!needs_more_inputs(retainer, site) ||
        !add_to_set(&retainer->inputs, occurrence->site, occurrence->input))
        return is_variant;
    const Segment *segment =
        store_find_segment(loaded_job_get_store(retainer->run), occurrence->number);
    site->input_count++;
    site->input_bytes += estimate_compared_bytes(segment, occurrence->number - segment->first,
                                                 is_redacted(retainer));
    return true;
}

void sample_retainer_add_occurrence(SampleRetainer *retainer, const Occurrence *occurrence) {
    if (is_needed(retainer, occurrence))
        VEC_PUSH(retainer->failures, occurrence->number);
}

// Returns false until the stragglers, which may name a hot key, have been read.
static bool find_hot_keys(SampleRetainer *retainer) {
    if (retainer->has_keys || retainer->options->detail >= DETAIL_BASELINE || is_redacted(retainer))
        return true;
    if (loaded_job_get_status(retainer->run)->resources[RESOURCE_STAGES].state == RESOURCE_PENDING)
        return false;
    key_counts_add_reported_keys(&retainer->keys, retainer->run);
    return retainer->has_keys = true;
}

// `next_failure` is an index into `retainer->failures`.
static void reduce_segment(SampleRetainer *retainer, const Segment *segment, size_t *next_failure) {
    const DiagnosisOptions *options = retainer->options;
    AUTO_FREE bool *is_retained = must_zalloc(segment->count, sizeof *is_retained);
    for (; *next_failure < retainer->failures.count; ++*next_failure) {
        size_t entry = retainer->failures.items[*next_failure] - segment->first;
        if (entry >= segment->count)
            break;
        is_retained[entry] = true;
    }
    if (options->detail == DETAIL_BASELINE ||
        (options->detail <= DETAIL_COMPARISON && !options->baseline))
        healthy_samples_add_segment(&retainer->healthy, segment, is_redacted(retainer),
                                    is_retained);
    key_counts_add_segment(&retainer->keys, segment, loaded_job_get_logs(retainer->run),
                           retainer->sample);
    loaded_job_reduce_segment(retainer->run, retainer->segment_count++, is_retained,
                              retainer->sample);
}

void sample_retainer_reduce_segments(SampleRetainer *retainer, const Scan *scan) {
    if (!find_hot_keys(retainer))
        return;
    const SampleStore *store = loaded_job_get_store(retainer->run);
    const Scan *other = retainer->options->other_scan ? retainer->options->other_scan : scan;
    size_t scanned_count = MIN_OF(scan_get_progress(scan), scan_get_progress(other));
    size_t first_index = retainer->segment_count, next_failure = 0;
    bool needs_all_files = false;
    while (!sample_retainer_is_caught_up(retainer)) {
        const Segment *segment = store->segments.items[retainer->segment_count];
        needs_all_files = segment_awaits_attribution(retainer->run, segment);
        if (needs_all_files || segment->first >= scanned_count)
            break;
        reduce_segment(retainer, segment, &next_failure);
    }
    loaded_job_set_backpressure(retainer->run, !needs_all_files);
    if (next_failure) {
        retainer->failures.count -= next_failure;
        memmove(retainer->failures.items, retainer->failures.items + next_failure,
                retainer->failures.count * sizeof(SampleNumber));
    }
    // The loader may have been paused.
    if (retainer->segment_count > first_index)
        loop_wake(loaded_job_get_runtime(retainer->run)->loop);
}

bool sample_retainer_is_caught_up(const SampleRetainer *retainer) {
    return retainer->segment_count == loaded_job_get_store(retainer->run)->segments.count;
}

void sample_retainer_free(SampleRetainer *retainer) {
    if (!retainer)
        return;
    sample_free(retainer->sample);
    healthy_samples_free(&retainer->healthy);
    key_counts_free(&retainer->keys);
    VEC_FREE(retainer->sites);
    id_map_free(&retainer->inputs);
    id_map_free(&retainer->variants);
    VEC_FREE(retainer->failures);
    free(retainer);
}
