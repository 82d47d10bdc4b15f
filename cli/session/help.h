// --help, and the texts that it shares with the man page.
#pragma once

#include "cli/session/command.h"

typedef struct {
    const char *term, *description;
} HelpEntry;

// Each array ends with an all-nullptr entry.
extern const HelpEntry source_forms[], exit_codes[];

#define PROGRAM_SUMMARY "see the data inside a Google Cloud Dataflow job"

ExitCode print_help(const Cli *cli);
// "-o, --output PATH"
void append_option_term(Buffer *out, const Option *option);
