#include "store/redact/sample.h"

#include "decode/repr/printed.h"
#include "decode/value/json.h"

// A custom window's text is user data.
static void redact_windows(const Redaction *redaction, Element *element, ValueBuilder *builder,
                           RedactedValues *found) {
    Window *copy = nullptr;
    for (size_t i = 0; i < element->window_count; i++) {
        if (element->windows[i].kind != WINDOW_CUSTOM)
            continue;
        size_t bytes = element->window_count * sizeof *copy;
        if (!copy)
            copy = memcpy(arena_alloc(builder->arena, bytes), element->windows, bytes);
        copy[i].custom = redact_value(redaction, &element->windows[i].custom, builder, found);
    }
    element->windows = copy ? copy : element->windows;
}

// Returns `printed` with `value_make_text` replaced by the JSON of `parse_value`.
static Slice format_redacted_text(const Value *value, Slice printed, Slice value_text,
                                  Arena *arena) {
    CLEANUP(buffer_free) Buffer text = {};
    buffer_append(&text, slice_from_range(printed.data, value_text.data));
    json_write(&text, value);
    buffer_append(&text, slice_from_range(slice_get_end(value_text), slice_get_end(printed)));
    return arena_copy(arena, buffer_view(&text));
}

void redact_element(const Redaction *redaction, Element *element, bool is_decoded,
                    ValueBuilder *builder, RedactedValues *found) {
    Value *original = ARENA_NEW(builder->arena, Value);
    *original = is_decoded ? element->value : value_make_text(S(WITHHELD));
    element->value = redact_value(redaction, original, builder, found);
    redact_windows(redaction, element, builder, found);
}

Slice redact_printed_text(const Redaction *redaction, const Element *element, Slice printed,
                          const RedactedValues *found, Arena *arena) {
    if (!printed.data)
        return printed;
    bool has_custom_window = false;
    for (size_t i = 0; i < element->window_count; i++)
        has_custom_window |= element->windows[i].kind == WINDOW_CUSTOM;
    Slice value_text;
    if (has_custom_window ||
        !printed_parse_header(printed_strip_prefix(printed), arena, &(Element){}, &value_text))
        value_text = printed;
    // Decoding drops some printed text, so search the text too.
    bool is_clean =
        !found->hidden.count && !found->withheld && !redaction_is_mentioned(redaction, value_text);
    return is_clean ? printed : format_redacted_text(&element->value, printed, value_text, arena);
}

// In a text that is not a regular trace, the parsed type may be data.
static Slice redact_type(const Redaction *redaction, Slice type, Slice redacted_trace,
                         Arena *arena) {
    return slice_contains(redacted_trace, type)
               ? type
               : redact_error_text(redaction, type, S(""), nullptr, arena);
}

void redact_exception(const Redaction *redaction, SampleException *exception,
                      const ElementContext *element, Arena *arena) {
    Slice trace = exception->trace;
    // A message from the logs was redacted without the element, so prefer the sample's own.
    if (exception->logged && slice_contains(exception->message, S(REDACTED))) {
        const Exception *root = trace_parse(trace, nullptr, arena).chain;
        if (slice_equal(root->type, exception->type))
            exception->message = slice_trim(get_first_line(root->message));
    }
    exception->message = redact_error_text(redaction, exception->message, trace, element, arena);
    exception->trace = redact_error_text(redaction, trace, trace, element, arena);
    exception->type = redact_type(redaction, exception->type, exception->trace, arena);
}

static void redact_chain_entry(const Redaction *redaction, Exception *exception, Slice trace,
                               Slice redacted_trace, Arena *arena) {
    exception->type = redact_type(redaction, exception->type, redacted_trace, arena);
    exception->message = redact_error_text(redaction, exception->message, trace, nullptr, arena);
}

void redact_log_entry(const Redaction *redaction, LogEntry *logged, Arena *arena) {
    JobMessage *message = &logged->message;
    // Dataflow's progress messages never quote an element.
    if (!message->log.data && message->importance < IMPORTANCE_WARNING && !message->is_exception &&
        !redaction_is_mentioned(redaction, message->text))
        return;
    Slice prefix = slice_limit(message->text, logged->trace_offset);
    Slice text = slice_skip(message->text, logged->trace_offset);
    Slice redacted = redact_error_text(redaction, text, text, nullptr, arena);
    prefix = redact_error_text(redaction, prefix, prefix, nullptr, arena);
    message->text = arena_format(arena, "%.*s%.*s", SLICE_ARG(prefix), SLICE_ARG(redacted));
    logged->trace_offset = MIN_OF(prefix.size, message->text.size);
    Trace *trace = logged->trace;
    // Only the root cause gets the full trace as context, which keeps the time linear.
    for (size_t i = 0; i < trace->chain_count; i++)
        redact_chain_entry(redaction, &trace->chain[i], i == 0 ? text : S(""),
                           i == 0 ? redacted : S(""), arena);
    for (size_t i = 0; i < trace->related_count; i++)
        redact_chain_entry(redaction, &trace->related[i].exception, S(""), S(""), arena);
    trace->reason = redact_error_text(redaction, trace->reason, text, nullptr, arena);
}

// The meaning of these fields is unknown, so their names are kept and all values are withheld.
Slice redact_unmapped_fields(const Redaction *redaction, Slice json, ValueBuilder *builder) {
    Value fields;
    if (!redaction || !json.data)
        return json;
    if (!json_parse(json, JSON_TAGGED, builder, &fields, nullptr) || !value_has_pairs(&fields))
        return S("\"" WITHHELD "\"");
    size_t mark = builder_get_mark(builder);
    for (size_t i = 0; i < fields.count; i++) {
        builder_push(builder, *value_get_key(&fields, i));
        builder_push(builder, value_make_string(S(WITHHELD)));
    }
    fields = builder_close_map(builder, mark, SHAPE_PLAIN);
    return format_redacted_text(&fields, json, json, builder->arena);
}
