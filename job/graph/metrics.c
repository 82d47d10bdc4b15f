// Attaches a reply to /metrics to the graph's steps and PCollections.
#include "job/api_json.h"
#include "job/graph/graph.h"

// Dataflow updates its metrics in batches, so a shorter interval gives an erratic rate.
constexpr Micros MIN_RATE_INTERVAL = 10 * MICROS_PER_SECOND;

// Returns -1 for anything but a count.
static int64_t read_count(json_t *scalar) {
    double real = json_number_value(scalar);
    if (!json_is_number(scalar) || real < 0 || real >= 9e18)
        return -1;
    return json_is_integer(scalar) ? json_integer_value(scalar) : (int64_t)real;
}

// Dataflow splits a grouping or a combiner into parts, and counts the output of the last one.
static PCollection *find_counted_output(const Graph *graph, json_t *metric) {
    Slice name = api_get_text(metric, "name.context.output_user_name");
    PCollection *pcollection = graph_find_pcollection(graph, name);
    if (pcollection || !(slice_strip_suffix(&name, S("/GroupByWindow-out0")) ||
                         slice_strip_suffix(&name, S("/Extract-out0")) ||
                         slice_strip_suffix(&name, S("/Read-out0"))))
        return pcollection;
    const Step *step = graph_find_step(graph, name);
    return step && step->outputs.count == 1 ? step->outputs.items[0] : nullptr;
}

static bool is_service_metric(json_t *metric, Slice name) {
    return slice_equal(api_get_text(metric, "name.name"), name) &&
           slice_equal(api_get_text(metric, "name.origin"), S("dataflow/v1b3"));
}

// Each metric is reported as committed, and as tentative, which includes bundles that may yet fail.
// Visits the committed one last, so that it takes precedence.
static void visit_metrics(json_t *reply, void (*visit)(const Graph *, json_t *, void *),
                          const Graph *graph, void *context) {
    for (int tentative = 1; tentative >= 0; tentative--) {
        size_t i;
        json_t *metric;
        json_array_foreach(api_get(reply, "metrics"), i, metric) {
            if (slice_equal(api_get_text(metric, "name.context.tentative"), S("true")) == tentative)
                visit(graph, metric, context);
        }
    }
}

static void read_element_count(const Graph *graph, json_t *metric, void *counts) {
    const PCollection *output =
        is_service_metric(metric, S("ElementCount")) ? find_counted_output(graph, metric) : nullptr;
    int64_t count = read_count(api_get(metric, "scalar"));
    if (output && count >= 0)
        ((int64_t *)counts)[output->index] = count;
}

int64_t *graph_read_element_counts(const Graph *graph, json_t *reply, Arena *arena) {
    int64_t *counts = ARENA_ARRAY(arena, int64_t, graph->pcollections.count);
    for (size_t i = 0; i < graph->pcollections.count; i++)
        counts[i] = -1;
    visit_metrics(reply, read_element_count, graph, counts);
    return counts;
}

// A distribution's parts are also reported as scalars.
static bool is_distribution_part(Slice name) {
    static const char *const suffixes[] = {"_MIN",  "_MAX",  "_MEAN",  "_COUNT",
                                           "[MIN]", "[MAX]", "[MEAN]", "[COUNT]"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (slice_ends_with(name, make_slice(suffixes[i])))
            return true;
    return false;
}

static bool parse_step_metric(json_t *metric, StepMetric *parsed) {
    Slice name = api_get_text(metric, "name.name");
    json_t *scalar = api_get(metric, "scalar"), *distribution = api_get(metric, "distribution");
    *parsed = (StepMetric){.name = name,
                           .name_space = api_get_text(metric, "name.context.namespace"),
                           .value = json_number_value(scalar)};
    if (slice_equal_nocase(name, S("droppedDueToLateness")) ||
        slice_equal_nocase(name, S("droppedDueToClosedWindow"))) {
        parsed->kind = METRIC_DROPPED;
    } else if (is_service_metric(metric, S("ExecutionTime_ProcessElement"))) {
        parsed->kind = METRIC_TIME;
    } else if (!slice_equal(api_get_text(metric, "name.origin"), S("user")) ||
               (!distribution && is_distribution_part(name))) {
        return false;
    } else if (distribution) {
        parsed->kind = METRIC_DISTRIBUTION;
        parsed->count = read_count(api_get(distribution, "count"));
        parsed->min = json_number_value(api_get(distribution, "min"));
        parsed->max = json_number_value(api_get(distribution, "max"));
        if (parsed->count > 0)
            parsed->value = json_number_value(api_get(distribution, "sum")) / (double)parsed->count;
        return parsed->count > 0;
    }
    return json_is_number(scalar);
}

StepMetric *step_find_metric(const Step *step, const StepMetric *like) {
    for (StepMetric *metric = step->metrics; metric; metric = metric->next)
        if (metric->kind == like->kind && slice_equal(metric->name, like->name) &&
            slice_equal(metric->name_space, like->name_space))
            return metric;
    return nullptr;
}

static void read_step_metric(const Graph *graph, json_t *metric, void *arena) {
    if (is_service_metric(metric, S("MeanByteCount"))) {
        PCollection *output = find_counted_output(graph, metric);
        if (output)
            output->mean_bytes = MAX_OF(read_count(api_get(metric, "scalar")), 0);
        return;
    }
    StepMetric parsed;
    Step *step = graph_find_step(graph, api_get_text(metric, "name.context.step"));
    if (!step || !parse_step_metric(metric, &parsed))
        return;
    StepMetric *stored = step_find_metric(step, &parsed);
    if (!stored) {
        StepMetric **end = &step->metrics;
        while (*end)
            end = &(*end)->next;
        stored = *end = ARENA_NEW(arena, StepMetric);
        stored->name = arena_copy(arena, parsed.name);
        stored->name_space = arena_copy(arena, parsed.name_space);
    }
    parsed.name = stored->name;
    parsed.name_space = stored->name_space;
    parsed.next = stored->next;
    *stored = parsed;
}

static void update_rate(PCollection *pcollection, Micros time) {
    ElementRate *rate = &pcollection->rate;
    if (pcollection->element_count < 0 || time == TIME_UNKNOWN ||
        (rate->base_time && time - rate->base_time < MIN_RATE_INTERVAL))
        return;
    int64_t increase = pcollection->element_count - rate->base_count;
    rate->is_known = rate->base_time && increase >= 0;
    if (rate->is_known)
        rate->per_second = (double)increase * MICROS_PER_SECOND / (double)(time - rate->base_time);
    rate->base_count = pcollection->element_count;
    rate->base_time = time;
}

void graph_set_element_counts(Graph *graph, json_t *metrics) {
    CLEANUP(arena_free) Arena arena = {};
    const int64_t *counts = graph_read_element_counts(graph, metrics, &arena);
    Micros time = api_get_time(metrics, "metricTime");
    for (size_t i = 0; i < graph->pcollections.count; i++) {
        if (counts[i] >= 0)
            graph->pcollections.items[i]->element_count = counts[i];
        update_rate(graph->pcollections.items[i], time);
    }
    visit_metrics(metrics, read_step_metric, graph, &graph->arena);
}
