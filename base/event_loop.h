// The program's only event loop: waits on transfers, timers and descriptors.
#pragma once

#include "base/timestamp.h"

typedef struct EventLoop EventLoop;

typedef struct {
    int descriptor;
    bool readable; // set by loop_wait; a hung-up descriptor counts as readable
} LoopWatch;

EventLoop *loop_new();
// Free every user of the loop first.
void loop_free(EventLoop *loop);

// Waits for an event, a signal or `timeout_ms` (-1 for none), then runs the due callbacks. May
// return early. Not reentrant.
void loop_wait(EventLoop *loop, LoopWatch *watches, size_t count, int timeout_ms);
// Makes the current or the next loop_wait return. Thread-safe.
void loop_wake(EventLoop *loop);

// A timer or a descriptor watch. It is embedded in its owner, is all zero when idle, and may be
// stopped in any state, even from a callback. Callbacks run only within loop_wait.
typedef struct LoopEvent LoopEvent;
typedef void LoopCallback(void *context);

struct LoopEvent {
    LoopCallback *callback;
    void *context;
    Micros due;
    int descriptor;
    bool awaits_output;
    LoopEvent *previous, *next;
};

// These call back once, and replace what the event was waiting for.
void loop_set_timer(EventLoop *loop, LoopEvent *event, Micros delay, LoopCallback *callback,
                    void *context);
void loop_watch_input(EventLoop *loop, LoopEvent *event, int descriptor, LoopCallback *callback,
                      void *context);
void loop_watch_output(EventLoop *loop, LoopEvent *event, int descriptor, LoopCallback *callback,
                       void *context);
void loop_stop(LoopEvent *event);

static inline bool loop_is_pending(const LoopEvent *event) {
    return event->next != nullptr;
}

// A libcurl transfer. It has left the loop by the time `done` is given its CURLcode.
typedef struct {
    void *easy;
    void (*done)(void *context, int code);
    void *context;
} LoopTransfer;

void loop_start_transfer(EventLoop *loop, LoopTransfer *transfer);
void loop_stop_transfer(EventLoop *loop, LoopTransfer *transfer);
// The CURLM, for its options.
void *loop_get_multi(EventLoop *loop);
