// dfpeek triage: a project's failed and unhealthy jobs, grouped by problem.
#include "cli/session/document_output.h"
#include "cli/session/records.h"
#include "cli/session/session.h"
#include "report/triage/triage_report.h"

// The gaps go to standard error, since a record is one problem.
static ExitCode print_problem_records(const Cli *cli, const Triage *triage, size_t count) {
    CLEANUP(arena_free) Arena arena = {};
    CLEANUP(builder_free) ValueBuilder builder = {.arena = &arena};
    for (size_t i = 0; i < count; i++)
        builder_push(&builder, build_problem_record(&builder, &triage->problems.items[i]));
    Value records = builder_close_list(&builder, 0, SHAPE_PLAIN);
    ExitCode code = print_records(cli, &records);
    for (size_t i = 0; i < triage->gaps.count; i++) {
        CLEANUP(buffer_free) Buffer text = {};
        append_triage_gap(&text, &triage->gaps.items[i]);
        cli_print_message("%s", buffer_get_text(&text));
    }
    return code;
}

// A missing role, a budget or missing lag metrics make the result partial only with --exit-code.
static ExitCode choose_exit_code(const Cli *cli, const Triage *triage) {
    if (cli->options[OPTION_EXIT_CODE] && triage->problems.count)
        return EXIT_DIFFERENT;
    for (size_t i = 0; i < triage->gaps.count; i++) {
        const TriageGap *gap = &triage->gaps.items[i];
        if (cli->options[OPTION_EXIT_CODE] || gap->kind == GAP_JOB_LIST ||
            (gap->kind != GAP_TIME_SERIES && gap->error && gap->error->kind != ERROR_DENIED))
            return EXIT_PARTIAL;
    }
    return EXIT_OK;
}

static ExitCode print_triage(const Cli *cli, const Triage *triage) {
    if (triage->failure.kind)
        return cli_report_error(&triage->failure);
    size_t count = MIN_OF(triage->problems.count, cli->limit ? cli->limit : SIZE_MAX);
    ExitCode code;
    if (cli->format == FORMAT_TEXT || cli->format == FORMAT_MARKDOWN) {
        Document document = cli_create_document(cli);
        report_add_triage_page(&document, triage, 0, count);
        code = cli_print_document(cli, &document);
    } else {
        code = print_problem_records(cli, triage, count);
    }
    return code == EXIT_OK ? choose_exit_code(cli, triage) : code;
}

static ExitCode run_triage(Cli *cli) {
    TriageOptions options = {cli_get_job_list_request(cli), cli_get_load_options(cli, nullptr),
                             cli->options[OPTION_SINCE], format_triage_symptom, .only_final = true};
    TriageTask *task = triage_task_start(cli->runtime, &options);
    const Triage *triage = triage_task_get_result(task);
    for (triage_task_update(task); !triage->is_final; triage_task_update(task)) {
        AUTO_FREE char *progress =
            must_format("Listed %zu jobs; reading the messages and logs of %zu",
                        triage->listed_count, triage->failed_count + triage->active_count);
        cli_wait_with_progress(cli, progress);
    }
    cli_clear_progress(cli);
    ExitCode code = print_triage(cli, triage);
    triage_task_free(task);
    return code;
}

const Command triage_command = {
    .name = "triage",
    .operands = "",
    .summary = "Group the project's failed and unhealthy jobs by problem",
    .example = "dfpeek triage --since 12h --label team=payments",
    .options = OPTION(SINCE) | OPTION(NAME) | OPTION(LABEL) | OPTION(LIMIT) | OPTION(EXIT_CODE) |
               OPTION(USER_CODE) | OPTION(REDACT) | OPTION(KEEP),
    .formats = FORMAT_BIT(TEXT) | FORMAT_BIT(MARKDOWN) | FORMAT_BIT(JSON) | FORMAT_BIT(JSONL) |
               FORMAT_BIT(CSV),
    .run = run_triage,
};
