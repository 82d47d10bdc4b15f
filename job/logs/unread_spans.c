#include "job/logs/unread_spans.h"

#include "decode/value/json.h"
#include "job/logs/log_entry.h"

static const char *const reason_names[] = {
    [UNREAD_OVER_BUDGET] = "over-budget", [UNREAD_TIMED_OUT] = "timed-out",
    [UNREAD_FAILED] = "failed",           [UNREAD_EVICTED] = "evicted",
    [UNREAD_OVER_LIMIT] = "over-limit",
};

static void write_time_field(Buffer *out, const char *key, Micros time) {
    if (time == TIME_UNKNOWN)
        return;
    buffer_format(out, ",\"%s\":\"", key);
    append_time(out, time);
    buffer_push(out, '"');
}

static void write_text_field(Buffer *out, const char *key, Slice text) {
    if (!text.size)
        return;
    buffer_format(out, ",\"%s\":", key);
    json_write_string(out, text);
}

void unread_span_write_json(Buffer *out, const UnreadLogSpan *span) {
    buffer_format(out, "{\"reason\":\"%s\"", reason_names[span->reason]);
    write_time_field(out, "start", span->start);
    write_time_field(out, "end", span->end);
    write_text_field(out, "log", span->log);
    write_text_field(out, "excludedText", span->excluded_text);
    buffer_push(out, '}');
}

UnreadLogSpan unread_span_from_json(const Value *json, Arena *arena) {
    UnreadLogSpan span = {
        .start = get_time_field(json, S("start")),
        .end = get_time_field(json, S("end")),
        .reason = UNREAD_FAILED,
        .log = arena_copy(arena, get_text_field(json, S("log"))),
        .excluded_text = arena_copy(arena, get_text_field(json, S("excludedText"))),
    };
    for (UnreadReason reason = 0; reason < COUNT_OF(reason_names); reason++)
        if (slice_equal(get_text_field(json, S("reason")), make_slice(reason_names[reason])))
            span.reason = reason;
    return span;
}
