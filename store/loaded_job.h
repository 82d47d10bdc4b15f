// A job that loads asynchronously on the event loop: its resources, graph, samples and logs.
#pragma once

#include "decode/container/reader.h"
#include "store/load/context.h"
#include "store/log_index/log_snapshot.h"
#include "store/redact/redact.h"

typedef struct LoadedJob LoadedJob;

// Never returns nullptr; errors are reported in LoadStatus.failure.
LoadedJob *loaded_job_open(Runtime *runtime, const LoadOptions *options);
// Free the job's scans first. Accepts nullptr.
void loaded_job_free(LoadedJob *run);

// nullptr until the job resource is read.
Graph *loaded_job_get_graph(const LoadedJob *run);
// The job as it was when the graph was built. Workers may read it.
const Job *loaded_job_get_resource(const LoadedJob *run);
// The most recently read job resource, which has the current state.
const Job *loaded_job_get_latest(const LoadedJob *run);
const SampleStore *loaded_job_get_store(const LoadedJob *run);
// nullptr until messages and logs are read. A refresh may replace it; retain it to keep it.
const LogSnapshot *loaded_job_get_logs(const LoadedJob *run);
const LoadStatus *loaded_job_get_status(const LoadedJob *run);
Runtime *loaded_job_get_runtime(const LoadedJob *run);
// nullptr without --redact.
Redaction *loaded_job_get_redaction(const LoadedJob *run);
const LoadOptions *loaded_job_get_options(const LoadedJob *run);
// The job must have its graph.
ContainerHints loaded_job_get_layout_hints(const LoadedJob *run);

// Whether every requested resource is resolved and every selected file is read.
bool loaded_job_is_idle(const LoadedJob *run);
// Whether each resource in the mask has been read, or found absent or unreadable.
bool loaded_job_has_resources(const LoadedJob *run, unsigned resources);
// Whether a refresh has started since the job was opened.
bool loaded_job_has_refreshed(const LoadedJob *run);
// Whether periodic refresh is active.
bool loaded_job_is_following(const LoadedJob *run);
// When the job was last read from Dataflow, or TIME_UNKNOWN.
Micros loaded_job_get_observation_time(const LoadedJob *run);
// Requests the resources in the mask that were not requested yet.
void loaded_job_request_resources(LoadedJob *run, unsigned resources);
// Reads the resources and the full listing again. Only new samples are added.
void loaded_job_refresh(LoadedJob *run);
// Whether the graph is ready to be built or rebuilt, as when a queued job starts. A non-interactive
// job rebuilds it automatically; an interactive one waits, since views point into the old graph.
bool loaded_job_has_new_graph(const LoadedJob *run);
// Replaces the job resource, graph and log snapshot. Free their users first.
void loaded_job_rebuild_graph(LoadedJob *run);
void loaded_job_set_following(LoadedJob *run, bool follows);
// Stops periodic refresh after one more full listing.
void loaded_job_finish_following(LoadedJob *run);
// Also fetches the files of `selection` that LoadOptions.budget has left out. Returns their number,
// or 0 during the first listing, which the selection then waits for. The job must have its graph.
size_t loaded_job_select_files(LoadedJob *run, const FileSelection *selection);
// Whether it has a sample or a file that was left out.
bool loaded_job_may_have_samples(const LoadedJob *run);
// The files that were left out, or none if all of them are older than the time filter.
UnreadFiles loaded_job_get_unread_matches(const LoadedJob *run);
// Fetches first the files whose path names `pcollection`.
void loaded_job_prioritize_files(LoadedJob *run, const PCollection *pcollection);

// While set, loading pauses as long as the store holds more than a few segments.
void loaded_job_set_backpressure(LoadedJob *run, bool is_enabled);
// Frees the segment at `index`, which must not be read again.
void loaded_job_release_segment(LoadedJob *run, size_t index);
// Sets LoadStatus.failure if an unmatched --redact name is a near miss of an observed field.
void loaded_job_check_redacted_names(LoadedJob *run);

void loaded_job_add_error(LoadedJob *run, const Error *error);
