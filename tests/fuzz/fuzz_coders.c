// The input is a coder, a line feed and an element. The coder is read as a SPEC, a schema and a
// pipeline's components, and the element as bytes and as Go's printed text.
#include "decode/coders/coder_internal.h"
#include "decode/repr/printed.h"
#include "decode/value/json.h"
#include "tests/fuzz/fuzz.h"

static void read_element(const Coder *coder, Slice stored, ValueBuilder *builder) {
    Buffer json = {};
    Element element;
    Error error;
    coder_read_element(coder, ALL_PREFIXES, stored, builder, &element, &error);
    json_write(&json, &element.value);
    builder_reset(builder);

    go_format.parse_header(stored, builder->arena, &element, &(Slice){});
    Value printed = go_format.parse_value(stored, coder, builder);
    json_write(&json, &printed);
    builder_reset(builder);
    buffer_free(&json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Slice stored = {(const char *)data, size};
    size_t end = slice_find_last(stored, S("\n"));
    Slice description = slice_limit(stored, end);
    stored = slice_skip(stored, end + 1);

    Arena arena = {};
    ValueBuilder builder = {.arena = &arena};
    Error error;
    read_element(coder_parse_spec(description, nullptr, &arena, &error), stored, &builder);
    read_element(
        coder_new_row(&(CoderRequest){description, .sdk = (Sdk)(size % 4), .arena = &arena}),
        stored, &builder);
    CoderTable *table = coder_table_new(description, nullptr, &arena);
    read_element(coder_table_get(table, S("c1")), stored, &builder);
    coder_table_free(table);
    builder_free(&builder);
    arena_free(&arena);
    return 0;
}
