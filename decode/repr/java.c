// Parses Java's printed windowed values. The value is unescaped, so the header is parsed from the
// end.
#include "base/number.h"
#include "decode/repr/java_split.h"
#include "decode/repr/java_value.h"
#include "decode/repr/printed.h"

// Covers a pane and any fields that later releases print after it.
constexpr size_t PANE_AND_TRAILER_BYTES = 1024;
constexpr size_t MAX_TIME_BYTES = sizeof "-290308-12-21T19:59:05.225Z" - 1;

static const Window global_window = {.kind = WINDOW_GLOBAL};

static bool parse_event_time(Slice text, Micros *time) {
    return parse_time(text, time) && *time >= EVENT_TIME_MIN && *time <= EVENT_TIME_MAX;
}

static bool consume_pane_number(Slice *text, int64_t *number) {
    return parse_int64(slice_consume(text, slice_span_of(*text, "-0123456789")), number);
}

static bool consume_timing(Slice *text, PaneTiming *timing) {
    for (*timing = TIMING_EARLY; *timing <= TIMING_UNKNOWN; (*timing)++)
        if (slice_strip_prefix(text, timing_get_name(*timing)))
            return true;
    return false;
}

// `text` starts after "PaneInfo".
static bool consume_pane(Slice *text, Pane *pane) {
    *pane = PANE_NO_FIRING;
    if (slice_strip_prefix(text, S(".NO_FIRING")))
        return true;
    if (!slice_strip_prefix(text, S("{")))
        return false;
    pane->first = slice_strip_prefix(text, S("isFirst=true, "));
    pane->last = slice_strip_prefix(text, S("isLast=true, "));
    pane->on_time_index = -1;
    return slice_strip_prefix(text, S("timing=")) && consume_timing(text, &pane->timing) &&
           slice_strip_prefix(text, S(", index=")) && consume_pane_number(text, &pane->index) &&
           (!slice_strip_prefix(text, S(", onTimeIndex=")) ||
            consume_pane_number(text, &pane->on_time_index)) &&
           slice_strip_prefix(text, S("}"));
}

static bool consume_last_pane(Slice *body, Pane *pane) {
    size_t skipped = body->size - MIN_OF(body->size, PANE_AND_TRAILER_BYTES);
    size_t at = slice_find_last(slice_skip(*body, skipped), S("=PaneInfo"));
    if (at == SLICE_NOT_FOUND)
        return false;
    Slice rest = slice_skip(*body, skipped + at + S("=PaneInfo").size);
    body->size = skipped + at;
    return (slice_strip_suffix(body, S(", paneInfo")) || slice_strip_suffix(body, S(", pane"))) &&
           consume_pane(&rest, pane) && (rest.size == 0 || slice_starts_with(rest, S(", ")));
}

// Truncates `body` at the last timestamp that `label` follows, and sets `after` to the text after
// `label`. An empty `label` matches only the end.
static bool consume_last_timestamp(Slice *body, Slice label, Micros *time, Slice *after) {
    const Slice marker = S(", timestamp=");
    Slice searched = *body;
    for (size_t at; (at = slice_find_last(searched, marker)) != SLICE_NOT_FOUND;
         searched.size = at) {
        Slice rest = slice_skip(*body, at + marker.size);
        const char *zone =
            rest.size ? memchr(rest.data, 'Z', MIN_OF(rest.size, MAX_TIME_BYTES)) : 0;
        if (!zone || !parse_event_time(slice_from_range(rest.data, zone + 1), time))
            continue;
        *after = slice_from_range(zone + 1, slice_get_end(rest));
        if (label.size ? slice_strip_prefix(after, label) : after->size == 0) {
            body->size = at;
            return true;
        }
    }
    return false;
}

static Window read_window(Slice text) {
    Window window = {.kind = WINDOW_INTERVAL};
    Slice bounds = text;
    if (slice_strip_prefix(&bounds, S("[")) && slice_strip_suffix(&bounds, S(")"))) {
        size_t dots = slice_find(bounds, S(".."));
        if (dots != SLICE_NOT_FOUND && parse_time(slice_limit(bounds, dots), &window.start) &&
            parse_time(slice_skip(bounds, dots + 2), &window.end))
            return window;
    }
    if (slice_equal(text, S("GlobalWindow")) ||
        slice_starts_with(text, S("org.apache.beam.sdk.transforms.windowing.GlobalWindow@")))
        return global_window;
    return (Window){WINDOW_CUSTOM, TIME_UNKNOWN, TIME_UNKNOWN, value_make_text(text)};
}

static void read_one_window(Slice text, Arena *arena, Element *element) {
    Window *window = arena_alloc(arena, sizeof *window);
    *window = read_window(text);
    element->windows = window;
    element->window_count = 1;
}

static bool read_windows(Slice text, Arena *arena, Element *element) {
    if (!slice_strip_prefix(&text, S("[")) || !slice_strip_suffix(&text, S("]")))
        return false;
    size_t count = 0;
    Slice item;
    JavaSplitter splitter = splitter_init(text, S(", "), '[');
    while (count <= LIMIT_ELEMENT_VALUES && splitter_next_item(&splitter, &item))
        count++;
    if (splitter.unbalanced || count > LIMIT_ELEMENT_VALUES) {
        read_one_window(text, arena, element);
        return true;
    }
    Window *windows = arena_alloc(arena, count * sizeof *windows);
    splitter = splitter_init(text, S(", "), '[');
    for (size_t i = 0; splitter_next_item(&splitter, &item); i++)
        windows[i] = read_window(item);
    element->windows = windows;
    element->window_count = count;
    return true;
}

static bool parse_header(Slice text, Arena *arena, Element *element, Slice *value_text) {
    bool timestamped = slice_strip_prefix(&text, S("Timestamped"));
    if (!slice_strip_prefix(&text, S("ValueIn")) || !slice_strip_suffix(&text, S("}")) ||
        !consume_last_pane(&text, &element->pane))
        return false;
    Slice windows;
    *value_text = text;
    element->time = EVENT_TIME_MIN;
    if (slice_strip_prefix(value_text, S("GlobalWindow{value="))) {
        element->windows = &global_window;
        element->window_count = 1;
        return !timestamped || consume_last_timestamp(value_text, S(""), &element->time, &windows);
    }
    if (slice_strip_prefix(value_text, S("SingleWindow{value="))) {
        if (!consume_last_timestamp(value_text, S(", window="), &element->time, &windows))
            return false;
        read_one_window(windows, arena, element);
        return true;
    }
    return slice_strip_prefix(value_text, S("MultipleWindows{value=")) &&
           consume_last_timestamp(value_text, S(", windows="), &element->time, &windows) &&
           read_windows(windows, arena, element);
}

const PrintedFormat java_format = {SDK_JAVA, parse_header, java_parse_value};
