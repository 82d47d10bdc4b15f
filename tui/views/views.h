// View constructors, and helpers that several views share.
#pragma once

#include "analysis/doctor/doctor.h"
#include "report/graph_layout.h"
#include "report/job/details.h"
#include "tui/state/app_state.h"

#define DECLARE_VIEW(action, keys, title, create, help) View *create(App *app);
VIEW_TABLE(DECLARE_VIEW, DECLARE_VIEW, DECLARE_VIEW)

View *help_view_new(App *app);
// Does nothing if no exception group has the id `group`.
void exceptions_view_select(View *view, uint64_t group);
void steps_view_select(View *view, const Step *step);
// Clears the filter, and selects the newest entry with the text of `message`.
void messages_view_select(View *view, const JobMessage *message);

// These copy `options`. A null `pcollection` means all PCollections.
View *samples_view_new(App *app, const PCollection *pcollection, const QueryOptions *options);
View *profile_view_new(App *app, const PCollection *pcollection, const QueryOptions *options);
// Shows the focused sample of `list`, which must stay below it on the view stack.
View *element_view_new(App *app, View *list);

// `project` is nullptr until it is known.
void draw_project_title(RowWriter *writer, const App *app, const char *project);
Style get_job_state_style(const Job *job);
// For example "where value.qty > 2 · since 15m"; nothing if `options` has no filter.
void append_query_summary(Buffer *out, const QueryOptions *options);
QueryOptions copy_query_options(Arena *arena, const QueryOptions *options);
// Returns the nearest sampled PCollection in the direction of `action`; if there is none, sets a
// status message and returns nullptr.
const PCollection *find_neighbour_pcollection(App *app, const PCollection *from, Action action);

// Appends the explanation of an empty result.
void write_missing_data_explanation(Document *document, const LoadedJob *run,
                                    MissingData missing_data, const PCollection *pcollection);
