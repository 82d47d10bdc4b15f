#include "report/diagnosis/summary.h"

#include "base/terminal_escape.h"
#include "decode/value/abbreviate.h"
#include "report/job/unread_files.h"

constexpr size_t MAX_EXCEPTION_MESSAGE_WIDTH = 1000;

static const struct {
    const char *name, *consequence;
} source_texts[DATA_SOURCE_COUNT] = {
    {"job messages", "failures of the job itself may be missing"},
    {"worker logs", "Java's frames, and failures without a sample, may be missing"},
    {"samples", "inputs may be missing"},
    [DATA_TIME_SERIES] = {"lag and backlog series", "the job may be behind its input"},
    {"metrics", "dead letters, low output and late data may be missed"},
};

static const char *const unread_reason_texts[] = {
    [UNREAD_OVER_BUDGET] = "there are more entries than Logging's quota allows",
    [UNREAD_TIMED_OUT] = "Logging did not finish its search in time",
    [UNREAD_FAILED] = "a request failed",
    [UNREAD_EVICTED] = "dfpeek dropped the oldest repeated errors to limit its memory use",
    [UNREAD_OVER_LIMIT] = "--limit did not need them",
};

static void append_span_bound(Buffer *out, const char *prefix, Micros time,
                              const char *unbounded_text) {
    buffer_append(out, make_slice(prefix));
    if (time == TIME_UNKNOWN)
        buffer_append(out, make_slice(unbounded_text));
    else
        append_time(out, time - time % MICROS_PER_SECOND);
}

static Slice format_span_gap(Arena *arena, const UnreadLogSpan *span, size_t merged_count) {
    Buffer text = {};
    buffer_append(&text, S("Entries of the "));
    buffer_format(&text, span->log.size ? "log %.*s" : "worker logs%.*s", SLICE_ARG(span->log));
    if (span->excluded_text.size)
        buffer_format(&text, " that contain \"%.*s\"", SLICE_ARG(span->excluded_text));
    buffer_append(&text, span->reason == UNREAD_EVICTED ? S(" were not all kept")
                                                        : S(" were not all read"));
    if (merged_count > 1)
        buffer_format(&text, " in %zu spans", merged_count);
    append_span_bound(&text, " from ", span->start, "the start");
    append_span_bound(&text, " to ", span->end, "the end");
    buffer_format(&text, ": %s. --since and --until read a shorter span.",
                  unread_reason_texts[span->reason]);
    return arena_move(arena, &text);
}

// Above MAX_GAP_SPAN_COUNT, one sentence covers all spans.
static UnreadLogSpan merge_spans(const UnreadLogSpan *spans, size_t count) {
    UnreadLogSpan merged = {.start = spans->start, .end = spans->end, .reason = spans->reason};
    for (size_t i = 1; i < count; i++) {
        merged.start = MIN_OF(merged.start, spans[i].start);
        merged.end = merged.end == TIME_UNKNOWN || spans[i].end == TIME_UNKNOWN
                         ? TIME_UNKNOWN
                         : MAX_OF(merged.end, spans[i].end);
    }
    return merged;
}

static Slice format_unread_files_gap(Arena *arena, const UnreadFiles *unread) {
    Buffer text = {};
    buffer_append(&text, S("The samples are partial: "));
    append_read_files(&text, unread);
    buffer_append(&text, S(". Earlier exceptions and inputs may be missing."));
    return arena_move(arena, &text);
}

GapList format_gaps(const Coverage *coverage, Arena *arena) {
    GapList gaps = {};
    size_t span_count = coverage->unread_span_count;
    for (DataSource source = 0; source < DATA_SOURCE_COUNT; source++) {
        const SourceCoverage *source_coverage = &coverage->sources[source];
        const char *name = source_texts[source].name;
        if (source_coverage->error.kind)
            gaps.items[gaps.count++] = slice_trim(
                arena_format(arena, "The %s could not %sbe read, so %s: %s. %s", name,
                             source_coverage->status == COVERAGE_PARTIAL ? "all " : "",
                             source_texts[source].consequence, source_coverage->error.message,
                             source_coverage->error.advice));
        else if (source_coverage->status == COVERAGE_ABSENT && source != DATA_SAMPLES &&
                 coverage->absence_is_gap)
            gaps.items[gaps.count++] = arena_format(arena, "This source has no %s.", name);
    }
    if (coverage->unread_files.count)
        gaps.items[gaps.count++] = format_unread_files_gap(arena, &coverage->unread_files);
    size_t step = span_count > MAX_GAP_SPAN_COUNT ? span_count : 1;
    for (size_t i = 0; i < span_count; i += step) {
        const UnreadLogSpan *first = &coverage->unread_spans[i];
        UnreadLogSpan span = step > 1 ? merge_spans(first, step) : *first;
        gaps.items[gaps.count++] = format_span_gap(arena, &span, step);
    }
    return gaps;
}

void append_checked_sources(Buffer *out, const Coverage *coverage) {
    const char *names[DATA_SOURCE_COUNT];
    size_t count = 0;
    for (DataSource source = 0; source < DATA_SOURCE_COUNT; source++)
        if (coverage->sources[source].status <= COVERAGE_PARTIAL)
            names[count++] = source_texts[source].name;
    for (size_t i = 0; i < count; i++)
        buffer_format(out, "%s%s%s", i == 0 ? "Checked: " : ", ", names[i],
                      i + 1 == count ? "." : "");
}

static const char *get_empty_headline(const Diagnosis *diagnosis) {
    static const char *const unknown_texts[] = {
        [UNKNOWN_LOADING] = "No exception so far.",
        [UNKNOWN_NOT_STARTED] = "The job has not started yet.",
        [UNKNOWN_NOT_READ] = "No exception in what could be read.",
        [UNKNOWN_STATE] = "No exception was found, but the job's state is unknown.",
        [UNKNOWN_FILTERED] = "No exception matches the filter.",
    };
    if (!diagnosis->is_final || diagnosis->unknown_reason)
        return unknown_texts[diagnosis->is_final ? diagnosis->unknown_reason : UNKNOWN_LOADING];
    if (diagnosis->error_count && diagnosis->errors->is_ongoing)
        return "No exception, but the job has errors.";
    if (diagnosis->coverage.unread_files.count)
        return "No exception in what was read.";
    if (diagnosis->verdict == VERDICT_FAILED)
        return coverage_has_errors(&diagnosis->coverage) || diagnosis->coverage.unread_span_count ||
                       diagnosis->has_read_errors
                   ? unknown_texts[UNKNOWN_NOT_READ]
                   : "The job failed, but no exception or error says why.";
    if (diagnosis->error_count && !is_harmless(diagnosis->errors->first->cause))
        return diagnosis->has_succeeded
                   ? "The job succeeded with no exception, but had errors on the way."
                   : "No exception was found, and the job's errors have stopped.";
    return "No exception was found.";
}

static size_t count_caught_groups(const Diagnosis *diagnosis) {
    size_t count = 0;
    for (size_t i = 0; i < diagnosis->group_count; i++)
        count += diagnosis->groups[i].is_caught;
    return count;
}

void append_headline(Buffer *out, const Diagnosis *diagnosis) {
    if (diagnosis->cause)
        buffer_format(out, "%s%s", diagnosis->cause->meaning, diagnosis->group_count ? " " : "");
    if (diagnosis->group_count) {
        const char *bound = diagnosis->count_is_lower_bound ? "at least " : "";
        append_counted(out, diagnosis->group_count, "bug");
        buffer_format(out, ", %s", bound);
        append_counted(out, diagnosis->failure_count, "failure");
        if (count_caught_groups(diagnosis) == diagnosis->group_count)
            buffer_append(out, S(", all caught as dead letters"));
        else if (!diagnosis->groups->is_ongoing && !diagnosis->has_failed)
            buffer_append(out, diagnosis->has_succeeded ? S(", all retried with success")
                                                        : S(", none ongoing"));
    } else if (!diagnosis->cause) {
        buffer_append(out, make_slice(get_empty_headline(diagnosis)));
    }
}

void append_failure_status(Buffer *out, const Diagnosis *diagnosis, const KnownCause *cause,
                           bool is_ongoing, Micros last_seen) {
    if (is_harmless(cause)) {
        buffer_append(out, S("harmless"));
    } else if (!is_ongoing) {
        buffer_append(out, S("stopped"));
        if (last_seen != TIME_UNKNOWN && diagnosis->as_of >= last_seen + MICROS_PER_MINUTE) {
            buffer_push(out, ' ');
            append_duration(out, diagnosis->as_of - last_seen);
            buffer_append(out, diagnosis->has_ended ? S(" before the end") : S(" ago"));
        }
    }
}

void append_evidence_sources(Buffer *out, const ExceptionGroup *group) {
    const char *sources[DATA_SOURCE_COUNT];
    size_t count = 0;
    if (group->in_samples)
        sources[count++] = "samples";
    if (group->in_logs)
        sources[count++] = "logs";
    if (group->in_messages)
        sources[count++] = "job messages";
    for (size_t i = 0; i < count; i++)
        buffer_format(out, "%s%s", i == 0 ? "in " : i + 1 == count ? " and " : ", ", sources[i]);
    if (group->has_logged_frames)
        buffer_format(out, "; frames from %s", group->in_logs ? "logs" : "job messages");
    if (group->trace.partial)
        buffer_append(out, S("; the trace is partial"));
}

void append_input_note(Buffer *out, const ExceptionGroup *group, bool has_unread_files) {
    static const char *const texts[] = {
        [INPUT_NOTE_LAUNCHER] =
            "There is none: this is the template's launcher, before any data is read.",
        [INPUT_NOTE_GO_SDK] = "Beam's Go SDK does not sample the input of a failure.",
        [INPUT_NOTE_NOT_SAMPLED] =
            "No input was sampled. Failures in set-up, timers, decoding and at the end of a bundle "
            "leave none, and so does a job that does not sample exceptions.",
        [INPUT_NOTE_LAST_OUTPUT] =
            "The step had already given output, so this is its last output, not its input.",
        [INPUT_NOTE_IDENTITY_ONLY] = "Only the object's class and address were recorded. Give the "
                                     "class a toString or a __repr__ to see its fields.",
        [INPUT_NOTE_INFERRED_PATH] =
            "Without the job's graph, the order of the fused steps is inferred from their ids.",
    };
    if (group->input_note == INPUT_NOTE_UPSTREAM)
        buffer_format(out,
                      "This is the input of %.*s, upstream; the failing step's was not sampled.",
                      SLICE_ARG(group->input_step));
    else if (group->input_note == INPUT_NOTE_NOT_SAMPLED && has_unread_files)
        buffer_append(out, S("None is in the sample files that were read. Failures in set-up, "
                             "timers, decoding and at the end of a bundle leave none."));
    else
        buffer_append(out, make_slice(texts[group->input_note]));
}

void append_exception(Buffer *out, Slice type, Slice message) {
    buffer_append(out, type);
    buffer_append(out, type.size && message.size ? S(": ") : S(""));
    append_safe_fitted(out, get_first_line(message), MAX_EXCEPTION_MESSAGE_WIDTH, SAFE_ONE_LINE);
    if (!type.size && !message.size)
        buffer_append(out, S("an error whose text is cut off or missing"));
}
