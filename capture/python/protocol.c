#include "capture/python/protocol.h"

#include "base/limits.h"
#include "decode/value/protobuf.h"

enum { EXCEPTION_INSTRUCTION = 1, EXCEPTION_TRANSFORM, EXCEPTION_ERROR };

static void report_sampling_failure(Capture *capture, Slice text) {
    Slice message = get_first_line(text), advice = slice_trim(slice_skip(text, message.size));
    Error problem;
    error_set(&problem, ERROR_FAILED, "%.*s", SLICE_ARG(message));
    error_advise(&problem, "%.*s", SLICE_ARG(advice));
    capture_add_problem(capture, &problem);
}

// Returns false for a kind that is unknown, or not allowed at this point.
static bool handle_frame(FrameReader *reader, char kind, Slice payload) {
    CapturedPipeline *pipeline = reader->pipeline;
    if (kind == 'F')
        report_sampling_failure(reader->capture, payload);
    else if (kind == 'R')
        capture_refuse_runner(reader->capture, payload);
    else if (kind == 'V' && !pipeline)
        buffer_append(&reader->sdk_version, payload);
    else if (kind == 'P' && !pipeline)
        reader->pipeline = capture_add_pipeline(reader->capture, payload, SDK_PYTHON,
                                                buffer_view(&reader->sdk_version));
    else if (kind == 'S' && pipeline)
        capture_add_samples(pipeline, payload);
    else if (kind == 'M' && pipeline)
        capture_add_metric(pipeline, payload);
    else if (kind == 'L' && pipeline)
        capture_add_error_log(pipeline, proto_get_bytes(payload, EXCEPTION_ERROR),
                              proto_get_bytes(payload, EXCEPTION_INSTRUCTION),
                              proto_get_bytes(payload, EXCEPTION_TRANSFORM));
    else if (kind == 'E' && pipeline)
        capture_end_pipeline(pipeline, slice_equal(payload, S("1")));
    else
        return false;
    return true;
}

bool frame_reader_feed(FrameReader *reader, Slice bytes) {
    Buffer *pending = &reader->pending;
    buffer_append(pending, bytes);
    Slice unread = buffer_view(pending);
    for (;;) {
        Slice rest = unread, payload;
        uint64_t kind, size;
        if (!read_big_endian(&rest, 1, &kind) || !read_big_endian(&rest, 4, &size) ||
            (size <= LIMIT_DOCUMENT_BYTES && size > rest.size))
            break;
        if (!read_slice(&rest, size, &payload) || !handle_frame(reader, (char)kind, payload)) {
            Error problem;
            error_set(&problem, ERROR_CORRUPT,
                      "sampling stopped at an invalid frame of kind 0x%02x and %zu bytes",
                      (unsigned)kind, (size_t)size);
            capture_add_problem(reader->capture, &problem);
            return false;
        }
        unread = rest;
    }
    if (unread.size < pending->size)
        memmove(pending->data, unread.data, unread.size);
    pending->size = unread.size;
    return true;
}

void frame_reader_free(FrameReader *reader) {
    buffer_free(&reader->sdk_version);
    buffer_free(&reader->pending);
}
