// The layouts of one job's files, for files whose own content does not determine their layout.
#pragma once

#include "decode/container/infer_pcollection.h"
#include "decode/container/layout_option.h"
#include "decode/container/notebook.h"

#include <pthread.h>
#include <stdatomic.h>

struct LayoutCache {
    ContainerHints hints;
    LayoutOverride override;

    atomic_bool has_published_layout;

    pthread_mutex_t lock;
    // By the hash of a path or name pattern of a file with samples: one plus the ElementTrait bits
    // of its elements.
    IdMap traits;
    size_t element_path_count;
    CandidateScores scores;
    CoderInference guesses;
};

void layout_cache_add(LayoutCache *cache, const RecordTree *tree, Slice name);
// Assigns ROLE_ELEMENT to the paths that had elements in similar files. Call after infer_structure.
void layout_cache_apply(LayoutCache *cache, RecordTree *tree, Slice name,
                        bool pcollection_is_named);

void layout_cache_observe(LayoutCache *cache, const IdObservations *observations);
PCollectionGuess layout_cache_choose_guess(LayoutCache *cache, const IdObservations *observations);

// Returns the coders that a notebook cache may have, whose `candidates` no longer change.
const CoderInference *layout_cache_get_coders(LayoutCache *cache);
// Merges one shard's `ruled_out` with those of the other shards of cache `key`, and stores the
// union in `ruled_out`.
void layout_cache_merge_exclusions(LayoutCache *cache, Slice key, bool *ruled_out);
