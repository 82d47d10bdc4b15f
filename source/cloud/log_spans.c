#include "source/cloud/log_spans.h"

constexpr size_t MAX_SPAN_COUNT = 64;

void log_spans_add(LogSpanSet *set, unsigned query_kind, UnreadLogSpan span) {
    bool is_full = set->spans.count >= MAX_SPAN_COUNT;
    Slice text = span.excluded_text;
    span.excluded_text = (Slice){};
    if (text.size && !is_full) {
        size_t index = map_add(&set->excluded_texts, text, nullptr);
        span.excluded_text = set->excluded_texts.entries.items[index].key;
    }
    for (size_t i = 0; is_full && i < set->spans.count; i++) {
        UnreadLogSpan *known = &set->spans.items[i].span;
        if (set->spans.items[i].query_kind == query_kind && known->reason == span.reason &&
            !known->excluded_text.size) {
            known->start = MIN_OF(known->start, span.start);
            known->end = span.end == TIME_UNKNOWN ? span.end : MAX_OF(known->end, span.end);
            return;
        }
    }
    VEC_PUSH(set->spans, (QuerySpan){query_kind, span});
}

void log_spans_remove_retried(LogSpanSet *set, unsigned query_kind, Micros start) {
    size_t kept = 0;
    for (size_t i = 0; i < set->spans.count; i++) {
        QuerySpan known = set->spans.items[i];
        if (known.query_kind != query_kind || known.span.reason == UNREAD_OVER_BUDGET ||
            known.span.start < start)
            set->spans.items[kept++] = known;
    }
    set->spans.count = kept;
}

void log_spans_write_json(Buffer *out, const LogSpanSet *set) {
    buffer_push(out, '[');
    for (size_t i = 0; i < set->spans.count; i++) {
        buffer_append(out, i ? S(",") : S(""));
        unread_span_write_json(out, &set->spans.items[i].span);
    }
    buffer_push(out, ']');
}

void log_spans_free(LogSpanSet *set) {
    VEC_FREE(set->spans);
    map_free(&set->excluded_texts);
}
