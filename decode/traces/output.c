// Finds the trace that terminated a program in its output.
#include "decode/traces/languages.h"

// A program that prints more lines than this has handled its exception.
#define MAX_MESSAGE_LINES 50
#define MAX_TRAILING_LINES 5

typedef struct {
    enum { OUTSIDE, PYTHON_FRAMES, PYTHON_MESSAGE, JAVA_MESSAGE, JAVA_FRAMES } state;
    size_t start, end; // of the last trace
    size_t header;     // of a JVM exception whose frames may follow
    size_t message_lines;
    bool is_linked; // Python has announced another exception of the same chain
} FinalTraceSearch;

// Matches the default formats of Python's and Java's loggers.
static bool is_log_record(Slice line) {
    static const char *const starts[] = {"DEBUG:",  "INFO:", "WARNING:", "ERROR:", "CRITICAL:",
                                         "SEVERE:", "INFO ", "WARN ",    "ERROR ", "[main] "};
    int64_t year;
    Slice dated = line;
    return starts_with_any(line, starts, COUNT_OF(starts)) ||
           (consume_decimal(&dated, &year) && year > 1970 && slice_starts_with(dated, S("-")));
}

static bool is_java_header(Slice line) {
    Exception exception;
    return split_java_header(line, &exception) && is_class_name(exception.type);
}

static bool is_in_python(const FinalTraceSearch *search) {
    return search->state == PYTHON_FRAMES || search->state == PYTHON_MESSAGE;
}

static bool scan_python_line(FinalTraceSearch *search, Slice line, size_t at) {
    Slice content = slice_trim(line);
    Exception exception;
    bool is_group_line = *content.data == '|' || slice_starts_with(content, S("+-"));
    bool is_link = slice_equal(content, S(PYTHON_CAUSE)) || slice_equal(content, S(PYTHON_CONTEXT));
    if (is_link && !is_in_python(search)) {
        search->start = search->header; // an exception that was never raised has no traceback
    } else if (!is_group_line && slice_ends_with(content, S(PYTHON_HEADER))) {
        bool is_in_message =
            is_in_python(search) && split_header(content, &exception) && !is_log_record(line);
        if (!search->is_linked && !is_in_message)
            search->start = at;
        search->state = PYTHON_FRAMES;
        search->message_lines = 0;
    } else if (!is_in_python(search)) {
        return false;
    } else if (is_log_record(line)) {
        search->state = search->state == PYTHON_MESSAGE ? OUTSIDE : search->state;
        return true;
    } else if (search->state == PYTHON_FRAMES) {
        if (split_header(line, &exception) || slice_starts_with(content, S("+-")))
            search->state = PYTHON_MESSAGE;
    } else if (!is_group_line && ++search->message_lines > MAX_MESSAGE_LINES) {
        search->state = OUTSIDE;
        return false;
    }
    search->is_linked = is_link;
    search->end = at + 1;
    return true;
}

static void scan_java_line(FinalTraceSearch *search, Slice line, size_t at) {
    Slice content = slice_trim(line);
    StackFrame frame;
    bool is_frame = slice_starts_with(content, S("at ")) && parse_java_frame(line, &frame);
    if (is_frame || (search->state == JAVA_FRAMES && slice_starts_with(content, S("... ")))) {
        if (search->state == JAVA_MESSAGE)
            search->start = search->header;
        search->state = search->state == OUTSIDE ? OUTSIDE : JAVA_FRAMES;
        search->end = search->state == OUTSIDE ? search->end : at + 1;
    } else if (search->state == JAVA_FRAMES && (slice_starts_with(content, S("Caused by: ")) ||
                                                slice_starts_with(content, S("Suppressed: ")))) {
        search->state = JAVA_MESSAGE;
        search->header = search->start;
        search->end = at + 1;
    } else if (slice_starts_with(line, S("Exception in thread \"")) ||
               (search->state != JAVA_MESSAGE && is_java_header(line))) {
        search->state = JAVA_MESSAGE;
        search->header = at;
    } else if (search->state == OUTSIDE) {
        search->header = at;
    }
}

Slice find_final_trace(const Slice *lines, size_t count, size_t *last, Arena *arena) {
    FinalTraceSearch search = {};
    for (size_t at = 0; at < count; at++) {
        // Python's argparse exits without a trace, so any before this was handled.
        if (slice_starts_with(lines[at], S("usage: ")) && search.state != PYTHON_FRAMES)
            search = (FinalTraceSearch){};
        else if (slice_trim(lines[at]).size && !scan_python_line(&search, lines[at], at))
            scan_java_line(&search, lines[at], at);
    }
    if (search.end <= search.start || count - search.end > MAX_TRAILING_LINES)
        return (Slice){};
    Buffer text = {};
    for (size_t at = search.start; at < search.end; at++)
        if (at == search.start || !is_log_record(lines[at])) {
            buffer_append(&text, lines[at]);
            buffer_push(&text, '\n');
        }
    *last = search.end - 1;
    return slice_trim(arena_move(arena, &text));
}
