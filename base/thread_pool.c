#include "base/thread_pool.h"

#include "base/limits.h"
#include "base/memory.h"

#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#define MAX_THREAD_COUNT 16
// Parsers recurse to LIMIT_NESTING, and musl's default stack is 128 KiB. The stacks of 32 workers
// count against `ulimit -v`.
#define STACK_BYTES (2 * MIB)

typedef struct {
    Task *first, *last;
} TaskQueue;

struct ThreadPool {
    pthread_mutex_t lock;
    pthread_cond_t has_work, task_finished;
    TaskQueue queued, finished;
    pthread_t threads[MAX_THREAD_COUNT];
    size_t thread_count, started, unfinished;
    bool closing, is_low_priority;
    void (*wake)(void *context);
    void *context;
};

static void enqueue_task(TaskQueue *queue, Task *task) {
    task->next = nullptr;
    *(queue->first ? &queue->last->next : &queue->first) = task;
    queue->last = task;
}

static void unlink_task(TaskQueue *queue, const Task *task) {
    Task *previous = nullptr;
    for (Task *at = queue->first; at && at != task; at = at->next)
        previous = at;
    *(previous ? &previous->next : &queue->first) = task->next;
    if (queue->last == task)
        queue->last = previous;
}

static void *run_worker(void *argument) {
    ThreadPool *pool = argument;
#ifdef __linux__
    // Only on Linux does this set the calling thread's priority rather than the process's.
    if (pool->is_low_priority)
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 10);
#endif
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        Task *task = pool->queued.first;
        if (!task) {
            pthread_cond_wait(&pool->has_work, &pool->lock);
            continue;
        }
        unlink_task(&pool->queued, task);
        task->state = TASK_RUNNING;
        pthread_mutex_unlock(&pool->lock);
        task->run(task);
        pthread_mutex_lock(&pool->lock);
        bool is_owner_notified = pool->finished.first != nullptr;
        task->state = TASK_FINISHED;
        pool->unfinished--;
        enqueue_task(&pool->finished, task);
        pthread_cond_signal(&pool->task_finished);
        if (!is_owner_notified) {
            pthread_mutex_unlock(&pool->lock);
            pool->wake(pool->context);
            pthread_mutex_lock(&pool->lock);
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return nullptr;
}

static void start_thread(ThreadPool *pool) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    // Block asynchronous signals in workers, so that the owner's loop receives them.
    sigset_t outside, before;
    sigfillset(&outside);
    sigdelset(&outside, SIGSEGV);
    sigdelset(&outside, SIGBUS);
    sigdelset(&outside, SIGFPE);
    pthread_sigmask(SIG_SETMASK, &outside, &before);
    if (pthread_create(&pool->threads[pool->started], &attributes, run_worker, pool) == 0)
        pool->started++;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    pthread_attr_destroy(&attributes);
    if (pool->started == 0)
        exit_out_of_memory();
}

ThreadPool *pool_new(void (*wake)(void *context), void *context) {
    ThreadPool *pool = NEW(ThreadPool);
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    pool->thread_count = cores < 2 ? 2 : MIN_OF((size_t)cores, MAX_THREAD_COUNT);
    pool->wake = wake;
    pool->context = context;
    pthread_mutex_init(&pool->lock, nullptr);
    pthread_cond_init(&pool->has_work, nullptr);
    pthread_cond_init(&pool->task_finished, nullptr);
    return pool;
}

void pool_free(ThreadPool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->started; i++)
        pthread_join(pool->threads[i], nullptr);
    pthread_cond_destroy(&pool->has_work);
    pthread_cond_destroy(&pool->task_finished);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

size_t pool_count_threads(const ThreadPool *pool) {
    return pool->thread_count;
}

bool pool_is_idle(ThreadPool *pool) {
    pthread_mutex_lock(&pool->lock);
    bool is_idle = pool->unfinished == 0 && !pool->finished.first;
    pthread_mutex_unlock(&pool->lock);
    return is_idle;
}

void pool_lower_priority(ThreadPool *pool) {
    assert(pool->started == 0);
    pool->is_low_priority = true;
}

void pool_submit(ThreadPool *pool, Task *task) {
    atomic_store(&task->cancelled, false);
    pthread_mutex_lock(&pool->lock);
    task->state = TASK_QUEUED;
    enqueue_task(&pool->queued, task);
    if (++pool->unfinished > pool->started && pool->started < pool->thread_count)
        start_thread(pool);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_signal(&pool->has_work);
}

void pool_cancel(ThreadPool *pool, Task *task) {
    atomic_store(&task->cancelled, true);
    pthread_mutex_lock(&pool->lock);
    while (task->state == TASK_RUNNING)
        pthread_cond_wait(&pool->task_finished, &pool->lock);
    if (task->state == TASK_QUEUED)
        pool->unfinished--;
    if (task->state != TASK_IDLE)
        unlink_task(task->state == TASK_QUEUED ? &pool->queued : &pool->finished, task);
    task->state = TASK_IDLE;
    pthread_mutex_unlock(&pool->lock);
}

bool pool_collect(ThreadPool *pool) {
    // One at a time, since `done` may cancel a task that has also finished. The bound keeps a
    // steady stream of tasks from starving the owner's other work.
    for (size_t collected = 0; collected < 256; collected++) {
        pthread_mutex_lock(&pool->lock);
        Task *task = pool->finished.first;
        if (task) {
            unlink_task(&pool->finished, task);
            task->state = TASK_IDLE;
        }
        pthread_mutex_unlock(&pool->lock);
        if (!task)
            return collected > 0;
        task->done(task);
    }
    pool->wake(pool->context);
    return true;
}
