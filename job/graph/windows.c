#include "job/graph/windows.h"

#include "decode/value/protobuf.h"
#include "job/api_json.h"

// Field numbers of beam_runner_api.proto and standard_window_fns.proto.
enum { PIPELINE_COMPONENTS = 1, COMPONENT_WINDOWINGS = 3, WINDOWING_FUNCTION = 1 };
enum { SPEC_URN = 1, SPEC_PAYLOAD = 3, PAYLOAD_SIZE_OR_GAP = 1, DURATION_SECONDS = 1 };

static Micros find_in_pipeline(Slice pipeline) {
    Micros max_duration = 0;
    Slice components = proto_get_bytes(pipeline, PIPELINE_COMPONENTS);
    for (Slice id, strategy; proto_read_entry(&components, COMPONENT_WINDOWINGS, &id, &strategy);) {
        Slice function = proto_get_bytes(strategy, WINDOWING_FUNCTION);
        if (!slice_is_among(proto_get_bytes(function, SPEC_URN),
                            "beam:window_fn:fixed_windows:v1 beam:window_fn:sliding_windows:v1 "
                            "beam:window_fn:session_windows:v1"))
            continue;
        Slice size = proto_get_bytes(proto_get_bytes(function, SPEC_PAYLOAD), PAYLOAD_SIZE_OR_GAP);
        uint64_t seconds = MIN_OF(proto_get_integer(size, DURATION_SECONDS), (uint64_t)INT32_MAX);
        max_duration = MAX_OF(max_duration, (Micros)seconds * MICROS_PER_SECOND);
    }
    return max_duration;
}

// Java's window functions also describe themselves in display data, which needs no bucket access.
Micros find_max_window_duration(const Job *job, Slice pipeline) {
    Micros max_duration = find_in_pipeline(pipeline);
    size_t i, j;
    json_t *transforms = api_get(job->resource, "pipelineDescription.originalPipelineTransform");
    json_t *transform, *item;
    json_array_foreach(transforms, i, transform) {
        json_array_foreach(api_get(transform, "displayData"), j, item) {
            if (slice_is_among(api_get_text(item, "key"), "size gapDuration"))
                max_duration = MAX_OF(max_duration, api_get_duration(item, "durationValue"));
        }
    }
    return max_duration;
}
