// The input is a FileDescriptorSet, the byte 0xff and a message of its type M.
#include "decode/coders/coder_internal.h"
#include "decode/value/json.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Slice message = {(const char *)data, size}, set = {};
    slice_split(&message, '\xff', &set);
    Arena arena = {};
    ValueBuilder builder = {.arena = &arena};
    Buffer json = {};
    Error error;
    Element element;
    const Coder *coder = coder_new_protobuf(&arena, descriptors_parse(set, &arena, &error), S("M"));
    if (coder_read_exactly(coder, message, false, &builder, &element, &error))
        json_write(&json, &element.value);
    buffer_free(&json);
    builder_free(&builder);
    arena_free(&arena);
    return 0;
}
