// The open job, and the state that its views share.
#pragma once

#include "tui/background/queue.h"
#include "tui/state/options.h"
#include "tui/state/view.h"

typedef struct {
    char *source;
    LoadedJob *run;
    LoadedJob *baseline; // nullptr without --baseline
    Query *query;        // from the command line; selects the exceptions to group
    bool is_filtered;
    BackgroundQueue *background;
    DiagnosisTask *groups;
    // Incremented when the diagnosis is replaced, which invalidates pointers into the old one.
    uint64_t diagnosis_version;

    bool has_loaded; // the initial load has completed
    Sample *sample;  // shared scratch sample, valid until the next key
    HashMap marks;   // keyed by SampleNumber; the value is non-null while the sample is marked
    size_t mark_count;
    BackgroundTask *deferred_action; // decodes the focused sample for an action; may be nullptr
    const Focus *decoded_focus;      // its result, only while that action runs

    TabSet tabs;         // none is active until the job's graph is loaded
    bool has_user_input; // until then, the initial tab may change as the verdict arrives
    Action initial_tab;  // the tab that the job opened on
} JobSession;

// A null `source` selects the one in `options`. `options->query` must be valid.
JobSession *job_session_open(Runtime *runtime, const TuiOptions *options, const char *source);
void job_session_free(JobSession *session);
// Switches to the job's updated graph. Frees every tab's view, so the caller must show a tab.
void job_session_rebuild_graph(JobSession *session);
// Opens another job with the same load options.
LoadedJob *open_secondary_job(Runtime *runtime, const TuiOptions *options, const char *source);
// Returns true while the job is loading or its diagnosis is not final.
bool job_session_update(JobSession *session);
// Returns false while a followed job is only being polled for updates.
bool job_session_is_loading(const JobSession *session);
// Returns a counter that increases whenever the job or the diagnosis changes.
uint64_t job_session_get_version(const JobSession *session);

// Seeks the shared sample to `number` and returns it.
Sample *job_session_seek_sample(JobSession *session, SampleNumber number);
void job_session_toggle_mark(JobSession *session, SampleNumber number);
// Returns true if `options` has a condition that only samples can satisfy.
bool has_sample_condition(const QueryOptions *options);
