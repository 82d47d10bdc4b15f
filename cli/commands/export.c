// dfpeek export: writes the records of `dfpeek samples` to a file.
#include "cli/commands/samples.h"
#include "cli/session/session.h"

static ExitCode run_export(Cli *cli) {
    const char *path = cli->options[OPTION_OUTPUT];
    Error error;
    if (!path) {
        error_set(&error, ERROR_USAGE, "export needs -o FILE, or -o - for standard output");
        return cli_report_error(&error);
    }
    if (!cli->options[OPTION_FORMAT])
        cli->format = strcmp(path, "-") == 0 ? FORMAT_JSONL : detect_format(path);
    if (cli->format == FORMAT_COUNT) {
        error_set(&error, ERROR_USAGE, "cannot infer the format from the file name %s", path);
        error_advise(&error, "End it in .jsonl, .json, .csv or .txt, or add --format.");
        return cli_report_error(&error);
    }
    return export_samples(cli, path);
}

const Command export_command = {
    .name = "export",
    .operands = "SOURCE -o FILE",
    .summary = "Save samples to a file, in the format of its extension",
    .example = "dfpeek export demo:orders-failed --where exception -o failed.jsonl",
    .min_operands = 1,
    .max_operands = 1,
    .options = SAMPLE_OPTIONS | OPTION(OUTPUT) | OPTION(FORCE),
    .formats = FORMATS_EXPORT,
    .run = run_export,
};
