// dfpeek demo: opens the UI on the built-in jobs.
#include "cli/commands/browse.h"

static ExitCode run_demo(Cli *cli) {
    static char *const failed_job[] = {"demo:orders-failed"};
    return browse_source(cli, failed_job, true);
}

const Command demo_command = {
    .name = "demo",
    .operands = "",
    .summary = "Open the UI on built-in jobs, with no account",
    .example = "dfpeek demo",
    .options = UI_OPTIONS | OPTION(REDACT) | OPTION(KEEP),
    .formats = BROWSE_FORMATS,
    .run = run_demo,
};
