#include "job/logs/launcher.h"

#include "job/logs/log_lines.h"

// The launcher adds this to a line that it logs as an error.
#define SEE_INFO "; see consecutive INFO logs for details."

typedef struct {
    VEC(Slice) lines;
    VEC(size_t) entries; // the entry index of each line
} LauncherOutput;

static bool is_launcher_exit_line(Slice text) {
    text = get_first_line(text);
    return slice_starts_with(text, S("python failed with exit status")) ||
           slice_starts_with(text, S("java failed with exit status")) ||
           slice_starts_with(text, S("Error: Template launch failed"));
}

static LauncherOutput collect_output(const LogRecordList *log) {
    LauncherOutput output = {};
    bool marks_own = false;
    for (size_t i = 0; i < log->count; i++)
        marks_own |= log->items[i].is_from_launcher;
    for (size_t i = 0; i < log->count && !is_launcher_exit_line(log->items[i].message.text); i++) {
        if (marks_own && !log->items[i].is_from_launcher)
            continue;
        Slice text = log->items[i].message.text;
        if (!slice_strip_prefix(&text, S("py: ")))
            slice_strip_prefix(&text, S("py:"));
        slice_strip_suffix(&text, S(SEE_INFO));
        for (Slice line; slice_split(&text, '\n', &line);) {
            VEC_PUSH(output.lines, line);
            VEC_PUSH(output.entries, i);
        }
    }
    return output;
}

// Such as argparse's "main.py: error: …", or the JVM's "Error: Could not find or load main class".
static Slice find_final_error(const LauncherOutput *output, size_t *last) {
    for (*last = output->lines.count; (*last)-- > 0;) {
        Slice line = slice_trim(output->lines.items[*last]);
        if (line.size)
            return slice_contains(line, S("rror: ")) || slice_contains(line, S("Exception: "))
                       ? line
                       : (Slice){};
    }
    return (Slice){};
}

// A line of the trace may be logged as an error, and Google's templates log all of it again.
static bool is_repeated_error(Slice text, Slice ending, uint64_t signature, Arena *arena) {
    slice_strip_suffix(&text, S(SEE_INFO));
    Trace trace = trace_parse(text, nullptr, arena);
    return trace_has_frames(&trace) ? trace_compute_signature(&trace) == signature
                                    : slice_contains(ending, slice_trim(text));
}

// A program that never exited was stopped by the timeout, usually in a subprocess such as pip.
static void promote_last_command(LogRecordList *log) {
    JobMessage *command = nullptr;
    for (size_t i = 0; i < log->count; i++) {
        JobMessage *message = &log->items[i].message;
        if (is_launcher_exit_line(message->text))
            return;
        if (slice_contains(message->text, S("Executing command: ")) ||
            slice_contains(message->text, S("Executing: pip")) ||
            slice_contains(message->text, S(" -m pip ")))
            command = message;
    }
    if (command)
        command->importance = IMPORTANCE_ERROR;
}

void launcher_condense(LogRecordList *log, Arena *arena) {
    VEC_SORT(*log, compare_log_records);
    LauncherOutput output = collect_output(log);
    size_t last = 0, kept = 0;
    Slice ending = find_final_trace(output.lines.items, output.lines.count, &last, arena);
    if (!ending.size)
        ending = find_final_error(&output, &last);
    if (!ending.size)
        promote_last_command(log);
    Trace trace = trace_parse(ending, nullptr, arena);
    uint64_t signature = trace_compute_signature(&trace);
    size_t last_entry =
        ending.size && last < output.entries.count ? output.entries.items[last] : SIZE_MAX;
    for (size_t i = 0; i < log->count; i++) {
        LogRecord *record = &log->items[i];
        if (is_installer_error(record->message.text))
            record->message.importance = IMPORTANCE_ERROR;
        if (i == last_entry) {
            record->message.text = ending;
            record->message.importance = IMPORTANCE_ERROR;
            record->trace_offset = 0;
        } else if (ending.size
                       ? record->message.importance < IMPORTANCE_ERROR ||
                             is_repeated_error(record->message.text, ending, signature, arena)
                       : !classify_log_entry(&record->message)) {
            continue;
        }
        log->items[kept++] = log->items[i];
    }
    log->count = kept;
    VEC_FREE(output.lines);
    VEC_FREE(output.entries);
}
