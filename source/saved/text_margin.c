// Removes a prefix that an unknown program added to every line: a CI runner, docker compose, pytest
// or a quotation. A trace reveals it, as the text that its first frame shares with the line above.
#include "source/saved/text.h"

#define FRAME                                                                                      \
    "(?:File \"[^\"]+\", line \\d+(?:, in.*)?|(?<=\\t|  )(?:at "                                   \
    ")?[\\w$./<>]+\\([\\w$]+\\.\\w+:\\d+\\)|"                                                      \
    "(?<=\\t|  )at [\\w$./<>]+\\([\\w ]+\\))"

// Any digit equals any other, because margins hold times.
static size_t measure_common_prefix(Slice a, Slice b) {
    size_t size = 0;
    while (size < MIN_OF(a.size, b.size) &&
           (a.data[size] == b.data[size] || (is_digit(a.data[size]) && is_digit(b.data[size]))))
        size++;
    return size;
}

void detect_margin(SavedReader *reader, Slice previous, Slice line, Buffer *margin) {
    static LazyRegex frame_regex = {.source = FRAME};
    static LazyRegex indented_frame = {.source = "^[\\s|]*" FRAME};
    // Searching for a frame is slow, so first rule out the lines without a frame or without a
    // margin.
    if ((!slice_ends_with(slice_trim(line), S(")")) && !slice_contains(line, S("File \""))) ||
        saved_find_regex(reader, &indented_frame, line, nullptr))
        return;
    Slice frame;
    if (!saved_find_regex(reader, &frame_regex, line, &frame) ||
        slice_trim(slice_from_range(slice_get_end(frame), slice_get_end(line))).size ||
        saved_find_regex(reader, &frame_regex, previous, nullptr) ||
        saved_find_regex(reader, &indented_frame, parse_text_line(reader, line).text, nullptr))
        return;
    Slice prefix = slice_from_range(line.data, frame.data);
    size_t size = measure_common_prefix(previous, prefix);
    Slice indent = slice_trim(slice_skip(prefix, size));
    // The bar is an exception group's.
    if (indent.size && !slice_equal(indent, S("|")))
        return;
    margin->size = 0;
    buffer_append(margin, slice_limit(prefix, size));
}

Slice remove_margin(Slice line, Slice margin) {
    size_t size = measure_common_prefix(line, margin);
    // Only the margin's trailing whitespace may be missing.
    bool has_margin =
        size == margin.size || (!slice_trim(slice_skip(margin, size)).size &&
                                (size == line.size || (size && is_space(line.data[size - 1]))));
    return has_margin ? slice_skip(line, size) : line;
}
