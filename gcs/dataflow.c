#include "gcs/dataflow.h"

#include "gcs/api.h"

#include <assert.h>

static void set_default(json_t *job, const char *key, const char *value) {
    if (value && !reply_get_text(job, key))
        json_object_set_new(job, key, json_string(value));
}

// The query parameter is omitted if `value` is nullptr.
static RequestSpec build_job_request(CloudApiMethod method, const JobAddress *address,
                                     const char *name, const char *value, Arena *arena) {
    assert(address->project && address->region && address->id);
    CloudApiArguments arguments = {address->project, address->region, address->id,
                                   .parameters = {{name, value}}};
    return cloud_api_build_request(method, &arguments, arena);
}

typedef struct {
    Call call;
    JobAddress address;
    JobDetailLevel view;
    JobCallback *done;
} JobRequest;

static void request_job(JobRequest *request);

static void on_job(void *context, HttpReply *reply, const Error *error) {
    JobRequest *request = context;
    if (error && reply->http.status == 400 && request->view != JOB_WITH_LABELS) {
        request->view--;
        request_job(request);
        return;
    }
    set_default(reply->json, "id", request->address.id);
    set_default(reply->json, "projectId", request->address.project);
    set_default(reply->json, "location", request->address.region);
    CALL_FINISH(&request->call, request->done, error ? nullptr : reply->json,
                error ? (Slice){} : buffer_view(&reply->http.body), error);
}

static void request_job(JobRequest *request) {
    static const char *const views[] = {[JOB_WITH_ENVIRONMENT] = "JOB_VIEW_DESCRIPTION",
                                        [JOB_WITH_ALL] = "JOB_VIEW_ALL"};
    RequestSpec spec = build_job_request(API_GET_JOB, &request->address, "view",
                                         views[request->view], &request->call.arena);
    request_start(&request->call.inner, &spec, on_job, request);
}

void dataflow_get_job(CallGroup *calls, const JobAddress *address, JobDetailLevel view,
                      JobCallback *done, void *context) {
    JobRequest *request = CALL_NEW(JobRequest, calls, nullptr, context);
    Call *call = &request->call;
    request->address =
        (JobAddress){call_copy_text(call, address->project), call_copy_text(call, address->region),
                     call_copy_text(call, address->id)};
    request->view = view;
    request->done = done;
    request_job(request);
}

void dataflow_get_document(CallGroup *calls, CloudApiMethod method, const JobAddress *address,
                           DocumentCallback *done, void *context) {
    CLEANUP(arena_free) Arena arena = {};
    RequestSpec spec = build_job_request(method, address, nullptr, nullptr, &arena);
    request_document(calls, &spec, done, context);
}

typedef struct {
    Call call;
    json_t *joined;
    Micros *newest_time;
    DocumentCallback *done;
} MessageListing;

static void release_messages(Call *call) {
    json_decref(((MessageListing *)call)->joined);
}

static bool on_message_page(void *context, json_t *page) {
    static const char *const lists[] = {"jobMessages", "autoscalingEvents"};
    MessageListing *listing = context;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        json_t *more = json_object_get(page, lists[i]);
        if (json_array_extend(json_object_get(listing->joined, lists[i]), more) != 0 &&
            json_is_array(more))
            json_object_set(listing->joined, lists[i], more);
    }
    return true;
}

static void on_messages_done(void *context, const Error *error) {
    MessageListing *listing = context;
    json_t *messages = json_object_get(listing->joined, "jobMessages");
    for (size_t i = 0; !error && i < json_array_size(messages); i++) {
        Micros time;
        if (parse_time(make_slice(reply_get_text(json_array_get(messages, i), "time")), &time))
            *listing->newest_time = MAX_OF(*listing->newest_time, time);
    }
    AUTO_FREE char *text = error ? nullptr : json_dumps(listing->joined, JSON_COMPACT);
    CALL_FINISH(&listing->call, listing->done, make_slice(text), error);
}

void dataflow_get_messages(CallGroup *calls, const JobAddress *address, Micros start_time,
                           Micros *newest_time, DocumentCallback *done, void *context) {
    MessageListing *listing = CALL_NEW(MessageListing, calls, release_messages, context);
    listing->joined = json_object();
    listing->done = done;
    listing->newest_time = newest_time;
    CLEANUP(buffer_free) Buffer time = {};
    if (start_time != TIME_UNKNOWN)
        append_time(&time, start_time);
    RequestSpec spec =
        build_job_request(API_LIST_JOB_MESSAGES, address, "startTime",
                          time.size ? buffer_get_text(&time) : nullptr, &listing->call.arena);
    request_pages(&listing->call.inner, &spec, on_message_page, on_messages_done, listing);
}

typedef struct {
    Call call;
    JobQuery query;
    JobListEvents events;
    const char *region; // being listed; nullptr for all
    HashMap seen;
    HashMap failed_regions;
    size_t retried_count;
    bool is_stopped;
} JobListCall;

static void list_region(JobListCall *listing, const char *region);

static void release_jobs(Call *call) {
    JobListCall *listing = (JobListCall *)call;
    map_free(&listing->seen);
    map_free(&listing->failed_regions);
}

static bool on_job_page(void *context, json_t *page) {
    JobListCall *listing = context;
    json_t *jobs = json_object_get(page, "jobs"), *failed = json_object_get(page, "failedLocation");
    for (size_t i = 0; !listing->region && i < json_array_size(failed); i++) {
        const char *region = reply_get_text(json_array_get(failed, i), "name");
        if (region)
            map_add(&listing->failed_regions, make_slice(region), nullptr);
    }
    // A job that ends between two pages moves down the list and is returned twice.
    for (size_t i = 0; !listing->is_stopped && i < json_array_size(jobs); i++) {
        json_t *job = json_array_get(jobs, i);
        bool is_new = false;
        if (reply_get_text(job, "id"))
            map_add(&listing->seen, make_slice(reply_get_text(job, "id")), &is_new);
        set_default(job, "projectId", listing->query.project);
        set_default(job, "location", listing->region ? listing->region : "us-central1");
        listing->is_stopped = is_new && !listing->events.job(listing->call.context, job);
    }
    if (listing->events.page_done)
        listing->events.page_done(listing->call.context);
    return !listing->is_stopped && (!listing->events.needs_next_page ||
                                    listing->events.needs_next_page(listing->call.context));
}

static void on_region_done(void *context, const Error *error) {
    JobListCall *listing = context;
    if (error && listing->retried_count) {
        listing->events.region_failed(listing->call.context, error);
        error = nullptr;
    }
    const HashMap *failed = &listing->failed_regions;
    if (error || listing->is_stopped || listing->retried_count == failed->entries.count)
        CALL_FINISH(&listing->call, listing->events.done, error);
    else
        list_region(listing, failed->entries.items[listing->retried_count++].key.data);
}

static void list_region(JobListCall *listing, const char *region) {
    const JobQuery *query = &listing->query;
    listing->region = region;
    CloudApiArguments arguments = {query->project, region,
                                   .parameters = {{"filter", query->filter ? query->filter : "ALL"},
                                                  {"name", region ? query->name : nullptr}}};
    RequestSpec spec = cloud_api_build_request(region ? API_LIST_REGION_JOBS : API_LIST_JOBS,
                                               &arguments, &listing->call.arena);
    spec.is_known_failing = listing->retried_count > 0;
    request_pages(&listing->call.inner, &spec, on_job_page, on_region_done, listing);
}

void dataflow_list_jobs(CallGroup *calls, const JobQuery *query, const JobListEvents *events,
                        void *context) {
    JobListCall *listing = CALL_NEW(JobListCall, calls, release_jobs, context);
    Call *call = &listing->call;
    listing->query =
        (JobQuery){call_copy_text(call, query->project), call_copy_text(call, query->region),
                   call_copy_text(call, query->filter), call_copy_text(call, query->name)};
    listing->events = *events;
    list_region(listing, listing->query.region);
}
