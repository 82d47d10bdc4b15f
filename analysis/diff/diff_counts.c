// Compares two jobs' element counts, counters and durations, each relative to its input.
#include "analysis/diff/changes.h"
#include "analysis/health/flow.h"

#include <math.h>

constexpr double MIN_COUNT_RATIO = 1.25;
constexpr double MIN_SHARE_CHANGE = 0.05;
constexpr double MIN_DURATION_RATIO = 1.5;
// In standard deviations of a Poisson count.
constexpr double MIN_DEVIATION = 5;
constexpr Micros MIN_DURATION_CHANGE = 3 * MICROS_PER_MINUTE;
// A smaller input is an impulse or a list of files, and its step is in effect a source.
constexpr double MIN_INPUT = 100;

static double get_input_growth(const Measure measures[2]) {
    return measures[DIFF_OLD].input > 0 && measures[DIFF_NEW].input >= 0
               ? measures[DIFF_NEW].input / measures[DIFF_OLD].input
               : 1;
}

// The value nearest to the new one that the input explains. With `may_be_constant`, that is any
// from the old value to the old value in proportion to the input.
static double compute_expected_value(const Measure measures[2], bool may_be_constant) {
    double old = measures[DIFF_OLD].value, scaled = old * get_input_growth(measures);
    return may_be_constant
               ? fmax(fmin(old, scaled), fmin(measures[DIFF_NEW].value, fmax(old, scaled)))
               : scaled;
}

static bool differs_by_ratio(double a, double b, double ratio) {
    return fabs(a - b) > fmin(fabs(a), fabs(b)) * (ratio - 1);
}

static bool has_count_changed(const Measure measures[2], bool may_be_constant) {
    double expected = compute_expected_value(measures, may_be_constant);
    Measure now = measures[DIFF_NEW];
    double change = fabs(now.value - expected), larger = fmax(fabs(now.value), fabs(expected));
    return change > MIN_DEVIATION * sqrt(larger) &&
           (differs_by_ratio(now.value, expected, MIN_COUNT_RATIO) ||
            (larger <= now.input && change >= now.input * MIN_SHARE_CHANGE));
}

static bool has_duration_changed(const Measure measures[2]) {
    double expected = compute_expected_value(measures, true), seconds = measures[DIFF_NEW].value;
    return differs_by_ratio(seconds, expected, MIN_DURATION_RATIO) &&
           fabs(seconds - expected) * MICROS_PER_SECOND >= MIN_DURATION_CHANGE;
}

static void add_measured_change(DiffResult *result, Change change, const Measure measures[2]) {
    change.p_value = NAN;
    change.side = DIFF_NEW;
    memcpy(change.measures, measures, sizeof change.measures);
    VEC_PUSH(result->changes, change);
}

static bool has_finished(const LoadedJob *run) {
    return slice_equal(loaded_job_get_latest(run)->state, S("DONE"));
}

// Totals are comparable only if both runs read all of their input.
static bool have_both_finished(const DiffResult *result) {
    return has_finished(result->runs[DIFF_OLD]) && has_finished(result->runs[DIFF_NEW]);
}

static void compare_element_count(DiffResult *result, const PCollection *output,
                                  const int64_t *old_counts) {
    FlowComparison flow;
    if (!compare_output(output, old_counts, &flow))
        return;
    Measure measures[] = {{(double)flow.old_output, (double)flow.old_input},
                          {(double)flow.new_output, (double)flow.new_input}};
    bool is_source = fmax(measures[DIFF_OLD].input, measures[DIFF_NEW].input) < MIN_INPUT;
    bool reduces = step_reduces_by_design(flow.step) && !is_error_output(output);
    // The shard and file counts inside a sink vary with the workers.
    const Step *user_step = find_user_step(loaded_job_get_graph(result->runs[DIFF_NEW]), flow.step);
    if (((is_source || reduces) && !have_both_finished(result)) ||
        (reduces && !pcollection_is_output(output, user_step)))
        return;
    if (has_count_changed(measures, is_source || reduces)) {
        if (is_source)
            measures[DIFF_OLD].input = measures[DIFF_NEW].input = -1;
        add_measured_change(result,
                            (Change){.kind = CHANGE_ELEMENT_COUNT,
                                     .step = user_step->name,
                                     .pcollection = output->name,
                                     .path = pcollection_get_tag(output)},
                            measures);
    }
}

// A metric that one run lacks was never updated there.
static void compare_metric(DiffResult *result, const Step *const steps[2],
                           const StepMetric *metric) {
    Measure measures[2];
    for (size_t side = 0; side < 2; side++) {
        const StepMetric *own = step_find_metric(steps[side], metric);
        if (!own && metric->kind != METRIC_COUNTER && metric->kind != METRIC_DROPPED)
            return;
        measures[side] =
            (Measure){own ? own->value : 0, (double)step_compute_flow(steps[side]).input};
    }
    const Graph *graph = loaded_job_get_graph(result->runs[DIFF_NEW]);
    Change change = {.kind = CHANGE_COUNTER,
                     .step = find_user_step(graph, steps[DIFF_NEW])->name,
                     .path = metric->name};
    bool has_changed;
    if (metric->kind == METRIC_DISTRIBUTION) {
        measures[DIFF_OLD].input = measures[DIFF_NEW].input = -1;
        change.is_mean = true;
        has_changed = (double)metric->count >= MIN_INPUT &&
                      differs_by_ratio(measures[DIFF_OLD].value, measures[DIFF_NEW].value, 2);
    } else if (metric->kind == METRIC_TIME) {
        change = (Change){.kind = CHANGE_DURATION, .step = change.step};
        measures[DIFF_OLD].value /= 1000;
        measures[DIFF_NEW].value /= 1000;
        has_changed = has_duration_changed(measures);
    } else {
        has_changed = has_count_changed(measures, true);
    }
    if (has_changed && (change.is_mean || have_both_finished(result) ||
                        fmin(measures[DIFF_OLD].input, measures[DIFF_NEW].input) >= MIN_INPUT))
        add_measured_change(result, change, measures);
}

static void compare_step_metrics(DiffResult *result, const Step *const steps[2]) {
    for (const StepMetric *metric = steps[DIFF_NEW]->metrics; metric; metric = metric->next)
        compare_metric(result, steps, metric);
    for (const StepMetric *metric = steps[DIFF_OLD]->metrics; metric; metric = metric->next)
        if (!step_find_metric(steps[DIFF_NEW], metric))
            compare_metric(result, steps, metric);
}

// The size of a job's input; -1 without counts.
static int64_t find_largest_count(const Graph *graph) {
    int64_t largest = -1;
    for (size_t i = 0; i < graph->pcollections.count; i++)
        largest = MAX_OF(largest, graph->pcollections.items[i]->element_count);
    return largest;
}

static void compare_job_durations(DiffResult *result) {
    Measure measures[2];
    for (size_t side = 0; side < 2; side++) {
        const Job *job = loaded_job_get_latest(result->runs[side]);
        if (!has_finished(result->runs[side]) || job->created == TIME_UNKNOWN ||
            job->state_changed < job->created)
            return;
        measures[side] =
            (Measure){(double)(job->state_changed - job->created) / MICROS_PER_SECOND,
                      (double)find_largest_count(loaded_job_get_graph(result->runs[side]))};
    }
    result->compared |= COMPARED_DURATION;
    if (has_duration_changed(measures))
        add_measured_change(result, (Change){.kind = CHANGE_DURATION}, measures);
}

void compare_counts(DiffResult *result, const Query *query) {
    const Graph *old_graph = loaded_job_get_graph(result->runs[DIFF_OLD]);
    const Graph *graph = loaded_job_get_graph(result->runs[DIFF_NEW]);
    compare_job_durations(result);
    if (!check_both_sides(result, DIFF_NOTE_NO_COUNTS, find_largest_count(old_graph) >= 0,
                          find_largest_count(graph) >= 0))
        return;
    result->compared |= COMPARED_COUNTS;
    const int64_t *old_counts = match_element_counts(graph, old_graph, &result->arena);
    for (size_t i = 0; i < graph->steps.count; i++) {
        const Step *step = graph->steps.items[i];
        if (!query_allows_step(query, graph, step->name))
            continue;
        for (size_t j = 0; j < step->outputs.count; j++)
            if (query_allows_pcollection(query, graph, step->outputs.items[j]))
                compare_element_count(result, step->outputs.items[j], old_counts);
        const Step *old_step = graph_find_step(old_graph, step->name);
        if (old_step)
            compare_step_metrics(result, (const Step *const[]){old_step, step});
    }
}
