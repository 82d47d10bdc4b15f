// Worker threads. Everything here is called from the one thread that owns the pool.
#pragma once

#include <stdatomic.h>
#include <stddef.h>

typedef struct ThreadPool ThreadPool;
typedef struct Task Task;

// Embed it as the first member of a struct that holds the task's input and result.
struct Task {
    void (*run)(Task *task);  // on a worker; long work polls task_is_cancelled
    void (*done)(Task *task); // afterwards, from pool_collect; may free or submit the task
    atomic_bool cancelled;
    enum { TASK_IDLE, TASK_QUEUED, TASK_RUNNING, TASK_FINISHED } state;
    Task *next;
};

static inline bool task_is_cancelled(const Task *task) {
    return atomic_load_explicit(&task->cancelled, memory_order_relaxed);
}

// One thread a core, each started when first needed. `wake` is called from a worker when
// pool_collect has something to do.
ThreadPool *pool_new(void (*wake)(void *context), void *context);
// Every task must have been collected or cancelled.
void pool_free(ThreadPool *pool);
size_t pool_count_threads(const ThreadPool *pool);
// Every task has been run and collected.
bool pool_is_idle(ThreadPool *pool);
// Lowers worker priority so that keyboard input stays responsive. Call before pool_submit.
void pool_lower_priority(ThreadPool *pool);

// Tasks start in the order in which they were submitted.
void pool_submit(ThreadPool *pool, Task *task);
// On return the task is not running and `done` will not be called. No effect on an idle task.
void pool_cancel(ThreadPool *pool, Task *task);
// Calls `done` for the finished tasks. Returns whether there were any.
bool pool_collect(ThreadPool *pool);
