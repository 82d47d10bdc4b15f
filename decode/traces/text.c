// Text scanning and limits that the trace parsers share.
#include "base/limits.h"
#include "base/simd.h"
#include "decode/traces/languages.h"

#define FIRST_CAPACITY 4

void *arena_grow_array(Arena *arena, void *items, size_t count, size_t item_size) {
    if (items && (count < FIRST_CAPACITY || (count & (count - 1))))
        return items;
    void *larger = arena_alloc(arena, MAX_OF(2 * count, FIRST_CAPACITY) * item_size);
    return items ? memcpy(larger, items, count * item_size) : larger;
}

bool may_add_frame(Trace *trace, const Exception *exception) {
    bool is_allowed =
        trace->frames_read++ < LIMIT_TRACE_FRAMES || exception->frame_count < MIN_KEPT_FRAMES;
    trace->partial |= !is_allowed;
    return is_allowed;
}

bool may_add_exception(Trace *trace, size_t count) {
    trace->partial |= count >= LIMIT_TRACE_EXCEPTIONS;
    return count < LIMIT_TRACE_EXCEPTIONS;
}

void reverse_frames(Exception *exception) {
    for (size_t low = 0, high = exception->frame_count; low + 1 < high; low++, high--) {
        StackFrame outer = exception->frames[low];
        exception->frames[low] = exception->frames[high - 1];
        exception->frames[high - 1] = outer;
    }
}

static bool is_indent(char c) {
    return c == ' ' || c == '\t';
}

size_t measure_indent(Slice line) {
    return slice_span(line, is_indent);
}

bool consume_decimal(Slice *text, int64_t *number) {
    size_t digits = 0;
    for (*number = 0; digits < text->size && digits < 18 && is_digit(text->data[digits]); digits++)
        *number = *number * 10 + (text->data[digits] - '0');
    *text = slice_skip(*text, digits);
    return digits > 0;
}

// Most prefixes differ within a few bytes, so calls of strlen and memcmp would cost more.
bool starts_with_any(Slice text, const char *const *prefixes, size_t count) {
    for (size_t i = 0; i < count && text.size; i++)
        for (size_t at = 0; at < text.size && text.data[at] == prefixes[i][at];)
            if (!prefixes[i][++at])
                return true;
    return false;
}

bool contains_any(Slice text, const char *const *needles, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (slice_contains(text, make_slice(needles[i])))
            return true;
    return false;
}

size_t measure_dotted_name(Slice text) {
    for (size_t size = 0; size < text.size; size += sizeof(ByteVector)) {
        ByteVector lanes = load_padded_lanes(text.data + size, text.size - size);
        unsigned others = (uint16_t)~get_lane_bits(
            (LaneFlags)(((lanes | 0x20) - 'a' < 26) | (lanes - '0' < 10) | (lanes == '_') |
                        (lanes == '.') | (lanes == '$') | (lanes >= 0x80)));
        if (others)
            return size + (size_t)__builtin_ctz(others);
    }
    return text.size;
}

size_t measure_type_name(Slice text) {
    Slice rest = slice_skip(text, measure_dotted_name(text));
    while (rest.size < text.size && slice_strip_prefix(&rest, S("<locals>")))
        rest = slice_skip(rest, measure_dotted_name(rest));
    return text.size - rest.size;
}

bool split_header(Slice text, Exception *exception) {
    Slice type = slice_limit(text, measure_type_name(text));
    if (!type.size || is_digit(*type.data) || *type.data == '.' || slice_ends_with(type, S(".")))
        return false;
    Slice rest = slice_skip(text, type.size);
    if (slice_strip_prefix(&rest, S(":"))) {
        if (rest.size && !is_space(*rest.data))
            return false;
    } else {
        Slice after = slice_skip(rest, measure_indent(rest));
        if (after.size && *after.data != '\n' && !slice_starts_with(after, S(PYTHON_ANNOTATION)))
            return false;
    }
    exception->type = type;
    exception->message = slice_trim(rest);
    return true;
}

bool is_exception_name(Slice type) {
    static const char *const suffixes[] = {
        "Exception",      "Error",   "Throwable", "Failure",       "Fault",
        "ExceptionGroup", "Timeout", "Interrupt", "StopIteration", "Exit",
        "Warning",        ".error",  ".timeout",  ".gaierror",     ".herror"};
    // A nested class is an exception if the class around it is: IOException$Closed.
    if (slice_contains(type, S("Exception$")))
        return true;
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (slice_ends_with(type, make_slice(suffixes[i])))
            return true;
    return false;
}

bool is_class_name(Slice type) {
    Slice name = get_short_type_name(type);
    size_t underscores = name.size && *name.data == '_';
    return name.size < type.size && name.size > underscores && is_upper(name.data[underscores]);
}

Slice get_short_type_name(Slice type) {
    size_t dot = slice_find_last(type, S("."));
    return dot == SLICE_NOT_FOUND ? type : slice_skip(type, dot + 1);
}

static Slice consume_word(Slice *text) {
    size_t size = 0;
    while (size < text->size && !is_space(text->data[size]))
        size++;
    Slice word = slice_limit(*text, size);
    *text = slice_trim(slice_skip(*text, size));
    return word;
}

static bool consume_instruction(Slice *text, Trace *trace) {
    static const char *const prefixes[] = {
        "Error received from SDK harness for instruction ",
        "Error processing instruction ",
        "Exception while trying to handle InstructionRequest ",
        "Failed to process element for bundle ",
    };
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (!slice_strip_prefix(text, make_slice(prefixes[i])))
            continue;
        Slice id = consume_word(text);
        slice_strip_prefix(&id, S("\""));
        while (id.size && !is_word_char(id.data[id.size - 1]))
            id.size--;
        if (id.size)
            trace->instruction = id;
        return true;
    }
    return false;
}

static bool consume_runner_prefix(Slice *text, Trace *trace) {
    if (slice_starts_with(*text, S("generic::"))) {
        consume_word(text);
        return true;
    }
    if (slice_strip_prefix(text, S("Exception in thread \""))) {
        size_t end = slice_find(*text, S("\" "));
        *text = slice_skip(*text, end == SLICE_NOT_FOUND ? end : end + 2);
        return true;
    }
    return slice_strip_prefix(text, S("Error message from worker:")) ||
           slice_strip_prefix(text, S("Original traceback is")) ||
           slice_strip_prefix(text, S("\xEF\xBB\xBF")) || consume_instruction(text, trace);
}

static Slice strip_trailers(Slice text) {
    const Slice passed = S("passed through:");
    text = slice_limit(text, slice_find(text, S("=== Source Location Trace")));
    for (Slice rest = text;;) {
        size_t at = slice_find(rest, passed);
        if (at == SLICE_NOT_FOUND)
            return text;
        Slice before = slice_from_range(text.data, rest.data + at);
        rest = slice_trim(slice_skip(rest, at + passed.size));
        if (slice_starts_with(rest, S("==>")) ||
            (slice_ends_with(before, S("\n")) && slice_starts_with(S("==>"), rest)))
            return before;
    }
}

Slice strip_runner_prefixes(Slice text, Trace *trace) {
    do
        text = slice_trim(text);
    while (consume_runner_prefix(&text, trace));
    return text;
}

Slice strip_runner_text(Slice text, Trace *trace) {
    text = strip_runner_prefixes(strip_trailers(slice_trim_end(text, is_space)), trace);
    // A part of a longer report. Inside a message, these words are the message's own.
    if (slice_strip_prefix(&text, S("Root cause: ")) || slice_strip_prefix(&text, S("Caused by: ")))
        return strip_runner_prefixes(text, trace);
    return text;
}
