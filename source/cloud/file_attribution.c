#include "source/cloud/file_attribution.h"

#include "decode/container/probe.h"
#include "gcs/storage.h"
#include "job/graph/graph.h"

#define MAX_CONCURRENT_JOBS 300
#define MAX_EXAMINED_SAMPLES 64

// This job or a concurrent one.
typedef struct {
    Job job;
    Micros end; // INT64_MAX while it runs
    TempPrefixes prefixes;
    Graph *graph; // nullptr unless it shares the temp location
    struct AttributionUpdate *update;
} CandidateJob;

struct FileAttribution {
    CandidateJob own;
    HashMap others; // Party by job id
    LayoutCache *layouts;
    bool graph_matches_files;
    Arena arena;
};

typedef struct AttributionUpdate {
    Call call;
    FileAttribution *attribution;
    const HashMap *named_jobs;
    size_t pending_count, requested_count;
    Error error;
    DoneCallback *done;
} AttributionUpdate;

FileAttribution *attribution_new() {
    return NEW(FileAttribution);
}

static void candidate_job_free(CandidateJob *candidate) {
    if (candidate->graph)
        graph_free(candidate->graph);
    job_free(&candidate->job);
}

void attribution_free(FileAttribution *attribution) {
    if (!attribution)
        return;
    if (attribution->layouts)
        layout_cache_free(attribution->layouts);
    candidate_job_free(&attribution->own);
    for (size_t i = 0; i < attribution->others.entries.count; i++)
        candidate_job_free(attribution->others.entries.items[i].value);
    map_free(&attribution->others);
    arena_free(&attribution->arena);
    free(attribution);
}

static Micros get_end_time(const Job *job) {
    return job_has_ended(job) && job->state_changed != TIME_UNKNOWN ? job->state_changed
                                                                    : INT64_MAX;
}

static bool has_pcollection(const void *graph, Slice id) {
    return graph_has_pcollection(graph, id);
}

static void finish_call(AttributionUpdate *update, const Error *error) {
    if (error && error->kind != ERROR_NOT_FOUND)
        update->error = *error;
    if (--update->pending_count)
        return;
    FileAttribution *attribution = update->attribution;
    ContainerHints hints = {.graph = attribution->own.graph,
                            .knows_pcollection = has_pcollection,
                            .job_start_time = TIME_UNKNOWN,
                            .job_end_time = TIME_UNKNOWN};
    if (!attribution->layouts)
        attribution->layouts = layout_cache_new(&hints, nullptr);
    CALL_FINISH(&update->call, update->done, update->error.kind ? &update->error : nullptr);
}

// Without its pipeline, a graph still has the names that the Job resource gives.
static void on_pipeline(void *context, StorageData *data, const Error *error) {
    CandidateJob *candidate = context;
    candidate->graph =
        graph_new(&candidate->job, error ? (Slice){} : buffer_view(&data->bytes), nullptr);
    finish_call(candidate->update, nullptr);
}

static void read_graph(AttributionUpdate *update, CandidateJob *candidate) {
    StorageRead read = {.is_document = true};
    candidate->update = update;
    if (job_get_pipeline_object(&candidate->job, &update->call.arena, &read.bucket, &read.name)) {
        update->pending_count++;
        storage_read_object(&update->call.inner, &read, on_pipeline, candidate);
    } else
        candidate->graph = graph_new(&candidate->job, (Slice){}, nullptr);
}

static bool have_common_prefix(const TempPrefixes *ours, const TempPrefixes *theirs) {
    for (const BucketPrefix *a = ours->items; a < ours->items + ours->count; a++)
        for (const BucketPrefix *b = theirs->items; b < theirs->items + theirs->count; b++)
            if (prefix_contains_object(*a, b->bucket, b->prefix) ||
                prefix_contains_object(*b, a->bucket, a->prefix))
                return true;
    return false;
}

static void on_other_job(void *context, json_t *resource, Slice, const Error *error) {
    CandidateJob *candidate = context;
    FileAttribution *attribution = candidate->update->attribution;
    if (!error) {
        candidate->job = job_from_resource(resource);
        candidate->prefixes = job_get_temp_prefixes(&candidate->job, &attribution->arena);
        if (have_common_prefix(&attribution->own.prefixes, &candidate->prefixes))
            read_graph(candidate->update, candidate);
    }
    finish_call(candidate->update, error);
}

static void request_job(AttributionUpdate *update, const Job *job) {
    FileAttribution *attribution = update->attribution;
    if (update->requested_count++ >= MAX_CONCURRENT_JOBS) {
        error_set(&update->error, ERROR_LIMIT, "over %d other jobs ran at the same time",
                  MAX_CONCURRENT_JOBS);
        return;
    }
    CandidateJob *candidate = ARENA_NEW(&attribution->arena, CandidateJob);
    candidate->update = update;
    candidate->end = get_end_time(job);
    map_put(&attribution->others, job->id, candidate);
    JobAddress address = {job->project.data, job->region.data, job->id.data};
    update->pending_count++;
    dataflow_get_job(&update->call.inner, &address, JOB_WITH_ENVIRONMENT, on_other_job, candidate);
}

static bool on_listed_job(void *context, json_t *resource) {
    AttributionUpdate *update = context;
    const CandidateJob *own = &update->attribution->own;
    CLEANUP(job_free) Job job = job_from_resource(resource);
    CandidateJob *known = map_get(&update->attribution->others, job.id);
    // Allow an hour's margin: workers may still write after their job ends.
    bool overlaps = get_end_time(&job) >= own->job.created - MICROS_PER_HOUR &&
                    (job.created == TIME_UNKNOWN || job.created - MICROS_PER_HOUR <= own->end);
    if (known)
        known->end = get_end_time(&job);
    else if (overlaps && !slice_equal(job.id, own->job.id) &&
             map_find(update->named_jobs, job.id) == MAP_ABSENT)
        request_job(update, &job);
    return true;
}

static void on_region_failed(void *context, const Error *error) {
    ((AttributionUpdate *)context)->error = *error;
}

static void on_list_done(void *context, const Error *error) {
    finish_call(context, error);
}

void attribution_update_jobs(CallGroup *calls, FileAttribution *attribution, const Job *job,
                             const HashMap *named_jobs, DoneCallback *done, void *context) {
    static const JobListEvents events = {on_listed_job, nullptr, on_region_failed,
                                         .done = on_list_done};
    AttributionUpdate *update = CALL_NEW(AttributionUpdate, calls, nullptr, context);
    update->attribution = attribution;
    update->named_jobs = named_jobs;
    update->done = done;
    CandidateJob *own = &attribution->own;
    own->end = get_end_time(job);
    if (!own->job.resource) {
        own->job = job_from_resource(job->resource);
        own->job.created = MAX_OF(own->job.created, 0);
        own->prefixes = job_get_temp_prefixes(job, &attribution->arena);
        read_graph(update, own);
    }
    update->pending_count++;
    dataflow_list_jobs(&update->call.inner, &(JobQuery){.project = job->project.data}, &events,
                       update);
}

// The ids found in a file's first samples.
typedef struct {
    Slice job_id;
    HashMap ids;      // of PCollections and failed transforms
    JobIdMatch named; // in the container's metadata
    bool data_names_a_job;
    size_t sample_count;
} FileReferences;

static bool on_sample(void *context, const RawSample *sample) {
    FileReferences *references = context;
    if (sample->pcollection.size)
        map_add(&references->ids, sample->pcollection, nullptr);
    if (sample->failed_transform.size)
        map_add(&references->ids, sample->failed_transform, nullptr);
    if (references->named == JOB_ID_NONE)
        references->named = match_job_id(sample->extra_fields, references->job_id);
    references->data_names_a_job |=
        match_job_id(sample->element, references->job_id) != JOB_ID_NONE ||
        match_job_id(sample->error, references->job_id) != JOB_ID_NONE;
    return ++references->sample_count < MAX_EXAMINED_SAMPLES;
}

static FileReferences collect_references(FileAttribution *attribution, const UnnamedFile *file) {
    FileReferences references = {.job_id = attribution->own.job.id};
    CLEANUP(buffer_free) Buffer head = {};
    // Start with a small head, and grow it for files with long elements.
    for (size_t limit = 64 * KIB; !references.sample_count && limit <= ATTRIBUTION_HEAD_BYTES;
         limit *= 8) {
        head.size = 0;
        append_inflated_head(&head, file->head, limit);
        container_read(attribution->layouts,
                       &(ContainerFile){make_slice(file->name), &references, .sample = on_sample,
                                        .content = buffer_view(&head)});
        if (head.size < limit)
            break;
    }
    // Look for a job id outside the records, as in a header. An id in user data is not evidence.
    bool saw_all = references.sample_count < MAX_EXAMINED_SAMPLES && head.size < 64 * KIB;
    Slice seen = slice_limit((Slice){buffer_get_text(&head), head.size}, saw_all ? head.size : KIB);
    // A truncated id of this job would match as another job's.
    while (!saw_all && seen.size && is_digit(seen.data[seen.size - 1]))
        seen.size--;
    if (references.named == JOB_ID_NONE && !references.data_names_a_job)
        references.named = match_job_id(seen, references.job_id);
    return references;
}

static size_t count_known_ids(const Graph *graph, const FileReferences *references) {
    size_t count = 0;
    for (size_t i = 0; i < references->ids.entries.count; i++) {
        Slice id = references->ids.entries.items[i].key;
        count += graph_find_pcollection(graph, id) || graph_find_step(graph, id);
    }
    return count;
}

bool attribution_observe_file(FileAttribution *attribution, const UnnamedFile *file) {
    FileReferences references = collect_references(attribution, file);
    attribution->graph_matches_files |= count_known_ids(attribution->own.graph, &references) > 0;
    map_free(&references.ids);
    return attribution->graph_matches_files;
}

static bool was_running(const CandidateJob *candidate, Micros time) {
    return time == TIME_UNKNOWN || (time >= candidate->job.created && time <= candidate->end);
}

static bool is_possible_writer(const CandidateJob *candidate, const UnnamedFile *file) {
    for (size_t i = 0; candidate->graph && i < candidate->prefixes.count; i++)
        if (prefix_contains_object(candidate->prefixes.items[i], file->bucket, file->name))
            return was_running(candidate, file->written);
    return false;
}

// Positive if `name` contains this job's name, negative if the other job's. If it contains both, a
// job name that contains the other wins.
static int compare_by_name(const Job *own, const Job *other, Slice name) {
    bool has_own = own->name.size && slice_contains(name, own->name);
    bool has_other = other->name.size && slice_contains(name, other->name);
    if (has_own && has_other)
        return slice_contains(own->name, other->name) - slice_contains(other->name, own->name);
    return has_own - has_other;
}

static FileOwner find_owner_by_graph(const FileAttribution *attribution, const UnnamedFile *file,
                                     const FileReferences *references, Error *ambiguity) {
    const CandidateJob *own = &attribution->own, *tied = nullptr;
    size_t known = count_known_ids(own->graph, references);
    for (size_t i = 0; i < attribution->others.entries.count; i++) {
        const CandidateJob *other = attribution->others.entries.items[i].value;
        if (!is_possible_writer(other, file))
            continue;
        int lead = ORDER_OF(known, count_known_ids(other->graph, references));
        lead = lead ? lead : compare_by_name(&own->job, &other->job, make_slice(file->name));
        if (lead < 0 || (lead == 0 && !was_running(own, file->written)))
            return OWNER_ANOTHER_JOB;
        tied = lead == 0 ? other : tied;
    }
    if (!known && references->ids.entries.count && attribution->graph_matches_files)
        return OWNER_UNKNOWN_JOB;
    if (!tied)
        return OWNER_THIS_JOB;
    error_set(ambiguity, ERROR_NOT_FOUND,
              "gs://%s/%s was left out: it may be from job %.*s, which ran at the same time with "
              "the same temp location",
              file->bucket, file->name, SLICE_ARG(tied->job.id));
    error_advise(ambiguity, "Name this job's prefix with --samples gs://PREFIX.");
    return OWNER_AMBIGUOUS;
}

FileOwner attribution_find_owner(FileAttribution *attribution, const UnnamedFile *file,
                                 Error *ambiguity) {
    FileReferences references = collect_references(attribution, file);
    FileOwner owner = OWNER_THIS_JOB;
    if (references.named == JOB_ID_OTHER)
        owner = OWNER_ANOTHER_JOB;
    else if (references.named == JOB_ID_NONE && references.sample_count)
        owner = find_owner_by_graph(attribution, file, &references, ambiguity);
    map_free(&references.ids);
    return owner;
}
