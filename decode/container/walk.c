#include "decode/container/walk.h"

#include <assert.h>

#define NO_FIELD UINT32_MAX
// The maximum number of a container's fields without a role that are bound to its samples.
#define MAX_EXTRA_COLUMNS 32
// A file may start with a record that only names its format.
#define MAX_TITLE_BYTES 32
#define MAX_INHERITED_BYTES (16 * KIB)

// In a container of several elements, a holder is a child that contains an element. The values of
// the other children are fields, and the fields with one path form a column.
struct SeriesField {
    const TreeNode *node;
    uint32_t holders_before, next;
    bool may_adjoin; // it is in the same series as the holders, and may belong to an adjacent one
    bool follows_first_path; // the container's first path has recurred since the previous holder
};

typedef enum {
    APPLIES_TO_ALL,
    APPLIES_LOOSELY,
    APPLIES_TO_FOLLOWING,
    APPLIES_TO_PRECEDING,
    APPLIES_BY_POSITION,
    APPLIES_TO_NEIGHBOUR,
} ColumnScope;

struct SeriesColumn {
    uint32_t first, last, count, cursor;
    ColumnScope scope;
};

typedef struct {
    const TreeNode *container;
    size_t first_holder, first_column, holder_count;
    const SchemaPath *first_path; // of the first field, if it precedes every holder
    bool has_first_path_recurred, has_transform;
} ElementSeries;

static bool is_element(const TreeNode *node) {
    const SchemaPath *path = node->path;
    return path->role == ROLE_ELEMENT &&
           (node->kind < NODE_OBJECT || (path->forced_role && path->stats.strings == 0)) &&
           (node_is_filled(node) || (node->kind == NODE_STRING && path->step != STEP_RECORD));
}

static uint32_t count_elements(TreeNode *node) {
    node->elements = is_element(node);
    if (node->elements == 0 && node->path->has_roles_below && node_is_container(node))
        for (TreeNode *child = node + 1; child <= node + node->descendants;
             child += child->descendants + 1)
            node->elements += count_elements(child);
    return node->elements;
}

static bool is_failure_role(FieldRole role) {
    return role >= ROLE_ERROR;
}

static bool is_flattened(const TreeNode *node) {
    return node_is_container(node) &&
           (node->path->step == STEP_RECORD ||
            (node->path->has_roles_below && node->path->role <= ROLE_ELEMENT));
}

static bool validate_node(TreeWalk *walk, const TreeNode *node) {
    if (!node_is_malformed(node))
        return true;
    if (walk->on_corrupt_record &&
        (node->is_corrupt || node->text.size > (walk->record_start ? 0 : MAX_TITLE_BYTES)))
        walk->on_corrupt_record(walk->context, walk->record_start);
    return false;
}

static void bind_fields(TreeWalk *walk, const TreeNode *node, uint32_t level) {
    if (is_flattened(node)) {
        FOR_EACH_CHILD (child, node)
            bind_fields(walk, child, level);
    } else if (!node->is_truncated) {
        VEC_PUSH(walk->bindings, (FieldBinding){.node = node, .level = level, .is_own = true});
    }
}

static void add_field(TreeWalk *walk, ElementSeries *series, const TreeNode *node,
                      bool may_adjoin) {
    SchemaPath *path = node->path;
    if (!validate_node(walk, node) && !node->is_opened)
        return;
    if (is_flattened(node)) {
        FOR_EACH_CHILD (child, node)
            add_field(walk, series, child, may_adjoin && node->kind != NODE_LIST);
        return;
    }
    if (node->is_truncated || path->role == ROLE_ELEMENT)
        return;
    if (!series->first_path && series->holder_count == 0)
        series->first_path = path;
    series->has_first_path_recurred |= path == series->first_path;
    series->has_transform |= path->role == ROLE_TRANSFORM;
    uint32_t index = (uint32_t)walk->fields.count;
    if (path->generation != walk->generation) {
        if (!path->role && walk->columns.count - series->first_column >= MAX_EXTRA_COLUMNS)
            return;
        path->generation = walk->generation;
        path->column = walk->columns.count;
        VEC_PUSH(walk->columns, (SeriesColumn){.first = index, .last = index, .cursor = index});
    }
    VEC_PUSH(walk->fields, (SeriesField){node, (uint32_t)series->holder_count, NO_FIELD, may_adjoin,
                                         series->has_first_path_recurred});
    SeriesColumn *column = &walk->columns.items[path->column];
    if (column->count++)
        walk->fields.items[column->last].next = index;
    column->last = index;
}

// Whether `node` is an error record without an element, rather than part of an adjacent record.
static bool is_standalone_error(const TreeNode *node) {
    return node_find_role(node, ROLE_ERROR) && node_find_role(node, ROLE_PCOLLECTION);
}

static void collect_series(TreeWalk *walk, ElementSeries *series, const TreeNode *parent) {
    // A field can belong to an adjacent holder only if that is a bare element or has the same path.
    const SchemaPath *holder_path = nullptr;
    bool is_flat = false;
    FOR_EACH_CHILD (child, parent) {
        if (child->elements) {
            holder_path = child->path;
            is_flat =
                child->elements == 1 && (is_element(child) || child[1].path->step == STEP_DECODED);
            break;
        }
    }
    FOR_EACH_CHILD (child, parent) {
        if (parent->path->step == STEP_ROOT)
            walk->record_start = child->start;
        if (child->elements && child->kind == NODE_LIST && !child->path->is_tuple &&
            !is_element(child) && parent == series->container && parent->kind != NODE_LIST &&
            parent->path->step != STEP_ROOT) {
            collect_series(walk, series, child);
        } else if (child->elements) {
            VEC_PUSH(walk->holders, child);
            series->holder_count++;
            series->has_first_path_recurred = false;
        } else if (child->path != holder_path ||
                   !(child->is_truncated || is_standalone_error(child))) {
            bool is_inherited = parent->path->step == STEP_ROOT && child->path->depth > 1;
            add_field(walk, series, child, is_flat || child->path == holder_path || is_inherited);
        }
    }
}

// Consecutive ids are either a lookup table, or labels of which one is the PCollection id.
static ColumnScope select_id_field(const TreeWalk *walk, const ContainerHints *hints,
                                   SeriesColumn *column) {
    const SeriesField *fields = walk->fields.items;
    uint32_t chosen = NO_FIELD;
    for (uint32_t i = column->first; i != NO_FIELD; i = fields[i].next) {
        const TreeNode *node = fields[i].node;
        if (node->kind != NODE_STRING || match_pcollection_id(hints, node->text) == ID_NO_MATCH)
            continue;
        if (chosen != NO_FIELD && !slice_equal(fields[chosen].node->text, node->text))
            return APPLIES_LOOSELY;
        chosen = i;
    }
    column->cursor = chosen == NO_FIELD ? column->first : chosen;
    return chosen == NO_FIELD ? APPLIES_LOOSELY : APPLIES_TO_ALL;
}

static bool is_one_block(const TreeWalk *walk, const SeriesColumn *column) {
    return walk->fields.items[column->first].holders_before ==
           walk->fields.items[column->last].holders_before;
}

static ColumnScope compute_scope(const TreeWalk *walk, const RecordTree *tree,
                                 const ElementSeries *series, SeriesColumn *column) {
    const SeriesField *first = &walk->fields.items[column->first];
    const SchemaPath *container = series->container->path;
    FieldRole role = first->node->path->role;
    bool is_root = container->step == STEP_ROOT;
    bool is_at_an_end = first->holders_before % MAX_OF(series->holder_count, 1) == 0;
    if (is_one_block(walk, column) && column->count > 1 && (!is_root || walk->is_document)) {
        const FieldStats *stats = &first->node->path->stats;
        bool are_labels = role == ROLE_PCOLLECTION && first->node->path->step != STEP_ITEM &&
                          stats->pcollections[ID_NO_MATCH] &&
                          stats->pcollections[ID_NO_MATCH] < stats->analyzed;
        if (column->count == series->holder_count && !are_labels)
            return APPLIES_BY_POSITION;
        return role == ROLE_PCOLLECTION ? select_id_field(walk, tree->hints, column)
                                        : APPLIES_LOOSELY;
    }
    if (is_failure_role(role)) {
        bool is_shared =
            column->count == 1 && is_at_an_end && !is_root &&
            !path_is_repeated(first->node->path->parent == container ? first->node->path
                                                                     : first->node->path->parent) &&
            (container->depth > 1 || series->has_transform);
        return is_shared           ? APPLIES_TO_ALL
               : first->may_adjoin ? APPLIES_TO_NEIGHBOUR
                                   : APPLIES_LOOSELY;
    }
    if (column->count == 1 && (!is_root || walk->is_whole_file))
        return APPLIES_TO_ALL;
    return first->holders_before == 0 ? APPLIES_TO_FOLLOWING : APPLIES_TO_PRECEDING;
}

static bool is_prefixed(const TreeNode *holder) {
    const TreeNode *node = holder;
    while (!is_element(node) && node < holder + holder->descendants)
        node++;
    return node->kind == NODE_STRING && has_failure_prefix(node->text);
}

// Returns the index of the adjacent holder that the error `field` belongs to.
static size_t find_owning_holder(const TreeWalk *walk, const ElementSeries *series,
                                 const SeriesColumn *column, const SeriesField *field) {
    size_t next = field->holders_before;
    if (next == 0 || next == series->holder_count)
        return next ? next - 1 : 0;
    const TreeNode *const *after = &walk->holders.items[series->first_holder + next];
    if (is_prefixed(after[-1]) != is_prefixed(*after))
        return is_prefixed(*after) ? next : next - 1;
    const SchemaPath *path = field->node->path, *holder = (*after)->path;
    // Protobuf writes fields in the order of their numbers.
    bool leads = path->step == STEP_NUMBER && holder->step == STEP_NUMBER &&
                 path->parent == holder->parent && path->number < holder->number;
    return leads || field->follows_first_path ||
                   walk->fields.items[column->first].holders_before == 0
               ? next
               : next - 1;
}

// `holder` must not decrease between calls for one column.
static const TreeNode *find_holder_field(const TreeWalk *walk, const ElementSeries *series,
                                         SeriesColumn *column, size_t holder) {
    const SeriesField *fields = walk->fields.items;
    uint32_t at = column->cursor;
    if (column->scope == APPLIES_TO_FOLLOWING) {
        while (fields[at].next != NO_FIELD && fields[fields[at].next].holders_before <= holder)
            at = fields[at].next;
    } else if (column->scope == APPLIES_TO_PRECEDING) {
        while (at != NO_FIELD && fields[at].holders_before <= holder)
            at = fields[at].next;
    } else if (column->scope == APPLIES_BY_POSITION && holder) {
        at = fields[at].next;
    } else if (column->scope == APPLIES_TO_NEIGHBOUR) {
        while (at != NO_FIELD && find_owning_holder(walk, series, column, &fields[at]) < holder)
            at = fields[at].next;
    }
    column->cursor = at;
    if (at == NO_FIELD || (column->scope == APPLIES_TO_NEIGHBOUR &&
                           find_owning_holder(walk, series, column, &fields[at]) != holder))
        return nullptr;
    return fields[at].node;
}

static int compare_nodes(const void *left, const void *right) {
    return ORDER_OF(*(const TreeNode *const *)left, *(const TreeNode *const *)right);
}

// Adds to `walk->inherited` the fields that precede holder `next` and apply to it.
static void collect_inherited(TreeWalk *walk, const ElementSeries *series, size_t next) {
    for (size_t i = series->first_column; i < walk->columns.count; i++) {
        SeriesColumn *column = &walk->columns.items[i];
        bool is_deferred = next < series->holder_count;
        if (column->scope == APPLIES_TO_PRECEDING || column->scope == APPLIES_BY_POSITION ||
            column->scope == APPLIES_LOOSELY ||
            (column->scope == APPLIES_TO_NEIGHBOUR && !is_deferred))
            continue;
        const TreeNode *node = find_holder_field(walk, series, column, next);
        if (node && walk->fields.items[column->cursor].holders_before <= next &&
            (node->path->role || !node_has_text(node) || node->text.size < MAX_INHERITED_BYTES))
            VEC_PUSH(walk->inherited, node);
    }
    VEC_SORT(walk->inherited, compare_nodes);
}

static void visit_node(TreeWalk *walk, const RecordTree *tree, const TreeNode *node, uint32_t level,
                       bool is_complete);

static void visit_series(TreeWalk *walk, const RecordTree *tree, const TreeNode *node,
                         uint32_t level, bool is_complete) {
    ElementSeries series = {node, walk->holders.count, walk->columns.count, .first_path = nullptr};
    size_t first_field = walk->fields.count, first_binding = walk->bindings.count;
    bool is_root = node->path->step == STEP_ROOT;
    walk->generation++;
    collect_series(walk, &series, node);
    size_t last_column = walk->columns.count, visited = series.holder_count;
    for (size_t i = series.first_column; i < last_column; i++)
        walk->columns.items[i].scope = compute_scope(walk, tree, &series, &walk->columns.items[i]);
    if (is_root && walk->may_defer && visited && VEC_LAST(walk->holders)->elements == 1)
        walk->deferred_offset = walk->holders.items[--visited]->start;
    for (size_t holder = 0; holder < visited && !walk->is_stopped; holder++) {
        for (size_t i = series.first_column; i < last_column; i++) {
            SeriesColumn *column = &walk->columns.items[i];
            const TreeNode *field = find_holder_field(walk, &series, column, holder);
            if (field)
                VEC_PUSH(
                    walk->bindings,
                    (FieldBinding){field, level, column->scope == APPLIES_LOOSELY,
                                   .block_size = is_one_block(walk, column) ? column->count : 0});
        }
        const TreeNode *child = walk->holders.items[series.first_holder + holder];
        if (is_root)
            walk->record_start = child->start;
        visit_node(walk, tree, child, level + 1, is_complete);
        walk->bindings.count = first_binding;
    }
    if (is_root)
        collect_inherited(walk, &series, visited);
    walk->holders.count = series.first_holder;
    walk->columns.count = series.first_column;
    walk->fields.count = first_field;
}

// A sample is complete if every node from the nearest repeated container down to its element is.
static void visit_node(TreeWalk *walk, const RecordTree *tree, const TreeNode *node, uint32_t level,
                       bool is_complete) {
    if (is_element(node)) {
        ElementMatch match = {node, walk->bindings.items, walk->bindings.count, walk->record_start};
        if ((is_complete || path_is_repeated(node->path)) && !node->is_truncated)
            walk->is_stopped = !walk->on_element(walk->context, &match);
        return;
    }
    validate_node(walk, node);
    is_complete =
        (is_complete || path_is_repeated(node->path)) && !node->is_truncated && !node->is_corrupt;
    bool is_one_record =
        node->path->step != STEP_ROOT || (walk->is_document && walk->is_whole_file);
    if (node->elements != 1 || !is_one_record || !is_complete) {
        visit_series(walk, tree, node, level, is_complete);
        return;
    }
    size_t first_binding = walk->bindings.count;
    const TreeNode *holder = node + 1;
    FOR_EACH_CHILD (child, node) {
        if (child->elements) {
            holder = child;
        } else {
            validate_node(walk, child);
            bind_fields(walk, child, level);
        }
    }
    visit_node(walk, tree, holder, level + 1, is_complete);
    walk->bindings.count = first_binding;
}

bool walk_batch(TreeWalk *walk, RecordTree *tree) {
    assert(walk->on_element && tree->nodes.count > 0);
    walk->inherited.count = 0;
    walk->deferred_offset = NOTHING_DEFERRED;
    walk->generation = tree->root->generation;
    count_elements(tree->nodes.items);
    visit_node(walk, tree, tree->nodes.items, 0, true);
    tree->root->generation = walk->generation;
    return !walk->is_stopped;
}

void walk_free(TreeWalk *walk) {
    VEC_FREE(walk->inherited);
    VEC_FREE(walk->bindings);
    VEC_FREE(walk->fields);
    VEC_FREE(walk->columns);
    VEC_FREE(walk->holders);
}
