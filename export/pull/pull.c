#include "export/pull/pull.h"

#include "base/hash.h"
#include "base/hash_map.h"
#include "decode/value/abbreviate.h"
#include "export/pull/directory.h"
#include "job/api_json.h"
#include "job/secrets/pipeline.h"
#include "job/secrets/replies.h"
#include "source/factory/factory.h"
#include "source/mask_samples.h"
#include "store/load/file_metadata.h"

// Enough to hide request latency while bounding memory.
#define MAX_OPEN_FILES 512
#define MAX_OPEN_BYTES (32 * MIB)
#define MAX_KEPT_ERRORS 200

// One object, from its listing until it is saved.
typedef struct {
    Task task;
    Pull *pull;
    SourceObject object;
    bool is_saved;
    struct PullTransfer *transfer;
} PullItem;

typedef struct PullTransfer {
    ObjectData data;
    bool unreadable, drops_fields;
    Error error;
} PullTransfer;

struct Pull {
    Runtime *runtime;
    PollHook hook;
    Source *source;
    PullOptions options;
    bool has_requested, is_listed, is_open;
    unsigned awaited; // a bit for each pending resource
    Slice parts[RESOURCE_COUNT];
    Masker *masker;
    Manifest manifest;
    PullDirectory directory;
    HashMap items;                    // by URL, in the order of the listing
    IdMap earlier_urls, omitted_urls; // sets of hashes
    size_t started, open_count, open_bytes;
    PullStatus status;
};

static void add_problem(Pull *pull, const Error *error) {
    if (pull->status.problem_count++ < MAX_KEPT_ERRORS)
        VEC_PUSH(pull->status.problems, *error);
}

static void on_failed(void *context, const Error *error) {
    Pull *pull = context;
    if (!pull->status.is_finished)
        pull->status.failure = *error;
    pull->status.is_finished = true;
}

static void on_note(void *context, Slice text) {
    Pull *pull = context;
    VEC_PUSH(pull->manifest.notes, arena_copy(&pull->manifest.arena, text));
    VEC_PUSH(pull->status.notes, VEC_LAST(pull->manifest.notes));
}

// Returns a masked copy in the manifest's arena. A reply without credentials keeps its bytes.
static Slice mask_part(Pull *pull, JobResource part, Slice bytes) {
    Arena *arena = &pull->manifest.arena;
    if (part == RESOURCE_PIPELINE || !bytes.data)
        return mask_pipeline(pull->masker, bytes, arena);
    if (part == RESOURCE_LOGS)
        masker_add_launch_options(pull->masker, bytes);
    json_t *reply = api_parse(bytes, nullptr);
    if (!reply)
        return mask_text(pull->masker, arena_copy(arena, bytes), 0, arena);
    bool has_changed = part == RESOURCE_JOB ? mask_job_resource(pull->masker, reply)
                                            : mask_reply(pull->masker, reply);
    AUTO_FREE char *masked = has_changed ? json_dumps(reply, JSON_COMPACT) : nullptr;
    bytes = arena_copy(arena, masked ? make_slice(masked) : bytes);
    json_decref(reply);
    return bytes;
}

static void on_part(void *context, JobResource part, Slice bytes, const Error *error) {
    Pull *pull = context;
    Manifest *manifest = &pull->manifest;
    pull->awaited &= ~RESOURCE_BIT(part);
    pull->parts[part] = mask_part(pull, part, bytes);
    if (part == RESOURCE_JOB && bytes.data) {
        json_auto_t *job = api_parse(bytes, nullptr);
        manifest->job = arena_copy(&manifest->arena, api_get_text(job, "id")).data;
        manifest->observed_at = pull->source->observed_at;
    }
    if (!error)
        return;
    manifest->resource_errors[part] = *error;
    // A denied or missing resource is only a note, and only doctor needs the bucket's settings.
    if (job_resources[part].loss && (error->kind == ERROR_DENIED || error->kind == ERROR_NOT_FOUND))
        VEC_PUSH(pull->status.notes, arena_format(&manifest->arena, "Could not save %s: %s.%s%s",
                                                  get_resource_file_name(part), error->message,
                                                  error->advice[0] ? " " : "", error->advice));
    else if (job_resources[part].loss)
        add_problem(pull, error);
}

static uint64_t hash_url(const SourceObject *object) {
    return hash_bytes(make_slice(object->url), 0);
}

// Returns false until the job's id is known, which the directory's check needs, and on failure.
static bool open_directory(Pull *pull) {
    if (pull->is_open || pull->status.is_finished || pull->awaited & RESOURCE_BIT(RESOURCE_JOB))
        return pull->is_open;
    pull->is_open = pull_directory_open(&pull->directory, pull->options.directory, &pull->manifest,
                                        pull->options.force, &pull->status.failure);
    pull->status.is_finished = !pull->is_open;
    const Manifest *earlier = &pull->directory.earlier;
    for (size_t i = 0; i < earlier->objects.count; i++)
        *id_map_add(&pull->earlier_urls, hash_url(&earlier->objects.items[i])) = 1;
    return pull->is_open;
}

static void omit_files(Manifest *manifest, size_t count, Micros newest_time) {
    manifest->omitted_count += count;
    manifest->newest_omitted_time = MAX_OF(manifest->newest_omitted_time, newest_time);
}

// Returns false if `object` is to be saved. One that an earlier pull saved is, whatever its time.
static bool omit_if_old(Pull *pull, const SourceObject *object) {
    if (!is_stored_before(object, pull->options.min_update_time) || !open_directory(pull) ||
        id_map_get(&pull->earlier_urls, hash_url(object)))
        return false;
    bool is_new = (*id_map_add(&pull->omitted_urls, hash_url(object)))++ == 0;
    omit_files(&pull->manifest, is_new, object->updated);
    return true;
}

static void on_object(void *context, const SourceObject *object) {
    Pull *pull = context;
    if (map_get(&pull->items, make_slice(object->url)) || omit_if_old(pull, object))
        return;
    PullItem *item = ARENA_NEW(&pull->manifest.arena, PullItem);
    item->pull = pull;
    item->object = *object;
    item->object.url = manifest_copy_text(&pull->manifest, object->url);
    item->object.name = manifest_copy_text(&pull->manifest, object->name);
    map_put(&pull->items, make_slice(object->url), item);
    pull->status.found++;
}

static void on_listed(void *context, const char *location, const Error *error) {
    Pull *pull = context;
    pull->manifest.location = manifest_copy_text(&pull->manifest, location);
    pull->is_listed = true;
    for (size_t i = 0; i < pull->source->problems.count; i++)
        add_problem(pull, &pull->source->problems.items[i]);
    if (error)
        add_problem(pull, error);
}

static size_t get_item_bytes(const PullItem *item) {
    return MIN_OF((uint64_t)item->object.size, MAX_OPEN_BYTES / 4);
}

static void end_transfer(PullItem *item) {
    item->pull->open_count--;
    item->pull->open_bytes -= get_item_bytes(item);
    object_data_free(&item->transfer->data);
    free(item->transfer);
    item->transfer = nullptr;
}

static void save_item(Task *task) {
    PullItem *item = (PullItem *)task;
    PullTransfer *transfer = item->transfer;
    transfer->unreadable = !mask_sample_file(item->pull->masker, item->object.name, &transfer->data,
                                             &transfer->drops_fields, &transfer->error);
    if (transfer->unreadable) {
        error_locate(&transfer->error, "%s", item->object.url);
        return;
    }
    item->is_saved = pull_directory_save(&item->pull->directory, &item->object, &transfer->data,
                                         &transfer->unreadable, &transfer->error);
}

static void on_saved(Task *task) {
    PullItem *item = (PullItem *)task;
    Pull *pull = item->pull;
    if (item->is_saved) {
        if (item->transfer->drops_fields)
            on_note(pull, arena_format(&pull->manifest.arena,
                                       "%s held a credential, and was saved without the fields "
                                       "that its layout does not place.",
                                       item->object.url));
        pull->status.saved++;
        pull->status.saved_bytes += (uint64_t)MAX_OF(item->object.size, 0);
    } else if (item->transfer->unreadable) {
        add_problem(pull, &item->transfer->error);
    } else {
        on_failed(pull, &item->transfer->error);
    }
    end_transfer(item);
}

static void on_fetched(void *context, void *request_context, ObjectData *data, const Error *error) {
    Pull *pull = context;
    PullItem *item = request_context;
    if (error)
        add_problem(pull, error);
    // A file that is attributed to another job has no content.
    if (error ||
        (item->object.size > 0 && !data->bytes.size && !data->path && data->descriptor < 0)) {
        end_transfer(item);
        return;
    }
    item->transfer->data = *data;
    *data = NO_OBJECT_DATA;
    item->task.run = save_item;
    item->task.done = on_saved;
    pool_submit(pull->runtime->readers, &item->task);
}

static PullItem *get_item(const Pull *pull, size_t index) {
    return pull->items.entries.items[index].value;
}

static void start_transfers(Pull *pull) {
    while (pull->started < pull->items.entries.count && pull->open_count < MAX_OPEN_FILES &&
           pull->open_bytes < MAX_OPEN_BYTES) {
        PullItem *item = get_item(pull, pull->started++);
        // A bucket prefix can be listed before the directory is open.
        if (omit_if_old(pull, &item->object)) {
            pull->status.found--;
            continue;
        }
        // An object without a size, such as standard input, has no version either.
        item->is_saved = item->object.size >= 0 &&
                         pull->directory.earlier.is_masked == pull->manifest.is_masked &&
                         pull_directory_has(&pull->directory, &item->object);
        pull->status.unchanged += item->is_saved;
        if (item->is_saved)
            continue;
        item->transfer = NEW(PullTransfer);
        item->transfer->data = NO_OBJECT_DATA;
        pull->open_count++;
        pull->open_bytes += get_item_bytes(item);
        pull->source->ops->fetch(pull->source, &item->object, item);
    }
}

// Keeps an earlier pull's objects, unless a newer version was saved.
static void list_objects(Pull *pull) {
    const Manifest *earlier = &pull->directory.earlier;
    for (size_t i = 0; i < earlier->objects.count; i++) {
        const SourceObject *object = &earlier->objects.items[i];
        PullItem *item = map_get(&pull->items, make_slice(object->url));
        if (!item) {
            VEC_PUSH(pull->manifest.objects, *object);
            pull->status.kept++;
        } else if (!item->is_saved) {
            item->object = *object;
            item->is_saved = true;
        }
    }
    for (size_t i = 0; i < pull->items.entries.count; i++)
        if (get_item(pull, i)->is_saved)
            VEC_PUSH(pull->manifest.objects, get_item(pull, i)->object);
}

// Version 0.1.0 ignores the manifest's `omitted_files`, but shows its notes.
static void add_omission_note(Pull *pull) {
    CLEANUP(buffer_free) Buffer text = {};
    buffer_append(&text, S("The directory is partial: pull --since left out "));
    append_counted(&text, pull->manifest.omitted_count, "sample file");
    buffer_append(&text, S(", written up to "));
    append_time(&text, pull->manifest.newest_omitted_time);
    buffer_push(&text, '.');
    on_note(pull, buffer_view(&text));
}

static void finish_pull(Pull *pull) {
    PullStatus *status = &pull->status;
    Manifest *manifest = &pull->manifest;
    status->is_finished = true;
    if (status->problem_count && status->saved + status->unchanged == 0 &&
        VEC_LAST(status->problems).kind == ERROR_DENIED) {
        status->failure = VEC_LAST(status->problems);
        return;
    }
    list_objects(pull);
    if (manifest->omitted_count)
        add_omission_note(pull);
    // A source that is itself such a directory has delivered its own note.
    omit_files(manifest, pull->source->omitted_count, pull->source->newest_omitted_time);
    status->omitted = manifest->omitted_count;
    if (status->problem_count)
        manifest->incomplete_reason =
            arena_format(&manifest->arena, "%s%s", status->problems.items[0].message,
                         status->problem_count > 1 ? ", and more" : "")
                .data;
    pull_directory_commit(&pull->directory, pull->parts, manifest, &status->failure);
}

static void poll_pull(void *context) {
    Pull *pull = context;
    if (!pull->status.is_finished && !pull->has_requested) {
        pull->has_requested = true;
        pull->source->ops->read_resources(pull->source, RESOURCES_ALL);
        if (!pull->status.is_finished)
            pull->source->ops->list(pull->source);
    }
    if (!open_directory(pull) || pull->status.is_finished)
        return;
    start_transfers(pull);
    if (!pull->status.is_finished && pull->is_listed && !pull->awaited && pull->open_count == 0)
        finish_pull(pull);
}

// A directory inside its own source would be listed again by each pull.
static bool is_inside_source(const char *directory, const char *source) {
    char *outer = realpath(source, nullptr), *inner = nullptr, *existing = must_strdup(directory);
    for (char *slash; !(inner = realpath(existing, nullptr)) && (slash = strrchr(existing, '/'));)
        *slash = '\0';
    if (!inner && directory[0] != '/')
        inner = realpath(".", nullptr);
    Slice rest = make_slice(inner);
    bool within = outer && slice_strip_prefix(&rest, make_slice(outer)) &&
                  (rest.size == 0 || rest.data[0] == '/');
    free(existing);
    free(inner);
    free(outer);
    return within;
}

Pull *pull_start(Runtime *runtime, const PullOptions *options) {
    const SourceRequest *request = &options->source;
    const char *directory = options->directory;
    Pull *pull = NEW(Pull);
    pull->runtime = runtime;
    pull->hook = (PollHook){.poll = poll_pull, .context = pull};
    pull->options = *options;
    pull->awaited = RESOURCES_ALL;
    pull->masker = masker_new();
    pull->manifest.source = request->text;
    pull->manifest.is_masked = !are_secrets_shown();
    SourceEvents events = {pull, on_part, on_object, on_listed, on_fetched, on_note, on_failed};
    if (is_inside_source(directory, request->text))
        error_set(&pull->status.failure, ERROR_USAGE,
                  "the output directory %s is within the source %s", directory, request->text);
    else
        pull->source = source_open(runtime, request, events, &pull->status.failure);
    pull->status.is_finished = !pull->source;
    runtime_add_hook(runtime, &pull->hook);
    return pull;
}

const PullStatus *pull_get_status(const Pull *pull) {
    return &pull->status;
}

void pull_free(Pull *pull) {
    runtime_remove_hook(pull->runtime, &pull->hook);
    if (pull->source)
        pull->source->ops->free(pull->source);
    for (size_t i = pull->started; i-- > 0;) {
        PullItem *item = get_item(pull, i);
        if (item->transfer) {
            pool_cancel(pull->runtime->readers, &item->task);
            end_transfer(item);
        }
    }
    pull_directory_close(&pull->directory);
    map_free(&pull->items);
    id_map_free(&pull->earlier_urls);
    id_map_free(&pull->omitted_urls);
    masker_free(pull->masker);
    manifest_free(&pull->manifest);
    VEC_FREE(pull->status.problems);
    VEC_FREE(pull->status.notes);
    free(pull);
}
