// Builds the records that dfpeek writes itself, such as a report as JSON.
#pragma once

#include "decode/value/value.h"

// Resets the builder's value count, whose limit applies to one element and not to a whole report.
static inline void put_field(ValueBuilder *builder, const char *name, Value value) {
    builder->pushed = builder->stack.count;
    builder_push_field(builder, make_slice(name), value);
}

// An absent `text` is null.
static inline void put_text(ValueBuilder *builder, const char *name, Slice text) {
    put_field(builder, name, value_make_optional(text));
}

static inline void put_count(ValueBuilder *builder, const char *name, size_t count) {
    put_field(builder, name, value_make_int((int64_t)count));
}

static inline void put_time(ValueBuilder *builder, const char *name, Micros time) {
    put_field(builder, name, value_make_time(builder->arena, time));
}

static inline Value close_map(ValueBuilder *builder, size_t mark) {
    return builder_close_map(builder, mark, SHAPE_PLAIN);
}

static inline Value close_list(ValueBuilder *builder, size_t mark) {
    return builder_close_list(builder, mark, SHAPE_PLAIN);
}
