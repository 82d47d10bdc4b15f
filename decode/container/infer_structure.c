// Infers which strings contain nested structure, and which containers are tuples, maps or headings.
#include "decode/container/infer.h"
#include "decode/value/protobuf.h"

#include <assert.h>

#define MAX_TUPLE_ITEMS 16

static uint64_t count_evidence(const FieldStats *stats) {
    return (stats->error_match > ERROR_WORDS ? MIN_OF(stats->errors, stats->analyzed) : 0) +
           stats->pcollections[ID_PATTERN] + stats->pcollections[ID_KNOWN] +
           stats->transforms[ID_PATTERN] + stats->transforms[ID_KNOWN] + stats->instructions +
           (stats->time_form == TIME_MESSAGE ? 0 : stats->times);
}

// Text can parse as protobuf by accident, and many words are valid base64.
static bool is_plausible_structure(const SchemaPath *path) {
    const SchemaPath *child = path->first_child;
    if (child->step == STEP_DECODED)
        return slice_equal(child->name, S("inflated")) ||
               (child->stats.binary == 0 && child->stats.max_size >= 6 &&
                child->stats.ids + child->stats.spaced >= child->stats.analyzed) ||
               (child->is_open && path->step == STEP_RECORD);
    return path->stats.binary > 0 || path->step == STEP_RECORD;
}

static bool should_parse_strings(const SchemaPath *path, uint64_t inner_elements,
                                 uint64_t inner_evidence) {
    const FieldStats *stats = &path->stats;
    if (stats->strings == 0 || !path->first_child)
        return false;
    // A message that ends in a Go element also matches as an element.
    if (stats->elements)
        return inner_elements >= stats->elements && stats->opened * 2 > stats->strings;
    if (inner_elements)
        return true;
    uint64_t evidence = count_evidence(stats);
    if (stats->opened * 4 < stats->strings * 3 || stats->pcollections[ID_KNOWN])
        return false;
    return inner_evidence ? inner_evidence >= evidence
                          : evidence == 0 && is_plausible_structure(path);
}

void infer_structure(RecordTree *tree) {
    for (size_t i = tree->paths.count; i-- > 0;) {
        SchemaPath *path = tree->paths.items[i];
        uint64_t elements = 0, evidence = 0;
        for (const SchemaPath *child = path->first_child; child; child = child->next_sibling) {
            elements += child->elements_below;
            evidence += child->evidence_below;
        }
        path->is_open = should_parse_strings(path, elements, evidence);
        bool has_inside = path->is_open || path->stats.containers || !path->parent;
        path->elements_below =
            (has_inside ? elements : 0) + (path->is_open ? 0 : path->stats.elements);
        path->evidence_below =
            (has_inside ? evidence : 0) + (path->is_open ? 0 : count_evidence(&path->stats));
        path->role = path->forced_role = ROLE_NONE;
        path->rank = 0;
        if (!path->is_open && path->stats.strings > 2 * MAX_PLAIN_STRINGS)
            path->misses = MAX_PLAIN_STRINGS;
    }
}

void force_role(SchemaPath *path, FieldRole role) {
    assert(role != ROLE_NONE);
    path->forced_role = role;
    path->is_open = false;
    for (SchemaPath *outer = path->parent; outer; outer = outer->parent)
        outer->is_open = outer->stats.strings > 0;
}

// Whether `path` has values of several kinds, as the items of a tuple do.
static bool is_mixed(const SchemaPath *path) {
    const FieldStats *stats = &path->stats;
    if (path->elements_below == 0)
        return false;
    if (stats->containers)
        return stats->filled > stats->containers;
    return !path->is_open && count_evidence(stats) > (stats->traits & TRAIT_GO ? stats->errors : 0);
}

// Matches a tuple of an exception's instruction id, transform id and text.
static bool is_mixed_failure(const FieldStats *stats) {
    return stats->error_match >= ERROR_HEADLINE && stats->instructions &&
           stats->transforms[ID_PATTERN] + stats->transforms[ID_KNOWN];
}

static bool mark_tuple(SchemaPath *path) {
    if (!is_mixed(path) && !is_mixed_failure(&path->stats))
        return false;
    while (path->step == STEP_NUMBER && path->parent->is_tuple)
        path = path->parent;
    SchemaPath *list = path->parent;
    if (path->step != STEP_ITEM || list->is_tuple ||
        path->stats.filled > MAX_TUPLE_ITEMS * list->stats.filled)
        return false;
    return list->is_tuple = true;
}

static bool is_field_name(Slice name) {
    return !has_digit(name) && is_id_like(name) && !slice_contains(name, S("/")) &&
           contains_any_word(name,
                             "sample element exception error fail ok good bad record data item "
                             "value normal regular periodic input text");
}

// An object whose members each contain elements is a map, keyed by PCollection id or sample id.
static bool mark_map(SchemaPath *path, bool has_pcollection) {
    size_t holders = 0, children = 0;
    bool has_entries = false, has_digits = true, are_numbered = true;
    for (const SchemaPath *child = path->first_child; child; child = child->next_sibling) {
        children += child->stats.filled > 0;
        has_entries |= child->step == STEP_ENTRY && child->elements_below;
        if (child->step != STEP_NAME || child->elements_below == 0)
            continue;
        if (is_field_name(child->name) || (!child->stats.containers && !has_digit(child->name)))
            return false;
        holders += child->stats.containers || child->stats.filled < path->stats.filled ||
                   path->stats.filled == 1;
        are_numbered &= has_digit(child->name);
        has_digits &= has_digit(child->name) && child->stats.containers;
    }
    if (path->is_map || holders == 0 || path->step == STEP_ROOT)
        return false;
    return path->is_map = has_entries || (holders > 2 && are_numbered) ||
                          (!has_pcollection && (holders > 1 || (children == 1 && has_digits)));
}

static bool has_mixed_leaf(const SchemaPath *path, bool is_beside_elements) {
    const FieldStats *stats = &path->stats;
    if (!path->is_open && !stats->containers)
        return is_mixed(path) || (is_beside_elements && stats->error_match >= ERROR_HEADLINE &&
                                  stats->errors < stats->tested);
    for (const SchemaPath *child = path->first_child; child; child = child->next_sibling)
        if ((path->is_open || child->step == STEP_NAME) &&
            has_mixed_leaf(child, is_beside_elements))
            return true;
    return false;
}

// Marks key-value messages whose values are of mixed kinds: element, id, time or error.
static bool mark_keyed_items(SchemaPath *path) {
    const SchemaPath *key = path->first_child, *value = key ? key->next_sibling : nullptr;
    if (!value || value->next_sibling)
        return false;
    // A keyed item is parsed twice, so only the outermost are marked at a time.
    for (const SchemaPath *outer = path; outer; outer = outer->parent)
        if (outer->key)
            return false;
    if (path->step == STEP_ITEM && !equals_any_word(key->name, "key name k")) {
        key = value;
        value = path->first_child;
    }
    bool is_entry = path->step == STEP_ITEM
                        ? path->stats.containers && equals_any_word(key->name, "key name k")
                        : path->step == STEP_NUMBER && path->is_open &&
                              path_matches(key, STEP_NUMBER, 1, (Slice){});
    bool is_label = !path->elements_below && equals_any_word(value->name, "value v");
    if (!is_entry || !path->stats.repeats || key->evidence_below ||
        key->stats.ids < key->stats.analyzed ||
        !(is_label || has_mixed_leaf(value, !path->elements_below)))
        return false;
    path->key = key;
    return true;
}

static bool has_element(RecordTree *tree, const TreeNode *record) {
    for (const TreeNode *node = record; node <= record + record->descendants; node++)
        if (node->kind == NODE_STRING && get_element_traits(node->text, &tree->scratch, nullptr))
            return true;
    return false;
}

// Whether an id field also has values of other kinds.
static bool is_shared(const SchemaPath *path) {
    return path->elements_below || path->stats.times || path->stats.binary;
}

// The first record is a heading if it has no element, and an id where the last has none.
static bool mark_headings(RecordTree *tree) {
    const TreeNode *root = tree->nodes.items, *first = root + 1, *last = nullptr;
    FOR_EACH_CHILD (record, root)
        last = record->path->has_headings || record->is_truncated ? last : record;
    if (!last || last == first || first->path->step != STEP_RECORD || first->kind != NODE_STRING ||
        first->path->elements_below == 0 || has_element(tree, first))
        return false;
    const TreeNode *id = first;
    FOR_EACH_CHILD (field, first)
        if (field->kind == NODE_STRING && field->path->step == STEP_NUMBER &&
            is_heading_id(tree->hints, field->text) && (id == first || is_shared(field->path)))
            id = field;
    if (!is_heading_id(tree->hints, id->text))
        return false;
    const uint32_t *matches = id->path->stats.pcollections;
    if (id != first && ((matches[ID_PATTERN] + matches[ID_KNOWN] > 1 && !is_shared(id->path)) ||
                        is_heading_id(tree->hints, proto_get_bytes(last->text, id->path->number))))
        return false;
    first->path->heading_field = id->path->number;
    return first->path->has_headings = true;
}

bool infer_shapes(RecordTree *tree, bool pcollection_is_named) {
    bool changed = mark_headings(tree), is_shown = pcollection_is_named || has_pcollection_id(tree);
    FOR_EACH_PATH (path, tree) {
        changed |= mark_tuple(path) || (tree->root->elements_below && mark_keyed_items(path)) ||
                   (path->elements_below && mark_map(path, is_shown));
    }
    if (changed)
        reset_field_stats(tree);
    return changed;
}
