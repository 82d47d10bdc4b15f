// The `diagnose` command: why a job failed, as one page or as JSON.
#include "cli/session/diagnosis.h"
#include "cli/session/document_output.h"
#include "cli/session/job_wait.h"
#include "cli/session/session.h"
#include "decode/value/json.h"

static ExitCode print_diagnosis(const Cli *cli, const DiagnosisReport *report,
                                ValueBuilder *builder) {
    if (cli->format != FORMAT_JSON && cli->format != FORMAT_JSONL) {
        Document document = cli_create_document(cli);
        report_add_diagnosis_page(&document, report);
        return cli_print_document(cli, &document);
    }
    CLEANUP(buffer_free) Buffer out = {};
    Value record = build_diagnosis_record(builder, report);
    if (cli->format == FORMAT_JSON)
        json_write_indented(&out, &record, 0);
    else
        json_write(&out, &record);
    buffer_push(&out, '\n');
    return cli_write_output(buffer_view(&out));
}

static ExitCode run_diagnose(Cli *cli) {
    JobWaitResult wait;
    Error error;
    if (!cli_wait_for_job_end(cli, &wait, &error))
        return cli_report_error(&error);
    Cli pinned = *cli;
    if (wait.source)
        pinned.operands = &wait.source;
    ExitCode code = cli_run_diagnosis(&pinned, print_diagnosis);
    free(wait.source);
    if (wait.has_timed_out)
        cli_print_message("the job had not ended after --duration %s",
                          cli->options[OPTION_DURATION]);
    // A job that is healthy so far has not succeeded yet.
    return wait.has_timed_out && code == EXIT_OK && cli->options[OPTION_EXIT_CODE] ? EXIT_PARTIAL
                                                                                   : code;
}

const Command diagnose_command = {
    .name = "diagnose",
    .operands = "SOURCE",
    .summary = "Say what is wrong with a job, on one page",
    .example = "dfpeek diagnose demo:orders-failed --baseline demo:orders-good",
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTIONS_DIAGNOSING | OPTION(EXIT_CODE) | OPTION(WAIT) | OPTION(DURATION),
    .formats = FORMAT_BIT(TEXT) | FORMAT_BIT(MARKDOWN) | FORMAT_BIT(JSON) | FORMAT_BIT(JSONL),
    .is_report = true,
    .run = run_diagnose,
};
