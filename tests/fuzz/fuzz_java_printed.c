// The input is read as a printed windowed value, or else as a bare one.
#include "decode/repr/printed.h"
#include "decode/value/json.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Slice text = {(const char *)data, size}, value_text;
    Arena arena = {};
    ValueBuilder builder = {.arena = &arena};
    Buffer json = {};
    bool wrapped = java_format.parse_header(text, &arena, &(Element){}, &value_text);
    Value value = java_format.parse_value(wrapped ? value_text : text, nullptr, &builder);
    if (!builder.limit_error && builder_get_mark(&builder) != 0)
        abort();
    json_write(&json, &value);
    buffer_free(&json);
    builder_free(&builder);
    arena_free(&arena);
    return 0;
}
