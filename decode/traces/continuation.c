#include "decode/traces/continuation.h"

#include "decode/traces/languages.h"

// Consecutive lines without trace syntax after which the trace has ended.
constexpr size_t MAX_UNRECOGNIZED_LINES = 20;

typedef enum {
    STATE_TEXT,
    STATE_PYTHON_FRAMES,
    STATE_PYTHON_SOURCE, // after a frame's location
    STATE_PYTHON_MESSAGE,
    STATE_PYTHON_DUMP,
    STATE_JAVA_MESSAGE,
    STATE_JAVA_FRAMES,
    STATE_GO_PANIC,
} ContinuationState;

typedef enum {
    LINE_ENDS_TRACE,
    LINE_IS_PART,
    LINE_IS_PART_IF_CONTINUED, // such as a later line of a message, if frames follow
    LINE_IS_UNRELATED,
} LineRole;

#define STARTS_WITH_ANY(text, ...)                                                                 \
    starts_with_any(text, (const char *const[]){__VA_ARGS__},                                      \
                    COUNT_OF(((const char *const[]){__VA_ARGS__})))

static bool is_java_frame(Slice content) {
    StackFrame frame;
    return slice_starts_with(content, S("at ")) && parse_java_frame(content, &frame);
}

static bool is_python_location(Slice content) {
    return slice_starts_with(content, S("File \""));
}

static bool is_python_chain_link(Slice content) {
    return slice_equal(content, S(PYTHON_CAUSE)) || slice_equal(content, S(PYTHON_CONTEXT));
}

static bool has_logger_prefix(Slice content) {
    return STARTS_WITH_ANY(content, "DEBUG:", "INFO:", "WARNING:", "ERROR:", "CRITICAL:");
}

// Without indentation, a line of code such as `else:` has the form of a header too.
static bool is_python_header(Slice line) {
    Exception exception;
    return split_header(line, &exception) && !has_logger_prefix(line) &&
           (is_exception_name(exception.type) || is_upper(*line.data) ||
            (slice_contains(exception.type, S(".")) && slice_contains(line, S(":"))));
}

static bool is_java_header(Slice content) {
    Exception exception;
    return slice_starts_with(content, S("Exception in thread \"")) ||
           (split_java_header(content, &exception) && is_class_name(exception.type));
}

static bool is_go_stack_line(Slice content) {
    Slice function = slice_limit(content, slice_find(content, S("(")));
    return STARTS_WITH_ANY(content, "goroutine ", "[signal ", "created by ", "runtime stack:") ||
           (slice_ends_with(content, S(")")) && !slice_contains(function, S(" "))) ||
           (slice_contains(content, S(".go:")) &&
            !slice_contains(slice_limit(content, slice_find(content, S(".go:"))), S(" ")));
}

static ContinuationState get_initial_state(Slice content) {
    if (slice_ends_with(content, S(PYTHON_HEADER)) ||
        slice_ends_with(content, S("Current Traceback:")))
        return STATE_PYTHON_FRAMES;
    if (slice_starts_with(content, S("Fatal Python error: ")))
        return STATE_PYTHON_DUMP;
    if (STARTS_WITH_ANY(content, "panic: ", "fatal error: "))
        return STATE_GO_PANIC;
    return is_java_header(content) ? STATE_JAVA_MESSAGE : STATE_TEXT;
}

static LineRole advance_python(ContinuationState *state, Slice line, Slice content) {
    bool is_nested = measure_indent(line) || is_one_of(*content.data, "|+^~");
    if (is_python_chain_link(content)) {
        *state = STATE_TEXT; // find_trace_continuation accepts the next header
        return LINE_IS_PART;
    }
    if (*state == STATE_PYTHON_MESSAGE)
        return is_nested || is_one_of(*content.data, "{}[]\"") ? LINE_IS_PART
               : get_initial_state(content) == STATE_TEXT      ? LINE_IS_PART_IF_CONTINUED
                                                               : LINE_ENDS_TRACE;
    if (slice_equal(line, S(PYTHON_HEADER)))
        return LINE_ENDS_TRACE;
    if (has_logger_prefix(line))
        return LINE_IS_UNRELATED;
    bool expects_source = *state == STATE_PYTHON_SOURCE;
    *state = is_python_location(content) ? STATE_PYTHON_SOURCE
             : is_python_header(line)    ? STATE_PYTHON_MESSAGE
                                         : STATE_PYTHON_FRAMES;
    return is_nested || expects_source || *state != STATE_PYTHON_FRAMES ? LINE_IS_PART
                                                                        : LINE_IS_UNRELATED;
}

static LineRole advance_java(ContinuationState *state, Slice content) {
    if (is_java_frame(content) || (*state != STATE_TEXT && slice_starts_with(content, S("... ")))) {
        *state = STATE_JAVA_FRAMES;
        return LINE_IS_PART;
    }
    if (*state != STATE_TEXT && STARTS_WITH_ANY(content, "Caused by: ", "Suppressed: ")) {
        *state = STATE_JAVA_MESSAGE;
        return LINE_IS_PART;
    }
    return *state == STATE_JAVA_MESSAGE && get_initial_state(content) == STATE_TEXT
               ? LINE_IS_PART_IF_CONTINUED
               : LINE_ENDS_TRACE;
}

static LineRole advance_state(ContinuationState *state, Slice line) {
    Slice content = slice_trim(line);
    if (!content.size)
        return LINE_IS_PART_IF_CONTINUED;
    switch (*state) {
    case STATE_PYTHON_FRAMES:
    case STATE_PYTHON_SOURCE:
    case STATE_PYTHON_MESSAGE:
        return advance_python(state, line, content);
    case STATE_PYTHON_DUMP:
        return STARTS_WITH_ANY(content, "File \"", "Thread 0x", "Current thread", "Stack (most",
                               "Python runtime state", "Extension modules", "Garbage-collecting",
                               "<no Python frame>", "Binary file", "...")
                   ? LINE_IS_PART
                   : LINE_ENDS_TRACE;
    case STATE_GO_PANIC:
        return is_go_stack_line(content) || (measure_indent(line) && is_crash_dump(content))
                   ? LINE_IS_PART
               : get_initial_state(content) == STATE_TEXT ? LINE_IS_UNRELATED
                                                          : LINE_ENDS_TRACE;
    default:
        return advance_java(state, content);
    }
}

size_t find_trace_continuation(Slice head, const Slice *lines, size_t line_count, bool *is_part) {
    ContinuationState state = STATE_TEXT;
    Slice previous = {};
    for (Slice line; slice_read_line(&head, &line);) {
        if (advance_state(&state, line) == LINE_ENDS_TRACE)
            state = get_initial_state(slice_trim(line));
        previous = slice_trim(line).size ? slice_trim(line) : previous;
    }
    size_t end = 0;
    for (size_t i = 0; i < line_count && i - end < MAX_UNRECOGNIZED_LINES; i++) {
        Slice content = slice_trim(lines[i]);
        LineRole role = LINE_IS_PART;
        if (is_python_chain_link(previous) && slice_ends_with(content, S(PYTHON_HEADER)))
            state = STATE_PYTHON_FRAMES;
        else
            role = advance_state(&state, lines[i]);
        if (role == LINE_ENDS_TRACE)
            break;
        is_part[i] = role != LINE_IS_UNRELATED;
        if (role == LINE_IS_PART) {
            end = i + 1;
            previous = content;
        }
    }
    return end;
}

bool is_crash_dump(Slice text) {
    ContinuationState state = get_initial_state(slice_trim(get_first_line(text)));
    return state == STATE_PYTHON_DUMP || state == STATE_GO_PANIC;
}

bool is_stuck_warning_without_stack(Slice text) {
    text = slice_trim(text);
    // Go's warning, which names a transform, never has a stack.
    return STARTS_WITH_ANY(text, "Operation ongoing", "Processing stuck") &&
           !slice_starts_with(text, S("Operation ongoing in transform")) &&
           !slice_contains(text, S("\n"));
}

bool is_trace_fragment(Slice text) {
    text = slice_trim(text);
    return !slice_contains(text, S("\n")) &&
           (is_python_location(text) || is_java_frame(text) || is_crash_dump(text) ||
            slice_starts_with(text, S("goroutine ")) || slice_ends_with(text, S(PYTHON_HEADER)));
}
