// Shared by all commands: opening a job, waiting for it, and printing progress and errors.
#pragma once

#include "cli/session/command.h"
#include "source/cloud/job_list.h"

// Writes to standard output.
[[nodiscard]] ExitCode cli_write_output(Slice text);
// Writes "dfpeek: MESSAGE" to standard error, with secrets masked and control characters escaped.
PRINTF_LIKE(1) void cli_print_message(const char *format, ...);
// Prints `error` and returns the exit code for its kind.
ExitCode cli_report_error(const Error *error);

QueryOptions cli_get_query_options(const Cli *cli);
LoadOptions cli_get_load_options(const Cli *cli, const char *source);
JobListRequest cli_get_job_list_request(const Cli *cli);

// Waits until the job's graph is loaded. On failure prints the error, sets `*code` and returns
// nullptr.
[[nodiscard]] LoadedJob *cli_open_job(Cli *cli, const LoadOptions *options, ExitCode *code);
// Runs one event loop iteration and shows the progress of `run`, which may be nullptr. `deadline`
// is a monotonic time, or 0 for none. Returns false if interrupted.
bool cli_wait_until(Cli *cli, const LoadedJob *run, Micros deadline);
bool cli_wait_for_events(Cli *cli, const LoadedJob *run);
// Like cli_wait_for_events, with `progress` as the progress line.
bool cli_wait_with_progress(Cli *cli, const char *progress);
// Call before printing anything else.
void cli_clear_progress(Cli *cli);
// Prints `count` problems and the number omitted out of `total`.
void cli_print_problems(const Error *problems, size_t count, size_t total);
// Prints the job's notes and load problems. Returns EXIT_PARTIAL if there were problems.
ExitCode cli_report_load_status(Cli *cli, const LoadedJob *run);
// Frees `query`. Returns `code`, or EXIT_PARTIAL if a regular expression hit its match limit.
ExitCode cli_end_query(Query *query, ExitCode code);
// Builds the query from the options, calls `work`, then cli_end_query.
ExitCode cli_run_with_query(Cli *cli, ExitCode (*work)(Cli *cli, const Query *query));
// Returns the permission error if no sample could be read because of one, else nullptr.
const Error *find_sample_permission_error(const LoadedJob *run);

// After this call, SIGINT, SIGHUP or SIGTERM only makes cli_wait_for_events return false, so that
// the command can clean up; main then re-raises the signal. A second signal terminates at once.
void cli_catch_interrupts(Cli *cli);
// Call after cli_wait_for_events returned false, to wait again. Returns the signal, which main
// still re-raises.
int cli_acknowledge_interrupt(const Cli *cli);
// Keeps main from re-raising the signal, for a command that Ctrl-C ends normally.
void cli_clear_interrupt(Cli *cli);
void cli_reraise_signal(const Cli *cli);
