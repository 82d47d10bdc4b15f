#include "tui/state/session.h"

#include "analysis/doctor/doctor.h"
#include "analysis/health/flow_symptoms.h"
#include "tui/state/file_selection.h"

bool has_sample_condition(const QueryOptions *options) {
    return options->where || options->grep || options->search || options->id ||
           options->pcollection;
}

static LoadOptions make_load_options(const TuiOptions *options, const char *source,
                                     const Query *query) {
    LoadOptions run = options->run;
    if (source) {
        run.source.text = source;
        run.source.samples = run.source.state = nullptr;
        run.source.log_scope = (LogScope){};
    }
    run.interactive = true;
    run.follows = false;
    // The user can clear a filter later, so it excludes no file for good.
    run.filter = (FileFilter){.min_update_time = query_get_file_filter(query).min_update_time};
    run.budget = make_initial_selection(query);
    return run;
}

LoadedJob *open_secondary_job(Runtime *runtime, const TuiOptions *options, const char *source) {
    LoadOptions run = make_load_options(options, source, nullptr);
    run.resources |= RESOURCE_BIT(RESOURCE_METRICS);
    return loaded_job_open(runtime, &run);
}

static void start_tasks(JobSession *session) {
    session->background = background_new(session->run);
    session->groups = diagnosis_task_start(
        session->run, &(DiagnosisOptions){.query = session->query, .baseline = session->baseline});
}

static void free_views_and_tasks(JobSession *session) {
    tab_set_free_views(&session->tabs);
    background_free(session->background);
    session->deferred_action = nullptr;
    diagnosis_task_free(session->groups);
}

JobSession *job_session_open(Runtime *runtime, const TuiOptions *options, const char *source) {
    JobSession *session = NEW(JobSession);
    QueryOptions query = options->query;
    query.step_is_failing = true;
    session->is_filtered = has_sample_condition(&query) || query.step || query.since || query.until;
    session->query = session->is_filtered ? query_new(&query, nullptr) : nullptr;

    LoadOptions run = make_load_options(options, source, session->query);
    run.resources |= DOCTOR_RESOURCES | RESOURCES_LAG;
    add_flow_resources(&run, options->baseline);
    session->source = must_strdup(run.source.text);
    session->run = loaded_job_open(runtime, &run);

    if (options->baseline)
        session->baseline = open_secondary_job(runtime, options, options->baseline);

    start_tasks(session);
    return session;
}

void job_session_rebuild_graph(JobSession *session) {
    free_views_and_tasks(session);
    loaded_job_rebuild_graph(session->run);
    start_tasks(session);
    session->diagnosis_version++;
    session->has_loaded = false;
}

void job_session_free(JobSession *session) {
    if (!session)
        return;
    free_views_and_tasks(session);
    if (session->query)
        query_free(session->query);
    if (session->sample)
        sample_free(session->sample);
    if (session->baseline)
        loaded_job_free(session->baseline);
    loaded_job_free(session->run);
    map_free(&session->marks);
    free(session->source);
    free(session);
}

bool job_session_update(JobSession *session) {
    if (!background_reads_diagnosis(session->background))
        session->diagnosis_version += diagnosis_task_update(session->groups);
    // Until the newest files and the logs are read, a group's input or times may still come.
    if (diagnosis_task_get_result(session->groups)->is_final)
        select_leading_input_files(session->run, diagnosis_task_get_result(session->groups));
    bool is_busy = !loaded_job_is_idle(session->run) || !diagnosis_task_is_final(session->groups);
    session->has_loaded |= !is_busy;
    return is_busy || background_is_busy(session->background);
}

bool job_session_is_loading(const JobSession *session) {
    return !diagnosis_task_is_final(session->groups) &&
           !(session->has_loaded && loaded_job_is_following(session->run));
}

uint64_t job_session_get_version(const JobSession *session) {
    return 1 + loaded_job_get_status(session->run)->changes + session->diagnosis_version +
           diagnosis_task_is_final(session->groups);
}

Sample *job_session_seek_sample(JobSession *session, SampleNumber number) {
    if (!session->sample)
        session->sample = sample_new(session->run);
    sample_seek(session->sample, number);
    return session->sample;
}

void job_session_toggle_mark(JobSession *session, SampleNumber number) {
    bool marked = !map_get(&session->marks, AS_MAP_KEY(number));
    map_put(&session->marks, AS_MAP_KEY(number), marked ? session : nullptr);
    session->mark_count = marked ? session->mark_count + 1 : session->mark_count - 1;
}
