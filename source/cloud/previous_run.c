#include "source/cloud/previous_run.h"

#include "job/api_json.h"
#include "job/run_name.h"

// Bounds the search for a pipeline that has never succeeded.
constexpr size_t MAX_LISTED_JOB_COUNT = 5000;

typedef struct {
    Call call;
    DocumentCallback *done;
    Job job, best;
    size_t listed_count;
    bool has_result; // a complete page held a match; Dataflow lists the newest jobs first
} PreviousRunSearch;

static void free_search(Call *call) {
    job_free(&((PreviousRunSearch *)call)->job);
    job_free(&((PreviousRunSearch *)call)->best);
}

static void finish_search(PreviousRunSearch *search, json_t *document, const Error *error) {
    AUTO_FREE char *text = document ? json_dumps(document, JSON_COMPACT) : nullptr;
    CALL_FINISH(&search->call, search->done, make_slice(text), error);
    json_decref(document);
}

static void on_metrics(void *context, Slice bytes, const Error *error) {
    PreviousRunSearch *search = context;
    Error parse_error;
    json_t *reply = error ? nullptr : api_parse(bytes, &parse_error);
    if (!reply) {
        finish_search(search, nullptr, error ? error : &parse_error);
        return;
    }
    json_t *counts = json_array(), *metric;
    size_t i;
    json_array_foreach(api_get(reply, "metrics"), i, metric) {
        if (slice_equal(api_get_text(metric, "name.name"), S("ElementCount")))
            json_array_append(counts, metric);
    }
    json_decref(reply);
    const Job *best = &search->best;
    finish_search(search,
                  json_pack("{s:{s:s,s:s},s:o}", "job", "id", best->id.data, "name",
                            best->name.data, "metrics", counts),
                  nullptr);
}

static bool on_job(void *context, json_t *resource) {
    PreviousRunSearch *search = context;
    CLEANUP(job_free) Job candidate = job_from_resource(resource);
    if (job_ended_normally(&candidate) && job_is_earlier_run(&candidate, &search->job) &&
        (!search->best.resource || candidate.created > search->best.created)) {
        job_free(&search->best);
        search->best = job_from_resource(resource);
    }
    return !search->has_result && ++search->listed_count < MAX_LISTED_JOB_COUNT;
}

static void on_page_done(void *context) {
    PreviousRunSearch *search = context;
    search->has_result = search->best.resource != nullptr;
}

// Not called, since one region is listed.
static void on_region_failed(void *, const Error *) {
}

static void on_listed(void *context, const Error *error) {
    PreviousRunSearch *search = context;
    const Job *best = &search->best;
    if (best->resource)
        dataflow_get_document(&search->call.inner, API_GET_JOB_METRICS,
                              &(JobAddress){best->project.data, best->region.data, best->id.data},
                              on_metrics, search);
    else
        finish_search(search, error ? nullptr : json_object(), error);
}

void read_previous_run(CallGroup *calls, const JobAddress *address, const Job *job,
                       DocumentCallback *done, void *context) {
    static const JobListEvents events = {.job = on_job,
                                         .page_done = on_page_done,
                                         .region_failed = on_region_failed,
                                         .done = on_listed};
    PreviousRunSearch *search = CALL_NEW(PreviousRunSearch, calls, free_search, context);
    search->done = done;
    search->job = job_from_resource(job->resource);
    JobQuery query = {address->project, address->region, .filter = "TERMINATED"};
    dataflow_list_jobs(&search->call.inner, &query, &events, search);
}
