// The comparisons that add changes and notes to a diff's result.
#pragma once

#include "analysis/diff/diff.h"

// The family-wise error rate of each family of tests: one for structure and one for values.
constexpr double FAMILY_ERROR_RATE = 0.001;

// Returns whether both runs have the data. Adds a note if only one has it.
bool check_both_sides(DiffResult *result, DiffNoteKind kind, bool old_has, bool new_has);

// Compares the SDK, options and steps.
void compare_jobs(DiffResult *result, const Query *query);
void compare_counts(DiffResult *result, const Query *query);
void compare_profiles(DiffResult *result, ProfileSummary old_summary, ProfileSummary new_summary);
// Call after compare_profiles. `is_one_job`: both runs are subsets of the same job.
void compare_exceptions(DiffResult *result, const Diagnosis *const diagnoses[2], bool is_one_job);
