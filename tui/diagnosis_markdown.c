#include "tui/diagnosis_markdown.h"

#include "export/output_file.h"
#include "report/diagnosis/page.h"

bool app_shows_diagnosis(const App *app) {
    return app->session && !app->stack.count &&
           (app->session->tabs.active == ACTION_SHOW_EXCEPTIONS ||
            app->session->tabs.active == ACTION_SHOW_HEALTH);
}

void append_session_markdown(Buffer *out, const JobSession *session) {
    DiagnosisReport report = {.run = session->run,
                              .diagnosis = diagnosis_task_get_result(session->groups),
                              .has_baseline = session->baseline != nullptr};
    diagnosis_report_explain_missing_inputs(&report);
    CLEANUP(document_free) Document document = {};
    report_add_diagnosis_page(&document, &report);
    if (job_session_is_loading(session)) {
        document_add_blank_line(&document);
        document_add_paragraph(&document, 0, STYLE_WARNING,
                               S("The job was still loading, so this diagnosis is incomplete."));
    }
    document_render_markdown(&document, out);
    findings_free(&report.findings);
}

bool save_markdown(Slice text, const char *path, bool force, Error *error) {
    OutputFile *file = output_file_open(path, force, error);
    bool is_saved = file && output_file_write(file, text, error) && output_file_commit(file, error);
    output_file_free(file);
    return is_saved;
}
