#include "export/sample_text.h"

#include "base/hash.h"
#include "base/terminal_escape.h"
#include "decode/value/abbreviate.h"
#include "decode/value/format_element.h"
#include "decode/value/json.h"

#include <limits.h>

#define PANE_COLUMNS 10
#define MIN_VALUE_COLUMNS 40

void append_table_heading(Buffer *out, const PCollection *pcollection, bool is_first) {
    if (!is_first)
        buffer_push(out, '\n');
    append_safe(out, pcollection->name.data ? pcollection->name : S("(unknown PCollection)"),
                SAFE_ONE_LINE);
    buffer_push(out, '\n');
}

static void append_header(Buffer *out, const Element *element) {
    bool is_global = element->window_count == 1 && element->windows[0].kind == WINDOW_GLOBAL;
    if (!element->has_header ||
        (is_global && element->time == EVENT_TIME_MIN && element->pane.timing == TIMING_UNKNOWN))
        return;
    append_event_time(out, element->time, true);
    buffer_append(out, S("  "));
    append_windows(out, element);
    buffer_append(out, S("  "));
    size_t start = out->size;
    append_pane(out, element);
    if (out->size > start)
        buffer_repeat(out, ' ', PANE_COLUMNS + 2 - MIN_OF(out->size - start, PANE_COLUMNS));
}

// Ends the line that began at `start` with `text`, wrapping first if too few columns remain.
static void finish_line(Buffer *out, size_t start, Slice text, size_t columns) {
    size_t used = out->size - start;
    if (columns && used > HASH_DIGITS + 4 && used + MIN_VALUE_COLUMNS > columns) {
        while (out->data[out->size - 1] == ' ')
            out->size--;
        buffer_append(out, S("\n    "));
        used = 4;
    }
    append_safe_fitted(out, text, columns > used ? columns - used : SIZE_MAX, SAFE_ONE_LINE);
    buffer_push(out, '\n');
}

void append_table_row(Buffer *out, Sample *sample, size_t columns) {
    size_t start = out->size;
    char id[HASH_DIGITS];
    format_hash(sample_get_id(sample), id);
    buffer_format(out, "  %.*s  ", HASH_DIGITS, id);
    append_header(out, sample_get_element(sample));
    CLEANUP(buffer_free) Buffer text = {};
    append_brief_value(&text, &sample_get_element(sample)->value,
                       columns ? MB_LEN_MAX * columns : SIZE_MAX / 2);
    finish_line(out, start, buffer_view(&text), columns);
    const SampleException *exception = sample_get_exception(sample);
    if (exception) {
        text.size = 0;
        buffer_format(&text, "failed%s%.*s: %.*s%s%.*s", exception->step.size ? " in " : "",
                      SLICE_ARG(exception->step), SLICE_ARG(exception->type),
                      exception->type.size && exception->message.size ? ": " : "",
                      SLICE_ARG(exception->message));
        start = out->size;
        buffer_append(out, S("    "));
        finish_line(out, start, buffer_view(&text), columns);
    }
}

void append_sample_text(Buffer *out, Sample *sample) {
    if (sample_is_printed(sample))
        append_safe(out, sample_get_stored(sample), SAFE_KEEP_LINES);
    else
        json_write(out, &sample_get_element(sample)->value);
    buffer_push(out, '\n');
    const SampleException *exception = sample_get_exception(sample);
    for (Slice rest = exception ? exception->trace : S(""), line; slice_read_line(&rest, &line);) {
        buffer_append(out, S("    "));
        append_safe(out, line, SAFE_KEEP_LINES);
        buffer_push(out, '\n');
    }
}
