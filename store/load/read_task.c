#include "store/load/read_task.h"

#include "decode/container/bare_values.h"
#include "source/mask_samples.h"
#include "source/object_stream.h"
#include "store/load/dedup.h"
#include "store/load/record_read.h"

#define MAX_PENDING_BYTES (2 * MIB)
#define MAX_ERRORS_PER_FILE 20

// State private to the worker.
typedef struct {
    ReadTask *read_task;
    ObjectStream stream;
    uint32_t position;
    size_t error_count;
    SampleHistory history;
    Arena arena;
    ValueBuilder builder;
} ReadWorker;

void read_result_free(ReadResult *result) {
    for (size_t i = 0; i < result->segments.count; i++)
        pending_segment_free(&result->segments.items[i]);
    for (size_t i = 0; i < result->notes.count; i++)
        free(result->notes.items[i]);
    VEC_FREE(result->segments);
    VEC_FREE(result->errors);
    VEC_FREE(result->notes);
}

static void flush_segment(ReadTask *read_task, bool more_follows) {
    PendingSegment pending;
    if (!segment_builder_flush(&read_task->builder, &pending))
        return;
    pthread_mutex_lock(&read_task->lock);
    bool is_loop_notified = read_task->result.segments.count > 0;
    read_task->result.bytes += pending.segment->bytes.size;
    VEC_PUSH(read_task->result.segments, pending);
    if (more_follows && !is_loop_notified)
        loop_wake(read_task->loop);
    while (more_follows && read_task->result.bytes > MAX_PENDING_BYTES &&
           !task_is_cancelled(&read_task->task))
        pthread_cond_wait(&read_task->can_continue, &read_task->lock);
    pthread_mutex_unlock(&read_task->lock);
}

// Blocks until this is the file being published, so that only one worker makes large allocations.
static void wait_for_memory(void *context) {
    ReadTask *read_task = ((ReadWorker *)context)->read_task;
    pthread_mutex_lock(&read_task->lock);
    while (!read_task->is_publishing && !task_is_cancelled(&read_task->task))
        pthread_cond_wait(&read_task->can_continue, &read_task->lock);
    pthread_mutex_unlock(&read_task->lock);
}

static void on_error(void *context, const Error *error) {
    ReadWorker *worker = context;
    ReadTask *read_task = worker->read_task;
    if (++worker->error_count > MAX_ERRORS_PER_FILE)
        return;
    Error located = *error;
    if (worker->error_count == MAX_ERRORS_PER_FILE)
        error_set(&located, error->kind, "has more than %d errors; the rest are not shown",
                  MAX_ERRORS_PER_FILE - 1);
    error_locate(&located, "%s", read_task->builder.file->url);
    pthread_mutex_lock(&read_task->lock);
    VEC_PUSH(read_task->result.errors, located);
    pthread_mutex_unlock(&read_task->lock);
}

static void on_note(void *context, Slice text) {
    ReadTask *read_task = ((ReadWorker *)context)->read_task;
    pthread_mutex_lock(&read_task->lock);
    VEC_PUSH(read_task->result.notes, slice_strdup(text));
    pthread_mutex_unlock(&read_task->lock);
}

static void on_unsupported(void *context, UnsupportedFile file) {
    ((ReadWorker *)context)->read_task->unsupported = file;
}

static bool on_read(void *context, Slice *bytes, Error *error) {
    ReadWorker *worker = context;
    const Task *task = &worker->read_task->task;
    // While a pipe has no data, publish the samples read so far.
    for (int wait_ms = 0;
         !task_is_cancelled(task) && !object_stream_is_ready(&worker->stream, wait_ms);
         wait_ms = 50)
        flush_segment(worker->read_task, true);
    if (task_is_cancelled(task))
        return error_set(error, ERROR_FAILED, "the read was cancelled");
    return object_stream_read(&worker->stream, bytes, error);
}

// Fills `sample` from the keys of an exported record. Returns false if the record is invalid.
static bool index_record(ReadWorker *worker, RawSample *sample, Slice *producer) {
    arena_reset(&worker->arena);
    builder_reset(&worker->builder);
    StoredRecord record;
    Error error;
    if (!record_read(sample->element, &worker->builder, &record, &error)) {
        error_locate(&error, "record %u", worker->position);
        on_error(worker, &error);
        return false;
    }
    if (record.invalid_field) {
        error_set(&error, ERROR_CORRUPT, "record %u: field %s is not %s", worker->position,
                  record.invalid_field, record.expected_type);
        on_error(worker, &error);
    }
    sample->pcollection = record.pcollection;
    sample->sampled_at = record.sampled_at;
    sample->error = record.failed ? S("") : (Slice){};
    sample->failed_transform = record.exception.step;
    *producer = record.step_is_inferred ? (Slice){} : record.step;
    return true;
}

static bool on_sample(void *context, const RawSample *found) {
    ReadWorker *worker = context;
    ReadTask *read_task = worker->read_task;
    RawSample sample = *found;
    Slice producer = {};
    uint32_t position = worker->position++;
    bool is_record = sample.hints.form == STORED_RECORD;
    if ((is_record && !index_record(worker, &sample, &producer)) ||
        (read_task->history && !sample_history_add(&worker->history, &sample)))
        return true;
    if (sample.sampled_at == TIME_UNKNOWN && !is_record)
        sample.sampled_at = read_task->file_time;
    bool is_masked = mask_raw_sample(read_task->masker, &sample, 0, &worker->arena);
    segment_builder_add_sample(&read_task->builder, &sample, producer, position);
    if (is_masked)
        arena_reset(&worker->arena);
    if (segment_builder_is_full(&read_task->builder))
        flush_segment(read_task, true);
    return !task_is_cancelled(&read_task->task);
}

static void read_file(Task *task) {
    ReadTask *read_task = (ReadTask *)task;
    ReadWorker worker = {.read_task = read_task, .stream = {.data = &read_task->data}};
    worker.builder.arena = &worker.arena;
    if (read_task->history)
        worker.history = sample_history_load(read_task->history);
    ContainerFile file = {.name = make_slice(read_task->name),
                          .attempt = read_task->attempt,
                          .context = &worker,
                          .read = on_read,
                          .sample = on_sample,
                          .problem = on_error,
                          .note = on_note,
                          .unsupported = on_unsupported,
                          .wait_for_memory = wait_for_memory};
    read_task->verdict = (read_task->data.holds_bare_values ? read_bare_values : container_read)(
        read_task->layouts, &file);
    flush_segment(read_task, false);
    if (read_task->history)
        sample_history_save(&worker.history, read_task->builder.spill, read_task->history);
    segment_builder_free(&read_task->builder);
    object_stream_free(&worker.stream);
    object_data_free(&read_task->data);
    builder_free(&worker.builder);
    arena_free(&worker.arena);
}

void read_task_init(ReadTask *read_task) {
    *read_task =
        (ReadTask){.task.run = read_file, .data = NO_OBJECT_DATA, .verdict = FILE_HAS_NONE};
    pthread_mutex_init(&read_task->lock, nullptr);
    pthread_cond_init(&read_task->can_continue, nullptr);
}

ReadResult read_task_drain_results(ReadTask *read_task) {
    pthread_mutex_lock(&read_task->lock);
    ReadResult result = read_task->result;
    read_task->result = (ReadResult){};
    read_task->is_publishing = true;
    pthread_cond_signal(&read_task->can_continue);
    pthread_mutex_unlock(&read_task->lock);
    return result;
}

void read_task_free(ReadTask *read_task, ThreadPool *pool) {
    pthread_mutex_lock(&read_task->lock);
    atomic_store(&read_task->task.cancelled, true);
    pthread_cond_signal(&read_task->can_continue);
    pthread_mutex_unlock(&read_task->lock);
    pool_cancel(pool, &read_task->task);
    read_result_free(&read_task->result);
    object_data_free(&read_task->data);
    pthread_cond_destroy(&read_task->can_continue);
    pthread_mutex_destroy(&read_task->lock);
}
