// Helpers that several views share; views.h declares them.
#include "tui/views/views.h"

#include "analysis/doctor/default_state.h"
#include "report/job/findings.h"

void draw_project_title(RowWriter *writer, const App *app, const char *project) {
    row_write_string(writer, STYLE_STRONG, "dfpeek  ");
    row_write_string(writer, STYLE_PLAIN, app->options->jobs.demo ? "recorded demo jobs" : project);
}

Style get_job_state_style(const Job *job) {
    if (job_has_failed(job))
        return STYLE_BAD;
    if (slice_equal(job->state, S("RUNNING")))
        return STYLE_GOOD;
    return job_has_ended(job) ? STYLE_PLAIN : STYLE_WARNING;
}

void append_query_summary(Buffer *out, const QueryOptions *options) {
    const char *const parts[][2] = {
        {"", options->only_failed ? "exception samples" : nullptr},
        {"step ", options->step},
        {"PCollection ", options->pcollection},
        {"id ", options->id},
        {"where ", options->where},
        {"grep ", options->grep},
        {"containing ", options->search},
        {"since ", options->since},
        {"until ", options->until},
    };
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i][1])
            buffer_format(out, "%s%s%s", out->size ? SYMBOL_DOT : "", parts[i][0], parts[i][1]);
}

QueryOptions copy_query_options(Arena *arena, const QueryOptions *options) {
    QueryOptions copy = *options;
    const char **texts[] = {&copy.step, &copy.pcollection, &copy.since, &copy.until,
                            &copy.grep, &copy.search,      &copy.where, &copy.id};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] =
            *texts[i] && **texts[i] ? arena_copy(arena, make_slice(*texts[i])).data : nullptr;
    return copy;
}

const PCollection *find_neighbour_pcollection(App *app, const PCollection *from, Action action) {
    bool downstream = action == ACTION_DOWNSTREAM;
    const PCollection *to =
        from ? find_sampled_neighbor(loaded_job_get_graph(app->session->run), from, downstream)
             : nullptr;
    if (!to)
        app_set_status(app, STYLE_WARNING, "Nothing %s has samples",
                       downstream ? "downstream" : "upstream");
    return to;
}

void write_missing_data_explanation(Document *document, const LoadedJob *run,
                                    MissingData missing_data, const PCollection *pcollection) {
    CLEANUP(findings_free) DoctorFindings findings = {};
    doctor_explain_missing(run, missing_data, pcollection, &findings);
    condense_default_findings(run, &findings);
    report_add_findings(document, &findings);
}
