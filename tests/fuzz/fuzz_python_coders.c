// The input is read as FastPrimitivesCoder's bytes, which hold pickles. What follows its first byte
// is also read as a coder's description, and that coder then reads the input.
#include "decode/coders/python/coders.h"
#include "decode/value/json.h"
#include "tests/fuzz/fuzz.h"

static void read_with_coder(const Coder *coder, Slice bytes, Arena *arena) {
    // Well short of the limit, which would let a few bytes take a second to write.
    ValueBuilder builder = {.arena = arena, .pushed = LIMIT_ELEMENT_VALUES - 64 * KIB};
    Buffer json = {};
    Value value;
    if (coder &&
        coder_read(coder, &(CoderInput){.rest = bytes, .builder = &builder}, false, &value))
        json_write(&json, &value);
    buffer_free(&json);
    builder_free(&builder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {};
    Slice bytes = {(const char *)data, size};
    read_with_coder(coder_parse_spec(S("fast_primitives"), nullptr, &arena, nullptr), bytes,
                    &arena);

    Buffer payload = {};
    buffer_format(&payload, "\n%c%c$", (int)(size & 0x7f) | 0x80, (int)(size >> 7 & 0x7f));
    buffer_append(&payload, slice_skip(bytes, 1));
    CoderRequest request = {.payload = buffer_view(&payload), .arena = &arena};
    read_with_coder(coder_new_from_pickle(&request), bytes, &arena);
    buffer_free(&payload);
    arena_free(&arena);
    return 0;
}
