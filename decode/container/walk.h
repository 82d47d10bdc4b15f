// Binds each element of a batch to its related fields: those of its own record, of enclosing
// records and of preceding headings.
#pragma once

#include "decode/container/tree.h"

typedef struct {
    const TreeNode *node;
    uint32_t level; // higher is nearer to the element
    bool is_loose;  // near the element, but not known to belong to it
    bool is_own;    // in a record that has no other element
    uint32_t
        block_size; // the number of values at its path, if no element lies between them; else 0
} FieldBinding;

typedef struct {
    const TreeNode *element;
    const FieldBinding *fields; // the outermost first
    size_t field_count;
    size_t record_start; // offset in the batch
} ElementMatch;

typedef struct SeriesField SeriesField;
typedef struct SeriesColumn SeriesColumn;

typedef struct {
    void *context;
    bool (*on_element)(void *context, const ElementMatch *match);  // returns false to stop the walk
    void (*on_corrupt_record)(void *context, size_t record_start); // may be nullptr
    bool is_whole_file;
    bool is_document; // the root is one message, not a series of records
    // Defer the last element to the next batch, which may contain more of its fields.
    bool may_defer;

    // Results: the offset of the deferred record, and the nodes that the next batch inherits.
    size_t deferred_offset;
    VEC(const TreeNode *) inherited;

    VEC(FieldBinding) bindings;
    VEC(SeriesField) fields;
    VEC(SeriesColumn) columns;
    VEC(const TreeNode *) holders;
    uint64_t generation;
    size_t record_start;
    bool is_stopped;
} TreeWalk;

#define NOTHING_DEFERRED SIZE_MAX

// Returns false if the callback stopped the walk.
bool walk_batch(TreeWalk *walk, RecordTree *tree);
void walk_free(TreeWalk *walk);
