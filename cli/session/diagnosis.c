#include "cli/session/diagnosis.h"

#include "analysis/health/flow_symptoms.h"
#include "cli/session/empty_result.h"
#include "cli/session/session.h"

static ExitCode print_report(const Cli *cli, const LoadedJob *run, const Diagnosis *diagnosis,
                             DiagnosisPrinter *print) {
    DiagnosisReport report = {.run = run,
                              .diagnosis = diagnosis,
                              .group_limit = cli->limit,
                              .has_baseline = cli->options[OPTION_BASELINE],
                              .includes_stored_text = cli->options[OPTION_WITH_TEXT]};
    diagnosis_report_explain_missing_inputs(&report);
    CLEANUP(arena_free) Arena arena = {};
    CLEANUP(builder_free) ValueBuilder builder = {.arena = &arena};
    ExitCode code = print(cli, &report, &builder);
    findings_free(&report.findings);
    return code;
}

static ExitCode diagnose_job(Cli *cli, LoadedJob *run, const DiagnosisOptions *options,
                             DiagnosisPrinter *print) {
    DiagnosisTask *groups = diagnosis_task_start(run, options);
    for (; !diagnosis_task_is_final(groups); diagnosis_task_update(groups))
        cli_wait_for_events(cli, run);
    if (!loaded_job_get_store(run)->sample_count)
        wait_for_doctor_resources(cli, run);
    cli_clear_progress(cli);
    Error error;
    ExitCode code =
        redaction_check_names(loaded_job_get_redaction(run), &error) &&
                (!options->baseline ||
                 redaction_check_names(loaded_job_get_redaction(options->baseline), &error)) &&
                query_check_names(options->query, loaded_job_get_graph(run), &error)
            ? print_report(cli, run, diagnosis_task_get_result(groups), print)
            : cli_report_error(&error);
    bool is_empty = !diagnosis_task_get_result(groups)->group_count &&
                    !diagnosis_task_get_result(groups)->message_count;
    Verdict verdict = diagnosis_task_get_result(groups)->verdict;
    diagnosis_task_free(groups);
    if (code != EXIT_OK)
        return code;
    code = cli_report_load_status(cli, run);
    if (options->baseline && cli_report_load_status(cli, options->baseline) != EXIT_OK)
        code = EXIT_PARTIAL;
    if (cli->options[OPTION_EXIT_CODE] && verdict != VERDICT_HEALTHY)
        return verdict == VERDICT_UNKNOWN ? EXIT_PARTIAL : EXIT_DIFFERENT;
    return is_empty && find_sample_permission_error(run) ? EXIT_DENIED : code;
}

static DiagnosisDetail choose_detail(const Cli *cli) {
    if (cli->format == FORMAT_JSON || cli->format == FORMAT_JSONL)
        return DETAIL_INPUTS;
    return cli->format == FORMAT_TABLE ? DETAIL_GROUPS : DETAIL_COMPARISON;
}

ExitCode cli_run_diagnosis(Cli *cli, DiagnosisPrinter *print) {
    Error error;
    QueryOptions query_options = cli_get_query_options(cli);
    query_options.step_is_failing = true;
    Query *query = query_new(&query_options, &error);
    if (!query)
        return cli_report_error(&error);
    ExitCode code;
    LoadOptions options = cli_get_load_options(cli, cli->operands[0]);
    options.resources = RESOURCES_EVIDENCE;
    add_flow_resources(&options, cli->options[OPTION_BASELINE]);
    if (cli->command->is_report) // only a report has a verdict
        options.resources |= RESOURCES_LAG;
    LoadedJob *run = cli_open_job(cli, &options, &code);
    DiagnosisOptions diagnosis_options = {
        .query = query, .detail = choose_detail(cli), .only_final = true, .frees_samples = true};
    const char *baseline = cli->options[OPTION_BASELINE];
    if (run && baseline) {
        options.source.text = baseline;
        options.source.samples = options.source.state = nullptr;
        options.source.log_scope = (LogScope){};
        options.filter = (FileFilter){};
        options.resources &= ~RESOURCES_LAG;
        diagnosis_options.baseline = cli_open_job(cli, &options, &code);
    }
    if (run && (!baseline || diagnosis_options.baseline))
        code = diagnose_job(cli, run, &diagnosis_options, print);
    loaded_job_free(diagnosis_options.baseline);
    loaded_job_free(run);
    return cli_end_query(query, code);
}
