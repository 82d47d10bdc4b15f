// dfpeek samples: prints one record per sample.
#pragma once

#include "cli/session/command.h"

#define SAMPLE_OPTIONS                                                                             \
    (OPTIONS_READING | OPTIONS_QUERY | OPTION(ID) | OPTION(LIMIT) | OPTION(WITH_TEXT) |            \
     OPTION(FOLLOW) | OPTION(DURATION))

// Writes the samples that match the options to `path`; "-" is standard output.
ExitCode export_samples(Cli *cli, const char *path);
