// Prints a report as text or Markdown, according to --format.
#pragma once

#include "cli/session/command.h"
#include "report/document/document.h"

// Returns an empty static document that is as wide as the terminal, or unwrapped for a pipe.
Document cli_create_document(const Cli *cli);
// Also frees `document`.
[[nodiscard]] ExitCode cli_print_document(const Cli *cli, Document *document);
