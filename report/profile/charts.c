#include "report/profile/charts.h"

#include "base/hash.h"
#include "base/number.h"
#include "decode/value/abbreviate.h"
#include "decode/value/format_element.h"
#include "report/profile/format.h"

constexpr size_t BAR_WIDTH = 20;
constexpr size_t WINDOW_BAR_WIDTH = 30;
constexpr int LABEL_WIDTH = 28;

static const struct {
    const char *name, *symbol, *ascii_symbol;
    Style style;
} timings[TIMING_UNKNOWN + 1] = {
    [TIMING_EARLY] = {"early", "░", "-", STYLE_FAINT},
    [TIMING_ON_TIME] = {"on time", "█", "#", STYLE_NAME},
    [TIMING_LATE] = {"late", "!", "!", STYLE_WARNING},
    [TIMING_UNKNOWN] = {"of unknown timing", "▒", "=", STYLE_NAME},
};

bool has_pane_timings(const PCollectionProfile *profile) {
    const size_t *counts = profile->timings;
    return counts[TIMING_EARLY] + counts[TIMING_ON_TIME] + counts[TIMING_LATE] > 0;
}

void append_timings(Buffer *out, const size_t *counts) {
    for (size_t i = 0, listed = 0; i < COUNT_OF(timings); i++) {
        if (counts[i] == 0)
            continue;
        buffer_append(out, listed++ ? S(", ") : S(""));
        append_count(out, (int64_t)counts[i]);
        buffer_format(out, " %s", timings[i].name);
    }
}

// Consumes the writer's filter.
static void begin_row(ChartWriter *writer) {
    const PCollection *pcollection = writer->profile->pcollection;
    Slice filter = buffer_view(&writer->filter);
    document_add_line(writer->document,
                      (LineOptions){.depth = writer->document->is_interactive ? 1 : 2,
                                    .key = hash_bytes(filter, pcollection->index),
                                    .is_clipped = true});
    sample_links_add(writer->links, writer->document, pcollection, filter);
    writer->filter.size = 0;
}

// Consumes the writer's label and filter. A `count` of `max_count` fills the bar.
static void write_row(ChartWriter *writer, size_t count, size_t total, size_t max_count) {
    Document *document = writer->document;
    Buffer *label = &writer->label;
    begin_row(writer);
    document_append_cell(document, STYLE_PLAIN, buffer_view(label), LABEL_WIDTH);
    label->size = 0;
    append_count(label, (int64_t)count);
    document_append_format(document, STYLE_PLAIN, " %9s", buffer_get_text(label));
    label->size = 0;
    append_percentage(label, count, total);
    document_append_format(document, STYLE_FAINT, "%6s  ", buffer_get_text(label));
    label->size = 0;
    size_t width = count ? MAX_OF(count * BAR_WIDTH / MAX_OF(max_count, count), 1) : 0;
    while (width--)
        document_append_string(document, STYLE_NAME, SYMBOL("▇", "#"));
}

void chart_write_top_values(ChartWriter *writer, Slice path, const TopValues *top) {
    size_t row_count = MIN_OF(top->count, MAX_LISTED_TOP_VALUES);
    for (size_t i = 0; i < row_count; i++) {
        append_value_filter(&writer->filter, path, &top->items[i]);
        append_top_value(&writer->label, &top->items[i]);
        write_row(writer, top->items[i].count, top->total, top->items[0].count);
    }
    if (top->distinct > row_count) {
        document_add_paragraph(writer->document, 1, STYLE_FAINT,
                               top->is_exact ? S("of ") : S("counts are lower bounds; of about "));
        append_counted(&writer->document->text, top->distinct, "distinct value");
    }
}

static void write_histogram(ChartWriter *writer, const FieldProfile *field) {
    const Distribution *numbers = &field->numbers;
    document_add_line(writer->document, (LineOptions){.depth = 1});
    document_append_format(writer->document, STYLE_FAINT, "mean %.6g, median %.6g, p95 %.6g",
                           numbers->mean, numbers->median, numbers->p95);
    size_t max_count = 1;
    for (size_t i = 0; i < numbers->bin_count; i++)
        max_count = MAX_OF(max_count, numbers->bins[i].count);
    for (size_t i = 0; field->top.distinct > MAX_LISTED_TOP_VALUES && i < numbers->bin_count; i++) {
        const HistogramBin *bin = &numbers->bins[i];
        append_bin_filter(&writer->filter, field->path, bin);
        buffer_format(&writer->label, "%.10g to %.10g", bin->low, bin->high);
        write_row(writer, bin->count, numbers->count, max_count);
    }
}

void chart_write_field(ChartWriter *writer, const FieldProfile *field) {
    size_t total = field->count + field->missing, sample_count = writer->profile->sample_count;
    for (FieldType type = 0; type < TYPE_COUNT; type++)
        if (field->types[type] &&
            (type == TYPE_NULL || field->types[type] + field->types[TYPE_NULL] < field->count)) {
            append_type_filter(&writer->filter, field->path, type);
            buffer_format(&writer->label, "%s%.*s", type == TYPE_NULL ? "" : "any ",
                          SLICE_ARG(get_field_type_name(type)));
            write_row(writer, field->types[type], total, total);
        }
    if (field->missing) {
        append_missing_filter(&writer->filter, field->path);
        buffer_append(&writer->label, S("missing"));
        write_row(writer, field->missing, sample_count, sample_count);
    }
    if (field->numbers.count)
        write_histogram(writer, field);
    if (field->top.distinct <= MAX_LISTED_TOP_VALUES || has_informative_top_values(field))
        chart_write_top_values(writer, field->path, &field->top);
}

void chart_write_panes(ChartWriter *writer) {
    const PCollectionProfile *profile = writer->profile;
    for (PaneTiming timing = 0; timing <= TIMING_UNKNOWN; timing++)
        if (profile->timings[timing]) {
            append_timing_filter(&writer->filter, timing);
            buffer_append(&writer->label, timing_get_name(timing));
            write_row(writer, profile->timings[timing], profile->sample_count,
                      profile->sample_count);
        }
}

// Rounds each timing up to a whole cell, so that a single late pane is visible.
static void write_window_bar(Document *document, const WindowProfile *window, size_t max_count) {
    size_t full_width = MIN_OF(max_count, WINDOW_BAR_WIDTH), width = 0;
    for (size_t i = 0; i < COUNT_OF(timings); i++)
        for (size_t cell = 0; cell * max_count < window->timings[i] * full_width; cell++, width++)
            document_append_string(document, timings[i].style,
                                   SYMBOL(timings[i].symbol, timings[i].ascii_symbol));
    buffer_repeat(document_begin_style(document, STYLE_PLAIN), ' ',
                  full_width + COUNT_OF(timings) - width);
}

void chart_write_windows(ChartWriter *writer, size_t first_index) {
    const PCollectionProfile *profile = writer->profile;
    size_t max_count = 0;
    for (size_t i = first_index; i < profile->window_count; i++)
        max_count = MAX_OF(max_count, profile->windows[i].count);
    for (size_t i = first_index; i < profile->window_count; i++) {
        const WindowProfile *row = &profile->windows[i];
        append_window_filter(&writer->filter, row);
        begin_row(writer);
        Buffer *out = document_begin_style(writer->document, STYLE_PLAIN);
        Window window = {row->kind, row->start, row->end, value_make_text(S("custom"))};
        append_windows(out, &(Element){.has_header = true, .windows = &window, .window_count = 1});
        buffer_append(out, S("  "));
        document_set_hanging_indent(writer->document);
        write_window_bar(writer->document, row, max_count);
        if (has_pane_timings(profile))
            append_timings(out, row->timings);
        else
            append_count(out, (int64_t)row->count);
        buffer_append(out, row->is_merged ? S(", in several windows") : S(""));
    }
}
