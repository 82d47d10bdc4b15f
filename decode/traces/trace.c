#include "decode/traces/languages.h"

#include <assert.h>

// A runner's exception around a harness's, around another language's.
#define MAX_EMBEDDING_DEPTH 4

typedef struct {
    size_t python, java; // where the first sign of each is
    bool is_console_python;
} LanguageMarkers;

static LanguageMarkers find_language_markers(Slice text) {
    LanguageMarkers markers = {slice_find(text, S(PYTHON_HEADER)), SLICE_NOT_FOUND, false};
    // A group that was never raised has no traceback.
    if (markers.python == SLICE_NOT_FOUND)
        markers.python = slice_find(text, S(PYTHON_FIRST_MEMBER));
    StackFrame frame;
    for (Slice rest = slice_limit(text, markers.python), line; slice_split(&rest, '\n', &line);) {
        size_t at = (size_t)(line.data - text.data);
        if (parse_python_frame(line, &frame)) {
            markers.python = at;
            break;
        }
        if (parse_java_frame(line, &frame) && (frame.line || measure_indent(line))) {
            markers.java = at;
            markers.is_console_python = get_frame_language(&frame) == SDK_PYTHON;
            break;
        }
    }
    return markers;
}

// Java's packages start with a domain's ending, and Python's with a project's name.
static bool has_jvm_package(Slice type) {
    static const char *const starts[] = {"java.", "javax.", "scala.", "kotlin.", "org.",
                                         "com.",  "net.",   "sun.",   "jdk.",    "io.grpc."};
    return starts_with_any(type, starts, COUNT_OF(starts));
}

static Sdk infer_header_language(const Exception *header) {
    if (!is_exception_name(header->type) && !is_class_name(header->type))
        return SDK_UNKNOWN;
    if (slice_contains(header->message, S(PYTHON_ANNOTATION)) || !is_class_name(header->type))
        return SDK_PYTHON;
    return slice_ends_with(header->type, S("Exception")) ? SDK_JAVA : SDK_PYTHON;
}

static void read_java_form(Slice text, bool is_python, Trace *trace, Arena *arena) {
    size_t first = trace->chain_count;
    read_java_trace(text, trace, arena);
    for (size_t i = first; is_python && i < trace->chain_count; i++)
        undo_python_reraise(&trace->chain[i], trace, arena);
}

// Reads the text in the language that shows first, and gives that.
static Sdk read_outermost_trace(Slice text, Trace *trace, Arena *arena) {
    Exception header = {};
    if (split_java_header(text, &header) && is_class_name(header.type) &&
        has_jvm_package(header.type)) {
        read_java_trace(text, trace, arena);
        return SDK_JAVA;
    }
    bool has_header = split_header(text, &header);
    LanguageMarkers markers = find_language_markers(text);
    if (markers.python > 0 && find_go_error(text) < MIN_OF(markers.python, markers.java)) {
        read_go_trace(text, trace, arena);
        return SDK_GO;
    }
    Sdk language = markers.java < markers.python       ? SDK_JAVA
                   : markers.python != SLICE_NOT_FOUND ? SDK_PYTHON
                   : has_header                        ? infer_header_language(&header)
                                                       : SDK_UNKNOWN;
    if (language == SDK_JAVA)
        read_java_form(text, markers.is_console_python, trace, arena);
    else if (language == SDK_PYTHON)
        read_python_trace(text, trace, arena);
    return markers.is_console_python ? SDK_PYTHON : language;
}

static void read_text(Slice text, Trace *trace, Arena *arena) {
    size_t first = trace->chain_count, first_related = trace->related_count;
    trace->language = read_outermost_trace(text, trace, arena);
    for (size_t i = first; i < trace->chain_count; i++)
        trace->chain[i].language = trace->language;
    for (size_t i = first_related; i < trace->related_count; i++)
        trace->related[i].exception.language = trace->language;
}

static bool may_embed_trace(Slice message) {
    static const char *const markers[] = {PYTHON_HEADER, GO_BUNDLE_FAILED, "SDK harness for", "at ",
                                          " [running]:"};
    return contains_any(message, markers, COUNT_OF(markers));
}

// Goes on into a trace that the root's message holds. A message that only looks like one stays.
static bool read_embedded_trace(Trace *trace, Arena *arena) {
    Slice message = trace->chain[trace->chain_count - 1].message;
    if (!may_embed_trace(message))
        return false;
    Trace inner = *trace;
    Slice text = normalize_trace(message, &inner, arena);
    read_text(text, &inner, arena);
    bool has_frames = false, has_types = inner.chain_count > trace->chain_count;
    for (size_t i = trace->chain_count; i < inner.chain_count; i++) {
        has_frames |= inner.chain[i].frame_count > 0;
        has_types &= inner.chain[i].type.size > 0;
    }
    bool is_from_harness = inner.instruction.data != trace->instruction.data ||
                           slice_starts_with(message, S("Error received from SDK harness"));
    bool lacks_header = inner.language == SDK_PYTHON && !slice_contains(text, S(PYTHON_HEADER));
    if (!has_types || !((has_frames && !lacks_header) || is_from_harness))
        return false;
    *trace = inner;
    return true;
}

static void read_exceptions(Slice text, Trace *trace, Arena *arena) {
    read_text(text, trace, arena);
    if (!trace->chain_count)
        ARENA_PUSH(arena, trace->chain, trace->chain_count, (Exception){.message = text});
    else
        for (int depth = 0; depth < MAX_EMBEDDING_DEPTH && read_embedded_trace(trace, arena);)
            depth++;
}

Trace trace_parse(Slice text, const UserCode *user_code, Arena *arena) {
    Trace trace = {};
    text = normalize_trace(text.data ? text : S(""), &trace, arena);
    if (!read_stack_dump(text, &trace, arena))
        read_exceptions(text, &trace, arena);
    for (size_t low = 0, high = trace.chain_count; low + 1 < high; low++, high--) {
        Exception outer = trace.chain[low];
        trace.chain[low] = trace.chain[high - 1];
        trace.chain[high - 1] = outer;
    }
    classify_frames(&trace, user_code);
    trace.reason = extract_reason(trace.chain, arena);
    return trace;
}

bool trace_has_frames(const Trace *trace) {
    for (size_t i = 0; i < trace->chain_count; i++)
        if (trace->chain[i].frame_count)
            return true;
    return false;
}

size_t trace_count_folded(const Trace *trace, const Exception *exception, size_t start) {
    assert(start <= exception->frame_count);
    size_t end = start;
    while (end < exception->frame_count && &exception->frames[end] != trace->culprit_frame &&
           exception->frames[end].owner != FRAME_USER && exception->frames[end].owner != FRAME_HINT)
        end++;
    return end - start;
}

void append_fold_summary(Buffer *out, const StackFrame *frames, size_t count) {
    size_t beam = 0, libraries = 0;
    for (size_t i = 0; i < count; i++) {
        beam += frames[i].owner == FRAME_BEAM;
        libraries += frames[i].owner == FRAME_LIBRARY;
    }
    const char *plural = count == 1 ? "" : "s";
    if (beam && libraries)
        buffer_format(out, "%zu frames of Beam and libraries", count);
    else
        buffer_format(out, "%zu %s frame%s", count, beam ? "Beam" : "library", plural);
}

void append_frame(Buffer *out, const StackFrame *frame) {
    buffer_append(out, frame->file);
    if (frame->line)
        buffer_format(out, ":%lld", (long long)frame->line);
    if (frame->file.size && frame->function.size)
        buffer_append(out, S(" in "));
    buffer_append(out, frame->function);
}
