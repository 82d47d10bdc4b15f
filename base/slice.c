#include "base/slice.h"

#include "base/memory.h"

int slice_compare(Slice a, Slice b) {
    size_t shared = MIN_OF(a.size, b.size);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : ORDER_OF(a.size, b.size);
}

bool slice_equal_nocase(Slice a, Slice b) {
    if (a.size != b.size)
        return false;
    for (size_t i = 0; i < a.size; i++)
        if (to_lower(a.data[i]) != to_lower(b.data[i]))
            return false;
    return true;
}

bool slice_is_among(Slice word, const char *words) {
    Slice rest = make_slice(words);
    for (size_t offset; word.size && (offset = slice_find(rest, word)) != SLICE_NOT_FOUND;) {
        const char *start = rest.data + offset, *end = start + word.size;
        if ((start == words || start[-1] == ' ') && (*end == ' ' || *end == '\0'))
            return !memchr(word.data, ' ', word.size);
        rest = slice_skip(rest, offset + 1);
    }
    return false;
}

bool slice_contains(Slice text, Slice needle) {
    return slice_find(text, needle) != SLICE_NOT_FOUND;
}

bool slice_contains_nocase(Slice text, Slice needle) {
    return slice_find_nocase(text, needle) != SLICE_NOT_FOUND;
}

static size_t measure_span(Slice text, const char *set, bool is_in_set) {
    bool is_member[256] = {};
    for (; *set; set++)
        is_member[(unsigned char)*set] = true;
    size_t size = 0;
    while (size < text.size && is_member[(unsigned char)text.data[size]] == is_in_set)
        size++;
    return size;
}

size_t slice_span_of(Slice text, const char *set) {
    return measure_span(text, set, true);
}

size_t slice_span_until(Slice text, const char *set) {
    return measure_span(text, set, false);
}

Slice slice_trim(Slice text) {
    slice_skip_space(&text);
    return slice_trim_end(text, is_space);
}

bool slice_split(Slice *rest, char separator, Slice *part) {
    if (rest->size == 0)
        return false;
    const char *found = memchr(rest->data, separator, rest->size);
    *part = found ? slice_from_range(rest->data, found) : *rest;
    *rest = slice_skip(*rest, part->size + 1);
    return true;
}

bool slice_read_line(Slice *rest, Slice *line) {
    if (!slice_split(rest, '\n', line))
        return false;
    slice_strip_suffix(line, S("\r"));
    return true;
}

Slice get_first_line(Slice text) {
    Slice line = text;
    slice_read_line(&text, &line);
    return line;
}

char *slice_strdup(Slice text) {
    char *copy = must_alloc(text.size + 1);
    if (text.size)
        memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    return copy;
}
