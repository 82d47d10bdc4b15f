#include "report/profile/record.h"

#include "decode/value/record_fields.h"

static Value build_histogram_record(const Distribution *distribution, ValueBuilder *builder) {
    size_t list = builder_get_mark(builder);
    for (const HistogramBin *bin = distribution->bins;
         bin < distribution->bins + distribution->bin_count; bin++) {
        size_t mark = builder_get_mark(builder);
        put_field(builder, "from", value_make_float(bin->low));
        put_field(builder, "below", value_make_float(bin->high));
        put_count(builder, "count", bin->count);
        builder_push(builder, close_map(builder, mark));
    }
    return close_list(builder, list);
}

static Value build_distribution_record(const Distribution *distribution, ValueBuilder *builder) {
    if (distribution->count == 0)
        return value_make_null();
    size_t mark = builder_get_mark(builder);
    put_count(builder, "count", distribution->count);
    put_field(builder, "min", distribution->min);
    put_field(builder, "max", distribution->max);
    put_field(builder, "mean", value_make_float(distribution->mean));
    put_field(builder, "median", value_make_float(distribution->median));
    put_field(builder, "p95", value_make_float(distribution->p95));
    put_field(builder, "histogram", build_histogram_record(distribution, builder));
    put_field(builder, "exact",
              value_make_bool(distribution->sampled_count == distribution->count));
    return close_map(builder, mark);
}

static Value build_top_values_record(const TopValues *top, ValueBuilder *builder) {
    if (top->total == 0)
        return value_make_null();
    size_t record = builder_get_mark(builder);
    put_count(builder, "count", top->total);
    put_count(builder, "distinct", top->distinct);
    put_field(builder, "exact", value_make_bool(top->is_exact));
    size_t list = builder_get_mark(builder);
    for (size_t i = 0; i < MIN_OF(top->count, MAX_LISTED_TOP_VALUES); i++) {
        size_t mark = builder_get_mark(builder);
        put_field(builder, "value", top->items[i].value);
        put_field(builder, "cut", value_make_bool(top->items[i].is_truncated));
        put_count(builder, "count", top->items[i].count);
        builder_push(builder, close_map(builder, mark));
    }
    put_field(builder, "top", close_list(builder, list));
    return close_map(builder, record);
}

static Value build_time_range_record(TimeRange range, ValueBuilder *builder) {
    if (range.first == TIME_UNKNOWN)
        return value_make_null();
    size_t mark = builder_get_mark(builder);
    put_time(builder, "first", range.first);
    put_time(builder, "last", range.last);
    return close_map(builder, mark);
}

Value build_field_types_record(const FieldProfile *field, ValueBuilder *builder) {
    size_t mark = builder_get_mark(builder);
    for (FieldType type = 0; type < TYPE_COUNT; type++)
        if (field->types[type])
            builder_push_field(builder, get_field_type_name(type),
                               value_make_int((int64_t)field->types[type]));
    return close_map(builder, mark);
}

static Value build_field_record(const FieldProfile *field, ValueBuilder *builder) {
    size_t mark = builder_get_mark(builder);
    put_field(builder, "path", value_make_string(field->path));
    put_field(builder, "type",
              value_make_string(get_field_type_name(field_get_dominant_type(field))));
    put_field(builder, "types", build_field_types_record(field, builder));
    put_count(builder, "count", field->count);
    put_count(builder, "nulls", field->types[TYPE_NULL]);
    put_count(builder, "missing", field->missing);
    put_field(builder, "null_rate",
              value_make_float((double)field->types[TYPE_NULL] / (double)field->count));
    put_field(builder, "missing_rate",
              value_make_float((double)field->missing / (double)(field->missing + field->present)));
    put_count(builder, "holding_json", field->json_count);
    put_field(builder, "has_more_fields", value_make_bool(field->has_more_fields));
    put_field(builder, "numbers", build_distribution_record(&field->numbers, builder));
    put_field(builder, "times", build_time_range_record(field->times, builder));
    put_field(builder, "lengths", build_distribution_record(&field->lengths, builder));
    put_field(builder, "values", build_top_values_record(&field->top, builder));
    put_field(builder, "type_inferred", value_make_bool(field_has_inferred_type(field)));
    return close_map(builder, mark);
}

static Value build_panes_record(const size_t *timings, ValueBuilder *builder) {
    size_t mark = builder_get_mark(builder);
    for (PaneTiming timing = TIMING_EARLY; timing <= TIMING_UNKNOWN; timing++)
        builder_push_field(builder, timing_get_name(timing),
                           value_make_int((int64_t)timings[timing]));
    return close_map(builder, mark);
}

static Value build_window_record(const WindowProfile *window, ValueBuilder *builder) {
    static const char *const kinds[] = {"global", "interval", "custom"};
    size_t mark = builder_get_mark(builder);
    put_field(builder, "type", value_make_string(make_slice(kinds[window->kind])));
    put_time(builder, "start", window->start);
    put_time(builder, "end", window->end);
    put_field(builder, "several", value_make_bool(window->is_merged));
    put_count(builder, "samples", window->count);
    put_field(builder, "panes", build_panes_record(window->timings, builder));
    return close_map(builder, mark);
}

Value build_profile_record(const PCollectionProfile *profile, ValueBuilder *builder) {
    size_t mark = builder_get_mark(builder);
    int64_t elements = profile->pcollection->element_count;
    put_text(builder, "job", profile->job);
    put_text(builder, "step", profile->step);
    put_text(builder, "pcollection", profile->pcollection->name);
    put_count(builder, "samples", profile->sample_count);
    put_count(builder, "exceptions", profile->failed_count);
    put_field(builder, "elements", elements < 0 ? value_make_null() : value_make_int(elements));
    put_field(builder, "sampled_at", build_time_range_record(profile->sampled, builder));
    put_field(builder, "event_time", build_time_range_record(profile->event_times, builder));
    put_field(builder, "sizes", build_distribution_record(&profile->sizes, builder));
    size_t list = builder_get_mark(builder);
    for (size_t i = 0; i < profile->field_count; i++)
        builder_push(builder, build_field_record(&profile->fields[i], builder));
    put_field(builder, "fields", close_list(builder, list));
    put_field(builder, "keys", build_top_values_record(&profile->keys, builder));
    put_field(builder, "panes", build_panes_record(profile->timings, builder));
    list = builder_get_mark(builder);
    for (size_t i = 0; i < profile->window_count; i++)
        builder_push(builder, build_window_record(&profile->windows[i], builder));
    put_field(builder, "windows", close_list(builder, list));
    return close_map(builder, mark);
}
