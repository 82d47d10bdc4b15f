#include "cli/session/session.h"

#include "base/file.h"
#include "base/number.h"
#include "base/terminal_escape.h"
#include "job/secrets/masker.h"
#include "store/load/file_metadata.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define PROGRESS_DELAY (400 * MICROS_PER_MILLI)
#define PROGRESS_INTERVAL_MS 100

ExitCode cli_write_output(Slice text) {
    Error error;
    if (write_fully(STDOUT_FILENO, text))
        return EXIT_OK;
    error_set_errno(&error, "cannot write to", "standard output");
    return cli_report_error(&error);
}

static void print_stderr_line(const char *prefix, Slice text) {
    CLEANUP(buffer_free) Buffer line = {};
    buffer_append(&line, make_slice(prefix));
    CLEANUP(arena_free) Arena arena = {};
    append_safe(&line, mask_text(nullptr, text, 0, &arena), SAFE_KEEP_LINES);
    buffer_push(&line, '\n');
    write_fully(STDERR_FILENO, buffer_view(&line));
}

void cli_print_message(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = nullptr;
    if (vasprintf(&text, format, arguments) < 0)
        exit_out_of_memory();
    va_end(arguments);
    print_stderr_line("dfpeek: ", make_slice(text));
    free(text);
}

ExitCode cli_report_error(const Error *error) {
    // The reader closed the pipe, as `| head` does, which is not a failure.
    if (error->kind == ERROR_BROKEN_PIPE)
        return EXIT_OK;
    cli_print_message("%s", error->message);
    if (error->advice[0])
        print_stderr_line("", make_slice(error->advice));
    return error->kind == ERROR_USAGE    ? EXIT_USAGE
           : error->kind == ERROR_DENIED ? EXIT_DENIED
                                         : EXIT_FAILED;
}

QueryOptions cli_get_query_options(const Cli *cli) {
    return (QueryOptions){
        .step = cli->options[OPTION_STEP],
        .pcollection = cli->options[OPTION_PCOLLECTION],
        .since = cli->options[OPTION_SINCE],
        .until = cli->options[OPTION_UNTIL],
        .grep = cli->options[OPTION_GREP],
        .where = cli->options[OPTION_WHERE],
        .id = cli->options[OPTION_ID],
    };
}

// A relative time counts from the program's start, so it is never later than that of a query.
static Micros parse_since_option(const Cli *cli) {
    Micros start_time = get_wall_time() - (get_monotonic_time() - cli->start_time), since;
    const char *text = cli->options[OPTION_SINCE];
    return text && parse_user_time(make_slice(text), start_time, &since, nullptr) ? since
                                                                                  : TIME_UNKNOWN;
}

LoadOptions cli_get_load_options(const Cli *cli, const char *source) {
    return (LoadOptions){
        .source = {.text = source,
                   .log_scope = {cli->options[OPTION_SINCE], cli->options[OPTION_UNTIL],
                                 .step = cli->options[OPTION_STEP]},
                   .project = cli->options[OPTION_PROJECT],
                   .region = cli->options[OPTION_REGION],
                   .state = cli->options[OPTION_STATE],
                   .samples = cli->options[OPTION_SAMPLES],
                   .has_layout = cli->options[OPTION_LAYOUT] || cli->options[OPTION_CODER]},
        .follows = cli->options[OPTION_FOLLOW] != nullptr,
        .filter.min_update_time = get_min_update_time(parse_since_option(cli)),
        .layout = cli->options[OPTION_LAYOUT],
        .coder = cli->options[OPTION_CODER],
        .descriptor_set = cli->options[OPTION_DESCRIPTOR_SET],
        .redact = cli->options[OPTION_REDACT],
        .keep = cli->options[OPTION_KEEP],
        .user_code = cli->options[OPTION_USER_CODE],
    };
}

JobListRequest cli_get_job_list_request(const Cli *cli) {
    return (JobListRequest){
        .project = cli->options[OPTION_PROJECT],
        .region = cli->options[OPTION_REGION],
        .state = cli->options[OPTION_STATE],
        .name = cli->options[OPTION_NAME],
        .labels = cli->labels.items,
        .label_count = cli->labels.count,
        .limit = cli->limit,
    };
}

LoadedJob *cli_open_job(Cli *cli, const LoadOptions *options, ExitCode *code) {
    LoadedJob *run = loaded_job_open(cli->runtime, options);
    while (!loaded_job_get_graph(run) && !loaded_job_get_status(run)->failure.kind &&
           cli_wait_for_events(cli, run))
        continue;
    if (loaded_job_get_graph(run) && !loaded_job_get_status(run)->failure.kind)
        return run;
    cli_clear_progress(cli);
    *code = loaded_job_get_status(run)->failure.kind
                ? cli_report_error(&loaded_job_get_status(run)->failure)
                : EXIT_FAILED;
    loaded_job_free(run);
    return nullptr;
}

static bool should_show_progress(const Cli *cli) {
    return !cli->options[OPTION_VERBOSE] && isatty(STDERR_FILENO);
}

static void draw_progress(Cli *cli, const char *text) {
    Micros now = get_monotonic_time();
    if (now - cli->start_time < PROGRESS_DELAY ||
        now - cli->progress_draw_time < PROGRESS_INTERVAL_MS * MICROS_PER_MILLI)
        return;
    cli->progress_draw_time = now;
    AUTO_FREE char *line = must_format("\r%s\033[K", text);
    write_fully(STDERR_FILENO, make_slice(line));
}

// `progress` may be nullptr.
static bool run_loop_iteration(Cli *cli, const char *progress, Micros deadline) {
    int64_t timeout_ms = progress ? PROGRESS_INTERVAL_MS : 60000;
    if (deadline)
        timeout_ms =
            MIN_OF(timeout_ms, MAX_OF(deadline - get_monotonic_time(), 0) / MICROS_PER_MILLI + 1);
    if (progress)
        draw_progress(cli, progress);
    LoopWatch interrupts = {.descriptor = cli->interrupt_descriptor};
    runtime_wait(cli->runtime, &interrupts, cli->interrupt_descriptor >= 0, (int)timeout_ms);
    return !interrupts.readable;
}

bool cli_wait_with_progress(Cli *cli, const char *progress) {
    return run_loop_iteration(cli, should_show_progress(cli) ? progress : nullptr, 0);
}

bool cli_wait_until(Cli *cli, const LoadedJob *run, Micros deadline) {
    if (!run || !should_show_progress(cli))
        return run_loop_iteration(cli, nullptr, deadline);
    CLEANUP(buffer_free) Buffer line = {};
    if (!loaded_job_get_graph(run)) {
        buffer_append(&line, S("Finding the job"));
    } else {
        auto files = &loaded_job_get_status(run)->files;
        buffer_format(&line, "Read %zu of %zu%s files, ", files->read, files->found,
                      files->listed ? "" : "+");
        append_count(&line, (int64_t)loaded_job_get_store(run)->sample_count);
        buffer_append(&line, S(" samples"));
    }
    return run_loop_iteration(cli, buffer_get_text(&line), deadline);
}

bool cli_wait_for_events(Cli *cli, const LoadedJob *run) {
    return cli_wait_until(cli, run, 0);
}

void cli_clear_progress(Cli *cli) {
    if (cli->progress_draw_time)
        write_fully(STDERR_FILENO, S("\r\033[K"));
    cli->progress_draw_time = 0;
}

void cli_print_problems(const Error *problems, size_t count, size_t total) {
    for (size_t i = 0; i < count; i++) {
        const Error *problem = &problems[i];
        cli_print_message("%s", problem->message);
        bool advice_follows = i + 1 < count && strcmp(problem->advice, problem[1].advice) == 0;
        if (problem->advice[0] && !advice_follows)
            print_stderr_line("", make_slice(problem->advice));
    }
    if (total > count)
        cli_print_message("and %zu more", total - count);
}

ExitCode cli_report_load_status(Cli *cli, const LoadedJob *run) {
    auto status = loaded_job_get_status(run);
    cli_clear_progress(cli);
    for (size_t i = 0; i < status->notes.entries.count; i++)
        cli_print_message("%s", status->notes.entries.items[i].key.data);
    CLEANUP(buffer_free) Buffer unseen = {};
    append_unseen_fields(&unseen, loaded_job_get_redaction(run));
    if (unseen.size)
        cli_print_message("--redact: no sample that was read has a field %s",
                          buffer_get_text(&unseen));
    // Omit the hint when a script consumes the records.
    bool has_human_reader = isatty(STDERR_FILENO) || cli->options[OPTION_OUTPUT] ||
                            cli->format == FORMAT_TABLE || cli->format == FORMAT_TEXT ||
                            cli->format == FORMAT_MARKDOWN;
    if (has_human_reader && redaction_has_withheld(loaded_job_get_redaction(run)))
        cli_print_message("values that no field name governs are " WITHHELD
                          "; --keep PATH shows them, as in --keep 'value[0]'");
    cli_print_problems(status->errors.items, status->errors.count, status->error_count);
    if (status->error_count && loaded_job_get_store(run)->sample_count)
        cli_print_message("the result is partial");
    return status->error_count ? EXIT_PARTIAL : EXIT_OK;
}

ExitCode cli_end_query(Query *query, ExitCode code) {
    size_t undecided = query_count_undecided(query);
    query_free(query);
    if (undecided == 0 || (code != EXIT_OK && code != EXIT_PARTIAL && code != EXIT_DIFFERENT))
        return code;
    cli_print_message(
        "the result is partial: the regular expression backtracks too much and hit its match "
        "limit in %zu text%s",
        undecided, undecided == 1 ? "" : "s");
    return EXIT_PARTIAL;
}

ExitCode cli_run_with_query(Cli *cli, ExitCode (*work)(Cli *cli, const Query *query)) {
    Error error;
    QueryOptions options = cli_get_query_options(cli);
    Query *query = query_new(&options, &error);
    return query ? cli_end_query(query, work(cli, query)) : cli_report_error(&error);
}

const Error *find_sample_permission_error(const LoadedJob *run) {
    auto status = loaded_job_get_status(run);
    for (size_t i = 0; loaded_job_get_store(run)->sample_count == 0 && i < status->errors.count;
         i++)
        if (status->errors.items[i].kind == ERROR_DENIED)
            return &status->errors.items[i];
    return nullptr;
}
