// Substring search, which tests three of a needle's bytes at 16 or 32 offsets at once.
#include "base/memory.h"
#include "base/simd.h"
#include "base/slice.h"

constexpr unsigned char CASE_BIT = 0x20;
constexpr size_t LANE_COUNT = sizeof(ByteVector);
// A longer needle could make the search quadratic; memmem is linear.
constexpr size_t MAX_NEEDLE_BYTES = 64;

static inline bool matches_needle(const char *start, Slice needle, bool any_case) {
    Slice here = {start, needle.size};
    return any_case ? slice_equal_nocase(here, needle)
                    : *start == *needle.data && (needle.size == 1 || slice_equal(here, needle));
}

// A needle's first, middle and last bytes, and the offsets of the latter two.
typedef struct {
    unsigned char fold, first, middle, last;
    size_t middle_offset, last_offset;
} NeedleProbe;

static inline NeedleProbe make_probe(Slice needle, bool any_case) {
    const unsigned char *bytes = (const unsigned char *)needle.data;
    unsigned char fold = any_case ? CASE_BIT : 0;
    size_t middle = needle.size / 2, last = needle.size - 1;
    return (NeedleProbe){fold, bytes[0] | fold, bytes[middle] | fold, bytes[last] | fold, middle,
                         last};
}

// Bit i of the result is set if the probe matches at `start` + i.
typedef unsigned ProbeMatcher(NeedleProbe probe, const char *start);

static inline unsigned match_probe(NeedleProbe probe, const char *start) {
    return get_lane_bits(
        (LaneFlags)(((load_lanes(start) | probe.fold) == probe.first) &
                    ((load_lanes(start + probe.middle_offset) | probe.fold) == probe.middle) &
                    ((load_lanes(start + probe.last_offset) | probe.fold) == probe.last)));
}

// Returns the first offset, among the bits of `hits` from `start` on, at which `needle` is.
static inline size_t find_among_hits(Slice text, Slice needle, bool any_case, size_t start,
                                     uint64_t hits) {
    for (; hits; hits &= hits - 1) {
        size_t offset = start + (size_t)__builtin_ctzll(hits);
        if (matches_needle(text.data + offset, needle, any_case))
            return offset;
    }
    return SLICE_NOT_FOUND;
}

// `text` must have at least `lane_count` offsets at which `needle` could start.
[[gnu::always_inline]] static inline size_t scan_vectors(Slice text, Slice needle, bool any_case,
                                                         ProbeMatcher *match, size_t lane_count) {
    NeedleProbe probe = make_probe(needle, any_case);
    size_t last = text.size - needle.size + 1 - lane_count, start = 0;
    for (; start + lane_count < last; start += 2 * lane_count) {
        uint64_t low = match(probe, text.data + start),
                 high = match(probe, text.data + start + lane_count);
        if (!(low | high))
            continue;
        size_t offset = find_among_hits(text, needle, any_case, start, low | high << lane_count);
        if (offset != SLICE_NOT_FOUND)
            return offset;
    }
    // The last vectors overlap those before them.
    start = MIN_OF(start, last);
    return find_among_hits(text, needle, any_case, start,
                           match(probe, text.data + start) |
                               (uint64_t)match(probe, text.data + last) << (last - start));
}

#ifdef __x86_64__
typedef char WideVector __attribute__((vector_size(32), aligned(1), may_alias));

// Does not fold case.
[[gnu::target("avx2")]] static inline unsigned match_probe_avx2(NeedleProbe probe,
                                                                const char *start) {
    return (unsigned)__builtin_ia32_pmovmskb256(
        (WideVector)((*(const WideVector *)start == (char)probe.first) &
                     (*(const WideVector *)(start + probe.middle_offset) == (char)probe.middle) &
                     (*(const WideVector *)(start + probe.last_offset) == (char)probe.last)));
}

[[gnu::target("avx2")]] static size_t scan_vectors_avx2(Slice text, Slice needle) {
    return scan_vectors(text, needle, false, match_probe_avx2, sizeof(WideVector));
}
#endif

[[gnu::always_inline]] static inline size_t find_substring(Slice text, Slice needle,
                                                           bool any_case) {
    if (needle.size == 0 || text.size < needle.size)
        return needle.size ? SLICE_NOT_FOUND : 0;
    size_t offset_count = text.size - needle.size + 1;
    if (offset_count >= LANE_COUNT)
        return scan_vectors(text, needle, any_case, match_probe, LANE_COUNT);
    for (size_t offset = 0; offset < offset_count; offset++)
        if (matches_needle(text.data + offset, needle, any_case))
            return offset;
    return SLICE_NOT_FOUND;
}

// Inlined, it would make slice_find save registers on its other paths too.
[[gnu::noinline]] static size_t find_portably(Slice text, Slice needle) {
    if (needle.size != 1 && needle.size <= MAX_NEEDLE_BYTES)
        return find_substring(text, needle, false);
    const char *found = needle.size == 1 ? memchr(text.data, *needle.data, text.size)
                                         : memmem(text.data, text.size, needle.data, needle.size);
    return found ? (size_t)(found - text.data) : SLICE_NOT_FOUND;
}

size_t slice_find(Slice text, Slice needle) {
    if (text.size < needle.size)
        return SLICE_NOT_FOUND;
#ifdef __x86_64__
    if (needle.size > 1 && needle.size <= MAX_NEEDLE_BYTES &&
        text.size - needle.size >= sizeof(WideVector) && __builtin_cpu_supports("avx2"))
        return scan_vectors_avx2(text, needle);
#endif
    return find_portably(text, needle);
}

size_t slice_find_nocase(Slice text, Slice needle) {
    return find_substring(text, needle, true);
}

size_t slice_find_last(Slice text, Slice needle) {
    if (needle.size == 0 || text.size < needle.size)
        return needle.size ? SLICE_NOT_FOUND : text.size;
    NeedleProbe probe = make_probe(needle, false);
    size_t offset_count = text.size - needle.size + 1;
    for (; offset_count >= LANE_COUNT; offset_count -= LANE_COUNT) {
        size_t start = offset_count - LANE_COUNT;
        for (unsigned hits = match_probe(probe, text.data + start); hits;) {
            unsigned lane = 31 - (unsigned)__builtin_clz(hits);
            if (matches_needle(text.data + start + lane, needle, false))
                return start + lane;
            hits ^= 1U << lane;
        }
    }
    while (offset_count-- > 0)
        if (matches_needle(text.data + offset_count, needle, false))
            return offset_count;
    return SLICE_NOT_FOUND;
}
