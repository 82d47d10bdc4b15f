#include "source/cloud/locate_job.h"

#include "base/edit_distance.h"
#include "base/hash_map.h"
#include "source/cloud/job_filter.h"

#include <assert.h>

constexpr size_t MAX_SUGGESTION_COUNT = 3;

typedef struct {
    Call call;
    JobAddress address;
    const char *name, *state;
    Micros created;  // of the newest run so far
    HashMap regions; // to query for the id, in order
    size_t region_index;
    int listing_count;
    JobListOrder order;
    HashMap names;  // of the listed jobs, for suggestions
    Job newest_run; // of `name`, in any state
    Error list_failure, region_failure;
    NoteCallback *note;
    JobCallback *done;
} JobLookup;

static void query_next_region(JobLookup *lookup);

static void release_lookup(Call *call) {
    JobLookup *lookup = (JobLookup *)call;
    map_free(&lookup->regions);
    map_free(&lookup->names);
    job_free(&lookup->newest_run);
}

static void fail_lookup(JobLookup *lookup, const Error *error) {
    CALL_FINISH(&lookup->call, lookup->done, nullptr, (Slice){}, error);
}

static void add_region(JobLookup *lookup, const char *region) {
    if (region)
        map_add(&lookup->regions, make_slice(region), nullptr);
}

// Appends the names within a third of `typed`'s size in edits, nearest first, in listing order.
static void append_nearest_names(Buffer *out, const HashMap *names, Slice typed) {
    size_t count = 0;
    AUTO_FREE VEC(size_t) distances = {};
    for (size_t i = 0; i < names->entries.count; i++)
        VEC_PUSH(distances, compute_edit_distance(typed, names->entries.items[i].key));
    for (size_t distance = 0; distance <= (typed.size + 2) / 3; distance++)
        for (size_t i = 0; i < distances.count && count < MAX_SUGGESTION_COUNT; i++)
            if (distances.items[i] == distance)
                buffer_format(out, "%s%s",
                              count++ ? ", " : "Nearest names: ", names->entries.items[i].key.data);
    buffer_append(out, count ? S(". ") : S(""));
}

static void fail_not_found(JobLookup *lookup) {
    const JobAddress *address = &lookup->address;
    Error error = lookup->list_failure.kind ? lookup->list_failure : lookup->region_failure;
    if (error.kind) {
        error_locate(&error, "cannot find job %s", lookup->name ? lookup->name : address->id);
        Error plain = error;
        if (!lookup->name)
            error_advise(&error, "%s With --region, no list is needed.", plain.advice);
    } else if (lookup->newest_run.resource && !address->id) {
        const Job *newest = &lookup->newest_run;
        error_set(&error, ERROR_NOT_FOUND, "project %s has no job named %s in the state %s",
                  address->project, lookup->name, lookup->state);
        error_advise(&error, "Its newest run, %s, is %.*s.", newest->id.data,
                     SLICE_ARG(newest->state));
    } else {
        CLEANUP(buffer_free) Buffer suggestions = {};
        append_nearest_names(&suggestions, &lookup->names, make_slice(lookup->name));
        bool is_regional = lookup->name && address->region;
        error_set(&error, ERROR_NOT_FOUND, "project %s has no job %s%s%s%s", address->project,
                  lookup->name ? "named " : "", lookup->name ? lookup->name : address->id,
                  is_regional ? " in " : "", is_regional ? address->region : "");
        error_advise(&error,
                     "%s`dfpeek jobs` lists the jobs that Dataflow still keeps. For another "
                     "project, pass --project.",
                     buffer_get_text(&suggestions));
    }
    fail_lookup(lookup, &error);
}

static void on_job(void *context, json_t *job, Slice text, const Error *error) {
    JobLookup *lookup = context;
    if (error && error->kind == ERROR_NOT_FOUND)
        query_next_region(lookup);
    else
        CALL_FINISH(&lookup->call, lookup->done, job, text, error);
}

static void consider_run(JobLookup *lookup, const Job *job) {
    if (!lookup->newest_run.resource || job->created > lookup->newest_run.created) {
        job_free(&lookup->newest_run);
        lookup->newest_run = job_from_resource(job->resource);
    }
    if (job_matches_state(job, lookup->state) &&
        (!lookup->address.id || job->created > lookup->created)) {
        lookup->created = job->created;
        lookup->address.id = call_copy_text(&lookup->call, job->id.data);
        map_free(&lookup->regions);
        add_region(lookup, job->region.data);
    }
}

static bool on_listed_job(void *context, json_t *resource) {
    JobLookup *lookup = context;
    CLEANUP(job_free) Job job = job_from_resource(resource);
    bool has_id = !lookup->name && strcmp(job.id.data, lookup->address.id) == 0;
    add_region(lookup, has_id ? job.region.data : nullptr);
    job_order_observe(&lookup->order, &job);
    if (lookup->name && slice_equal_nocase(job.name, make_slice(lookup->name)))
        consider_run(lookup, &job);
    else if (lookup->name && job.name.size)
        map_add(&lookup->names, job.name, nullptr);
    return !has_id;
}

static bool needs_next_page(void *context) {
    const JobLookup *lookup = context;
    return !lookup->name || !lookup->address.id ||
           !job_order_has_passed(&lookup->order,
                                 lookup->listing_count == 1 ? lookup->state : nullptr,
                                 lookup->created);
}

static void on_region_failed(void *context, const Error *error) {
    ((JobLookup *)context)->region_failure = *error;
}

static void on_list_done(void *context, const Error *error) {
    JobLookup *lookup = context;
    Call *call = &lookup->call;
    if (error)
        lookup->list_failure = *error;
    // Without credentials or a network, the fallback requests would fail too.
    if (error &&
        (lookup->name || error->kind != ERROR_DENIED || !cloud_describe_login(call->inner.cloud))) {
        fail_lookup(lookup, error);
        return;
    }
    if (!lookup->name) {
        // The job may be too old for the list, or listing may be denied.
        add_region(lookup, cloud_get_setting(call->inner.cloud, "compute/region"));
        add_region(lookup, "us-central1");
    } else if (lookup->region_failure.kind && lookup->address.id)
        lookup->note(call->context,
                     arena_format(&call->arena, "A newer run of %s may have been missed: %s.",
                                  lookup->name, lookup->region_failure.message));
    query_next_region(lookup);
}

static void query_next_region(JobLookup *lookup) {
    static const JobListEvents events = {on_listed_job, nullptr, on_region_failed, on_list_done,
                                         needs_next_page};
    JobAddress address = lookup->address;
    if (lookup->region_index < lookup->regions.entries.count) {
        address.region = lookup->regions.entries.items[lookup->region_index++].key.data;
        dataflow_get_job(&lookup->call.inner, &address, JOB_WITH_ALL, on_job, lookup);
        return;
    }
    // The service filters by name in a region, and by state; the error needs the other jobs too.
    const char *filter = lookup->name ? get_state_list_filter(lookup->state) : nullptr;
    bool is_first = lookup->listing_count == 0;
    bool needs_other_jobs = lookup->listing_count == 1 && lookup->name && !address.id &&
                            !lookup->newest_run.resource && (address.region || filter);
    if (is_first || needs_other_jobs) {
        lookup->listing_count++;
        lookup->order = (JobListOrder){};
        JobQuery query = {address.project, lookup->name ? address.region : nullptr,
                          is_first ? filter : nullptr, is_first ? lookup->name : nullptr};
        dataflow_list_jobs(&lookup->call.inner, &query, &events, lookup);
    } else
        fail_not_found(lookup);
}

bool parse_requested_job(const SourceRequest *request, Arena *arena, JobReference *reference,
                         Error *error) {
    if (!check_job_state(request->state, error) ||
        !parse_job_reference(slice_trim(make_slice(request->text)), arena, reference, error))
        return false;
    // A console URL's project and region override the options.
    JobAddress *address = &reference->address;
    if (!address->project)
        address->project = arena_copy(arena, make_slice(request->project)).data;
    if (!address->region)
        address->region = arena_copy(arena, make_slice(request->region)).data;
    reference->state = arena_copy(arena, make_slice(request->state)).data;
    return true;
}

void locate_job(CallGroup *calls, const JobReference *reference, NoteCallback *note,
                JobCallback *done, void *context) {
    assert(reference->address.project && (reference->address.id || reference->name));
    JobLookup *lookup = CALL_NEW(JobLookup, calls, release_lookup, context);
    Call *call = &lookup->call;
    const JobAddress *address = &reference->address;
    lookup->address =
        (JobAddress){call_copy_text(call, address->project), call_copy_text(call, address->region),
                     call_copy_text(call, address->id)};
    lookup->name = call_copy_text(call, reference->name);
    lookup->state = call_copy_text(call, reference->state);
    lookup->note = note;
    lookup->done = done;
    if (address->id)
        add_region(lookup, address->region);
    query_next_region(lookup);
}
