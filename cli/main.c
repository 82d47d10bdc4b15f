// The entry point and the command table.
#include "cli/parse.h"
#include "cli/session/help.h"
#include "cli/session/session.h"
#include "job/secrets/masker.h"

#include <locale.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

// Each entry NAME is the `NAME_command` of commands/NAME.c. This is the order in --help; the
// default command is last.
// clang-format off
#define COMMAND_TABLE(X) \
    X(demo) \
    X(run) \
    X(triage) \
    X(jobs) \
    X(steps) \
    X(samples) \
    X(exceptions) \
    X(diagnose) \
    X(logs) \
    X(profile) \
    X(diff) \
    X(export) \
    X(pull) \
    X(doctor) \
    X(inspect) \
    X(decode) \
    X(completion) \
    X(manual) \
    X(browse)
// clang-format on

#define DECLARE_COMMAND(name) extern const Command name##_command;
#define COMMAND_ADDRESS(name) &name##_command,
COMMAND_TABLE(DECLARE_COMMAND)
static const Command *const commands[] = {COMMAND_TABLE(COMMAND_ADDRESS)};

static void prepare_process() {
    setlocale(LC_CTYPE, "");
    // write() then fails with EPIPE or EFBIG, so the partial output file can be removed.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
#ifdef __GLIBC__
    // Thousands of batches are allocated and freed; unmapping each one doubles their cost.
    mallopt(M_MMAP_THRESHOLD, 4 * MIB);
    mallopt(M_TRIM_THRESHOLD, 8 * MIB);
    // Each malloc arena reserves 64 MiB of address space, which counts against `ulimit -v`.
    mallopt(M_ARENA_MAX, 4);
#endif
}

static ExitCode execute_command(Cli *cli) {
    if (cli->options[OPTION_VERSION])
        return cli_write_output(S("dfpeek " DFPEEK_VERSION "\n"));
    if (cli->options[OPTION_HELP])
        return print_help(cli);
    set_secrets_shown(cli->options[OPTION_SHOW_SECRETS] != nullptr);
    cli->runtime = runtime_new(cli->options[OPTION_VERBOSE] != nullptr);
    ExitCode code = cli->command->run(cli);
    runtime_free(cli->runtime);
    return code;
}

int main(int count, char **arguments) {
    prepare_process();
    Cli cli = {.commands = commands,
               .on_terminal = isatty(STDOUT_FILENO),
               .start_time = get_monotonic_time(),
               .interrupt_descriptor = -1};
    struct winsize size;
    if (cli.on_terminal && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
        cli.columns = size.ws_col;
    Error error;
    ExitCode code = parse_command_line(&cli, count, arguments, &error) ? execute_command(&cli)
                                                                       : cli_report_error(&error);
    VEC_FREE(cli.labels);
    cli_reraise_signal(&cli);
    return (int)code;
}
