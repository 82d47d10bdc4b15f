// Parses and validates the command line.
#pragma once

#include "cli/session/command.h"

// With --help or --version, operands and other options are not validated.
[[nodiscard]] bool parse_command_line(Cli *cli, int count, char **arguments, Error *error);
