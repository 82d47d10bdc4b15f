// A worker task that reads one file into segments, which the event loop drains.
#pragma once

#include "source/source.h"
#include "store/load/segment_builder.h"

#include <pthread.h>

typedef struct {
    VEC(PendingSegment) segments;
    VEC(Error) errors;
    VEC(char *) notes;
    size_t bytes;
} ReadResult;

void read_result_free(ReadResult *result);

typedef struct {
    Task task;
    // Set before the task is submitted:
    EventLoop *loop;
    LayoutCache *layouts;
    const struct Masker *masker;
    const char *name;
    ReadAttempt attempt;
    ObjectData data;
    Micros file_time; // default for samples without a timestamp
    SpillableBuffer
        *history; // see dedup.h; may be nullptr; owned by the worker until the task is done
    SegmentBuilder builder;
    // Valid once the task is done:
    FileStatus verdict;
    UnsupportedFile unsupported;

    pthread_mutex_t lock; // guards the members below
    pthread_cond_t can_continue;
    ReadResult result;
    bool is_publishing;
} ReadTask;

void read_task_init(ReadTask *read_task);
// Moves the results out. The worker blocks while too many are pending, which bounds memory.
ReadResult read_task_drain_results(ReadTask *read_task);
// Cancels the task and waits for its worker.
void read_task_free(ReadTask *read_task, ThreadPool *pool);
