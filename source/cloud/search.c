#include "source/cloud/search.h"

#include "base/hash.h"
#include "gcs/cloud.h"
#include "source/cloud/family_key.h"
#include "source/cloud/probe.h"

#include <assert.h>

constexpr uint32_t SMALL_FILE_PROBE_STRIDE = 100;
// Keys are read only between loop iterations.
constexpr size_t MAX_CANDIDATES_PER_ITERATION = 2000;

typedef struct {
    Call call;
    Job job;
    SearchCache *cache;
    RefreshPlanner *planner;
    FileEvents events;
    TempPrefixes prefixes;
    size_t listed_count;
    BucketPrefix listed; // currently being listed by job id
    CandidateFiles candidates;
    struct {
        LoopEvent timer;
        size_t index;   // of the next candidate
        bool is_by_id;  // only names with the job's id are delivered, else only the others
        bool has_files; // any was delivered
    } delivery;         // of the walk's candidates
    FamilyKeyBuilder key_builder;
    IdMap small_file_counts; // by the hash of a family key
    Error error;             // the first that left the search incomplete
} FileSearch;

static void list_next_prefix(FileSearch *search);

void search_cache_free(SearchCache *cache) {
    map_free(&cache->sample_families);
    map_free(&cache->named_jobs);
    attribution_free(cache->attribution);
}

static void release_search(Call *call) {
    FileSearch *search = (FileSearch *)call;
    loop_stop(&search->delivery.timer);
    job_free(&search->job);
    family_key_builder_free(&search->key_builder);
    id_map_free(&search->small_file_counts);
    candidates_free(&search->candidates);
}

static void record_error(FileSearch *search, const Error *error) {
    if (error && !search->error.kind)
        search->error = *error;
}

static void finish_search(FileSearch *search) {
    CALL_FINISH(&search->call, search->events.done, search->error.kind ? &search->error : nullptr);
}

static void deliver_candidate(FileSearch *search, const CandidateFile *candidate) {
    search->events.object(search->call.context, candidate->bucket, &candidate->object);
}

static void deliver_walked_samples(void *context) {
    FileSearch *search = context;
    auto delivery = &search->delivery;
    size_t count = search->candidates.all.count;
    for (size_t end = MIN_OF(count, delivery->index + MAX_CANDIDATES_PER_ITERATION);
         delivery->index < end; delivery->index++) {
        const CandidateFile *candidate = &search->candidates.all.items[delivery->index];
        JobIdMatch match = match_job_id(make_slice(candidate->object.name), search->job.id);
        if (candidate->holds_samples && (match == JOB_ID_OWN) == delivery->is_by_id) {
            deliver_candidate(search, candidate);
            delivery->has_files = true;
        }
    }
    if (delivery->index == count && delivery->is_by_id && !delivery->has_files) {
        delivery->index = 0;
        delivery->is_by_id = false;
    }
    if (delivery->index < count) {
        loop_set_timer(cloud_get_loop(search->call.inner.cloud), &delivery->timer, 0,
                       deliver_walked_samples, search);
        return;
    }
    if (delivery->has_files && !delivery->is_by_id)
        search->events.note(search->call.context,
                            S("No sample file has the job's id in its name, so the match is "
                              "inferred from when the files were written and what they hold."));
    finish_search(search);
}

static void on_walked_probed(void *context, const Error *error) {
    FileSearch *search = context;
    record_error(search, error);
    // The walk finds files with the job's id if an emulator's ** does not match slashes.
    search->delivery.is_by_id = true;
    deliver_walked_samples(search);
}

static bool on_samples_seen(void *context, const CandidateFile *candidate, Slice head) {
    UnnamedFile file = {candidate->bucket, candidate->object.name, candidate->object.updated, head};
    return attribution_observe_file(((FileSearch *)context)->cache->attribution, &file);
}

static void on_concurrent_jobs(void *context, const Error *error) {
    FileSearch *search = context;
    if (error)
        search->events.note(search->call.context,
                            arena_format(&search->call.arena,
                                         "Other jobs that share the temp location could not all be "
                                         "ruled out: %s.",
                                         error->message));
    ProbeRequest request = {&search->candidates, &search->cache->sample_families,
                            .on_samples = on_samples_seen};
    probe_families(&search->call.inner, &request, on_walked_probed, search);
}

static void on_walked(void *context, const Error *error) {
    FileSearch *search = context;
    SearchCache *cache = search->cache;
    record_error(search, error);
    if (!search->candidates.all.count) {
        finish_search(search);
        return;
    }
    if (!cache->attribution)
        cache->attribution = attribution_new();
    attribution_update_jobs(&search->call.inner, cache->attribution, &search->job,
                            &cache->named_jobs, on_concurrent_jobs, search);
}

static bool is_large(const StorageObject *object) {
    return object->size > MAX_UNPROBED_BYTES;
}

// Sets `parent` to the user's temp location. Returns whether the SDK created the job's prefix under
// it.
static bool find_parent(FileSearch *search, BucketPrefix *parent) {
    assert(search->prefixes.count > 0);
    BucketPrefix own = search->prefixes.items[0];
    Slice path = make_slice(own.prefix);
    slice_strip_suffix(&path, S("/"));
    size_t slash = slice_find_last(path, S("/")), start = slash == SLICE_NOT_FOUND ? 0 : slash + 1;
    *parent =
        (BucketPrefix){own.bucket, arena_copy(&search->call.arena, slice_limit(path, start)).data};
    return is_launch_segment(slice_skip(path, start));
}

static void on_named_probed(void *context, const Error *error) {
    FileSearch *search = context;
    record_error(search, error);
    SearchCache *cache = search->cache;
    for (size_t i = 0; i < search->candidates.all.count; i++) {
        const CandidateFile *candidate = &search->candidates.all.items[i];
        cache->has_named_samples |= candidate->holds_samples;
        if (candidate->holds_samples && is_large(&candidate->object))
            deliver_candidate(search, candidate);
    }
    candidates_free(&search->candidates);
    if (cache->has_named_samples) {
        cache->named_prefix_index = search->listed_count - 1;
        finish_search(search);
    } else
        list_next_prefix(search);
}

// A small file is a candidate only to show that the prefix holds samples, so a family's first
// members and a few later ones suffice.
static bool needs_small_candidate(FileSearch *search, const char *bucket, const char *name) {
    if (search->cache->has_named_samples)
        return false;
    Slice key = build_family_key(&search->key_builder, bucket, name);
    uint32_t index = (*id_map_add(&search->small_file_counts, hash_bytes(key, 0)))++;
    return index < SMALL_FILE_PROBE_STRIDE || index % SMALL_FILE_PROBE_STRIDE == 0;
}

static bool on_named_object(void *context, const char *bucket, const StorageObject *object) {
    FileSearch *search = context;
    if (match_job_id(make_slice(object->name), search->job.id) != JOB_ID_OWN)
        return false;
    // A batch job's shuffle files also contain its id, and can be of any size.
    if (!is_large(object))
        search->events.object(search->call.context, bucket, object);
    if (is_large(object) || needs_small_candidate(search, bucket, object->name))
        candidates_add(&search->candidates, search->listed.bucket, object);
    return true;
}

static void on_listed_by_id(void *context, const Error *error) {
    FileSearch *search = context;
    bool is_own_prefix = search->listed_count <= search->prefixes.count;
    record_error(search, is_own_prefix ? error : nullptr);
    if (error && error->kind != ERROR_LIMIT && search->prefixes.count == 1 && is_own_prefix) {
        finish_search(search);
        return;
    }
    ProbeRequest request = {&search->candidates, &search->cache->sample_families,
                            .only_large = true};
    probe_families(&search->call.inner, &request, on_named_probed, search);
}

static const char *build_id_glob(FileSearch *search) {
    CLEANUP(buffer_free) Buffer glob = {};
    buffer_append(&glob, S("**"));
    for (size_t i = 0; i < search->job.id.size; i++) {
        char c = search->job.id.data[i];
        buffer_push(&glob, (char)(is_word_char(c) || c == '-' ? c : '?'));
    }
    buffer_append(&glob, S("**"));
    return call_copy_text(&search->call, buffer_get_text(&glob));
}

static void list_next_prefix(FileSearch *search) {
    static const FileEvents events = {on_named_object, nullptr, on_listed_by_id};
    size_t index = search->listed_count++;
    if (index < search->prefixes.count)
        search->listed = search->prefixes.items[index];
    else if (index > search->prefixes.count || !find_parent(search, &search->listed)) {
        WalkRequest request = {&search->job, search->prefixes, &search->candidates,
                               &search->cache->named_jobs, search->planner};
        walk_prefixes(&search->call.inner, &request, on_walked, search);
        return;
    }
    StorageQuery query = {search->listed.bucket, search->listed.prefix,
                          .glob = build_id_glob(search)};
    list_matching_objects(&search->call.inner, &query, search->planner, &events, search);
}

void search_job_files(CallGroup *calls, const Job *job, SearchCache *cache, RefreshPlanner *planner,
                      const FileEvents *events, void *context) {
    FileSearch *search = CALL_NEW(FileSearch, calls, release_search, context);
    search->job = job_from_resource(job->resource);
    search->cache = cache;
    search->planner = planner;
    search->listed_count = cache->named_prefix_index;
    search->events = *events;
    search->prefixes = job_get_temp_prefixes(job, &search->call.arena);
    list_next_prefix(search);
}
