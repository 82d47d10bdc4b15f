// `dfpeek diff`.
#include "cli/session/document_output.h"
#include "cli/session/records.h"
#include "cli/session/session.h"
#include "report/diff/change.h"
#include "report/diff/diff_report.h"
#include "source/cloud/earlier_runs.h"

static ExitCode print_report(const Cli *cli, const DiffResult *result, size_t count) {
    Document document = cli_create_document(cli);
    const char *sources[] = {cli->operands[0], cli->operands[cli->operand_count - 1]};
    write_diff_report(&document, nullptr, result, sources, count);
    return cli_print_document(cli, &document);
}

static ExitCode print_changes(const Cli *cli, const DiffResult *result, size_t count) {
    CLEANUP(arena_free) Arena arena = {};
    CLEANUP(builder_free) ValueBuilder builder = {.arena = &arena};
    Value *records = ARENA_ARRAY(&arena, Value, count);
    for (size_t i = 0; i < count; i++, builder_reset(&builder))
        records[i] = change_build_record(&result->changes.items[i], &builder);
    ExitCode code =
        print_records(cli, &(Value){VALUE_LIST, .count = (uint32_t)count, .items = records});
    CLEANUP(buffer_free) Buffer note = {};
    for (size_t index = 0; diff_format_next_note(&note, result, &index);)
        cli_print_message("%s", buffer_get_text(&note));
    return code;
}

static ExitCode print_result(Cli *cli, LoadedJob *const runs[2], const DiffResult *result,
                             const Query *query) {
    Error error;
    for (size_t side = 0; side < 2; side++) {
        if (loaded_job_get_status(runs[side])->failure.kind)
            return cli_report_error(&loaded_job_get_status(runs[side])->failure);
        if (find_sample_permission_error(runs[side]))
            return cli_report_error(find_sample_permission_error(runs[side]));
    }
    if (!query_check_names(query, loaded_job_get_graph(runs[0]), nullptr) &&
        !query_check_names(query, loaded_job_get_graph(runs[1]), &error))
        return cli_report_error(&error);
    size_t count = cli->limit ? MIN_OF(cli->limit, result->changes.count) : result->changes.count;
    ExitCode code = cli->format == FORMAT_TEXT ? print_report(cli, result, count)
                                               : print_changes(cli, result, count);
    bool has_unread_files = false;
    for (size_t side = 0; side < 2; side++) {
        has_unread_files |= loaded_job_get_unread_matches(runs[side]).count > 0;
        ExitCode reported = cli_report_load_status(cli, runs[side]);
        code = code == EXIT_OK ? reported : code;
    }
    if (code != EXIT_OK || !cli->options[OPTION_EXIT_CODE])
        return code;
    return count ? EXIT_DIFFERENT : has_unread_files ? EXIT_PARTIAL : EXIT_OK;
}

static LoadedJob *open_run(Cli *cli, const char *source) {
    LoadOptions options = cli_get_load_options(cli, source);
    options.resources = RESOURCES_EVIDENCE | RESOURCE_BIT(RESOURCE_METRICS);
    LoadedJob *run = loaded_job_open(cli->runtime, &options);
    // Nothing frees its samples until the other run is found.
    loaded_job_set_backpressure(run, true);
    return run;
}

// Returns nullptr if `run` cannot be read or has no such predecessor.
static LoadedJob *open_last_successful_run(Cli *cli, LoadedJob *run, Error *error) {
    const LoadStatus *status = loaded_job_get_status(run);
    while (!status->failure.kind && !loaded_job_get_graph(run))
        cli_wait_for_events(cli, run);
    *error = status->failure;
    if (error->kind)
        return nullptr;
    JobList *list =
        list_earlier_runs(cli->runtime, loaded_job_get_resource(run), cli->operands[0], error);
    while (list && !list->finished && !list->failure.kind)
        cli_wait_for_events(cli, run);
    const ListedJob *found =
        list ? find_last_successful_run(list, loaded_job_get_resource(run), error) : nullptr;
    LoadedJob *old_run = found ? open_run(cli, found->source) : nullptr;
    if (!found && !error->advice[0])
        error_advise(error, "Name both runs: dfpeek diff OLD NEW.");
    job_list_free(list);
    return old_run;
}

static ExitCode compare_runs(Cli *cli, const Query *query) {
    Error error = {};
    LoadedJob *runs[] = {nullptr, open_run(cli, cli->operands[cli->operand_count - 1])};
    runs[DIFF_OLD] = cli->operand_count == 2
                         ? open_run(cli, cli->operands[0])
                         : open_last_successful_run(cli, runs[DIFF_NEW], &error);
    if (!runs[DIFF_OLD]) {
        cli_clear_progress(cli);
        loaded_job_free(runs[DIFF_NEW]);
        return cli_report_error(&error);
    }
    Diff *diff = diff_start(runs[0], runs[1], query, true);
    while (!loaded_job_get_status(runs[0])->failure.kind &&
           !loaded_job_get_status(runs[1])->failure.kind && !diff_poll_result(diff))
        cli_wait_for_events(cli, runs[loaded_job_is_idle(runs[0])]);
    cli_clear_progress(cli);
    ExitCode code = print_result(cli, runs, diff_poll_result(diff), query);
    diff_free(diff);
    loaded_job_free(runs[0]);
    loaded_job_free(runs[1]);
    return code;
}

static ExitCode run_diff(Cli *cli) {
    return cli_run_with_query(cli, compare_runs);
}

const Command diff_command = {
    .name = "diff",
    .operands = "[OLD] NEW",
    .summary = "Show how two runs differ, beyond sampling noise",
    .example = "dfpeek diff demo:orders-good demo:orders-failed",
    .min_operands = 1,
    .max_operands = 2,
    // --samples names one location, which cannot apply to both runs.
    .options =
        (OPTIONS_READING & ~OPTION(SAMPLES)) | OPTIONS_QUERY | OPTION(EXIT_CODE) | OPTION(LIMIT),
    .formats = FORMAT_BIT(TEXT) | FORMAT_BIT(JSON) | FORMAT_BIT(JSONL) | FORMAT_BIT(CSV),
    .is_report = true,
    .run = run_diff,
};
