// A non-owning view of bytes. Not NUL-terminated.
#pragma once

#include "base/ascii.h"

#include <stddef.h>
#include <stdint.h>

// All zero means absent, which some callers distinguish from empty.
typedef struct {
    const char *data;
    size_t size;
} Slice;

#define SLICE_NOT_FOUND SIZE_MAX
#define S(literal) ((Slice){"" literal, sizeof(literal) - 1})
// For "%.*s".
#define SLICE_ARG(slice) (int)(slice).size, ((slice).data ? (slice).data : "")

static inline Slice make_slice(const char *text) {
    return (Slice){text, text ? strlen(text) : 0};
}

static inline Slice slice_from_range(const char *start, const char *end) {
    return (Slice){start, (size_t)(end - start)};
}

static inline const char *slice_get_end(Slice text) {
    return text.size ? text.data + text.size : text.data;
}

// The first `size` bytes, or all if there are fewer.
static inline Slice slice_limit(Slice text, size_t size) {
    return (Slice){text.data, size < text.size ? size : text.size};
}

// What follows the first `start` bytes; empty if there are fewer.
static inline Slice slice_skip(Slice text, size_t start) {
    return start < text.size ? (Slice){text.data + start, text.size - start}
                             : (Slice){slice_get_end(text), 0};
}

// Removes and returns the first `size` bytes, or all if there are fewer.
static inline Slice slice_consume(Slice *text, size_t size) {
    Slice head = slice_limit(*text, size);
    *text = slice_skip(*text, size);
    return head;
}

static inline bool slice_equal(Slice a, Slice b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool slice_starts_with(Slice text, Slice prefix) {
    return text.size >= prefix.size && slice_equal((Slice){text.data, prefix.size}, prefix);
}

static inline bool slice_ends_with(Slice text, Slice suffix) {
    return text.size >= suffix.size &&
           (suffix.size == 0 ||
            memcmp(text.data + text.size - suffix.size, suffix.data, suffix.size) == 0);
}

// Removes the prefix if it is there.
static inline bool slice_strip_prefix(Slice *text, Slice prefix) {
    if (!slice_starts_with(*text, prefix))
        return false;
    *text = slice_skip(*text, prefix.size);
    return true;
}

static inline bool slice_strip_suffix(Slice *text, Slice suffix) {
    if (!slice_ends_with(*text, suffix))
        return false;
    text->size -= suffix.size;
    return true;
}

// Returns the size of the longest prefix whose bytes all satisfy `predicate`.
static inline size_t slice_span(Slice text, bool (*predicate)(char)) {
    size_t size = 0;
    while (size < text.size && predicate(text.data[size]))
        size++;
    return size;
}

static inline Slice slice_consume_while(Slice *text, bool (*predicate)(char)) {
    return slice_consume(text, slice_span(*text, predicate));
}

// False for empty `text`.
static inline bool slice_consists_of(Slice text, bool (*predicate)(char)) {
    return text.size && slice_span(text, predicate) == text.size;
}

static inline Slice slice_trim_end(Slice text, bool (*predicate)(char)) {
    while (text.size && predicate(text.data[text.size - 1]))
        text.size--;
    return text;
}

static inline void slice_skip_space(Slice *text) {
    slice_consume_while(text, is_space);
}

// Whether the first byte is in `set`.
static inline bool slice_starts_with_one_of(Slice text, const char *set) {
    return text.size && is_one_of(text.data[0], set);
}

int slice_compare(Slice a, Slice b);
bool slice_equal_nocase(Slice a, Slice b);
// Whether `word` is in the space-separated list `words`.
bool slice_is_among(Slice word, const char *words);
// These return an offset, or SLICE_NOT_FOUND. Only ASCII letters have case.
size_t slice_find(Slice text, Slice needle);
size_t slice_find_nocase(Slice text, Slice needle);
size_t slice_find_last(Slice text, Slice needle);
bool slice_contains(Slice text, Slice needle);
bool slice_contains_nocase(Slice text, Slice needle);
// As strspn and strcspn.
size_t slice_span_of(Slice text, const char *set);
size_t slice_span_until(Slice text, const char *set);
Slice slice_trim(Slice text);
// Consumes `rest` through the next separator, or to its end. Returns false if `rest` is empty.
bool slice_split(Slice *rest, char separator, Slice *part);
// As slice_split for lines, which end in LF or CRLF.
bool slice_read_line(Slice *rest, Slice *line);
Slice get_first_line(Slice text);
// A NUL-terminated copy for the caller to free.
char *slice_strdup(Slice text);
