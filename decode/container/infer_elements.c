// Infers which paths contain the elements.
#include "decode/container/infer.h"
#include "decode/repr/printed.h"

bool has_role(const RecordTree *tree, FieldRole role) {
    FOR_EACH_PATH (path, tree)
        if (path->role == role)
            return true;
    return false;
}

bool has_pcollection_id(const RecordTree *tree) {
    FOR_EACH_PATH (path, tree) {
        if (!path->is_open &&
            path->stats.pcollections[ID_PATTERN] + path->stats.pcollections[ID_KNOWN])
            return true;
    }
    return false;
}

// A pipeline proto has URNs at several paths, and may contain a windowed value.
bool is_pipeline_proto(const RecordTree *tree) {
    size_t path_count = 0;
    FOR_EACH_PATH (path, tree)
        path_count += path->stats.urns > 0 && path->depth > 2;
    return path_count >= 2;
}

bool has_log_levels(const RecordTree *tree) {
    FOR_EACH_PATH (path, tree) {
        if (path->stats.log_levels && path->stats.log_levels * 2 >= path->stats.analyzed)
            return true;
    }
    return false;
}

// Rejects logs and job output, which may contain an occasional element.
static bool is_sample_path(const RecordTree *tree, const SchemaPath *path,
                           const InferenceOptions *options) {
    const FieldStats *stats = &path->stats;
    bool is_dense = stats->elements * 2 > stats->tested;
    if ((!is_dense || stats->traits == TRAIT_CODED) && stats->strings < 2 * stats->tested &&
        is_pipeline_proto(tree))
        return false;
    if (options->pcollection_is_named || has_pcollection_id(tree))
        return true;
    if (has_log_levels(tree))
        return is_dense && !options->is_free_text &&
               stats->traits & (TRAIT_PYTHON | TRAIT_JAVA | TRAIT_CODED);
    if (options->is_free_text)
        return stats->elements * 4 >= stats->tested;
    return stats->traits & (TRAIT_PYTHON | TRAIT_JAVA) || stats->elements * 32 >= stats->tested;
}

typedef struct {
    const TreeNode *ancestors[LIMIT_NESTING + 8];
    const TreeNode *previous;
} DuplicateSearch;

static bool contains_node_text(const TreeNode *outer, const TreeNode *inner) {
    return slice_contains(outer->text, printed_strip_prefix(inner->text));
}

static bool is_all_errors(const SchemaPath *path) {
    return path->stats.errors >= path->stats.tested;
}

// Of two elements in one record, returns the one that is not a sample; nullptr if both are samples.
static const TreeNode *select_duplicate(const TreeNode *a, const TreeNode *b, bool are_siblings) {
    bool a_is_coded = a->path->stats.traits == TRAIT_CODED;
    if (a_is_coded != (b->path->stats.traits == TRAIT_CODED))
        return a_is_coded ? a : b;
    if (a->text.size != b->text.size && (contains_node_text(a, b) || contains_node_text(b, a)))
        return a->text.size > b->text.size ? a : b;
    if (is_all_errors(a->path) != is_all_errors(b->path) &&
        MAX_OF(a->path->stats.error_match, b->path->stats.error_match) > ERROR_WORDS)
        return is_all_errors(a->path) ? a : b;
    if (!are_siblings && !slice_equal(a->text, b->text))
        return nullptr;
    return a->path->stats.filled < b->path->stats.filled ? a : b;
}

static const SchemaPath *get_encoded_path(const SchemaPath *path) {
    while (path->step == STEP_DECODED)
        path = path->parent;
    return path;
}

static void compare_with_previous(const DuplicateSearch *search, const TreeNode *node) {
    const TreeNode *previous = search->previous;
    const SchemaPath *a = previous->path, *b = node->path;
    while (a != b) {
        const SchemaPath **deeper = a->depth > b->depth ? &a : &b;
        if (path_is_repeated(*deeper))
            return;
        *deeper = (*deeper)->parent;
    }
    if (previous < search->ancestors[a->depth])
        return;
    bool are_siblings = get_encoded_path(previous->path)->parent == a &&
                        get_encoded_path(node->path)->parent == a && !a->is_tuple;
    const TreeNode *duplicate = select_duplicate(previous, node, are_siblings);
    if (duplicate) {
        duplicate->path->is_duplicate = true;
        duplicate->path->role = ROLE_NONE;
    }
}

static void mark_duplicates(DuplicateSearch *search, const TreeNode *node) {
    if (node->path->depth >= COUNT_OF(search->ancestors))
        return;
    search->ancestors[node->path->depth] = node;
    if (node_is_container(node)) {
        FOR_EACH_CHILD (child, node)
            mark_duplicates(search, child);
    } else if (node->path->role == ROLE_ELEMENT && node->kind == NODE_STRING && node->text.size) {
        if (search->previous && search->previous->path != node->path &&
            search->previous->path->role == ROLE_ELEMENT)
            compare_with_previous(search, node);
        if (node->path->role == ROLE_ELEMENT)
            search->previous = node;
    }
}

static const SchemaPath *find_matching_child(const SchemaPath *parent, const SchemaPath *path) {
    for (const SchemaPath *child = parent->first_child; child; child = child->next_sibling)
        if (path_matches(child, path->step, path->number, path->name))
            return child;
    return nullptr;
}

// Healthy and failed samples may be in two lists of the same schema, one of which has only bare
// values.
static void mark_parallel_paths(RecordTree *tree, const SchemaPath *element) {
    FOR_EACH_PATH (path, tree) {
        if (!is_leaf(path) || path->role || path->is_duplicate || path->parent->elements_below ||
            !path_is_repeated(path->parent) || path->step > STEP_NAME ||
            !path_matches(path, element->step, element->number, element->name))
            continue;
        for (const SchemaPath *other = path->parent->first_child; other;
             other = other->next_sibling) {
            const SchemaPath *counterpart =
                other == path ? nullptr : find_matching_child(element->parent, other);
            if (counterpart && counterpart->evidence_below && other->evidence_below &&
                path->evidence_below == 0)
                path->role = ROLE_ELEMENT;
        }
    }
}

static void mark_live_paths(RecordTree *tree) {
    tree->root->is_live = true;
    FOR_EACH_PATH (path, tree) {
        const SchemaPath *parent = path->parent;
        path->is_live = parent->is_live && path->stats.filled &&
                        (parent->is_open || parent->stats.containers || parent == tree->root);
        path->role = path->is_live ? path->forced_role : ROLE_NONE;
        path->rank = path->role ? RANK_FORCED : 0;
    }
}

uint64_t infer_elements(RecordTree *tree, const InferenceOptions *options) {
    mark_live_paths(tree);
    size_t element_paths = 0;
    FOR_EACH_PATH (path, tree) {
        if (!(options->forced_roles & ROLE_BIT(ROLE_ELEMENT)) && is_leaf(path) && !path->role &&
            !path->is_duplicate && path->stats.elements && is_sample_path(tree, path, options)) {
            path->role = ROLE_ELEMENT;
            element_paths++;
        }
    }
    if (element_paths > 1)
        mark_duplicates(&(DuplicateSearch){}, tree->nodes.items);
    uint64_t samples = 0;
    FOR_EACH_PATH (path, tree) {
        const FieldStats *stats = &path->stats;
        if (path->role != ROLE_ELEMENT)
            continue;
        if (stats->elements && !path->forced_role && element_paths < 8 &&
            !path->parent->has_headings && !is_pipeline_proto(tree))
            mark_parallel_paths(tree, path);
        samples += path->forced_role ? stats->filled
                                     : stats->strings * stats->elements / MAX_OF(stats->tested, 1);
    }
    return samples;
}
