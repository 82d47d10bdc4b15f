#include "tui/background/queue.h"

// About 1 ms of decoding and layout for the densest elements, such as a list of digits.
constexpr size_t MAX_INLINE_SAMPLE_BYTES = 16 * KIB;
// Bounds memory while a key repeats. Only an urgent task may be the second.
constexpr size_t MAX_RUNNING_TASK_COUNT = 2;

typedef struct {
    RowList *rows;
    Query *query;
} CancelledRows;

struct BackgroundQueue {
    LoadedJob *run;
    ThreadPool *pool;
    PollHook hook;
    VEC(BackgroundTask *) tasks; // in order of submission
    size_t running_count;
    VEC(CancelledRows) cancelled_rows;
};

bool is_large_sample(const Sample *sample) {
    return sample_get_read_size(sample) > MAX_INLINE_SAMPLE_BYTES;
}

static void free_members(BackgroundTask *task) {
    if (task->free)
        task->free(task);
    task->free = nullptr;
}

static void run_stage(Task *pool_task) {
    BackgroundTask *task = (BackgroundTask *)pool_task;
    if (task->stage == BACKGROUND_FREEING)
        free_members(task);
    else if (!task_is_cancelled(pool_task))
        task->run(task);
}

static void free_task(BackgroundTask *task) {
    free_members(task);
    free(task);
}

// Unmapping a decoded element takes milliseconds too.
static void start_freeing(BackgroundTask *task) {
    task->stage = BACKGROUND_FREEING;
    pool_submit(task->queue->pool, &task->task);
}

static void on_stage_done(Task *pool_task) {
    BackgroundTask *task = (BackgroundTask *)pool_task;
    if (task->stage == BACKGROUND_FREEING) {
        task->stage = BACKGROUND_DONE;
        return;
    }
    task->queue->running_count--;
    if (!task_is_cancelled(pool_task))
        task->apply(task);
    start_freeing(task);
}

static void start_waiting_tasks(BackgroundQueue *queue, bool is_urgent) {
    size_t max_count = is_urgent ? MAX_RUNNING_TASK_COUNT : MAX_RUNNING_TASK_COUNT - 1;
    for (size_t i = 0; i < queue->tasks.count && queue->running_count < max_count; i++) {
        BackgroundTask *task = queue->tasks.items[i];
        if (task->stage != BACKGROUND_WAITING || task->is_urgent != is_urgent)
            continue;
        task->stage = BACKGROUND_RUNNING;
        queue->running_count++;
        pool_submit(queue->pool, &task->task);
    }
}

static void free_rows(CancelledRows cancelled) {
    rows_free(cancelled.rows);
    query_free(cancelled.query);
}

// Runs after the repaint, so that no worker competes with it for a core.
static void poll_queue(void *context) {
    BackgroundQueue *queue = context;
    size_t kept_count = 0;
    for (size_t i = 0; i < queue->tasks.count; i++)
        if (queue->tasks.items[i]->stage == BACKGROUND_DONE)
            free_task(queue->tasks.items[i]);
        else
            queue->tasks.items[kept_count++] = queue->tasks.items[i];
    queue->tasks.count = kept_count;
    start_waiting_tasks(queue, true);
    start_waiting_tasks(queue, false);
    for (size_t i = queue->cancelled_rows.count; i-- > 0;) {
        if (!rows_cancel(queue->cancelled_rows.items[i].rows))
            continue;
        free_rows(queue->cancelled_rows.items[i]);
        queue->cancelled_rows.items[i] = VEC_LAST(queue->cancelled_rows);
        queue->cancelled_rows.count--;
    }
}

BackgroundQueue *background_new(LoadedJob *run) {
    BackgroundQueue *queue = NEW(BackgroundQueue);
    *queue = (BackgroundQueue){.run = run,
                               .pool = loaded_job_get_runtime(run)->queries,
                               .hook = {.poll = poll_queue, .context = queue}};
    runtime_add_hook(loaded_job_get_runtime(run), &queue->hook);
    return queue;
}

void background_free(BackgroundQueue *queue) {
    runtime_remove_hook(loaded_job_get_runtime(queue->run), &queue->hook);
    for (size_t i = 0; i < queue->tasks.count; i++) {
        pool_cancel(queue->pool, &queue->tasks.items[i]->task);
        free_task(queue->tasks.items[i]);
    }
    for (size_t i = 0; i < queue->cancelled_rows.count; i++)
        free_rows(queue->cancelled_rows.items[i]);
    VEC_FREE(queue->tasks);
    VEC_FREE(queue->cancelled_rows);
    free(queue);
}

LoadedJob *background_get_job(const BackgroundQueue *queue) {
    return queue->run;
}

void background_submit(BackgroundQueue *queue, BackgroundTask *task) {
    bool runs_later = task->is_large && task->run;
    if (task->run && !runs_later) {
        task->run(task);
        task->apply(task);
    }
    if (!task->is_large) {
        free_task(task);
        return;
    }
    task->queue = queue;
    task->task.run = run_stage;
    task->task.done = on_stage_done;
    VEC_PUSH(queue->tasks, task);
    if (runs_later)
        loop_wake(loaded_job_get_runtime(queue->run)->loop);
    else
        start_freeing(task);
}

void background_cancel(BackgroundTask *task) {
    if (task && task->stage == BACKGROUND_WAITING)
        task->stage = BACKGROUND_DONE;
    else if (task)
        atomic_store(&task->task.cancelled, true);
}

void background_cancel_and_wait(BackgroundTask *task) {
    if (!task)
        return;
    pool_cancel(task->queue->pool, &task->task);
    task->queue->running_count -= task->stage == BACKGROUND_RUNNING;
    task->stage = BACKGROUND_DONE;
    free_members(task);
}

void background_free_rows(BackgroundQueue *queue, RowList *rows, Query *query) {
    CancelledRows cancelled = {rows, query};
    if (!rows || rows_cancel(rows))
        free_rows(cancelled);
    else
        VEC_PUSH(queue->cancelled_rows, cancelled);
}

bool background_is_busy(const BackgroundQueue *queue) {
    return queue->tasks.count || queue->cancelled_rows.count;
}

bool background_reads_diagnosis(const BackgroundQueue *queue) {
    for (size_t i = 0; i < queue->tasks.count; i++)
        if (queue->tasks.items[i]->reads_diagnosis &&
            queue->tasks.items[i]->stage <= BACKGROUND_RUNNING)
            return true;
    return false;
}
