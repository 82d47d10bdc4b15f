// dfpeek pull: saves a job to a directory that opens offline.
#include "export/pull/pull.h"
#include "base/number.h"
#include "cli/session/session.h"

static bool wait_for_pull(Cli *cli, const PullStatus *status) {
    while (!status->is_finished) {
        char *progress =
            must_format("Saved %zu of %zu files", status->saved + status->unchanged, status->found);
        bool should_continue = cli_wait_with_progress(cli, progress);
        free(progress);
        if (!should_continue)
            return false;
    }
    return true;
}

static ExitCode print_pull_summary(const PullStatus *status, const char *directory) {
    for (size_t i = 0; i < status->notes.count; i++)
        cli_print_message("%.*s", SLICE_ARG(status->notes.items[i]));
    cli_print_problems(status->problems.items, status->problems.count, status->problem_count);
    if (status->failure.kind)
        return cli_report_error(&status->failure);
    CLEANUP(buffer_free) Buffer text = {};
    buffer_format(&text, "saved the job to %s: %zu new sample file%s (", directory, status->saved,
                  status->saved == 1 ? "" : "s");
    append_byte_size(&text, status->saved_bytes);
    buffer_push(&text, ')');
    if (status->unchanged)
        buffer_format(&text, ", %zu unchanged", status->unchanged);
    if (status->kept)
        buffer_format(&text, ", %zu kept that the source no longer has", status->kept);
    cli_print_message("%s", buffer_get_text(&text));
    if (status->problem_count)
        cli_print_message("the directory is partial; pull again to complete it");
    else if (status->found + status->kept + status->omitted == 0)
        cli_print_message("no sample files were found; `dfpeek doctor` says why");
    return status->problem_count ? EXIT_PARTIAL : EXIT_OK;
}

static bool check_options(const Cli *cli, Error *error) {
    const char *directory = cli->options[OPTION_OUTPUT];
    if (!directory || !directory[0] || strcmp(directory, "-") == 0)
        return error_set(error, ERROR_USAGE, "pull needs -o DIR");
    if (!cli->options[OPTION_REDACT])
        return true;
    error_set(error, ERROR_USAGE, "--redact is not supported by pull, which copies raw files");
    return error_advise(error, "Use `dfpeek export --redact` for a copy that you can share.");
}

static ExitCode pull_job(Cli *cli, const Query *query) {
    Error error;
    if (!check_options(cli, &error))
        return cli_report_error(&error);
    const char *directory = cli->options[OPTION_OUTPUT];
    PullOptions options = {cli_get_load_options(cli, cli->operands[0]).source, directory,
                           .force = cli->options[OPTION_FORCE] != nullptr,
                           .min_update_time = query_get_file_filter(query).min_update_time};
    // The logs replace those of an earlier pull, so --since must not shorten them.
    options.source.log_scope = (LogScope){};
    cli_catch_interrupts(cli);
    Pull *pull = pull_start(cli->runtime, &options);
    bool is_finished = wait_for_pull(cli, pull_get_status(pull));
    cli_clear_progress(cli);
    ExitCode code =
        is_finished ? print_pull_summary(pull_get_status(pull), directory) : EXIT_FAILED;
    pull_free(pull);
    return code;
}

static ExitCode run_pull(Cli *cli) {
    return cli_run_with_query(cli, pull_job);
}

const Command pull_command = {
    .name = "pull",
    .operands = "SOURCE -o DIR",
    .summary = "Save a whole job to a directory that opens offline, or refresh one",
    .example = "dfpeek pull demo:orders-failed -o orders-failed",
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTION(OUTPUT) | OPTION(FORCE) | OPTION(SINCE) | OPTION(SAMPLES) | OPTION(REDACT),
    .run = run_pull,
};
