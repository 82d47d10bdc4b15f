#include "decode/coders/windows.h"

enum {
    PANE_FIRST = 0x01,
    PANE_LAST = 0x02,
    PANE_HAS_METADATA = 0x80,
};

static bool consume_pane(CoderInput *input, Pane *pane) {
    uint64_t byte, indexes[2] = {0, 0};
    if (!read_big_endian(&input->rest, 1, &byte))
        return coder_fail_truncated(input, "a pane");
    size_t count = byte >> 4 & 7;
    if (count > COUNT_OF(indexes))
        return coder_fail(input, "0x%02x is not a valid pane tag", (unsigned)byte);
    for (size_t i = 0; i < count; i++)
        if (!coder_consume_varint(input, &indexes[i]))
            return false;
    *pane = (Pane){.first = byte & PANE_FIRST,
                   .last = byte & PANE_LAST,
                   .timing = (PaneTiming)(byte >> 2 & 3),
                   .index = (int64_t)indexes[0],
                   .on_time_index = (int64_t)indexes[count == 2]};
    if (count < 2 && pane->timing == TIMING_EARLY)
        pane->on_time_index = -1;
    Slice metadata; // drain and tracing data, which the sample record omits
    return !(byte & PANE_HAS_METADATA) || coder_consume_bytes(input, true, &metadata);
}

static bool consume_interval(CoderInput *input, Window *window) {
    uint64_t end, span;
    *window = (Window){.kind = WINDOW_INTERVAL};
    if (!coder_consume_fixed(input, 8, &end) || !coder_consume_varint(input, &span))
        return false;
    const uint64_t epoch = UINT64_C(1) << 63, max_millis = EVENT_TIME_MAX / MICROS_PER_MILLI;
    if (end < epoch - max_millis || end > epoch + max_millis || span > end - (epoch - max_millis))
        return coder_fail(input, "a window is outside Beam's range of times");
    window->end = (int64_t)(end - epoch) * MICROS_PER_MILLI;
    window->start = (int64_t)(end - span - epoch) * MICROS_PER_MILLI;
    return true;
}

// The window's maximum timestamp, then the window in its own coder's encoding.
static bool consume_custom_window(const Coder *coder, CoderInput *input, Window *window) {
    Micros last;
    if (!coder_consume_time(input, &last))
        return false;
    window->end = last < EVENT_TIME_MAX ? last + MICROS_PER_MILLI : last;
    return coder_read(coder->components[0], input, true, &window->custom);
}

static CODER_READER(read_custom_window) {
    Window window;
    if (!consume_custom_window(coder, input, &window))
        return false;
    *value = window.custom;
    return true;
}

const Coder custom_window_coder = STATIC_CODER(CODER_ANY, "custom_window", read_custom_window);

static bool consume_window(const Coder *coder, CoderInput *input, Window *window) {
    if (coder->kind == CODER_INTERVAL_WINDOW)
        return consume_interval(input, window);
    if (coder->kind == CODER_GLOBAL_WINDOW) {
        *window = (Window){.kind = WINDOW_GLOBAL};
        return true;
    }
    *window = (Window){.kind = WINDOW_CUSTOM, .start = TIME_UNKNOWN, .end = TIME_UNKNOWN};
    return coder->read == read_custom_window ? consume_custom_window(coder, input, window)
                                             : coder_read(coder, input, true, &window->custom);
}

static bool consume_windows(const Coder *coder, CoderInput *input, Element *element) {
    uint64_t count;
    if (!coder_consume_fixed(input, 4, &count))
        return false;
    if (count > input->rest.size)
        return coder_fail(input, "%llu windows do not fit in %zu bytes", (unsigned long long)count,
                          input->rest.size);
    if (!builder_count(input->builder, count))
        return false;
    Window *windows = arena_alloc(input->builder->arena, count * sizeof *windows);
    for (size_t i = 0; i < count; i++)
        if (!consume_window(coder, input, &windows[i]))
            return false;
    element->windows = windows;
    element->window_count = count;
    return true;
}

static bool consume_header(const Coder *window, CoderInput *input, Element *element) {
    element->has_header = coder_consume_time(input, &element->time) &&
                          consume_windows(window, input, element) &&
                          consume_pane(input, &element->pane);
    return element->has_header;
}

static bool consume_header_without_coder(CoderInput *input, Element *element) {
    // After the timestamp and window count, an interval starts with 0x7f or 0x80; no valid pane
    // does.
    Slice after_count = slice_skip(input->rest, 12);
    bool is_interval =
        slice_starts_with(after_count, S("\x7f")) || slice_starts_with(after_count, S("\x80"));
    if (!consume_header(is_interval ? &interval_window_coder : &global_window_coder, input,
                        element))
        return false;
    const Pane *pane = &element->pane;
    element->has_header = (is_interval || element->window_count <= 1) &&
                          (!pane->first || pane->index == 0) && pane->index >= 0 &&
                          (pane->first || pane->index > 0 || pane->timing == TIMING_ON_TIME);
    return element->has_header ||
           coder_fail(input, "the header has invalid windows or an invalid pane");
}

bool coder_consume_header(const Coder *coder, CoderInput *input, Element *element) {
    if (!coder || coder->kind != CODER_WINDOWED)
        return consume_header_without_coder(input, element);
    if (!coder->config)
        return consume_header(coder->components[1], input, element);
    *element = *(const Element *)coder->config;
    return true;
}

// Conversion of header fields to values.

static void push_time(ValueBuilder *builder, Slice name, Micros time) {
    builder_push_field(builder, name, value_make_time(builder->arena, time));
}

Value make_window_value(ValueBuilder *builder, const Window *window) {
    static const char *const types[] = {"global", "interval", "custom"};
    size_t mark = builder_get_mark(builder);
    builder_push_field(builder, S("type"), value_make_string(make_slice(types[window->kind])));
    if (window->kind != WINDOW_GLOBAL) {
        push_time(builder, S("start"), window->start);
        push_time(builder, S("end"), window->end);
    }
    if (window->kind == WINDOW_CUSTOM)
        builder_push_field(builder, S("value"), window->custom);
    return builder_close_map(builder, mark, SHAPE_PLAIN);
}

static void push_windows(ValueBuilder *builder, const Element *element) {
    size_t mark = builder_get_mark(builder);
    for (size_t i = 0; i < element->window_count && !builder->limit_error; i++)
        builder_push(builder, make_window_value(builder, &element->windows[i]));
    builder_push_field(builder, S("windows"), builder_close_list(builder, mark, SHAPE_PLAIN));
}

static Value make_pane_value(ValueBuilder *builder, const Pane *pane) {
    size_t mark = builder_get_mark(builder);
    builder_push_field(builder, S("first"), value_make_bool(pane->first));
    builder_push_field(builder, S("last"), value_make_bool(pane->last));
    builder_push_field(builder, S("timing"), value_make_string(timing_get_name(pane->timing)));
    builder_push_field(builder, S("index"), value_make_int(pane->index));
    builder_push_field(builder, S("on_time_index"), value_make_int(pane->on_time_index));
    return builder_close_map(builder, mark, SHAPE_PLAIN);
}

static void push_pane(ValueBuilder *builder, const Pane *pane) {
    builder_push_field(builder, S("pane"), make_pane_value(builder, pane));
}

static CODER_READER(read_pane) {
    Pane pane;
    if (!consume_pane(input, &pane))
        return false;
    *value = make_pane_value(input->builder, &pane);
    return !input->builder->limit_error;
}

const Coder pane_coder = STATIC_CODER(CODER_ANY, "pane", read_pane);

Value make_windowed_value(ValueBuilder *builder, const Element *element) {
    size_t mark = builder_get_mark(builder);
    Slice limit = get_time_limit_name(element->time);
    builder_push_field(builder, S("value"), element->value);
    push_time(builder, S("event_time"), limit.data ? TIME_UNKNOWN : element->time);
    builder_push_field(builder, S("event_time_limit"), value_make_optional(limit));
    push_windows(builder, element);
    push_pane(builder, &element->pane);
    return builder_close_map(builder, mark, SHAPE_PLAIN);
}

static CODER_READER(read_window) {
    Window window;
    if (!consume_window(coder, input, &window))
        return false;
    *value = make_window_value(input->builder, &window);
    return !input->builder->limit_error;
}

const Coder global_window_coder = STATIC_CODER(CODER_GLOBAL_WINDOW, "global", read_window);
const Coder interval_window_coder = STATIC_CODER(CODER_INTERVAL_WINDOW, "interval", read_window);

static CODER_READER(read_windowed) {
    Element element;
    if (!coder_consume_header(coder, input, &element) ||
        !coder_read(coder->components[0], input, nested, &element.value))
        return false;
    *value = make_windowed_value(input->builder, &element);
    return !input->builder->limit_error;
}

static const Coder windowed_coder = STATIC_CODER(CODER_WINDOWED, "windowed", read_windowed);

const Coder *coder_new_windowed(Arena *arena, const Coder *value, const Coder *window) {
    return value->kind == CODER_WINDOWED ? value
                                         : BIND_CODER(arena, &windowed_coder, value, window);
}

const Coder *coder_new_param_windowed(const CoderRequest *request) {
    CLEANUP(builder_free) ValueBuilder builder = {.arena = request->arena};
    Element *shared = ARENA_NEW(request->arena, Element);
    bool read =
        consume_header(request->components[1],
                       &(CoderInput){.rest = request->payload, .builder = &builder}, shared);
    Coder *coder = coder_bind(request->arena, &windowed_coder, request->components, 2);
    coder->config = shared;
    return read ? coder : nullptr;
}

static bool push_firing(CoderInput *input) {
    Micros fire, hold;
    Pane pane;
    if (!coder_consume_time(input, &fire) || !coder_consume_time(input, &hold) ||
        !consume_pane(input, &pane))
        return false;
    push_time(input->builder, S("fire_time"), fire);
    push_time(input->builder, S("hold_time"), hold);
    push_pane(input->builder, &pane);
    return true;
}

static CODER_READER(read_timer) {
    Value key;
    Slice tag;
    Element timer;
    bool cleared;
    if (!coder_read(coder->components[0], input, true, &key) ||
        !coder_consume_bytes(input, true, &tag) ||
        !consume_windows(coder->components[1], input, &timer) ||
        !coder_consume_flag(input, &cleared))
        return false;
    ValueBuilder *builder = input->builder;
    size_t mark = builder_get_mark(builder);
    builder_push_field(builder, S("key"), key);
    builder_push_field(builder, S("tag"), value_make_string(tag));
    push_windows(builder, &timer);
    builder_push_field(builder, S("cleared"), value_make_bool(cleared));
    if (!cleared && !push_firing(input))
        return false;
    *value = builder_close_object(builder, mark, S("Timer"));
    return !builder->limit_error;
}

const Coder timer_coder = STATIC_CODER(CODER_ANY, "timer", read_timer);
