// dfpeek jobs: lists a project's jobs.
#include "cli/session/records.h"
#include "cli/session/session.h"
#include "decode/value/record_fields.h"
#include "job/template.h"
#include "report/job/details.h"
#include "report/jobs/failure_reasons.h"
#include "report/jobs/job_rows.h"

// Each reason takes two requests.
constexpr size_t MAX_REASON_COUNT = 30;

static Value build_labels_value(ValueBuilder *builder, const ListedJob *listed) {
    JobSettings labels = job_get_labels(&listed->job, builder->arena);
    size_t mark = builder_get_mark(builder);
    for (size_t i = 0; i < labels.count; i++)
        builder_push_field(builder, labels.items[i].name, value_make_string(labels.items[i].value));
    // jobs.list omits labels, so an empty set means unknown unless the details were fetched.
    return labels.count || listed->has_labels ? close_map(builder, mark) : value_make_null();
}

static void push_folded_runs(ValueBuilder *builder, const JobRow *row) {
    put_count(builder, "run_count", row->run_count);
    size_t mark = builder_get_mark(builder);
    for (size_t i = 0; i < MIN_OF(row->run_count, MAX_OUTCOME_COUNT); i++)
        builder_push(builder, value_make_optional(row->recent_runs[i]->state));
    put_field(builder, "recent_states", close_list(builder, mark));
}

static Value build_job_record(ValueBuilder *builder, const JobRow *row, bool is_folded) {
    const ListedJob *listed = row->listed;
    const Job *job = &listed->job;
    size_t mark = builder_get_mark(builder);
    put_text(builder, "id", job->id);
    put_text(builder, "name", job->name);
    put_text(builder, "project", job->project);
    put_text(builder, "region", job->region);
    put_text(builder, "state", job->state);
    put_text(builder, "type", job->type);
    put_time(builder, "created", job->created);
    put_time(builder, "state_changed", job->state_changed);
    put_text(builder, "sdk", sdk_get_name(job->sdk));
    put_text(builder, "sdk_version", job->sdk_version);
    put_text(builder, "template", job_get_template(job).name);
    put_field(builder, "labels", build_labels_value(builder, listed));
    put_field(builder, "duration_seconds",
              row->duration < 0 ? value_make_null()
                                : value_make_int(row->duration / MICROS_PER_SECOND));
    if (is_folded)
        push_folded_runs(builder, row);
    return close_map(builder, mark);
}

static ExitCode print_job_records(const Cli *cli, JobRowList rows) {
    CLEANUP(arena_free) Arena arena = {};
    CLEANUP(builder_free) ValueBuilder builder = {.arena = &arena};
    for (size_t i = 0; i < rows.count; i++)
        builder_push(&builder,
                     build_job_record(&builder, &rows.items[i], cli->options[OPTION_FOLD]));
    Value records = close_list(&builder, 0);
    return print_records(cli, &records);
}

typedef enum {
    ID,
    NAME,
    STATE,
    AGE,
    DURATION,
    RUNS,
    REGION,
    TYPE,
    SDK,
    REASON,
    COLUMN_COUNT
} JobTableColumn;

// Users copy the id, so a narrow terminal drops columns instead of truncating it.
static const struct {
    TextColumn column;
    size_t min_terminal_width;
} table_columns[COLUMN_COUNT] = {
    {{.title = "ID"}, 0},
    {{"NAME", .can_truncate = true, .truncates_middle = true}, 0},
    {{.title = "STATE"}, 0},
    {{"AGE", .is_number = true}, 0},
    {{"DURATION", .is_number = true}, 90},
    {{.title = "RUNS"}, 0},
    {{.title = "REGION"}, 120},
    {{.title = "TYPE"}, 140},
    {{.title = "SDK"}, 150},
    {{"REASON", .can_truncate = true, .can_use_own_line = true}, 0},
};

static void append_table_cell(Buffer *out, const JobRow *row, JobTableColumn column,
                              const FailureReasons *reasons) {
    const Job *job = &row->listed->job;
    const Slice stored[COLUMN_COUNT] = {[ID] = job->id,
                                        [NAME] = job->name,
                                        [STATE] = job->state,
                                        [REGION] = job->region,
                                        [TYPE] = job->type};
    buffer_append(out, stored[column]);
    if (column == AGE)
        append_age(out, job->created);
    if (column == DURATION)
        append_job_duration(out, row->duration);
    for (size_t i = 0; column == RUNS && i < MIN_OF(row->run_count, MAX_OUTCOME_COUNT); i++)
        buffer_append(out, make_slice(get_outcome_symbol(row->recent_runs[i])));
    if (column == SDK)
        append_sdk(out, job);
    if (column == REASON)
        append_failure_reason(out, reasons, job);
}

static void read_reasons(Cli *cli, FailureReasons *reasons, JobRowList rows) {
    for (size_t i = 0; i < rows.count && reasons->checks.entries.count < MAX_REASON_COUNT; i++)
        failure_reasons_request(reasons, rows.items[i].listed);
    while (failure_reasons_update(reasons))
        cli_wait_for_events(cli, nullptr);
}

static ExitCode print_job_table(Cli *cli, JobRowList rows) {
    LoadOptions options = cli_get_load_options(cli, nullptr);
    CLEANUP(failure_reasons_free) FailureReasons reasons = {cli->runtime, .options = &options};
    read_reasons(cli, &reasons, rows);
    TextColumn columns[COLUMN_COUNT];
    JobTableColumn shown[COLUMN_COUNT];
    TextTable table = {.columns = columns};
    for (JobTableColumn column = 0; column < COLUMN_COUNT; column++)
        if ((!cli->columns || cli->columns >= table_columns[column].min_terminal_width) &&
            (column != RUNS || cli->options[OPTION_FOLD]) &&
            (column != REASON || reasons.checks.entries.count)) {
            shown[table.column_count] = column;
            columns[table.column_count++] = table_columns[column].column;
        }
    CLEANUP(buffer_free) Buffer cell = {};
    for (size_t i = 0; i < rows.count * table.column_count; i++) {
        JobTableColumn column = shown[i % table.column_count];
        cell.size = 0;
        append_table_cell(&cell, &rows.items[i / table.column_count], column, &reasons);
        text_table_add_cell(&table, cell.size || column == REASON ? buffer_view(&cell) : (Slice){});
    }
    return text_table_print(&table, cli);
}

static ExitCode print_jobs(Cli *cli, const JobList *list, const Query *query,
                           const JobRowOptions *options) {
    if (list->failure.kind)
        return cli_report_error(&list->failure);
    // Without --sort and --fold, --limit selects the newest jobs.
    bool limits_rows = cli->options[OPTION_SORT] || options->is_folded;
    size_t limit = cli->limit ? cli->limit : SIZE_MAX;
    AUTO_FREE ListedJobVector jobs = {};
    for (size_t i = 0; i < list->jobs.count && (limits_rows || jobs.count < limit); i++)
        if (query_allows_time(query, list->jobs.items[i].job.created))
            VEC_PUSH(jobs, &list->jobs.items[i]);
    AUTO_FREE JobRowList rows = {};
    build_job_rows(&rows, jobs, options);
    rows.count = MIN_OF(rows.count, limit);
    ExitCode code =
        cli->format == FORMAT_TABLE ? print_job_table(cli, rows) : print_job_records(cli, rows);
    for (size_t i = 0; i < list->problems.count; i++)
        cli_report_error(&list->problems.items[i]);
    if (jobs.count == 0)
        cli_print_message("no job of project %s matches", list->project);
    return code == EXIT_OK && list->problems.count ? EXIT_PARTIAL : code;
}

// By default, records are newest first, which scripts rely on.
static bool parse_sort_key(const Cli *cli, JobSortKey *key, Error *error) {
    Slice argument = make_slice(cli->options[OPTION_SORT]);
    for (*key = 0; argument.data && *key < JOB_SORT_COUNT; ++*key)
        if (slice_equal_nocase(argument, make_slice(job_sort_key_get_name(*key))))
            return true;
    *key = cli->format == FORMAT_TABLE ? JOB_SORT_ATTENTION : JOB_SORT_AGE;
    return !argument.data ||
           error_set(error, ERROR_USAGE,
                     "--sort must be attention, age, name or duration, not '%s'", argument.data);
}

static ExitCode list_jobs(Cli *cli, const Query *query) {
    Error error;
    JobRowOptions options = {.is_folded = cli->options[OPTION_FOLD] != nullptr};
    if (!parse_sort_key(cli, &options.sort_key, &error))
        return cli_report_error(&error);
    JobListRequest request = cli_get_job_list_request(cli);
    // With these, the first rows need not be the newest jobs.
    if (cli->options[OPTION_UNTIL] || cli->options[OPTION_SORT] || options.is_folded)
        request.limit = 0;
    JobList *list = job_list_open(cli->runtime, &request);
    while (!list->finished && !list->failure.kind) {
        AUTO_FREE char *progress = must_format("Listed %zu jobs, of which %zu match so far",
                                               list->listed_count, list->jobs.count);
        cli_wait_with_progress(cli, progress);
    }
    cli_clear_progress(cli);
    ExitCode code = print_jobs(cli, list, query, &options);
    job_list_free(list);
    return code;
}

static ExitCode run_jobs(Cli *cli) {
    return cli_run_with_query(cli, list_jobs);
}

const Command jobs_command = {
    .name = "jobs",
    .operands = "",
    .summary = "List the jobs of all regions",
    .example = "dfpeek jobs --state failed --limit 5",
    .options = OPTIONS_JOB_FILTER | OPTION(SINCE) | OPTION(UNTIL) | OPTION(LIMIT) | OPTION(SORT) |
               OPTION(FOLD) | OPTION(REDACT) | OPTION(KEEP),
    .formats = FORMATS_RECORDS,
    .run = run_jobs,
};
