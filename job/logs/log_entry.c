#include "job/logs/log_entry.h"

#include "base/hash.h"
#include "decode/value/json.h"
#include "job/api_json.h"

Slice get_text_field(const Value *object, Slice key) {
    const Value *field = value_find(object, key);
    return field && value_has_chars(field) && field->count ? value_get_chars(field) : (Slice){};
}

Micros get_time_field(const Value *object, Slice key) {
    Micros time;
    return parse_time(get_text_field(object, key), &time) ? time : TIME_UNKNOWN;
}

static Slice choose_present(Slice preferred, Slice fallback) {
    return preferred.size ? preferred : fallback;
}

static Importance parse_importance(Slice name) {
    slice_strip_prefix(&name, S("JOB_MESSAGE_"));
    for (Importance importance = IMPORTANCE_DEBUG; importance <= IMPORTANCE_ERROR; importance++)
        if (slice_equal_nocase(name, importance_get_name(importance)))
            return importance;
    bool is_mild = !name.size || slice_equal(name, S("INFO")) || slice_equal(name, S("NOTICE")) ||
                   slice_equal(name, S("DEFAULT")) || slice_ends_with(name, S("UNKNOWN"));
    return is_mild ? IMPORTANCE_BASIC : IMPORTANCE_ERROR;
}

// Of: projects/P/logs/dataflow.googleapis.com%2Fworker. Absent for the log of job messages.
static Slice get_log_name(const Value *entry) {
    Slice name = get_text_field(entry, S("logName"));
    size_t escaped = slice_find_last(name, S("%2F"));
    name = slice_skip(name, escaped == SLICE_NOT_FOUND ? slice_find_last(name, S("/")) + 1
                                                       : escaped + strlen("%2F"));
    return slice_equal(name, S("job-message")) ? (Slice){} : choose_present(name, S("worker"));
}

// Java logs a trace beside its message; the other SDKs log theirs inside it.
static void read_entry_text(const Value *entry, const Value *payload, LogRecord *record,
                            Arena *arena) {
    const Value *status = value_find(value_find(entry, S("protoPayload")), S("status"));
    Slice exception = get_text_field(payload, S("exception"));
    Slice message = choose_present(get_text_field(payload, S("message")),
                                   get_text_field(entry, S("textPayload")));
    message = choose_present(message, get_text_field(status, S("message")));
    record->message.text = choose_present(message, exception);
    if (!message.size || !exception.size)
        return;
    record->trace_offset = message.size + 1;
    char *text = arena_alloc(arena, record->trace_offset + exception.size);
    memcpy(text, message.data, message.size);
    text[message.size] = '\n';
    memcpy(text + record->trace_offset, exception.data, exception.size);
    record->message.text = (Slice){text, record->trace_offset + exception.size};
}

LogRecord log_record_from_entry(const Value *entry, Arena *arena) {
    const Value *payload = value_find(entry, S("jsonPayload"));
    const Value *resource_labels = value_find(value_find(entry, S("resource")), S("labels"));
    Slice machine =
        get_text_field(value_find(entry, S("labels")), S("compute.googleapis.com/resource_name"));
    LogRecord record = {
        .message = {.time = get_time_field(entry, S("timestamp")),
                    .importance = parse_importance(get_text_field(entry, S("severity"))),
                    .log = get_log_name(entry)},
        .worker = choose_present(machine, get_text_field(payload, S("worker"))),
        .step = choose_present(get_text_field(payload, S("step")),
                               get_text_field(resource_labels, S("step_id"))),
        .instruction = choose_present(get_text_field(payload, S("instruction")),
                                      get_text_field(payload, S("work"))),
        .id = get_text_field(entry, S("insertId")),
        .is_log_entry = true,
        .is_from_launcher = get_text_field(payload, S("line")).size > 0,
    };
    record.stream = hash_bytes(get_text_field(payload, S("thread")),
                               hash_bytes(record.worker, hash_bytes(record.message.log, 0)));
    read_entry_text(entry, payload, &record, arena);
    return record;
}

LogRecord log_record_from_message(const Value *message) {
    return (LogRecord){
        .message = {.time = get_time_field(message, S("time")),
                    .importance = parse_importance(get_text_field(message, S("messageImportance"))),
                    .text = get_text_field(message, S("messageText"))},
        .id = get_text_field(message, S("id")),
    };
}

static bool consume_token(Slice *rest, Slice token) {
    *rest = slice_trim(*rest);
    return slice_strip_prefix(rest, token);
}

// The previous value's memory is reused.
static bool consume_value(Slice *rest, ValueBuilder *builder, Value *value) {
    arena_reset(builder->arena);
    builder_reset(builder);
    *rest = slice_trim(*rest);
    return json_consume(rest, JSON_PLAIN, builder, value);
}

static bool consume_member(Slice *rest, ValueBuilder *builder, const LogDocumentEvents *events) {
    Value value;
    if (!consume_value(rest, builder, &value) || value.kind != VALUE_STRING ||
        !consume_token(rest, S(":")))
        return false;
    bool has_entries = slice_equal(value_get_chars(&value), S("entries"));
    bool has_messages = slice_equal(value_get_chars(&value), S("jobMessages"));
    bool has_spans = slice_equal(value_get_chars(&value), S(UNREAD_SPANS_KEY));
    if (!(has_entries || has_messages) || !consume_token(rest, S("["))) {
        if (!consume_value(rest, builder, &value))
            return false;
        if (has_spans && value.kind == VALUE_LIST)
            events->on_unread_spans(events->context, &value);
        return true;
    }
    if (consume_token(rest, S("]")))
        return true;
    do {
        if (!consume_value(rest, builder, &value))
            return false;
        LogRecord record = has_entries ? log_record_from_entry(&value, builder->arena)
                                       : log_record_from_message(&value);
        if (record.message.text.size)
            events->on_record(events->context, &record);
    } while (consume_token(rest, S(",")));
    return consume_token(rest, S("]"));
}

static bool consume_document(Slice *rest, ValueBuilder *builder, const LogDocumentEvents *events) {
    slice_strip_prefix(rest, S("\xef\xbb\xbf"));
    if (!consume_token(rest, S("{")))
        return false;
    if (consume_token(rest, S("}")))
        return true;
    do {
        if (!consume_member(rest, builder, events))
            return false;
    } while (consume_token(rest, S(",")));
    return consume_token(rest, S("}"));
}

bool parse_log_document(Slice document, const LogDocumentEvents *events, Error *error) {
    CLEANUP(arena_free) Arena arena = {};
    CLEANUP(builder_free) ValueBuilder builder = {.arena = &arena};
    Slice rest = document;
    bool is_valid = consume_document(&rest, &builder, events) && !rest.size;
    if (is_valid)
        return true;
    json_auto_t *json = api_parse(document, error); // for the line and the cause of a syntax error
    if (json)
        error_set(error, ERROR_CORRUPT, "expected a JSON object with `entries` or `jobMessages`");
    return false;
}

void log_record_copy_texts(LogRecord *record, Arena *arena) {
    Slice *texts[] = {&record->message.text, &record->message.log, &record->worker,
                      &record->step,         &record->instruction, &record->id};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = arena_copy(arena, *texts[i]);
}

void log_batch_add(LogBatch *batch, const LogRecord *record) {
    VEC_PUSH(batch->records, *record);
    log_record_copy_texts(&VEC_LAST(batch->records), &batch->arena);
}

void log_batch_free(LogBatch *batch) {
    VEC_FREE(batch->records);
    arena_free(&batch->arena);
}

// An insertId ends in the entry's offset in the worker's file, without leading zeros.
int compare_log_records(const void *left, const void *right) {
    const LogRecord *a = left, *b = right;
    int order = ORDER_OF(a->message.time, b->message.time);
    if (!order)
        order = ORDER_OF(a->id.size, b->id.size);
    if (!order)
        order = slice_compare(a->id, b->id);
    return order ? order : ORDER_OF(a->number, b->number);
}

static bool displays_class(json_t *transform, Slice dofn) {
    size_t index;
    json_t *item;
    json_array_foreach(api_get(transform, "displayData"), index, item) {
        if (slice_equal(api_get_text(item, "key"), S("fn")) &&
            (slice_equal(api_get_text(item, "strValue"), dofn) ||
             slice_equal(api_get_text(item, "javaClassValue"), dofn)))
            return true;
    }
    return false;
}

// Go names a step for its function. Java names it ParMultiDo(Parse) for a class ParseFn.
static bool is_dofn_label(Slice label, Slice dofn) {
    if (slice_equal(label, dofn))
        return true;
    Slice name = get_short_type_name(dofn);
    name = slice_skip(name, slice_find_last(name, S("$")) + 1);
    if (!slice_strip_suffix(&name, S("DoFn")))
        slice_strip_suffix(&name, S("Fn"));
    return (slice_strip_prefix(&label, S("ParMultiDo(")) ||
            slice_strip_prefix(&label, S("ParDo("))) &&
           slice_strip_suffix(&label, S(")")) && slice_equal(label, name);
}

Slice find_dofn_step(const Job *job, const Graph *graph, Slice dofn) {
    Slice found = {};
    size_t count = 0, index;
    json_t *transform;
    json_array_foreach(api_get(job->resource, "pipelineDescription.originalPipelineTransform"),
                       index, transform) {
        if (displays_class(transform, dofn)) {
            found = api_get_text(transform, "name");
            count++;
        }
    }
    for (size_t i = 0, displayed = count; !displayed && i < graph->steps.count; i++) {
        const Step *step = graph->steps.items[i];
        if (!step->is_composite && is_dofn_label(step->label, dofn)) {
            found = step->name;
            count++;
        }
    }
    return count == 1 ? found : (Slice){};
}
