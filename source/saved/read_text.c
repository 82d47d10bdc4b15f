// Splits text into records: a message with its further lines, or a whole trace.
#include "source/saved/text.h"

#define PYTHON_HEADER "Traceback \\(most recent call last\\):"
#define PYTHON_FRAME "File \"[^\"]+\", line \\d"
#define JAVA_FRAME                                                                                 \
    "(?:at [\\w$./<>@-]+ ?\\([^()]*\\)|[\\w$./<>]+\\([\\w$]+\\.(?:java|scala|kt|py):\\d+\\))"
#define EXCEPTION_NAME "(?:[\\w$]+\\.)*[A-Z][\\w$]*(?:Exception|Error|Throwable)(?:\\$\\w+)?"
#define GO_START                                                                                   \
    "(?:goroutine \\d+ \\[running|process bundle failed |^panic: |^fatal error: |^\\tcaused by:$)"

constexpr size_t MAX_PROBED_LINE_COUNT = 200;
// A longer text with no prefix and no trace is a document that mentions errors.
constexpr size_t MAX_PLAIN_ERROR_LINE_COUNT = 40;

typedef enum {
    LINE_BLANK,
    LINE_PYTHON_HEADER,
    LINE_PYTHON_LINK,
    LINE_PYTHON_FRAME,
    LINE_JAVA_FRAME,
    LINE_JAVA_CAUSE,
    LINE_GO,
    LINE_INDENTED,
    LINE_EXCEPTION,
    LINE_OTHER,
} TextLineKind;

static TextLineKind classify_line(SavedReader *reader, Slice text) {
    static LazyRegex patterns[LINE_OTHER] = {
        [LINE_BLANK] = {.source = "^\\s*$"},
        [LINE_PYTHON_HEADER] = {.source = "^(?! *\\|).*" PYTHON_HEADER "\\s*$",
                                .needle = "Traceback"},
        [LINE_PYTHON_LINK] =
            {.source =
                 "^\\s*(?:The above exception was the direct cause|During handling of the above)",
             .needle = " above"},
        [LINE_PYTHON_FRAME] = {.source = "^\\s*" PYTHON_FRAME, .needle = "File"},
        [LINE_JAVA_FRAME] = {.source =
                                 "^\\s*(?:" JAVA_FRAME "|\\.\\.\\. \\d+ (?:more|common frames))"},
        [LINE_JAVA_CAUSE] = {.source = "^\\s*(?:Caused by|Suppressed): ", .needle = ": "},
        [LINE_GO] = {.source = GO_START},
        [LINE_INDENTED] = {.source = "^\\s"},
        [LINE_EXCEPTION] =
            {.source = "^(?:Exception in thread \"|Error message from worker:|" EXCEPTION_NAME
                       "(?::|$)|(?:[a-z]\\w*\\.){2,}[A-Z][\\w$]*: )"},
    };
    TextLineKind kind = 0;
    while (kind < LINE_OTHER && !saved_find_regex(reader, &patterns[kind], text, nullptr))
        kind++;
    return kind;
}

static bool is_saved_text(SavedReader *reader, Slice head) {
    static LazyRegex trace = {.source = "(?m)Traceback \\(most recent call last\\)|" PYTHON_FRAME
                                        "|(?:^|\\s|\\\\t)" JAVA_FRAME "|" GO_START};
    static LazyRegex json_opening = {.source = "^[\\s[]*\\{\\s*\""};
    bool is_named = reader->options.is_named;
    if (!is_terminal_text(head) || saved_find_regex(reader, &json_opening, head, nullptr))
        return false;
    if (saved_find_regex(reader, &trace, head, nullptr))
        return true;
    size_t line_count = 0, timed_count = 0;
    for (Slice rest = head, text;
         line_count < MAX_PROBED_LINE_COUNT && slice_read_line(&rest, &text);) {
        SavedTextLine line = parse_text_line(reader, text);
        if (line.has_importance || line.prefix > PREFIX_TIME)
            return true;
        line_count += slice_trim(text).size > 0;
        timed_count += line.prefix == PREFIX_TIME;
    }
    // Data files start their lines with times too, and hold words such as "failed".
    if (!is_named && (timed_count || slice_contains(get_first_line(head), S("\t"))))
        return false;
    return 2 * timed_count > line_count ||
           (line_count <= MAX_PLAIN_ERROR_LINE_COUNT && is_error_text(reader, slice_trim(head)));
}

// Whether nothing in the prefix of `line` separates it from the record.
static bool is_same_stream(const TextRecord *record, const SavedTextLine *line) {
    if (line->prefix == PREFIX_NONE)
        return true;
    return line->prefix <= PREFIX_RELAY && line->channel == record->first.channel &&
           (line->prefix == PREFIX_RELAY || record->has_prefix_on_each_line);
}

static bool continues_record(const TextRecord *record, const SavedTextLine *line,
                             TextLineKind kind) {
    TextTraceState state = record->state;
    if (!record->text.size || line->prefix == PREFIX_JOB_MESSAGE)
        return false;
    bool is_in_stream = is_same_stream(record, line);
    // A job message is printed in one piece, and may quote several traces.
    if (record->first.prefix == PREFIX_JOB_MESSAGE && is_in_stream && kind == LINE_OTHER)
        return state != TRACE_JAVA_FRAMES;
    Slice previous = slice_trim(buffer_view(&record->text));
    bool is_announced = is_in_stream && slice_ends_with(previous, S(":"));
    switch (kind) {
    case LINE_PYTHON_HEADER:
        return state == TRACE_PYTHON_LINK || is_announced ||
               (state == TRACE_NONE && is_in_stream && record->first.prefix == PREFIX_LOGGER &&
                record->first.importance == IMPORTANCE_ERROR) ||
               (record->first.prefix == PREFIX_JOB_MESSAGE && is_in_stream &&
                !slice_starts_with(line->text, S("Traceback")));
    case LINE_GO:
        return is_in_stream &&
               (state == TRACE_GO || !slice_starts_with(line->text, S("panic: ")) || is_announced);
    case LINE_EXCEPTION:
        return state == TRACE_PYTHON_FRAMES || state == TRACE_PYTHON_LINK || is_announced ||
               (state == TRACE_GO && is_in_stream);
    case LINE_OTHER:
        if (state == TRACE_PYTHON_FRAMES)
            return line->prefix <= PREFIX_RELAY;
        return state == TRACE_NONE
                   ? line->prefix == PREFIX_NONE && record->first.importance >= IMPORTANCE_WARNING
                   : state != TRACE_JAVA_FRAMES && is_in_stream;
    default:
        return true;
    }
}

static TextTraceState get_next_state(TextTraceState state, TextLineKind kind) {
    if (state == TRACE_GO || kind == LINE_BLANK || kind == LINE_INDENTED)
        return state;
    switch (kind) {
    case LINE_PYTHON_HEADER:
    case LINE_PYTHON_FRAME:
        return TRACE_PYTHON_FRAMES;
    case LINE_PYTHON_LINK:
        return TRACE_PYTHON_LINK;
    case LINE_JAVA_FRAME:
        return TRACE_JAVA_FRAMES;
    case LINE_JAVA_CAUSE:
        return TRACE_HEADER;
    case LINE_GO:
        return TRACE_GO;
    default:
        if (state == TRACE_PYTHON_FRAMES || state == TRACE_PYTHON_LINK)
            return TRACE_PYTHON_MESSAGE;
        return kind == LINE_EXCEPTION ? TRACE_HEADER : state;
    }
}

// A logger prints the trace of a caught exception under its message.
static bool is_handled_exception_message(SavedReader *reader, const TextRecord *record) {
    static LazyRegex failure_word = {.source =
                                         "(?i)error|exception|fail|retry|unable|cannot|could not"};
    return record->first.prefix >= PREFIX_LOGGER && record->state == TRACE_NONE &&
           record->first.importance < IMPORTANCE_ERROR &&
           saved_find_regex(reader, &failure_word, buffer_view(&record->text), nullptr);
}

static void start_record(SavedReader *reader, const SavedTextLine *line) {
    TextRecord *record = &reader->text->record;
    bool was_handled = line->prefix < PREFIX_LOGGER && is_handled_exception_message(reader, record);
    emit_text_record(reader, record);
    record->text.size = 0;
    *record = (TextRecord){.first = *line, .text = record->text, .was_handled = was_handled};
    record->first.text = (Slice){};
}

// Whether a row of the console is the next line of a trace that was logged a line to an entry.
static bool is_next_trace_row(SavedReader *reader, Slice text, TextLineKind kind) {
    static LazyRegex go_stack_line = {
        .source = "^(?:\\s|goroutine |\\[signal |created by |[^\\s(]+\\(.*\\)\\s*$)"};
    TextTraceState state = reader->text->record.state;
    if (state == TRACE_GO)
        return saved_find_regex(reader, &go_stack_line, text, nullptr);
    if (state == TRACE_PYTHON_FRAMES)
        return kind != LINE_PYTHON_HEADER;
    return state == TRACE_PYTHON_LINK || kind == LINE_PYTHON_LINK || kind == LINE_JAVA_FRAME ||
           kind == LINE_JAVA_CAUSE;
}

// Inside a trace, the line after a row's time decides whether the row starts a record. Returns true
// if `line` is held back until then.
static bool defer_row_heading(SavedReader *reader, const SavedTextLine *line, TextLineKind kind) {
    TextReader *text = reader->text;
    if (kind == LINE_BLANK && line->prefix == PREFIX_TIME && text->record.state != TRACE_NONE &&
        !text->record.has_prefix_on_each_line) {
        text->heading = *line;
        return true;
    }
    if (text->heading.prefix && kind != LINE_BLANK) {
        if (line->prefix != PREFIX_NONE || !is_next_trace_row(reader, line->text, kind))
            start_record(reader, &text->heading);
        text->heading = (SavedTextLine){};
    }
    return false;
}

void text_reader_add_line(SavedReader *reader, Slice text) {
    if (!reader->text) {
        reader->text = NEW(TextReader);
        reader->text->time = TIME_UNKNOWN;
    }
    TextRecord *record = &reader->text->record;
    SavedTextLine line = parse_text_line(reader, text);
    TextLineKind kind = classify_line(reader, line.text);
    if (line.time != TIME_UNKNOWN)
        reader->text->time = line.time;
    line.time = reader->text->time;
    if (slice_starts_with(line.text, S("```")) || defer_row_heading(reader, &line, kind))
        return;
    if (record->expects_source && kind == LINE_OTHER && line.prefix <= PREFIX_RELAY)
        kind = LINE_INDENTED;
    // The console copies a row's time, and java.util.logging prints its own, on a separate line.
    bool is_heading = kind == LINE_BLANK && line.prefix != PREFIX_NONE &&
                      line.prefix != PREFIX_RELAY && !record->has_prefix_on_each_line;
    if (is_heading || !continues_record(record, &line, kind)) {
        if (record->state == TRACE_PYTHON_FRAMES && line.prefix == PREFIX_LOGGER &&
            kind == LINE_OTHER) {
            // Another thread logged between two frames.
            TextRecord between = {.first = line};
            buffer_append(&between.text, line.text);
            emit_text_record(reader, &between);
            buffer_free(&between.text);
            return;
        }
        // A prefix alone on its line applies to the text under it.
        if (record->text.size || line.prefix != PREFIX_NONE)
            start_record(reader, &line);
        if (kind == LINE_BLANK)
            return;
    } else {
        record->has_prefix_on_each_line |= line.prefix != PREFIX_NONE;
        buffer_push(&record->text, '\n');
    }
    buffer_append(&record->text, line.text);
    record->state = get_next_state(record->state, kind);
    record->expects_source = kind == LINE_PYTHON_FRAME && !is_space(*line.text.data);
}

void text_reader_finish(SavedReader *reader) {
    TextReader *text = reader->text;
    if (!text)
        return;
    emit_text_record(reader, &text->record);
    flush_pending_error(reader);
    buffer_free(&text->pending_text);
    buffer_free(&text->record.text);
    id_map_free(&text->failures);
    free(text);
    reader->text = nullptr;
}

static void read_text(SavedReader *reader) {
    reader->job->entries.is_present = true;
    CLEANUP(buffer_free) Buffer previous = {}, margin = {};
    NotebookTrace notebook = {};
    // Reading is one line ahead, because a trace's second line reveals the margin of its first.
    for (bool has_line = true; has_line; saved_reset_record(reader)) {
        Slice line;
        has_line = saved_read_line(reader, &line);
        line = has_line ? remove_terminal_codes(reader, line) : S("");
        detect_margin(reader, buffer_view(&previous), line, &margin);
        Slice text =
            remove_margin(previous.size ? buffer_view(&previous) : S(""), buffer_view(&margin));
        if (!consume_notebook_line(reader, text, &notebook))
            text_reader_add_line(reader, text);
        previous.size = 0;
        buffer_append(&previous, line);
    }
    buffer_free(&notebook.file);
    buffer_free(&notebook.function);
}

const SavedFormat saved_text_format = {is_saved_text, read_text};
