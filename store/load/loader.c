#include "store/load/loader.h"

#include "base/hash.h"
#include "store/load/file_budget.h"
#include "store/load/file_metadata.h"
#include "store/load/file_queue.h"
#include "store/load/layout_hints.h"
#include "store/load/publish.h"
#include "store/load/source_problems.h"
#include "store/load/unsupported_files.h"

// Large enough to hide network and thread latency, small enough to bound memory.
#define MAX_OPEN_FILE_COUNT 2048
#define MAX_OPEN_BYTES (24 * MIB)
#define MAX_SUBMITTED_BYTES (512 * KIB)
#define BACKPRESSURE_BYTES (4 * MIB)
// Starting a download takes about 50 microseconds, and the UI reads keys only between polls.
constexpr size_t MAX_UI_DOWNLOADS_PER_POLL = 32;

// A file from its fetch until its last samples are published.
typedef struct OpenFile {
    ReadTask read_task;
    ListedFile *listed;
    size_t weight;
    bool is_fetched, is_read;
    struct OpenFile *next;
} OpenFile;

typedef struct {
    size_t count, bytes;
} FileTotals;

typedef VEC(ListedFile *) ListedFiles;

struct Loader {
    LoadContext *load;
    Source *source;
    LayoutCache *layouts;
    FileBudget budget;
    HashMap files; // ListedFile by URL, for all that are not deferred
    size_t finished_count, skipped_count;
    size_t retired_count; // files that were fetched and published
    Micros newest_skipped_time;
    FileQueue waiting;
    ListedFiles ambiguous; // to be read again with the layouts inferred from other files
    ListedFiles excluded;  // whose path names a PCollection that the filter excludes
    bool names_confirmed,
        names_contradicted; // whether paths matched the PCollections in their files
    // Files are read and published in this order. Only the first publishes; workers take files in
    // the same order, so it is never queued behind a task that is blocked on backpressure.
    OpenFile *first, *last, *first_unsubmitted;
    FileTotals open, submitted;
    bool has_backpressure;
    bool has_unreported_files; // in an unsupported format
    HashMap ambiguous_ids;
    Arena arena;
};

static ReleaseCallback add_listed_file;

Loader *loader_new(LoadContext *load) {
    Loader *loader = NEW(Loader);
    loader->load = load;
    loader->waiting.newest_first = load->options.interactive;
    file_budget_init(&loader->budget, load, add_listed_file, loader);
    return loader;
}

void loader_set_source(Loader *loader, Source *source) {
    loader->budget.source = loader->source = source;
}

static void close_file(Loader *loader, OpenFile *open) {
    open->listed->open = nullptr;
    read_task_free(&open->read_task, loader->load->runtime->readers);
    free(open);
}

void loader_free(Loader *loader) {
    for (size_t i = loader->files.entries.count; i-- > 0;) {
        ListedFile *listed = loader->files.entries.items[i].value;
        if (listed->open)
            close_file(loader, listed->open);
        spillable_buffer_free(&listed->history);
    }
    if (loader->layouts)
        layout_cache_free(loader->layouts);
    file_budget_free(&loader->budget);
    map_free(&loader->files);
    map_free(&loader->ambiguous_ids);
    VEC_FREE(loader->waiting.heap);
    VEC_FREE(loader->ambiguous);
    VEC_FREE(loader->excluded);
    arena_free(&loader->arena);
    free(loader);
}

static void enqueue_file(Loader *loader, ListedFile *listed) {
    if (listed->open) {
        listed->is_outdated = true;
    } else if (!listed->is_waiting) {
        file_queue_push(&loader->waiting, listed);
        loader->finished_count -= listed->is_counted;
        listed->is_counted = false;
    }
}

static void count_as_read(Loader *loader, ListedFile *listed) {
    loader->finished_count += !listed->is_counted;
    listed->is_counted = true;
    loader->load->status.changes++;
}

static void update_progress(Loader *loader) {
    LoadStatus *status = &loader->load->status;
    const DeferredFiles *deferred = loader->budget.deferred;
    const Source *source = loader->source;
    size_t deferred_count = deferred_files_get_count(deferred);
    size_t found = loader->files.entries.count + deferred_count;
    size_t unread_count = deferred_count + loader->skipped_count + source->omitted_count;
    status->changes += found != status->files.found || unread_count != status->files.unread.count;
    status->files.found = found;
    status->files.read = loader->finished_count + deferred_count;
    Micros newest_time = MAX_OF(loader->newest_skipped_time, source->newest_omitted_time);
    status->files.unread =
        (UnreadFiles){unread_count, found + source->omitted_count,
                      MAX_OF(newest_time, deferred_files_get_newest_time(deferred)),
                      .can_be_selected = deferred_count && loader->load->options.budget.count};
}

static void filter_and_enqueue(Loader *loader, ListedFile *listed) {
    const LoadContext *load = loader->load;
    const FileFilter *filter = &load->options.filter;
    bool has_filter = filter->allows_pcollection != nullptr;
    listed->time = get_default_sample_time(&listed->object, &load->job);
    loader->skipped_count -= listed->is_skipped;
    listed->is_skipped = file_budget_is_too_old(&loader->budget, &listed->object);
    if (!listed->is_skipped && (has_filter || load->options.interactive))
        listed->path_pcollection = find_pcollection_in_path(load->graph, listed->object.name);
    if (listed->is_skipped) {
        loader->skipped_count++;
        loader->newest_skipped_time = MAX_OF(loader->newest_skipped_time, listed->time);
        count_as_read(loader, listed);
    } else if (has_filter && listed->path_pcollection &&
               !filter->allows_pcollection(filter->context, load->graph,
                                           listed->path_pcollection)) {
        VEC_PUSH(loader->excluded, listed);
        count_as_read(loader, listed);
    } else {
        enqueue_file(loader, listed);
    }
}

bool loader_start(Loader *loader, Error *error) {
    ContainerHints hints = load_get_layout_hints(loader->load);
    if (loader->layouts)
        layout_cache_free(loader->layouts);
    loader->layouts = layout_cache_new(&hints, error);
    for (size_t i = 0; loader->layouts && i < loader->files.entries.count; i++)
        filter_and_enqueue(loader, loader->files.entries.items[i].value);
    file_budget_start(&loader->budget);
    update_progress(loader);
    return loader->layouts != nullptr;
}

static void add_listed_file(void *context, const SourceObject *object) {
    Loader *loader = context;
    bool added;
    size_t number = map_add(&loader->files, make_slice(object->url), &added);
    MapEntry *entry = &loader->files.entries.items[number];
    ListedFile *listed = entry->value;
    if (added) {
        entry->value = listed = ARENA_NEW(&loader->arena, ListedFile);
        listed->sequence = number;
        listed->file = (SampleFile){entry->key.data, hash_bytes(make_slice(object->name), 0)};
        listed->object.url = entry->key.data;
        Slice name = make_slice(object->name);
        listed->object.name = slice_ends_with(entry->key, name)
                                  ? slice_get_end(entry->key) - name.size
                                  : arena_copy(&loader->arena, name).data;
    } else if (listed->object.generation == object->generation &&
               listed->object.size == object->size) {
        return;
    }
    listed->object.size = object->size;
    listed->object.generation = object->generation;
    listed->object.updated = object->updated;
    if (loader->layouts)
        filter_and_enqueue(loader, listed);
}

void loader_add_object(Loader *loader, const SourceObject *object) {
    if (map_get(&loader->files, make_slice(object->url)) ||
        !file_budget_defer(&loader->budget, object))
        add_listed_file(loader, object);
    update_progress(loader);
}

void loader_end_listing(Loader *loader) {
    file_budget_end_listing(&loader->budget);
}

static void append_open_file(Loader *loader, OpenFile *open) {
    *(loader->first ? &loader->last->next : &loader->first) = open;
    loader->last = open;
    if (!loader->first_unsubmitted)
        loader->first_unsubmitted = open;
}

void loader_on_fetched(Loader *loader, void *request_context, ObjectData *data,
                       const Error *error) {
    OpenFile *open = request_context;
    open->is_fetched = true;
    if (error) {
        VEC_PUSH(open->read_task.result.errors, *error);
        open->is_read = true;
        // Invalidate the generation, so that the next refresh retries a transient failure.
        if (error->kind == ERROR_FAILED || error->kind == ERROR_CORRUPT)
            open->listed->object.generation = -1;
    } else {
        open->read_task.data = *data;
        *data = NO_OBJECT_DATA;
    }
    // The UI publishes files in arrival order; commands use listing order, for deterministic
    // output.
    if (loader->load->options.interactive)
        append_open_file(loader, open);
}

static void on_read(Task *task) {
    ((OpenFile *)task)->is_read = true;
}

static void fetch_file(Loader *loader, ListedFile *listed) {
    LoadContext *load = loader->load;
    OpenFile *open = listed->open = NEW(OpenFile);
    ReadTask *read_task = &open->read_task;
    read_task_init(read_task);
    read_task->task.done = on_read;
    read_task->loop = load->runtime->loop;
    read_task->layouts = loader->layouts;
    read_task->masker = load->masker;
    read_task->name = listed->object.name;
    // Standard input, whose size is unknown, cannot be read twice.
    read_task->attempt = listed->is_second_read    ? ATTEMPT_SECOND
                         : listed->object.size < 0 ? ATTEMPT_ONLY
                                                   : ATTEMPT_FIRST;
    listed->is_second_read = false;
    read_task->file_time = listed->time;
    read_task->history =
        load->options.interactive || load->options.follows ? &listed->history : nullptr;
    read_task->builder = (SegmentBuilder){.file = &listed->file,
                                          .spill = load->store.spill,
                                          .prepares_search = load->options.interactive};
    open->listed = listed;
    // A large file is streamed, so its weight is capped.
    open->weight = MIN_OF((uint64_t)listed->object.size, MAX_OPEN_BYTES / 4);
    loader->open.count++;
    loader->open.bytes += open->weight;
    if (!load->options.interactive)
        append_open_file(loader, open);
    loader->source->ops->fetch(loader->source, &listed->object, open);
}

static void submit_fetched(Loader *loader) {
    ThreadPool *pool = loader->load->runtime->readers;
    for (OpenFile *open; (open = loader->first_unsubmitted) && open->is_fetched;) {
        if (loader->submitted.count >= 2 * pool_count_threads(pool) &&
            loader->submitted.bytes >= MAX_SUBMITTED_BYTES)
            return;
        loader->first_unsubmitted = open->next;
        loader->submitted.count++;
        loader->submitted.bytes += open->weight;
        if (!open->is_read)
            pool_submit(pool, &open->read_task.task);
    }
}

static void check_path_pcollection(Loader *loader, const ListedFile *listed,
                                   const Segment *segment) {
    for (size_t i = 0; listed->path_pcollection && i < segment->origin_count; i++) {
        bool agrees = segment->origins[i].pcollection == listed->path_pcollection;
        loader->names_confirmed |= agrees;
        loader->names_contradicted |= !agrees;
    }
}

static void publish_results(Loader *loader, OpenFile *open) {
    LoadContext *load = loader->load;
    ListedFile *listed = open->listed;
    ReadResult result = read_task_drain_results(&open->read_task);
    if (result.segments.count && !listed->has_samples) {
        listed->has_samples = true;
        load->status.files.with_samples++;
        load->status.files.sample_bytes += (uint64_t)MAX_OF(listed->object.size, 0);
    }
    for (size_t i = 0; i < result.segments.count; i++) {
        publish_segment(load, &result.segments.items[i], &loader->ambiguous_ids);
        check_path_pcollection(loader, listed, VEC_LAST(load->store.segments));
    }
    for (size_t i = 0; i < result.errors.count; i++)
        load_add_error(load, &result.errors.items[i]);
    for (size_t i = 0; i < result.notes.count; i++)
        load_add_note(load, make_slice(result.notes.items[i]));
    read_result_free(&result);
}

static void retire_first_file(Loader *loader) {
    OpenFile *open = loader->first;
    ListedFile *listed = open->listed;
    loader->first = open->next;
    loader->retired_count++;
    loader->open = (FileTotals){loader->open.count - 1, loader->open.bytes - open->weight};
    loader->submitted =
        (FileTotals){loader->submitted.count - 1, loader->submitted.bytes - open->weight};
    if (open->read_task.verdict == FILE_UNDETERMINED && open->read_task.attempt == ATTEMPT_FIRST)
        VEC_PUSH(loader->ambiguous, listed);
    listed->unsupported = open->read_task.unsupported;
    loader->has_unreported_files |= listed->unsupported.format != nullptr;
    close_file(loader, open);
    count_as_read(loader, listed);
    if (listed->is_outdated)
        enqueue_file(loader, listed);
    listed->is_outdated = false;
}

static bool can_publish(const Loader *loader) {
    return loader->first && loader->first != loader->first_unsubmitted &&
           !(loader->has_backpressure && loader->load->store.held_bytes > BACKPRESSURE_BYTES);
}

static void publish_in_order(Loader *loader) {
    while (can_publish(loader)) {
        publish_results(loader, loader->first);
        if (!loader->first->is_read)
            return;
        retire_first_file(loader);
    }
}

// Once all other files are read, requeues the ambiguous and excluded files that are needed.
static void requeue_needed_files(Loader *loader) {
    if (layout_cache_count_layouts(loader->layouts) > 0) {
        for (size_t i = 0; i < loader->ambiguous.count; i++) {
            loader->ambiguous.items[i]->is_second_read = true;
            enqueue_file(loader, loader->ambiguous.items[i]);
        }
        loader->ambiguous.count = 0;
    }
    if (loader->names_confirmed && !loader->names_contradicted)
        return;
    for (size_t i = 0; i < loader->excluded.count; i++)
        enqueue_file(loader, loader->excluded.items[i]);
    loader->excluded.count = 0;
}

static void start_fetches(Loader *loader) {
    const LoadOptions *options = &loader->load->options;
    size_t max_open_count = options->may_stop_early ? 4 * (loader->retired_count + 2) : SIZE_MAX;
    for (size_t count = 0; loader->waiting.heap.count && loader->open.bytes < MAX_OPEN_BYTES &&
                           loader->open.count < MIN_OF(max_open_count, MAX_OPEN_FILE_COUNT);
         count++) {
        if (count == MAX_UI_DOWNLOADS_PER_POLL && options->interactive &&
            loader->source->is_remote) {
            loop_wake(loader->load->runtime->loop);
            return;
        }
        fetch_file(loader, file_queue_pop(&loader->waiting));
        submit_fetched(loader);
    }
}

void loader_poll(Loader *loader) {
    if (!loader->layouts)
        return;
    publish_in_order(loader);
    file_budget_poll(&loader->budget);
    LoadContext *load = loader->load;
    if (load->status.files.listed && loader_is_idle(loader))
        requeue_needed_files(loader);
    update_progress(loader);
    bool is_finished = load->status.files.listed && loader_is_idle(loader);
    if (is_finished && loader->has_unreported_files) {
        report_unsupported_files(load, &loader->files);
        loader->has_unreported_files = false;
    }
    report_source_errors(load, loader->source, is_finished && !load->status.files.unread.count);
    start_fetches(loader);
    submit_fetched(loader);
    // No worker wakes the loop for a file whose fetch failed, or whose task is blocked in
    // wait_for_memory.
    if (can_publish(loader) && (loader->first->is_read || !loader->first->read_task.is_publishing))
        loop_wake(loader->load->runtime->loop);
}

bool loader_is_idle(const Loader *loader) {
    return loader->open.count == 0 && loader->waiting.heap.count == 0 &&
           !file_budget_is_pending(&loader->budget);
}

size_t loader_select_files(Loader *loader, const FileSelection *selection) {
    size_t count = file_budget_select(&loader->budget, selection);
    if (count) {
        update_progress(loader);
        loop_wake(loader->load->runtime->loop);
    }
    return count;
}

void loader_prioritize_files(Loader *loader, const PCollection *pcollection) {
    file_queue_prioritize(&loader->waiting, pcollection);
}

void loader_set_backpressure(Loader *loader, bool is_enabled) {
    if (loader->has_backpressure && !is_enabled)
        loop_wake(loader->load->runtime->loop);
    loader->has_backpressure = is_enabled;
}
