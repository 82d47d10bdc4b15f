#include "job/secrets/pipeline.h"

#include "base/limits.h"
#include "decode/value/protobuf.h"
#include "job/secrets/names.h"

// Field numbers in beam_runner_api.proto.
enum {
    SPEC_URN = 1, // of FunctionSpec and DisplayData
    FUNCTION_PAYLOAD = 3,
    DISPLAY_PAYLOAD = 2,
    LABELLED_LABEL = 1,
    LABELLED_STRING_VALUE = 2,
    LABELLED_KEY = 6,
};

// `target` lies in the copy that mask_pipeline owns.
static void overwrite_bytes(Slice target, Slice replacement) {
    if (target.size && replacement.data != target.data)
        memcpy((char *)target.data, replacement.data, target.size);
}

static void erase_bytes(Slice target) {
    CLEANUP(buffer_free) Buffer placeholder = {};
    append_sized_placeholder(&placeholder, target.size);
    overwrite_bytes(target, buffer_view(&placeholder));
}

static bool has_control_bytes(Slice bytes, const char *allowed) {
    for (size_t i = 0; i < bytes.size; i++)
        if ((unsigned char)bytes.data[i] < ' ' && !is_one_of(bytes.data[i], allowed))
            return true;
    return false;
}

// A serialized function is compressed, and holds the options that it was constructed with.
static bool is_serialized_function(Slice urn) {
    return slice_is_among(urn, "beam:dofn:pickled_python_info:v1 beam:dofn:javasdk:0.1 "
                               "beam:combinefn:pickled_python:v1 beam:combinefn:javasdk:v1 "
                               "beam:java:boundedsource:v1 beam:java:unboundedsource:v1");
}

static void mask_message(const Masker *masker, Slice message, unsigned depth, Arena *arena) {
    Slice urn = proto_get_bytes(message, SPEC_URN);
    if (masker_has_values(masker) && is_serialized_function(urn))
        erase_bytes(proto_get_bytes(message, FUNCTION_PAYLOAD));
    if (slice_equal(urn, S("beam:display_data:labelled:v1"))) {
        Slice item = proto_get_bytes(message, DISPLAY_PAYLOAD);
        Slice value = proto_get_bytes(item, LABELLED_STRING_VALUE);
        if (is_secret_option(proto_get_bytes(item, LABELLED_KEY), value) ||
            is_secret_option(proto_get_bytes(item, LABELLED_LABEL), value))
            erase_bytes(value);
    }
    for (ProtoField field; proto_read_field(&message, &field);) {
        Slice bytes = field.bytes;
        if (has_control_bytes(bytes, "") && depth < LIMIT_NESTING && proto_is_message(bytes)) {
            mask_message(masker, bytes, depth + 1, arena);
            continue;
        }
        MaskFlags flags = has_control_bytes(bytes, "\t\r\n") ? MASK_REPEATS_ONLY : 0;
        overwrite_bytes(bytes, mask_text(masker, bytes, flags | MASK_KEEP_SIZE, arena));
    }
}

Slice mask_pipeline(const Masker *masker, Slice pipeline, Arena *arena) {
    Slice copy = arena_copy(arena, pipeline);
    if (are_secrets_shown())
        return copy;
    mask_message(masker, copy, 0, arena);
    // Covers a truncated proto, and text that happens to parse as a message.
    return mask_text(masker, copy, MASK_REPEATS_ONLY | MASK_KEEP_SIZE, arena);
}
