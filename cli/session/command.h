// A command's definition, and the parsed command line that it runs with.
#pragma once

#include "cli/session/options.h"
#include "export/export.h"

typedef enum {
    EXIT_OK,
    EXIT_FAILED,
    EXIT_USAGE,
    EXIT_PARTIAL,
    EXIT_DENIED,
    EXIT_DIFFERENT,
} ExitCode;

typedef struct Command Command;

typedef struct {
    const Command *const *commands; // all of them; the last is the default, which has no name
    const Command *command;
    const char *options[OPTION_COUNT]; // the argument; "" for a flag; nullptr if absent
    VEC(const char *) labels;
    char *const *operands;
    size_t operand_count;
    Format format;    // --format, or the command's default for the output destination
    size_t limit;     // 0 means unlimited
    bool on_terminal; // standard output is a terminal
    size_t columns;   // terminal width, or 0

    Runtime *runtime;
    // Progress and signal state, private to session.c and interrupts.c.
    Micros start_time, progress_draw_time;
    int interrupt_descriptor; // descriptor that becomes readable on a signal; -1 if no handler is
                              // installed
} Cli;

#define FORMAT_BIT(name) (1U << FORMAT_##name)
#define FORMATS_RECORDS (FORMAT_BIT(TABLE) | FORMAT_BIT(JSON) | FORMAT_BIT(JSONL) | FORMAT_BIT(CSV))

struct Command {
    const char *name;     // nullptr for the default command, `dfpeek [SOURCE]`
    const char *operands; // for --help: "SOURCE", "[FILE]", "OLD NEW"
    const char *summary;
    const char *example; // a complete command line
    size_t min_operands, max_operands;
    OptionSet options; // in addition to OPTIONS_ALWAYS and --format
    // Supported formats. The default is a table on a terminal and JSON Lines elsewhere. "table" and
    // "text" are synonyms for a command that supports only one of them.
    unsigned formats;
    bool is_report; // the default format is text even if standard output is not a terminal
    ExitCode (*run)(Cli *cli);
};

bool command_has_option(const Command *command, int id);
void append_format_names(Buffer *out, unsigned formats, const char *separator);
// Sets `cli->format` from --format, the command and the output destination.
[[nodiscard]] bool choose_format(Cli *cli, Error *error);
