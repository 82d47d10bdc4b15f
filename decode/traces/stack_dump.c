// Parses stacks without an exception: those of a crashed process and of a stuck step.
#include "decode/traces/languages.h"

#define PYTHON_CRASH "Fatal Python error"
#define JVM_CRASH "A fatal error has been detected by the Java Runtime Environment"

// Reads the first stack in `text`, in printed order. A later one belongs to another thread.
static void read_frames(Slice text, Exception *exception, Trace *trace, Arena *arena) {
    for (Slice line; slice_split(&text, '\n', &line);) {
        StackFrame frame, *last = exception->frame_count
                                      ? &exception->frames[exception->frame_count - 1]
                                      : nullptr;
        bool is_python = parse_python_frame(line, &frame);
        if (is_python || parse_java_frame(line, &frame)) {
            exception->language = is_python ? SDK_PYTHON : SDK_JAVA;
            if (may_add_frame(trace, exception))
                ARENA_PUSH(arena, exception->frames, exception->frame_count, frame);
        } else if (last && !slice_trim(line).size) {
            // Beam's Python worker puts a blank line between the frames of a stuck step.
            if (!parse_python_frame(get_first_line(text), &frame))
                return;
        } else if (last && slice_contains(line, S("(most recent call"))) {
            return;
        } else if (last && exception->language == SDK_PYTHON && !last->source.data &&
                   measure_indent(line)) {
            last->source = slice_trim(line);
        }
    }
}

// faulthandler prints every thread, innermost frame first.
static void read_python_crash(Slice text, Exception *exception, Trace *trace, Arena *arena) {
    *exception = (Exception){.type = S(PYTHON_CRASH), .language = SDK_PYTHON};
    text = slice_skip(text, strlen(PYTHON_CRASH ": "));
    size_t start = MIN_OF(slice_find(text, S("Current thread 0x")), slice_find(text, S("Stack (")));
    size_t end = MIN_OF(start, slice_find(text, S("Thread 0x")));
    exception->message = slice_trim(get_first_line(slice_limit(text, end)));
    read_frames(slice_skip(text, start), exception, trace, arena);
}

// The first line after `heading` that has content, without its comment sign.
static Slice find_line_after(Slice text, Slice heading) {
    Slice rest = slice_skip(text, slice_find(text, heading)), line;
    slice_split(&rest, '\n', &line);
    while (slice_split(&rest, '\n', &line)) {
        line = slice_trim(line);
        slice_strip_prefix(&line, S("#"));
        if (slice_trim(line).size)
            return slice_trim(line);
    }
    return (Slice){};
}

// The frame is native, `C  [libz.so+0x1f]  inflate+0x2`, or a method, `J 42 c2 a.B.c(I)V …`.
static void read_jvm_crash(Slice text, Exception *exception, Arena *arena) {
    Slice signal = find_line_after(text, S(JVM_CRASH));
    *exception = (Exception){.type = S(JVM_CRASH_TYPE),
                             .message = slice_limit(signal, slice_find(signal, S(" ("))),
                             .language = SDK_JAVA};
    Slice line = find_line_after(text, S("Problematic frame:"));
    size_t open = slice_find(line, S(" [")), arguments = slice_find(line, S("("));
    StackFrame frame = {};
    if (open < arguments) {
        line = slice_skip(line, open + 2);
        frame.file = slice_limit(line, slice_find(line, S("+0x")));
        line = slice_trim(slice_skip(line, slice_find(line, S("]")) + 1));
        frame.function = slice_limit(line, slice_find(line, S("+0x")));
    } else if (arguments != SLICE_NOT_FOUND) {
        line = slice_limit(line, arguments);
        frame.function = slice_skip(line, slice_find_last(line, S(" ")) + 1);
    }
    if (frame.file.size || frame.function.size)
        ARENA_PUSH(arena, exception->frames, exception->frame_count, frame);
}

static bool is_stuck_warning(Slice line) {
    return slice_contains(line, S("Operation ongoing ")) ||
           slice_contains(line, S("Processing stuck ")) ||
           slice_contains(line, S("Processing of an element in "));
}

static Exception read_stuck_warning(Slice text, Trace *trace, Arena *arena) {
    Exception exception = {.message = text};
    if (read_go_stack(text, &exception, trace, arena))
        exception.language = SDK_GO;
    else
        read_frames(text, &exception, trace, arena);
    if (exception.language == SDK_PYTHON)
        reverse_frames(&exception);
    return exception;
}

bool read_stack_dump(Slice text, Trace *trace, Arena *arena) {
    Exception exception;
    if (split_java_header(text, &exception) && is_exception_name(exception.type))
        return false;
    Slice line = get_first_line(text);
    size_t crash = slice_find(line, S(PYTHON_CRASH ": "));
    // An interpreter that cannot start prints an ordinary traceback.
    if (crash != SLICE_NOT_FOUND && !slice_contains(text, S(PYTHON_HEADER)))
        read_python_crash(slice_skip(text, crash), &exception, trace, arena);
    else if (slice_contains(slice_limit(text, line.size + 2 * sizeof JVM_CRASH), S(JVM_CRASH)))
        read_jvm_crash(text, &exception, arena);
    else if (is_stuck_warning(line))
        exception = read_stuck_warning(text, trace, arena);
    else
        return false;
    trace->language = exception.type.size ? exception.language : SDK_UNKNOWN;
    ARENA_PUSH(arena, trace->chain, trace->chain_count, exception);
    if (exception.language == SDK_JAVA)
        find_java_dofn(trace, 0);
    return true;
}
