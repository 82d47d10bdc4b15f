// Parses Python's windowed value: (REPR, TIME, WINDOWS, PaneInfo(...)). REPR is arbitrary text, so
// the header is parsed from the end.
#include "base/number.h"
#include "base/simd.h"
#include "decode/coders/python/classes.h"
#include "decode/repr/printed.h"
#include "decode/repr/python_repr.h"

// Whitespace may follow any token, since consoles and documents wrap long lines.
static inline void skip_last_space(Slice *text) {
    if (__builtin_expect(text->size && (unsigned char)text->data[text->size - 1] <= ' ', false))
        *text = slice_trim_end(*text, is_space);
}

static inline bool consume_last_token(Slice *text, Slice token) {
    skip_last_space(text);
    return slice_strip_suffix(text, token);
}

static inline bool consume_last_comma(Slice *text) {
    slice_strip_suffix(text, S(" "));
    return consume_last_token(text, S(","));
}

static inline bool is_header_word_char(char c) {
    return is_word_char(c) || c == '.' || c == '-' || c == '+';
}

static inline Slice consume_last_word(Slice *text) {
    skip_last_space(text);
    Slice trimmed = *text, rest = trimmed;
    // Most words are decimals, whose start is found without a branch per digit.
    if (rest.size >= sizeof(ByteVector)) {
        ByteVector lanes = load_lanes(rest.data + rest.size - sizeof lanes);
        unsigned other_bits = get_lane_bits((LaneFlags)((lanes - '0' > 9) & (lanes != '.')));
        rest.size -= (size_t)__builtin_clz(other_bits << 16 | 1U << 15);
    }
    *text = slice_ends_with(rest, S(" ")) ? rest : slice_trim_end(rest, is_header_word_char);
    return slice_from_range(text->data + text->size, trimmed.data + trimmed.size);
}

static inline bool consume_last_flag(Slice *text, bool *flag) {
    *flag = consume_last_token(text, S("True"));
    return *flag || slice_strip_suffix(text, S("False"));
}

static inline bool consume_last_timing(Slice *text, PaneTiming *timing) {
    if (consume_last_token(text, S("EARLY")))
        *timing = TIMING_EARLY;
    else if (slice_strip_suffix(text, S("ON_TIME")))
        *timing = TIMING_ON_TIME;
    else if (slice_strip_suffix(text, S("LATE")))
        *timing = TIMING_LATE;
    else if (slice_strip_suffix(text, S("UNKNOWN")))
        *timing = TIMING_UNKNOWN;
    else
        return false;
    return true;
}

// Consumes a field's label and the comma that precedes it. `printed` is both, as in ", index: ".
static inline bool consume_last_label(Slice *text, Slice printed) {
    return __builtin_expect(slice_strip_suffix(text, printed), true) ||
           (consume_last_token(text, (Slice){printed.data + 2, printed.size - 3}) &&
            consume_last_token(text, S(",")));
}

static bool consume_last_pane(Slice *text, Pane *pane) {
    *pane = PANE_NO_FIRING;
    if (consume_last_token(text, S("PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, "
                                   "nonspeculative_index: 0)")))
        return true;
    return consume_last_token(text, S(")")) &&
           parse_int64(consume_last_word(text), &pane->on_time_index) &&
           consume_last_label(text, S(", nonspeculative_index: ")) &&
           parse_int64(consume_last_word(text), &pane->index) &&
           consume_last_label(text, S(", index: ")) && consume_last_timing(text, &pane->timing) &&
           consume_last_label(text, S(", timing: ")) && consume_last_flag(text, &pane->last) &&
           consume_last_label(text, S(", last: ")) && consume_last_flag(text, &pane->first) &&
           consume_last_token(text, S("PaneInfo(first:"));
}

static bool read_time(Slice word, Micros *time) {
    if (slice_equal(word, S("MIN_TIMESTAMP")))
        *time = EVENT_TIME_MIN;
    else if (slice_equal(word, S("MAX_TIMESTAMP")))
        *time = EVENT_TIME_MAX;
    else
        return python_parse_seconds(word, time);
    return true;
}

// Consumes a window of a user's class backwards, up to the preceding comma or bracket.
static bool consume_last_custom_window(Slice *text, Window *window) {
    const char *end = slice_get_end(*text);
    char quote = 0;
    for (size_t depth = 0; text->size; text->size--) {
        char c = text->data[text->size - 1];
        if (quote) {
            quote =
                (char)(c == quote && !slice_ends_with(slice_limit(*text, text->size - 1), S("\\"))
                           ? 0
                           : quote);
        } else if (c == '\'' || c == '"') {
            quote = c;
        } else if (c == ')' || c == ']' || c == '}') {
            depth++;
        } else if (c == '(' || c == '[' || c == '{' || (c == ',' && depth == 0)) {
            if (depth == 0)
                break;
            depth--;
        }
    }
    Slice printed = slice_trim(slice_from_range(slice_get_end(*text), end));
    *window = (Window){WINDOW_CUSTOM, TIME_UNKNOWN, TIME_UNKNOWN, value_make_text(printed)};
    return text->size && printed.size;
}

static bool consume_last_window(Slice *text, Window *window) {
    Slice rest = *text;
    *window = (Window){.kind = WINDOW_INTERVAL};
    bool known = consume_last_token(&rest, S(")")) &&
                 python_parse_seconds(consume_last_word(&rest), &window->end) &&
                 consume_last_comma(&rest) &&
                 python_parse_seconds(consume_last_word(&rest), &window->start) &&
                 consume_last_token(&rest, S("["));
    if (!known) {
        rest = *text;
        Slice word = consume_last_word(&rest);
        *window = (Window){.kind = WINDOW_GLOBAL};
        // The second spelling is that of Google's documentation.
        known = slice_equal(word, S("GlobalWindow")) || slice_equal(word, S("GloblWindow"));
    }
    skip_last_space(&rest);
    const char *before = rest.size ? &rest.data[rest.size - 1] : "";
    if (!known || (*before != ',' && *before != '(' && *before != '['))
        return consume_last_custom_window(text, window);
    *text = rest;
    return true;
}

// The windows are a tuple, or a list if the element has not been through a coder.
static bool consume_last_windows(Slice *text, Arena *arena, Element *element) {
    static const Window global = {.kind = WINDOW_GLOBAL};
    if (consume_last_token(text, S("(GlobalWindow,)"))) {
        element->windows = &global;
        element->window_count = 1;
        return true;
    }
    bool is_tuple = consume_last_token(text, S(")"));
    if (!is_tuple && !consume_last_token(text, S("]")))
        return false;
    Slice opener = is_tuple ? S("(") : S("[");
    consume_last_token(text, S(","));

    // Filled from the end, since the last window is read first.
    size_t count = 0, capacity = 0;
    Window *first = nullptr;
    while (!consume_last_token(text, opener)) {
        if (count == LIMIT_ELEMENT_VALUES || (count && !consume_last_comma(text)))
            return false;
        if (count == capacity) {
            capacity = MAX_OF(2 * capacity, 2);
            Window *moved =
                (Window *)arena_alloc(arena, capacity * sizeof *moved) + capacity - count;
            first = count ? memcpy(moved, first, count * sizeof *first) : moved;
        }
        if (!consume_last_window(text, --first))
            return false;
        count++;
    }
    element->windows = first;
    element->window_count = count;
    return true;
}

// Inlining keeps `text` in registers. Without `hot`, GCC takes the end of a long && chain for cold
// code, and calls memcmp for each token there.
[[gnu::flatten, gnu::hot]] static bool parse_header(Slice text, Arena *arena, Element *element,
                                                    Slice *value_text) {
    bool found = slice_strip_prefix(&text, S("(")) && slice_strip_suffix(&text, S(")")) &&
                 consume_last_pane(&text, &element->pane) && consume_last_comma(&text) &&
                 consume_last_windows(&text, arena, element) && consume_last_comma(&text) &&
                 read_time(consume_last_word(&text), &element->time) && consume_last_comma(&text);
    *value_text = text;
    return found;
}

const PrintedFormat python_format = {SDK_PYTHON, parse_header, python_parse_repr};
