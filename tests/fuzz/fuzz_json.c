// Whatever parses must come back the same after it is written.
#include "decode/value/json.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {};
    ValueBuilder builder = {.arena = &arena};
    Buffer once = {}, twice = {};
    Value value;
    if (json_parse((Slice){(const char *)data, size}, size % 2, &builder, &value, nullptr)) {
        json_write(&once, &value);
        if (json_parse(buffer_view(&once), JSON_TAGGED, &builder, &value, nullptr))
            json_write(&twice, &value);
        // A type's name that is not UTF-8 is the one thing that changes, to U+FFFD.
        if (!builder.limit_error && !slice_equal(buffer_view(&once), buffer_view(&twice)) &&
            !slice_contains(buffer_view(&once), S("\\ufffd")))
            abort();
    }
    buffer_free(&once);
    buffer_free(&twice);
    builder_free(&builder);
    arena_free(&arena);
    return 0;
}
