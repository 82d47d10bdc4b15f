#include "report/graph_layout.h"

#include "analysis/health/flow.h"
#include "base/terminal_escape.h"
#include "report/document/style.h"

#define NO_ROW SIZE_MAX

// Returns the index after the step's last descendant.
static size_t find_subtree_end(const Graph *graph, const Step *step) {
    size_t end = step->index + 1;
    while (end < graph->steps.count && graph->steps.items[end]->depth > step->depth)
        end++;
    return end;
}

static bool has_single_leaf(const Graph *graph, const Step *step) {
    for (size_t i = step->index + 1; i < graph->steps.count; i++) {
        unsigned depth = graph->steps.items[i]->depth;
        if (depth != step->depth + (i - step->index))
            return depth <= step->depth;
    }
    return true;
}

static const Step *find_outermost_alias(const Graph *graph, const Step *step) {
    while (step->parent && has_single_leaf(graph, step->parent))
        step = step->parent;
    return step;
}

const Step *find_innermost_alias(const Graph *graph, const Step *step) {
    size_t end = find_subtree_end(graph, step);
    while (step->index + 1 < end &&
           find_subtree_end(graph, graph->steps.items[step->index + 1]) == end)
        step = graph->steps.items[step->index + 1];
    return step;
}

// Having samples outranks being consumed outside `step`.
static int score_output(const PCollection *pcollection, const Step *step) {
    return 2 * (pcollection->sample_count > 0) + pcollection_is_output(pcollection, step);
}

static void merge_descendant(GraphLayoutRow *row, const Step *descendant) {
    for (size_t i = 0; i < descendant->inputs.count; i++) {
        const PCollection *input = descendant->inputs.items[i];
        if (!step_is_within(input->producer, row->step) &&
            (!row->input || (!row->input->sample_count && input->sample_count)))
            row->input = input;
    }
    // Iterate backwards, so that ties go to a step's first output and a composite's last step.
    for (size_t i = descendant->outputs.count; i-- > 0;) {
        const PCollection *output = descendant->outputs.items[i];
        row->sample_count += output->sample_count;
        if (!row->output || score_output(output, row->step) >= score_output(row->output, row->step))
            row->output = output;
    }
}

// Returns `name` without the name of the composite that contains `step`.
static Slice strip_parent_name(Slice name, const Step *step) {
    return slice_skip(name, step->parent ? step->parent->name.size + 1 : 0);
}

static void add_pcollection(GraphLayout *layout, const Graph *graph, GraphLayoutRow row,
                            const PCollection *pcollection) {
    Buffer name = {};
    append_short_pcollection(&name, graph, pcollection);
    const Step *step = pcollection_get_step(pcollection);
    if (step && !pcollection->producer)
        buffer_format(&name, " (inferred: %.*s)",
                      SLICE_ARG(get_short_step_name(graph, step->name)));
    Slice label = arena_move(&layout->arena, &name);
    Slice tag = pcollection_get_tag(pcollection);
    // Below its step's row, the last component of the name identifies the output.
    const Step *owner = row.step ? step : nullptr;
    while (owner && !slice_starts_with(label, owner->name))
        owner = owner->parent;
    VEC_PUSH(layout->rows,
             (GraphLayoutRow){.kind = LAYOUT_PCOLLECTION,
                              .step = row.step,
                              .label = owner ? strip_parent_name(label, owner) : label,
                              .suffix =
                                  tag.size ? arena_format(&layout->arena, " (%.*s)", SLICE_ARG(tag))
                                           : S(""),
                              .share = compute_output_share(pcollection),
                              .level = row.step ? row.level + 1 : 0,
                              .input = row.input,
                              .output = pcollection,
                              .sample_count = pcollection->sample_count});
}

// Connectors leave many internal outputs unconsumed, so those count only if they have data.
static bool is_listed_output(const PCollection *output, const GraphLayoutRow *row) {
    return pcollection_is_output(output, row->step) &&
           (output->consumers.count || output->sample_count || !row->has_children ||
            (output->element_count > 0 && output->producer->outputs.count > 1));
}

// Adds a row for each output, unless there is only a main output.
static void add_outputs(GraphLayout *layout, const Graph *graph, GraphLayoutRow row, size_t end) {
    size_t first = layout->rows.count;
    for (size_t i = row.step->index; i < end; i++)
        for (size_t j = 0; j < graph->steps.items[i]->outputs.count; j++)
            if (is_listed_output(graph->steps.items[i]->outputs.items[j], &row))
                add_pcollection(layout, graph, row, graph->steps.items[i]->outputs.items[j]);
    const PCollection *last = VEC_LAST(layout->rows).output;
    if (layout->rows.count == first + 1 && last == last->producer->outputs.items[0])
        layout->rows.count--;
}

// Returns the index after the step's last descendant.
static size_t add_step(GraphLayout *layout, const Graph *graph, const Step *step, unsigned level,
                       const size_t *failures) {
    size_t end = find_subtree_end(graph, step);
    GraphLayoutRow row = {
        .step = step, .level = level, .has_children = !has_single_leaf(graph, step)};
    // A chain of composites with one child each shares a row.
    const Step *innermost = row.has_children ? find_innermost_alias(graph, step) : step;
    row.label = strip_parent_name(innermost->name, step);
    for (size_t i = step->index; i < end; i++) {
        merge_descendant(&row, graph->steps.items[i]);
        row.failure_count += failures[i];
    }
    // The last step of a larger composite says nothing about the composite's input.
    bool has_share = !row.has_children && row.output && row.output->producer->outputs.count == 1;
    row.share = has_share ? compute_output_share(row.output) : -1;
    if (row.share == 1)
        row.share = -1;
    if (step->is_composite && map_get(&layout->unfolded, AS_MAP_KEY(step)))
        row.kind = LAYOUT_HEADING;
    VEC_PUSH(layout->rows, row);
    if (row.kind != LAYOUT_HEADING)
        add_outputs(layout, graph, row, end);
    for (size_t i = innermost->index + 1; row.kind == LAYOUT_HEADING && i < end;)
        i = add_step(layout, graph, graph->steps.items[i], level + 1, failures);
    return end;
}

typedef struct {
    size_t *row_of_step;
    size_t *last_consumer; // by row; 0 for none
    size_t *lane_of_row;
    size_t busy_until[MAX_LANES]; // the last row that each lane reaches
} LaneAllocator;

static size_t find_producer_row(const LaneAllocator *lanes, const PCollection *input,
                                size_t consumer) {
    size_t row = input->producer ? lanes->row_of_step[input->producer->index] : NO_ROW;
    return row < consumer ? row : NO_ROW;
}

// Returns the bit set of the lanes of the step's producers.
static unsigned get_input_lanes(const LaneAllocator *lanes, const Graph *graph, const Step *step,
                                size_t row) {
    unsigned input_lanes = 0;
    for (size_t i = step->index, end = find_subtree_end(graph, step); i < end; i++)
        for (size_t j = 0; j < graph->steps.items[i]->inputs.count; j++) {
            size_t producer = find_producer_row(lanes, graph->steps.items[i]->inputs.items[j], row);
            if (producer != NO_ROW)
                input_lanes |= 1U << lanes->lane_of_row[producer];
        }
    return input_lanes;
}

// Prefers an input lane that ends at `row`, else a free lane. Beyond MAX_LANES, branches share the
// last lane.
static size_t choose_lane(const LaneAllocator *lanes, unsigned input_lanes, size_t row) {
    for (size_t lane = 0; lane < MAX_LANES; lane++)
        if (input_lanes >> lane & 1 && lanes->busy_until[lane] == row)
            return lane;
    size_t lane = 0;
    while (lane < MAX_LANES - 1 && row > 0 && lanes->busy_until[lane] >= row)
        lane++;
    return lane;
}

static void draw_lanes(GraphLayout *layout, const Graph *graph, LaneAllocator *lanes,
                       size_t number) {
    GraphLayoutRow *row = &layout->rows.items[number];
    for (size_t lane = 0; lane < MAX_LANES; lane++)
        if (number > 0 && lanes->busy_until[lane] >= number)
            row->lanes[lane] = LANE_UP | (lanes->busy_until[lane] > number ? LANE_DOWN : 0);
    if (row->kind != LAYOUT_STEP)
        return;
    unsigned joined = get_input_lanes(lanes, graph, row->step, number);
    size_t own = lanes->lane_of_row[number] = choose_lane(lanes, joined, number);
    lanes->busy_until[own] = MAX_OF(lanes->busy_until[own], lanes->last_consumer[number]);
    layout->lane_count = MAX_OF(layout->lane_count, own + 1);
    row->lanes[own] |= LANE_STEP;
    joined |= 1U << own;
    for (size_t lane = 0; lane < MAX_LANES; lane++) {
        bool left = joined & ((1U << lane) - 1), right = joined >> (lane + 1);
        // A lane that is only crossed stays a vertical line.
        if (joined >> lane & 1 || (left && right && !row->lanes[lane]))
            row->lanes[lane] |= (left ? LANE_LEFT : 0) | (right ? LANE_RIGHT : 0);
    }
}

static void add_lanes(GraphLayout *layout, const Graph *graph) {
    CLEANUP(arena_free) Arena arena = {};
    LaneAllocator lanes = {.row_of_step = ARENA_ARRAY(&arena, size_t, graph->steps.count),
                           .last_consumer = ARENA_ARRAY(&arena, size_t, layout->rows.count),
                           .lane_of_row = ARENA_ARRAY(&arena, size_t, layout->rows.count)};
    for (size_t row = 0; row < layout->rows.count; row++) {
        const Step *step = layout->rows.items[row].step;
        if (layout->rows.items[row].kind == LAYOUT_STEP)
            for (size_t i = step->index, end = find_subtree_end(graph, step); i < end; i++)
                lanes.row_of_step[i] = row;
    }
    for (size_t i = 0; i < graph->steps.count; i++)
        for (size_t j = 0; j < graph->steps.items[i]->inputs.count; j++) {
            size_t consumer = lanes.row_of_step[i];
            size_t producer =
                find_producer_row(&lanes, graph->steps.items[i]->inputs.items[j], consumer);
            if (producer != NO_ROW)
                lanes.last_consumer[producer] = consumer;
        }
    for (size_t row = 0; row < layout->rows.count; row++)
        draw_lanes(layout, graph, &lanes, row);
}

void graph_layout_build(GraphLayout *layout, const Graph *graph, const Diagnosis *diagnosis) {
    size_t *failures = count_failures_by_step(graph, diagnosis);
    layout->rows.count = layout->lane_count = 0;
    arena_reset(&layout->arena);
    for (size_t i = 0; i < graph->steps.count;)
        i = add_step(layout, graph, graph->steps.items[i], 0, failures);
    free(failures);
    for (size_t i = 0; i < graph->pcollections.count; i++)
        if (!graph->pcollections.items[i]->producer && graph->pcollections.items[i]->sample_count)
            add_pcollection(layout, graph, (GraphLayoutRow){}, graph->pcollections.items[i]);
    add_lanes(layout, graph);
}

void graph_layout_set_unfolded(GraphLayout *layout, const Step *composite, bool unfolded) {
    map_put(&layout->unfolded, AS_MAP_KEY(composite), unfolded ? layout : nullptr);
}

void graph_layout_reveal_step(GraphLayout *layout, const Graph *graph, const Step *step) {
    for (step = find_outermost_alias(graph, step)->parent; step; step = step->parent)
        graph_layout_set_unfolded(layout, step, true);
}

size_t graph_layout_find_row(const GraphLayout *layout, const Step *step) {
    size_t found = 0;
    for (size_t i = 0; i < layout->rows.count; i++) {
        const GraphLayoutRow *row = &layout->rows.items[i];
        if (row->kind != LAYOUT_PCOLLECTION && step_is_within(step, row->step))
            found = i;
    }
    return found;
}

size_t graph_layout_find_neighbor(const GraphLayout *layout, size_t row, bool downstream) {
    const GraphLayoutRow *from = &layout->rows.items[row];
    if (!downstream)
        return from->input && from->input->producer
                   ? graph_layout_find_row(layout, from->input->producer)
                   : row;
    for (size_t i = row + 1; from->step && i < layout->rows.count; i++) {
        const GraphLayoutRow *to = &layout->rows.items[i];
        if (to->kind != LAYOUT_STEP || !to->input || step_is_within(to->step, from->step))
            continue;
        if (from->kind == LAYOUT_PCOLLECTION ? to->input == from->output
                                             : step_is_within(to->input->producer, from->step))
            return i;
    }
    bool is_consumed = from->output && from->output->consumers.count;
    return is_consumed ? graph_layout_find_row(layout, from->output->consumers.items[0]) : row;
}

void graph_layout_free(GraphLayout *layout) {
    VEC_FREE(layout->rows);
    map_free(&layout->unfolded);
    arena_free(&layout->arena);
}

static void enqueue_pcollections(HashMap *queue, PCollection *const *pcollections, size_t count) {
    for (size_t i = 0; i < count; i++)
        map_add(queue, AS_MAP_KEY(pcollections[i]->index), nullptr);
}

const PCollection *find_sampled_neighbor(const Graph *graph, const PCollection *from,
                                         bool downstream) {
    CLEANUP(map_free) HashMap queue = {};
    map_add(&queue, AS_MAP_KEY(from->index), nullptr);
    const PCollection *found = nullptr;
    for (size_t i = 0; i < queue.entries.count && !found; i++) {
        size_t index;
        memcpy(&index, queue.entries.items[i].key.data, sizeof index);
        const PCollection *at = graph->pcollections.items[index];
        if (i > 0 && at->sample_count)
            found = at;
        for (size_t j = 0; downstream && j < at->consumers.count; j++)
            enqueue_pcollections(&queue, at->consumers.items[j]->outputs.items,
                                 at->consumers.items[j]->outputs.count);
        if (!downstream && at->producer)
            enqueue_pcollections(&queue, at->producer->inputs.items, at->producer->inputs.count);
    }
    return found;
}

void append_fitted_label(Buffer *out, Slice label, size_t max_width) {
    SafeFlags flags = get_locale_safe_flags();
    size_t width = measure_width(label, SIZE_MAX, flags);
    if (width > max_width) {
        size_t head_width = append_safe_fitted(out, label, max_width / 2 + 1, flags);
        while (label.size && width + head_width > max_width)
            width -= consume_glyph(&label, flags).columns;
    }
    append_safe(out, label, flags);
}

Slice get_short_step_name(const Graph *graph, Slice name) {
    const Step *step = name.size ? graph_find_step(graph, name) : nullptr;
    return step ? find_outermost_alias(graph, step)->name : name;
}

static bool is_only_output(const Graph *graph, const PCollection *pcollection,
                           const Step *composite) {
    for (size_t i = composite->index, end = find_subtree_end(graph, composite); i < end; i++)
        for (size_t j = 0; j < graph->steps.items[i]->outputs.count; j++) {
            const PCollection *output = graph->steps.items[i]->outputs.items[j];
            if (pcollection_is_output(output, composite) != (output == pcollection))
                return false;
        }
    return true;
}

void append_short_pcollection(Buffer *out, const Graph *graph, const PCollection *pcollection) {
    Slice name = pcollection->name;
    const Step *step = pcollection->producer;
    if (step && slice_strip_prefix(&name, step->name)) {
        step = find_outermost_alias(graph, step);
        while (step->parent && is_only_output(graph, pcollection, step->parent))
            step = step->parent;
        buffer_append(out, step->name);
    }
    buffer_append(out, name.data ? name : S("unknown PCollection"));
}

void append_pcollection_title(Buffer *out, const LoadedJob *run, const PCollection *pcollection) {
    if (!pcollection) {
        buffer_append(out, S("All steps"));
        return;
    }
    append_short_pcollection(out, loaded_job_get_graph(run), pcollection);
    const Step *step = pcollection_get_step(pcollection);
    if (step && !pcollection->producer)
        buffer_format(out, " (inferred: %.*s)",
                      SLICE_ARG(get_short_step_name(loaded_job_get_graph(run), step->name)));
}
