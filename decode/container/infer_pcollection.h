// Fallback when no value matches a PCollection id: finds the field or name part that has few
// distinct values, each correlated with one element shape.
#pragma once

#include "base/hash_map.h"
#include "decode/container/tree.h"

// Contains only counts, so the result is independent of file order. Zero-initialize it.
typedef struct {
    HashMap candidates;
} CandidateScores;

typedef struct {
    uint64_t candidate, value, element_shape;
    int prior; // how strongly the field's name and value suggest a PCollection id
    bool is_first_of_file;
} IdObservation;

typedef VEC(IdObservation) IdObservations;

// Appends to `observations`. Leaves the tree's roles unchanged.
void collect_observations(RecordTree *tree, Slice name, bool is_document,
                          IdObservations *observations);
void candidate_scores_add(CandidateScores *scores, const IdObservations *observations);
void candidate_scores_free(CandidateScores *scores);

typedef struct {
    uint64_t candidate;
    int score; // 0 if there is no guess
} PCollectionGuess;

// From this score on, a guess is accepted without waiting for other files.
#define MIN_CONFIDENT_SCORE 60

// Returns the highest-scoring candidate among those in `observations`.
PCollectionGuess choose_best_candidate(const CandidateScores *scores,
                                       const IdObservations *observations);
// Assigns ROLE_PCOLLECTION to the guessed field.
void apply_guess(RecordTree *tree, PCollectionGuess guess);
// Returns false if `guess` is not a part of the object name.
bool get_guessed_name_part(PCollectionGuess guess, int *number);
