// The common parse tree of all encodings. A node is one value in a batch of records. A path is a
// position in the schema, shared by the nodes of many records, with their statistics and role.
#pragma once

#include "decode/container/content.h"

typedef enum {
    STEP_ROOT,
    STEP_RECORD,
    STEP_NUMBER, // a protobuf field, a column, or a position in a tuple
    STEP_NAME,
    STEP_ITEM,
    STEP_ENTRY, // of a map whose keys are data; it has a STEP_KEY and a STEP_VALUE
    STEP_KEY,
    STEP_VALUE,
    STEP_DECODED, // the payload of a base64, hex or compressed string
} SchemaStep;

typedef enum {
    ROLE_NONE,
    ROLE_ELEMENT,
    ROLE_PCOLLECTION,
    ROLE_PRODUCER, // the producing step, for records without a PCollection id
    ROLE_TIME,
    ROLE_ERROR,
    ROLE_TRANSFORM,
    ROLE_INSTRUCTION,
    ROLE_COUNT,
} FieldRole;

typedef enum { TIME_NUMBER, TIME_TEXT, TIME_MESSAGE } TimeForm;

// Statistics of the values at one path.
typedef struct {
    uint64_t filled; // values that are not empty or null
    uint64_t strings, containers, opened, truncated;
    uint64_t blanks; // placeholders such as "OK"
    size_t max_size;
    uint64_t tested, elements, prefixed, errors; // `tested` is the denominator of the other three
    unsigned traits;                             // ElementTrait bits
    ErrorMatch error_match;                      // the strongest match

    // The remaining fields cover only the first values of the path.
    uint32_t analyzed, binary, ids, times, spaced, numeric;
    uint32_t pcollections[ID_KNOWN + 1], transforms[ID_KNOWN + 1], instructions, log_levels, urns;
    uint32_t worker_ids, resource_names;
    uint32_t integers; // non-negative only
    uint64_t min_integer, max_integer;
    uint64_t parents; // sum of parent serial numbers; equal for fields that always occur together
    TimeForm time_form;
    Micros first_time, earliest, latest; // for elements, first_time is an event time
    bool repeats;                        // occurs more than once in one parent
} FieldStats;

// Whether a field's key denotes a failure.
typedef enum {
    FAILURE_KEY_UNCLASSIFIED,
    FAILURE_KEY_NONE,
    FAILURE_KEY_ERROR,
    FAILURE_KEY_STATUS
} FailureKey;

// After this many consecutive plain strings, a path's strings are parsed only if they start like
// JSON or gzip.
#define MAX_PLAIN_STRINGS 8

typedef struct SchemaPath SchemaPath;
struct SchemaPath {
    SchemaPath *parent, *first_child, *next_sibling;
    SchemaPath *next;           // in `paths` of its tree
    SchemaPath *expected_child; // lookup hint: fields usually recur in the same order
    SchemaStep step;
    uint32_t number, depth, child_count;
    Slice name;
    uint64_t hash; // equal for the same path in any file

    // Parsing options.
    bool is_map, is_tuple;
    const SchemaPath *key;  // the key's path, if the messages are key-value pairs as in a Struct
    bool holds_bytes;       // its arrays of numbers are strings
    bool has_headings;      // some records are headings: messages of another type that carry an id
    uint32_t heading_field; // the field of a heading's id; 0 if the id is the entire record
    uint32_t misses;        // consecutive strings without structure; see MAX_PLAIN_STRINGS

    FieldStats stats;
    uint64_t last_parent; // serial number of the latest value's parent
    Slice last_value; // the latest string of this batch; `last_features` caches its classification
    uint32_t last_features;
    Slice example; // set only if the tree has `keeps_examples`

    // Inference results.
    bool is_open;      // its strings are parsed as nested structure
    bool is_live;      // has values, and is not inside a string that stays unparsed
    bool is_duplicate; // repeats or quotes another element of the same record
    bool has_roles_below;
    uint64_t elements_below, evidence_below; // totals of the subtree, including this path
    FieldRole role;
    FieldRole forced_role; // set by a known layout instead of inferred from content
    int rank;              // among paths of one role

    // State for assembling samples.
    Slice label;
    FailureKey failure_key;
    uint64_t generation;
    size_t column;
    const void *last_shown;
    uint64_t shown_with; // the number of the last sample that had it as an extra field
    size_t shown_count;
};

typedef enum {
    NODE_STRING, // bytes; if `is_opened`, its children are the structure found in them
    NODE_NUMBER, // as decimal text
    NODE_INTEGER,
    NODE_FIXED64,
    NODE_WORD, // true, false, null
    NODE_OBJECT,
    NODE_LIST,
} NodeKind;

// Nodes are stored in preorder: a node's descendants directly follow it.
typedef struct {
    SchemaPath *path;
    union {
        Slice text; // for a container, its source text
        uint64_t integer;
    };
    uint32_t descendants;
    uint32_t elements; // in its subtree; set by walk_batch
    uint32_t start;    // for a child of the root, its offset in the batch
    uint8_t kind;      // NodeKind
    bool is_opened, is_truncated;
    bool is_corrupt; // its nested structure ends in a parse error
} TreeNode;

#define FOR_EACH_CHILD(child, node)                                                                \
    for (const TreeNode *child = (node) + 1; child <= (node) + (node)->descendants;                \
         child += child->descendants + 1)

typedef struct {
    const ContainerHints *hints;
    const ContainerFile *file; // may be nullptr
    SchemaPath *root;
    VEC(SchemaPath *) paths; // parents before children
    Arena path_arena;

    VEC(TreeNode) nodes; // the first is the root
    size_t
        carried; // the number of nodes after the root that were inherited from the previous batch
    uint64_t retired; // the node count of earlier batches
    Arena decoded, carried_text, scratch;
    Buffer decoding;
    size_t memory_budget;    // bytes left for this batch's nodes and decoded data
    const char *limit_error; // describes a limit that the batch exceeded; else nullptr
    bool keeps_examples;
} RecordTree;

// Visits every path but the root, parents before children.
#define FOR_EACH_PATH(path, tree)                                                                  \
    for (SchemaPath *path = (tree)->root->next; path; path = path->next)

void tree_init(RecordTree *tree, const ContainerHints *hints);
// Clears the batch. Copies of the `kept` subtrees become the root's first children.
void tree_start_batch(RecordTree *tree, const TreeNode *const *kept, size_t kept_count);
// Clears the batch, except for the root and the inherited nodes.
void tree_restart_batch(RecordTree *tree);
void tree_free(RecordTree *tree);

SchemaPath *path_find_or_add(RecordTree *tree, SchemaPath *parent, SchemaStep step, uint32_t number,
                             Slice name);

static inline bool path_matches(const SchemaPath *path, SchemaStep step, uint32_t number,
                                Slice name) {
    return path->step == step && path->number == number && slice_equal(path->name, name);
}

static inline SchemaPath *get_child_path(RecordTree *tree, SchemaPath *parent, SchemaStep step,
                                         uint32_t number, Slice name) {
    SchemaPath *child = parent->expected_child;
    if (!child || !path_matches(child, step, number, name))
        child = path_find_or_add(tree, parent, step, number, name);
    parent->expected_child = child->next_sibling ? child->next_sibling : parent->first_child;
    return child;
}

static inline SchemaPath *get_step_path(RecordTree *tree, SchemaPath *parent, SchemaStep step) {
    return get_child_path(tree, parent, step, 0, (Slice){});
}

static inline SchemaPath *get_named_path(RecordTree *tree, SchemaPath *parent, Slice name) {
    return get_child_path(tree, parent, STEP_NAME, 0, name);
}

static inline SchemaPath *get_numbered_path(RecordTree *tree, SchemaPath *parent, uint32_t number) {
    return get_child_path(tree, parent, STEP_NUMBER, number, (Slice){});
}

// Returns the nearest path, starting at `path`, that is not a list item, map value or decoded
// payload.
const SchemaPath *get_field_path(const SchemaPath *path);
// Appends `path` in --layout syntax.
void append_path(Buffer *out, const SchemaPath *path);

// Deducts `size` from the batch's memory budget. Returns false and sets `limit_error` if it is
// exhausted.
bool tree_charge_memory(RecordTree *tree, size_t size);
// Returns false and sets `limit_error` if parsing the children of `path` would exceed a limit.
[[nodiscard]] bool tree_check_limits(RecordTree *tree, const SchemaPath *path);

// Returns the node's index. Nodes added before tree_close_node are its descendants.
static inline size_t tree_add_node(RecordTree *tree, SchemaPath *path, NodeKind kind, Slice text) {
    VEC_PUSH(tree->nodes, (TreeNode){.path = path, .kind = (uint8_t)kind, .text = text});
    return tree->nodes.count - 1;
}

static inline TreeNode *tree_close_node(RecordTree *tree, size_t index, bool is_truncated) {
    TreeNode *node = &tree->nodes.items[index];
    node->descendants = (uint32_t)(tree->nodes.count - index - 1);
    node->is_truncated = is_truncated;
    return node;
}

static inline bool node_is_container(const TreeNode *node) {
    return node->kind >= NODE_OBJECT || (node->is_opened && node->path->is_open);
}

// Whether `node` is a string that should contain records but does not parse.
static inline bool node_is_malformed(const TreeNode *node) {
    return node->kind == NODE_STRING && node->path->is_open && node->path->elements_below &&
           !node->is_truncated && (!node->is_opened || node->is_corrupt);
}

static inline bool node_has_text(const TreeNode *node) {
    return node->kind != NODE_INTEGER && node->kind != NODE_FIXED64;
}

// Whether a parent may have several values at `path`.
static inline bool path_is_repeated(const SchemaPath *path) {
    return path->stats.repeats || path->step == STEP_RECORD || path->step == STEP_ITEM ||
           path->step == STEP_ENTRY;
}

// Whether `node` is neither empty nor null.
static inline bool node_is_filled(const TreeNode *node) {
    if (node->kind == NODE_WORD)
        return !slice_equal(node->text, S("null"));
    return node->kind == NODE_STRING ? node->text.size > 0
                                     : node->kind < NODE_OBJECT || node->descendants > 0;
}

// Returns the first node of `root`'s subtree that has `role` and is filled, or nullptr.
const TreeNode *node_find_role(const TreeNode *root, FieldRole role);
// Returns false unless `node` is a non-negative integer or its decimal text.
[[nodiscard]] bool node_get_integer(const TreeNode *node, uint64_t *number);
// Parses a timestamp from text, a number, or a message of seconds and nanoseconds.
[[nodiscard]] bool node_get_time(const TreeNode *node, Micros *time, TimeForm *form);
void append_node_json(Buffer *out, const TreeNode *node);
