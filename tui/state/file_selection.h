// Which sample files the UI downloads of a job that has more than its budget.
#pragma once

#include "analysis/diagnosis/diagnosis.h"
#include "tui/state/options.h"

// The newest files that can match `query`, which may be nullptr.
FileSelection make_initial_selection(const Query *query);
// For a table or profile: the newest files in the time range of `query`, and of `pcollection`. Each
// may be nullptr.
void select_listing_files(LoadedJob *run, const PCollection *pcollection, const Query *query);
// The few files that fill a preview of `pcollection`.
void select_preview_files(LoadedJob *run, const PCollection *pcollection);
// The files that may hold the input of a logged exception, if it has none yet.
void select_input_files(LoadedJob *run, const ExceptionGroup *group);
// The same for the most important groups.
void select_leading_input_files(LoadedJob *run, const Diagnosis *diagnosis);
// Another budget's worth, preferably for this listing.
void select_more_files(LoadedJob *run, const PCollection *pcollection, const Query *query);

// Whether a file that was left out may hold a match of `query`, which may be nullptr.
bool has_unread_matches(const LoadedJob *run, const Query *query);
