#include "job/graph/names.h"

#include "base/edit_distance.h"
#include "job/graph/labels.h"

#define MAX_SUGGESTIONS 5

// Returns `name` through the component that contains `words`; absent if none does.
static Slice find_name_prefix(Slice name, Slice words) {
    for (size_t at = 0; words.size && at + words.size <= name.size; at++) {
        size_t end = at + words.size;
        if ((at > 0 && is_word_char(name.data[at - 1])) ||
            (end < name.size && is_word_char(name.data[end])) ||
            !slice_equal_nocase((Slice){name.data + at, words.size}, words))
            continue;
        while (end < name.size && name.data[end] != '/')
            end++;
        return slice_limit(name, end);
    }
    return (Slice){};
}

// Without a graph, a worker cannot rule out a better match in a later file.
static bool describes_steps(const Graph *graph) {
    return graph->step_ids.entries.count > 0;
}

bool step_is_named(const Graph *graph, Slice step, Slice typed) {
    if (!step.data)
        return false;
    if (step_name_is_within(step, typed))
        return true;
    const Step *known = graph_find_step(graph, typed);
    if (known)
        return step_name_is_within(step, known->name);
    if (is_displayed_label(graph, typed))
        return step_is_within_label(graph_find_step(graph, step), typed);
    return describes_steps(graph) && find_name_prefix(step, typed).data;
}

// As an output of its step, or of a composite that it leaves: Parse.out1 for
// Parse/ParDo(ParseOrder).out1.
static bool is_named_as_output(const PCollection *pcollection, Slice typed) {
    Slice output = pcollection->name;
    const Step *step = pcollection->producer;
    if (!step || !slice_strip_prefix(&output, step->name) || output.size >= typed.size)
        return false;
    Slice owner = slice_limit(typed, typed.size - output.size);
    while (step && !slice_equal_nocase(step->name, owner))
        step = step->parent;
    return step && slice_equal_nocase(slice_skip(typed, owner.size), output) &&
           pcollection_is_output(pcollection, step);
}

bool pcollection_is_named(const Graph *graph, const PCollection *pcollection, Slice typed) {
    if (pcollection->name.data && slice_equal(pcollection->name, typed))
        return true;
    const PCollection *known = graph_find_pcollection(graph, typed);
    const PCollection *inferred = atomic_load(&pcollection->inferred);
    if (known)
        return known == pcollection || known == inferred;
    const PCollection *described = inferred ? inferred : pcollection;
    return is_named_as_output(described, typed) || pcollection_has_label(described, typed);
}

typedef struct {
    Slice name;
    size_t edit_count;
} NameSuggestion;

typedef VEC(NameSuggestion) NameSuggestions;

static int compare_suggestions(const void *a, const void *b) {
    const NameSuggestion *x = a, *y = b;
    if (x->edit_count != y->edit_count)
        return ORDER_OF(x->edit_count, y->edit_count);
    return x->name.size != y->name.size ? ORDER_OF(x->name.size, y->name.size)
                                        : slice_compare(x->name, y->name);
}

// Frees `suggestions`, and returns false.
static bool advise_names(NameSuggestions *suggestions, const char *lead, Error *error) {
    VEC_SORT(*suggestions, compare_suggestions);
    CLEANUP(buffer_free) Buffer names = {};
    for (size_t i = 0; i < suggestions->count && i < MAX_SUGGESTIONS; i++)
        buffer_format(&names, "%s'%.*s'", i ? ", " : "", SLICE_ARG(suggestions->items[i].name));
    if (suggestions->count)
        error_advise(error, "%s %s. `dfpeek steps` lists them all.", lead, buffer_get_text(&names));
    VEC_FREE(*suggestions);
    return false;
}

bool check_step_name(const Graph *graph, Slice typed, Error *error) {
    if (graph_find_step(graph, typed))
        return true;
    for (size_t i = 0; i < graph->steps.count; i++)
        if (step_name_is_within(graph->steps.items[i]->name, typed) ||
            (is_displayed_label(graph, typed) &&
             name_ends_with_label(graph->steps.items[i]->name, typed)))
            return true;
    CLEANUP(map_free) HashMap found = {};
    for (size_t i = 0; describes_steps(graph) && i < graph->steps.count; i++) {
        Slice name = find_name_prefix(graph->steps.items[i]->name, typed);
        if (name.data)
            map_add(&found, name, nullptr);
    }
    size_t count = found.entries.count;
    NameSuggestions suggestions = {};
    if (count > 1) {
        error_set(error, ERROR_USAGE, "'%.*s' is in the names of %zu steps", SLICE_ARG(typed),
                  count);
        for (size_t i = 0; i < count; i++)
            VEC_PUSH(suggestions, (NameSuggestion){found.entries.items[i].key, 0});
        advise_names(&suggestions, "Give one in full, such as", error);
    } else if (count == 0) {
        error_set(error, ERROR_USAGE, "the job has no step '%.*s'", SLICE_ARG(typed));
        for (size_t i = 0; i < graph->steps.count; i++) {
            Slice name = graph->steps.items[i]->name;
            VEC_PUSH(suggestions, (NameSuggestion){name, compute_edit_distance(typed, name)});
        }
        advise_names(&suggestions, "The nearest:", error);
    }
    return count == 1;
}

bool check_pcollection_name(const Graph *graph, Slice typed, Error *error) {
    for (size_t i = 0; i < graph->pcollections.count; i++)
        if (pcollection_is_named(graph, graph->pcollections.items[i], typed))
            return true;
    error_set(error, ERROR_USAGE, "the job has no PCollection '%.*s'", SLICE_ARG(typed));
    NameSuggestions suggestions = {};
    for (size_t i = 0; i < graph->pcollections.count; i++) {
        Slice name = graph->pcollections.items[i]->name;
        if (name.data)
            VEC_PUSH(suggestions, (NameSuggestion){name, compute_edit_distance(typed, name)});
    }
    return advise_names(&suggestions, "The nearest:", error);
}
