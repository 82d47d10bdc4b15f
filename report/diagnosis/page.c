#include "report/diagnosis/page.h"

#include "analysis/doctor/default_state.h"
#include "base/number.h"
#include "report/diagnosis/group.h"
#include "report/diagnosis/health.h"
#include "report/diagnosis/summary.h"
#include "report/graph_layout.h"
#include "report/job/details.h"
#include "report/job/findings.h"

constexpr size_t DEFAULT_DETAILED_GROUP_COUNT = 5;
constexpr size_t DEFAULT_INDEXED_GROUP_COUNT = 20;
constexpr size_t MAX_PAGE_ERROR_COUNT = 5;
constexpr int INDEX_TIMELINE_WIDTH = 10;
constexpr int INDEX_FIXED_WIDTH = INDEX_TIMELINE_WIDTH + 17; // with the number, count and padding
constexpr int MAX_INDEX_WIDTH = 100;

void diagnosis_report_explain_missing_inputs(DiagnosisReport *report) {
    const Diagnosis *diagnosis = report->diagnosis;
    bool has_input = loaded_job_get_store(report->run)->exception_count > 0;
    for (size_t i = 0; i < diagnosis->group_count; i++)
        has_input |= diagnosis->groups[i].input_count > 0;
    if (has_input)
        return;
    DoctorFindings *findings = &report->findings;
    doctor_explain_missing(report->run, MISSING_EXCEPTIONS, nullptr, findings);
    condense_default_findings(report->run, findings);
    // An error that stopped the job already explains the state of the workers.
    bool has_fatal_error = diagnosis->error_count && get_fatal_cause(diagnosis->errors->first);
    size_t count = 0;
    for (size_t i = 0; i < findings->list.count; i++)
        if (!has_fatal_error || strcmp(findings->list.items[i].check, "workers") != 0)
            findings->list.items[count++] = findings->list.items[i];
    findings->list.count = count;
    // If the logs yielded groups, keep only the findings that the user can act on.
    while (diagnosis->group_count && findings->list.count &&
           VEC_LAST(findings->list).level >= FINDING_NOTE)
        findings->list.count--;
}

size_t diagnosis_report_count_groups(const DiagnosisReport *report, size_t default_limit) {
    return MIN_OF(report->diagnosis->group_count,
                  report->group_limit ? report->group_limit : default_limit);
}

static Buffer *begin_paragraph(Document *document) {
    document_add_blank_line(document);
    return document_begin_line(document, LINE_TEXT, STYLE_PLAIN);
}

// Returns Parse for Parse/ParDo(ParseOrder).
static Slice get_step_label(Slice step) {
    size_t end = MIN_OF(slice_find(step, S("/ParDo(")), slice_find(step, S("/ParMultiDo(")));
    return step.size ? slice_limit(step, end) : S("-");
}

static void add_group_index(Document *document, const DiagnosisReport *report) {
    const Diagnosis *diagnosis = report->diagnosis;
    size_t count = diagnosis_report_count_groups(report, DEFAULT_INDEXED_GROUP_COUNT);
    int width = document->width ? MIN_OF(document->width, MAX_INDEX_WIDTH) : MAX_INDEX_WIDTH;
    int step_width = 0;
    for (size_t i = 0; i < count; i++)
        step_width =
            MAX_OF(step_width, (int)measure_width(get_step_label(diagnosis->groups[i].step),
                                                  (size_t)width, SAFE_ONE_LINE));
    step_width = MIN_OF(step_width, width / 4);
    CLEANUP(buffer_free) Buffer text = {};
    for (size_t i = 0; i < count; i++) {
        const ExceptionGroup *group = &diagnosis->groups[i];
        text.size = 0;
        append_short_count(&text, (int64_t)group->count);
        buffer_append(&text, group->count_is_lower_bound ? S("+") : S(""));
        Buffer *out = document_begin_line(document, LINE_CODE, STYLE_PLAIN);
        buffer_format(out, "%2zu. %*s%s  ", i + 1, 4 + diagnosis->count_is_lower_bound,
                      buffer_get_text(&text), SYMBOL("×", "x"));
        text.size = 0;
        append_fitted_label(&text, get_step_label(group->step), (size_t)MAX_OF(step_width, 1));
        document_append_cell(document, STYLE_PLAIN, buffer_view(&text), step_width);
        buffer_append(out, S("  "));
        text.size = 0;
        if (!group->is_ongoing && diagnosis->groups->is_ongoing)
            buffer_append(&text, is_harmless(group->cause) ? S("(harmless) ") : S("(stopped) "));
        else if (group->is_caught)
            buffer_append(&text, S("(caught) "));
        append_exception(&text, get_short_type_name(group->type), group->message);
        document_append_cell(document, STYLE_PLAIN, buffer_view(&text),
                             width - step_width - INDEX_FIXED_WIDTH);
        buffer_append(out, S("  "));
        if (diagnosis->end > diagnosis->start)
            append_timeline(out, group, INDEX_TIMELINE_WIDTH, !locale_is_utf8());
    }
    if (diagnosis->earliest)
        buffer_format(begin_paragraph(document), "Bug %td came first.",
                      diagnosis->earliest - diagnosis->groups + 1);
}

static void add_groups(Document *document, const DiagnosisReport *report) {
    const Diagnosis *diagnosis = report->diagnosis;
    size_t count = diagnosis_report_count_groups(report, DEFAULT_DETAILED_GROUP_COUNT);
    for (size_t i = 0; i < count; i++) {
        const ExceptionGroup *group = &diagnosis->groups[i];
        document_add_heading(document, "");
        document_append_format(document, STYLE_STRONG, "%zu. %.*s", i + 1,
                               SLICE_ARG(group->step.size ? group->step : S("Unknown step")));
        report_add_group(document, report->run, diagnosis, group);
    }
    if (count < diagnosis->group_count)
        buffer_format(begin_paragraph(document), "--limit %zu shows every bug.",
                      diagnosis->group_count);
}

static void add_job_errors(Document *document, const DiagnosisReport *report) {
    const Diagnosis *diagnosis = report->diagnosis;
    size_t count = MIN_OF(diagnosis->error_count, MAX_PAGE_ERROR_COUNT);
    if (count)
        document_add_heading(document, "The job's errors");
    for (size_t i = 0; i < count; i++) {
        report_add_job_error(document, report->run, diagnosis, &diagnosis->errors[i]);
        document_add_blank_line(document);
    }
    if (count < diagnosis->error_count)
        buffer_format(begin_paragraph(document), "--format json has %zu more.",
                      diagnosis->error_count - count);
}

void report_add_diagnosis_page(Document *document, const DiagnosisReport *report) {
    const Diagnosis *diagnosis = report->diagnosis;
    report_add_job_title(document, report->run);
    report_add_verdict(document, report->run, diagnosis);
    if (diagnosis->group_count > 1 && !diagnosis->errors_lead)
        add_group_index(document, report);
    report_add_gaps(document, &diagnosis->coverage);
    if (diagnosis->errors_lead)
        add_job_errors(document, report);
    add_groups(document, report);
    if (!diagnosis->errors_lead)
        add_job_errors(document, report);
    report_add_health_figures(document, report->run, diagnosis);
    const DoctorFindings *findings = &report->findings;
    if (findings->list.count == 1 && findings->list.items->level == FINDING_NOTE) {
        buffer_append(begin_paragraph(document), findings->list.items->text);
    } else if (findings->list.count) {
        document_add_heading(document, "Why there are no exception samples");
        report_add_findings(document, findings);
    }
    report_add_launch(document, loaded_job_get_resource(report->run));
}
