#include "store/loaded_job.h"

#include "source/factory/factory.h"
#include "store/descriptor_file.h"
#include "store/load/file_metadata.h"
#include "store/load/layout_hints.h"
#include "store/loaded_job_internal.h"

// Minimum interval between the UI's log snapshots while logs are still loading.
constexpr Micros PARTIAL_SNAPSHOT_INTERVAL = MICROS_PER_SECOND;

static void on_object(void *context, const SourceObject *object) {
    loader_add_object(((LoadedJob *)context)->loader, object);
}

static void on_listed(void *context, const char *location, const Error *error) {
    LoadedJob *run = context;
    free(run->load.status.files.location);
    run->load.status.files.location = location ? must_strdup(location) : nullptr;
    run->load.status.files.listed = true;
    run->load.status.files.error = error ? *error : (Error){};
    run->is_listing = false;
    loader_end_listing(run->loader);
    if (run->needs_listing)
        loop_wake(run->load.runtime->loop);
    run->load.status.changes++;
    if (error)
        load_add_error(&run->load, error);
}

static void on_fetched(void *context, void *request_context, ObjectData *data, const Error *error) {
    loader_on_fetched(((LoadedJob *)context)->loader, request_context, data, error);
}

static void on_note(void *context, Slice text) {
    load_add_note(&((LoadedJob *)context)->load, text);
}

static void on_failed(void *context, const Error *error) {
    LoadedJob *run = context;
    run->load.status.failure = *error;
    run->load.status.changes++;
}

static void replace_log_snapshot(LoadedJob *run, const LogSnapshot **slot, LogIndex *index) {
    log_snapshot_release(*slot);
    *slot = log_snapshot_new(&run->load.job, run->load.graph, index);
    run->load.status.changes++;
}

// A new snapshot makes scans decode every exception sample again, so skip it if nothing changed.
static void update_log_snapshot(LoadedJob *run) {
    bool is_reading = (run->requested | run->pending) & RESOURCES_EVIDENCE;
    bool shows_partial = run->load.options.interactive &&
                         get_monotonic_time() >= run->partial_logs_at &&
                         log_index_has_changed(run->log_index);
    if (!run->logs_are_stale || (is_reading && !shows_partial))
        return;
    run->logs_are_stale = is_reading;
    if (!is_reading)
        log_index_finish_reading(run->log_index, run->has_refreshed);
    if (!run->logs || log_index_has_changed(run->log_index))
        replace_log_snapshot(run, &run->logs, run->log_index);
    run->partial_logs_at = get_monotonic_time() + PARTIAL_SNAPSHOT_INTERVAL;
}

bool loaded_job_has_new_graph(const LoadedJob *run) {
    return !run->load.status.failure.kind && (!run->load.graph || run->graph_is_stale) &&
           loaded_job_has_resources(run, RESOURCES_GRAPH);
}

void loaded_job_rebuild_graph(LoadedJob *run) {
    if (run->load.graph)
        graph_free(run->load.graph);
    job_free(&run->load.job);
    run->logs_are_stale |= run->logs != nullptr;
    run->graph_is_stale = false;
    log_snapshot_release(run->logs);
    run->logs = nullptr;
    run->load.job = job_from_resource(run->latest.resource);
    run->load.graph = graph_new(&run->load.job, run->pipeline, run->descriptors);
    graph_set_element_counts(run->load.graph, run->load.status.resources[RESOURCE_METRICS].json);
    loaded_job_request_dependent_resources(run);
    if (run->redaction)
        redaction_add_step_words(run->redaction, run->load.graph);
    replace_log_snapshot(run, &run->empty_logs, run->empty_index);
    // A refresh that finds the job ended may have skipped the logs, so another must follow it.
    if (!run->has_refreshed)
        run->listed_after_end = job_has_ended(&run->load.job);
    if (!loader_start(run->loader, &run->load.status.failure))
        run->load.status.changes++;
    loop_wake(run->load.runtime->loop);
}

static void send_requests(LoadedJob *run) {
    unsigned resources = run->requested & ~run->pending;
    run->requested = 0;
    run->pending |= resources;
    for (unsigned resource = 0; resources >> resource; resource++)
        if (resources & RESOURCE_BIT(resource))
            run->requested_at[resource] = get_monotonic_time();
    if (resources & RESOURCE_BIT(RESOURCE_LOGS))
        run->partial_logs_at = run->requested_at[RESOURCE_LOGS] + PARTIAL_SNAPSHOT_INTERVAL / 2;
    if (resources)
        run->source->ops->read_resources(run->source, resources);
    if (run->needs_listing && !run->is_listing && !run->load.status.failure.kind) {
        run->needs_listing = false;
        run->is_listing = true;
        run->source->ops->list(run->source);
    }
}

static void on_poll(void *context) {
    LoadedJob *run = context;
    if (!run->load.status.failure.kind)
        send_requests(run);
    if (loaded_job_has_new_graph(run) && !(run->load.graph && run->load.options.interactive))
        loaded_job_rebuild_graph(run);
    if (run->load.status.failure.kind || !run->load.graph || run->graph_is_stale) {
        run->poller.due = 0;
        return;
    }
    update_log_snapshot(run);
    loader_poll(run->loader);
    loaded_job_schedule_refresh(run);
}

static bool read_coder_options(LoadedJob *run, Error *error) {
    const LoadOptions *options = &run->load.options;
    if (options->descriptor_set) {
        run->descriptors = descriptors_read_file(options->descriptor_set, &run->arena, error);
        if (!run->descriptors)
            return false;
    }
    if (options->coder)
        run->coder =
            coder_parse_spec(make_slice(options->coder), run->descriptors, &run->arena, error);
    return !options->coder || run->coder;
}

LoadedJob *loaded_job_open(Runtime *runtime, const LoadOptions *options) {
    LoadedJob *run = NEW(LoadedJob);
    run->load.runtime = runtime;
    run->load.options = *options;
    run->load.job = run->latest = job_from_resource(nullptr);
    run->load.masker = masker_new();
    store_init(&run->load.store);
    run->loader = loader_new(&run->load);
    run->poller = (PollHook){.poll = on_poll, .context = run};
    run->needs_listing = !options->skips_samples;
    run->refreshed_at = get_monotonic_time();
    loaded_job_request_resources(run, options->resources | RESOURCES_GRAPH);
    SourceEvents events = {
        run, loaded_job_on_resource, on_object, on_listed, on_fetched, on_note, on_failed};
    if (options->redact)
        run->redaction = redaction_new(options->redact, &run->load.status.failure);
    if (run->redaction)
        redaction_configure(run->redaction, options->keep, options->interactive,
                            &run->load.status.failure);
    else if (options->keep && !options->redact)
        error_set(&run->load.status.failure, ERROR_USAGE, "--keep requires --redact");
    LogIndexOptions log_options = {options->user_code, run->load.masker, run->redaction,
                                   .is_listing = options->source.log_scope.severity != nullptr};
    run->log_index = log_index_new(log_options);
    run->empty_index = log_index_new(log_options);
    if (!run->load.status.failure.kind && read_coder_options(run, &run->load.status.failure))
        run->source = source_open(runtime, &options->source, events, &run->load.status.failure);
    if (run->source) {
        run->source->on_log_page = loaded_job_on_log_page;
        run->source->on_log_batch = loaded_job_on_log_batch;
    }
    loader_set_source(run->loader, run->source);
    runtime_add_hook(runtime, &run->poller);
    return run;
}

void loaded_job_free(LoadedJob *run) {
    if (!run)
        return;
    runtime_remove_hook(run->load.runtime, &run->poller);
    call_group_cancel(&run->template_calls);
    if (run->source)
        run->source->ops->free(run->source);
    loader_free(run->loader);
    store_free(&run->load.store);
    log_snapshot_release(run->logs);
    log_snapshot_release(run->empty_logs);
    log_index_free(run->log_index);
    log_index_free(run->empty_index);
    redaction_free(run->redaction);
    masker_free(run->load.masker);
    graph_free(run->load.graph);
    for (size_t i = 0; i < RESOURCE_COUNT; i++)
        json_decref(run->load.status.resources[i].json);
    job_free(&run->load.job);
    job_free(&run->latest);
    free(run->load.status.files.location);
    VEC_FREE(run->load.status.errors);
    map_free(&run->load.status.notes);
    map_free(&run->load.error_messages);
    arena_free(&run->arena);
    free(run);
}

bool loaded_job_is_idle(const LoadedJob *run) {
    return run->load.status.failure.kind ||
           (run->load.graph && !run->requested && !run->pending && !run->logs_are_stale &&
            !run->needs_listing && !run->is_listing && loader_is_idle(run->loader));
}

Micros loaded_job_get_observation_time(const LoadedJob *run) {
    const Source *source = run->source;
    return source && source->observed_at ? source->observed_at : TIME_UNKNOWN;
}

size_t loaded_job_select_files(LoadedJob *run, const FileSelection *selection) {
    return loader_select_files(run->loader, selection);
}

bool loaded_job_may_have_samples(const LoadedJob *run) {
    return run->load.store.sample_count || run->load.status.files.unread.count;
}

UnreadFiles loaded_job_get_unread_matches(const LoadedJob *run) {
    UnreadFiles unread = run->load.status.files.unread;
    bool can_match =
        !is_written_before(unread.newest_time, run->load.options.filter.min_update_time);
    return run->load.status.files.listed && can_match ? unread : (UnreadFiles){};
}

void loaded_job_prioritize_files(LoadedJob *run, const PCollection *pcollection) {
    loader_prioritize_files(run->loader, pcollection);
}

void loaded_job_set_backpressure(LoadedJob *run, bool is_enabled) {
    loader_set_backpressure(run->loader, is_enabled);
}

void loaded_job_release_segment(LoadedJob *run, size_t index) {
    store_release_segment(&run->load.store, index);
}

void loaded_job_check_redacted_names(LoadedJob *run) {
    redaction_check_names(run->redaction, &run->load.status.failure);
}

Graph *loaded_job_get_graph(const LoadedJob *run) {
    return run->load.graph;
}

const Job *loaded_job_get_resource(const LoadedJob *run) {
    return &run->load.job;
}

const Job *loaded_job_get_latest(const LoadedJob *run) {
    return &run->latest;
}

const SampleStore *loaded_job_get_store(const LoadedJob *run) {
    return &run->load.store;
}

const LogSnapshot *loaded_job_get_logs(const LoadedJob *run) {
    return run->logs;
}

const LoadStatus *loaded_job_get_status(const LoadedJob *run) {
    return &run->load.status;
}

Runtime *loaded_job_get_runtime(const LoadedJob *run) {
    return run->load.runtime;
}

Redaction *loaded_job_get_redaction(const LoadedJob *run) {
    return run->redaction;
}

const LoadOptions *loaded_job_get_options(const LoadedJob *run) {
    return &run->load.options;
}

ContainerHints loaded_job_get_layout_hints(const LoadedJob *run) {
    return load_get_layout_hints(&run->load);
}

void loaded_job_add_error(LoadedJob *run, const Error *error) {
    load_add_error(&run->load, error);
}
