#include "source/runtime.h"

static void wake_loop(void *loop) {
    loop_wake(loop);
}

Runtime *runtime_new(bool verbose) {
    Runtime *runtime = NEW(Runtime);
    runtime->loop = loop_new();
    runtime->cloud = cloud_new(runtime->loop, verbose);
    runtime->readers = pool_new(wake_loop, runtime->loop);
    runtime->queries = pool_new(wake_loop, runtime->loop);
    return runtime;
}

void runtime_free(Runtime *runtime) {
    pool_free(runtime->queries);
    pool_free(runtime->readers);
    cloud_free(runtime->cloud);
    loop_free(runtime->loop);
    VEC_FREE(runtime->hooks);
    free(runtime);
}

static int compute_timeout(const Runtime *runtime, int timeout_ms) {
    for (size_t i = 0; i < runtime->hooks.count; i++) {
        const PollHook *hook = runtime->hooks.items[i];
        if (!hook || hook->due == 0)
            continue;
        int wait_ms = (int)(MAX_OF(hook->due - get_monotonic_time(), 0) / MICROS_PER_MILLI) + 1;
        if (timeout_ms < 0 || wait_ms < timeout_ms)
            timeout_ms = wait_ms;
    }
    return timeout_ms;
}

static void run_hooks(Runtime *runtime) {
    for (size_t i = 0; i < runtime->hooks.count; i++)
        if (runtime->hooks.items[i])
            runtime->hooks.items[i]->poll(runtime->hooks.items[i]->context);
    size_t kept = 0;
    for (size_t i = 0; i < runtime->hooks.count; i++)
        if (runtime->hooks.items[i])
            runtime->hooks.items[kept++] = runtime->hooks.items[i];
    runtime->hooks.count = kept;
}

void runtime_wait(Runtime *runtime, LoopWatch *watches, size_t count, int timeout_ms) {
    loop_wait(runtime->loop, watches, count, compute_timeout(runtime, timeout_ms));
    pool_collect(runtime->readers);
    pool_collect(runtime->queries);
    run_hooks(runtime);
}

void runtime_add_hook(Runtime *runtime, PollHook *hook) {
    VEC_PUSH(runtime->hooks, hook);
    loop_wake(runtime->loop);
}

void runtime_remove_hook(Runtime *runtime, const PollHook *hook) {
    for (size_t i = 0; i < runtime->hooks.count; i++)
        if (runtime->hooks.items[i] == hook)
            runtime->hooks.items[i] = nullptr;
}
