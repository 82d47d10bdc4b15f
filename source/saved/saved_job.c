#include "source/saved/saved_job.h"

#include "decode/value/json.h"

constexpr size_t MAX_LISTED_JOB_COUNT = 5;

static size_t find_job_index(SavedJob *job, Slice job_id) {
    if (job->jobs.count &&
        slice_equal(job_id, job->jobs.items[job->last_job_index].properties[PROPERTY_ID]))
        return job->last_job_index;
    bool is_new;
    size_t index = map_add(&job->job_ids, job_id.size ? job_id : S(""), &is_new);
    if (is_new)
        VEC_PUSH(job->jobs,
                 (MentionedJob){.properties[PROPERTY_ID] = job->job_ids.entries.items[index].key});
    job->last_job_index = index;
    return index;
}

bool saved_job_has_property(SavedJob *job, Slice job_id, JobProperty property) {
    size_t index = find_job_index(job, job_id);
    return job->jobs.items[index].properties[property].size > 0;
}

void saved_job_set_property(SavedJob *job, Slice job_id, JobProperty property, Slice value) {
    size_t index = find_job_index(job, job_id);
    Slice *known = &job->jobs.items[index].properties[property];
    if (value.size && (!known->size || (property == PROPERTY_STATE && !slice_equal(*known, value))))
        *known = arena_copy(&job->arena, value);
}

static void open_list(SavedList *list, JobResource resource) {
    if (!list->json.size)
        buffer_append(&list->json,
                      resource == RESOURCE_LOGS ? S("{\"entries\":[") : S("{\"jobMessages\":["));
    list->is_present = true;
}

static size_t measure_items(const SavedJob *job, const SavedList *list) {
    return job->keeps_json ? list->json.size : list->batch.records.count * sizeof(LogRecord);
}

SavedList *saved_job_begin_item(SavedJob *job, JobResource resource, Slice job_id, uint64_t key) {
    uint32_t *file_number = id_map_add(&job->item_keys, key);
    if (*file_number && *file_number != job->file_number)
        return nullptr;
    *file_number = job->file_number;
    SavedList *list = resource == RESOURCE_LOGS ? &job->entries : &job->messages;
    size_t job_index = find_job_index(job, job_id);
    open_list(list, resource);
    if (!list->ranges.count || VEC_LAST(list->ranges).job_index != job_index)
        VEC_PUSH(list->ranges, (ItemRange){measure_items(job, list), job_index});
    return list;
}

void saved_job_add_document(SavedJob *job, JobResource resource, Slice identity, Slice bytes) {
    SavedDocument *document = resource == RESOURCE_JOB ? &job->resource : &job->pipeline;
    if (document->is_final)
        return;
    size_t index = map_add(&document->identities, identity, nullptr);
    // Of two views of one job, the full one is the larger.
    if (index == 0 && bytes.size > document->bytes.size) {
        document->bytes.size = 0;
        buffer_append(&document->bytes, bytes);
    }
}

// Returns the new size in bytes of the list's `items`.
static size_t remove_omitted_items(const SavedJob *job, const SavedList *list, char *items) {
    size_t old_size = measure_items(job, list);
    size_t size = list->ranges.count ? list->ranges.items[0].start : old_size;
    for (size_t i = 0; i < list->ranges.count; i++) {
        ItemRange range = list->ranges.items[i];
        size_t end = i + 1 < list->ranges.count ? list->ranges.items[i + 1].start : old_size;
        if (job->jobs.items[range.job_index].is_omitted)
            continue;
        if (size != range.start)
            memmove(items + size, items + range.start, end - range.start);
        size += end - range.start;
    }
    return size;
}

static void close_list(const SavedJob *job, SavedList *list, JobResource resource) {
    if (!list->is_present)
        return;
    open_list(list, resource);
    LogRecordList *records = &list->batch.records;
    if (job->keeps_json)
        list->json.size = remove_omitted_items(job, list, list->json.data);
    else
        records->count =
            remove_omitted_items(job, list, (char *)records->items) / sizeof(LogRecord);
    list->json.size -= list->json.data[list->json.size - 1] == ',';
    buffer_push(&list->json, ']');
    buffer_append(&list->json, buffer_view(&list->other_members));
    buffer_push(&list->json, '}');
}

// Returns how many jobs other than `own_id` the files mention, and appends their ids.
static size_t list_other_jobs(const SavedJob *job, Slice own_id, Buffer *ids) {
    size_t count = 0;
    for (size_t i = 0; i < job->jobs.count; i++) {
        Slice id = job->jobs.items[i].properties[PROPERTY_ID];
        if (id.size && !slice_equal(id, own_id) && count++ < MAX_LISTED_JOB_COUNT)
            buffer_format(ids, "%s%.*s", ids->size ? ", " : "", SLICE_ARG(id));
    }
    if (count > MAX_LISTED_JOB_COUNT)
        buffer_format(ids, " and %zu more", count - MAX_LISTED_JOB_COUNT);
    return count;
}

static void attribute_to_resource(SavedJob *job) {
    Slice own_id = job->resource.identities.entries.items[0].key;
    CLEANUP(buffer_free) Buffer ids = {};
    if (own_id.size && list_other_jobs(job, own_id, &ids)) {
        bool has_own_logs = map_find(&job->job_ids, own_id) != MAP_ABSENT;
        for (size_t i = 0; has_own_logs && i < job->jobs.count; i++) {
            Slice id = job->jobs.items[i].properties[PROPERTY_ID];
            job->jobs.items[i].is_omitted = id.size && !slice_equal(id, own_id);
        }
        VEC_PUSH(job->notes,
                 arena_format(&job->arena,
                              has_own_logs ? "Only the logs of job %.*s are shown, not those of %s."
                                           : "The described job is %.*s, but the logs are of %s.",
                              SLICE_ARG(own_id), buffer_get_text(&ids)));
    }
}

static void write_resource(SavedJob *job) {
    static const char *const keys[PROPERTY_COUNT] = {"id", "name", "location", "projectId",
                                                     "currentState"};
    Buffer *out = &job->resource.bytes;
    for (JobProperty property = 0; property < PROPERTY_COUNT; property++) {
        Slice value = {};
        for (size_t i = 0; i < job->jobs.count; i++)
            if (job->jobs.items[i].properties[property].size &&
                (!value.size || job->jobs.items[i].properties[PROPERTY_ID].size))
                value = job->jobs.items[i].properties[property];
        if (!value.size)
            continue;
        buffer_format(out, "%c\"%s\":", out->size ? ',' : '{', keys[property]);
        json_write_string(out, property == PROPERTY_STATE
                                   ? arena_format(&job->arena, "JOB_STATE_%.*s", SLICE_ARG(value))
                                   : value);
    }
    if (out->size)
        buffer_push(out, '}');
}

static void attribute_to_properties(SavedJob *job) {
    for (size_t i = 0; i < job->resource.identities.entries.count; i++)
        find_job_index(job, job->resource.identities.entries.items[i].key);
    job->resource.bytes.size = 0;
    CLEANUP(buffer_free) Buffer ids = {};
    size_t job_count = list_other_jobs(job, S(""), &ids);
    if (job_count > 1)
        VEC_PUSH(job->notes,
                 arena_format(&job->arena,
                              "The input covers %zu jobs, which are shown together: %s.", job_count,
                              buffer_get_text(&ids)));
    else
        write_resource(job);
}

void saved_job_finish(SavedJob *job) {
    if (job->resource.identities.entries.count == 1)
        attribute_to_resource(job);
    else
        attribute_to_properties(job);
    if (job->pipeline.identities.entries.count > 1) {
        job->pipeline.bytes.size = 0;
        VEC_PUSH(job->notes, S("The files hold several pipelines, so none is used. Name the "
                               "job's own pipeline.pb."));
    }
    close_list(job, &job->messages, RESOURCE_MESSAGES);
    close_list(job, &job->entries, RESOURCE_LOGS);
    id_map_free(&job->item_keys);
}

Slice saved_job_get_resource(const SavedJob *job, JobResource resource) {
    const Buffer *resources[RESOURCE_COUNT] = {[RESOURCE_JOB] = &job->resource.bytes,
                                               [RESOURCE_PIPELINE] = &job->pipeline.bytes,
                                               [RESOURCE_MESSAGES] = &job->messages.json,
                                               [RESOURCE_LOGS] = &job->entries.json};
    return resources[resource] && resources[resource]->size ? buffer_view(resources[resource])
                                                            : (Slice){};
}

static void free_list(SavedList *list) {
    buffer_free(&list->json);
    log_batch_free(&list->batch);
    buffer_free(&list->other_members);
    VEC_FREE(list->ranges);
}

static void free_document(SavedDocument *document) {
    buffer_free(&document->bytes);
    map_free(&document->identities);
}

void saved_job_free(SavedJob *job) {
    free_document(&job->resource);
    free_document(&job->pipeline);
    free_list(&job->messages);
    free_list(&job->entries);
    map_free(&job->job_ids);
    id_map_free(&job->item_keys);
    VEC_FREE(job->jobs);
    VEC_FREE(job->problems);
    VEC_FREE(job->notes);
    arena_free(&job->arena);
    *job = (SavedJob){.keeps_json = job->keeps_json};
}
