#include "store/record.h"

#include "base/hash.h"
#include "base/number.h"
#include "decode/value/json.h"

#define PUT(out, literal) buffer_append(out, S(literal))

static inline void write_text(Buffer *out, Slice text) {
    if (text.data)
        json_write_string(out, text);
    else
        PUT(out, "null");
}

static void write_time(Buffer *out, Micros time) {
    if (time == TIME_UNKNOWN) {
        PUT(out, "null");
        return;
    }
    buffer_push(out, '"');
    append_time(out, time);
    buffer_push(out, '"');
}

static void write_hash(Buffer *out, uint64_t hash) {
    char *output = buffer_reserve(out, HASH_DIGITS + 2);
    output[0] = output[HASH_DIGITS + 1] = '"';
    format_hash(hash, output + 1);
    out->size += HASH_DIGITS + 2;
}

static inline void write_boolean(Buffer *out, bool flag) {
    if (flag)
        PUT(out, "true");
    else
        PUT(out, "false");
}

static void write_window(Buffer *out, const Window *window) {
    if (window->kind == WINDOW_GLOBAL) {
        PUT(out, "{\"type\":\"global\"}");
        return;
    }
    if (window->kind == WINDOW_INTERVAL)
        PUT(out, "{\"type\":\"interval\",\"start\":");
    else
        PUT(out, "{\"type\":\"custom\",\"start\":");
    write_time(out, window->start);
    PUT(out, ",\"end\":");
    write_time(out, window->end);
    if (window->kind == WINDOW_CUSTOM) {
        PUT(out, ",\"value\":");
        json_write(out, &window->custom);
    }
    buffer_push(out, '}');
}

void record_write_windows(Buffer *out, const Element *element) {
    if (!element->has_header) {
        PUT(out, "null");
        return;
    }
    buffer_push(out, '[');
    for (size_t i = 0; i < element->window_count; i++) {
        if (i > 0)
            buffer_push(out, ',');
        write_window(out, &element->windows[i]);
    }
    buffer_push(out, ']');
}

void record_write_pane(Buffer *out, const Element *element) {
    if (!element->has_header) {
        PUT(out, "null");
        return;
    }
    PUT(out, "{\"first\":");
    write_boolean(out, element->pane.first);
    PUT(out, ",\"last\":");
    write_boolean(out, element->pane.last);
    PUT(out, ",\"timing\":\"");
    buffer_append(out, timing_get_name(element->pane.timing));
    PUT(out, "\",\"index\":");
    append_int64(out, element->pane.index);
    PUT(out, ",\"on_time_index\":");
    append_int64(out, element->pane.on_time_index);
    buffer_push(out, '}');
}

static void write_frame(Buffer *out, const SampleException *exception) {
    if (!exception->file.data) {
        PUT(out, "null");
        return;
    }
    PUT(out, "{\"file\":");
    write_text(out, exception->file);
    PUT(out, ",\"line\":");
    if (exception->line)
        append_int64(out, exception->line);
    else
        PUT(out, "null");
    PUT(out, ",\"function\":");
    write_text(out, exception->function);
    buffer_push(out, '}');
}

static void write_exception(Buffer *out, const SampleException *exception) {
    if (!exception) {
        PUT(out, "null");
        return;
    }
    PUT(out, "{\"step\":");
    write_text(out, exception->step);
    PUT(out, ",\"type\":");
    write_text(out, exception->type);
    PUT(out, ",\"message\":");
    write_text(out, exception->message);
    PUT(out, ",\"frame\":");
    write_frame(out, exception);
    PUT(out, ",\"group\":");
    write_hash(out, exception->group);
    PUT(out, ",\"instruction_id\":");
    write_text(out, exception->instruction);
    PUT(out, ",\"trace\":");
    write_text(out, exception->trace);
    buffer_push(out, '}');
}

static void write_stored_text(Buffer *out, Sample *sample) {
    Slice stored = sample_get_stored(sample);
    Value text = sample_is_printed(sample) ? value_make_string(stored) : value_make_bytes(stored);
    if (stored.data)
        json_write(out, &text);
    else
        PUT(out, "null");
}

static void record_write_event_time(Buffer *out, const Element *element) {
    write_time(out, get_time_limit_name(element->time).data ? TIME_UNKNOWN : element->time);
}

// Inlined, so that record_write compiles to straight-line code.
[[gnu::always_inline]] static inline void write_field(Buffer *out, Sample *sample,
                                                      RecordField field) {
    switch (field) {
    case RECORD_ID:
        write_hash(out, sample_get_id(sample));
        break;
    case RECORD_JOB:
        write_text(out, sample_get_job(sample));
        break;
    case RECORD_SDK:
        write_text(out, sdk_get_name(sample_get_sdk(sample)));
        break;
    case RECORD_STEP:
        write_text(out, sample_get_step(sample));
        break;
    case RECORD_PCOLLECTION:
        write_text(out, sample->pcollection->name);
        break;
    case RECORD_SAMPLED_AT:
        write_time(out, sample->sampled_at);
        break;
    case RECORD_VALUE:
        json_write(out, &sample_get_element(sample)->value);
        break;
    case RECORD_EVENT_TIME:
        record_write_event_time(out, sample_get_element(sample));
        break;
    case RECORD_EVENT_TIME_LIMIT:
        write_text(out, get_time_limit_name(sample_get_element(sample)->time));
        break;
    case RECORD_WINDOWS:
        record_write_windows(out, sample_get_element(sample));
        break;
    case RECORD_PANE:
        record_write_pane(out, sample_get_element(sample));
        break;
    case RECORD_EXCEPTION:
        write_exception(out, sample_get_exception(sample));
        break;
    case RECORD_SOURCE:
        write_text(out, sample_get_source(sample));
        break;
    case RECORD_STEP_INFERRED:
        write_boolean(out, sample_step_is_inferred(sample));
        break;
    case RECORD_VALUE_INFERRED:
        write_boolean(out, sample_get_element(sample)->value_inferred);
        break;
    case RECORD_TEXT:
        write_stored_text(out, sample);
        break;
    case RECORD_FIELD_COUNT:
        break;
    }
}

// Each key with its JSON punctuation.
#define KEY(name) {",\"" name "\":", sizeof(name) + 3}
static const Slice keys[RECORD_FIELD_COUNT] = {
    KEY("id"),      KEY("job"),           KEY("sdk"),
    KEY("step"),    KEY("pcollection"),   KEY("sampled_at"),
    KEY("value"),   KEY("event_time"),    KEY("event_time_limit"),
    KEY("windows"), KEY("pane"),          KEY("exception"),
    KEY("source"),  KEY("step_inferred"), KEY("value_inferred"),
    KEY("text"),
};

Slice record_get_field_name(RecordField field) {
    return (Slice){keys[field].data + 2, keys[field].size - 4};
}

RecordField record_find_field(Slice name) {
    RecordField field = RECORD_ID;
    while (field < RECORD_FIELD_COUNT && !slice_equal(name, record_get_field_name(field)))
        field++;
    return field;
}

void record_write_field(Buffer *out, Sample *sample, RecordField field) {
    write_field(out, sample, field);
}

void record_write(Buffer *out, Sample *sample, bool with_text) {
    size_t start = out->size;
#pragma GCC unroll 16
    for (unsigned field = 0; field < RECORD_FIELD_COUNT; field++) {
        if (field != RECORD_TEXT || with_text) {
            buffer_append(out, keys[field]);
            write_field(out, sample, field);
        }
    }
    out->data[start] = '{';
    buffer_push(out, '}');
}

// Fields other than `value` are small, so they are parsed from their JSON, which defines them once.
Value record_get_field(Sample *sample, RecordField field) {
    if (field == RECORD_VALUE)
        return sample_get_element(sample)->value;
    CLEANUP(buffer_free) Buffer json = {};
    record_write_field(&json, sample, field);
    Value value = value_make_null();
    json_parse(arena_copy(&sample->arena, buffer_view(&json)), JSON_TAGGED, &sample->builder,
               &value, nullptr);
    return value;
}

Value record_to_value(Sample *sample, bool with_text) {
    size_t count = with_text ? RECORD_FIELD_COUNT : RECORD_TEXT;
    Value *pairs = arena_alloc(&sample->arena, 2 * count * sizeof *pairs);
    for (size_t field = 0; field < count; field++) {
        pairs[2 * field] = value_make_string(record_get_field_name(field));
        pairs[2 * field + 1] = record_get_field(sample, field);
    }
    return (Value){.kind = VALUE_MAP, .count = (uint32_t)count, .items = pairs};
}
