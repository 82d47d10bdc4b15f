// The `logs` command: one record for each job message or log entry.
#include "base/hash.h"
#include "base/id_map.h"
#include "cli/session/document_output.h"
#include "cli/session/job_wait.h"
#include "cli/session/records.h"
#include "cli/session/session.h"
#include "report/diagnosis/summary.h"
#include "report/logs/entries.h"

// JSON Lines are written in batches, so that memory does not grow with the output.
constexpr size_t MAX_BATCH_RECORD_COUNT = 256;

// Entries that are read beyond --limit, since Logging's filter is wider than dfpeek's, and the
// lines of one trace may be separate entries.
constexpr size_t EXTRA_ENTRY_COUNT = 500;

typedef struct {
    Cli *cli;
    LogFilter filter;
    LoadedJob *run;
    Micros limit_time; // entries up to this time were left unread for --limit; may be TIME_UNKNOWN
    const LogSnapshot *printed_logs;
    IdMap printed_keys;
    size_t printed_count;
} LogPrinter;

static ExitCode print_entry_records(const Cli *cli, const LogEntryList *entries, size_t start,
                                    size_t count) {
    CLEANUP(arena_free) Arena arena = {};
    CLEANUP(builder_free) ValueBuilder builder = {.arena = &arena};
    Value *records = ARENA_ARRAY(&arena, Value, count);
    for (size_t i = 0; i < count; i++)
        records[i] = build_log_record(&builder, entries->items[start + i]);
    return print_records(cli,
                         &(Value){.kind = VALUE_LIST, .count = (uint32_t)count, .items = records});
}

static ExitCode print_entries(const LogPrinter *printer, const LogEntryList *entries) {
    const Cli *cli = printer->cli;
    if (cli->format == FORMAT_TABLE || cli->format == FORMAT_TEXT) {
        Document document = cli_create_document(cli);
        report_add_log_entries(&document, loaded_job_get_resource(printer->run), entries,
                               cli->format == FORMAT_TABLE);
        return cli_print_document(cli, &document);
    }
    size_t batch_size = cli->format == FORMAT_JSONL ? MAX_BATCH_RECORD_COUNT : entries->count;
    ExitCode code;
    size_t start = 0;
    do {
        code = print_entry_records(cli, entries, start, MIN_OF(batch_size, entries->count - start));
        start += batch_size;
    } while (code == EXIT_OK && start < entries->count);
    return code;
}

static LogEntryList select_entries(const LogPrinter *printer) {
    return log_filter_select(&printer->filter, loaded_job_get_logs(printer->run),
                             loaded_job_get_graph(printer->run));
}

// --limit keeps the newest entries of the first batch, as `tail` does.
static ExitCode print_new_entries(LogPrinter *printer) {
    size_t limit = printer->printed_logs ? 0 : printer->cli->limit, new_count = 0;
    log_snapshot_release(printer->printed_logs);
    printer->printed_logs = log_snapshot_retain(loaded_job_get_logs(printer->run));
    AUTO_FREE LogEntryList entries = select_entries(printer);
    for (size_t i = 0; i < entries.count; i++) {
        const LogEntry *entry = entries.items[i];
        uint64_t key = hash_number(entry->number, (uint64_t)entry->message.time);
        if ((*id_map_add(&printer->printed_keys, key))++ == 0 &&
            (!limit || entries.count - i <= limit) &&
            (printer->limit_time == TIME_UNKNOWN || entry->message.time > printer->limit_time))
            entries.items[new_count++] = entry;
    }
    entries.count = new_count;
    printer->printed_count += new_count;
    return print_entries(printer, &entries);
}

static ExitCode open_logs(LogPrinter *printer, size_t entry_limit) {
    Cli *cli = printer->cli;
    ExitCode code = EXIT_FAILED;
    LoadOptions options = cli_get_load_options(cli, cli->operands[0]);
    options.source.log_scope = printer->filter.scope;
    options.source.log_scope.entry_limit = entry_limit;
    options.resources = RESOURCES_EVIDENCE;
    options.skips_samples = true;
    loaded_job_free(printer->run);
    printer->limit_time = TIME_UNKNOWN;
    if (!(printer->run = cli_open_job(cli, &options, &code)))
        return code;
    cli_clear_progress(cli);
    return EXIT_OK;
}

// Sets `limit_time`. The oldest entry that was read does not count, since it may lack lines.
static bool has_enough_entries(LogPrinter *printer) {
    Coverage coverage = coverage_compute(printer->run);
    for (size_t i = 0; i < coverage.unread_span_count; i++)
        if (coverage.unread_spans[i].reason == UNREAD_OVER_LIMIT)
            printer->limit_time = MAX_OF(printer->limit_time, coverage.unread_spans[i].end);
    if (printer->limit_time == TIME_UNKNOWN)
        return true;
    AUTO_FREE LogEntryList entries = select_entries(printer);
    size_t limit = printer->cli->limit;
    return entries.count > limit &&
           entries.items[entries.count - limit - 1]->message.time > printer->limit_time;
}

static ExitCode print_until_done(LogPrinter *printer, Micros deadline) {
    for (;;) {
        LoadedJob *run = printer->run;
        bool is_idle = loaded_job_is_idle(run);
        if (loaded_job_get_status(run)->failure.kind)
            return cli_report_error(&loaded_job_get_status(run)->failure);
        if (is_idle && !printer->printed_logs && !has_enough_entries(printer)) {
            ExitCode code = open_logs(printer, 0);
            if (code != EXIT_OK)
                return code;
            continue;
        }
        if (is_idle && loaded_job_get_logs(run) != printer->printed_logs) {
            ExitCode code = print_new_entries(printer);
            if (code != EXIT_OK)
                return code;
        }
        if (is_idle &&
            (!loaded_job_is_following(run) || (deadline && get_monotonic_time() >= deadline)))
            return EXIT_OK;
        if (!cli_wait_until(printer->cli, nullptr, is_idle ? deadline : 0)) {
            cli_clear_interrupt(printer->cli); // Ctrl-C is the normal way to end --follow
            return EXIT_OK;
        }
    }
}

// Returns the exit code for the entries that could not be read.
static ExitCode report_coverage(const LogPrinter *printer) {
    Cli *cli = printer->cli;
    ExitCode code = cli_report_load_status(cli, printer->run);
    Coverage coverage = coverage_compute(printer->run);
    bool has_all_requested = cli->limit && printer->printed_count >= cli->limit;
    CLEANUP(arena_free) Arena arena = {};
    GapList gaps = format_gaps(&coverage, &arena);
    for (size_t i = 0; coverage.unread_span_count && !has_all_requested && i < gaps.count; i++) {
        cli_print_message("%.*s", SLICE_ARG(gaps.items[i]));
        code = EXIT_PARTIAL;
    }
    if (coverage.sources[DATA_LOGS].error.kind || coverage.sources[DATA_MESSAGES].error.kind)
        return !printer->printed_count && coverage.sources[DATA_LOGS].error.kind == ERROR_DENIED
                   ? EXIT_DENIED
                   : EXIT_PARTIAL;
    if (!printer->printed_count && code == EXIT_OK)
        cli_print_message("no entry matches at severity %.*s or above",
                          SLICE_ARG(get_severity_name(printer->filter.min_importance)));
    return code;
}

static ExitCode print_logs(LogPrinter *printer, Micros deadline) {
    Cli *cli = printer->cli;
    Error error;
    ExitCode code = open_logs(printer, cli->limit ? cli->limit + EXTRA_ENTRY_COUNT : 0);
    if (code != EXIT_OK)
        return code;
    const Graph *graph = loaded_job_get_graph(printer->run);
    // Saved logs name their steps without a graph.
    if (graph->steps.count && !query_check_names(printer->filter.query, graph, &error))
        return cli_report_error(&error);
    if (cli->options[OPTION_FOLLOW])
        cli_catch_interrupts(cli);
    code = print_until_done(printer, deadline);
    return code == EXIT_OK ? report_coverage(printer) : code;
}

static bool check_follow_format(const Cli *cli, Error *error) {
    return !cli->options[OPTION_FOLLOW] ||
           (cli->format != FORMAT_JSON && cli->format != FORMAT_CSV) ||
           error_set(error, ERROR_USAGE, "--follow requires --format table, text or jsonl");
}

static ExitCode run_logs(Cli *cli) {
    const char *const *values = cli->options;
    LogFilterOptions options = {values[OPTION_SEVERITY], values[OPTION_LOG],   values[OPTION_STEP],
                                values[OPTION_SINCE],    values[OPTION_UNTIL], values[OPTION_GREP]};
    LogPrinter printer = {.cli = cli, .limit_time = TIME_UNKNOWN};
    Micros deadline;
    Error error;
    bool is_valid = log_filter_init(&printer.filter, &options, &error) &&
                    parse_deadline(cli, OPTION_FOLLOW, &deadline, &error) &&
                    check_follow_format(cli, &error);
    ExitCode code = is_valid ? print_logs(&printer, deadline) : cli_report_error(&error);
    log_snapshot_release(printer.printed_logs);
    id_map_free(&printer.printed_keys);
    loaded_job_free(printer.run);
    log_filter_free(&printer.filter);
    return code;
}

const Command logs_command = {
    .name = "logs",
    .operands = "SOURCE",
    .summary = "Print the job's messages and log entries",
    .example = "dfpeek logs demo:meters --severity info --log worker",
    .min_operands = 1,
    .max_operands = 1,
    .options = OPTION(SEVERITY) | OPTION(LOG) | OPTION(STEP) | OPTION(GREP) | OPTION(SINCE) |
               OPTION(UNTIL) | OPTION(LIMIT) | OPTION(FOLLOW) | OPTION(DURATION) | OPTION(REDACT) |
               OPTION(USER_CODE) | OPTION(STATE),
    .formats = FORMATS_RECORDS | FORMAT_BIT(TEXT),
    .run = run_logs,
};
