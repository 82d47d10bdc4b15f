// The command's output and errors, as Cloud Logging entries and job messages.
#include "base/limits.h"
#include "base/utf8.h"
#include "capture/capture_internal.h"

#include <unistd.h>

// Errors are logged past this limit, up to twice its size.
constexpr size_t MAX_LOG_BYTES = 32 * MIB;
constexpr size_t MAX_LINE_BYTES = 64 * KIB;
constexpr size_t ERROR_TAIL_BYTES = 32 * KIB;

typedef struct {
    const char *log, *severity;
    Slice text, instruction, step;
} LocalLogEntry;

json_t *make_json_string(Slice text) {
    CLEANUP(buffer_free) Buffer valid = {};
    while (text.size) {
        uint32_t code_point;
        size_t size = utf8_decode(text, &code_point);
        buffer_append(&valid, size && code_point ? slice_limit(text, size) : S("\ufffd"));
        text = slice_skip(text, size ? size : 1);
    }
    return json_string_nocheck(buffer_get_text(&valid));
}

void append_json(Buffer *out, json_t *json) {
    AUTO_FREE char *text = json_dumps(json, JSON_COMPACT);
    buffer_append(out, make_slice(text));
    json_decref(json);
}

json_t *make_json_time(Micros time) {
    CLEANUP(buffer_free) Buffer text = {};
    append_time(&text, time);
    return json_string(buffer_get_text(&text));
}

static json_t *make_entry_id(Capture *capture) {
    return json_sprintf("%zu", ++capture->log_entry_count);
}

static void add_entry(Capture *capture, const LocalLogEntry *entry) {
    Buffer *out = &capture->log_entries;
    if (out->size > MAX_LOG_BYTES * (strcmp(entry->severity, "ERROR") == 0 ? 2 : 1)) {
        capture->is_log_truncated = true;
        return;
    }
    json_t *payload =
        json_pack("{so so* so*}", "message", make_json_string(entry->text), "instruction",
                  entry->instruction.size ? make_json_string(entry->instruction) : nullptr, "step",
                  entry->step.size ? make_json_string(entry->step) : nullptr);
    buffer_push(out, ',');
    append_json(out, json_pack("{so ss ss so so}", "insertId", make_entry_id(capture), "logName",
                               entry->log, "severity", entry->severity, "timestamp",
                               make_json_time(get_wall_time()), "jsonPayload", payload));
}

// From the default format of Python's logging. Beam warns of missing extras while it is imported,
// and its own errors repeat the captured exceptions.
static const char *get_line_severity(const Capture *capture, Slice line) {
    if (capture->pipelines.count && slice_starts_with(line, S("WARNING:")))
        return "WARNING";
    bool is_error =
        slice_strip_prefix(&line, S("ERROR:")) || slice_strip_prefix(&line, S("CRITICAL:"));
    return is_error && !slice_starts_with(line, S("apache_beam.")) ? "ERROR" : "INFO";
}

static void flush_line(Capture *capture, bool is_stderr) {
    Slice line = buffer_view(&capture->partial_lines[is_stderr]);
    slice_strip_suffix(&line, S("\r"));
    if (line.size)
        add_entry(capture, &(LocalLogEntry){is_stderr ? "stderr" : "stdout",
                                            get_line_severity(capture, line), .text = line});
    capture->partial_lines[is_stderr].size = 0;
}

static void append_error_tail(Buffer *tail, Slice bytes) {
    buffer_append(tail, bytes);
    if (tail->size <= 2 * ERROR_TAIL_BYTES)
        return;
    memmove(tail->data, tail->data + tail->size - ERROR_TAIL_BYTES, ERROR_TAIL_BYTES);
    tail->size = ERROR_TAIL_BYTES;
}

void capture_add_output(Capture *capture, int descriptor, Slice bytes) {
    bool is_stderr = descriptor == STDERR_FILENO;
    if (is_stderr)
        append_error_tail(&capture->error_tail, bytes);
    Buffer *line = &capture->partial_lines[is_stderr];
    while (bytes.size) {
        size_t end = slice_find(bytes, S("\n"));
        buffer_append(line, slice_limit(slice_limit(bytes, end), MAX_LINE_BYTES - line->size));
        if (end == SLICE_NOT_FOUND)
            return;
        flush_line(capture, is_stderr);
        bytes = slice_skip(bytes, end + 1);
    }
}

void capture_add_error_log(CapturedPipeline *pipeline, Slice text, Slice instruction_id,
                           Slice transform_id) {
    CLEANUP(arena_free) Arena arena = {};
    const Step *step = graph_find_step(pipeline->graph, qualify_id(pipeline, transform_id, &arena));
    add_entry(pipeline->capture, &(LocalLogEntry){"worker", "ERROR", text, instruction_id,
                                                  step ? step->name : (Slice){}});
    pipeline->capture->has_exception = true;
}

void capture_add_worker_log(Capture *capture, const char *severity, Slice text) {
    add_entry(capture, &(LocalLogEntry){"worker", severity, .text = text});
}

static void add_error_message(Capture *capture, Slice text) {
    buffer_push(&capture->messages, ',');
    append_json(&capture->messages,
                json_pack("{so ss so so}", "id", make_entry_id(capture), "messageImportance",
                          "JOB_MESSAGE_ERROR", "time", make_json_time(get_wall_time()),
                          "messageText", make_json_string(text)));
}

void capture_finish_log(Capture *capture, int exit_code) {
    flush_line(capture, false);
    flush_line(capture, true);
    if (exit_code == 0 || capture->has_exception)
        return;
    // The failure was outside the steps, as an import error is, so only the output explains it.
    CLEANUP(buffer_free) Buffer text = {};
    buffer_format(&text, "The command exited with code %d.", exit_code);
    Slice tail = slice_trim(buffer_view(&capture->error_tail));
    if (tail.size)
        buffer_push(&text, '\n');
    buffer_append(&text, tail);
    add_error_message(capture, buffer_view(&text));
}
