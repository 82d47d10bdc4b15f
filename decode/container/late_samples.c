// Finds samples that start after the head of a file, without parsing all that precedes them.
#include "decode/container/layout.h"

// Parsed even without a marker, which compressed fields and bare values lack.
constexpr size_t UNMARKED_SEARCH_BYTES = MIB;
constexpr size_t MAX_MARKER_BYTES = 32;

size_t find_element_marker(Slice bytes) {
    static const char *const markers[] = {"PaneInfo(first: ", "=PaneInfo", ":[[*]]:{", "0)]:{",
                                          // "PaneInfo" in base64 at each alignment, and in hex.
                                          "UGFuZUluZm", "BhbmVJbmZv", "QYW5lSW5mb",
                                          "50616e65496e666f",
                                          // A coded header of the minimum time, as a base64 string.
                                          "\"f987ZFoc"};
    size_t first = SLICE_NOT_FOUND;
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        // memchr is several times faster, and rules out padding at once.
        Slice before = slice_limit(bytes, first);
        if (before.size == 0 || !memchr(before.data, markers[i][0], before.size))
            continue;
        size_t offset = slice_find(before, make_slice(markers[i]));
        first = MIN_OF(first, offset);
    }
    return first;
}

// Grows the window to at most MAX_SEARCH_BYTES.
static size_t find_marker_in_window(InputStream *input, size_t start, bool is_text) {
    for (size_t size = UNMARKED_SEARCH_BYTES; size <= MAX_SEARCH_BYTES; size *= 2) {
        bool has_more = input_fill(input, size);
        Slice unsearched = slice_skip(slice_limit(input->window, size), start);
        size_t offset = find_element_marker(unsearched);
        if (offset != SLICE_NOT_FOUND)
            return start + offset;
        if (!is_text && contains_coded_element(unsearched))
            return size;
        if (!has_more)
            break;
        start = size - MAX_MARKER_BYTES;
    }
    return SLICE_NOT_FOUND;
}

static size_t find_line_start(Slice text, size_t offset) {
    text = slice_limit(text, offset);
    return slice_contains(text, S("\n")) ? slice_find_last(text, S("\n")) + 1 : 0;
}

static bool contains_pcollection_id(const ContainerHints *hints, Slice line) {
    for (Slice quoted, word; slice_split(&line, '"', &quoted);)
        while (slice_split(&quoted, ' ', &word))
            if (match_pcollection_id(hints, slice_trim(word)) != ID_NO_MATCH)
                return true;
    return false;
}

// Drops input up to the line of the next marker, or its heading. Returns false at the end of the
// file, or at a limit.
static bool seek_marker(InputStream *input, const ContainerHints *hints) {
    for (;;) {
        input_fill(input, UNMARKED_SEARCH_BYTES);
        size_t offset = find_element_marker(input->window);
        if (offset != SLICE_NOT_FOUND) {
            size_t start = find_line_start(input->window, offset);
            size_t previous = find_line_start(input->window, MAX_OF(start, 1) - 1);
            Slice heading = slice_skip(slice_limit(input->window, start), previous);
            input_drop(input, contains_pcollection_id(hints, heading) ? previous : start);
            return true;
        }
        if (input->ended || !input_check_headerless_size(input))
            return false;
        size_t size = input->window.size - MAX_MARKER_BYTES;
        size_t line_start = find_line_start(input->window, size);
        input_drop(input, line_start > size / 2 ? line_start : size);
    }
}

// Whether the file can be read from the line that the window starts with.
static bool can_resume_at_line(const FileLayout *layout, Slice window) {
    const Framing *framing = layout->framer.framing;
    if (!framing->is_text || framing->is_document || layout->batch.complete_count < 2)
        return false;
    return framing != text_framings || slice_starts_with(window, S("{\""));
}

static bool redetect_layout(FileReader *reader, size_t head_size) {
    FileLayout *found = layout_detect(reader, head_size);
    bool has_samples = found && found->samples;
    layout_free(has_samples ? reader->layout : found);
    if (has_samples)
        reader->layout = found;
    return has_samples;
}

static void report_unreachable_samples(FileReader *reader, uint64_t marker_offset) {
    if (marker_offset <= MAX_SEARCH_BYTES)
        report_unreadable_layout(reader);
    else
        report_record_error(reader, ERROR_LIMIT, marker_offset,
                            "has the first sample, past the limit of 8 MiB of other records");
}

bool find_late_samples(FileReader *reader) {
    InputStream *input = reader->input;
    FileLayout *head = reader->layout;
    if (!head || head->is_whole_file)
        return false;
    // The window is about to move, so the nodes' text may no longer be read.
    head->batch.error_count = 0;
    bool is_text = head->framer.framing->is_text;
    size_t offset = find_marker_in_window(input, HEAD_BYTES - MAX_MARKER_BYTES, is_text);
    // In free text, the lines before the first sample would all become bare values.
    bool skips_lines =
        head->framer.framing->consume == consume_plain_entry && !has_log_levels(&head->tree);
    if (!skips_lines && redetect_layout(reader, offset == SLICE_NOT_FOUND ? UNMARKED_SEARCH_BYTES
                                                                          : offset + HEAD_BYTES))
        return true;
    // A log may contain an element anywhere. On a second attempt, the first has already searched
    // the rest.
    if (has_log_levels(&head->tree) || reader->attempt == ATTEMPT_SECOND ||
        (offset == SLICE_NOT_FOUND && input->ended && input->window.size <= MAX_SEARCH_BYTES))
        return false;
    input_drop(input, find_line_start(input->window, HEAD_BYTES));
    if (!seek_marker(input, &reader->cache->hints))
        return false;
    if (!can_resume_at_line(head, input->window)) {
        if (!is_text || offset == SLICE_NOT_FOUND)
            report_unreachable_samples(reader, input->offset + find_element_marker(input->window));
        return false;
    }
    bool has_samples = redetect_layout(reader, HEAD_BYTES);
    if (has_samples)
        reader->attempt = ATTEMPT_ONLY;
    return has_samples;
}
