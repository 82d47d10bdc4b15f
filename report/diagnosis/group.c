#include "report/diagnosis/group.h"

#include "base/hash.h"
#include "base/number.h"
#include "decode/value/abbreviate.h"
#include "report/diagnosis/comparison.h"
#include "report/diagnosis/input.h"
#include "report/diagnosis/summary.h"
#include "report/diagnosis/trace.h"
#include "report/health/symptom.h"
#include "report/job/details.h"

constexpr size_t LEADING_DIFFERENCE_COUNT = 3;
constexpr size_t MAX_STATIC_VARIANT_COUNT = 3;
constexpr size_t MAX_STATIC_VARIANT_WIDTH = 200;
constexpr size_t MAX_SCREEN_VARIANT_WIDTH = 10'000;
constexpr size_t MAX_STATIC_ERROR_LINE_COUNT = 6;
constexpr size_t MAX_STATIC_ERROR_WIDTH = 1000;

// On a screen the leading lines have no label, so that they fit in the five rows of an 80x24 pane.
static void begin_leading_section(Document *document, const char *label) {
    document_begin_section(document, document->is_interactive ? nullptr : label);
}

void report_add_advice(Document *document, unsigned depth, const KnownCause *cause, Slice advice) {
    if (!cause)
        return;
    begin_leading_section(document, "Advice");
    document_add_line(document, (LineOptions){.depth = depth});
    document_append_string(document, is_harmless(cause) ? STYLE_FAINT : STYLE_WARNING,
                           cause->meaning);
    document_append_format(document, STYLE_PLAIN, " %.*s", SLICE_ARG(advice));
}

void report_add_gaps(Document *document, const Coverage *coverage) {
    CLEANUP(arena_free) Arena arena = {};
    GapList gaps = format_gaps(coverage, &arena);
    for (size_t i = 0; i < gaps.count; i++) {
        document_add_blank_line(document);
        document_add_paragraph(document, 0, STYLE_WARNING, gaps.items[i]);
    }
}

static void add_differences(Document *document, const ExceptionGroup *group, size_t start,
                            size_t end) {
    for (size_t i = start; i < MIN_OF(end, group->differences.count); i++) {
        const InputDifference *difference = &group->differences.items[i];
        document_add_line(document, (LineOptions){.kind = LINE_CODE});
        document_append(document, i == 0 ? STYLE_WARNING : STYLE_NAME, difference->path);
        document_append_string(document, STYLE_PLAIN, ": ");
        if (document->is_interactive)
            document_set_hanging_indent(document);
        append_difference(document_begin_style(document, STYLE_PLAIN), difference);
    }
}

// "Once", "12 times", "At least 12 times".
static void append_occurrence_count(Buffer *out, size_t count, bool is_lower_bound) {
    buffer_append(out, is_lower_bound ? S("At least ") : S(""));
    if (count > 1)
        append_counted(out, count, "time");
    else
        buffer_append(out, is_lower_bound ? S("once") : S("Once"));
}

// A static page's title gives the start date and the time zone; a screen has to repeat them.
static void append_time_range(Document *document, const LoadedJob *run, Micros first, Micros last) {
    if (first == TIME_UNKNOWN)
        return;
    Buffer *out = &document->text;
    buffer_append(out, S(", "));
    append_report_time(out, first,
                       document->is_interactive ? TIME_UNKNOWN
                                                : loaded_job_get_resource(run)->created);
    if (last != TIME_UNKNOWN && last - first >= MICROS_PER_SECOND) {
        buffer_append(out, S(" to "));
        append_report_time(out, last, first);
    }
    buffer_append(out, document->is_interactive ? S(" UTC") : S(""));
}

static void add_status(Document *document, const Diagnosis *diagnosis, const KnownCause *cause,
                       bool is_ongoing, Micros last_seen) {
    CLEANUP(buffer_free) Buffer text = {};
    append_failure_status(&text, diagnosis, cause, is_ongoing, last_seen);
    document_flush_section(document, "Status", &text);
}

static void add_occurrences(Document *document, const LoadedJob *run, const Diagnosis *diagnosis,
                            const ExceptionGroup *group) {
    document_begin_section(document, "Seen");
    Buffer *out = document_begin_line(document, LINE_TEXT, STYLE_PLAIN);
    append_occurrence_count(out, group->count, group->count_is_lower_bound);
    if (group->input_count && group->count > 1) {
        buffer_append(out, S(" on "));
        append_count(out, (int64_t)group->input_count);
        buffer_append(out, group->input_count == 1 ? S(" input") : S(" distinct inputs"));
    }
    append_time_range(document, run, group->first_seen, group->last_seen);
    buffer_append(out, S(", "));
    append_evidence_sources(out, group);
    buffer_push(out, '.');
    if (group->is_new)
        document_append_string(document, STYLE_WARNING, " The baseline run does not have it.");
    if (group == diagnosis->earliest && document->is_interactive) // else the page's index says so
        document_append_string(document, STYLE_WARNING, " This bug came first.");
    add_status(document, diagnosis, group->cause, group->is_ongoing, group->last_seen);
    if (!group->is_caught && group->is_ongoing && diagnosis->is_running)
        append_still_failing(document_begin_line(document, LINE_TEXT, STYLE_WARNING), group);
}

static void add_message_variants(Document *document, const ExceptionGroup *group) {
    if (group->variant_count < 2)
        return;
    bool is_static = !document->is_interactive;
    size_t count = MIN_OF(group->variant_count, is_static ? MAX_STATIC_VARIANT_COUNT : SIZE_MAX);
    document_begin_section(document, "Messages");
    for (size_t i = 0; i < count; i++) {
        buffer_format(document_begin_line(document, LINE_CODE, STYLE_FAINT), "%zu%s ",
                      group->variants[i].count, SYMBOL("×", "x"));
        if (!is_static)
            document_set_hanging_indent(document);
        append_safe_fitted(document_begin_style(document, STYLE_PLAIN),
                           get_first_line(group->variants[i].text),
                           is_static ? MAX_STATIC_VARIANT_WIDTH : MAX_SCREEN_VARIANT_WIDTH,
                           get_locale_safe_flags());
    }
    if (group->distinct_variant_count > count) {
        Buffer *out = document_begin_line(document, LINE_CODE, STYLE_FAINT);
        buffer_append(out, S("(and "));
        append_count(out, (int64_t)(group->distinct_variant_count - count));
        buffer_append(out, S(" more)"));
    }
}

static void add_input_sections(Document *document, const LoadedJob *run,
                               const ExceptionGroup *group) {
    Sample *sample = sample_new(run);
    document_begin_section(document, "Input");
    if (group->input_count && !document->is_interactive)
        report_add_input(document, group, sample);
    if (group->input_note != INPUT_NOTE_NONE)
        append_input_note(document_begin_line(document, LINE_TEXT, STYLE_PLAIN), group,
                          loaded_job_get_unread_matches(run).count > 0);
    document_begin_section(document, "Path");
    report_add_input_path(document, loaded_job_get_graph(run), group, sample);
    sample_free(sample);
}

// What a static page leaves out.
static void add_interactive_details(Document *document, const Diagnosis *diagnosis,
                                    const ExceptionGroup *group) {
    report_add_gaps(document, &diagnosis->coverage);
    if (group->differences.count > LEADING_DIFFERENCE_COUNT)
        document_add_heading(document, "Other differences");
    add_differences(document, group, LEADING_DIFFERENCE_COUNT, SIZE_MAX);
    document_add_blank_line(document);
    report_add_full_trace(document, &group->trace, group->id);
    document_add_blank_line(document);
    document_add_folded_line(document, 0, hash_number(0, group->id));
    document_append_string(document, STYLE_FAINT, "Error text as stored");
    report_add_error_text(document, group->text);
}

void report_add_group(Document *document, const LoadedJob *run, const Diagnosis *diagnosis,
                      const ExceptionGroup *group) {
    bool is_static = !document->is_interactive;
    report_add_exception(document, "", is_static ? group->type : get_short_type_name(group->type),
                         group->message);
    if (is_static)
        document_add_blank_line(document);
    begin_leading_section(document, "Caught");
    if (group->is_caught)
        document_add_paragraph(
            document, 0, STYLE_FAINT,
            is_static ? S("The step caught this error and sent the input to a dead-letter output.")
                      : S("Caught, and sent to a dead-letter output."));
    begin_leading_section(document, "Reason");
    document_add_paragraph(document, 0, STYLE_WARNING, group->trace.reason);
    if (is_static)
        report_add_trace_summary(document, &group->trace);
    else if (group->trace.culprit_frame)
        report_add_culprit_frame(document, group->trace.culprit_frame);
    report_add_advice(document, 0, group->cause, group->advice);
    begin_leading_section(document, "Differs");
    add_differences(document, group, 0, LEADING_DIFFERENCE_COUNT);
    if (!is_static) {
        document_add_blank_line(document);
        document_begin_section(document, "Step");
        document_add_paragraph(document, 0, STYLE_PLAIN, group->step);
        document_begin_section(document, "Healthy");
    }
    CLEANUP(arena_free) Arena arena = {};
    ComparisonCounts counts = group->comparison;
    if (!is_static || !group->differences.count || counts.scope || counts.excluded_count ||
        counts.input_count < group->input_count || counts.healthy_count < counts.healthy_total)
        document_add_paragraph(document, 0, STYLE_PLAIN, format_comparison(group, run, &arena));
    add_input_sections(document, run, group);
    add_occurrences(document, run, diagnosis, group);
    add_message_variants(document, group);
    if (!is_static)
        add_interactive_details(document, diagnosis, group);
}

static void add_error_excerpt(Document *document, const JobMessage *message) {
    document_begin_section(document, message->importance == IMPORTANCE_ERROR ? "Error" : "Warning");
    Slice rest = message->text, line;
    for (size_t count = 0; count < MAX_STATIC_ERROR_LINE_COUNT && slice_read_line(&rest, &line);) {
        if (!slice_trim(line).size)
            continue;
        append_safe_fitted(document_begin_line(document, LINE_CODE, STYLE_PLAIN), slice_trim(line),
                           MAX_STATIC_ERROR_WIDTH, SAFE_ONE_LINE);
        count++;
    }
}

// A page gives each cause's advice once, and none for a harmful error that has stopped.
static bool needs_advice(const Diagnosis *diagnosis, const JobError *error) {
    for (const JobError *earlier = diagnosis->errors; earlier < error; earlier++)
        if (earlier->first->cause == error->first->cause)
            return false;
    return error->is_ongoing || is_harmless(error->first->cause);
}

void report_add_job_error(Document *document, const LoadedJob *run, const Diagnosis *diagnosis,
                          const JobError *error) {
    const JobMessage *message = error->first;
    if (document->is_interactive) {
        report_add_advice(document, 0, message->cause, error->advice);
        document_add_blank_line(document);
        document_add_code_block(document, 0, STYLE_PLAIN, message->text);
        document_add_blank_line(document);
    } else {
        add_error_excerpt(document, message);
    }
    document_begin_section(document, "Seen");
    Buffer *out = document_begin_line(document, LINE_TEXT, STYLE_PLAIN);
    append_occurrence_count(out, error->count, error->count_is_lower_bound);
    append_time_range(document, run, message->time, error->last_seen);
    if (message->log.size)
        buffer_format(out, ", in the log %.*s.", SLICE_ARG(message->log));
    else
        buffer_append(out, S(", in the job's messages."));
    add_status(document, diagnosis, message->cause, error->is_ongoing, error->last_seen);
    if (document->is_interactive)
        report_add_gaps(document, &diagnosis->coverage);
    else if (needs_advice(diagnosis, error))
        report_add_advice(document, 0, message->cause, error->advice);
}
