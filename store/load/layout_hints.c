#include "store/load/layout_hints.h"

static bool has_pcollection(const void *graph, Slice id) {
    return graph_has_pcollection(graph, id);
}

static bool has_transform(const void *graph, Slice id) {
    return graph_find_step(graph, id) != nullptr;
}

ContainerHints load_get_layout_hints(const LoadContext *load) {
    return (ContainerHints){
        .graph = load->graph,
        .knows_pcollection = has_pcollection,
        .knows_transform = has_transform,
        .job_id = load->job.id,
        .job_start_time = load->job.created,
        .job_end_time = job_has_ended(&load->job) ? load->job.state_changed : TIME_UNKNOWN,
        .layout = make_slice(load->options.layout),
        .has_coder = load->options.coder != nullptr,
    };
}
