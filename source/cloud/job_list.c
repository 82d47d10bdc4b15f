#include "source/cloud/job_list.h"

#include "base/hash_map.h"
#include "gcs/auth/project.h"
#include "job/api_json.h"
#include "job/secrets/replies.h"
#include "source/cloud/job_filter.h"
#include "source/cloud/names.h"
#include "source/demo/demo_files.h"
#include "source/source.h"

#include <assert.h>

// With a limit, labels are requested for this many jobs at a time, or for `limit` if that is more.
constexpr size_t MIN_LABEL_BATCH_SIZE = 16;

typedef struct JobListing {
    JobList *list;
    JobListRequest request;
    CallGroup calls;
    HashMap label_requests; // ids of jobs whose labels were requested
    VEC(Job) candidates;    // their labels are needed for --label; oldest first after each page
    JobListOrder order;
    size_t pending_count;
    size_t unchecked; // jobs whose labels could not be read
    Error label_failure;
    bool is_sorted;
    Arena arena;
} JobListing;

typedef struct {
    Call call;
    JobListing *listing;
    const char *id;
} LabelRequest;

static bool matches_labels(const Job *job, const JobListRequest *request) {
    json_t *labels = api_get(job->resource, "labels");
    for (size_t i = 0; i < request->label_count; i++) {
        Slice value = make_slice(request->labels[i]), key = value;
        slice_split(&value, '=', &key);
        json_t *label = json_object_getn(labels, key.data, key.size);
        if (!label || (strchr(request->labels[i], '=') && !slice_equal(api_to_slice(label), value)))
            return false;
    }
    return true;
}

static bool needs_triage(const Job *job, Micros since) {
    return !job_has_ended(job) || (job_has_failed(job) && (job->state_changed >= since ||
                                                           job->state_changed == TIME_UNKNOWN));
}

static bool matches_summary(const Job *job, const JobListRequest *request) {
    return job_matches_state(job, request->state) &&
           (!request->is_for_triage || needs_triage(job, request->failed_since)) &&
           (!request->region || slice_equal_nocase(job->region, make_slice(request->region))) &&
           (!request->name || slice_contains_nocase(job->name, make_slice(request->name)));
}

static void listed_job_free(ListedJob *listed) {
    job_free(&listed->job);
    free(listed->source);
}

static int compare_oldest_first(const void *left, const void *right) {
    const Job *a = left, *b = right;
    return a->created != b->created ? ORDER_OF(a->created, b->created)
                                    : slice_compare(a->id, b->id);
}

static int compare_newest_first(const void *left, const void *right) {
    return compare_oldest_first(&((const ListedJob *)right)->job, &((const ListedJob *)left)->job);
}

static void publish_jobs(JobListing *listing) {
    JobList *list = listing->list;
    if (!listing->is_sorted)
        VEC_SORT(list->jobs, compare_newest_first);
    listing->is_sorted = true;
    while (listing->request.limit && list->jobs.count > listing->request.limit)
        listed_job_free(&list->jobs.items[--list->jobs.count]);
    list->changes++;
}

static void add_job(JobListing *listing, ListedJob listed) {
    JobList *list = listing->list;
    if (!matches_labels(&listed.job, &listing->request)) {
        listed_job_free(&listed);
        return;
    }
    listing->is_sorted &=
        !list->jobs.count || compare_newest_first(&VEC_LAST(list->jobs), &listed) < 0;
    VEC_PUSH(list->jobs, listed);
}

static void add_cloud_job(JobListing *listing, json_t *resource, bool has_labels) {
    mask_job_resource(nullptr, resource);
    ListedJob listed = {job_from_resource(resource), .has_labels = has_labels};
    listed.source = format_job_url(&listed.job);
    add_job(listing, listed);
}

// Jobs created before the result cannot be within the limit.
static Micros get_oldest_needed_time(const JobListing *listing) {
    const JobList *list = listing->list;
    return list->jobs.count && list->jobs.count == listing->request.limit
               ? VEC_LAST(list->jobs).job.created
               : TIME_UNKNOWN;
}

static void on_labels_to_match(void *context, json_t *resource, Slice, const Error *error);

static void check_newest_candidates(JobListing *listing) {
    size_t limit = listing->request.limit;
    size_t max_pending_count = limit ? MAX_OF(limit, MIN_LABEL_BATCH_SIZE) : SIZE_MAX;
    while (listing->candidates.count && listing->pending_count <= max_pending_count) {
        CLEANUP(job_free) Job job = listing->candidates.items[--listing->candidates.count];
        JobAddress address = get_job_address(&job);
        if (job.created >= get_oldest_needed_time(listing)) {
            listing->pending_count++;
            dataflow_get_job(&listing->calls, &address, JOB_WITH_LABELS, on_labels_to_match,
                             listing);
        }
    }
}

static void on_page_done(void *context) {
    JobListing *listing = context;
    VEC_SORT(listing->candidates, compare_oldest_first);
    publish_jobs(listing);
    check_newest_candidates(listing);
}

static bool needs_next_page(void *context) {
    const JobListing *listing = context;
    return !job_order_has_passed(&listing->order, listing->request.state,
                                 get_oldest_needed_time(listing));
}

static void finish_call(JobListing *listing) {
    JobList *list = listing->list;
    publish_jobs(listing);
    check_newest_candidates(listing);
    if (--listing->pending_count)
        return;
    if (listing->unchecked) {
        error_locate(&listing->label_failure, "the labels of %zu of the jobs are unknown",
                     listing->unchecked);
        VEC_PUSH(list->problems, listing->label_failure);
    }
    list->finished = true;
}

static void on_labels_to_match(void *context, json_t *resource, Slice, const Error *error) {
    JobListing *listing = context;
    if (error) {
        listing->unchecked++;
        listing->label_failure = *error;
    } else
        add_cloud_job(listing, resource, true);
    finish_call(listing);
}

static bool on_job(void *context, json_t *resource) {
    JobListing *listing = context;
    CLEANUP(job_free) Job job = job_from_resource(resource);
    listing->list->listed_count++;
    job_order_observe(&listing->order, &job);
    bool has_labels = api_get(resource, "labels") != nullptr;
    if (matches_summary(&job, &listing->request)) {
        if (has_labels || !listing->request.label_count)
            add_cloud_job(listing, resource, has_labels);
        else
            VEC_PUSH(listing->candidates, job_from_resource(resource));
    }
    return true;
}

static void on_region_failed(void *context, const Error *error) {
    JobList *list = ((JobListing *)context)->list;
    VEC_PUSH(list->problems, *error);
}

static void on_list_done(void *context, const Error *error) {
    JobListing *listing = context;
    if (error && listing->list->listed_count)
        on_region_failed(listing, error);
    else if (error)
        listing->list->failure = *error;
    finish_call(listing);
}

static void on_project(void *context, const char *project, const Error *error) {
    static const JobListEvents events = {on_job, on_page_done, on_region_failed, on_list_done,
                                         needs_next_page};
    JobListing *listing = context;
    if (error) {
        on_list_done(listing, error);
        return;
    }
    listing->list->project = arena_copy(&listing->arena, make_slice(project)).data;
    listing->list->changes++;
    JobQuery query = {project, listing->request.region,
                      .filter = get_state_list_filter(listing->request.state)};
    dataflow_list_jobs(&listing->calls, &query, &events, listing);
}

static void list_demo_jobs(JobListing *listing) {
    for (const DemoFile *file = demo_files; file->job; file++) {
        if (strcmp(file->path, get_resource_file_name(RESOURCE_JOB)) != 0)
            continue;
        json_t *resource = api_parse(file->bytes, nullptr);
        ListedJob listed = {job_from_resource(resource), must_format("demo:%s", file->job), true};
        json_decref(resource);
        listing->list->listed_count++;
        listing->list->project = arena_copy(&listing->arena, listed.job.project).data;
        if (matches_summary(&listed.job, &listing->request))
            add_job(listing, listed);
        else
            listed_job_free(&listed);
    }
    finish_call(listing);
}

static JobListRequest copy_request(Arena *arena, const JobListRequest *request) {
    JobListRequest copy = *request;
    copy.state = arena_copy(arena, make_slice(request->state)).data;
    copy.region = arena_copy(arena, make_slice(request->region)).data;
    copy.name = arena_copy(arena, make_slice(request->name)).data;
    const char **labels = ARENA_ARRAY(arena, const char *, request->label_count);
    for (size_t i = 0; i < request->label_count; i++)
        labels[i] = arena_copy(arena, make_slice(request->labels[i])).data;
    copy.labels = labels;
    return copy;
}

JobList *job_list_open(Runtime *runtime, const JobListRequest *request) {
    JobList *list = NEW(JobList);
    JobListing *listing = list->listing = NEW(JobListing);
    *listing = (JobListing){.list = list, .calls.cloud = runtime->cloud, .pending_count = 1};
    listing->request = copy_request(&listing->arena, request);
    if (!check_job_state(listing->request.state, &list->failure))
        finish_call(listing);
    else if (request->demo)
        list_demo_jobs(listing);
    else
        cloud_find_project(&listing->calls, request->project, on_project, listing);
    return list;
}

static void on_labels(void *context, json_t *resource, Slice, const Error *error) {
    mask_job_resource(nullptr, resource);
    LabelRequest *request = context;
    JobList *list = request->listing->list;
    list->pending_label_count--;
    list->failed_label_count += error != nullptr;
    for (ListedJob *listed = list->jobs.items; listed < list->jobs.items + list->jobs.count;
         listed++) {
        if (!slice_equal(listed->job.id, make_slice(request->id)))
            continue;
        // Copy only the labels, so that the job's strings and sort position stay valid.
        if (!error && api_get(resource, "labels"))
            json_object_set(listed->job.resource, "labels", api_get(resource, "labels"));
        listed->has_labels = true;
        list->changes++;
    }
    call_unlink(&request->call);
    call_free(&request->call);
}

void job_list_request_labels(JobList *list, size_t index) {
    assert(index < list->jobs.count);
    JobListing *listing = list->listing;
    const ListedJob *listed = &list->jobs.items[index];
    bool is_new = false;
    if (!listed->has_labels)
        map_add(&listing->label_requests, listed->job.id, &is_new);
    if (!is_new)
        return;
    LabelRequest *request = CALL_NEW(LabelRequest, &listing->calls, nullptr, nullptr);
    request->listing = listing;
    list->pending_label_count++;
    request->id = call_copy_text(&request->call, listed->job.id.data);
    JobAddress address = get_job_address(&listed->job);
    dataflow_get_job(&request->call.inner, &address, JOB_WITH_LABELS, on_labels, request);
}

void job_list_free(JobList *list) {
    if (!list)
        return;
    call_group_cancel(&list->listing->calls);
    for (size_t i = 0; i < list->jobs.count; i++)
        listed_job_free(&list->jobs.items[i]);
    VEC_FREE(list->jobs);
    VEC_FREE(list->problems);
    for (size_t i = 0; i < list->listing->candidates.count; i++)
        job_free(&list->listing->candidates.items[i]);
    VEC_FREE(list->listing->candidates);
    map_free(&list->listing->label_requests);
    arena_free(&list->listing->arena);
    free(list->listing);
    free(list);
}
