#include "job/graph/labels.h"

// Splits `label` at its ellipsis, which is ~ in an ASCII locale. Returns false if it has none.
static bool split_at_ellipsis(Slice label, Slice *head, Slice *tail) {
    Slice ellipsis = slice_contains(label, S("…")) ? S("…") : S("~");
    size_t index = slice_find(label, ellipsis);
    *head = slice_limit(label, index);
    *tail = index == SLICE_NOT_FOUND ? S("") : slice_skip(label, index + ellipsis.size);
    return index != SLICE_NOT_FOUND;
}

bool is_displayed_label(const Graph *graph, Slice typed) {
    Slice head, tail;
    return map_find(&graph->name_suffixes, typed) != MAP_ABSENT ||
           split_at_ellipsis(typed, &head, &tail);
}

bool name_ends_with_label(Slice name, Slice label) {
    Slice head, tail;
    bool is_shortened = split_at_ellipsis(label, &head, &tail);
    for (size_t start = 0; start < name.size; start++) {
        Slice rest = slice_skip(name, start);
        if (start > 0 && name.data[start - 1] != '/')
            continue;
        if (slice_equal(rest, label) ||
            (is_shortened && slice_strip_prefix(&rest, head) && slice_strip_suffix(&rest, tail)))
            return true;
    }
    return false;
}

bool step_is_within_label(const Step *step, Slice label) {
    while (step && !name_ends_with_label(step->name, label))
        step = step->parent;
    return step != nullptr;
}

bool pcollection_has_label(const PCollection *pcollection, Slice label) {
    Slice output = pcollection->name;
    const Step *step = pcollection->producer;
    if (name_ends_with_label(output, label) || (label.size && slice_equal(pcollection->tag, label)))
        return true;
    if (!step || !slice_strip_prefix(&output, step->name) || !slice_strip_suffix(&label, output))
        return false;
    for (; step && pcollection_is_output(pcollection, step); step = step->parent)
        if (name_ends_with_label(step->name, label))
            return true;
    return false;
}
