#include "analysis/health/flow_symptoms.h"

#include "analysis/health/flow.h"
#include "job/api_json.h"

constexpr size_t MAX_NOTE_COUNT = 3; // of each kind
// A smaller input gives no reliable share.
constexpr int64_t MIN_BATCH_INPUT = 100;
constexpr int64_t MIN_STREAMING_INPUT = 1000;
// A streaming job's first windows and buffers are still filling.
constexpr Micros STREAMING_WARM_UP = 30 * MICROS_PER_MINUTE;

static double get_share(int64_t count, int64_t total) {
    return (double)count / (double)MAX_OF(total, 1);
}

static size_t count_notes(const Health *health, SymptomKind kind) {
    size_t count = 0;
    for (size_t i = 0; i < health->symptoms.count; i++)
        count += health->symptoms.items[i].kind == kind && health->symptoms.items[i].is_note;
    return count;
}

static void add_symptom(const HealthInput *input, Health *health, Symptom symptom, const Step *step,
                        FlowSymptom details) {
    // A note would only distract from the cause of a failure.
    if (symptom.is_note && (job_has_failed(loaded_job_get_latest(input->run)) ||
                            count_notes(health, symptom.kind) == MAX_NOTE_COUNT))
        return;
    FlowSymptom *stored = ARENA_NEW(input->arena, FlowSymptom);
    *stored = details;
    stored->is_running = slice_equal(loaded_job_get_latest(input->run)->state, S("RUNNING"));
    symptom.step = find_user_step(loaded_job_get_graph(input->run), step)->name;
    symptom.first_seen = symptom.last_seen = TIME_UNKNOWN;
    symptom.details = stored;
    VEC_PUSH(health->symptoms, symptom);
}

bool is_notable_error_count(int64_t count, int64_t input) {
    double share = get_share(count, input);
    return share >= 0.25 || (share >= 0.05 && count >= 10) || (share >= 0.01 && count >= 1000);
}

// Whether all of the step's input is dead letters already.
static bool reads_only_errors(const Step *step, const bool *carries_errors) {
    for (size_t i = 0; i < step->inputs.count; i++)
        if (!carries_errors[step->inputs.items[i]->index])
            return false;
    return step->inputs.count > 0;
}

// Indexed by PCollection.index: the error outputs, and all that derives only from them.
static bool *mark_error_paths(const Graph *graph, Arena *arena) {
    bool *carries_errors = ARENA_ARRAY(arena, bool, graph->pcollections.count);
    for (size_t i = 0; i < graph->steps.count; i++) {
        const Step *step = graph->steps.items[i];
        bool is_downstream = reads_only_errors(step, carries_errors);
        for (size_t j = 0; j < step->outputs.count; j++)
            carries_errors[step->outputs.items[j]->index] =
                is_downstream || is_error_output(step->outputs.items[j]);
    }
    return carries_errors;
}

// The largest one, since BigQuery's sink emits each failed row to two outputs.
static const PCollection *find_error_output(const Step *step, const bool *carries_errors) {
    const PCollection *largest = nullptr;
    for (size_t i = 0; i < step->outputs.count; i++) {
        const PCollection *output = step->outputs.items[i];
        if (carries_errors[output->index] && output->element_count > 0 &&
            (!largest || output->element_count > largest->element_count ||
             (output->element_count == largest->element_count && output->consumers.count)))
            largest = output;
    }
    return largest;
}

// A sink batches its rows before it writes them, so count what entered the author's step.
static int64_t count_user_input(const Graph *graph, const Step *step) {
    const Step *user_step = find_user_step(graph, step);
    int64_t count = -1;
    for (size_t i = user_step->index;
         i < graph->steps.count && step_is_within(graph->steps.items[i], user_step); i++)
        count = MAX_OF(count, step_compute_flow(graph->steps.items[i]).input);
    return count;
}

void detect_dead_letters(const HealthInput *input, Health *health) {
    const Graph *graph = loaded_job_get_graph(input->run);
    const bool *carries_errors = mark_error_paths(graph, input->arena);
    for (size_t i = 0; i < graph->steps.count; i++) {
        const Step *step = graph->steps.items[i];
        const PCollection *output = find_error_output(step, carries_errors);
        if (!output || reads_only_errors(step, carries_errors))
            continue;
        // A step that emits many elements for each input, such as a file's rows, is judged by them.
        int64_t count = output->element_count, total = count_user_input(graph, step), emitted;
        if (!__builtin_add_overflow(count, MAX_OF(step_compute_flow(step).output, 0), &emitted))
            total = MAX_OF(total, emitted);
        const Step *writer = find_writing_step(graph, output);
        add_symptom(input, health,
                    (Symptom){SYMPTOM_DEAD_LETTERS, !is_notable_error_count(count, total),
                              .pcollection = output},
                    step,
                    (FlowSymptom){count, total, .tag = pcollection_get_tag(output),
                                  .writer = writer ? writer->name : (Slice){}});
    }
}

// The smallest input to judge; INT64_MAX if the counts are incomplete, as in an unfinished batch.
static int64_t get_min_input(const LoadedJob *run) {
    const Job *job = loaded_job_get_latest(run);
    if (!slice_equal(job->type, S("STREAMING")))
        return slice_equal(job->state, S("DONE")) ? MIN_BATCH_INPUT : INT64_MAX;
    Micros time =
        api_get_time(loaded_job_get_status(run)->resources[RESOURCE_METRICS].json, "metricTime");
    bool is_warming_up = time != TIME_UNKNOWN && job->created != TIME_UNKNOWN &&
                         time - job->created < STREAMING_WARM_UP;
    return is_warming_up || job_has_failed(job) ? INT64_MAX : MIN_STREAMING_INPUT;
}

// The share that leaves `step` by any output; 1 if it cannot be judged.
static double compute_kept_share(const Step *step, int64_t min_input) {
    StepFlow flow = step_compute_flow(step);
    if (flow.output < 0 && step->outputs.count && is_presumed_empty(step->outputs.items[0]))
        flow.output = 0;
    if (flow.input < min_input || flow.output < 0 || step_reduces_by_design(step))
        return 1;
    return get_share(flow.output, flow.input) + get_share(flow.error_output, flow.input);
}

static unsigned get_comparison_resources(const LoadedJob *run) {
    const Graph *graph = loaded_job_get_graph(run);
    int64_t min_input = get_min_input(run);
    for (size_t i = 0; i < graph->steps.count; i++)
        if (compute_kept_share(graph->steps.items[i], min_input) <= 0.5)
            return RESOURCE_BIT(RESOURCE_PREVIOUS_RUN);
    return 0;
}

void add_flow_resources(LoadOptions *options, bool has_baseline) {
    options->resources |= RESOURCE_BIT(RESOURCE_METRICS);
    options->get_dependent_resources = has_baseline ? nullptr : get_comparison_resources;
}

// Sums the outputs, since elements that move from one to another are not lost.
static bool compare_step(const Step *step, const int64_t *old_counts, FlowComparison *total) {
    bool is_compared = false;
    for (size_t i = 0; i < step->outputs.count; i++) {
        FlowComparison part;
        if (!compare_output(step->outputs.items[i], old_counts, &part))
            continue;
        if (is_compared &&
            (__builtin_add_overflow(total->old_output, part.old_output, &total->old_output) ||
             __builtin_add_overflow(total->new_output, part.new_output, &total->new_output)))
            return false;
        if (!is_compared)
            *total = part;
        is_compared = true;
    }
    return is_compared && total->old_input > 0;
}

// A selective filter's share varies more between runs than that of a step that keeps nearly all.
static bool is_far_lower(const FlowComparison *flow) {
    double old_share = get_share(flow->old_output, flow->old_input);
    double expected = old_share * (double)flow->new_input;
    double max_ratio = old_share >= 0.8 && old_share <= 1 ? 0.55 : 0.25;
    return expected >= 50 && (double)flow->new_output <= expected * max_ratio;
}

static const int64_t *get_old_counts(const HealthInput *input, FlowSymptom *details) {
    const Graph *graph = loaded_job_get_graph(input->run);
    if (input->baseline && loaded_job_get_graph(input->baseline)) {
        details->is_baseline = true;
        details->old_job = arena_copy(input->arena, loaded_job_get_resource(input->baseline)->id);
        return match_element_counts(graph, loaded_job_get_graph(input->baseline), input->arena);
    }
    json_t *previous = loaded_job_get_status(input->run)->resources[RESOURCE_PREVIOUS_RUN].json;
    details->old_job = arena_copy(input->arena, api_get_text(previous, "job.id"));
    return graph_read_element_counts(graph, previous, input->arena);
}

void detect_low_output(const HealthInput *input, Health *health) {
    const Graph *graph = loaded_job_get_graph(input->run);
    int64_t min_input = get_min_input(input->run);
    FlowSymptom details = {};
    const int64_t *old_counts = get_old_counts(input, &details);
    const bool *carries_errors = mark_error_paths(graph, input->arena);
    bool *is_compared = ARENA_ARRAY(input->arena, bool, graph->steps.count);
    for (size_t i = 0; i < graph->steps.count; i++) {
        FlowComparison flow;
        if (!compare_step(graph->steps.items[i], old_counts, &flow))
            continue;
        is_compared[flow.step->index] = true;
        if (flow.new_input < min_input || !is_far_lower(&flow) ||
            step_reduces_by_design(flow.step) || carries_errors[flow.step->outputs.items[0]->index])
            continue;
        details.count = flow.new_output;
        details.input = flow.new_input;
        details.old_count = flow.old_output;
        details.old_input = flow.old_input;
        add_symptom(input, health,
                    (Symptom){SYMPTOM_LOW_OUTPUT, .pcollection = step_get_main_input(flow.step)},
                    flow.step, details);
    }
    for (size_t i = 0; i < graph->steps.count; i++) {
        const Step *step = graph->steps.items[i];
        StepFlow flow = step_compute_flow(step);
        if (is_compared[i] || flow.output < 0 || compute_kept_share(step, min_input) >= 0.1)
            continue;
        add_symptom(input, health,
                    (Symptom){SYMPTOM_LOW_OUTPUT, true, .pcollection = step_get_main_input(step)},
                    step, (FlowSymptom){flow.output, .input = flow.input});
    }
}

void detect_late_data(const HealthInput *input, Health *health) {
    const Graph *graph = loaded_job_get_graph(input->run);
    for (size_t i = 0; i < graph->steps.count; i++) {
        const Step *step = graph->steps.items[i];
        double dropped = 0;
        for (const StepMetric *metric = step->metrics; metric; metric = metric->next)
            dropped += metric->kind == METRIC_DROPPED ? metric->value : 0;
        if (dropped < 1)
            continue;
        int64_t count = (int64_t)MIN_OF(dropped, 9e18), total = count_user_input(graph, step);
        total = total < count ? -1 : total;
        bool is_notable =
            total < 0 ? count >= 100 : count >= 10 && get_share(count, total) >= 0.001;
        // The author named the combiner, not the grouping inside it.
        bool is_inner = step->parent && slice_is_among(step->label, "GroupByKey CoGBK GBK");
        add_symptom(
            input, health,
            (Symptom){SYMPTOM_LATE_DATA, !is_notable, .pcollection = step_get_main_input(step)},
            is_inner ? step->parent : step, (FlowSymptom){count, .input = total});
    }
}
