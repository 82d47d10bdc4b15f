// The graph as Dataflow's Job resource describes it.
#include "job/api_json.h"
#include "job/graph/build.h"
#include "job/graph/display_data.h"

static Slice parse_kind(Graph *graph, Slice kind) {
    slice_strip_suffix(&kind, S("_KIND"));
    return slice_equal(kind, S("UNKNOWN")) ? (Slice){} : arena_copy(&graph->arena, kind);
}

static void read_transform(Graph *graph, json_t *transform) {
    Slice name = api_get_text(transform, "name");
    if (name.size == 0)
        return;
    Step *step = graph_add_step(graph, name);
    step->kind = parse_kind(graph, api_get_text(transform, "kind"));
    graph_alias_step(graph, api_get_text(transform, "id"), step);
    step_read_display_json(step, api_get(transform, "displayData"), &graph->arena);
    size_t i;
    json_t *collection;
    json_array_foreach(api_get(transform, "inputCollectionName"), i, collection) {
        if (json_string_length(collection))
            step_add_input(step, graph_add_pcollection(graph, api_to_slice(collection)));
    }
    json_array_foreach(api_get(transform, "outputCollectionName"), i, collection) {
        if (json_string_length(collection))
            step_add_output(step, graph_add_pcollection(graph, api_to_slice(collection)));
    }
}

static void read_stage(Graph *graph, json_t *stage) {
    static const char *const source_lists[] = {"componentSource", "inputSource", "outputSource"};
    size_t i;
    json_t *part;
    json_array_foreach(api_get(stage, "componentTransform"), i, part) {
        Step *step = graph_find_step(graph, api_get_text(part, "originalTransform"));
        graph_alias_step(graph, api_get_text(part, "name"), step);
        graph_alias_step(graph, api_get_text(part, "userName"), step);
    }
    for (size_t list = 0; list < COUNT_OF(source_lists); list++) {
        json_array_foreach(api_get(stage, source_lists[list]), i, part) {
            PCollection *pcollection =
                graph_find_pcollection(graph, api_get_text(part, "originalTransformOrCollection"));
            graph_alias_pcollection(graph, api_get_text(part, "name"), pcollection);
            graph_alias_pcollection(graph, api_get_text(part, "userName"), pcollection);
        }
    }
}

static Slice format_output_key(Graph *graph, Slice step_id, Slice output) {
    return arena_format(&graph->arena, "%.*s.%.*s", SLICE_ARG(step_id), SLICE_ARG(output));
}

static void add_submitted_input(Graph *graph, Step *step, json_t *reference) {
    PCollection *input =
        graph_find_pcollection(graph, format_output_key(graph, api_get_text(reference, "step_name"),
                                                        api_get_text(reference, "output_name")));
    if (input)
        step_add_input(step, input);
}

// `steps` is the graph as Java submits it, and all that a classic template's file has. A property
// is a string, or an object with the string as its "value".
static void read_submitted_step(Graph *graph, json_t *submitted) {
    json_t *properties = api_get(submitted, "properties"), *item;
    Slice id = api_get_text(submitted, "name"), name = api_get_text(properties, "user_name");
    if (name.size == 0)
        name = api_get_text(properties, "user_name.value");
    if (name.size == 0)
        return;
    Step *step = graph_add_step(graph, name);
    graph_alias_step(graph, id, step);
    step_read_display_json(step, api_get(properties, "display_data"), &graph->arena);
    size_t i;
    json_array_foreach(api_get(properties, "output_info"), i, item) {
        PCollection *output = graph_add_next_output(graph, step);
        output->tag = arena_copy(&graph->arena, api_get_text(item, "output_name"));
        graph_alias_pcollection(graph, api_get_text(item, "user_name"), output);
        graph_alias_pcollection(
            graph, format_output_key(graph, id, api_get_text(item, "output_name")), output);
    }
    add_submitted_input(graph, step, api_get(properties, "parallel_input"));
    json_array_foreach(api_get(properties, "inputs"), i, item) {
        add_submitted_input(graph, step, item);
    }
    const char *tag;
    json_object_foreach(api_get(properties, "non_parallel_inputs"), tag, item) {
        add_submitted_input(graph, step, item);
    }
}

// The described graph omits the tags that the submitted one has.
static void read_output_tags(Graph *graph, json_t *submitted) {
    size_t i;
    json_t *item;
    json_array_foreach(api_get(submitted, "properties.output_info"), i, item) {
        PCollection *output = graph_find_pcollection(graph, api_get_text(item, "user_name"));
        if (output && !output->tag.data)
            output->tag = arena_copy(&graph->arena, api_get_text(item, "output_name"));
    }
}

void graph_read_resource(Graph *graph, json_t *resource) {
    size_t i;
    json_t *item, *transforms = api_get(resource, "pipelineDescription.originalPipelineTransform");
    json_array_foreach(transforms, i, item) {
        read_transform(graph, item);
    }
    json_array_foreach(graph->steps.count && transforms ? nullptr : api_get(resource, "steps"), i,
                       item) {
        read_submitted_step(graph, item);
    }
    json_array_foreach(api_get(resource, "steps"), i, item) {
        read_output_tags(graph, item);
    }
    json_array_foreach(api_get(resource, "pipelineDescription.executionPipelineStage"), i, item) {
        read_stage(graph, item);
    }
}
