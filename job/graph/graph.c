#include "base/percent.h"
#include "job/graph/build.h"
#include "job/graph/windows.h"

#define MAX_COMPOSITE_DEPTH 32
#define MAX_FLATTENED_BYTES 1024

// Returns the end of the name's component at `start`. A label may hold a path in brackets, as in
// Map(<lambda at /app/main.py:9>), or a URL.
static size_t find_component_end(Slice name, size_t start) {
    int open = 0;
    for (size_t at = start; at < name.size; at++) {
        char c = name.data[at];
        open += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
        if (slice_starts_with(slice_skip(name, at), S("://")))
            break;
        if (c == '/' && open <= 0 && at > start && at + 1 < name.size)
            return at;
    }
    return name.size;
}

static Step *create_step(Graph *graph, Slice name, size_t label_start, Step *parent) {
    Step *step = ARENA_NEW(&graph->arena, Step);
    step->name = arena_copy(&graph->arena, name);
    step->label = slice_skip(step->name, label_start);
    step->parent = parent;
    step->depth = parent ? parent->depth + 1 : 0;
    step->index = graph->steps.count;
    VEC_PUSH(graph->steps, step);
    return step;
}

Step *graph_add_step(Graph *graph, Slice name) {
    Step *parent = nullptr;
    for (size_t start = 0;;) {
        bool is_max_depth = parent && parent->depth == MAX_COMPOSITE_DEPTH;
        Slice prefix =
            slice_limit(name, is_max_depth ? name.size : find_component_end(name, start));
        Step *step = map_get(&graph->step_ids, prefix);
        // A full name overrides an equal alias of another step.
        if (!step || !slice_equal(step->name, prefix)) {
            step = create_step(graph, prefix, start, parent);
            map_put(&graph->step_ids, prefix, step);
            for (const Step *outer = parent; outer; outer = outer->parent)
                map_add(&graph->name_suffixes, slice_skip(prefix, outer->name.size + 1), nullptr);
        }
        if (prefix.size == name.size)
            return step;
        step->is_composite = true;
        parent = step;
        start = prefix.size + 1;
    }
}

static PCollection *create_pcollection(Graph *graph, Slice name) {
    PCollection *pcollection = ARENA_NEW(&graph->arena, PCollection);
    pcollection->name = arena_copy(&graph->arena, name);
    pcollection->index = graph->pcollections.count;
    pcollection->element_count = -1;
    VEC_PUSH(graph->pcollections, pcollection);
    return pcollection;
}

PCollection *graph_add_pcollection(Graph *graph, Slice name) {
    PCollection *pcollection = graph_find_pcollection(graph, name);
    if (pcollection)
        return pcollection;
    pcollection = create_pcollection(graph, name);
    graph_alias_pcollection(graph, name, pcollection);
    // Metrics use NAME-outN for NAME.outN.
    size_t point = slice_find_last(name, S(".out"));
    if (point != SLICE_NOT_FOUND) {
        AUTO_FREE char *dashed = slice_strdup(name);
        dashed[point] = '-';
        graph_alias_pcollection(graph, (Slice){dashed, name.size}, pcollection);
    }
    return pcollection;
}

PCollection *graph_add_next_output(Graph *graph, Step *step) {
    Slice name = arena_format(&graph->arena, "%s.out%zu", step->name.data, step->outputs.count);
    PCollection *pcollection = graph_add_pcollection(graph, name);
    step_add_output(step, pcollection);
    return pcollection;
}

static void add_alias(HashMap *ids, Slice id, void *target) {
    if (id.size && target && !map_get(ids, id))
        map_put(ids, id, target);
}

void graph_alias_step(Graph *graph, Slice id, Step *step) {
    add_alias(&graph->step_ids, id, step);
}

void graph_alias_pcollection(Graph *graph, Slice id, PCollection *pcollection) {
    add_alias(&graph->pcollection_ids, id, pcollection);
}

void step_add_input(Step *step, PCollection *pcollection) {
    if (pcollection->consumers.count && VEC_LAST(pcollection->consumers) == step)
        return;
    VEC_PUSH(step->inputs, pcollection);
    VEC_PUSH(pcollection->consumers, step);
}

void step_add_output(Step *step, PCollection *pcollection) {
    if (pcollection->producer)
        return;
    pcollection->producer = step;
    VEC_PUSH(step->outputs, pcollection);
}

// Normalizes `id` as in an object's name: each run of punctuation becomes one underscore.
static Slice flatten_id(Slice id, char flat[static MAX_FLATTENED_BYTES]) {
    size_t size = 0;
    for (size_t i = 0; i < id.size && id.size <= MAX_FLATTENED_BYTES; i++) {
        char c = id.data[i];
        if (is_alphanumeric(c) || c & 0x80)
            flat[size++] = c;
        else if (size == 0 || flat[size - 1] != '_')
            flat[size++] = '_';
    }
    return (Slice){flat, size};
}

static void flatten_ids(Graph *graph) {
    char flat[MAX_FLATTENED_BYTES];
    for (size_t i = 0; i < graph->pcollection_ids.entries.count; i++) {
        const MapEntry *id = &graph->pcollection_ids.entries.items[i];
        bool is_new;
        graph->initials[(unsigned char)id->key.data[0]] = graph->initials['_'] =
            graph->initials['-'] = true;
        size_t number = map_add(&graph->flattened_ids, flatten_id(id->key, flat), &is_new);
        void **target = &graph->flattened_ids.entries.items[number].value;
        *target = is_new || *target == id->value ? id->value : nullptr;
    }
}

Graph *graph_new(const Job *job, Slice pipeline, const Descriptors *descriptors) {
    Graph *graph = NEW(Graph);
    graph_read_resource(graph, job->resource);
    graph_read_pipeline(graph, arena_copy(&graph->arena, pipeline), descriptors);
    graph_sort(graph);
    graph->max_window_duration = find_max_window_duration(job, pipeline);
    flatten_ids(graph);
    graph->described_pcollections = graph->pcollections.count;
    return graph;
}

void graph_free(Graph *graph) {
    if (!graph)
        return;
    for (size_t i = 0; i < graph->steps.count; i++) {
        VEC_FREE(graph->steps.items[i]->inputs);
        VEC_FREE(graph->steps.items[i]->outputs);
        VEC_FREE(graph->steps.items[i]->display_items);
    }
    for (size_t i = 0; i < graph->pcollections.count; i++)
        VEC_FREE(graph->pcollections.items[i]->consumers);
    VEC_FREE(graph->steps);
    VEC_FREE(graph->pcollections);
    map_free(&graph->step_ids);
    map_free(&graph->pcollection_ids);
    map_free(&graph->name_suffixes);
    map_free(&graph->flattened_ids);
    map_free(&graph->interned_steps);
    map_free(&graph->interned_pcollections);
    arena_free(&graph->arena);
    free(graph);
}

static const MapEntry *find_entry(const HashMap *table, Slice key) {
    size_t number = map_find(table, key);
    return number == MAP_ABSENT ? nullptr : &table->entries.items[number];
}

static const MapEntry *find_unescaped(const Graph *graph, Slice id) {
    const MapEntry *entry = find_entry(&graph->pcollection_ids, id);
    if (entry || id.size == 0 || id.size > MAX_FLATTENED_BYTES ||
        !graph->initials[(unsigned char)id.data[0]])
        return entry;
    char flat[MAX_FLATTENED_BYTES];
    return find_entry(&graph->flattened_ids, flatten_id(id, flat));
}

static const MapEntry *find_alias(const Graph *graph, Slice id) {
    const MapEntry *entry = find_unescaped(graph, id);
    if (entry || !slice_contains(id, S("%")))
        return entry;
    CLEANUP(arena_free) Arena arena = {};
    entry = find_unescaped(graph, percent_decode(id, &arena));
    return entry;
}

PCollection *graph_find_pcollection(const Graph *graph, Slice id) {
    const MapEntry *entry = find_alias(graph, id);
    return entry ? entry->value : nullptr;
}

bool graph_has_pcollection(const Graph *graph, Slice id) {
    return find_alias(graph, id) != nullptr;
}

// Dataflow's workers call a step NAME-ptransform-N.
static Slice strip_worker_suffix(Slice id) {
    Slice name = slice_trim_end(id, is_digit);
    return name.size < id.size && slice_strip_suffix(&name, S("-ptransform-")) ? name : id;
}

Step *graph_find_step(const Graph *graph, Slice id) {
    Step *step = map_get(&graph->step_ids, id);
    return step ? step : map_get(&graph->step_ids, strip_worker_suffix(id));
}

Slice graph_get_step_name(const Graph *graph, Slice id) {
    const Step *step = graph_find_step(graph, id);
    return step ? step->name : strip_worker_suffix(id);
}

Step *graph_intern_step(Graph *graph, Slice id) {
    Step *step = graph_find_step(graph, id);
    if (step)
        return step;
    // No composites are created, because their children must be adjacent in `steps`.
    Slice name = strip_worker_suffix(id);
    step = map_get(&graph->interned_steps, name);
    if (!step) {
        step = create_step(graph, name, 0, nullptr);
        map_put(&graph->interned_steps, name, step);
    }
    return step;
}

PCollection *graph_intern_pcollection(Graph *graph, Slice id, Slice producer) {
    PCollection *pcollection = graph_find_pcollection(graph, id);
    if (!pcollection)
        pcollection = map_get(&graph->interned_pcollections, id);
    if (pcollection)
        return pcollection;
    pcollection = create_pcollection(graph, id.size ? id : (Slice){});
    map_put(&graph->interned_pcollections, id, pcollection);
    if (id.size && producer.size)
        step_add_output(graph_intern_step(graph, producer), pcollection);
    return pcollection;
}

const Step *pcollection_get_step(const PCollection *pcollection) {
    if (pcollection->producer)
        return pcollection->producer;
    const PCollection *inferred = atomic_load(&pcollection->inferred);
    return inferred ? inferred->producer : nullptr;
}

bool step_is_within(const Step *step, const Step *composite) {
    while (step && step != composite)
        step = step->parent;
    return step != nullptr;
}

bool pcollection_is_output(const PCollection *pcollection, const Step *composite) {
    for (size_t i = 0; i < pcollection->consumers.count; i++)
        if (!step_is_within(pcollection->consumers.items[i], composite))
            return true;
    return pcollection->consumers.count == 0;
}

bool step_name_is_within(Slice step, Slice name) {
    return slice_strip_prefix(&step, name) && (step.size == 0 || step.data[0] == '/');
}
