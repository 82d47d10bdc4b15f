#include "report/diff/change.h"

#include "base/hash.h"
#include "base/number.h"
#include "decode/value/compare.h"
#include "decode/value/record_fields.h"
#include "report/diagnosis/comparison.h"
#include "report/health/flow.h"
#include "report/profile/format.h"
#include "report/profile/record.h"

#include <math.h>

constexpr size_t MAX_LISTED_SHIFTS = 3;

typedef struct {
    ValueBuilder *builder;
    Buffer text, filter;
    Value values[2]; // by DiffSide; null by default
} ChangeWriter;

static const char *const side_names[] = {"old", "new"};

static void append_exception(Buffer *out, const ExceptionGroup *group) {
    buffer_format(out, "%.*s%s%.*s (", SLICE_ARG(group->type),
                  group->type.size && group->message.size ? ": " : "", SLICE_ARG(group->message));
    append_count(out, (int64_t)group->count);
    buffer_append(out, group->count == 1 ? S(" failure)") : S(" failures)"));
}

// Returns the group id in hexadecimal.
static Slice write_group_filter(ChangeWriter *writer, const ExceptionGroup *group) {
    char *id = arena_alloc(writer->builder->arena, HASH_DIGITS);
    format_hash(group->id, id);
    if (group->input_count)
        buffer_format(&writer->filter, "exception.group == \"%.*s\"", HASH_DIGITS, id);
    return (Slice){id, HASH_DIGITS};
}

static void describe_exception(ChangeWriter *writer, const Change *change) {
    const ExceptionGroup *group = change->group;
    ValueBuilder *builder = writer->builder;
    append_exception(&writer->text, group);
    size_t mark = builder_get_mark(builder);
    put_field(builder, "group", value_make_string(write_group_filter(writer, group)));
    put_text(builder, "type", group->type);
    put_text(builder, "message", group->message);
    put_count(builder, "count", group->count);
    writer->values[change->side] = close_map(builder, mark);
}

static void describe_difference(ChangeWriter *writer, const Change *change) {
    Slice type = change->group->type.size ? change->group->type : S("exception");
    buffer_format(&writer->text, "where the new %.*s is raised: ", SLICE_ARG(type));
    append_difference(&writer->text, change->difference);
    write_group_filter(writer, change->group);
}

static void describe_setting(ChangeWriter *writer, const Change *change) {
    Slice texts[2];
    for (size_t side = 0; side < 2; side++) {
        texts[side] = change->settings[side].data ? change->settings[side] : S("not set");
        writer->values[side] = value_make_optional(change->settings[side]);
    }
    buffer_format(&writer->text, "%.*s, was %.*s", SLICE_ARG(texts[DIFF_NEW]),
                  SLICE_ARG(texts[DIFF_OLD]));
}

static void describe_step(ChangeWriter *writer, const Change *change) {
    buffer_format(&writer->text, "only in the %s run", side_names[change->side]);
    writer->values[change->side] = value_make_string(change->step);
}

static void append_proportion(Buffer *out, size_t count, size_t total) {
    append_percentage(out, count, total);
    buffer_append(out, S(" of "));
    append_count(out, (int64_t)total);
}

// " in 36% of 125, was 0% of 105"
static void append_proportions(Buffer *out, const Proportion proportions[2]) {
    buffer_append(out, S(" in "));
    append_proportion(out, proportions[DIFF_NEW].count, proportions[DIFF_NEW].total);
    buffer_append(out, S(", was "));
    append_proportion(out, proportions[DIFF_OLD].count, proportions[DIFF_OLD].total);
}

static void describe_field(ChangeWriter *writer, const Change *change) {
    bool is_added = change->side == DIFF_NEW;
    const FieldProfile *field = change->fields[change->side];
    Proportion missing = change->proportions[change->side];
    append_field_types(&writer->text, field);
    buffer_append(&writer->text, is_added ? S(", in ") : S(", was in "));
    append_proportion(&writer->text, missing.total - missing.count, missing.total);
    buffer_append(&writer->text, is_added ? S("; was in none of ") : S("; now in none of "));
    append_count(&writer->text, (int64_t)change->proportions[!change->side].total);
    buffer_format(&writer->filter, "exists(%.*s)", SLICE_ARG(change->path));
    writer->values[change->side] = build_field_types_record(field, writer->builder);
}

static void describe_type(ChangeWriter *writer, const Change *change) {
    append_field_types(&writer->text, change->fields[DIFF_NEW]);
    buffer_append(&writer->text, S("; was "));
    append_field_types(&writer->text, change->fields[DIFF_OLD]);
    append_type_filter(&writer->filter, change->path, change->type);
    for (size_t side = 0; side < 2; side++)
        writer->values[side] = build_field_types_record(change->fields[side], writer->builder);
}

static void describe_rate(ChangeWriter *writer, const Change *change) {
    if (change->kind == CHANGE_NULL_RATE) {
        buffer_append(&writer->text, S("null"));
        append_type_filter(&writer->filter, change->path, TYPE_NULL);
    } else if (change->counts_empty_lists) {
        buffer_append(&writer->text, S("an empty list"));
        buffer_format(&writer->filter, "len(%.*s) == 0", SLICE_ARG(change->path));
    } else {
        buffer_append(&writer->text, S("missing"));
        append_missing_filter(&writer->filter, change->path);
    }
    append_proportions(&writer->text, change->proportions);
    for (size_t side = 0; side < 2; side++)
        writer->values[side] = value_make_float(proportion_get_rate(change->proportions[side]));
}

static void append_distribution(Buffer *out, const FieldProfile *field) {
    append_field_range(out, field);
    buffer_append(out, S(", median "));
    append_rounded_number(out, field->numbers.median);
}

static Value build_range_record(const Distribution *distribution, ValueBuilder *builder) {
    size_t mark = builder_get_mark(builder);
    put_field(builder, "min", distribution->min);
    put_field(builder, "median", value_make_float(distribution->median));
    put_field(builder, "max", distribution->max);
    return close_map(builder, mark);
}

// Selects the new run's samples outside the old range or, if there are none, beyond the old median.
static void append_shift_filter(Buffer *out, Slice path, const Distribution *before,
                                const Distribution *after) {
    bool above = compare_values(&after->max, &before->max) == IS_GREATER;
    bool below = compare_values(&after->min, &before->min) == IS_LESS;
    if (above) {
        buffer_format(out, "%.*s > ", SLICE_ARG(path));
        append_plain_value(out, &before->max);
    }
    if (below) {
        buffer_format(out, "%s%.*s < ", above ? " or " : "", SLICE_ARG(path));
        append_plain_value(out, &before->min);
    }
    if (!above && !below) {
        buffer_format(out, "%.*s %c ", SLICE_ARG(path), after->mean > before->mean ? '>' : '<');
        append_rounded_number(out, before->median);
    }
}

static void describe_range(ChangeWriter *writer, const Change *change) {
    const FieldProfile *const *fields = change->fields;
    append_distribution(&writer->text, fields[DIFF_NEW]);
    buffer_append(&writer->text, S("; was "));
    append_distribution(&writer->text, fields[DIFF_OLD]);
    append_shift_filter(&writer->filter, change->path, &fields[DIFF_OLD]->numbers,
                        &fields[DIFF_NEW]->numbers);
    for (size_t side = 0; side < 2; side++)
        writer->values[side] = build_range_record(&fields[side]->numbers, writer->builder);
}

static Value build_shifts_record(const ValueShift *shifts, size_t count, size_t side,
                                 ValueBuilder *builder) {
    size_t list = builder_get_mark(builder);
    for (size_t i = 0; i < count; i++) {
        size_t mark = builder_get_mark(builder);
        put_field(builder, "value", shifts[i].value->value);
        put_field(builder, "share",
                  value_make_float(proportion_get_rate(shifts[i].proportions[side])));
        builder_push(builder, close_map(builder, mark));
    }
    return close_list(builder, list);
}

static void describe_top_values(ChangeWriter *writer, const Change *change) {
    for (size_t i = 0; i < MIN_OF(change->shift_count, MAX_LISTED_SHIFTS); i++) {
        buffer_append(&writer->text, i ? S("; ") : S(""));
        append_top_value(&writer->text, change->shifts[i].value);
        append_proportions(&writer->text, change->shifts[i].proportions);
    }
    append_value_filter(&writer->filter, change->path, change->shifts->value);
    for (size_t side = 0; side < 2; side++)
        writer->values[side] =
            build_shifts_record(change->shifts, change->shift_count, side, writer->builder);
}

// "1,000 of 1,000,000 in (0.1%)"
static void append_measure(Buffer *out, const Change *change, Measure measure) {
    if (change->kind == CHANGE_DURATION)
        append_duration(out, (Micros)fmin(measure.value, 1e12) * MICROS_PER_SECOND);
    else
        append_metric_value(out, measure.value);
    if (measure.input <= 0)
        return;
    buffer_append(out, change->kind == CHANGE_ELEMENT_COUNT ? S(" of ") : S(" for "));
    append_metric_value(out, measure.input);
    if (change->kind != CHANGE_ELEMENT_COUNT) {
        buffer_append(out, S(" elements"));
        return;
    }
    buffer_append(out, S(" ("));
    append_share(out, measure.value / measure.input);
    buffer_push(out, ')');
}

static void describe_measure(ChangeWriter *writer, const Change *change) {
    buffer_append(&writer->text, change->is_mean ? S("mean ") : S(""));
    append_measure(&writer->text, change, change->measures[DIFF_NEW]);
    buffer_append(&writer->text, S(", was "));
    append_measure(&writer->text, change, change->measures[DIFF_OLD]);
    for (size_t side = 0; side < 2; side++)
        writer->values[side] = make_metric_value(change->measures[side].value);
}

static const struct {
    const char *name, *title; // `name` is the record's `kind`
    void (*describe)(ChangeWriter *writer, const Change *change);
} kinds[CHANGE_KIND_COUNT] = {
    [CHANGE_EXCEPTION_NEW] = {"exception_new", "New exceptions", describe_exception},
    [CHANGE_EXCEPTION_GONE] = {"exception_gone", "Exceptions that are gone", describe_exception},
    [CHANGE_SDK] = {"sdk", "SDK", describe_setting},
    [CHANGE_OPTION] = {"option", "Options", describe_setting},
    [CHANGE_STEP_ADDED] = {"step_added", "Steps added", describe_step},
    [CHANGE_STEP_REMOVED] = {"step_removed", "Steps removed", describe_step},
    [CHANGE_ELEMENT_COUNT] = {"element_count", "Element counts", describe_measure},
    [CHANGE_COUNTER] = {"counter", "Counters", describe_measure},
    [CHANGE_DURATION] = {"duration", "Durations", describe_measure},
    [CHANGE_FIELD_ADDED] = {"field_added", "Fields added", describe_field},
    [CHANGE_FIELD_REMOVED] = {"field_removed", "Fields removed", describe_field},
    [CHANGE_TYPE] = {"type", "Types", describe_type},
    [CHANGE_NULL_RATE] = {"null_rate", "Null rates", describe_rate},
    [CHANGE_MISSING_RATE] = {"missing_rate", "Missing rates", describe_rate},
    [CHANGE_RANGE] = {"range", "Ranges", describe_range},
    [CHANGE_TOP_VALUE] = {"top_value", "Top values", describe_top_values},
};

static Slice move_to_arena(Arena *arena, Buffer *buffer) {
    Slice copy = buffer->size ? arena_copy(arena, buffer_view(buffer)) : (Slice){};
    buffer_free(buffer);
    return copy;
}

ChangeDescription change_describe(const Change *change, ValueBuilder *builder) {
    ChangeWriter writer = {.builder = builder};
    (change->difference ? describe_difference : kinds[change->kind].describe)(&writer, change);
    return (ChangeDescription){make_slice(kinds[change->kind].title),
                               move_to_arena(builder->arena, &writer.text),
                               move_to_arena(builder->arena, &writer.filter),
                               writer.values[DIFF_OLD], writer.values[DIFF_NEW]};
}

Value change_build_record(const Change *change, ValueBuilder *builder) {
    ChangeDescription description = change_describe(change, builder);
    size_t mark = builder_get_mark(builder);
    put_field(builder, "kind", value_make_string(make_slice(kinds[change->kind].name)));
    put_text(builder, "step", change->step);
    put_text(builder, "pcollection", change->pcollection);
    put_text(builder, "path", change->path);
    put_text(builder, "text", description.text);
    put_field(builder, "old", description.before);
    put_field(builder, "new", description.after);
    put_field(builder, "p_value",
              isnan(change->p_value) ? value_make_null() : value_make_float(change->p_value));
    put_text(builder, "where", description.filter);
    return close_map(builder, mark);
}

static void append_note(Buffer *out, const DiffNote *note) {
    const char *side = side_names[note->side];
    switch (note->kind) {
    case DIFF_NOTE_NO_OPTIONS:
    case DIFF_NOTE_NO_STEPS:
    case DIFF_NOTE_NO_COUNTS:
        buffer_format(out, "The %s run does not give its %s, so they were not compared", side,
                      note->kind == DIFF_NOTE_NO_OPTIONS ? "options"
                      : note->kind == DIFF_NOTE_NO_STEPS ? "steps"
                                                         : "element counts");
        break;
    case DIFF_NOTE_NO_SAMPLES:
        buffer_append(out, S("Neither run has healthy samples, so their data was not compared"));
        break;
    case DIFF_NOTE_ONE_SIDED_SAMPLES:
        buffer_format(out, "Not compared, as only the %s run has healthy samples: ", side);
        break;
    case DIFF_NOTE_FEW_SAMPLES:
        buffer_append(out, S("Too few samples for any but the plainest change to show: "));
        break;
    case DIFF_NOTE_UNKNOWN_TYPE:
        buffer_append(out, S("The text reads as another type than before, but strings are printed "
                             "without quotes, so whether the type changed is unknown: "));
        break;
    case DIFF_NOTE_RARE_EXCEPTION:
        buffer_format(out, "Both are parts of one job. Only the %s one has ", side);
        append_exception(out, note->group);
        buffer_append(out, S(", which chance would explain"));
        break;
    case DIFF_NOTE_UNREAD_EXCEPTION:
        buffer_format(out, "The %s run has ", side);
        append_exception(out, note->group);
        buffer_format(out,
                      ". Whether the %s run has it is unknown: not all its sample files were read",
                      side_names[!note->side]);
    }
}

bool diff_format_next_note(Buffer *out, const DiffResult *result, size_t *index) {
    if (*index == result->notes.count)
        return false;
    const DiffNote *first = &result->notes.items[(*index)++];
    out->size = 0;
    append_note(out, first);
    for (const DiffNote *note = first; note->pcollection; note++, ++*index) {
        Slice name = note->pcollection->name;
        buffer_append(out, note > first ? S(", ") : S(""));
        if (note->path.data)
            buffer_format(out, "%.*s of ", SLICE_ARG(note->path));
        buffer_append(out, name.data ? name : S("(unnamed)"));
        if (*index == result->notes.count || note[1].kind != first->kind ||
            note[1].side != first->side)
            break;
    }
    buffer_push(out, '.');
    return true;
}
