// dfpeek manual: the man page, generated from the command, option and key tables.
#include "cli/commands/browse.h"
#include "cli/session/help.h"
#include "cli/session/session.h"
#include "tui/bindings/keys.h"

static const HelpEntry environment[] = {
    {"CLOUDSDK_CORE_PROJECT, CLOUDSDK_AUTH_ACCESS_TOKEN, CLOUDSDK_*",
     "gcloud's own variables, which override its configuration as they do for gcloud"},
    {"GOOGLE_APPLICATION_CREDENTIALS", "A file of application default credentials"},
    {"GCE_METADATA_HOST", "Where the metadata server is"},
    {"STORAGE_EMULATOR_HOST", "A Cloud Storage emulator, which is sent no credentials"},
    {"NO_COLOR", "Turns colours off"},
    {"PAGER", "Shows an element from the UI"},
    {"TMPDIR", "The directory for the unlinked temporary file that holds a large job's samples"},
    {},
};

static void append_roff(Buffer *out, Slice text) {
    // Keeps roff from parsing a leading period or apostrophe as a request.
    buffer_append(out, S("\\&"));
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        buffer_append(out, c == '-'    ? S("\\-")
                           : c == '\\' ? S("\\e")
                           : c == '\'' ? S("\\(aq")
                                       : (Slice){&text.data[i], 1});
    }
}

static void append_entry(Buffer *out, Slice term, const char *description) {
    buffer_append(out, S(".TP\n\\fB"));
    append_roff(out, term);
    buffer_append(out, S("\\fR\n"));
    append_roff(out, make_slice(description));
    buffer_append(out, S(".\n"));
}

static void append_section(Buffer *out, const char *title, const HelpEntry *definitions) {
    buffer_format(out, ".SH %s\n", title);
    for (; definitions->term; definitions++)
        append_entry(out, make_slice(definitions->term), definitions->description);
}

static void append_command(Buffer *out, const Command *command) {
    CLEANUP(buffer_free) Buffer text = {};
    buffer_format(&text, "dfpeek %s%s%s", command->name ? command->name : "",
                  command->name ? " " : "", command->operands);
    append_entry(out, slice_trim(buffer_view(&text)), command->summary);
    text.size = 0;
    for (int id = 0; id < OPTION_COUNT; id++)
        if (command->options >> id & 1)
            buffer_format(&text, "%s--%s", text.size ? ", " : "Takes ", option_table[id].name);
    if (command->formats) {
        buffer_append(&text, text.size ? S(". Formats: ") : S("Formats: "));
        append_format_names(&text, command->formats, ", ");
    }
    if (text.size) {
        append_roff(out, buffer_view(&text));
        buffer_append(out, S(".\n"));
    }
    buffer_append(out, S(".IP\n.EX\n"));
    append_roff(out, make_slice(command->example));
    buffer_append(out, S("\n.EE\n"));
}

static void append_options(Buffer *out) {
    buffer_append(out, S(".SH OPTIONS\n"));
    for (int id = 0; id < OPTION_COUNT; id++) {
        CLEANUP(buffer_free) Buffer term = {};
        append_option_term(&term, &option_table[id]);
        append_entry(out, buffer_view(&term), option_table[id].help);
    }
}

static void append_keys(Buffer *out) {
    buffer_append(out, S(".SH KEYS\n"));
    const char *section = "";
    KeyHelp key;
    for (size_t i = 0; get_key_help(i, &key); i++) {
        if (strcmp(section, key.section) != 0)
            buffer_format(out, ".SS %s\n", key.section);
        section = key.section;
        append_entry(out, make_slice(key.keys), key.help);
    }
}

static ExitCode run_manual(Cli *cli) {
    CLEANUP(buffer_free) Buffer out = {};
    buffer_append(&out,
                  S(".TH DFPEEK 1 \"\" \"dfpeek " DFPEEK_VERSION "\"\n.nh\n.ad l\n"
                    ".SH NAME\ndfpeek \\- " PROGRAM_SUMMARY "\n"
                    ".SH SYNOPSIS\n\\fBdfpeek\\fR [\\fIOPTION\\fR]... [\\fISOURCE\\fR]\n.br\n"
                    "\\fBdfpeek\\fR \\fICOMMAND\\fR [\\fIOPTION\\fR]... [\\fIOPERAND\\fR]...\n"
                    ".SH DESCRIPTION\n"
                    "dfpeek reads the elements that a Dataflow job has sampled from its temp "
                    "bucket, and shows each exception with the input that caused it.\n"
                    "It only reads from the cloud, and keeps nothing on disk unless asked.\n"
                    "Data goes to standard output, as a table on a terminal and else as JSON "
                    "Lines; progress and notes go to standard error.\n"
                    ".SH COMMANDS\n"));
    append_command(&out, &browse_command);
    for (const Command *const *command = cli->commands; (*command)->name; command++)
        append_command(&out, *command);
    append_section(&out, "SOURCES", source_forms);
    append_options(&out);
    append_keys(&out);
    append_section(&out, "ENVIRONMENT", environment);
    append_section(&out, "EXIT STATUS", exit_codes);
    return cli_write_output(buffer_view(&out));
}

const Command manual_command = {
    .name = "manual",
    .operands = "",
    .summary = "Print the man page's source",
    .example = "dfpeek manual > dfpeek.1",
    .run = run_manual,
};
