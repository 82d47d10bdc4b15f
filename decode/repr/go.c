// The time, windows and pane that the Go SDK prints after a value.
#include "decode/repr/go.h"

#include "base/number.h"
#include "decode/repr/printed.h"

// Exceeds ":{unknown false false -9223372036854775808 -9223372036854775808}]".
constexpr size_t MAX_PANE_BYTES = 80;

static bool parse_millis(Slice text, Micros *time) {
    int64_t millis;
    if (slice_equal(text, S("-inf")))
        *time = EVENT_TIME_MIN;
    else if (slice_equal(text, S("+inf")))
        *time = EVENT_TIME_MAX;
    else if (slice_equal(text, S("glo")))
        *time = EVENT_TIME_END_OF_GLOBAL_WINDOW;
    else
        return parse_int64(text, &millis) && event_time_from_millis(millis, time);
    return true;
}

static bool consume_flag(Slice *text, bool *flag) {
    *flag = slice_strip_prefix(text, S("true "));
    return *flag || slice_strip_prefix(text, S("false "));
}

// Older SDKs print the timing as a number.
static bool parse_timing(Slice word, PaneTiming *timing) {
    static const char *const words[] = {"early", "ontime", "late", "unknown"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        *timing = (PaneTiming)i;
        if ((word.size == 1 && word.data[0] == "0123"[i]) ||
            slice_equal_nocase(word, make_slice(words[i])) ||
            slice_equal_nocase(word, timing_get_name(*timing)))
            return true;
    }
    return false;
}

static bool parse_pane(Slice text, Pane *pane) {
    Slice timing, index;
    if (!slice_split(&text, ' ', &timing) || !parse_timing(timing, &pane->timing) ||
        !consume_flag(&text, &pane->first) || !consume_flag(&text, &pane->last) ||
        !slice_split(&text, ' ', &index) || !parse_int64(index, &pane->index) ||
        !parse_int64(text, &pane->on_time_index))
        return false;
    // Go decodes the first early pane's -1 as 0.
    if (pane->timing == TIMING_EARLY)
        pane->on_time_index = -1;
    return true;
}

static bool parse_window(Slice text, Window *window) {
    *window = (Window){.kind = WINDOW_GLOBAL};
    if (slice_equal(text, S("[*]")))
        return true;
    window->kind = WINDOW_INTERVAL;
    Slice start;
    return slice_strip_prefix(&text, S("[")) && slice_strip_suffix(&text, S(")")) &&
           slice_split(&text, ':', &start) && parse_millis(start, &window->start) &&
           parse_millis(text, &window->end);
}

static bool parse_windows(Slice text, Arena *arena, Element *element) {
    if (!slice_strip_prefix(&text, S("[")) || !slice_strip_suffix(&text, S("]")))
        return false;
    size_t count = 0;
    // Validate before allocating, since most texts that reach here are not headers.
    Slice rest = text, part;
    for (Window window; rest.size && slice_split(&rest, ' ', &part); count++)
        if (!parse_window(part, &window))
            return false;
    Window *windows = arena_alloc(arena, count * sizeof *windows);
    for (size_t i = 0; i < count && slice_split(&text, ' ', &part); i++)
        parse_window(part, &windows[i]);
    element->windows = windows;
    element->window_count = count;
    return true;
}

// A KV that was decoded without a header prints Go's zero values for it.
static bool is_placeholder(const Element *element) {
    const Pane *pane = &element->pane;
    return element->time == 0 && element->window_count == 0 && pane->timing == TIMING_EARLY &&
           !pane->first && !pane->last && pane->index == 0;
}

bool go_parse_header(Slice text, Arena *arena, Element *element, Slice *value_text) {
    // The printed form has no fixed prefix, so exclude coder bytes that end with a similar string.
    if (!slice_strip_suffix(&text, S("}]")) || starts_with_coded_header(text))
        return false;
    Slice tail = slice_skip(text, text.size - MIN_OF(text.size, MAX_PANE_BYTES));
    size_t pane_offset = slice_find_last(tail, S(":{"));
    if (pane_offset == SLICE_NOT_FOUND ||
        !parse_pane(slice_skip(tail, pane_offset + 2), &element->pane))
        return false;
    text.size -= tail.size - pane_offset;

    size_t header_offset = slice_find_last(text, S("[@"));
    if (header_offset == SLICE_NOT_FOUND)
        return false;
    Slice header = slice_skip(text, header_offset + 2), time;
    *value_text = slice_limit(text, header_offset);
    if ((header_offset > 0 && !slice_strip_suffix(value_text, S(" "))) ||
        !slice_split(&header, ':', &time) || !parse_millis(time, &element->time) ||
        !parse_windows(header, arena, element))
        return false;
    if (is_placeholder(element))
        *element = (Element){.sdk = SDK_GO, .time = TIME_UNKNOWN};
    return true;
}

const PrintedFormat go_format = {SDK_GO, go_parse_header, go_parse_value};
