// Explains an empty result, so that it is not mistaken for a healthy job.
#pragma once

#include "analysis/doctor/doctor.h"
#include "cli/session/command.h"

// Loads the job messages and bucket metadata that doctor_explain_missing needs.
void wait_for_doctor_resources(Cli *cli, LoadedJob *run);
// Writes each finding and its advice to standard error.
void print_finding_warnings(const DoctorFindings *findings);
// Writes to standard error why no sample was printed.
void explain_empty_result(Cli *cli, LoadedJob *run);
