// Predicates that separate failing values from healthy ones at one field path.
#pragma once

#include "analysis/diagnosis/differences.h"
#include "analysis/diagnosis/message_references.h"
#include "base/hash_map.h"

// A predicate that matches a larger proportion of healthy samples is not a difference.
#define MAX_HEALTHY_PROPORTION 0.25

// One sample's value at a path. `outer` is the string that it was parsed from as JSON, or the value
// itself.
typedef struct {
    const Value *value, *outer;
    uint32_t sample_index;
    uint8_t kind;
    bool is_inferred; // from unquoted text
} ValueCell;

// Sorted by sample index.
typedef struct {
    ValueCell *items;
    size_t count;
} ValueCells;

typedef struct {
    Arena *arena, *scratch;
    ValueBuilder builder;
    MessageReferences references;
    size_t input_count;
    bool is_unquoted; // the inputs' SDK prints strings without quotes
    Buffer path;
    Slice name; // the last key in the path
    VEC(InputDifference) found;
} InputComparison;

// The cells of one field.
typedef struct {
    size_t counts[2];
    ValueCells sides[2]; // failing, healthy
} FieldCells;

// Empty, in the scratch arena.
ValueCells allocate_cells(InputComparison *comparison, size_t capacity);
// Adds to `counts`, and returns the most frequent kind.
int count_kinds(ValueCells cells, size_t counts[KIND_COUNT]);

int get_cell_kind(const Value *value, const Value *outer);
bool predicate_matches_value(const ValuePredicate *predicate, const Value *value,
                             const Value *outer);
// The number of samples with a cell that matches `predicate`, or with any cell if it is nullptr.
size_t count_matching_samples(ValueCells cells, const ValuePredicate *predicate);

// Completes `difference` and adds it at the comparison's path, if its score is high enough.
// `certainty` is the probability that a healthy sample does not match `predicate`. Set `named` if
// the error message quotes a failing value.
void comparison_add_difference(InputComparison *comparison, const ValuePredicate *predicate,
                               double certainty, InputDifference difference);
// All cells must have the same kind.
void compare_scalars(InputComparison *comparison, ValueCells failing, ValueCells healthy);
void compare_lengths(InputComparison *comparison, ValueCells failing, ValueCells healthy);

// Defined in inferred_types.c. Compares, as text, the failing cells whose anomalous kind is only
// inferred. Returns the other cells.
ValueCells compare_inferred_kinds(InputComparison *comparison, ValueCells failing,
                                  ValueCells healthy);
// In each failing object, joins a field that no healthy sample has to the string before it, if it
// may be part of that. `fields` maps names to FieldCells. Returns whether any was joined.
bool join_inferred_fields(InputComparison *comparison, ValueCells failing, const HashMap *fields);
// Whether a comma within a string may have been counted as one between items.
bool has_inferred_length(ValueCells lists);
