#include "cli/session/help.h"

#include "cli/session/session.h"
#include "report/document/render.h"

constexpr int TERM_COLUMNS = 25;
constexpr size_t PAGE_COLUMNS = 80;

const HelpEntry source_forms[] = {
    {"JOB_ID, JOB_NAME", "A job, in any region; a name stands for its newest run"},
    {"https://console...", "A job's page in the Cloud console"},
    {"gs://BUCKET/PATH", "A prefix or an object that holds samples"},
    {"PATH, -", "A file, a directory or standard input: sample files, an export, or a pulled job"},
    {"demo:NAME", "A built-in job, such as demo:orders-failed"},
    {},
};

const HelpEntry exit_codes[] = {
    {"0", "Done, also when the job that was diagnosed had failed"},
    {"1", "dfpeek failed"},
    {"2", "The command line is wrong"},
    {"3", "Partial: the rest was written, and standard error names what could not be read"},
    {"4", "No credentials, or a missing permission"},
    {"5", "diff --exit-code found a difference"},
    {},
};

void append_option_term(Buffer *out, const Option *option) {
    if (option->letter)
        buffer_format(out, "-%c, ", option->letter);
    buffer_format(out, "--%s", option->name);
    if (option->argument)
        buffer_format(out, " %s", option->argument);
}

static void append_help_entry(Buffer *out, Slice term, Slice description) {
    buffer_format(out, "  %-*.*s", TERM_COLUMNS - 3, SLICE_ARG(term));
    size_t column = MAX_OF(term.size + 2, TERM_COLUMNS - 1);
    while (description.size) {
        size_t size = find_line_break(description, (int)(PAGE_COLUMNS - column - 1), SAFE_ONE_LINE);
        buffer_format(out, " %.*s\n", SLICE_ARG(slice_trim(slice_limit(description, size))));
        description = slice_skip(description, size);
        column = TERM_COLUMNS - 1;
        buffer_repeat(out, ' ', description.size ? column : 0);
    }
}

static void append_commands(Buffer *out, const Command *const *commands) {
    buffer_append(out, S("\nCommands:\n"));
    for (const Command *const *command = commands; (*command)->name; command++) {
        AUTO_FREE char *term = must_format("%s %s", (*command)->name, (*command)->operands);
        append_help_entry(out, make_slice(term), make_slice((*command)->summary));
    }
}

static void append_options(Buffer *out, const Command *command) {
    buffer_append(out, command->name ? S("\nOptions:\n") : S("\nOptions of the UI:\n"));
    for (int id = 0; id < OPTION_COUNT; id++) {
        if (!command_has_option(command, id))
            continue;
        CLEANUP(buffer_free) Buffer term = {}, description = {};
        append_option_term(&term, &option_table[id]);
        buffer_append(&description, make_slice(option_table[id].help));
        if (id == OPTION_FORMAT) {
            buffer_append(&description, S(": "));
            append_format_names(&description, command->formats, ", ");
        }
        append_help_entry(out, buffer_view(&term), buffer_view(&description));
    }
}

ExitCode print_help(const Cli *cli) {
    const Command *command = cli->command;
    CLEANUP(buffer_free) Buffer out = {};
    if (command->name) {
        buffer_format(&out, "%s.\n\nUsage: dfpeek %s [OPTION]... %s\n", command->summary,
                      command->name, command->operands);
    } else {
        buffer_format(&out,
                      "dfpeek: " PROGRAM_SUMMARY ".\n\n"
                      "Usage: dfpeek [OPTION]... %s\n"
                      "       dfpeek COMMAND [OPTION]... [OPERAND]...\n\n%s.\n",
                      command->operands, command->summary);
        append_commands(&out, cli->commands);
    }
    if (strstr(command->operands, "SOURCE")) {
        buffer_append(&out, S("\nSOURCE is one of:\n"));
        for (const HelpEntry *form = source_forms; form->term; form++)
            append_help_entry(&out, make_slice(form->term), make_slice(form->description));
    }
    append_options(&out, command);
    buffer_format(&out, "\nExample: %s\n", command->example);
    if (!command->name)
        buffer_append(&out, S("More: dfpeek COMMAND --help, man dfpeek\n"));
    return cli_write_output(buffer_view(&out));
}
