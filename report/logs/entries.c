#include "report/logs/entries.h"

#include "base/hash.h"
#include "base/id_map.h"
#include "decode/value/abbreviate.h"
#include "decode/value/record_fields.h"
#include "report/diagnosis/group.h"
#include "report/diagnosis/summary.h"

constexpr int SEVERITY_COLUMN = 16;
constexpr int TEXT_COLUMN = 24;

// Equal for the retries of one input, whose entries differ in little but their ids.
static uint64_t compute_repeat_key(const LogEntry *entry) {
    const JobMessage *message = &entry->message;
    uint64_t key = message->is_exception
                       ? hash_bytes(entry->trace->chain->message, entry->signature)
                       : entry->text_hash;
    return hash_bytes(entry->step, hash_bytes(message->log, key + message->importance));
}

// A trace's first line is only a header, so its root cause stands for it.
static void append_root_cause(Document *document, const Trace *trace) {
    append_exception(document_begin_style(document, STYLE_STRONG),
                     get_short_type_name(trace->chain->type), trace->chain->message);
    if (!trace->user_frame)
        return;
    document_append_string(document, STYLE_FAINT, " at ");
    append_frame(document_begin_style(document, STYLE_FAINT), trace->user_frame);
}

static void add_entry(Document *document, const Job *job, const LogEntry *entry,
                      LineOptions options, uint32_t repeat_count) {
    const JobMessage *message = &entry->message;
    Slice rest = slice_trim(message->text), first_line = {};
    bool has_advice = document->is_interactive && message->cause;
    if (!message->is_exception)
        slice_read_line(&rest, &first_line);
    options.is_foldable = rest.size || has_advice;
    options.is_folded &= rest.size > 0;
    options.is_clipped = message->is_exception;
    document_add_line(document, options);
    append_brief_time(document_begin_style(document, STYLE_FAINT), message->time, false);
    document_pad_line(document, SEVERITY_COLUMN);
    if (message->importance >= IMPORTANCE_WARNING)
        document_append(document,
                        message->importance == IMPORTANCE_ERROR ? STYLE_BAD : STYLE_WARNING,
                        get_severity_name(message->importance));
    document_pad_line(document, TEXT_COLUMN);
    document_set_hanging_indent(document);
    if (repeat_count > 1)
        document_append_format(document, STYLE_WARNING, "%u%s ", repeat_count, SYMBOL("×", "x"));
    if (message->log.size)
        document_append_format(document, STYLE_NAME, "%.*s: ", SLICE_ARG(message->log));
    if (message->is_exception)
        append_root_cause(document, entry->trace);
    else
        document_append(document,
                        message->importance < IMPORTANCE_BASIC ? STYLE_FAINT : STYLE_PLAIN,
                        first_line);
    document_add_paragraph(document, 2, STYLE_PLAIN, rest);
    if (!has_advice)
        return;
    CLEANUP(buffer_free) Buffer advice = {};
    append_cause_advice(&advice, message->cause, job, message->text);
    report_add_advice(document, 2, message->cause, buffer_view(&advice));
}

void report_add_log_entries(Document *document, const Job *job, const LogEntryList *entries,
                            bool is_compact) {
    CLEANUP(id_map_free) IdMap totals = {}, seen_counts = {};
    for (size_t i = 0; i < entries->count; i++)
        ++*id_map_add(&totals, compute_repeat_key(entries->items[i]));
    for (size_t i = 0; i < entries->count; i++) {
        const LogEntry *entry = entries->items[i];
        uint64_t key = compute_repeat_key(entry);
        bool is_merged = is_compact && entry->message.importance >= IMPORTANCE_WARNING;
        uint32_t ordinal = ++*id_map_add(&seen_counts, key);
        if (is_merged && ordinal < id_map_get(&totals, key))
            continue;
        LineOptions options = {.key = is_merged ? key : hash_number(ordinal, key),
                               .tag = (uint32_t)i + 1,
                               .is_folded = is_compact};
        add_entry(document, job, entry, options, is_merged ? ordinal : 1);
    }
}

Value build_log_record(ValueBuilder *builder, const LogEntry *entry) {
    const JobMessage *message = &entry->message;
    const Slice fields[][2] = {{S("severity"), get_severity_name(message->importance)},
                               {S("log"), get_log_name(message)},
                               {S("step"), entry->step},
                               {S("worker"), entry->worker},
                               {S("text"), message->text}};
    size_t mark = builder_get_mark(builder);
    put_time(builder, "time", message->time);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        builder_push_field(builder, fields[i][0],
                           value_make_optional(fields[i][1].size ? fields[i][1] : (Slice){}));
    return close_map(builder, mark);
}
