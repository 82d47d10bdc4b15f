// A split point is a prefix of the page's last name, followed by a greater byte. Fine points
// increment its last varying digits. Coarse points vary the byte at which the range's start and
// that name differ, which finds the other workers, steps or days.
#include "source/cloud/split_points.h"

#include "base/utf8.h"

#include <assert.h>

constexpr size_t MIN_FULL_PAGE_SIZE = 50;
// A listing of up to this many pages is serial, and wastes no call.
constexpr size_t SERIAL_PAGE_COUNT = 2;
constexpr size_t INITIAL_POINT_COUNT = 96;
constexpr size_t POINTS_PER_FULL_PAGE = 2;
constexpr size_t MAX_POINTS_PER_SPLIT = 32;
constexpr size_t MAX_COARSE_POINTS = 16;
constexpr size_t FINE_LEVEL_COUNT = 3;
constexpr size_t MIN_HEX_WORD_SIZE = 4;
// Sorts after the letters and digits.
constexpr unsigned char LAST_PRINTABLE_BYTE = '~';

typedef struct {
    bool contains[256];
} ByteSet;

typedef struct {
    const char *last, *until;
    size_t fixed_size; // of the prefix that all the remaining names share
    Arena *arena;
} RemainingRange;

bool is_full_page(const StoragePage *page) {
    return page->next_token && page->count >= MIN_FULL_PAGE_SIZE;
}

size_t split_budget_get_remaining(const SplitBudget *budget) {
    if (budget->full_page_count < SERIAL_PAGE_COUNT)
        return 0;
    return INITIAL_POINT_COUNT + POINTS_PER_FULL_PAGE * budget->full_page_count -
           budget->point_count;
}

size_t count_common_bytes(const char *a, const char *b) {
    size_t size = 0;
    while (a[size] && a[size] == b[size])
        size++;
    return size;
}

static bool is_padding_byte(char c) {
    return c == '\x80';
}

// Adds the first `index` bytes of the last name and `byte`, if that is inside the range.
static void add_point(NameList *points, const RemainingRange *range, size_t index, unsigned byte) {
    // Offsets must be UTF-8, so an incomplete character gets the lowest continuation bytes.
    Slice padded = arena_format(range->arena, "%.*s%c\x80\x80\x80", (int)index, range->last, byte);
    size_t size = index + 1;
    while (size <= padded.size && !utf8_is_valid(slice_limit(padded, size)))
        size++;
    const char *name = arena_copy(range->arena, slice_limit(padded, size)).data;
    if (size <= padded.size && strcmp(name, range->last) > 0 &&
        (!range->until || strcmp(name, range->until) < 0))
        VEC_PUSH(*points, name);
}

// Adds a point for every `stride`-th byte of `bytes` above the last name's byte at `index`.
static void add_successors(NameList *points, const RemainingRange *range, size_t index,
                           const ByteSet *bytes, size_t stride) {
    size_t count = 0;
    for (unsigned byte = (unsigned char)range->last[index] + 1U; byte < 256; byte++)
        if (bytes->contains[byte] && ++count % stride == 0)
            add_point(points, range, index, byte);
}

// Keeps `max_count` evenly spaced points, the last among them.
static void downsample_points(NameList *points, size_t max_count) {
    if (points->count <= max_count)
        return;
    for (size_t i = 0; i < max_count; i++)
        points->items[i] = points->items[(i + 1) * points->count / max_count - 1];
    points->count = max_count;
}

// The bytes at which consecutive names first differ: the digits, for counters.
static ByteSet find_alphabet(const StoragePage *page) {
    ByteSet alphabet = {};
    for (size_t i = 1; i < page->count; i++) {
        const char *previous = page->objects[i - 1].name, *name = page->objects[i].name;
        size_t index = count_common_bytes(previous, name);
        alphabet.contains[(unsigned char)previous[index]] = true;
        alphabet.contains[(unsigned char)name[index]] = true;
    }
    return alphabet;
}

// Returns the longest prefix that a tenth of the page's names share.
static Slice find_cluster_prefix(const StoragePage *page) {
    Slice prefix = S("");
    size_t span = page->count / 10;
    for (size_t i = 0; i + span < page->count; i += span / 4) {
        size_t size = count_common_bytes(page->objects[i].name, page->objects[i + span].name);
        if (size >= prefix.size)
            prefix = (Slice){page->objects[i].name, size};
    }
    return prefix;
}

// Adds points about a page apart, then further apart at each higher digit. Returns the index of
// the highest digit that it varied.
static size_t add_fine_points(NameList *points, const RemainingRange *range,
                              const StoragePage *page) {
    ByteSet alphabet = find_alphabet(page);
    Slice cluster = find_cluster_prefix(page);
    size_t cluster_size = 0, level = 0, highest_index = strlen(range->last);
    for (size_t i = 0; i < page->count; i++)
        cluster_size += strncmp(page->objects[i].name, cluster.data, cluster.size) == 0;
    size_t clusters_per_page = MAX_OF(page->count * 9 / 10 / MAX_OF(cluster_size, 1), 1);
    for (size_t index = MIN_OF(cluster.size, highest_index);
         index-- > range->fixed_size && level < FINE_LEVEL_COUNT;) {
        if (!alphabet.contains[(unsigned char)range->last[index]])
            continue;
        size_t max_count = ++level == FINE_LEVEL_COUNT ? points->count + 1 : SIZE_MAX;
        add_successors(points, range, index, &alphabet, level == 1 ? clusters_per_page : 1);
        points->count = MIN_OF(points->count, max_count);
        highest_index = index;
    }
    return highest_index;
}

static void add_byte_range(ByteSet *bytes, unsigned char first, unsigned char last) {
    memset(&bytes->contains[first], true, last - first + 1U);
}

static void add_byte_class(ByteSet *bytes, char member) {
    static const unsigned char classes[][2] = {
        {'0', '9'}, {'A', 'Z'}, {'a', 'z'}, {0x80, 0xBF}, {0xC2, 0xEF}};
    unsigned char byte = (unsigned char)member;
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (byte >= classes[i][0] && byte <= classes[i][1])
            add_byte_range(bytes, classes[i][0], classes[i][1]);
}

static bool starts_with_hex_word(const char *text) {
    size_t size = strspn(text, "0123456789abcdef");
    return size >= MIN_HEX_WORD_SIZE && !is_letter(text[size]);
}

static void add_coarse_points(NameList *points, const RemainingRange *range, const char *start,
                              size_t fine_index) {
    // If `start` was a split point, the byte before its padding varies.
    size_t start_size = slice_trim_end(make_slice(start), is_padding_byte).size;
    size_t index = MIN_OF(count_common_bytes(start, range->last), MAX_OF(start_size, 1) - 1);
    index = MAX_OF(index, range->fixed_size);
    if (index > fine_index || index >= strlen(range->last))
        return;
    if (index < fine_index)
        add_point(points, range, fine_index, LAST_PRINTABLE_BYTE);
    ByteSet alphabet = {};
    if (index < fine_index && starts_with_hex_word(range->last + index)) {
        add_byte_range(&alphabet, '0', '9');
        add_byte_range(&alphabet, 'a', 'f');
    } else {
        add_byte_class(&alphabet, range->last[index]);
        add_byte_class(&alphabet, start[MIN_OF(index, strlen(start))]);
    }
    AUTO_FREE NameList siblings = {};
    add_successors(&siblings, range, index, &alphabet, 1);
    downsample_points(&siblings, MAX_COARSE_POINTS);
    for (size_t i = 0; i < siblings.count; i++)
        VEC_PUSH(*points, siblings.items[i]);
    add_point(points, range, index, LAST_PRINTABLE_BYTE);
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void sort_unique_names(NameList *names) {
    VEC_SORT(*names, compare_names);
    size_t kept_count = 0;
    for (size_t i = 0; i < names->count; i++)
        if (!kept_count || strcmp(names->items[kept_count - 1], names->items[i]) != 0)
            names->items[kept_count++] = names->items[i];
    names->count = kept_count;
}

NameList find_split_points(const StorageQuery *query, const StoragePage *page, size_t max_count,
                           Arena *arena) {
    assert(is_full_page(page));
    NameList points = {};
    max_count = MIN_OF(max_count, MAX_POINTS_PER_SPLIT);
    if (!max_count)
        return points;
    RemainingRange range = {page->objects[page->count - 1].name, query->range.until,
                            strlen(query->prefix), arena};
    if (range.until)
        range.fixed_size = MAX_OF(range.fixed_size, count_common_bytes(range.last, range.until));
    AUTO_FREE NameList fine = {};
    size_t fine_index = add_fine_points(&fine, &range, page);
    const char *start = query->range.from ? query->range.from : page->objects[0].name;
    add_coarse_points(&points, &range, start, fine_index);
    // Coarse points take precedence, since each can lead to many pages.
    downsample_points(&points, max_count);
    downsample_points(&fine, max_count - points.count);
    for (size_t i = 0; i < fine.count; i++)
        VEC_PUSH(points, fine.items[i]);
    sort_unique_names(&points);
    return points;
}
