// Infers the role of each path from the statistics of its values.
#pragma once

#include "decode/container/tree.h"

// Adds the batch's values to their paths' statistics. Returns false if inference need not run
// again.
bool update_field_stats(RecordTree *tree);

// Marks tuples, maps and heading records. If any is new, resets the statistics and returns true;
// the caller must then parse the batch again.
bool infer_shapes(RecordTree *tree, bool pcollection_is_named);
void reset_field_stats(RecordTree *tree);

// Decides which paths' strings are parsed as nested structure, and clears all roles.
void infer_structure(RecordTree *tree);
// Assigns `role` to `path` regardless of its content. Call after infer_structure.
void force_role(SchemaPath *path, FieldRole role);

// Whether `head`, which may be truncated, starts with a map entry of a string and a list.
bool starts_with_sample_response(Slice head);
// Assigns the roles of a SampleDataResponse's fields. Returns false if the tree has another shape.
bool recognise_sample_response(RecordTree *tree);

#define ROLE_BIT(role) (1U << (role))

typedef struct {
    unsigned forced_roles;     // ROLE_BIT of each role that must not be inferred
    bool pcollection_is_named; // the object name contains the PCollection id
    bool is_free_text;
} InferenceOptions;

// Returns the estimated number of samples seen so far.
uint64_t infer_elements(RecordTree *tree, const InferenceOptions *options);
// Assigns the PCollection, time and exception roles. Call after infer_elements.
void infer_metadata(RecordTree *tree, const InferenceOptions *options);
// Updates `has_roles_below`. Call after any role has changed.
void propagate_roles(RecordTree *tree);

// A path with this many elements is not tested further.
#define MAX_TESTED_ELEMENTS 4
// A PCollection path's rank is its IdMatch times this, plus a bonus that is less than this.
#define RANK_PER_ID_MATCH 1000
#define RANK_FORCED (10 * RANK_PER_ID_MATCH)

static inline bool is_leaf(const SchemaPath *path) {
    return path->is_live && !path->is_open && path->stats.filled > path->stats.containers;
}

// Whether any field has an id that is in the graph or matches a PCollection id pattern.
bool has_pcollection_id(const RecordTree *tree);
bool has_role(const RecordTree *tree, FieldRole role);
bool has_log_levels(const RecordTree *tree);
bool is_pipeline_proto(const RecordTree *tree);
