// Reads the graph from Beam's pipeline proto, and merges it with the Job resource's.
#include "base/number.h"
#include "decode/value/protobuf.h"
#include "job/graph/build.h"
#include "job/graph/display_data.h"

// Field numbers of beam_runner_api.proto.
enum { PIPELINE_COMPONENTS = 1, PIPELINE_ROOTS = 2 };
enum { COMPONENT_TRANSFORMS = 1, COMPONENT_PCOLLECTIONS = 2, COMPONENT_WINDOWINGS = 3 };
enum { TRANSFORM_SPEC = 1, TRANSFORM_PARTS, TRANSFORM_INPUTS, TRANSFORM_OUTPUTS, TRANSFORM_NAME };
enum { PCOLLECTION_NAME = 1, PCOLLECTION_CODER = 2, PCOLLECTION_WINDOWING = 4 };
enum { WINDOWING_WINDOW_CODER = 3, SPEC_URN = 1 };

typedef struct {
    Slice tag, id;
} TransformPort;
typedef VEC(TransformPort) TransformPorts;

typedef struct {
    Slice id, message, name;
    TransformPorts inputs, outputs;
    bool is_leaf, is_listed;
} ProtoTransform;

typedef VEC(ProtoTransform *) ProtoTransforms;

// A main output first, as each SDK tags it, then the others by tag: i2 before i10.
static int compare_ports(const void *left, const void *right) {
    Slice a = ((const TransformPort *)left)->tag, b = ((const TransformPort *)right)->tag;
    int a_is_main = slice_equal(a, S("None")) || slice_equal(a, S("output"));
    int b_is_main = slice_equal(b, S("None")) || slice_equal(b, S("output"));
    if (a_is_main != b_is_main)
        return b_is_main - a_is_main;
    bool numbered = a.size > 1 && b.size > 1 && is_digit(a.data[1]) && is_digit(b.data[1]);
    return numbered && a.size != b.size ? ORDER_OF(a.size, b.size) : slice_compare(a, b);
}

// Java's id for an output with a generated tag is STEP.outN, which must not name another output.
static void move_numbered_outputs(ProtoTransform *transform) {
    TransformPort *ports = transform->outputs.items;
    for (size_t i = 0, swap_count = 0; i < transform->outputs.count;) {
        Slice id = ports[i].id;
        int64_t index;
        if (!slice_strip_prefix(&id, transform->name) || !slice_strip_prefix(&id, S(".out")) ||
            !parse_int64(id, &index) || (size_t)index == i ||
            (size_t)index >= transform->outputs.count || swap_count++ >= transform->outputs.count) {
            i++;
            continue;
        }
        TransformPort displaced = ports[index];
        ports[index] = ports[i];
        ports[i] = displaced;
    }
}

static TransformPorts read_ports(Slice message, uint32_t field) {
    TransformPorts ports = {};
    for (TransformPort port; proto_read_entry(&message, field, &port.tag, &port.id);)
        if (port.id.size)
            VEC_PUSH(ports, port);
    VEC_SORT(ports, compare_ports);
    return ports;
}

static HashMap read_transforms(Slice components, Arena *arena) {
    HashMap transforms = {};
    for (Slice id, message; proto_read_entry(&components, COMPONENT_TRANSFORMS, &id, &message);) {
        if (map_get(&transforms, id))
            continue;
        ProtoTransform *transform = ARENA_NEW(arena, ProtoTransform);
        Slice name = proto_get_bytes(message, TRANSFORM_NAME);
        *transform = (ProtoTransform){
            .id = id,
            .message = message,
            .name = name.size ? name : id,
            .inputs = read_ports(message, TRANSFORM_INPUTS),
            .outputs = read_ports(message, TRANSFORM_OUTPUTS),
            .is_leaf = !proto_get_bytes(message, TRANSFORM_PARTS).data,
        };
        move_numbered_outputs(transform);
        map_put(&transforms, id, transform);
    }
    return transforms;
}

static void list_transform(const HashMap *all, ProtoTransform *transform, unsigned depth,
                           ProtoTransforms *listed) {
    if (!transform || transform->is_listed || transform->name.size == 0 || depth > LIMIT_NESTING)
        return;
    transform->is_listed = true;
    VEC_PUSH(*listed, transform);
    for (Slice rest = transform->message, id; proto_read_bytes(&rest, TRANSFORM_PARTS, &id);)
        list_transform(all, map_get(all, id), depth + 1, listed);
}

// In the order in which the pipeline's author applied them.
static ProtoTransforms list_transforms(Slice pipeline, const HashMap *all) {
    ProtoTransforms listed = {};
    for (Slice id; proto_read_bytes(&pipeline, PIPELINE_ROOTS, &id);)
        list_transform(all, map_get(all, id), 0, &listed);
    for (size_t i = 0; i < all->entries.count; i++)
        list_transform(all, all->entries.items[i].value, 0, &listed);
    return listed;
}

// If a step has one output or input in both descriptions, it is the same PCollection. This also
// identifies which of several outputs Dataflow calls out0.
static void match_described(Graph *graph, const ProtoTransform *transform) {
    const Step *step = graph_find_step(graph, transform->name);
    if (step && step->outputs.count == 1 && transform->outputs.count == 1)
        graph_alias_pcollection(graph, transform->outputs.items[0].id, step->outputs.items[0]);
    if (step && step->inputs.count == 1 && transform->inputs.count == 1)
        graph_alias_pcollection(graph, transform->inputs.items[0].id, step->inputs.items[0]);
}

static Slice get_transform_kind(const ProtoTransform *transform) {
    static const char *const kinds[][2] = {
        {"beam:transform:pardo:v1", "PAR_DO"},
        {"beam:transform:group_by_key:v1", "GROUP_BY_KEY"},
        {"beam:transform:flatten:v1", "FLATTEN"},
        {"beam:transform:read:v1", "READ"},
        {"beam:transform:impulse:v1", "READ"},
    };
    Slice urn = proto_get_bytes(proto_get_bytes(transform->message, TRANSFORM_SPEC), SPEC_URN);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (slice_equal(urn, make_slice(kinds[i][0])))
            return make_slice(kinds[i][1]);
    return (Slice){};
}

static void add_outputs(Graph *graph, const ProtoTransform *transform) {
    Step *step = graph_add_step(graph, transform->name);
    if (!step->kind.data)
        step->kind = get_transform_kind(transform);
    // An empty composite outputs its input, which has another producer.
    HashMap taken = {};
    for (size_t i = 0; i < transform->inputs.count; i++)
        map_add(&taken, transform->inputs.items[i].id, nullptr);
    for (size_t i = 0; i < transform->outputs.count; i++) {
        const PCollection *matched = graph_find_pcollection(graph, transform->outputs.items[i].id);
        if (matched)
            map_add(&taken, matched->name, nullptr);
    }
    for (size_t i = 0, next = 0; i < transform->outputs.count; i++) {
        Slice id = transform->outputs.items[i].id;
        if (graph_find_pcollection(graph, id) || map_find(&taken, id) != MAP_ABSENT)
            continue;
        while (next < step->outputs.count &&
               map_find(&taken, step->outputs.items[next]->name) != MAP_ABSENT)
            next++;
        graph_alias_pcollection(graph, id,
                                next < step->outputs.count ? step->outputs.items[next]
                                                           : graph_add_next_output(graph, step));
        next++;
    }
    map_free(&taken);
    for (size_t i = 0; i < transform->outputs.count; i++) {
        PCollection *output = graph_find_pcollection(graph, transform->outputs.items[i].id);
        if (output && output->producer == step)
            output->tag = transform->outputs.items[i].tag;
    }
}

static void add_inputs(Graph *graph, const ProtoTransform *transform) {
    Step *step = graph_find_step(graph, transform->name);
    graph_alias_step(graph, transform->id, step);
    if (step)
        step_read_display_proto(step, transform->message, &graph->arena);
    if (!transform->is_leaf || !step || step->inputs.count)
        return;
    for (size_t i = 0; i < transform->inputs.count; i++) {
        PCollection *input = graph_find_pcollection(graph, transform->inputs.items[i].id);
        if (input)
            step_add_input(step, input);
    }
}

static void add_coders(Graph *graph, Slice components, const Descriptors *descriptors) {
    CoderTable *coders = coder_table_new(components, descriptors, &graph->arena);
    CLEANUP(map_free) HashMap window_coders = {};
    for (Slice rest = components, id, windowing;
         proto_read_entry(&rest, COMPONENT_WINDOWINGS, &id, &windowing);)
        map_put(
            &window_coders, id,
            (void *)coder_table_get(coders, proto_get_bytes(windowing, WINDOWING_WINDOW_CODER)));
    for (Slice id, message; proto_read_entry(&components, COMPONENT_PCOLLECTIONS, &id, &message);) {
        PCollection *pcollection = graph_find_pcollection(graph, id);
        if (!pcollection && id.size)
            pcollection = graph_add_pcollection(graph, id);
        if (!pcollection)
            continue;
        graph_alias_pcollection(graph, proto_get_bytes(message, PCOLLECTION_NAME), pcollection);
        const Coder *value = coder_table_get(coders, proto_get_bytes(message, PCOLLECTION_CODER));
        const Coder *window =
            map_get(&window_coders, proto_get_bytes(message, PCOLLECTION_WINDOWING));
        pcollection->coder = value->kind == CODER_WINDOWED || !window
                                 ? value
                                 : coder_new_windowed(&graph->arena, value, window);
    }
    coder_table_free(coders);
}

void graph_read_pipeline(Graph *graph, Slice pipeline, const Descriptors *descriptors) {
    CLEANUP(arena_free) Arena arena = {};
    Slice components = proto_get_bytes(pipeline, PIPELINE_COMPONENTS);
    CLEANUP(map_free) HashMap all = read_transforms(components, &arena);
    AUTO_FREE ProtoTransforms listed = list_transforms(pipeline, &all);
    for (size_t i = 0; i < listed.count; i++)
        match_described(graph, listed.items[i]);
    for (size_t i = 0; i < listed.count; i++)
        if (listed.items[i]->is_leaf &&
            listed.items[i]->inputs.count + listed.items[i]->outputs.count)
            add_outputs(graph, listed.items[i]);
    for (size_t i = 0; i < listed.count; i++)
        add_inputs(graph, listed.items[i]);
    add_coders(graph, components, descriptors);
    for (size_t i = 0; i < all.entries.count; i++) {
        ProtoTransform *transform = all.entries.items[i].value;
        VEC_FREE(transform->inputs);
        VEC_FREE(transform->outputs);
    }
}
