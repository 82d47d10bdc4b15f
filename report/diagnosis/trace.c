#include "report/diagnosis/trace.h"

#include "base/hash.h"
#include "report/diagnosis/summary.h"

constexpr size_t MAX_CALLER_COUNT = 3;
constexpr size_t MAX_RELATED_COUNT = 3;
constexpr size_t MAX_STATIC_SOURCE_WIDTH = 1000;
// A message may quote a whole element, and a screen's document is rebuilt for every key.
constexpr size_t MAX_ERROR_TEXT_BYTES = 256 * KIB;

static const char *const relation_prefixes[] = {
    [RELATED_CONTEXT] = "while handling ",
    [RELATED_SIBLING] = "along with ",
    [RELATED_SUPPRESSED] = "suppressed ",
};

void report_add_error_text(Document *document, Slice text) {
    document_add_code_block(document, 1, STYLE_PLAIN, slice_limit(text, MAX_ERROR_TEXT_BYTES));
    if (text.size > MAX_ERROR_TEXT_BYTES)
        document_add_paragraph(document, 1, STYLE_WARNING,
                               S("The rest is not shown. An export has all of it."));
}

void report_add_exception(Document *document, const char *prefix, Slice type, Slice message) {
    document_add_line(document, (LineOptions){.kind = LINE_CODE});
    document_append_string(document, STYLE_FAINT, prefix);
    if (!document->is_interactive || (!type.size && !message.size)) {
        append_exception(document_begin_style(document, STYLE_PLAIN), type, message);
        return;
    }
    document_append(document, *prefix ? STYLE_STRONG : STYLE_BAD, type);
    document_append_string(document, STYLE_PLAIN, type.size && message.size ? ": " : "");
    Slice first_line = {};
    slice_read_line(&message, &first_line);
    if (first_line.size > MAX_ERROR_TEXT_BYTES) {
        document_append(document, STYLE_PLAIN, slice_limit(first_line, MAX_ERROR_TEXT_BYTES));
        document_append_string(document, STYLE_WARNING, SYMBOL_MORE);
        return;
    }
    document_append(document, *prefix ? STYLE_PLAIN : STYLE_STRONG, first_line);
    report_add_error_text(document, message);
}

// The part of the line that Python underlined is highlighted.
static void add_source_line(Document *document, unsigned depth, const StackFrame *frame,
                            Style style) {
    Slice source = frame->source, underlined = frame->underlined;
    if (!source.size)
        return;
    document_add_line(document, (LineOptions){.kind = LINE_CODE, .depth = depth});
    if (!document->is_interactive) {
        document_append_string(document, style, "    ");
        append_safe_fitted(&document->text, source, MAX_STATIC_SOURCE_WIDTH, SAFE_ONE_LINE);
        return;
    }
    size_t offset = underlined.size ? (size_t)(underlined.data - source.data) : source.size;
    document_append_string(document, style, "  ");
    document_set_hanging_indent(document);
    document_append(document, style, slice_limit(source, offset));
    document_append(document, style == STYLE_PLAIN ? STYLE_WARNING : style, underlined);
    document_append(document, style, slice_skip(source, offset + underlined.size));
}

// Returns Tariff.of for com.example.Tariff.of, and meters.findPeak for etl/meters.findPeak.
static Slice strip_package(Slice function) {
    function = slice_skip(function, slice_find_last(function, S("/")) + 1);
    Slice owner = get_short_type_name(slice_limit(function, slice_find_last(function, S("."))));
    return slice_from_range(owner.data, slice_get_end(function));
}

static void add_short_frame(Document *document, const char *prefix, StackFrame frame) {
    if (frame.file.size && frame.function.size)
        frame.function = strip_package(frame.function);
    Buffer *out = document_begin_line(document, LINE_CODE, STYLE_ACCENT);
    buffer_append(out, make_slice(prefix));
    append_frame(out, &frame);
}

void report_add_culprit_frame(Document *document, const StackFrame *frame) {
    add_short_frame(document, "", *frame);
    add_source_line(document, 0, frame, STYLE_PLAIN);
}

// Stops at the first Beam frame after `culprit`: user frames beyond it belong to upstream steps.
static void add_callers(Document *document, const Exception *thrown, const StackFrame *culprit) {
    size_t caller_count = 0, omitted_count = 0;
    bool is_past_culprit = false, has_left_step = false;
    for (size_t i = 0; i < thrown->frame_count; i++) {
        const StackFrame *frame = &thrown->frames[i];
        has_left_step |= is_past_culprit && frame->owner == FRAME_BEAM;
        if (frame->owner == FRAME_HINT)
            add_short_frame(document, "", *frame);
        else if (is_past_culprit && !has_left_step && frame->owner == FRAME_USER && frame->line &&
                 caller_count++ < MAX_CALLER_COUNT)
            add_short_frame(document, "from ", *frame);
        else
            omitted_count += frame != culprit;
        is_past_culprit |= frame == culprit;
    }
    if (is_past_culprit && omitted_count)
        buffer_format(document_begin_line(document, LINE_CODE, STYLE_FAINT),
                      "(and %zu more frame%s)", omitted_count, omitted_count == 1 ? "" : "s");
}

// Skips enclosing exceptions that only repeat their cause or come from the SDK harness.
static void add_related_exceptions(Document *document, const Trace *trace) {
    for (size_t i = 1, count = 0; i < trace->chain_count && count < MAX_RELATED_COUNT; i++) {
        const Exception *outer = &trace->chain[i];
        Slice line = get_first_line(outer->message);
        if (!outer->type.size || slice_contains(line, trace->chain[i - 1].type) ||
            slice_contains(line, S("SDK harness")))
            continue;
        report_add_exception(document, "raised as ", get_short_type_name(outer->type), line);
        count++;
    }
    for (size_t i = 0; i < MIN_OF(trace->related_count, MAX_RELATED_COUNT); i++) {
        const RelatedException *related = &trace->related[i];
        report_add_exception(document, relation_prefixes[related->relation],
                             get_short_type_name(related->exception.type),
                             related->exception.message);
    }
}

static void add_user_code_hint(Document *document, const Trace *trace) {
    if (trace->culprit_frame && !trace->user_frame)
        document_add_paragraph(
            document, 0, STYLE_FAINT,
            S("No frame is known to be yours; --user-code PACKAGE says which are."));
}

void report_add_trace_summary(Document *document, const Trace *trace) {
    document_begin_section(document, "Where");
    if (trace->culprit_frame) {
        report_add_culprit_frame(document, trace->culprit_frame);
        for (size_t i = 0; i < trace->chain_count; i++)
            add_callers(document, &trace->chain[i], trace->culprit_frame);
    } else {
        document_add_paragraph(document, 0, STYLE_PLAIN,
                               trace_has_frames(trace) ? S("In Beam's own code.")
                                                       : S("Unknown: the error has no frames."));
    }
    add_user_code_hint(document, trace);
    document_begin_section(document, "Also");
    add_related_exceptions(document, trace);
}

static void add_full_frame(Document *document, const StackFrame *frame, bool is_in_fold) {
    unsigned depth = is_in_fold ? 2 : 1;
    document_add_line(document, (LineOptions){.kind = LINE_CODE, .depth = depth});
    append_frame(document_begin_style(document, is_in_fold ? STYLE_FAINT : STYLE_ACCENT), frame);
    add_source_line(document, depth, frame, is_in_fold ? STYLE_FAINT : STYLE_PLAIN);
}

static void add_frames(Document *document, const Trace *trace, const Exception *thrown,
                       uint64_t key) {
    for (size_t i = 0; i < thrown->frame_count;) {
        size_t folded_count = trace_count_folded(trace, thrown, i);
        if (folded_count == 0) {
            add_full_frame(document, &thrown->frames[i++], false);
            continue;
        }
        document_add_folded_line(document, 1, hash_number(i + 1, key));
        append_fold_summary(document_begin_style(document, STYLE_FAINT), &thrown->frames[i],
                            folded_count);
        for (; folded_count > 0; folded_count--)
            add_full_frame(document, &thrown->frames[i++], true);
    }
}

void report_add_full_trace(Document *document, const Trace *trace, uint64_t key) {
    if (trace_has_frames(trace) || trace->chain_count > 1)
        document_add_heading(document, trace->partial ? "Trace (partial), innermost first"
                                                      : "Trace, innermost first");
    for (size_t i = 0; i < trace->chain_count; i++) {
        const Exception *thrown = &trace->chain[i];
        if (i > 0)
            report_add_exception(document, "raised as ", thrown->type,
                                 get_first_line(thrown->message));
        add_frames(document, trace, thrown, hash_number(i + 1, key));
    }
    for (size_t i = 0; i < trace->related_count; i++) {
        const Exception *thrown = &trace->related[i].exception;
        report_add_exception(document, relation_prefixes[trace->related[i].relation], thrown->type,
                             thrown->message);
        add_frames(document, trace, thrown, hash_number(trace->chain_count + i + 1, key));
    }
    add_user_code_hint(document, trace);
}
