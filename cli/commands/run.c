// dfpeek run: runs a pipeline locally, and shows its samples and its diagnosis.
#include "capture/runs/run_history.h"
#include "cli/commands/browse.h"
#include "cli/session/session.h"
#include "export/pull/directory.h"
#include "export/pull/pull.h"

#include <signal.h>
#include <unistd.h>

// Without `--`, options of the command such as --output and --project would be taken as dfpeek's.
// getopt moves `--` in front of the operands, the first of which is "run".
static bool check_separator(const Cli *cli, Error *error) {
    if (strcmp(cli->operands[-2], "--") == 0)
        return true;
    error_set(error, ERROR_USAGE, "run needs -- before the command");
    return error_advise(error, "For example: %s", cli->command->example);
}

static bool parse_run_duration(const Cli *cli, Micros *duration, Error *error) {
    const char *text = cli->options[OPTION_DURATION];
    return !text || (parse_duration(make_slice(text), duration) && *duration > 0) ||
           error_set(error, ERROR_USAGE, "--duration must be like 90s or 5m, not '%s'", text);
}

// Returns whether `path` holds a local run; never true for a job from the cloud.
static bool holds_local_run(const char *path) {
    CLEANUP(manifest_free) Manifest manifest = {};
    Error error;
    return manifest_read(path, &manifest, &error) &&
           slice_starts_with(make_slice(manifest.source), S(RUN_SOURCE_PREFIX));
}

// Runs before the command, whose samples would otherwise be lost.
static bool check_output_directory(const Cli *cli, Error *error) {
    const char *path = cli->options[OPTION_OUTPUT];
    if (!path)
        return true;
    if (!path[0] || strcmp(path, "-") == 0)
        return error_set(error, ERROR_USAGE, "-o needs a directory");
    if (cli->options[OPTION_REDACT])
        return error_set(error, ERROR_USAGE,
                         "--redact does not apply to -o, which saves raw files");
    if (cli->options[OPTION_FORCE] && holds_local_run(path))
        return true;
    return pull_directory_check_unused(path, error) ||
           (holds_local_run(path) &&
            error_advise(error, "Name a new directory, or add --force to replace that run."));
}

static ExitCode save_run(Cli *cli, const RunHistory *history) {
    const char *path = cli->options[OPTION_OUTPUT];
    if (!path)
        return EXIT_OK;
    if (cli->options[OPTION_FORCE] && holds_local_run(path)) {
        AUTO_FREE char *manifest_path = must_format("%s/" MANIFEST_NAME, path);
        unlink(manifest_path);
    }
    // The directory was checked, and the pipeline may have written its own output there since.
    SourceRequest request = cli_get_load_options(cli, history->current.name).source;
    Pull *pull = pull_start(cli->runtime, &(PullOptions){request, path, .force = true});
    const PullStatus *status = pull_get_status(pull);
    while (!status->is_finished)
        runtime_wait(cli->runtime, nullptr, 0, -1);
    ExitCode code = status->failure.kind ? cli_report_error(&status->failure) : EXIT_OK;
    if (code == EXIT_OK)
        cli_print_message("saved the run to %s", path);
    pull_free(pull);
    return code;
}

static void wait_for_command(Cli *cli, LocalRun *run) {
    cli_catch_interrupts(cli);
    while (!local_run_get_status(run).has_ended)
        if (!cli_wait_for_events(cli, nullptr))
            local_run_stop(run, cli_acknowledge_interrupt(cli));
}

static ExitCode show_run(Cli *cli, RunHistory *history, bool has_ui) {
    char *source = history->current.name;
    ExitCode code = EXIT_OK;
    if (has_ui) {
        code = browse_local_runs(cli, history);
        local_run_stop(history->current.run, SIGTERM);
    } else {
        wait_for_command(cli, history->current.run);
    }
    LocalRunStatus status = local_run_get_status(history->current.run);
    if (status.failure)
        return cli_report_error(status.failure);
    // A failure of the sampling or the diagnosis does not change the exit code.
    if (!has_ui)
        browse_source(cli, &source, false);
    ExitCode save_code = save_run(cli, history);
    if (status.exit_code && !status.was_stopped)
        return (ExitCode)status.exit_code;
    return code == EXIT_OK ? save_code : code;
}

static ExitCode run_pipeline(Cli *cli) {
    bool has_ui = cli->on_terminal && !cli->options[OPTION_FORMAT];
    RunHistory history = {.runtime = cli->runtime,
                          .options = {.command = cli->operands,
                                      .prism = cli->options[OPTION_PRISM],
                                      .job_endpoint = cli->options[OPTION_JOB_ENDPOINT],
                                      .forces_local = cli->options[OPTION_FORCE_LOCAL],
                                      .passes_output = !has_ui && !cli->options[OPTION_REDACT],
                                      .shares_terminal = !has_ui}};
    Error error;
    if (!check_separator(cli, &error) ||
        !parse_run_duration(cli, &history.options.duration, &error) ||
        !check_output_directory(cli, &error) || !run_history_start_next(&history, &error))
        return cli_report_error(&error);
    cli->options[OPTION_DURATION] = nullptr; // it does not limit the diagnosis
    ExitCode code = show_run(cli, &history, has_ui);
    run_history_free(&history);
    return code;
}

const Command run_command = {
    .name = "run",
    .operands = "-- COMMAND...",
    .summary = "Run a Beam pipeline on this machine, and show its data",
    .example = "dfpeek run -- python pipeline.py",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .options = UI_OPTIONS | OPTION(OUTPUT) | OPTION(FORCE) | OPTION(FORCE_LOCAL) |
               OPTION(DURATION) | OPTION(PRISM) | OPTION(JOB_ENDPOINT) | OPTION(BASELINE) |
               OPTION(USER_CODE) | OPTION(DESCRIPTOR_SET) | OPTION(REDACT) | OPTION(KEEP),
    .formats = BROWSE_FORMATS,
    .is_report = true,
    .run = run_pipeline,
};
