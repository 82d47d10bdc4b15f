// Undoes the escaping and flattening of traces by JSON strings, reprs and one-line logs.
#include "base/unescape.h"
#include "decode/traces/languages.h"

#define MAX_ESCAPE_DEPTH 3
#define MAX_FRAME_BYTES 1024
#define NO_BREAK_SPACE "\u00a0"

typedef struct {
    char *data;
    size_t size;
} OutputText;

static void append_text(OutputText *out, Slice text) {
    memcpy(out->data + out->size, text.data, text.size);
    out->size += text.size;
}

static Slice normalize_line_ends(Slice text, Arena *arena) {
    OutputText out = {arena_alloc(arena, text.size), 0};
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] != '\r')
            out.data[out.size++] = text.data[i];
        else if (i + 1 < text.size && text.data[i + 1] != '\n' && text.data[i + 1] != '\r')
            out.data[out.size++] = '\n';
    return (Slice){out.data, out.size};
}

// A web page indents with no-break spaces, or has them for every space. Otherwise those inside a
// line are data, and stay.
static Slice restore_spaces(Slice text, Arena *arena) {
    OutputText out = {arena_alloc(arena, text.size), 0};
    bool has_space = slice_contains(text, S(" "));
    for (bool is_indent = true; text.size;) {
        Slice next = (is_indent || !has_space) && slice_strip_prefix(&text, S(NO_BREAK_SPACE))
                         ? S(" ")
                         : slice_consume(&text, 1);
        is_indent = *next.data == '\n' || (is_indent && is_space(*next.data));
        append_text(&out, next);
    }
    return slice_trim((Slice){out.data, out.size});
}

// A message may contain \n too, so require an escape next to trace syntax.
static bool is_escaped(Slice text) {
    static const char *const markers[] = {
        "call last):\\",  "\\n  File ",    "\\tat ",           "\\n    at ",  "\\nat ",
        "\\nCaused by: ", "\\tcaused by:", "\\nFull error:\\", "[running]:\\"};
    if (!memchr(text.data, '\\', text.size))
        return false;
    return contains_any(text, markers, COUNT_OF(markers));
}

// The quotes around an escaped text are not part of it.
static Slice strip_quotes(Slice text) {
    if (text.size < 2 || (*text.data != '"' && *text.data != '\''))
        return text;
    Slice quote = slice_consume(&text, 1);
    slice_strip_suffix(&text, quote);
    return text;
}

static Slice peek_word(Slice text) {
    size_t size = 0;
    while (size < text.size && !is_space(text.data[size]))
        size++;
    return slice_limit(text, size);
}

// The size of the JVM frame at the start of the text, or 0.
static size_t measure_java_frame(Slice text) {
    bool has_at = slice_starts_with(text, S("at "));
    Slice name = peek_word(slice_skip(text, has_at ? 3 : 0));
    if (!name.size || !memchr(name.data, '.', name.size))
        return 0;
    if (!memchr(name.data, '(', name.size) &&
        !(has_at && slice_starts_with(slice_skip(text, 3 + name.size), S(" ("))))
        return 0;
    size_t close = slice_find(slice_limit(text, MAX_FRAME_BYTES), S(")"));
    StackFrame frame;
    return close != SLICE_NOT_FOUND && parse_java_frame(slice_limit(text, close + 1), &frame)
               ? close + 1
               : 0;
}

// Measures: File "main.py", line 3, in price
static size_t measure_python_frame(Slice text) {
    if (!slice_starts_with(text, S("File \"")))
        return 0;
    size_t at = slice_find(slice_limit(text, MAX_FRAME_BYTES), S("\", line "));
    if (at == SLICE_NOT_FOUND)
        return 0;
    Slice rest = slice_skip(text, at + strlen("\", line "));
    int64_t line;
    consume_decimal(&rest, &line);
    if (slice_strip_prefix(&rest, S(", in ")) || slice_strip_prefix(&rest, S(" in ")))
        rest = slice_skip(rest, peek_word(rest).size);
    return text.size - rest.size;
}

static size_t measure_python_marker(Slice text) {
    static const char *const sentences[] = {PYTHON_HEADER, PYTHON_CAUSE, PYTHON_CONTEXT,
                                            PYTHON_GROUP_HEADER, "+ " PYTHON_GROUP_HEADER};
    for (size_t i = 0; i < COUNT_OF(sentences); i++)
        if (slice_starts_with(text, make_slice(sentences[i])))
            return strlen(sentences[i]);
    return 0;
}

// Any class name is accepted if it equals `raised`, the class in the preceding raise statement.
static bool starts_python_exception(Slice text, Slice raised) {
    Slice word = peek_word(text);
    Exception exception;
    bool has_colon = slice_ends_with(word, S(":"));
    if (!split_header(word, &exception))
        return false;
    if (has_colon)
        return is_exception_name(exception.type) || is_class_name(exception.type) ||
               slice_equal(get_short_type_name(exception.type), raised);
    Slice after = slice_skip(text, word.size);
    after = slice_skip(after, measure_indent(after));
    bool is_type = is_exception_name(exception.type) || is_class_name(exception.type) ||
                   slice_equal(exception.type, raised);
    return is_type && (!after.size || measure_python_marker(after) ||
                       slice_starts_with(after, S(PYTHON_ANNOTATION)));
}

// A token of a flattened trace, and the line breaks around it.
typedef struct {
    size_t size;       // bytes copied unchanged
    Slice before;      // replaces the preceding whitespace; absent to keep it
    Slice after;       // precedes the next token, unless that has its own `before`
    bool keeps_indent; // only the line break was replaced, so keep the indentation
} TraceToken;

typedef struct {
    size_t java_frames;
    bool in_python_frames, is_python, lacks_exception;
    bool has_gutter,
        starts_line; // `starts_line`: the word follows a bar that does not directly follow a frame
    Slice last_word, raised;
} UnflattenState;

// Accepts any class name, for use where a gutter marks the start of a line.
static bool is_exception_line(Slice text) {
    Slice word = peek_word(text), after = slice_trim(slice_skip(text, word.size));
    Exception exception;
    if (!split_header(word, &exception))
        return false;
    bool ends_line = !after.size || slice_strip_prefix(&after, S("|"));
    after = slice_trim(after);
    char initial = *get_short_type_name(exception.type).data;
    return slice_ends_with(word, S(":")) ? initial < 'a' || initial > 'z'
                                         : ends_line && (!after.size || *after.data == '|');
}

static TraceToken scan_token(Slice text, UnflattenState *state) {
    size_t size = measure_python_frame(text);
    if (size) {
        state->in_python_frames = state->is_python = true;
        return (TraceToken){size, S("\n  "), S("\n    "), false};
    }
    if ((size = measure_python_marker(text))) {
        state->lacks_exception |= state->in_python_frames;
        state->in_python_frames = false;
        return (TraceToken){size, S("\n\n"), S("\n"), false};
    }
    Slice word = peek_word(text);
    if (state->in_python_frames) {
        state->in_python_frames = slice_equal(state->last_word, S("except")) ||
                                  !(starts_python_exception(text, state->raised) ||
                                    (state->starts_line && is_exception_line(text)));
        if (slice_equal(state->last_word, S("raise")))
            state->raised = get_short_type_name(slice_limit(word, measure_type_name(word)));
        state->last_word = word;
        bool is_carets = (*word.data == '^' || *word.data == '~') && word.size > 1;
        Slice before = !state->in_python_frames ? S("\n") : is_carets ? S("\n    ") : (Slice){};
        return (TraceToken){.size = word.size, .before = before};
    }
    if ((size = measure_java_frame(text))) {
        state->java_frames++;
        return (TraceToken){size, S("\n\t\t"), S("\n"), false};
    }
    if (slice_starts_with(text, S("at Due to ")))
        return (TraceToken){.size = word.size, .before = S("\n\t\t")};
    if (state->java_frames &&
        (slice_starts_with(text, S("Caused by: ")) || slice_equal(word, S("Suppressed:"))))
        return (TraceToken){.size = word.size, .before = S("\n"), .keeps_indent = true};
    return (TraceToken){.size = word.size};
}

// In an exception group, a bar is either a gutter or part of the code or message.
static bool is_gutter_bar(Slice text, Slice pending, UnflattenState *state) {
    if (!slice_equal(peek_word(text), S("|")))
        return false;
    Slice next = slice_trim(slice_skip(text, 1));
    state->starts_line = state->in_python_frames && !pending.data;
    UnflattenState ahead = *state;
    return pending.data || !next.size || *next.data == '|' || scan_token(next, &ahead).before.data;
}

static Slice insert_line_breaks(Slice text, UnflattenState *state, Arena *arena) {
    // Worst-case growth: a token of 3 bytes, including its space, gains 4.
    OutputText out = {arena_alloc(arena, 3 * text.size + 8), 0};
    Slice pending = state->has_gutter ? S("") : (Slice){};
    for (Slice rest = text;;) {
        Slice gap = slice_consume(&rest, rest.size - slice_trim(rest).size);
        if (!rest.size)
            break;
        if (state->has_gutter && is_gutter_bar(rest, pending, state)) {
            rest = slice_skip(rest, 1);
            continue;
        }
        TraceToken token = scan_token(rest, state);
        append_text(&out, token.before.data ? token.before : pending.data ? pending : gap);
        if (token.keeps_indent && slice_ends_with(gap, S("\t")))
            append_text(&out, slice_skip(gap, *gap.data == ' '));
        append_text(&out, slice_limit(rest, token.size));
        rest = slice_skip(rest, token.size);
        pending = token.after;
        state->starts_line = false;
    }
    return (Slice){out.data, out.size};
}

bool unflatten_group_part(Slice text, Slice *lines, Arena *arena) {
    UnflattenState state = {.has_gutter = true};
    *lines = insert_line_breaks(slice_trim(text), &state, arena);
    return !state.lacks_exception && !state.in_python_frames;
}

// Returns an absent slice if `text` is not a trace. A single JVM frame may be part of a message.
static Slice unflatten_trace(Slice text, Arena *arena) {
    if (slice_contains(text, S("+ " PYTHON_GROUP_HEADER)) ||
        slice_contains(text, S(PYTHON_FIRST_MEMBER)))
        return unflatten_groups(text, arena);
    UnflattenState state = {};
    Slice lines = insert_line_breaks(text, &state, arena);
    bool is_trace = state.is_python || state.java_frames > 1 ||
                    (state.java_frames && slice_contains(text, S("\tat ")));
    return is_trace ? lines : (Slice){};
}

static bool is_one_line(Slice text) {
    return text.size && !memchr(text.data, '\n', text.size);
}

static bool may_have_frames(Slice line) {
    static const char *const markers[] = {"\", line ",
                                          ".java:", ".scala:", ".kt:", PYTHON_FIRST_MEMBER};
    return contains_any(line, markers, COUNT_OF(markers));
}

// A copy from the console can have its first frame on the header's line.
static Slice split_first_frame(Slice text, Arena *arena) {
    Slice rest = text, first = {};
    StackFrame frame;
    slice_split(&rest, '\n', &first);
    first = slice_trim_end(first, is_space);
    size_t space = slice_find_last(first, S(" "));
    Slice next = slice_trim(get_first_line(rest));
    if (space == SLICE_NOT_FOUND || slice_starts_with(next, S("at ")) ||
        slice_ends_with(slice_limit(first, space), S(" at")) || !parse_java_frame(next, &frame) ||
        !parse_java_frame(slice_skip(first, space), &frame))
        return text;
    char *copy = memcpy(arena_alloc(arena, text.size), text.data, text.size);
    copy[space] = '\n';
    return (Slice){copy, text.size};
}

Slice normalize_trace(Slice text, Trace *trace, Arena *arena) {
    text = slice_trim(text);
    for (int round = 0; round < MAX_ESCAPE_DEPTH && is_one_line(text) && is_escaped(text);
         round++) {
        text = slice_trim_end(unescape_string(strip_quotes(text), ESCAPES_TRACE, arena), is_space);
        trace->partial = true;
    }
    if (text.size && memchr(text.data, '\r', text.size))
        text = normalize_line_ends(text, arena);
    if (slice_contains(text, S(NO_BREAK_SPACE)))
        text = restore_spaces(text, arena);
    text = strip_runner_text(text, trace);
    if (!may_have_frames(get_first_line(text)))
        return text;
    if (!is_one_line(text))
        return split_first_frame(text, arena);
    Slice lines = unflatten_trace(text, arena);
    trace->partial |= lines.data != nullptr;
    return lines.data ? slice_trim(lines) : text;
}
