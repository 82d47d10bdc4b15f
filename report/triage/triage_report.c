#include "report/triage/triage_report.h"

#include "decode/value/abbreviate.h"
#include "decode/value/record_fields.h"
#include "report/diagnosis/group.h"
#include "report/diagnosis/summary.h"
#include "report/health/symptom.h"
#include "report/job/details.h"
#include "source/cloud/names.h"

constexpr size_t MAX_PAGE_JOB_COUNT = 10;
constexpr size_t MAX_GAP_JOB_COUNT = 3;

static const char unknown_reason[] = "Nothing that was read says why the job failed.";

void format_triage_symptom(JobProblem *problem, const Symptom *symptom, const LoadedJob *run,
                           Arena *arena) {
    SymptomText words = describe_symptom(symptom, run, arena);
    problem->symptom = words.kind;
    problem->message = words.text;
    problem->advice = words.advice;
}

void append_problem_title(Buffer *out, const JobProblem *problem) {
    if (problem->symptom.size)
        buffer_format(out, "%.*s: ", SLICE_ARG(problem->symptom));
    if (problem->cause)
        buffer_format(out, "%s%s%.*s: ", problem->cause->id, problem->subject.size ? " " : "",
                      SLICE_ARG(problem->subject));
    if (problem->is_exception)
        append_exception(out, get_short_type_name(problem->type), problem->message);
    else if (problem->cause)
        buffer_append(out, make_slice(problem->cause->meaning));
    else
        buffer_append(out, problem->message.size ? problem->message : make_slice(unknown_reason));
}

void append_problem_extent(Buffer *out, const TriageProblem *problem) {
    size_t unhealthy_count = problem->jobs.count - problem->failed_count;
    if (problem->failed_count)
        buffer_format(out, "%zu failed%s", problem->failed_count, unhealthy_count ? ", " : "");
    if (unhealthy_count)
        buffer_format(out, "%zu unhealthy", unhealthy_count);
}

void append_triage_headline(Buffer *out, const Triage *triage) {
    if (triage->problems.count) {
        append_counted(out, triage->problems.count, "problem");
        buffer_append(out, triage->is_final ? S(" in ") : S(" so far, in "));
        append_counted(out, triage->failed_count + triage->unhealthy_count, "job");
        buffer_push(out, '.');
    } else if (!triage->is_final) {
        buffer_append(out, S("No problem so far."));
    } else {
        buffer_append(out, triage->gaps.count ? S("No problem in what could be read.")
                                              : S("No failed or unhealthy job was found."));
    }
}

void append_triage_gap(Buffer *out, const TriageGap *gap) {
    if (gap->kind == GAP_JOB_LIST) {
        buffer_append(out, S("Some jobs were not checked"));
    } else {
        static const char *const names[] = {[GAP_MESSAGES] = "messages",
                                            [GAP_LOGS] = "worker logs",
                                            [GAP_TIME_SERIES] = "lag metrics"};
        buffer_format(out, "The %s of ", names[gap->kind]);
        append_counted(out, gap->jobs.count, "job");
        for (size_t i = 0; i < MIN_OF(gap->jobs.count, MAX_GAP_JOB_COUNT); i++)
            buffer_format(out, "%s%.*s", i ? ", " : " (", SLICE_ARG(gap->jobs.items[i]->job.name));
        buffer_format(out, "%s) were not all read",
                      gap->jobs.count > MAX_GAP_JOB_COUNT ? " and others" : "");
    }
    if (gap->error)
        buffer_format(out, ": %s.%s%s", gap->error->message, *gap->error->advice ? " " : "",
                      gap->error->advice);
    else
        buffer_append(out, S(" within the budget of Logging calls. dfpeek diagnose reads more "
                             "of one job's."));
}

static void append_time_and_age(Buffer *out, Micros time) {
    append_report_time(out, time, TIME_UNKNOWN);
    Micros age = MAX_OF(get_wall_time() - time, 0);
    buffer_append(out, S(" UTC ("));
    append_duration(out, age < MICROS_PER_MINUTE ? age - age % MICROS_PER_SECOND
                                                 : age - age % MICROS_PER_MINUTE);
    buffer_append(out, S(" ago)"));
}

static void add_affected_job(Document *document, const AffectedJob *affected, size_t index) {
    const Job *job = &affected->check->job;
    document_add_line(document, (LineOptions){.tag = (uint32_t)index + 1});
    document_append(document, STYLE_STRONG, job->name);
    document_append_format(document, job_has_failed(job) ? STYLE_BAD : STYLE_WARNING, "  %.*s",
                           SLICE_ARG(job->state));
    document_append_format(document, STYLE_FAINT, "  %.*s", SLICE_ARG(job->id));
    JobAddress address = get_job_address(job);
    if (!document->is_interactive)
        append_console_url(document_begin_line(document, LINE_URL, STYLE_FAINT), &address);
}

void report_add_problem(Document *document, const TriageProblem *problem) {
    const JobProblem *typical = get_typical_problem(problem);
    CLEANUP(buffer_free) Buffer text = {};
    if (typical->is_exception)
        append_exception(&text, typical->type, typical->message);
    else
        buffer_append(&text, typical->message.size ? typical->message : make_slice(unknown_reason));
    document_flush_section(document, typical->symptom.size ? "Symptom" : "Error", &text);
    buffer_append(&text, typical->frame);
    document_flush_section(document, "Code", &text);
    buffer_append(&text, typical->step);
    document_flush_section(document, "Step", &text);
    report_add_advice(document, 0, typical->cause, typical->advice);
    buffer_append(&text, typical->cause ? (Slice){} : typical->advice);
    document_flush_section(document, "Advice", &text);
    if (problem->first_seen != TIME_UNKNOWN) {
        append_time_and_age(&text, problem->first_seen);
        buffer_append(&text, problem->may_be_older ? S(" or earlier") : S(""));
    }
    document_flush_section(document, "Began", &text);
    if (problem->last_seen != problem->first_seen)
        append_time_and_age(&text, problem->last_seen);
    document_flush_section(document, "Last", &text);

    document_begin_section(document, "Jobs");
    size_t count = document->is_interactive ? problem->jobs.count
                                            : MIN_OF(problem->jobs.count, MAX_PAGE_JOB_COUNT);
    for (size_t i = 0; i < count; i++)
        add_affected_job(document, &problem->jobs.items[i], i);
    if (count < problem->jobs.count)
        buffer_format(document_begin_line(document, LINE_TEXT, STYLE_FAINT),
                      "and %zu more, which --format json lists", problem->jobs.count - count);
    document_begin_section(document, nullptr);
}

void report_add_triage_coverage(Document *document, const Triage *triage) {
    for (size_t i = 0; i < triage->gaps.count; i++) {
        document_add_blank_line(document);
        append_triage_gap(document_begin_line(document, LINE_TEXT, STYLE_WARNING),
                          &triage->gaps.items[i]);
    }
    document_add_blank_line(document);
    Buffer *out = document_begin_line(document, LINE_TEXT, STYLE_FAINT);
    buffer_format(out, "%s, of ", triage->is_final ? "Checked" : "Checking");
    append_counted(out, triage->listed_count, "job");
    buffer_format(out, ": the messages and worker logs of %zu that failed", triage->failed_count);
    if (triage->since != TIME_UNKNOWN) {
        buffer_append(out, S(" since "));
        append_report_time(out, triage->since, TIME_UNKNOWN);
        buffer_append(out, S(" UTC"));
    }
    buffer_format(out,
                  " and %zu that %s active, and the lag of streaming jobs. Not checked: element "
                  "counts, stragglers and samples, which dfpeek diagnose reads.",
                  triage->active_count, triage->active_count == 1 ? "is" : "are");
}

void report_add_triage_page(Document *document, const Triage *triage, size_t first, size_t count) {
    buffer_format(document_begin_line(document, LINE_TITLE, STYLE_STRONG), "Triage of project %s",
                  triage->project);
    append_triage_headline(document_begin_line(document, LINE_TEXT, STYLE_PLAIN), triage);
    for (size_t i = first; i < first + count; i++) {
        const TriageProblem *problem = &triage->problems.items[i];
        const JobProblem *typical = get_typical_problem(problem);
        document_add_heading(document, "");
        Buffer *out = document_begin_style(document, STYLE_STRONG);
        Slice name = typical->cause          ? make_slice(typical->cause->id)
                     : typical->symptom.size ? typical->symptom
                     : typical->type.size    ? get_short_type_name(typical->type)
                                             : S("Unknown cause");
        buffer_format(out, "%zu. %.*s%s%.*s: ", i + 1, SLICE_ARG(name),
                      typical->subject.size ? " " : "", SLICE_ARG(typical->subject));
        append_problem_extent(out, problem);
        report_add_problem(document, problem);
    }
    report_add_triage_coverage(document, triage);
}

static Value make_text_value(Slice text) {
    return text.size ? value_make_string(text) : value_make_null();
}

Value build_problem_record(ValueBuilder *builder, const TriageProblem *problem) {
    const JobProblem *typical = get_typical_problem(problem);
    size_t mark = builder_get_mark(builder);
    put_field(builder, "cause",
              make_text_value(get_cause_id(typical->cause, typical->is_exception)));
    put_field(builder, "symptom", make_text_value(typical->symptom));
    put_field(builder, "subject", make_text_value(typical->subject));
    put_field(builder, "type", make_text_value(typical->type));
    put_field(builder, "message", make_text_value(typical->message));
    put_field(builder, "step", make_text_value(typical->step));
    put_field(builder, "advice", make_text_value(typical->advice));
    size_t jobs_mark = builder_get_mark(builder);
    for (size_t i = 0; i < problem->jobs.count; i++)
        builder_push(builder, value_make_string(problem->jobs.items[i].check->job.id));
    put_field(builder, "jobs", close_list(builder, jobs_mark));
    put_count(builder, "failed_count", problem->failed_count);
    put_time(builder, "first_seen", problem->first_seen);
    put_time(builder, "last_seen", problem->last_seen);
    return close_map(builder, mark);
}
