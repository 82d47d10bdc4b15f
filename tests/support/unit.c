#include "tests/support/unit.h"

#include "base/file.h"
#include "base/hash.h"
#include "decode/value/json.h"

void check_slice(Slice actual, const char *expected, const char *file, int line) {
    if (slice_equal(actual, make_slice(expected)))
        return;
    print_error("     got: %.*s\nexpected: %s\n", SLICE_ARG(actual), expected);
    _fail(file, line);
}

void check_json(Value value, const char *expected, const char *file, int line) {
    Buffer json = {};
    json_write(&json, &value);
    check_slice(buffer_view(&json), expected, file, line);
    buffer_free(&json);
}

Slice read_test_file(Arena *arena, const char *path) {
    Buffer content = {};
    Error error;
    if (!file_read(path, &content, &error))
        fail_msg("%s", error.message);
    Slice copy = arena_copy(arena, buffer_view(&content));
    buffer_free(&content);
    return copy;
}

Slice parse_hex_bytes(Arena *arena, const char *hex) {
    size_t size = strlen(hex) / 2;
    char *bytes = arena_alloc(arena, size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)(parse_hex_digit(hex[2 * i]) * 16 + parse_hex_digit(hex[2 * i + 1]));
    return (Slice){bytes, size};
}

uint64_t generate_random(uint64_t *seed) {
    return hash_number(++*seed, 0);
}
