// Interactive Beam's caches, whose elements are coded but whose coder is not saved.
#pragma once

#include "base/hash_map.h"
#include "decode/coders/coder.h"

// Decodes a STORED_CACHED element. If `coder` is nullptr, a batch cache's value stays bytes.
[[nodiscard]] bool cached_element_decode(Slice stored, const Coder *coder, ValueBuilder *builder,
                                         Element *element, Error *error);

// A coder that Python picks for some type hint. The first is FastPrimitivesCoder.
typedef struct {
    Slice spec;
    const Coder *coder;
    int tier;
} CoderCandidate;

typedef struct {
    VEC(CoderCandidate) candidates;
    HashMap exclusions; // by cache key: for each candidate, whether a record has ruled it out
    Arena arena;
} CoderInference;

// Creates the candidates. Idempotent.
void coder_inference_init(CoderInference *inference);
void coder_inference_free(CoderInference *inference);
// Sets `ruled_out[i]` for each candidate that does not decode `stored` exactly.
void coder_inference_test(const CoderInference *inference, Slice stored, ValueBuilder *builder,
                          bool *ruled_out);
// Returns the only remaining candidate of the best tier, or nullptr. Appends the explanation to
// `note`.
const Coder *coder_inference_choose(const CoderInference *inference, const bool *ruled_out,
                                    Buffer *note);
