#include "tests/support/coders.h"

int fixture_open(void **state) {
    CoderFixture *bench = NEW(CoderFixture);
    bench->builder.arena = &bench->arena;
    *state = bench;
    return 0;
}

int fixture_close(void **state) {
    CoderFixture *bench = *state;
    builder_free(&bench->builder);
    arena_free(&bench->arena);
    free(bench);
    return 0;
}

const Coder *fixture_parse_coder(CoderFixture *bench, const char *spec) {
    if (!spec)
        return nullptr;
    const Coder *coder = coder_parse_spec(make_slice(spec), nullptr, &bench->arena, &bench->error);
    if (!coder)
        fail_msg("%s", bench->error.message);
    return coder;
}

Slice fixture_parse_hex(CoderFixture *bench, const char *hex) {
    char *digits = arena_zalloc(&bench->arena, strlen(hex) + 1, 1);
    for (char *end = digits; *hex; hex++)
        if (*hex != ' ')
            *end++ = *hex;
    return parse_hex_bytes(&bench->arena, digits);
}

static bool read_hex(CoderFixture *bench, const Coder *coder, const char *hex, Element *element) {
    builder_reset(&bench->builder);
    return coder_read_exactly(coder, fixture_parse_hex(bench, hex), true, &bench->builder, element,
                              &bench->error);
}

Value fixture_read(CoderFixture *bench, const Coder *coder, const char *hex) {
    Element element;
    if (!read_hex(bench, coder, hex, &element))
        fail_msg("%s: %s", hex, bench->error.message);
    return element.value;
}

void fixture_expect_error(CoderFixture *bench, const Coder *coder, const char *hex,
                          const char *part) {
    Element element;
    assert_false(read_hex(bench, coder, hex, &element));
    if (!strstr(bench->error.message, part))
        fail_msg("\"%s\" lacks \"%s\"", bench->error.message, part);
}

static Slice copy_to_fixture(CoderFixture *bench, Buffer *bytes) {
    Slice kept = arena_copy(&bench->arena, buffer_view(bytes));
    buffer_free(bytes);
    return kept;
}

Slice fixture_join(CoderFixture *bench, const Slice *parts) {
    Buffer out = {};
    for (; parts->data; parts++)
        buffer_append(&out, *parts);
    return copy_to_fixture(bench, &out);
}

static void push_varint(Buffer *out, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        buffer_push(out, (char)(number | 0x80));
    buffer_push(out, (char)number);
}

Slice encode_number_field(CoderFixture *bench, uint32_t number, uint64_t integer) {
    Buffer out = {};
    push_varint(&out, number << 3);
    push_varint(&out, integer);
    return copy_to_fixture(bench, &out);
}

Slice encode_bytes_field(CoderFixture *bench, uint32_t number, Slice bytes) {
    Buffer out = {};
    push_varint(&out, number << 3 | 2);
    push_varint(&out, bytes.size);
    buffer_append(&out, bytes);
    return copy_to_fixture(bench, &out);
}
