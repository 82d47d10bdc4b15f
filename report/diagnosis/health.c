#include "report/diagnosis/health.h"

#include "base/hash.h"
#include "report/diagnosis/summary.h"
#include "report/health/charts.h"
#include "report/health/execution.h"
#include "report/health/flow.h"

constexpr size_t MAX_PAGE_SYMPTOM_COUNT = 8;

static bool is_led_by_symptom(const Diagnosis *diagnosis) {
    return diagnosis->verdict == VERDICT_UNHEALTHY && !diagnosis->symptoms->group &&
           diagnosis->symptoms->kind != SYMPTOM_ERRORS;
}

void append_summary(Buffer *out, const LoadedJob *run, const Diagnosis *diagnosis) {
    CLEANUP(arena_free) Arena arena = {};
    if (is_led_by_symptom(diagnosis))
        buffer_append(out, describe_symptom(diagnosis->symptoms, run, &arena).text);
    else
        append_headline(out, diagnosis);
}

static void add_symptom(Document *document, const LoadedJob *run, const Diagnosis *diagnosis,
                        size_t index) {
    const Symptom *symptom = &diagnosis->symptoms[index];
    CLEANUP(arena_free) Arena arena = {};
    SymptomText text = describe_symptom(symptom, run, &arena);
    LineOptions options = {.key = hash_bytes(symptom->step, hash_number(symptom->kind, index)),
                           .tag = (uint32_t)index + 1};
    document_add_line(document, options);
    document_append_format(document, symptom->is_note ? STYLE_FAINT : STYLE_BAD,
                           "%.*s: ", SLICE_ARG(symptom->is_note ? S("note") : text.kind));
    document_append(document, symptom->is_note ? STYLE_PLAIN : STYLE_STRONG, text.text);
    // A static page has the advice of a group or a plain error in that one's own section.
    bool has_own_section = symptom->group || symptom->kind == SYMPTOM_ERRORS;
    if (text.advice.size && (document->is_interactive || !has_own_section)) {
        document_add_line(document, (LineOptions){.depth = 1, .tag = options.tag});
        document_append(document, STYLE_PLAIN, text.advice);
    }
}

void report_add_verdict(Document *document, const LoadedJob *run, const Diagnosis *diagnosis) {
    static const Style styles[] = {[VERDICT_UNKNOWN] = STYLE_WARNING,
                                   [VERDICT_HEALTHY] = STYLE_GOOD,
                                   [VERDICT_UNHEALTHY] = STYLE_BAD,
                                   [VERDICT_FAILED] = STYLE_BAD};
    document_add_blank_line(document);
    buffer_format(document_begin_line(document, LINE_TEXT, styles[diagnosis->verdict]),
                  "Verdict: %.*s. ", SLICE_ARG(verdict_get_name(diagnosis->verdict)));
    if (!is_led_by_symptom(diagnosis))
        append_headline(document_begin_style(document, STYLE_PLAIN), diagnosis);
    if (diagnosis->verdict <= VERDICT_HEALTHY)
        append_checked_sources(document_begin_line(document, LINE_TEXT, STYLE_FAINT),
                               &diagnosis->coverage);
    size_t total = diagnosis->symptom_count + diagnosis->note_count;
    size_t count = document->is_interactive ? total : MIN_OF(total, MAX_PAGE_SYMPTOM_COUNT);
    if (count)
        document_add_blank_line(document);
    for (size_t i = 0; i < count; i++)
        add_symptom(document, run, diagnosis, i);
    if (count < total)
        buffer_format(document_begin_line(document, LINE_TEXT, STYLE_FAINT),
                      "--format json has %zu more.", total - count);
}

void report_add_health_figures(Document *document, const LoadedJob *run,
                               const Diagnosis *diagnosis) {
    report_add_charts(document, &diagnosis->health);
    report_add_stages(document, diagnosis);
    // The counts of a failed job stop at its failure, and would only lengthen its page.
    if (document->is_interactive || !diagnosis->has_failed)
        write_flow_table(document, loaded_job_get_graph(run));
}
