#include "tui/widgets/sample_metadata.h"

#include "base/hash.h"
#include "decode/traces/trace.h"
#include "decode/value/abbreviate.h"
#include "decode/value/format_element.h"

#define LABEL_WIDTH 13
#define MAX_WINDOW_COUNT 100

static Buffer *add_metadata_line(Document *document, const char *label, Style style) {
    document_add_label(document, 0, make_slice(label), LABEL_WIDTH);
    VEC_LAST(document->lines).options.key = hash_bytes(make_slice(label), 0);
    return document_begin_style(document, style);
}

static void append_full_time(Buffer *out, Micros time) {
    if (time == TIME_UNKNOWN)
        buffer_append(out, S("unknown"));
    else if (get_time_limit_name(time).size)
        buffer_append(out, get_time_limit_name(time));
    else
        append_time(out, time);
}

static void append_window(Buffer *out, const Window *window) {
    if (window->kind == WINDOW_GLOBAL) {
        buffer_append(out, S("global"));
    } else if (window->kind == WINDOW_CUSTOM) {
        append_brief_cell(out, &window->custom, KIB);
    } else {
        append_full_time(out, window->start);
        buffer_append(out, S(" to "));
        append_full_time(out, window->end);
    }
}

static void write_header(Document *document, const Element *element) {
    append_full_time(add_metadata_line(document, "event time", STYLE_PLAIN),
                     element->has_header ? element->time : TIME_UNKNOWN);
    if (!element->has_header)
        return;
    for (size_t i = 0; i < MIN_OF(element->window_count, MAX_WINDOW_COUNT); i++)
        append_window(add_metadata_line(document, i ? "" : "window", STYLE_PLAIN),
                      &element->windows[i]);
    if (element->window_count > MAX_WINDOW_COUNT)
        buffer_format(add_metadata_line(document, "", STYLE_FAINT), "and %zu more",
                      element->window_count - MAX_WINDOW_COUNT);

    Pane pane = element->pane;
    Buffer *out = add_metadata_line(document, "pane",
                                    pane.timing == TIMING_LATE ? STYLE_WARNING : STYLE_PLAIN);
    size_t start = out->size;
    append_pane(out, element);
    if (out->size == start)
        buffer_append(out, S("no firing"));
    else
        buffer_format(out, "%s%s", pane.first ? ", first" : "", pane.last ? ", last" : "");
}

static void write_exception(Document *document, const SampleException *exception) {
    Buffer *out = add_metadata_line(document, "exception", STYLE_BAD);
    buffer_append(out, exception->type);
    document_append_format(document, STYLE_PLAIN, "%s%.*s", exception->type.size ? ": " : "",
                           SLICE_ARG(exception->message));
    if (exception->step.size)
        buffer_append(add_metadata_line(document, "failed in", STYLE_PLAIN), exception->step);
    if (exception->file.size) {
        StackFrame frame = {exception->file, exception->function, .line = exception->line};
        append_frame(add_metadata_line(document, "at", STYLE_PLAIN), &frame);
    }
    document_add_line(document, (LineOptions){.key = 2, .is_foldable = true, .is_folded = true});
    document_append_string(document, STYLE_FAINT, "error text as stored");
    document_add_paragraph(document, 1, STYLE_PLAIN, exception->trace);
}

static void write_inferred_value(Document *document, Sample *sample) {
    buffer_append(add_metadata_line(document, "value", STYLE_WARNING),
                  S("inferred from unquoted text"));
    // Larger elements are shown only in the "stored text" form.
    constexpr size_t MAX_STORED_TEXT_BYTES = 64 * KIB;
    if (!sample_get_stored(sample).data || sample_get_stored(sample).size > MAX_STORED_TEXT_BYTES)
        return;
    document_add_line(document, (LineOptions){.key = 3, .is_foldable = true, .is_folded = true});
    document_append_string(document, STYLE_FAINT, "element text as stored");
    document_add_paragraph(document, 1, STYLE_PLAIN, sample_get_stored(sample));
}

void write_sample_metadata(Document *document, Sample *sample) {
    document_add_line(document, (LineOptions){});
    if (sample_get_element(sample)->value_inferred)
        write_inferred_value(document, sample);
    if (sample_get_element(sample)->is_ambiguous)
        buffer_append(add_metadata_line(document, "not decoded", STYLE_WARNING),
                      S("The bytes give different values with and without length prefixes."));
    write_header(document, sample_get_element(sample));
    if (sample_get_error(sample))
        buffer_format(add_metadata_line(document, "not decoded", STYLE_WARNING), "%s. %s",
                      sample_get_error(sample)->message, sample_get_error(sample)->advice);
    if (sample_get_exception(sample))
        write_exception(document, sample_get_exception(sample));
    if (sample->pcollection->name.size)
        buffer_append(add_metadata_line(document, "PCollection", STYLE_PLAIN),
                      sample->pcollection->name);
    if (sample_step_is_inferred(sample))
        buffer_format(add_metadata_line(document, "step", STYLE_PLAIN), "%.*s (inferred)",
                      SLICE_ARG(sample_get_step(sample)));
    append_full_time(add_metadata_line(document, "sampled", STYLE_PLAIN), sample->sampled_at);
    char id[HASH_DIGITS];
    format_hash(sample_get_id(sample), id);
    buffer_append(add_metadata_line(document, "id", STYLE_PLAIN), (Slice){id, sizeof id});
    buffer_append(add_metadata_line(document, "file", STYLE_PLAIN), make_slice(sample->source));
    if (sample_get_unmapped(sample).size)
        buffer_append(add_metadata_line(document, "also stored", STYLE_PLAIN),
                      sample_get_unmapped(sample));
}
