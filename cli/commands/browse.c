#include "cli/commands/browse.h"

#include "cli/session/session.h"
#include "tui/tui.h"

extern const Command diagnose_command, jobs_command;

static ExitCode delegate_to_command(Cli *cli, const Command *command, char *const *source) {
    cli->command = command;
    cli->operands = source;
    cli->operand_count = source != nullptr;
    Error error;
    return choose_format(cli, &error) ? command->run(cli) : cli_report_error(&error);
}

static ExitCode open_ui(Cli *cli, const char *source, bool demo, RunHistory *local_runs) {
    TuiOptions options = {
        .run = cli_get_load_options(cli, source),
        .jobs = cli_get_job_list_request(cli),
        .query = cli_get_query_options(cli),
        .baseline = cli->options[OPTION_BASELINE],
        .local_runs = local_runs,
        .theme = cli->options[OPTION_THEME],
        .mouse = cli->options[OPTION_MOUSE] != nullptr,
    };
    options.run.interactive = true;
    options.jobs.demo = demo;
    Error error;
    return tui_run(cli->runtime, &options, &error) ? EXIT_OK : cli_report_error(&error);
}

ExitCode browse_source(Cli *cli, char *const *source, bool is_demo) {
    if (cli->on_terminal && !cli->options[OPTION_FORMAT])
        return open_ui(cli, source && !is_demo ? *source : nullptr, is_demo, nullptr);
    return delegate_to_command(cli, source ? &diagnose_command : &jobs_command, source);
}

ExitCode browse_local_runs(Cli *cli, RunHistory *history) {
    return open_ui(cli, history->current.name, false, history);
}

static ExitCode run_browse(Cli *cli) {
    return browse_source(cli, cli->operand_count ? cli->operands : nullptr, false);
}

const Command browse_command = {
    .operands = "[SOURCE]",
    .summary = "Opens the UI on the project's jobs, or on one job. With no terminal, or with\n"
               "--format, it lists the jobs or diagnoses the one",
    .example = "dfpeek 2026-03-02_01_15_09-1234567890123456789",
    .max_operands = 1,
    .options = UI_OPTIONS | OPTIONS_READING | OPTIONS_QUERY | OPTIONS_JOB_FILTER | OPTION(FOLLOW) |
               OPTION(BASELINE),
    .formats = BROWSE_FORMATS,
    .run = run_browse,
};
