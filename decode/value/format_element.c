#include "decode/value/format_element.h"

#include "base/number.h"

static void append_clock(Buffer *out, Micros time, bool with_date, bool with_fraction) {
    size_t start = out->size;
    append_time(out, time);
    Slice text = slice_skip(buffer_view(out), start);
    size_t clock = slice_find(text, S("T"));
    out->data[start + clock] = ' ';
    text.size = with_fraction ? text.size - 1 : slice_find(text, S("."));
    text = slice_skip(text, with_date ? 0 : clock + 1);
    memmove(out->data + start, text.data, text.size);
    out->size = start + text.size;
}

static bool append_special_time(Buffer *out, Micros time) {
    Slice name = time == TIME_UNKNOWN                      ? S("unknown")
                 : time == EVENT_TIME_END_OF_GLOBAL_WINDOW ? S("end of window")
                                                           : get_time_limit_name(time);
    buffer_append(out, name);
    return name.size > 0;
}

void append_event_time(Buffer *out, Micros time, bool with_date) {
    if (!append_special_time(out, time))
        append_clock(out, time, with_date, true);
}

static void append_interval(Buffer *out, const Window *window) {
    bool with_date = (double)window->end - (double)window->start >= (double)MICROS_PER_DAY;
    bool with_fraction = window->start % MICROS_PER_SECOND || window->end % MICROS_PER_SECOND;
    buffer_push(out, '[');
    if (!append_special_time(out, window->start))
        append_clock(out, window->start, with_date, with_fraction);
    buffer_append(out, S(", "));
    if (!append_special_time(out, window->end))
        append_clock(out, window->end, with_date, with_fraction);
    buffer_push(out, ')');
}

void append_windows(Buffer *out, const Element *element) {
    if (element->window_count == 0)
        buffer_append(out, element->has_header ? S("no window") : S("unknown"));
    else if (element->windows[0].kind == WINDOW_INTERVAL)
        append_interval(out, &element->windows[0]);
    else
        buffer_append(out, element->windows[0].kind == WINDOW_GLOBAL ? S("global") : S("custom"));
    if (element->window_count > 1)
        buffer_format(out, " +%zu", element->window_count - 1);
}

void append_pane(Buffer *out, const Element *element) {
    static const char *const timings[] = {"early ", "on time ", "late "};
    if (element->has_header && element->pane.timing != TIMING_UNKNOWN) {
        buffer_append(out, make_slice(timings[element->pane.timing]));
        append_int64(out, element->pane.index);
    }
}
