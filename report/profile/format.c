#include "report/profile/format.h"

#include "base/number.h"
#include "base/pattern.h"
#include "base/utf8.h"
#include "decode/value/compare.h"
#include "decode/value/json.h"
#include "decode/value/quoted.h"

#include <math.h>

void append_percentage(Buffer *out, size_t count, size_t total) {
    double percent = total ? 100 * (double)count / (double)total : 0;
    if (count > 0 && percent < 0.1)
        buffer_append(out, S("<0.1%"));
    else if (count < total && percent >= 99.5)
        buffer_append(out, S(">99%"));
    else if (count > 0 && percent < 0.95)
        buffer_format(out, "0.%d%%", (int)lround(10 * percent));
    else
        buffer_format(out, "%d%%", (int)lround(percent));
}

void append_field_types(Buffer *out, const FieldProfile *field) {
    FieldProfile rest = *field;
    size_t typed = field->count - field->types[TYPE_NULL];
    FieldType type = field_get_dominant_type(&rest);
    if (field_has_inferred_type(field))
        buffer_append(out, S("reads as "));
    for (bool is_first = true; is_first || type != TYPE_NULL; is_first = false) {
        buffer_format(out, "%s%.*s", is_first ? "" : ", ", SLICE_ARG(get_field_type_name(type)));
        if ((type == TYPE_STRING || type == TYPE_BYTES) && 2 * field->json_count > rest.types[type])
            buffer_append(out, S(" of JSON"));
        if (type != TYPE_NULL && rest.types[type] < typed) {
            buffer_push(out, ' ');
            append_percentage(out, rest.types[type], typed);
        }
        rest.types[type] = 0;
        type = field_get_dominant_type(&rest);
    }
}

void append_field_range(Buffer *out, const FieldProfile *field) {
    if (field->numbers.count && field->numbers.count >= field->time_count) {
        append_plain_value(out, &field->numbers.min);
        if (value_equal(&field->numbers.min, &field->numbers.max))
            return;
        buffer_append(out, S(" to "));
        append_plain_value(out, &field->numbers.max);
    } else if (field->time_count) {
        append_time(out, field->times.first);
        if (field->times.first == field->times.last)
            return;
        buffer_append(out, S(" to "));
        append_time(out, field->times.last);
    }
}

// Omits the fraction of an integer.
static void append_number(Buffer *out, double number) {
    if (number == floor(number) && fabs(number) < 1e15)
        append_int64(out, (int64_t)number);
    else
        append_double(out, number);
}

void append_rounded_number(Buffer *out, double number) {
    double scale = number != 0 && fabs(number) < 1e6 && fabs(number) > 1e-15
                       ? pow(10, 5 - floor(log10(fabs(number))))
                       : 1;
    append_number(out, fabs(number) > 1e-15 ? round(number * scale) / scale : number);
}

// In the syntax of a filter literal.
static void append_literal(Buffer *out, const Value *value) {
    FieldType type = get_field_type(value);
    if (type == TYPE_DECIMAL && is_decimal_text(value_get_chars(value)))
        buffer_append(out, value_get_chars(value));
    else if (type != TYPE_INTEGER && (value_has_chars(value) || value->kind == VALUE_TYPED))
        append_quoted(out, value_get_chars(value));
    else
        json_write(out, value);
}

void append_top_value(Buffer *out, const TopValue *top) {
    if (top->value.kind == VALUE_TYPED || top->value.kind == VALUE_FLOAT)
        append_plain_value(out, &top->value);
    else
        append_literal(out, &top->value);
    if (top->is_truncated)
        buffer_append(out, S("…"));
}

bool has_informative_top_values(const FieldProfile *field) {
    const TopValues *top = &field->top;
    return field->numbers.count == 0 || (top->count && 10 * top->items[0].count >= top->total);
}

void append_value_filter(Buffer *out, Slice path, const TopValue *value) {
    buffer_append(out, path);
    if (!value->is_truncated) {
        buffer_append(out, S(" == "));
        append_literal(out, &value->value);
    } else if (utf8_is_valid(value_get_chars(&value->value))) {
        buffer_append(out, S(" ~ \"^"));
        append_regex_literal(out, value_get_chars(&value->value));
        buffer_push(out, '"');
    } else {
        buffer_append(out, S(" contains "));
        append_literal(out, &value->value);
    }
}

void append_type_filter(Buffer *out, Slice path, FieldType type) {
    if (type == TYPE_NULL)
        buffer_format(out, "%.*s == null", SLICE_ARG(path));
    else
        buffer_format(out, "type(%.*s) == \"%.*s\"", SLICE_ARG(path),
                      SLICE_ARG(get_field_type_name(type)));
}

void append_missing_filter(Buffer *out, Slice path) {
    buffer_format(out, "missing(%.*s)", SLICE_ARG(path));
}

void append_bin_filter(Buffer *out, Slice path, const HistogramBin *bin) {
    buffer_format(out, "%.*s >= ", SLICE_ARG(path));
    append_number(out, bin->low);
    buffer_format(out, " and %.*s < ", SLICE_ARG(path));
    append_number(out, bin->high);
}

static void append_time_test(Buffer *out, const char *test, Micros time) {
    buffer_format(out, "%s \"", test);
    append_time(out, time);
    buffer_push(out, '"');
}

void append_window_filter(Buffer *out, const WindowProfile *window) {
    if (window->start == TIME_UNKNOWN) {
        buffer_format(out, "windows[*].type == \"%s\"",
                      window->kind == WINDOW_GLOBAL ? "global" : "custom");
    } else if (window->is_merged || window->end == TIME_UNKNOWN) {
        append_time_test(out, "windows[*].start >=", window->start);
        append_time_test(out, " and windows[*].start <=", window->last_start);
    } else {
        append_time_test(out, "windows[*].start ==", window->start);
        append_time_test(out, " and windows[*].end ==", window->end);
    }
}

void append_timing_filter(Buffer *out, PaneTiming timing) {
    buffer_format(out, "pane.timing == \"%.*s\"", SLICE_ARG(timing_get_name(timing)));
}
