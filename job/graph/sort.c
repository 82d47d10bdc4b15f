// Puts steps in reading order: producers before consumers, and each composite's parts together.
#include "job/graph/build.h"

typedef struct SortNode {
    Step *step;
    struct SortNode *first_child, *last_child, *next;
    size_t inputs_seen;
    bool is_reached, is_attached;
} SortNode;

typedef struct {
    SortNode *nodes; // by the steps' indexes before sorting
    SortNode top;
} SortTree;

// A composite is positioned when its first child is.
static void attach_node(SortTree *tree, SortNode *node) {
    if (node->is_attached)
        return;
    node->is_attached = true;
    SortNode *parent = &tree->top;
    if (node->step->parent) {
        parent = &tree->nodes[node->step->parent->index];
        attach_node(tree, parent);
    }
    *(parent->first_child ? &parent->last_child->next : &parent->first_child) = node;
    parent->last_child = node;
}

// Without recursion, since a chain can be as long as the pipeline.
static void attach_after_producers(SortTree *tree, SortNode *start) {
    AUTO_FREE VEC(SortNode *) path = {};
    start->is_reached = true;
    VEC_PUSH(path, start);
    while (path.count) {
        SortNode *node = VEC_LAST(path);
        if (node->inputs_seen == node->step->inputs.count) {
            attach_node(tree, node);
            path.count--;
            continue;
        }
        const Step *producer = node->step->inputs.items[node->inputs_seen++]->producer;
        if (producer && !tree->nodes[producer->index].is_reached) {
            tree->nodes[producer->index].is_reached = true;
            VEC_PUSH(path, &tree->nodes[producer->index]);
        }
    }
}

static void list_children(Graph *graph, const SortNode *composite) {
    for (const SortNode *node = composite->first_child; node; node = node->next) {
        node->step->index = graph->steps.count;
        VEC_PUSH(graph->steps, node->step);
        list_children(graph, node);
    }
}

static size_t get_producer_index(const PCollection *pcollection) {
    return pcollection->producer ? pcollection->producer->index : SIZE_MAX;
}

static int compare_pcollections(const void *left, const void *right) {
    const PCollection *a = *(PCollection *const *)left, *b = *(PCollection *const *)right;
    if (a->producer != b->producer)
        return ORDER_OF(get_producer_index(a), get_producer_index(b));
    return a->name.size != b->name.size ? ORDER_OF(a->name.size, b->name.size)
                                        : slice_compare(a->name, b->name);
}

void graph_sort(Graph *graph) {
    size_t count = graph->steps.count;
    SortTree tree = {.nodes = must_zalloc(count, sizeof(SortNode))};
    for (size_t i = 0; i < count; i++)
        tree.nodes[i].step = graph->steps.items[i];
    for (size_t i = 0; i < count; i++)
        if (!tree.nodes[i].is_reached && !tree.nodes[i].step->is_composite)
            attach_after_producers(&tree, &tree.nodes[i]);
    graph->steps.count = 0;
    list_children(graph, &tree.top);
    free(tree.nodes);
    VEC_SORT(graph->pcollections, compare_pcollections);
    for (size_t i = 0; i < graph->pcollections.count; i++)
        graph->pcollections.items[i]->index = i;
}
