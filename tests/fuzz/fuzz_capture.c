// The input is one connection's stream of frames. It is read twice, as two pipelines.
#include "capture/capture_internal.h"
#include "capture/capture_source.h"
#include "capture/python/protocol.h"
#include "job/api_json.h"
#include "tests/fuzz/fuzz.h"

static void on_resource(void *, JobResource resource, Slice bytes, const Error *) {
    if (resource == RESOURCE_PIPELINE || !bytes.data)
        return;
    json_t *reply = api_parse(bytes, nullptr);
    if (!reply)
        abort();
    json_decref(reply);
}

static void feed_stream(Capture *capture, Slice stream, size_t chunk_size) {
    FrameReader reader = {.capture = capture};
    while (stream.size && frame_reader_feed(&reader, slice_limit(stream, chunk_size)))
        stream = slice_skip(stream, chunk_size);
    frame_reader_free(&reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static EventLoop *loop;
    loop = loop ? loop : loop_new();
    Slice input = {(const char *)data, size};
    Capture *capture = capture_new(loop);
    feed_stream(capture, input, size);
    size_t pipeline_count = capture->pipelines.count;
    feed_stream(capture, input, 7);
    if (capture->pipelines.count != 2 * pipeline_count)
        abort();
    capture_add_output(capture, 2, input);
    capture_finish(capture, 1, false);
    Source *source = capture_source_open(capture, "run:1", (SourceEvents){.resource = on_resource});
    source->ops->read_resources(source, RESOURCES_ALL);
    source->ops->free(source);
    capture_free(capture);
    return 0;
}
