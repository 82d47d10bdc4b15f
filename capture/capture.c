// The sink's life cycle, and its pipelines and samples.
#include "base/limits.h"
#include "capture/capture_internal.h"
#include "capture/id_prefix.h"
#include "decode/value/protobuf.h"
#include "decode/value/protobuf_write.h"

// Field numbers of beam_runner_api.proto and beam_fn_api.proto.
enum { PIPELINE_COMPONENTS = 1, PIPELINE_ROOTS = 2, COMPONENT_PCOLLECTIONS = 2 };
enum { PCOLLECTION_BOUNDEDNESS = 3, UNBOUNDED = 1 };
enum { RESPONSE_SAMPLES = 1, LIST_SAMPLE = 1, TIME_SECONDS = 1, TIME_NANOS = 2 };
enum { SAMPLE_ELEMENT = 1, SAMPLE_TIME, SAMPLE_EXCEPTION };
enum { EXCEPTION_INSTRUCTION = 1, EXCEPTION_TRANSFORM, EXCEPTION_ERROR };

constexpr size_t MAX_BATCH_BYTES = MIB;
constexpr size_t MAX_PROBLEM_COUNT = 100;

Capture *capture_new(EventLoop *loop) {
    Capture *capture = NEW(Capture);
    capture->loop = loop;
    capture->state = "RUNNING";
    capture->created = capture->state_changed = get_wall_time();
    capture->metrics = json_object();
    return capture;
}

void capture_free(Capture *capture) {
    for (size_t i = 0; i < capture->pipelines.count; i++) {
        graph_free(capture->pipelines.items[i]->graph);
        free(capture->pipelines.items[i]->prefix);
        free(capture->pipelines.items[i]);
    }
    for (size_t i = 0; i < capture->batches.count; i++)
        buffer_free(&capture->batches.items[i].bytes);
    Buffer *buffers[] = {&capture->components,       &capture->roots,
                         &capture->log_entries,      &capture->messages,
                         &capture->partial_lines[0], &capture->partial_lines[1],
                         &capture->error_tail};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
    VEC_FREE(capture->pipelines);
    VEC_FREE(capture->batches);
    VEC_FREE(capture->problems);
    json_decref(capture->metrics);
    free(capture->sdk_version);
    free(capture);
}

void capture_finish(Capture *capture, int exit_code, bool was_stopped) {
    capture_finish_log(capture, was_stopped ? 0 : exit_code);
    bool has_failed = capture->has_failed || (exit_code && !was_stopped);
    capture->state = has_failed ? "FAILED" : was_stopped ? "CANCELLED" : "DONE";
    capture->state_changed = get_wall_time();
    capture->has_ended = true;
}

Slice qualify_id(const CapturedPipeline *pipeline, Slice id, Arena *arena) {
    Buffer qualified = {};
    buffer_append(&qualified, make_slice(pipeline->prefix));
    buffer_append(&qualified, id);
    return arena_move(arena, &qualified);
}

static bool has_unbounded_pcollection(Slice components) {
    for (Slice id, pcollection;
         proto_read_entry(&components, COMPONENT_PCOLLECTIONS, &id, &pcollection);)
        if (proto_get_integer(pcollection, PCOLLECTION_BOUNDEDNESS) == UNBOUNDED)
            return true;
    return false;
}

CapturedPipeline *capture_add_pipeline(Capture *capture, Slice proto, Sdk sdk, Slice sdk_version) {
    CapturedPipeline *pipeline = NEW(CapturedPipeline);
    VEC_PUSH(capture->pipelines, pipeline);
    size_t number = capture->pipelines.count;
    pipeline->capture = capture;
    pipeline->prefix = number == 1 ? must_strdup("") : must_format("Pipeline %zu/", number);
    if (number == 1) {
        capture->sdk = sdk;
        capture->sdk_version = slice_strdup(sdk_version);
    }
    CLEANUP(arena_free) Arena arena = {};
    Buffer components = {}, message = {};
    Slice prefix = make_slice(pipeline->prefix);
    append_prefixed_components(&components, proto_get_bytes(proto, PIPELINE_COMPONENTS), prefix,
                               prefix);
    for (Slice root; proto_read_bytes(&proto, PIPELINE_ROOTS, &root);)
        proto_append_bytes(&message, PIPELINE_ROOTS, qualify_id(pipeline, root, &arena));
    buffer_append(&capture->roots, buffer_view(&message));
    buffer_append(&capture->components, buffer_view(&components));
    capture->is_streaming |= has_unbounded_pcollection(buffer_view(&components));
    capture->graph_version++;

    proto_append_message(&message, PIPELINE_COMPONENTS, &components);
    Job unknown_job = job_from_resource(nullptr);
    pipeline->graph = graph_new(&unknown_job, buffer_view(&message), nullptr);
    buffer_free(&message);
    return pipeline;
}

static void append_sample(Buffer *list, CapturedPipeline *pipeline, Slice sample, Arena *arena) {
    Buffer copy = {}, field = {};
    Slice element = proto_get_bytes(sample, SAMPLE_ELEMENT);
    proto_append_bytes(&copy, SAMPLE_ELEMENT, element.data ? element : S(""));
    buffer_append(&field, proto_get_bytes(sample, SAMPLE_TIME));
    if (!field.size) {
        uint64_t now = (uint64_t)get_wall_time();
        proto_append_integer(&field, TIME_SECONDS, now / MICROS_PER_SECOND);
        proto_append_integer(&field, TIME_NANOS, now % MICROS_PER_SECOND * 1000);
    }
    proto_append_message(&copy, SAMPLE_TIME, &field);
    Slice exception = proto_get_bytes(sample, SAMPLE_EXCEPTION);
    if (exception.size) {
        pipeline->capture->has_exception = true;
        Slice transform = proto_get_bytes(exception, EXCEPTION_TRANSFORM);
        proto_append_bytes(&field, EXCEPTION_INSTRUCTION,
                           proto_get_bytes(exception, EXCEPTION_INSTRUCTION));
        if (transform.size)
            proto_append_bytes(&field, EXCEPTION_TRANSFORM, qualify_id(pipeline, transform, arena));
        proto_append_bytes(&field, EXCEPTION_ERROR, proto_get_bytes(exception, EXCEPTION_ERROR));
        proto_append_message(&copy, SAMPLE_EXCEPTION, &field);
    }
    proto_append_message(list, LIST_SAMPLE, &copy);
}

// Concatenated responses are one response.
static SampleBatch *get_open_batch(Capture *capture) {
    if (!capture->batches.count || VEC_LAST(capture->batches).is_listed ||
        VEC_LAST(capture->batches).bytes.size >= MAX_BATCH_BYTES)
        VEC_PUSH(capture->batches, (SampleBatch){});
    return &VEC_LAST(capture->batches);
}

void capture_add_samples(CapturedPipeline *pipeline, Slice response) {
    CLEANUP(arena_free) Arena arena = {};
    for (Slice id, samples; proto_read_entry(&response, RESPONSE_SAMPLES, &id, &samples);) {
        id = qualify_id(pipeline, id, &arena);
        if (!map_get(&pipeline->graph->pcollection_ids, id))
            continue;
        CLEANUP(buffer_free) Buffer list = {};
        for (Slice sample; proto_read_bytes(&samples, LIST_SAMPLE, &sample);)
            append_sample(&list, pipeline, sample, &arena);
        if (list.size) {
            SampleBatch *batch = get_open_batch(pipeline->capture);
            proto_append_entry(&batch->bytes, RESPONSE_SAMPLES, id, buffer_view(&list));
            batch->updated = get_wall_time();
        }
    }
}

void capture_end_pipeline(CapturedPipeline *pipeline, bool has_failed) {
    pipeline->capture->has_failed |= has_failed;
}

void capture_add_problem(Capture *capture, const Error *problem) {
    for (size_t i = 0; i < capture->problems.count; i++)
        if (strcmp(capture->problems.items[i].message, problem->message) == 0)
            return;
    if (capture->problems.count < MAX_PROBLEM_COUNT)
        VEC_PUSH(capture->problems, *problem);
}

void capture_abort(Capture *capture, const Error *error) {
    if (!capture->failure.kind)
        capture->failure = *error;
    loop_wake(capture->loop);
}

void capture_refuse_runner(Capture *capture, Slice runner) {
    Error error;
    error_set(&error, ERROR_USAGE, "the pipeline names the remote runner %.*s, and was not run",
              SLICE_ARG(runner));
    error_advise(&error, "Add --force-local to run it on this machine instead. It then still reads "
                         "its real sources and writes to its real sinks.");
    capture_abort(capture, &error);
}
