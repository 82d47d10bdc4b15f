// Loads and diagnoses a job for the `exceptions` and `diagnose` commands.
#pragma once

#include "cli/session/command.h"
#include "report/diagnosis/record.h"

#define OPTIONS_DIAGNOSING (OPTIONS_READING | OPTIONS_QUERY | OPTION(LIMIT) | OPTION(BASELINE))

// `builder` is scratch space for JSON records.
typedef ExitCode DiagnosisPrinter(const Cli *cli, const DiagnosisReport *report,
                                  ValueBuilder *builder);

// Loads SOURCE and any --baseline, calls `print`, and reports what could not be read.
[[nodiscard]] ExitCode cli_run_diagnosis(Cli *cli, DiagnosisPrinter *print);
