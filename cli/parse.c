#include "cli/parse.h"

#include "base/number.h"

#include <getopt.h>

constexpr int FIRST_LONG_OPTION = 256;

static OptionId find_option_by_code(int code) {
    OptionId id = 0;
    while (id < OPTION_COUNT && code != FIRST_LONG_OPTION + (int)id &&
           code != option_table[id].letter)
        id++;
    return id;
}

static bool reject_option(int code, const char *argument, Error *error) {
    OptionId id = optopt ? find_option_by_code(optopt) : OPTION_COUNT;
    if (code == ':')
        return error_set(error, ERROR_USAGE, "%s needs a value", argument);
    if (id < OPTION_COUNT)
        return error_set(error, ERROR_USAGE, "--%s takes no value", option_table[id].name);
    if (optopt)
        return error_set(error, ERROR_USAGE, "there is no option -%c", optopt);
    return error_set(error, ERROR_USAGE, "there is no option %s", argument);
}

static bool parse_options(Cli *cli, int count, char **arguments, Error *error) {
    struct option long_options[OPTION_COUNT + 1] = {};
    char letters[2 * OPTION_COUNT + 2] = ":", *next_letter = letters + 1;
    for (int id = 0; id < OPTION_COUNT; id++) {
        const Option *option = &option_table[id];
        long_options[id] = (struct option){option->name, option->argument != nullptr, nullptr,
                                           FIRST_LONG_OPTION + id};
        if (option->letter)
            *next_letter++ = option->letter;
        if (option->letter && option->argument)
            *next_letter++ = ':';
    }
    for (int code; (code = getopt_long(count, arguments, letters, long_options, nullptr)) != -1;) {
        OptionId id = find_option_by_code(code);
        if (id == OPTION_COUNT)
            return reject_option(code, arguments[optind - 1], error);
        // Keeping only the last of two filters would silently widen the result.
        if (cli->options[id] && option_table[id].argument && id != OPTION_LABEL &&
            strcmp(cli->options[id], optarg) != 0)
            return error_set(error, ERROR_USAGE, "--%s is given twice", option_table[id].name);
        cli->options[id] = option_table[id].argument ? optarg : "";
        if (id == OPTION_LABEL)
            VEC_PUSH(cli->labels, optarg);
    }
    cli->operands = arguments + optind;
    cli->operand_count = (size_t)(count - optind);
    return true;
}

static bool consume_operand(Cli *cli, const char *word) {
    if (cli->operand_count == 0 || strcmp(cli->operands[0], word) != 0)
        return false;
    cli->operands++;
    cli->operand_count--;
    return true;
}

static const Command *consume_command(Cli *cli) {
    if (consume_operand(cli, "help"))
        cli->options[OPTION_HELP] = "";
    const Command *const *command = cli->commands;
    while ((*command)->name && !consume_operand(cli, (*command)->name))
        command++;
    return *command;
}

static bool check_operands(const Cli *cli, Error *error) {
    const Command *command = cli->command;
    if (cli->operand_count < command->min_operands)
        return error_set(error, ERROR_USAGE, "%s needs %s", command->name, command->operands);
    if (cli->operand_count <= command->max_operands)
        return true;
    if (!command->name)
        return error_set(error, ERROR_USAGE, "there is no command '%s'", cli->operands[0]);
    return error_set(error, ERROR_USAGE, "%s does not take '%s'", command->name,
                     cli->operands[command->max_operands]);
}

static bool check_options(const Cli *cli, Error *error) {
    for (int id = 0; id < OPTION_COUNT; id++)
        if (cli->options[id] && !command_has_option(cli->command, id))
            return error_set(error, ERROR_USAGE, "--%s does not apply to %s", option_table[id].name,
                             cli->command->name ? cli->command->name : "the UI");
    return true;
}

static bool parse_limit(Cli *cli, Error *error) {
    const char *argument = cli->options[OPTION_LIMIT];
    int64_t limit = 0;
    if (argument && (!parse_int64(slice_trim(make_slice(argument)), &limit) || limit < 1))
        return error_set(error, ERROR_USAGE, "--limit must be a whole number from 1, not '%s'",
                         argument);
    cli->limit = (size_t)limit;
    return true;
}

bool parse_command_line(Cli *cli, int count, char **arguments, Error *error) {
    if (!parse_options(cli, count, arguments, error))
        return error_advise(error, "See 'dfpeek --help'.");
    cli->command = consume_command(cli);
    if (cli->options[OPTION_HELP] || cli->options[OPTION_VERSION] ||
        (check_operands(cli, error) && check_options(cli, error) && choose_format(cli, error) &&
         parse_limit(cli, error)))
        return true;
    const char *name = cli->command->name;
    return error_advise(error, "See 'dfpeek %s%s--help'.", name ? name : "", name ? " " : "");
}
