#include "base/hash.h"

// Most inputs are short, so a call into the library would cost as much as the hash.
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(Slice bytes, uint64_t seed) {
    // XXH3's own seeding derives a new secret for each long input, which costs more than this.
    return hash_number(XXH3_64bits(bytes.data, bytes.size), seed);
}

uint64_t hash_number(uint64_t number, uint64_t seed) {
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    number = __builtin_bswap64(number);
#endif
    return XXH3_64bits_withSeed(&number, sizeof number, seed);
}

void format_hash(uint64_t hash, char digits[HASH_DIGITS]) {
    for (int i = HASH_DIGITS - 1; i >= 0; i--, hash >>= 4)
        digits[i] = "0123456789abcdef"[hash & 15];
}

bool parse_hash(Slice text, uint64_t *hash) {
    *hash = 0;
    for (size_t i = 0; i < text.size; i++) {
        int digit = parse_hex_digit(text.data[i]);
        if (digit < 0)
            return false;
        *hash = *hash << 4 | (uint64_t)digit;
    }
    return text.size == HASH_DIGITS;
}
