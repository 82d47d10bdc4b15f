// For tests of coders and printed forms: one arena and builder, and protobuf messages in a line.
#pragma once

#include "decode/coders/coder.h"
#include "tests/support/unit.h"

typedef struct {
    Arena arena;
    ValueBuilder builder;
    Error error;
} CoderFixture;

// cmocka's set-up and tear-down, with a Bench as the state.
int fixture_open(void **state);
int fixture_close(void **state);

#define CODER_TEST(name)                                                                           \
    static void name##_body(CoderFixture *bench);                                                  \
    static void name(void **state) {                                                               \
        name##_body(*state);                                                                       \
    }                                                                                              \
    static void name##_body(CoderFixture *bench)
#define coder_test(name) cmocka_unit_test_setup_teardown(name, fixture_open, fixture_close)

// Fails the test if the SPEC is not valid; nullptr for nullptr.
const Coder *fixture_parse_coder(CoderFixture *bench, const char *spec);
// Fails the test unless all the bytes are read. Spaces in the hex are skipped.
Value fixture_read(CoderFixture *bench, const Coder *coder, const char *hex);
// Fails the test unless reading fails with a message that holds `part`.
void fixture_expect_error(CoderFixture *bench, const Coder *coder, const char *hex,
                          const char *part);
Slice fixture_parse_hex(CoderFixture *bench, const char *hex);

// Up to the first absent part.
Slice fixture_join(CoderFixture *bench, const Slice *parts);
#define JOIN(...) fixture_join(bench, (Slice[]){__VA_ARGS__, {}})
Slice encode_number_field(CoderFixture *bench, uint32_t number, uint64_t integer);
Slice encode_bytes_field(CoderFixture *bench, uint32_t number, Slice bytes);
#define NUMBER(number, integer) encode_number_field(bench, number, integer)
#define FIELD(number, ...) encode_bytes_field(bench, number, JOIN(__VA_ARGS__))
