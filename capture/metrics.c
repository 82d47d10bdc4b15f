// Accumulates Beam's MonitoringInfo messages as the MetricUpdate objects of Dataflow's API.
#include "capture/capture_internal.h"
#include "decode/value/protobuf.h"

// Field numbers of metrics.proto.
enum { INFO_URN = 1, INFO_PAYLOAD = 3, INFO_LABELS = 4 };

static Slice get_label(Slice info, const char *name) {
    for (Slice key, value; proto_read_entry(&info, INFO_LABELS, &key, &value);)
        if (slice_equal(key, make_slice(name)))
            return value;
    return S("");
}

// Returns the metric with the MetricStructuredName `name`, which it consumes.
static json_t *intern_metric(Capture *capture, json_t *name) {
    AUTO_FREE char *key = json_dumps(name, JSON_COMPACT);
    json_t *metric = json_object_get(capture->metrics, key);
    if (!metric) {
        metric = json_pack("{sO}", "name", name);
        json_object_set_new(capture->metrics, key, metric);
    }
    json_object_set_new(metric, "updateTime", make_json_time(get_wall_time()));
    json_decref(name);
    return metric;
}

static void increase_member(json_t *object, const char *key, uint64_t increase) {
    uint64_t sum = (uint64_t)json_integer_value(json_object_get(object, key)) + increase;
    json_object_set_new(object, key, json_integer((json_int_t)sum));
}

static void add_element_count(CapturedPipeline *pipeline, Slice info, uint64_t count,
                              Arena *arena) {
    const PCollection *pcollection =
        map_get(&pipeline->graph->pcollection_ids,
                qualify_id(pipeline, get_label(info, "PCOLLECTION"), arena));
    size_t dot = pcollection ? slice_find_last(pcollection->name, S(".out")) : SLICE_NOT_FOUND;
    if (dot == SLICE_NOT_FOUND)
        return;
    Slice output = arena_format(arena, "%.*s-%s", (int)dot, pcollection->name.data,
                                pcollection->name.data + dot + 1);
    json_t *name =
        json_pack("{ss ss s{so so}}", "origin", "dataflow/v1b3", "name", "ElementCount", "context",
                  "output_user_name", make_json_string(output), "original_name",
                  make_json_string(arena_format(arena, "%s-ElementCount", output.data)));
    increase_member(intern_metric(pipeline->capture, name), "scalar", count);
}

static json_t *intern_user_metric(CapturedPipeline *pipeline, Slice info, Arena *arena) {
    Slice step = qualify_id(pipeline, get_label(info, "PTRANSFORM"), arena);
    return intern_metric(pipeline->capture,
                         json_pack("{ss so s{so so}}", "origin", "user", "name",
                                   make_json_string(get_label(info, "NAME")), "context",
                                   "namespace", make_json_string(get_label(info, "NAMESPACE")),
                                   "step", make_json_string(step)));
}

// `values` are the count, the sum, the minimum and the maximum.
static void add_distribution(json_t *metric, const uint64_t values[4]) {
    json_int_t min = (json_int_t)values[2], max = (json_int_t)values[3];
    json_t *distribution = json_object_get(metric, "distribution");
    if (distribution) {
        min = MIN_OF(min, json_integer_value(json_object_get(distribution, "min")));
        max = MAX_OF(max, json_integer_value(json_object_get(distribution, "max")));
    } else {
        distribution = json_object();
        json_object_set_new(metric, "distribution", distribution);
    }
    increase_member(distribution, "count", values[0]);
    increase_member(distribution, "sum", values[1]);
    json_object_set_new(distribution, "min", json_integer(min));
    json_object_set_new(distribution, "max", json_integer(max));
}

void capture_add_metric(CapturedPipeline *pipeline, Slice info) {
    Slice urn = proto_get_bytes(info, INFO_URN), payload = proto_get_bytes(info, INFO_PAYLOAD);
    uint64_t values[4] = {};
    size_t value_count = 0;
    while (value_count < COUNT_OF(values) && read_varint(&payload, &values[value_count]))
        value_count++;
    CLEANUP(arena_free) Arena arena = {};
    if (value_count == 1 && slice_equal(urn, S("beam:metric:element_count:v1")))
        add_element_count(pipeline, info, values[0], &arena);
    else if (value_count == 1 && slice_equal(urn, S("beam:metric:user:sum_int64:v1")))
        increase_member(intern_user_metric(pipeline, info, &arena), "scalar", values[0]);
    else if (value_count == 4 && values[0] &&
             slice_equal(urn, S("beam:metric:user:distribution_int64:v1")))
        add_distribution(intern_user_metric(pipeline, info, &arena), values);
}
