// The kinds of object that JSON, YAML and CSV files hold.
#include "base/hash.h"
#include "base/utf8.h"
#include "decode/value/element.h"
#include "decode/value/json.h"
#include "source/saved/text.h"

static const Value *get_field(const Value *record, const char *path) {
    for (Slice rest = make_slice(path), key; slice_split(&rest, '.', &key);)
        record = value_find(record, key);
    return record;
}

static Slice get_text(const Value *record, const char *path) {
    const Value *field = get_field(record, path);
    return field && field->kind == VALUE_STRING ? value_get_chars(field) : (Slice){};
}

// Replaces each byte that is not UTF-8 with U+FFFD.
static Slice repair_utf8(Slice text, Arena *arena) {
    if (utf8_is_valid(text))
        return text;
    Buffer repaired = {};
    while (text.size) {
        uint32_t code_point;
        size_t size = utf8_decode(text, &code_point);
        buffer_append(&repaired, size ? slice_limit(text, size) : S("\xef\xbf\xbd"));
        text = slice_skip(text, MAX_OF(size, 1));
    }
    return arena_move(arena, &repaired);
}

// jansson would reject a whole reply for invalid UTF-8.
static Slice get_json(SavedReader *reader, const Value *record, Slice json) {
    if (json.data)
        return repair_utf8(json, &reader->arena);
    reader->json.size = 0;
    json_write(&reader->json, record);
    return buffer_view(&reader->json);
}

static void repair_record(LogRecord *record, Arena *arena) {
    record->trace_offset =
        repair_utf8(slice_limit(record->message.text, record->trace_offset), arena).size;
    Slice *texts[] = {&record->message.text, &record->message.log, &record->worker, &record->step};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = repair_utf8(*texts[i], arena);
}

// `record` was parsed from `item`, whose text is `json` if that is present.
static void add_item(SavedReader *reader, Slice job_id, uint64_t key, LogRecord *record,
                     const Value *item, Slice json) {
    JobResource resource = record->is_log_entry ? RESOURCE_LOGS : RESOURCE_MESSAGES;
    SavedList *list = saved_job_begin_item(reader->job, resource, job_id, key);
    if (list && reader->job->keeps_json) {
        buffer_append(&list->json, get_json(reader, item, json));
        buffer_push(&list->json, ',');
    } else if (list && record->message.text.size) {
        repair_record(record, &reader->arena);
        log_batch_add(&list->batch, record);
    }
}

static uint64_t compute_key(JobResource resource, Micros time, Slice identity) {
    return hash_bytes(identity, hash_number((uint64_t)time, resource));
}

static Micros get_time(SavedReader *reader, const Value *record, const char *path) {
    Micros time;
    Slice text = get_text(record, path);
    return parse_time(text, &time) ? time : find_line_time(reader, text);
}

static bool is_log_entry(const Value *record) {
    return get_field(record, "logName") || get_field(record, "textPayload") ||
           get_field(record, "jsonPayload") ||
           (get_field(record, "insertId") && get_field(record, "resource"));
}

static Slice get_payload_text(const Value *entry) {
    Slice text = get_text_field(entry, S("textPayload"));
    return text.size ? text : get_text_field(value_find(entry, S("jsonPayload")), S("message"));
}

static void add_log_entry(SavedReader *reader, const Value *item, Slice json) {
    static const char *const label_names[] = {[PROPERTY_NAME] = "job_name",
                                              [PROPERTY_REGION] = "region",
                                              [PROPERTY_PROJECT] = "project_id"};
    LogRecord record = log_record_from_entry(item, &reader->arena);
    const Value *labels = value_find(value_find(item, S("resource")), S("labels"));
    Slice job_id = get_text_field(labels, S("job_id")), log = get_text_field(item, S("logName"));
    Micros time = record.message.time;
    if (time == TIME_UNKNOWN)
        time = get_time(reader, item, "timestamp");
    for (JobProperty property = PROPERTY_NAME; job_id.size && property <= PROPERTY_PROJECT;
         property++)
        if (!saved_job_has_property(reader->job, job_id, property))
            saved_job_set_property(reader->job, job_id, property,
                                   get_text(labels, label_names[property]));
    if (slice_ends_with(log, S("job-message")) || slice_ends_with(log, S("launcher")))
        saved_extract_state(reader, job_id, get_payload_text(item));
    // A projection such as --format='json(textPayload)' has dropped the severity with the log's
    // name.
    if (!log.size && !get_field(item, "severity") &&
        is_error_text(reader, get_payload_text(item))) {
        saved_add_entry(reader, &(SavedEntry){time, IMPORTANCE_ERROR, .job_id = job_id,
                                              .text = get_payload_text(item)});
        return;
    }
    uint64_t key =
        compute_key(RESOURCE_LOGS, time, record.id.size ? record.id : get_payload_text(item));
    add_item(reader, job_id, key, &record, item, json);
}

static bool is_job_message(const Value *record) {
    return get_field(record, "messageText") || get_field(record, "messageImportance");
}

static void add_job_message(SavedReader *reader, const Value *record, Slice json) {
    Slice text = get_text(record, "messageText");
    Slice job_id = saved_find_job_id(reader, get_text(record, "id"));
    saved_extract_state(reader, job_id, text);
    uint64_t key =
        compute_key(RESOURCE_MESSAGES, get_time(reader, record, "time"), slice_trim(text));
    LogRecord parsed = log_record_from_message(record);
    add_item(reader, job_id, key, &parsed, record, json);
}

// A classic template is the resource that launching it submits.
static bool is_job(const Value *record) {
    return slice_starts_with(get_text(record, "currentState"), S("JOB_STATE_")) ||
           slice_starts_with(get_text(record, "type"), S("JOB_TYPE_")) ||
           get_field(record, "environment.sdkPipelineOptions");
}

static void add_job(SavedReader *reader, const Value *record, Slice json) {
    Slice id = get_text(record, "id");
    saved_job_add_document(reader->job, RESOURCE_JOB, id.size ? id : S(""),
                           get_json(reader, record, json));
}

static bool is_api_error(const Value *record) {
    return get_text(record, "error.message").size && get_field(record, "error.code") &&
           record->count == 1;
}

static void add_api_error(SavedReader *reader, const Value *record, Slice) {
    saved_add_entry(reader, &(SavedEntry){TIME_UNKNOWN, IMPORTANCE_ERROR,
                                          .text = get_text(record, "error.message")});
}

// A line of a launcher's console_logs, or of a worker's own log file.
static bool is_structured_line(const Value *record) {
    return get_text(record, "severity").size && get_text(record, "message").data;
}

static void add_structured_line(SavedReader *reader, const Value *record, Slice) {
    Slice text = get_text(record, "message"), exception = get_text(record, "exception");
    bool is_launcher = get_field(record, "container_id") || get_field(record, "line");
    if (exception.size)
        text = arena_format(&reader->arena, "%.*s\n%.*s", SLICE_ARG(text), SLICE_ARG(exception));
    SavedEntry entry = {
        .time = get_time(reader, record, get_field(record, "time") ? "time" : "timestamp"),
        .importance = find_line_importance(reader, get_text(record, "severity")),
        .log = is_launcher ? S("launcher") : S("worker"),
        .text = text,
        .launcher_line = get_text(record, "line")};
    if (is_launcher)
        saved_extract_properties(reader, (Slice){}, text);
    saved_add_entry(reader, &entry);
}

// Airflow 3 writes a task's log as JSON Lines, with a line of the task's output in each.
static bool is_airflow_event(const Value *record) {
    return get_text(record, "event").data && get_text(record, "level").size &&
           get_text(record, "timestamp").size && get_text(record, "logger").size;
}

// The lines of Python's traceback, which Airflow 3 logs as fields.
static void append_airflow_exception(Buffer *out, const Value *exception) {
    const Value *frames = get_field(exception, "frames");
    buffer_append(out, S("\nTraceback (most recent call last):\n"));
    for (size_t i = 0; frames && frames->kind == VALUE_LIST && i < frames->count; i++) {
        const Value *frame = &frames->items[i], *line = get_field(frame, "lineno");
        Slice file = get_text(frame, "filename"), function = get_text(frame, "name");
        buffer_format(out, "  File \"%.*s\", line %lld, in %.*s\n", SLICE_ARG(file),
                      line && line->kind == VALUE_INT ? (long long)line->integer : 0,
                      SLICE_ARG(function));
    }
    Slice type = get_text(exception, "exc_type"), message = get_text(exception, "exc_value");
    buffer_format(out, "%.*s: %.*s", SLICE_ARG(type), SLICE_ARG(message));
}

static void add_airflow_event(SavedReader *reader, const Value *record, Slice) {
    Slice time = get_text(record, "timestamp"), level = get_text(record, "level");
    Slice logger = get_text(record, get_field(record, "chan") ? "chan" : "logger"),
          event = get_text(record, "event");
    const Value *exceptions = get_field(record, "error_detail");
    CLEANUP(buffer_free) Buffer text = {};
    buffer_format(&text, "[%.*s] {%.*s} %.*s - %.*s", SLICE_ARG(time), SLICE_ARG(logger),
                  SLICE_ARG(level), SLICE_ARG(event));
    if (exceptions && exceptions->kind == VALUE_LIST && exceptions->count)
        append_airflow_exception(&text, &exceptions->items[0]);
    for (Slice rest = buffer_view(&text), line; slice_read_line(&rest, &line);)
        text_reader_add_line(reader, line);
}

SavedList *saved_find_reply_list(SavedJob *job, Slice key) {
    return slice_equal(key, S("entries"))       ? &job->entries
           : slice_equal(key, S("jobMessages")) ? &job->messages
                                                : nullptr;
}

void saved_keep_reply_member(SavedList *list, Slice key, const Value *value) {
    buffer_push(&list->other_members, ',');
    json_write_string(&list->other_members, key);
    buffer_push(&list->other_members, ':');
    json_write(&list->other_members, value);
}

// Returns the key of the list of records that `record` holds as an API reply, or nullptr.
static const char *find_reply_key(const Value *record) {
    static const char *const keys[] = {"entries", "jobMessages", "jobs"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const Value *list = get_field(record, keys[i]);
        if (list && list->kind == VALUE_LIST && (!list->count || is_saved_record(list->items)))
            return keys[i];
    }
    return nullptr;
}

static bool is_reply(const Value *record) {
    return find_reply_key(record) != nullptr;
}

static void add_reply(SavedReader *reader, const Value *record, Slice) {
    Slice key = make_slice(find_reply_key(record));
    SavedList *list = saved_find_reply_list(reader->job, key);
    const Value *items = value_find(record, key);
    for (size_t i = 0; i < items->count; i++)
        saved_add_record(reader, &items->items[i], (Slice){});
    for (size_t i = 0; list && i < record->count; i++) {
        list->is_present = true;
        if (value_get_member(record, i) != items)
            saved_keep_reply_member(list, value_get_chars(value_get_key(record, i)),
                                    value_get_member(record, i));
    }
}

static const struct {
    bool (*matches)(const Value *record);
    void (*add)(SavedReader *reader, const Value *record, Slice json);
} record_kinds[] = {
    {is_log_entry, add_log_entry},
    {is_job_message, add_job_message},
    {is_job, add_job},
    {is_reply, add_reply},
    {is_api_error, add_api_error},
    {is_structured_line, add_structured_line},
    {is_airflow_event, add_airflow_event},
};

static size_t find_record_kind(const Value *record) {
    size_t kind = 0;
    while (kind < COUNT_OF(record_kinds) && !record_kinds[kind].matches(record))
        kind++;
    return kind;
}

bool is_saved_record(const Value *record) {
    return find_record_kind(record) < COUNT_OF(record_kinds);
}

bool saved_add_record(SavedReader *reader, const Value *record, Slice json) {
    size_t kind = find_record_kind(record);
    if (kind < COUNT_OF(record_kinds))
        record_kinds[kind].add(reader, record, json);
    return kind < COUNT_OF(record_kinds);
}

static void push_text(ValueBuilder *builder, Slice key, Slice text) {
    builder_push_field(builder, key, value_make_string(repair_utf8(text, builder->arena)));
}

void saved_add_entry(SavedReader *reader, const SavedEntry *entry) {
    static const char *const importances[] = {"JOB_MESSAGE_DEBUG", "JOB_MESSAGE_DETAILED",
                                              "JOB_MESSAGE_BASIC", "JOB_MESSAGE_WARNING",
                                              "JOB_MESSAGE_ERROR"};
    static const char *const severities[] = {"DEBUG", "DEBUG", "INFO", "WARNING", "ERROR"};
    JobResource resource = entry->log.data ? RESOURCE_LOGS : RESOURCE_MESSAGES;
    ValueBuilder *builder = &reader->builder;
    builder->pushed = 0; // the limit is for one entry, and a record may yield many
    size_t mark = builder_get_mark(builder);
    if (entry->time != TIME_UNKNOWN)
        builder_push_field(builder, resource == RESOURCE_LOGS ? S("timestamp") : S("time"),
                           value_make_time(builder->arena, entry->time));
    if (resource == RESOURCE_LOGS) {
        push_text(builder, S("logName"), entry->log);
        push_text(builder, S("severity"), make_slice(severities[entry->importance]));
        size_t payload = builder_get_mark(builder);
        push_text(builder, S("line"), entry->launcher_line.size ? entry->launcher_line : S(""));
        push_text(builder, S("message"), entry->text);
        builder_push_field(builder, S("jsonPayload"),
                           builder_close_map(builder, payload, SHAPE_PLAIN));
    } else {
        push_text(builder, S("messageImportance"), make_slice(importances[entry->importance]));
        push_text(builder, S("messageText"), entry->text);
    }
    Value item = builder_close_map(builder, mark, SHAPE_PLAIN);
    LogRecord record = resource == RESOURCE_LOGS ? log_record_from_entry(&item, builder->arena)
                                                 : log_record_from_message(&item);
    add_item(reader, entry->job_id, compute_key(resource, entry->time, slice_trim(entry->text)),
             &record, &item, (Slice){});
}
