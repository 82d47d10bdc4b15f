// The input is a coder, "\n====\n" and an element. The coder is read as a serialized Java coder
// and as an Avro schema, and the element as bytes and as printed text.
#include "decode/coders/java/avro.h"
#include "decode/coders/java/coders.h"
#include "decode/repr/printed.h"
#include "decode/value/json.h"
#include "tests/fuzz/fuzz.h"

#include <snappy-c.h>

static const Coder *build_described_coder(Slice description, Arena *arena) {
    enum { HEADER = 20 };
    size_t size = snappy_max_compressed_length(description.size);
    char *payload = arena_zalloc(arena, HEADER + size, 1);
    memcpy(payload, "\x82SNAPPY", sizeof "\x82SNAPPY");
    snappy_compress(description.data, description.size, payload + HEADER, &size);
    for (size_t i = 0; i < 4; i++)
        payload[HEADER - 1 - i] = (char)(size >> 8 * i);
    return coder_type_instantiate(
        coder_type_find_by_urn(S("beam:coders:javasdk:0.1")),
        &(CoderRequest){.payload = {payload, HEADER + size}, .arena = arena});
}

static void read_with_coder(const Coder *coder, Slice stored, Arena *arena) {
    if (!coder)
        return;
    // Well short of the limit, which would let a few bytes take a second to write.
    ValueBuilder builder = {.arena = arena, .pushed = LIMIT_ELEMENT_VALUES - 64 * KIB};
    Buffer json = {};
    Value value = java_format.parse_value(stored, coder, &builder);
    json_write(&json, &value);
    if (coder_read(coder, &(CoderInput){.rest = stored, .builder = &builder}, true, &value))
        json_write(&json, &value);
    buffer_free(&json);
    builder_free(&builder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const Slice divider = S("\n====\n");
    Slice input = {(const char *)data, size};
    size_t end = slice_find(input, divider);
    Slice description = slice_limit(input, end);
    Slice stored = end == SLICE_NOT_FOUND ? input : slice_skip(input, end + divider.size);
    Arena arena = {};
    read_with_coder(build_described_coder(description, &arena), stored, &arena);
    read_with_coder(coder_new_avro(&arena, description, (AvroRepresentation)(size % 3), nullptr),
                    stored, &arena);
    read_with_coder(&java_serializable_coder, stored, &arena);
    arena_free(&arena);
    return 0;
}
