#include "decode/container/layout_cache.h"

#include "decode/container/infer.h"
#include "decode/container/names.h"

#define IS_ELEMENT_PATH (1U << 16)

LayoutCache *layout_cache_new(const ContainerHints *hints, Error *error) {
    LayoutCache *cache = NEW(LayoutCache);
    cache->hints =
        hints ? *hints
              : (ContainerHints){.job_start_time = TIME_UNKNOWN, .job_end_time = TIME_UNKNOWN};
    pthread_mutex_init(&cache->lock, nullptr);
    if (layout_override_parse(cache->hints.layout, &cache->override, error))
        return cache;
    layout_cache_free(cache);
    return nullptr;
}

size_t layout_cache_count_layouts(LayoutCache *cache) {
    pthread_mutex_lock(&cache->lock);
    size_t count = cache->element_path_count + cache->guesses.exclusions.entries.count;
    pthread_mutex_unlock(&cache->lock);
    return count;
}

void layout_cache_free(LayoutCache *cache) {
    if (!cache)
        return;
    layout_override_free(&cache->override);
    coder_inference_free(&cache->guesses);
    id_map_free(&cache->traits);
    candidate_scores_free(&cache->scores);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

// Returns -1 if no file with samples has `hash`.
static int64_t get_cached_traits(const LayoutCache *cache, uint64_t hash) {
    return (int64_t)id_map_get(&cache->traits, hash) - 1;
}

static void add_path_hash(LayoutCache *cache, uint64_t hash, unsigned traits) {
    unsigned known = (unsigned)MAX_OF(get_cached_traits(cache, hash), 0);
    cache->element_path_count += traits && !known;
    *id_map_add(&cache->traits, hash) = (known | traits) + 1;
}

void layout_cache_add(LayoutCache *cache, const RecordTree *tree, Slice name) {
    pthread_mutex_lock(&cache->lock);
    add_path_hash(cache, hash_name_pattern(name, false), 0);
    add_path_hash(cache, hash_name_pattern(name, true), 0);
    add_path_hash(cache, hash_base_name_pattern(name), 0);
    FOR_EACH_PATH (path, tree) {
        bool is_own_element = path->role == ROLE_ELEMENT && path->stats.elements;
        if (path->is_live || path->parent->role == ROLE_TIME)
            add_path_hash(cache, path->hash,
                          is_own_element ? IS_ELEMENT_PATH | path->stats.traits : 0);
    }
    pthread_mutex_unlock(&cache->lock);
}

typedef struct {
    size_t known, unknown;
} SchemaOverlap;

static void compare_fields(const LayoutCache *cache, const SchemaPath *parent,
                           SchemaOverlap *overlap) {
    for (const SchemaPath *path = parent->first_child; path; path = path->next_sibling) {
        int64_t traits = get_cached_traits(cache, path->hash);
        if (path->stats.filled == 0)
            continue;
        if (traits < 0) {
            // This may be the first file with an exception.
            bool is_failure = path->evidence_below && !path->stats.times;
            overlap->unknown +=
                !is_failure && (parent->stats.containers || parent->is_open || !parent->parent);
            continue;
        }
        size_t before = overlap->known;
        if (traits == 0 || path->stats.strings == 0)
            compare_fields(cache, path, overlap);
        overlap->known += overlap->known == before;
    }
}

// Requires more than a common field: job output may share a key with samples, and every text file
// has lines.
static bool is_similar_file(const LayoutCache *cache, const RecordTree *tree, Slice name,
                            bool names_pcollection) {
    SchemaOverlap overlap = {};
    compare_fields(cache, tree->root, &overlap);
    if (overlap.unknown * 3 > overlap.known)
        return false;
    // Plain lines have one field, which a marker file in a PCollection's directory has too.
    bool is_named_alike =
        overlap.known > 1 || get_cached_traits(cache, hash_base_name_pattern(name)) == 0;
    return overlap.known > 2 || (names_pcollection && is_named_alike) || has_pcollection_id(tree) ||
           get_cached_traits(cache, hash_name_pattern(name, false)) == 0 ||
           (overlap.known == 2 && get_cached_traits(cache, hash_name_pattern(name, true)) == 0);
}

void layout_cache_apply(LayoutCache *cache, RecordTree *tree, Slice name,
                        bool pcollection_is_named) {
    pthread_mutex_lock(&cache->lock);
    bool is_similar =
        cache->element_path_count && is_similar_file(cache, tree, name, pcollection_is_named);
    FOR_EACH_PATH (path, tree) {
        int64_t traits = get_cached_traits(cache, path->hash);
        if (is_similar && traits > 0 && path->stats.strings) {
            path->stats.traits |= (unsigned)traits & ~(IS_ELEMENT_PATH | TRAIT_PREFIXED);
            force_role(path, ROLE_ELEMENT);
        }
    }
    pthread_mutex_unlock(&cache->lock);
}

void layout_cache_observe(LayoutCache *cache, const IdObservations *observations) {
    pthread_mutex_lock(&cache->lock);
    candidate_scores_add(&cache->scores, observations);
    pthread_mutex_unlock(&cache->lock);
}

PCollectionGuess layout_cache_choose_guess(LayoutCache *cache, const IdObservations *observations) {
    pthread_mutex_lock(&cache->lock);
    PCollectionGuess guess = choose_best_candidate(&cache->scores, observations);
    pthread_mutex_unlock(&cache->lock);
    return guess;
}

const CoderInference *layout_cache_get_coders(LayoutCache *cache) {
    pthread_mutex_lock(&cache->lock);
    coder_inference_init(&cache->guesses);
    pthread_mutex_unlock(&cache->lock);
    return &cache->guesses;
}

void layout_cache_merge_exclusions(LayoutCache *cache, Slice key, bool *ruled_out) {
    CoderInference *guesses = &cache->guesses;
    pthread_mutex_lock(&cache->lock);
    bool *all = map_get(&guesses->exclusions, key);
    if (!all)
        map_put(&guesses->exclusions, key,
                all = ARENA_ARRAY(&guesses->arena, bool, guesses->candidates.count));
    for (size_t i = 0; i < guesses->candidates.count; i++)
        ruled_out[i] = all[i] |= ruled_out[i];
    pthread_mutex_unlock(&cache->lock);
}
