#include "analysis/health/flow.h"

// Bounds the search upstream past steps that the other run lacks.
constexpr unsigned MAX_UNMATCHED_STEP_COUNT = 32;

static bool is_flatten(const Step *step) {
    return step->inputs.count > 1 &&
           (slice_equal(step->kind, S("FLATTEN")) || slice_starts_with(step->label, S("Flatten")));
}

// The Job resource does not mark side inputs, which are nearly always the smaller ones.
const PCollection *step_get_main_input(const Step *step) {
    const PCollection *largest = nullptr;
    for (size_t i = 0; i < step->inputs.count && !is_flatten(step); i++)
        if (!largest || step->inputs.items[i]->element_count > largest->element_count)
            largest = step->inputs.items[i];
    return largest;
}

// Dataflow may omit the count of a PCollection that never had an element.
static void add_known_count(int64_t *total, int64_t count) {
    if (count >= 0 && __builtin_add_overflow(MAX_OF(*total, 0), count, total))
        *total = INT64_MAX;
}

static int64_t count_input(const Step *step) {
    if (!is_flatten(step)) {
        const PCollection *main_input = step_get_main_input(step);
        return main_input ? main_input->element_count : -1;
    }
    int64_t total = -1;
    for (size_t i = 0; i < step->inputs.count; i++)
        add_known_count(&total, step->inputs.items[i]->element_count);
    return total;
}

StepFlow step_compute_flow(const Step *step) {
    StepFlow flow = {count_input(step), -1, 0};
    for (size_t i = 0; i < step->outputs.count; i++) {
        const PCollection *output = step->outputs.items[i];
        if (is_error_output(output))
            add_known_count(&flow.error_output, output->element_count);
        else if (output->consumers.count || output->element_count > 0)
            add_known_count(&flow.output, output->element_count);
    }
    return flow;
}

double compute_output_share(const PCollection *output) {
    int64_t input = output->producer ? count_input(output->producer) : -1;
    return input > 0 && output->element_count >= 0 ? (double)output->element_count / (double)input
                                                   : -1;
}

Slice pcollection_get_tag(const PCollection *output) {
    Slice tag = output->tag, number = tag;
    if (!slice_strip_prefix(&number, S("out")))
        slice_strip_prefix(&number, S("i"));
    bool is_numbered = number.size == 0 || is_digit(number.data[0]);
    return is_numbered || slice_is_among(tag, "None output") || slice_contains(tag, S("#"))
               ? (Slice){}
               : tag;
}

bool is_presumed_empty(const PCollection *output) {
    if (output->element_count >= 0 || !output->producer || count_input(output->producer) <= 0)
        return false;
    for (size_t i = 0; i < output->consumers.count; i++)
        for (size_t j = 0; j < output->consumers.items[i]->outputs.count; j++)
            if (output->consumers.items[i]->outputs.items[j]->element_count > 0)
                return false;
    return output->consumers.count > 0;
}

bool compare_output(const PCollection *output, const int64_t *old_counts,
                    FlowComparison *comparison) {
    *comparison = (FlowComparison){output->producer,     output, -1, -1, old_counts[output->index],
                                   output->element_count};
    if (is_presumed_empty(output))
        comparison->new_output = 0;
    if (!output->producer || comparison->old_output < 0 || comparison->new_output < 0)
        return false;
    const Step *step = output->producer;
    if (is_flatten(step)) {
        comparison->new_input = count_input(step);
        for (size_t i = 0; i < step->inputs.count; i++)
            add_known_count(&comparison->old_input, old_counts[step->inputs.items[i]->index]);
        return true;
    }
    double lowest_share = comparison->new_output == 0 && count_input(step) > 0 ? 0 : -1;
    for (unsigned hop = 0; step && hop < MAX_UNMATCHED_STEP_COUNT; hop++) {
        double share = compute_output_share(output);
        if (share >= 0 && (lowest_share < 0 || share < lowest_share)) {
            lowest_share = share;
            comparison->step = step;
        }
        output = step_get_main_input(step);
        if (output && old_counts[output->index] >= 0 && output->element_count >= 0) {
            comparison->old_input = old_counts[output->index];
            comparison->new_input = output->element_count;
            break;
        }
        step = output ? output->producer : nullptr;
    }
    return true;
}

int64_t *match_element_counts(const Graph *graph, const Graph *other, Arena *arena) {
    int64_t *counts = ARENA_ARRAY(arena, int64_t, graph->pcollections.count);
    for (size_t i = 0; i < graph->pcollections.count; i++) {
        const PCollection *match =
            graph_find_pcollection(other, graph->pcollections.items[i]->name);
        counts[i] = match ? match->element_count : -1;
    }
    return counts;
}
