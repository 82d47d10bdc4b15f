#include "capture/capture_source.h"

#include "capture/capture_internal.h"
#include "decode/value/protobuf_write.h"
#include "job/runner.h"

enum { PIPELINE_COMPONENTS = 1 };

typedef struct {
    Source source;
    Capture *capture;
    char *name;
    // Of the first item that is not delivered yet.
    size_t log_offset, message_offset, problem_index;
} CaptureSource;

static json_t *build_name_list(PCollection *const *pcollections, size_t count) {
    json_t *names = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(names, make_json_string(pcollections[i]->name));
    return names;
}

static void append_transforms(json_t *transforms, const Graph *graph) {
    for (size_t i = 0; i < graph->steps.count; i++) {
        const Step *step = graph->steps.items[i];
        if (step->is_composite)
            continue;
        Slice kind = step->kind.size ? step->kind : S("UNKNOWN");
        json_array_append_new(
            transforms, json_pack("{so ss%+ so so}", "name", make_json_string(step->name), "kind",
                                  kind.data, kind.size, "_KIND", "inputCollectionName",
                                  build_name_list(step->inputs.items, step->inputs.count),
                                  "outputCollectionName",
                                  build_name_list(step->outputs.items, step->outputs.count)));
    }
}

static json_t *build_job(const Capture *capture) {
    static const char *const sdk_names[] = {[SDK_UNKNOWN] = "",
                                            [SDK_PYTHON] = "Apache Beam Python SDK",
                                            [SDK_JAVA] = "Apache Beam SDK for Java",
                                            [SDK_GO] = "Apache Beam SDK for Go"};
    json_t *transforms = json_array();
    for (size_t i = 0; i < capture->pipelines.count; i++)
        append_transforms(transforms, capture->pipelines.items[i]->graph);
    CivilTime start = time_to_civil(capture->created);
    // clang-format off
    return json_pack(
        "{so ss ss ss+ so so s{s{ss so}} s{s[s]} s{so}}",
        "id", json_sprintf(LOCAL_JOB_ID_PREFIX "%d-%02d-%02d_%02d_%02d_%02d-%06d", start.year,
                           start.month, start.day, start.hour, start.minute, start.second,
                           start.micro),
        "name", "local-run",
        "type", capture->is_streaming ? "JOB_TYPE_STREAMING" : "JOB_TYPE_BATCH",
        "currentState", "JOB_STATE_", capture->state,
        "createTime", make_json_time(capture->created),
        "currentStateTime", make_json_time(capture->state_changed),
        "jobMetadata", "sdkVersion",
            "versionDisplayName", sdk_names[capture->sdk],
            "version", make_json_string(make_slice(capture->sdk_version)),
        "environment", "experiments", "enable_data_sampling",
        "pipelineDescription", "originalPipelineTransform", transforms);
    // clang-format on
}

static json_t *build_metrics(const Capture *capture) {
    json_t *metrics = json_array(), *metric;
    const char *key;
    json_object_foreach(capture->metrics, key, metric) {
        json_array_append(metrics, metric);
    }
    Micros time = capture->has_ended ? capture->state_changed : get_wall_time();
    return json_pack("{so so}", "metricTime", make_json_time(time), "metrics", metrics);
}

static void append_new_items(Buffer *out, const char *key, const Buffer *items, size_t *offset) {
    buffer_format(out, "{\"%s\":[", key);
    buffer_append(out, slice_skip(buffer_view(items), *offset + strlen(",")));
    buffer_append(out, S("]}"));
    *offset = items->size;
}

// Appends nothing if the job has no such resource.
static void append_resource(Buffer *out, CaptureSource *self, JobResource resource) {
    const Capture *capture = self->capture;
    if (resource == RESOURCE_JOB) {
        append_json(out, build_job(capture));
    } else if (resource == RESOURCE_PIPELINE && capture->pipelines.count) {
        proto_append_bytes(out, PIPELINE_COMPONENTS, buffer_view(&capture->components));
        buffer_append(out, buffer_view(&capture->roots));
    } else if (resource == RESOURCE_METRICS) {
        append_json(out, build_metrics(capture));
    } else if (resource == RESOURCE_MESSAGES) {
        append_new_items(out, "jobMessages", &capture->messages, &self->message_offset);
    } else if (resource == RESOURCE_LOGS) {
        append_new_items(out, "entries", &capture->log_entries, &self->log_offset);
    }
}

static void read_resources(Source *source, unsigned resources) {
    CaptureSource *self = (CaptureSource *)source;
    source->observed_at = get_wall_time();
    for (JobResource resource = 0; resource < RESOURCE_COUNT; resource++) {
        if (!(resources & RESOURCE_BIT(resource)))
            continue;
        CLEANUP(buffer_free) Buffer bytes = {};
        append_resource(&bytes, self, resource);
        source->events.resource(source->events.context, resource, (Slice){bytes.data, bytes.size},
                                nullptr);
    }
    if (self->capture->is_log_truncated)
        source->events.note(source->events.context,
                            S("The log holds only the first 32 MiB of the command's output."));
}

static void list_objects(Source *source) {
    CaptureSource *self = (CaptureSource *)source;
    Capture *capture = self->capture;
    for (size_t i = 0; i < capture->batches.count; i++) {
        SampleBatch *batch = &capture->batches.items[i];
        batch->is_listed = true;
        AUTO_FREE char *url = must_format("%s/%06zu.pb", self->name, i);
        SourceObject object = {url, url + strlen(self->name) + 1, (int64_t)batch->bytes.size, 1,
                               batch->updated};
        source->events.object(source->events.context, &object);
    }
    for (; self->problem_index < capture->problems.count; self->problem_index++)
        VEC_PUSH(source->problems, capture->problems.items[self->problem_index]);
    source->events.listed(source->events.context, self->name, nullptr);
}

static void fetch_object(Source *source, const SourceObject *object, void *request_context) {
    const Capture *capture = ((CaptureSource *)source)->capture;
    size_t index = strtoul(object->name, nullptr, 10);
    ObjectData data = NO_OBJECT_DATA;
    buffer_append(&data.bytes, buffer_view(&capture->batches.items[index].bytes));
    source->events.fetched(source->events.context, request_context, &data, nullptr);
}

static void free_source(Source *source) {
    VEC_FREE(source->problems);
    free(((CaptureSource *)source)->name);
    free(source);
}

Source *capture_source_open(Capture *capture, const char *name, SourceEvents events) {
    static const SourceOps ops = {read_resources, list_objects, fetch_object, free_source};
    CaptureSource *self = NEW(CaptureSource);
    *self = (CaptureSource){{&ops, .events = events, .is_local_run = true},
                            .capture = capture,
                            .name = must_strdup(name)};
    return &self->source;
}
