// `dfpeek profile`.
#include "cli/session/document_output.h"
#include "cli/session/empty_result.h"
#include "cli/session/records.h"
#include "cli/session/session.h"
#include "decode/value/record_fields.h"
#include "report/profile/profile_report.h"
#include "report/profile/record.h"

static ExitCode print_report(const Cli *cli, const LoadedJob *run, ProfileSummary summary) {
    Document document = cli_create_document(cli);
    if (summary.count)
        document_add_paragraph(&document, 0, STYLE_FAINT,
                               S("These figures are of samples, not totals of the job's data."));
    for (size_t i = 0; i < summary.count; i++)
        write_profile_report(&document, nullptr, run, &summary.items[i]);
    return cli_print_document(cli, &document);
}

// CSV has one row per field, prefixed with its PCollection's columns.
static void push_field_rows(ValueBuilder *builder, const Value *record) {
    const Value *fields = value_find(record, S("fields"));
    for (const Value *field = fields->items; field < fields->items + fields->count; field++) {
        size_t mark = builder_get_mark(builder);
        put_field(builder, "step", *value_find(record, S("step")));
        put_field(builder, "pcollection", *value_find(record, S("pcollection")));
        put_field(builder, "samples", *value_find(record, S("samples")));
        for (size_t i = 0; i < 2 * (size_t)field->count; i++)
            builder_push(builder, field->items[i]);
        builder_push(builder, close_map(builder, mark));
    }
}

static ExitCode print_profile_records(const Cli *cli, ProfileSummary summary) {
    CLEANUP(arena_free) Arena arena = {};
    CLEANUP(builder_free) ValueBuilder builder = {.arena = &arena};
    for (size_t i = 0; i < summary.count; i++) {
        Value record = build_profile_record(&summary.items[i], &builder);
        if (cli->format == FORMAT_CSV)
            push_field_rows(&builder, &record);
        else
            builder_push(&builder, record);
    }
    Value records = close_list(&builder, 0);
    return print_records(cli, &records);
}

static ExitCode print_result(Cli *cli, LoadedJob *run, ProfileSummary summary, const Query *query) {
    Error error;
    if (loaded_job_get_status(run)->failure.kind || find_sample_permission_error(run))
        return cli_report_error(loaded_job_get_status(run)->failure.kind
                                    ? &loaded_job_get_status(run)->failure
                                    : find_sample_permission_error(run));
    if (!query_check_names(query, loaded_job_get_graph(run), &error))
        return cli_report_error(&error);
    summary.count = cli->limit ? MIN_OF(cli->limit, summary.count) : summary.count;
    ExitCode code = cli->format == FORMAT_TEXT ? print_report(cli, run, summary)
                                               : print_profile_records(cli, summary);
    if (code == EXIT_OK)
        code = cli_report_load_status(cli, run);
    if (summary.count == 0)
        explain_empty_result(cli, run);
    return code;
}

static ExitCode profile_job(Cli *cli, const Query *query) {
    ExitCode code;
    LoadOptions options = cli_get_load_options(cli, cli->operands[0]);
    options.resources = RESOURCE_BIT(RESOURCE_METRICS);
    options.filter = query_get_file_filter(query);
    LoadedJob *run = cli_open_job(cli, &options, &code);
    if (run) {
        Profile *profile = profile_start(
            run,
            &(ScanOptions){.query = query, .waits_for_final_data = true, .frees_samples = true});
        while (!scan_is_finished(profile_get_scan(profile)))
            cli_wait_for_events(cli, run);
        cli_clear_progress(cli);
        code = print_result(cli, run, profile_summarize(profile), query);
        profile_free(profile);
    }
    loaded_job_free(run);
    return code;
}

static ExitCode run_profile(Cli *cli) {
    return cli_run_with_query(cli, profile_job);
}

const Command profile_command = {
    .name = "profile",
    .operands = "SOURCE",
    .summary = "Summarise each PCollection: fields, ranges, hot keys, windows",
    .example = "dfpeek profile demo:buoys --step Summarize",
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTIONS_READING | OPTIONS_QUERY | OPTION(LIMIT),
    .formats = FORMAT_BIT(TEXT) | FORMAT_BIT(JSON) | FORMAT_BIT(JSONL) | FORMAT_BIT(CSV),
    .is_report = true,
    .run = run_profile,
};
