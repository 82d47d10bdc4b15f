// dfpeek completion: shell completions, generated from the command and option tables.
#include "cli/session/session.h"

#define SHELLS "bash zsh fish"

extern const Command completion_command;

// Escapes `text` for a single-quoted string; all three shells accept '\'' for a quote.
static void append_quoted(Buffer *out, const char *text, const char *also_escaped) {
    for (; *text; text++) {
        if (strchr(also_escaped, *text))
            buffer_push(out, '\\');
        buffer_append(out, *text == '\'' ? S("'\\''") : (Slice){text, 1});
    }
}

static bool has_choices(OptionId id) {
    return id == OPTION_FORMAT || option_table[id].choices;
}

static void append_choices(Buffer *out, const Command *command, OptionId id) {
    if (id == OPTION_FORMAT)
        append_format_names(out, command->formats, " ");
    else
        buffer_append(out, make_slice(option_table[id].choices));
}

static void append_command_names(Buffer *out, const Command *const *commands,
                                 const char *separator) {
    for (const Command *const *command = commands; (*command)->name; command++)
        buffer_format(out, "%s%s", command == commands ? "" : separator, (*command)->name);
}

// The default command comes last, since its patterns match when no command is named.
static void for_each_command(Buffer *out, const Command *const *commands,
                             void (*append)(Buffer *, const Command *)) {
    do
        append(out, *commands);
    while ((*commands++)->name);
}

static void append_bash_command(Buffer *out, const Command *command) {
    const char *name = command->name ? command->name : "";
    for (int id = 0; id < OPTION_COUNT; id++) {
        if (command_has_option(command, id) && has_choices(id)) {
            buffer_format(out, "    %s:--%s:*) words='", name, option_table[id].name);
            append_choices(out, command, id);
            buffer_append(out, S("' ;;\n"));
        }
    }
    buffer_format(out, "    %s:*:-*) words='", name);
    for (int id = 0; id < OPTION_COUNT; id++)
        if (command_has_option(command, id))
            buffer_format(out, "--%s ", option_table[id].name);
    buffer_append(out, S("' ;;\n"));
}

// Bash splits --state=running at the equals sign, and completes files when no word matches.
static void append_bash(Buffer *out, const Command *const *commands) {
    buffer_append(out, S("_dfpeek() {\n"
                         "    local word command= words= current=${COMP_WORDS[COMP_CWORD]#=}\n"
                         "    local previous=${COMP_WORDS[COMP_CWORD-1]}\n"
                         "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD-2]}\n"
                         "    for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
                         "        case $word in "));
    append_command_names(out, commands, "|");
    buffer_append(out, S(") command=$word; break ;; esac\n    done\n"
                         "    case $command:$previous:$current in\n"));
    for (int id = 0; id < OPTION_COUNT; id++)
        if (option_table[id].argument && !has_choices(id))
            buffer_format(out, "    *:--%s:*) ;;\n", option_table[id].name);
    for_each_command(out, commands, append_bash_command);
    buffer_append(out, S("    completion:*) words='" SHELLS "' ;;\n    :*) words='"));
    append_command_names(out, commands, " ");
    buffer_append(out, S("' ;;\n    esac\n"
                         "    COMPREPLY=($(compgen -W \"$words\" -- \"$current\"))\n}\n"
                         "complete -o default -F _dfpeek dfpeek\n"));
}

static void append_zsh_command(Buffer *out, const Command *command) {
    buffer_format(out, "%s)\n    _arguments -s", command->name ? command->name : "*");
    for (int id = 0; id < OPTION_COUNT; id++) {
        const Option *option = &option_table[id];
        if (!command_has_option(command, id))
            continue;
        buffer_format(out, " \\\n        '*--%s%s[", option->name, option->argument ? "=" : "");
        append_quoted(out, option->help, "[]:");
        buffer_push(out, ']');
        if (has_choices(id)) {
            buffer_format(out, ":%s:(", option->name);
            append_choices(out, command, id);
            buffer_push(out, ')');
        } else if (option->argument) {
            buffer_format(out, ":%s:%s", option->name,
                          strcmp(option->argument, "PATH") ? " " : "_files");
        }
        buffer_push(out, '\'');
    }
    const char *operands = command == &completion_command ? "*:shell:(" SHELLS ")"
                           : command->name ? "*:source:_files"
                                           : "1: :{_describe command commands; _files}";
    buffer_format(out, " \\\n        '%s' ;;\n", operands);
}

static void append_zsh(Buffer *out, const Command *const *commands) {
    buffer_append(out, S("#compdef dfpeek\nlocal -a commands=(\n"));
    for (const Command *const *command = commands; (*command)->name; command++) {
        buffer_format(out, "    '%s:", (*command)->name);
        append_quoted(out, (*command)->summary, "");
        buffer_append(out, S("'\n"));
    }
    buffer_append(out, S(")\ncase ${${words[2,CURRENT-1]}[(r)("));
    append_command_names(out, commands, "|");
    buffer_append(out, S(")]} in\n"));
    for_each_command(out, commands, append_zsh_command);
    buffer_append(out, S("esac\n"));
}

static void append_fish_command(Buffer *out, const Command *command) {
    if (command->name) {
        buffer_format(out, "complete -c dfpeek -n __dfpeek_no_command -a %s -d '", command->name);
        append_quoted(out, command->summary, "");
        buffer_append(out, S("'\n"));
    }
    for (int id = 0; id < OPTION_COUNT; id++) {
        const Option *option = &option_table[id];
        if (!command_has_option(command, id))
            continue;
        buffer_format(out, "complete -c dfpeek -n '%s%s' -l %s",
                      command->name ? "__fish_seen_subcommand_from " : "__dfpeek_no_command",
                      command->name ? command->name : "", option->name);
        if (option->letter)
            buffer_format(out, " -s %c", option->letter);
        if (option->argument)
            buffer_append(out, strcmp(option->argument, "PATH") ? S(" -x") : S(" -r"));
        if (has_choices(id)) {
            buffer_append(out, S(" -a '"));
            append_choices(out, command, id);
            buffer_push(out, '\'');
        }
        buffer_append(out, S(" -d '"));
        append_quoted(out, option->help, "");
        buffer_append(out, S("'\n"));
    }
}

// Fish's __fish_use_subcommand would treat a source or an option's value as a command.
static void append_fish(Buffer *out, const Command *const *commands) {
    buffer_append(out, S("function __dfpeek_no_command\n    not __fish_seen_subcommand_from "));
    append_command_names(out, commands, " ");
    buffer_append(out, S("\nend\n"));
    for_each_command(out, commands, append_fish_command);
    buffer_append(
        out,
        S("complete -c dfpeek -n '__fish_seen_subcommand_from completion' -xa '" SHELLS "'\n"));
}

static ExitCode run_completion(Cli *cli) {
    const char *shell = cli->operands[0];
    Buffer out = {};
    if (strcmp(shell, "bash") == 0) {
        append_bash(&out, cli->commands);
    } else if (strcmp(shell, "zsh") == 0) {
        append_zsh(&out, cli->commands);
    } else if (strcmp(shell, "fish") == 0) {
        append_fish(&out, cli->commands);
    } else {
        cli_print_message("SHELL must be bash, zsh or fish, not '%s'", shell);
        return EXIT_USAGE;
    }
    ExitCode code = cli_write_output(buffer_view(&out));
    buffer_free(&out);
    return code;
}

const Command completion_command = {
    .name = "completion",
    .operands = "SHELL",
    .summary = "Print completions for bash, zsh or fish",
    .example = "dfpeek completion bash > dfpeek.bash",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_completion,
};
