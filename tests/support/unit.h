// cmocka, and what most unit tests need. Tests run from the top of the checkout.
#pragma once

#include "decode/value/value.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define TEST(name) static void name([[maybe_unused]] void **state)

#define assert_slice_equal(actual, expected) check_slice(actual, expected, __FILE__, __LINE__)
// Compares with the value's compact JSON.
#define assert_json_equal(value, expected) check_json(value, expected, __FILE__, __LINE__)

void check_slice(Slice actual, const char *expected, const char *file, int line);
void check_json(Value value, const char *expected, const char *file, int line);

// Fails the test if the file cannot be read.
Slice read_test_file(Arena *arena, const char *path);
Slice parse_hex_bytes(Arena *arena, const char *hex);
// A seeded sequence that is the same on every machine.
uint64_t generate_random(uint64_t *seed);
