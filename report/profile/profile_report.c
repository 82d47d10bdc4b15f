#include "report/profile/profile_report.h"

#include "base/hash.h"
#include "base/number.h"
#include "base/sparkline.h"
#include "decode/value/abbreviate.h"
#include "decode/value/format_element.h"
#include "report/graph_layout.h"
#include "report/profile/charts.h"
#include "report/profile/format.h"

constexpr size_t MAX_INLINE_TOP_VALUES = 5;
constexpr size_t MAX_NAME_WIDTH = 28;
constexpr size_t MAX_TOP_VALUE_WIDTH = 32;
constexpr int DESCRIPTION_WIDTH = 25; // of the type and rates column in an interactive document
constexpr size_t MAX_STATIC_WINDOW_ROWS = 40;

typedef struct {
    Document *document;
    ChartWriter charts;
    int name_width; // includes the gap before the next column
} ProfileWriter;

// Adds a line with `name` in the first column, and returns the buffer for the second.
static Buffer *begin_entry(ProfileWriter *writer, Style style, Slice name) {
    Document *document = writer->document;
    LineOptions options = {.depth = document->is_interactive ? 0 : 1,
                           .key = hash_bytes(name, writer->charts.profile->pcollection->index),
                           .is_clipped = true};
    document_add_line(document, options);
    document_append_format(document, style, "%.*s ", SLICE_ARG(name));
    if (!document->is_interactive && measure_width(name, SIZE_MAX, SAFE_ONE_LINE) > MAX_NAME_WIDTH)
        document_add_line(document, options);
    document_pad_line(document, writer->name_width);
    document_set_hanging_indent(document);
    return document_begin_style(document, STYLE_PLAIN);
}

// Continues a field's entry: in the next column if interactive, else on a new line.
static Buffer *continue_entry(ProfileWriter *writer) {
    if (!writer->document->is_interactive)
        return begin_entry(writer, STYLE_PLAIN, S(""));
    document_append_string(writer->document, STYLE_PLAIN, " ");
    document_pad_line(writer->document, writer->name_width + DESCRIPTION_WIDTH);
    return document_begin_style(writer->document, STYLE_PLAIN);
}

static void append_distinct_count(Buffer *out, const TopValues *top) {
    buffer_append(out, top->is_exact ? S("") : S("about "));
    append_count(out, (int64_t)top->distinct);
    buffer_append(out, S(" distinct"));
}

// Among many distinct values, one that occurred once is not worth listing.
static size_t count_inline_top_values(const TopValues *top) {
    size_t count = 0;
    while (count < MIN_OF(top->count, MAX_INLINE_TOP_VALUES) &&
           (top->items[count].count > 1 || top->distinct <= MAX_INLINE_TOP_VALUES))
        count++;
    return count;
}

static void append_top_values(Buffer *out, const TopValues *top) {
    CLEANUP(buffer_free) Buffer value = {};
    for (size_t i = 0; i < count_inline_top_values(top); i++) {
        value.size = 0;
        append_top_value(&value, &top->items[i]);
        buffer_append(out, i ? S(", ") : S(""));
        append_safe_fitted(out, buffer_view(&value), MAX_TOP_VALUE_WIDTH, SAFE_ONE_LINE);
        buffer_push(out, ' ');
        append_percentage(out, top->items[i].count, top->total);
    }
}

static void write_rate(Document *document, const char *name, size_t count, size_t total) {
    if (count == 0)
        return;
    document_append_string(document, STYLE_PLAIN, "; ");
    append_percentage(document_begin_style(document, STYLE_WARNING), count, total);
    document_append_format(document, STYLE_WARNING, " %s", name);
}

static void write_sparkline(Document *document, const Distribution *distribution) {
    size_t counts[HISTOGRAM_BINS] = {};
    for (size_t i = 0; i < distribution->bin_count; i++)
        counts[i] = distribution->bins[i].count;
    document_append_string(document, STYLE_NAME, "  ");
    append_bars(&document->text, counts, distribution->bin_count,
                locale_is_utf8() ? 0 : BARS_ASCII);
}

static Slice get_median_label(const Distribution *distribution) {
    return distribution->sampled_count < distribution->count ? S(", median about ")
                                                             : S(", median ");
}

static void append_lengths(Buffer *out, const FieldProfile *field) {
    const Distribution *lengths = &field->lengths;
    FieldType type = field_get_dominant_type(field);
    if (lengths->count == 0 || lengths->count < field->numbers.count || field->time_count ||
        (type != TYPE_LIST && 2 * field->top.distinct <= field->top.total && !field->json_count))
        return;
    buffer_append(out, S("; "));
    append_count(out, lengths->min.integer);
    if (lengths->max.integer != lengths->min.integer) {
        buffer_append(out, S(" to "));
        append_count(out, lengths->max.integer);
    }
    buffer_append(out, type == TYPE_LIST ? S(" items") : S(" bytes"));
}

static void write_cardinality(Document *document, const FieldProfile *field) {
    Buffer *out = document_begin_style(document, STYLE_FAINT);
    if (field->top.total) {
        buffer_append(out, S("; "));
        append_distinct_count(out, &field->top);
    }
    append_lengths(out, field);
    if (field->has_more_fields)
        buffer_append(out, S("; too many different keys to list"));
}

static void write_field_summary(ProfileWriter *writer, const FieldProfile *field) {
    Document *document = writer->document;
    size_t non_null_count = field->count - field->types[TYPE_NULL];
    bool is_mixed = field->types[field_get_dominant_type(field)] < non_null_count &&
                    !field_has_inferred_type(field);
    begin_entry(writer, STYLE_NAME, path_get_label(field->path));
    append_field_types(document_begin_style(document, is_mixed ? STYLE_WARNING : STYLE_PLAIN),
                       field);
    write_rate(document, "null", field->types[TYPE_NULL], field->count);
    write_rate(document, "missing", field->missing, field->missing + field->present);
    // An interactive line is clipped, so the least useful part goes last.
    if (!document->is_interactive)
        write_cardinality(document, field);
    Buffer *out = &document->text;
    if (field->top.distinct > 1 && (field->numbers.count || field->time_count)) {
        append_field_range(continue_entry(writer), field);
        if (field->numbers.count >= field->time_count && field->numbers.bin_count > 1) {
            buffer_append(out, get_median_label(&field->numbers));
            append_rounded_number(out, field->numbers.median);
            write_sparkline(document, &field->numbers);
        }
    }
    if (has_informative_top_values(field) && count_inline_top_values(&field->top))
        append_top_values(continue_entry(writer), &field->top);
    if (document->is_interactive)
        write_cardinality(document, field);
}

static void write_field(ProfileWriter *writer, const FieldProfile *field) {
    Document *document = writer->document;
    size_t index = document->lines.count;
    write_field_summary(writer, field);
    if (!document->is_interactive)
        return;
    chart_write_field(&writer->charts, field);
    LineOptions *options = &document->lines.items[index].options;
    options->is_foldable = document->lines.count > index + 1;
    options->is_folded = writer->charts.profile->field_count > 1;
    document->has_folds = true;
}

// A static document omits the rare keys of a map with unbounded cardinality: they are data.
static bool is_listed(const Document *document, const FieldProfile *field) {
    for (; field->parent && !document->is_interactive; field = field->parent)
        if (field->parent->has_more_fields && 10 * field->present < field->parent->present)
            return false;
    return true;
}

static void write_hot_keys(ProfileWriter *writer, const TopValues *keys) {
    if (keys->total == 0)
        return;
    Buffer *out = begin_entry(writer, STYLE_STRONG, S("(hot keys)"));
    append_top_values(out, keys);
    buffer_append(out, count_inline_top_values(keys) ? S("; ") : S(""));
    append_distinct_count(out, keys);
    if (writer->document->is_interactive && keys->count)
        chart_write_top_values(&writer->charts, S("value[0]"), keys);
}

static void write_sizes(ProfileWriter *writer, const Distribution *sizes) {
    if (sizes->count == 0)
        return;
    Buffer *out = begin_entry(writer, STYLE_STRONG, S("(stored size)"));
    append_byte_size(out, (uint64_t)sizes->min.integer);
    if (sizes->max.integer == sizes->min.integer)
        return;
    buffer_append(out, S(" to "));
    append_byte_size(out, (uint64_t)sizes->max.integer);
    buffer_append(out, get_median_label(sizes));
    append_byte_size(out, (uint64_t)sizes->median);
    buffer_append(out, S(", p95 "));
    append_byte_size(out, (uint64_t)sizes->p95);
    write_sparkline(writer->document, sizes);
}

static void write_time_range(ProfileWriter *writer, Slice name, TimeRange range) {
    if (range.first == TIME_UNKNOWN)
        return;
    Buffer *out = begin_entry(writer, STYLE_STRONG, name);
    append_event_time(out, range.first, true);
    buffer_append(out, S(" to "));
    append_event_time(out, range.last, true);
}

static void write_windows(ProfileWriter *writer, const PCollectionProfile *profile) {
    bool is_interactive = writer->document->is_interactive;
    if (has_pane_timings(profile)) {
        append_timings(begin_entry(writer, STYLE_STRONG, S("(panes)")), profile->timings);
        if (is_interactive)
            chart_write_panes(&writer->charts);
    }
    size_t count = profile->window_count;
    if (count == 0 || (count == 1 && profile->windows[0].kind == WINDOW_GLOBAL))
        return;
    size_t row_count = is_interactive ? count : MIN_OF(count, MAX_STATIC_WINDOW_ROWS);
    Buffer *out = begin_entry(writer, STYLE_STRONG, S("(windows)"));
    if (row_count < count)
        buffer_format(out, "the latest %zu of %zu; --format json has all", row_count, count);
    else
        buffer_append(out, S("samples in each"));
    chart_write_windows(&writer->charts, count - row_count);
}

static void write_title(Document *document, const LoadedJob *run,
                        const PCollectionProfile *profile) {
    const PCollection *pcollection = profile->pcollection;
    document_add_blank_line(document);
    Buffer *out = document_begin_line(document, LINE_TITLE, STYLE_ACCENT);
    if (document->is_interactive)
        append_pcollection_title(out, run, pcollection);
    else
        buffer_append(out, pcollection->name.data ? pcollection->name : S("(unknown PCollection)"));
    document_append_string(document, STYLE_PLAIN, ": ");
    append_counted(out, profile->sample_count, "sample");
    if (pcollection->element_count >= 0) {
        buffer_append(out, S(" of "));
        append_counted(out, (size_t)pcollection->element_count, "element");
    }
    if (profile->failed_count) {
        buffer_append(out, S(", "));
        append_count(out, (int64_t)profile->failed_count);
        buffer_append(out, S(" with an exception"));
    }
}

void write_profile_report(Document *document, SampleLinks *links, const LoadedJob *run,
                          const PCollectionProfile *profile) {
    size_t name_width = S("(stored size)").size;
    for (size_t i = 0; i < profile->field_count; i++) {
        size_t width =
            measure_width(path_get_label(profile->fields[i].path), SIZE_MAX, SAFE_ONE_LINE);
        if (width <= MAX_NAME_WIDTH && is_listed(document, &profile->fields[i]))
            name_width = MAX_OF(name_width, width);
    }
    ProfileWriter writer = {
        document, {.document = document, .links = links, .profile = profile}, (int)name_width + 2};
    write_title(document, run, profile);
    for (size_t i = 0; i < profile->field_count; i++)
        if (is_listed(document, &profile->fields[i]))
            write_field(&writer, &profile->fields[i]);
    write_hot_keys(&writer, &profile->keys);
    write_sizes(&writer, &profile->sizes);
    write_time_range(&writer, S("(sampled)"), profile->sampled);
    write_time_range(&writer, S("(event time)"), profile->event_times);
    write_windows(&writer, profile);
    buffer_free(&writer.charts.label);
    buffer_free(&writer.charts.filter);
}
