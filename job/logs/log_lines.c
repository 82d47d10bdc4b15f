#include "job/logs/log_lines.h"

#include "base/id_map.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "decode/traces/continuation.h"

// Between two lines of one trace.
constexpr Micros MAX_LINE_INTERVAL = 10 * MICROS_PER_SECOND;
// The average number of records in the streams that a thread joins at a time.
constexpr size_t RANGE_RECORD_COUNT = 4096;

const char *const notable_log_phrases[] = {
    "Operation ongoing",
    "Processing stuck",
    "has exceeded the specified timeout",
    "hot key",
    "Out of memory: Kill",
    "out of memory: Kill",
    "OutOfMemoryError",
    "Fatal Python error",
    "panic: ",
    "have the state family",
    "failed to connect to all addresses",
    "Server unresponsive",
    "Data output stream buffer size",
    "Unable to retrieve status info",
    "KeyCommitTooLarge",
    "No space left on device",
    "quotaExceeded",
    "rateLimitExceeded",
    nullptr,
};

static const char *const startup_error_phrases[] = {
    "ERROR: ",         "Error: ",           "Exception: ",       "error: ", "fatal: ",
    "No module named", "Failed to install", "exec format error", nullptr,
};

static bool contains_any(Slice text, const char *const *phrases) {
    for (; *phrases; phrases++)
        if (slice_contains(text, make_slice(*phrases)))
            return true;
    return false;
}

static Slice get_line(const LogRecord *record) {
    Slice text = record->message.text;
    slice_strip_suffix(&text, S("\n"));
    slice_strip_suffix(&text, S("\r"));
    return text;
}

static bool is_one_line(Slice text) {
    size_t line_end = slice_find(text, S("\n"));
    return line_end == SLICE_NOT_FOUND || line_end + 1 == text.size;
}

static bool is_next_line(const LogRecord *previous, const LogRecord *next) {
    return next->message.log.data &&
           (previous->message.time == TIME_UNKNOWN ||
            next->message.time - previous->message.time <= MAX_LINE_INTERVAL) &&
           is_one_line(next->message.text);
}

// Moves the text of each of `lines` with `is_part` into `head`.
static void merge_lines(LogRecord *head, LogRecord *const *lines, const bool *is_part, size_t count,
                        Arena *arena) {
    JobMessage *message = &head->message;
    Buffer text = {};
    buffer_append(&text, get_line(head));
    for (size_t i = 0; i < count; i++) {
        if (!is_part[i])
            continue;
        buffer_push(&text, '\n');
        buffer_append(&text, get_line(lines[i]));
        message->importance = MAX_OF(message->importance, lines[i]->message.importance);
        lines[i]->message.text = (Slice){};
    }
    message->text = arena_move(arena, &text);
}

// `stream` holds the records of one stream, in the order in which they were written.
static void join_stream_lines(LogRecord *const *stream, size_t count, Arena *arena) {
    AUTO_FREE Slice *lines = must_zalloc(count + 1, sizeof *lines);
    AUTO_FREE bool *is_part = must_zalloc(count + 1, sizeof *is_part);
    // [i + 1, end) are the single lines that follow record i.
    for (size_t i = 0, end = 0; i < count; i++) {
        LogRecord *record = stream[i];
        if (!record->message.text.data)
            continue;
        if (end <= i)
            for (end = i + 1; end < count && is_next_line(stream[end - 1], stream[end]); end++)
                lines[end] = get_line(stream[end]);
        size_t next = i + 1, length = 0;
        // A record that an earlier trace skipped is followed by that trace's lines.
        if (next < end && stream[next]->message.text.data)
            length =
                find_trace_continuation(record->message.text, lines + next, end - next, is_part);
        if (length)
            merge_lines(record, stream + next, is_part, length, arena);
        for (size_t j = 0; j < length; j++)
            lines[next + j] = is_part[j] ? (Slice){} : lines[next + j];
        record->is_stream_end = next + length == count;
    }
}

typedef struct {
    VEC(LogRecord *) records;
    Arena arena; // for the joined texts of the range that starts with this stream
} LogStream;

static void join_stream_range(void *context, size_t start, size_t end) {
    LogStream *streams = context;
    for (size_t i = start; i < end; i++) {
        LogStream *stream = &streams[i];
        sort_pointers((void **)stream->records.items, stream->records.count, compare_log_records);
        join_stream_lines(stream->records.items, stream->records.count, &streams[start].arena);
    }
}

void join_trace_lines(LogRecordList *records, Arena *arena) {
    AUTO_FREE VEC(LogStream) streams = {};
    CLEANUP(id_map_free) IdMap numbers = {}; // a stream's index, plus one
    size_t count = records->count;
    VEC_RESERVE(streams, 1);
    for (size_t i = 0; i < count; i++) {
        uint32_t *number = id_map_add(&numbers, records->items[i].stream);
        if (!*number) {
            VEC_PUSH(streams, (LogStream){});
            *number = (uint32_t)streams.count;
        }
        VEC_PUSH(streams.items[*number - 1].records, &records->items[i]);
    }
    parallel_for(streams.count, streams.count * RANGE_RECORD_COUNT / (count + 1) + 1,
                 join_stream_range, streams.items);
    for (size_t i = 0; i < streams.count; i++) {
        arena_adopt(arena, &streams.items[i].arena);
        VEC_FREE(streams.items[i].records);
    }
    records->count = 0;
    for (size_t i = 0; i < count; i++)
        if (records->items[i].message.text.data)
            records->items[records->count++] = records->items[i];
}

bool is_installer_error(Slice text) {
    slice_strip_prefix(&text, S("py: "));
    return slice_starts_with(text, S("ERROR: "));
}

static bool has_harmful_cause(const JobMessage *message) {
    const KnownCause *cause = find_known_cause(&(CauseInput){
        .text = message->text, .log = message->log, .importance = message->importance});
    return cause && cause->role != CAUSE_IS_HARMLESS;
}

bool classify_log_entry(JobMessage *message) {
    if (!message->log.data || message->importance == IMPORTANCE_ERROR)
        return true;
    Slice text = message->text;
    bool is_boot_log = slice_is_among(message->log, "worker-startup harness-startup");
    bool is_startup_log = is_boot_log || slice_is_among(message->log, "kubelet docker launcher");
    if (is_crash_dump(text) || (is_boot_log && contains_any(text, startup_error_phrases)))
        message->importance = IMPORTANCE_ERROR;
    else if (contains_any(text, notable_log_phrases) ||
             (is_startup_log && has_harmful_cause(message)))
        message->importance = IMPORTANCE_WARNING;
    return !is_startup_log || message->importance >= IMPORTANCE_WARNING;
}
