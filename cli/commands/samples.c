#include "cli/commands/samples.h"

#include "cli/session/empty_result.h"
#include "cli/session/job_wait.h"
#include "cli/session/session.h"

// Returns false if an export without --follow was interrupted.
static bool wait_for_export(Cli *cli, LoadedJob *run, Export *export, Micros deadline) {
    bool follows = loaded_job_get_options(run)->follows,
         to_stdout = strcmp(export_get_options(export)->path, "-") == 0;
    while (!export_is_ready(export)) {
        if (deadline && get_monotonic_time() >= deadline) {
            loaded_job_finish_following(run);
            deadline = 0;
        } else if (!cli_wait_until(cli, to_stdout ? nullptr : run, deadline)) {
            // Ctrl-C is the normal way to end --follow.
            if (follows)
                cli_clear_interrupt(cli);
            return follows;
        }
    }
    return true;
}

// Returns true and sets `error` if an empty export is a failure, which must leave no file.
static bool check_empty_export_error(const Cli *cli, const LoadedJob *run, const Query *query,
                                     Error *error) {
    if (find_sample_permission_error(run))
        *error = *find_sample_permission_error(run);
    else if (loaded_job_get_status(run)->failure.kind)
        *error = loaded_job_get_status(run)->failure;
    else if (!query_check_names(query, loaded_job_get_graph(run), error))
        return true;
    else if (cli->options[OPTION_ID] && loaded_job_get_status(run)->error_count == 0)
        error_set(error, ERROR_NOT_FOUND, "no sample has the id %s", cli->options[OPTION_ID]);
    else
        return false;
    return true;
}

static ExitCode finish_export(Cli *cli, LoadedJob *run, Export *export, const Query *query) {
    Error error;
    size_t count = export_get_count(export);
    if ((count == 0 && check_empty_export_error(cli, run, query, &error)) ||
        !export_finish(export, &error))
        return cli_report_error(&error);
    count = export_get_count(export);
    ExitCode code = cli_report_load_status(cli, run);
    if (strcmp(export_get_options(export)->path, "-") != 0)
        cli_print_message("wrote %zu sample%s to %s", count, count == 1 ? "" : "s",
                          export_get_options(export)->path);
    if (count == 0)
        explain_empty_result(cli, run);
    return code;
}

static ExitCode write_samples(Cli *cli, const Query *query, const char *path, Micros deadline) {
    ExitCode code = EXIT_FAILED;
    LoadOptions run_options = cli_get_load_options(cli, cli->operands[0]);
    run_options.filter = query_get_file_filter(query);
    run_options.may_stop_early = cli->limit > 0;
    LoadedJob *run = cli_open_job(cli, &run_options, &code);
    if (!run)
        return code;
    cli_clear_progress(cli);
    bool to_file = strcmp(path, "-") != 0;
    if (to_file || run_options.follows)
        cli_catch_interrupts(cli);
    ExportOptions options = {
        .scan = {.query = query, .waits_for_final_data = true, .frees_samples = true},
        .follows = run_options.follows,
        .limit = cli->limit ? cli->limit : query_count_ids(query),
        .format = cli->format,
        .with_text = cli->options[OPTION_WITH_TEXT] != nullptr,
        .path = path,
        .force = cli->options[OPTION_FORCE] != nullptr,
        .columns = to_file ? 0 : cli->columns,
    };
    Error error;
    Export *export = export_start(run, &options, &error);
    bool is_complete = export && wait_for_export(cli, run, export, deadline);
    cli_clear_progress(cli);
    if (!export)
        code = cli_report_error(&error);
    else if (is_complete)
        code = finish_export(cli, run, export, query);
    export_free(export);
    loaded_job_free(run);
    return code;
}

ExitCode export_samples(Cli *cli, const char *path) {
    Error error;
    Micros deadline;
    QueryOptions options = cli_get_query_options(cli);
    Query *query = parse_deadline(cli, OPTION_FOLLOW, &deadline, &error)
                       ? query_new(&options, &error)
                       : nullptr;
    if (!query)
        return cli_report_error(&error);
    return cli_end_query(query, write_samples(cli, query, path, deadline));
}

static ExitCode run_samples(Cli *cli) {
    return export_samples(cli, "-");
}

const Command samples_command = {
    .name = "samples",
    .operands = "SOURCE",
    .summary = "Print one record per sample, exception samples included",
    .example = "dfpeek samples demo:buoys --where 'pane.timing == \"LATE\"'",
    .min_operands = 1,
    .max_operands = 1,
    .options = SAMPLE_OPTIONS,
    .formats = FORMATS_RECORDS | FORMAT_BIT(TEXT),
    .run = run_samples,
};
