#include "cli/session/command.h"

bool command_has_option(const Command *command, int id) {
    // A SOURCE, and an operand of `diff`, may be a job name.
    if (id == OPTION_STATE &&
        (strstr(command->operands, "SOURCE") || strstr(command->operands, "NEW")))
        return true;
    return (command->options | OPTIONS_ALWAYS | (command->formats ? OPTION(FORMAT) : 0)) >> id & 1;
}

void append_format_names(Buffer *out, unsigned formats, const char *separator) {
    for (Format format = FORMAT_TABLE; format < FORMAT_COUNT; format++)
        if (formats >> format & 1)
            buffer_format(out, "%s%s", format_get_name(format),
                          formats >> format > 1 ? separator : "");
}

bool choose_format(Cli *cli, Error *error) {
    unsigned formats = cli->command->formats;
    const char *argument = cli->options[OPTION_FORMAT];
    bool is_human_readable = cli->on_terminal || cli->command->is_report;
    cli->format = argument            ? parse_format(argument)
                  : is_human_readable ? FORMAT_TABLE
                                      : FORMAT_JSONL;
    if (cli->format == FORMAT_TABLE && !(formats & FORMAT_BIT(TABLE)))
        cli->format = FORMAT_TEXT;
    else if (cli->format == FORMAT_TEXT && !(formats & FORMAT_BIT(TEXT)))
        cli->format = FORMAT_TABLE;
    if (!argument || formats >> cli->format & 1)
        return true;
    CLEANUP(buffer_free) Buffer names = {};
    append_format_names(&names, formats, ", ");
    error_set(error, ERROR_USAGE, "--format must be one of %s, not '%s'", buffer_get_text(&names),
              argument);
    return false;
}
