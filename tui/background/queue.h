// Keeps work on large elements and long logs off the UI thread. A decoder cannot be interrupted, so
// cancelling a task never waits for it: the queue owns the task until its worker is done.
#pragma once

#include "query/rows.h"

typedef struct BackgroundQueue BackgroundQueue;
typedef struct BackgroundTask BackgroundTask;

// The first member of a heap-allocated struct that holds the task's input and result.
struct BackgroundTask {
    Task task;
    void (*run)(BackgroundTask *task);   // on any thread; may be nullptr
    void (*apply)(BackgroundTask *task); // afterwards on the UI thread, unless cancelled
    void (*free)(BackgroundTask *task);  // frees the members, on any thread
    // If set, `run` and `free` are called on a worker; otherwise at once. `apply` may set it.
    bool is_large;
    bool is_urgent;       // starts before the tasks that are not
    bool reads_diagnosis; // the diagnosis is not replaced until `run` has returned

    BackgroundQueue *queue;
    enum { BACKGROUND_WAITING, BACKGROUND_RUNNING, BACKGROUND_FREEING, BACKGROUND_DONE } stage;
};

BackgroundQueue *background_new(LoadedJob *run);
// Waits for the running tasks. Call before the job's graph or the diagnosis is freed.
void background_free(BackgroundQueue *queue);
LoadedJob *background_get_job(const BackgroundQueue *queue);

// Whether decoding `sample` may take longer than a key press can wait.
bool is_large_sample(const Sample *sample);

// Takes ownership of `task`, which is invalid once it has been applied or cancelled.
void background_submit(BackgroundQueue *queue, BackgroundTask *task);
// Accepts nullptr.
void background_cancel(BackgroundTask *task);
// As background_cancel, but on return no worker uses the task and its members are freed.
void background_cancel_and_wait(BackgroundTask *task);
// Frees `rows` and `query` once no worker uses them. Either may be nullptr.
void background_free_rows(BackgroundQueue *queue, RowList *rows, Query *query);

// Returns true while any task or row list is left.
bool background_is_busy(const BackgroundQueue *queue);
bool background_reads_diagnosis(const BackgroundQueue *queue);
