// The input is a pipeline proto, a Job resource, or a resource, a NUL byte and a proto.
#include "job/api_json.h"
#include "job/graph/graph.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Slice input = {(const char *)data, size}, rest = input, json = input;
    slice_split(&rest, '\0', &json);
    json_t *resource = api_parse(json, nullptr);
    Job job = job_from_resource(resource);
    Graph *graph = graph_new(&job, resource ? rest : input, nullptr);
    graph_set_element_counts(graph, resource);
    for (size_t i = 0; i < graph->steps.count; i++) {
        const Step *step = graph->steps.items[i];
        if (step->index != i || graph_find_step(graph, step->name) != step ||
            (step->parent && step->parent->index >= i))
            abort();
    }
    graph_free(graph);
    job_free(&job);
    json_decref(resource);
    return 0;
}
