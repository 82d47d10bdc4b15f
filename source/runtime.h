// The event loop, the thread pools and the cloud client. Code that uses them runs on the loop's
// thread and calls back on it, unless a comment says otherwise.
#pragma once

#include "base/event_loop.h"
#include "base/thread_pool.h"
#include "base/timestamp.h"
#include "gcs/cloud.h"

// A callback that runs after each wait of the event loop.
typedef struct {
    void (*poll)(void *context);
    void *context;
    Micros due; // monotonic time at which to run even without an event; 0 for never
} PollHook;

typedef struct {
    EventLoop *loop;
    Cloud *cloud;
    // Two pools, so that a query never waits behind files that are loading.
    ThreadPool *readers, *queries;
    VEC(PollHook *) hooks;
    const struct SourceFactory *source_factory; // may be nullptr
} Runtime;

Runtime *runtime_new(bool verbose);
// Everything that uses the runtime must already be freed.
void runtime_free(Runtime *runtime);

// Waits for a transfer, a finished task, a watched descriptor or `timeout_ms` (-1 for no timeout),
// then runs the callbacks.
void runtime_wait(Runtime *runtime, LoopWatch *watches, size_t count, int timeout_ms);

// A new hook runs on the next iteration. Hooks may be added and removed from within a hook.
void runtime_add_hook(Runtime *runtime, PollHook *hook);
void runtime_remove_hook(Runtime *runtime, const PollHook *hook);
