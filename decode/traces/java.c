// Parses JVM traces, which list the outermost exception first and then each cause. Dataflow's job
// messages and its console each have their own frame format.
#include "decode/traces/languages.h"

#define NONE SIZE_MAX

typedef struct {
    Trace *trace;
    Arena *arena;
    Exception *exception; // the one being read; nullptr inside a suppressed exception's causes
    bool in_frames;
    Slice frame_indent;
    size_t top_indent;
    size_t suppressed_indent; // NONE outside a suppressed exception
} JavaTraceReader;

static bool is_method_name(Slice name, bool may_have_spaces) {
    for (size_t i = 0; (i += measure_dotted_name(slice_skip(name, i))) < name.size; i++)
        if (!is_one_of(name.data[i], "/<>@-+") && !(name.data[i] == ' ' && may_have_spaces))
            return false;
    return slice_contains(name, S(".")) && !slice_ends_with(name, S("."));
}

// Drops java.base/ and app//, but not the /0x… of a lambda's class.
static Slice strip_module(Slice name) {
    for (size_t at = name.size; at-- > 0;)
        if (name.data[at] == '/' && at + 1 < name.size && !is_digit(name.data[at + 1]))
            return slice_skip(name, at + 1);
    return name;
}

static bool read_location(Slice location, StackFrame *frame) {
    if (slice_starts_with(location, S("Unknown Source")) ||
        slice_equal(location, S("Native Method")) || slice_equal(location, S("<generated>")))
        return true;
    size_t colon = slice_find_last(location, S(":"));
    frame->file = slice_limit(location, colon);
    if (colon == SLICE_NOT_FOUND)
        return get_frame_language(frame) != SDK_UNKNOWN;
    Slice number = slice_skip(location, colon + 1);
    bool is_negative = slice_strip_prefix(&number, S("-"));
    bool is_number = consume_decimal(&number, &frame->line) && !number.size;
    if (is_negative)
        frame->line = 0;
    return is_number && frame->file.size;
}

bool parse_java_frame(Slice line, StackFrame *frame) {
    line = slice_trim(line);
    bool has_at = slice_strip_prefix(&line, S("at "));
    *frame = (StackFrame){};
    if (slice_strip_suffix(&line, S("(:0)"))) {
        slice_strip_suffix(&line, S("."));
        *frame = (StackFrame){.function = line, .owner = FRAME_HINT};
        return true;
    }
    size_t open = slice_find(line, S("("));
    Slice name = slice_trim(slice_limit(line, open));
    frame->function = strip_module(name);
    slice_strip_prefix(&frame->function, S("."));
    if (open == SLICE_NOT_FOUND)
        return has_at && is_method_name(name, false) &&
               is_class_name(slice_limit(name, slice_find_last(name, S("."))));
    Slice rest = slice_skip(line, open + 1);
    size_t close = slice_find(rest, S(")"));
    if (close == SLICE_NOT_FOUND || !read_location(slice_trim(slice_limit(rest, close)), frame))
        return false;
    // Logging libraries add the jar: ~[app.jar:1.0]
    Slice after = slice_trim(slice_skip(rest, close + 1));
    if (after.size && *after.data != '~' && *after.data != '[')
        return false;
    return is_method_name(name, has_at && slice_ends_with(frame->file, S(".kt")));
}

static void extend_message(Exception *exception, const char *end) {
    exception->message = slice_trim(slice_from_range(exception->message.data, end));
}

static void read_frame(JavaTraceReader *reader, Slice line, const StackFrame *frame) {
    Exception *exception = reader->exception;
    Slice indent = slice_limit(line, measure_indent(line));
    // If a tab-indented frame follows, the earlier frames were lines of the message.
    if (exception && exception->frame_count && slice_ends_with(indent, S("\t")) &&
        !slice_ends_with(reader->frame_indent, S("\t"))) {
        extend_message(exception, line.data);
        exception->frame_count = 0;
    }
    if (exception && may_add_frame(reader->trace, exception))
        ARENA_PUSH(reader->arena, exception->frames, exception->frame_count, *frame);
    reader->in_frames = true;
    reader->frame_indent = indent;
}

static void begin_exception(JavaTraceReader *reader, Exception *exception) {
    reader->exception = exception;
    reader->in_frames = false;
}

static void begin_cause(JavaTraceReader *reader, Exception exception) {
    Trace *trace = reader->trace;
    ARENA_PUSH(reader->arena, trace->chain, trace->chain_count, exception);
    begin_exception(reader, &trace->chain[trace->chain_count - 1]);
    reader->suppressed_indent = NONE;
}

static void split_after_name(Slice text, Exception *exception) {
    exception->type = slice_consume(&text, measure_type_name(text));
    if (!slice_strip_prefix(&text, S(";")))
        slice_strip_prefix(&text, S(":"));
    exception->message = slice_trim(text);
}

bool split_java_header(Slice text, Exception *exception) {
    if (split_header(text, exception))
        return true;
    size_t size = measure_type_name(text);
    if (size == text.size || !is_one_of(text.data[size], ";{([") ||
        !is_exception_name(slice_limit(text, size)))
        return false;
    split_after_name(text, exception);
    return true;
}

// Parses the message of `outer` as a wrapped exception's header. Excludes the types whose message
// is just a class name.
static bool find_wrapped_exception(const Exception *outer, Exception *inner, Trace *trace) {
    static const char *const naming[] = {"ClassNotFoundException", "NoClassDefFoundError",
                                         "NotSerializableException", "InstantiationException"};
    Slice name = get_short_type_name(outer->type);
    *inner = (Exception){};
    if (starts_with_any(name, naming, COUNT_OF(naming)) ||
        !split_java_header(strip_runner_prefixes(outer->message, trace), inner))
        return false;
    return slice_equal(name, S("UserCodeException")) ||
           (is_class_name(inner->type) &&
            (is_exception_name(inner->type) || slice_equal(name, S("ExecutionException"))));
}

// Without indentation, a cause belongs to the exception whose message names it.
static bool belongs_to_suppressed(const JavaTraceReader *reader, const Exception *cause,
                                  size_t indent) {
    if (reader->suppressed_indent == NONE)
        return false;
    if (reader->suppressed_indent > reader->top_indent)
        return indent >= reader->suppressed_indent;
    Trace *trace = reader->trace;
    Exception named;
    trace->partial = true;
    if (find_wrapped_exception(&trace->chain[trace->chain_count - 1], &named, trace))
        return !slice_equal(named.type, cause->type);
    return reader->exception && find_wrapped_exception(reader->exception, &named, trace) &&
           slice_equal(named.type, cause->type);
}

static bool split_class_header(Slice text, Exception *exception) {
    *exception = (Exception){};
    return split_java_header(text, exception) &&
           (is_class_name(exception->type) || is_exception_name(exception->type));
}

// After the frames, any "Caused by:" line is a cause. Before them, it must have an exception name.
static bool split_cause(const JavaTraceReader *reader, Slice text, Exception *exception) {
    if (split_class_header(text, exception))
        return true;
    split_after_name(text, exception);
    return reader->in_frames && exception->type.size;
}

static bool read_heading(JavaTraceReader *reader, Slice line) {
    size_t indent = measure_indent(line);
    Slice rest = slice_trim(line);
    Exception exception;
    if (slice_strip_prefix(&rest, S("Caused by: ")) && split_cause(reader, rest, &exception)) {
        if (belongs_to_suppressed(reader, &exception, indent)) {
            begin_exception(reader, nullptr);
            return true;
        }
        // The first line's indent is gone if the whole text was indented and then trimmed.
        if (indent > reader->top_indent &&
            !(reader->in_frames && indent < reader->frame_indent.size))
            return false;
        reader->top_indent = indent;
        begin_cause(reader, exception);
        return true;
    }
    if (!slice_strip_prefix(&rest, S("Suppressed: ")) || !split_class_header(rest, &exception) ||
        !(reader->in_frames || indent))
        return false;
    Trace *trace = reader->trace;
    ARENA_PUSH(reader->arena, trace->related, trace->related_count,
               (RelatedException){RELATED_SUPPRESSED, exception});
    begin_exception(reader, &trace->related[trace->related_count - 1].exception);
    reader->suppressed_indent = MIN_OF(reader->suppressed_indent, indent);
    return true;
}

static bool is_elision(Slice content) {
    return slice_starts_with(content, S("...")) &&
           (slice_ends_with(content, S(" more")) || slice_ends_with(content, S(" omitted")));
}

// `content` is the last line. It is truncated if it is a proper prefix of the enclosing exception's
// message.
static bool is_truncated_cause(const JavaTraceReader *reader, Slice content) {
    Exception exception;
    if (!reader->in_frames || !slice_strip_prefix(&content, S("Caused by: ")))
        return false;
    Slice outer_message = reader->trace->chain[reader->trace->chain_count - 1].message;
    if (slice_starts_with(outer_message, content))
        return content.size < outer_message.size;
    return !split_class_header(content, &exception) ||
           (exception.type.size == content.size && !is_exception_name(exception.type));
}

static void read_line(JavaTraceReader *reader, Slice line, Slice following) {
    Slice content = slice_trim(line);
    StackFrame frame;
    bool is_last = !following.size;
    if (is_last && is_truncated_cause(reader, content)) {
        reader->trace->partial = true;
        return;
    }
    if (!content.size || read_heading(reader, line))
        return;
    if (parse_java_frame(line, &frame)) {
        read_frame(reader, line, &frame);
        // Only the console prints a frame without a location, and it does not indent with a tab.
        reader->trace->partial |= is_last && *line.data == '\t' && !slice_contains(line, S("("));
    } else if (is_elision(content)) {
        reader->in_frames = true;
    } else if (is_last && (reader->in_frames || slice_starts_with(line, S("\tat")))) {
        reader->trace->partial = true;
    } else if (reader->exception && !reader->in_frames) {
        extend_message(reader->exception, slice_get_end(content));
    }
}

// Skips any log prefix, and returns `text` from the first exception name on.
static Slice find_header(Slice text) {
    Slice fallback = {};
    Exception exception;
    StackFrame frame;
    if (split_class_header(text, &exception) && is_class_name(exception.type))
        return text;
    for (Slice rest = text, line;
         slice_split(&rest, '\n', &line) && !parse_java_frame(line, &frame);)
        for (Slice words = slice_trim(line), word; slice_split(&words, ' ', &word);) {
            if (!split_class_header(word, &exception) ||
                (words.size && word.size == exception.type.size))
                continue;
            Slice from_here = slice_from_range(word.data, slice_get_end(text));
            if (is_class_name(exception.type) && is_exception_name(exception.type))
                return from_here;
            fallback = fallback.data ? fallback : from_here;
        }
    return fallback;
}

// An exception constructed from a cause has that cause's header as its message.
static void unwrap_root(Trace *trace, Arena *arena) {
    Exception inner;
    while (find_wrapped_exception(&trace->chain[trace->chain_count - 1], &inner, trace) &&
           may_add_exception(trace, trace->chain_count)) {
        Exception *outer = &trace->chain[trace->chain_count - 1];
        if (slice_contains(slice_limit(outer->message, 64), S("SDK harness"))) {
            // The runner embedded the worker's trace in its message, so the frames belong to
            // `inner`.
            inner.frames = outer->frames;
            inner.frame_count = outer->frame_count;
            outer->frame_count = 0;
        }
        trace->partial |= outer->frame_count > 0;
        ARENA_PUSH(arena, trace->chain, trace->chain_count, inner);
    }
}

void find_java_dofn(Trace *trace, size_t first) {
    for (size_t i = trace->chain_count; i-- > first;)
        for (size_t at = 0; at < trace->chain[i].frame_count; at++) {
            Slice function = trace->chain[i].frames[at].function;
            size_t end = slice_find(function, S("$DoFnInvoker"));
            if (end != SLICE_NOT_FOUND) {
                trace->dofn = slice_limit(function, end);
                return;
            }
        }
}

void read_java_trace(Slice text, Trace *trace, Arena *arena) {
    JavaTraceReader reader = {.trace = trace, .arena = arena};
    size_t first = trace->chain_count;
    Slice rest = find_header(text), line;
    Exception outermost = {.message = slice_limit(text, 0)};
    if (slice_split(&rest, '\n', &line)) {
        split_java_header(slice_trim_end(line, is_space), &outermost);
    } else {
        rest = text;
        trace->partial = true;
    }
    begin_cause(&reader, outermost);
    while (slice_split(&rest, '\n', &line) &&
           may_add_exception(trace, trace->chain_count + trace->related_count))
        read_line(&reader, line, rest);
    unwrap_root(trace, arena);
    // UserCodeException always has a cause.
    trace->partial |=
        slice_ends_with(trace->chain[trace->chain_count - 1].type, S(".UserCodeException"));
    find_java_dofn(trace, first);
}
