// Any text gives a value that can be written, and leaves the builder's stack empty.
#include "decode/coders/coder.h"
#include "decode/repr/printed.h"
#include "decode/value/json.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const Coder pair = {.kind = CODER_KV};
    Arena arena = {};
    ValueBuilder builder = {.arena = &arena};
    Buffer json = {};
    Slice text = {(const char *)data, size}, inner;
    Element element;
    if (python_format.parse_header(text, &arena, &element, &inner))
        text = inner;
    Value value = python_format.parse_value(text, size % 2 ? &pair : nullptr, &builder);
    if (!builder.limit_error && builder_get_mark(&builder))
        abort();
    json_write(&json, &value);
    buffer_free(&json);
    builder_free(&builder);
    arena_free(&arena);
    return 0;
}
