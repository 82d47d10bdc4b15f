// Having no samples is normal for a job with default settings. The views and `diagnose` say so in
// one note, and only `doctor` lists every possible reason.
#pragma once

#include "analysis/doctor/doctor.h"

// Whether the job has no samples, no periodic sampling and no failure.
bool expects_no_samples(const LoadedJob *run);
// Lowers the finding that periodic sampling is off to a note. If the job shows no failure either,
// replaces all findings about sampling with that note.
void condense_default_findings(const LoadedJob *run, DoctorFindings *findings);
