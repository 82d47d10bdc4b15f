#include "decode/value/element.h"

Slice arena_format_time(Arena *arena, Micros time) {
    // Larger than append_time ever needs, so the buffer never grows.
    constexpr size_t CAPACITY = 96;
    Buffer text = {.data = arena_alloc(arena, CAPACITY), .capacity = CAPACITY};
    append_time(&text, time);
    return buffer_view(&text);
}

Value value_make_time(Arena *arena, Micros time) {
    return time == TIME_UNKNOWN ? value_make_null()
                                : value_make_string(arena_format_time(arena, time));
}

Slice sdk_get_name(Sdk sdk) {
    static const char *const names[] = {nullptr, "python", "java", "go"};
    return make_slice(names[sdk]);
}

Slice timing_get_name(PaneTiming timing) {
    static const char *const names[] = {"EARLY", "ON_TIME", "LATE", "UNKNOWN"};
    return make_slice(names[timing]);
}

Slice get_time_limit_name(Micros time) {
    if (time == EVENT_TIME_MIN)
        return S("min");
    if (time == EVENT_TIME_MAX)
        return S("max");
    return time == EVENT_TIME_END_OF_GLOBAL_WINDOW ? S("end_of_global_window") : (Slice){};
}

bool event_time_from_millis(int64_t millis, Micros *time) {
    if (millis < EVENT_TIME_MIN / MICROS_PER_MILLI || millis > EVENT_TIME_MAX / MICROS_PER_MILLI)
        return false;
    *time = millis * MICROS_PER_MILLI;
    // Python's global window ends a millisecond before the other SDKs'.
    if (*time == EVENT_TIME_END_OF_GLOBAL_WINDOW - MICROS_PER_MILLI)
        *time = EVENT_TIME_END_OF_GLOBAL_WINDOW;
    return true;
}
