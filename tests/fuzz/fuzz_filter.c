// A filter, a path and a --redact list, each of which users type.
#include "decode/value/field_path.h"
#include "query/filter.h"
#include "store/redact/redact.h"
#include "tests/fuzz/fuzz.h"

// Any bytes, written as a key, must be read back as that key.
static void check_key(Slice key, Arena *arena) {
    Buffer text = {};
    buffer_append(&text, S("value"));
    path_append_name(&text, key);
    FieldPath path;
    if (!path_parse(buffer_view(&text), arena, &path) || path.count != 1 ||
        !slice_equal(path.steps[0].key, key))
        abort();
    buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Slice input = {(const char *)data, size};
    Arena arena = {};
    Error error = {};
    size_t offset;
    Filter *filter = filter_parse(input, 1772443231 * MICROS_PER_SECOND, &offset, &error);
    if (offset > size || (!filter && error.kind != ERROR_USAGE))
        abort();
    filter_free(filter);
    check_key(input, &arena);
    redaction_free(redaction_new(arena_copy(&arena, size ? input : S("")).data, nullptr));
    arena_free(&arena);
    return 0;
}
