// XXH3, which is stable across releases and machines, so ids may be made from it.
#pragma once

#include "base/slice.h"

// Pass one hash as the seed of the next to hash several parts.
uint64_t hash_bytes(Slice bytes, uint64_t seed);
uint64_t hash_number(uint64_t number, uint64_t seed);

// An id as users see it: 16 hexadecimal digits, with no NUL after them.
#define HASH_DIGITS 16
void format_hash(uint64_t hash, char digits[HASH_DIGITS]);
bool parse_hash(Slice text, uint64_t *hash);
