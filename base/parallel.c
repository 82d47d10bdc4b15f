#include "base/parallel.h"

#include "base/memory.h"
#include "base/thread_pool.h"

#include <assert.h>

typedef struct {
    size_t count, batch_size;
    ParallelBody *body;
    void *context;
    atomic_size_t next_index;
} ParallelLoop;

typedef struct {
    Task task;
    ParallelLoop *loop;
} ParallelTask;

static void run_batches(ParallelLoop *loop) {
    for (size_t start;
         (start = atomic_fetch_add(&loop->next_index, loop->batch_size)) < loop->count;)
        loop->body(loop->context, start, MIN_OF(start + loop->batch_size, loop->count));
}

static void run_task(Task *task) {
    run_batches(((ParallelTask *)task)->loop);
}

static void ignore_wake(void *) {
}

void parallel_for(size_t count, size_t batch_size, ParallelBody *body, void *context) {
    assert(batch_size > 0);
    if (count == 0)
        return;
    ParallelLoop loop = {count, batch_size, body, context, 0};
    ThreadPool *pool = pool_new(ignore_wake, nullptr);
    size_t task_count = MIN_OF(pool_count_threads(pool) - 1, (count - 1) / batch_size);
    AUTO_FREE ParallelTask *tasks = must_zalloc(task_count, sizeof *tasks);
    for (size_t i = 0; i < task_count; i++) {
        tasks[i] = (ParallelTask){.task.run = run_task, .loop = &loop};
        pool_submit(pool, &tasks[i].task);
    }
    run_batches(&loop);
    // Every range has been started, so this only waits for those that are running.
    for (size_t i = 0; i < task_count; i++)
        pool_cancel(pool, &tasks[i].task);
    pool_free(pool);
}
