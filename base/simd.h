// Tests 16 bytes at once. GCC and Clang compile these vectors to SSE2 or NEON.
#pragma once

#include <stdint.h>
#include <string.h>

typedef unsigned char ByteVector __attribute__((vector_size(16)));
// The result of comparing vectors: each lane is 0 or -1.
typedef signed char LaneFlags __attribute__((vector_size(16)));

static inline ByteVector load_lanes(const char *bytes) {
    ByteVector lanes;
    memcpy(&lanes, bytes, sizeof lanes);
    return lanes;
}

// As load_lanes, with zeros after the `size` bytes that exist.
static inline ByteVector load_padded_lanes(const char *bytes, size_t size) {
    if (size >= sizeof(ByteVector))
        return load_lanes(bytes);
    ByteVector lanes = {};
    memcpy(&lanes, bytes, size);
    return lanes;
}

// Bit i of the result is set if lane i is.
static inline unsigned get_lane_bits(LaneFlags flags) {
#ifdef __SSE2__
    typedef char CharVector __attribute__((vector_size(16)));
    return (unsigned)__builtin_ia32_pmovmskb128((CharVector)flags);
#else
    typedef uint64_t WordVector __attribute__((vector_size(16)));
    const ByteVector bits = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    // The multiplication adds a word's bytes up in its highest one.
    WordVector words = (WordVector)((ByteVector)flags & bits);
    return (unsigned)(words[0] * 0x0101010101010101 >> 56 |
                      words[1] * 0x0101010101010101 >> 56 << 8);
#endif
}
