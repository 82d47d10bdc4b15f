#include "base/event_loop.h"

#include <curl/curl.h>
#include <limits.h>

// Bounds one iteration's transfer callbacks, so that keyboard input stays responsive.
#define MAX_CALLBACK_TIME (4 * MICROS_PER_MILLI)

struct EventLoop {
    CURLM *multi;
    bool has_backlog;          // of finished transfers
    LoopEvent timers, watches; // the heads of two rings; timers are in order of due time
    VEC(struct curl_waitfd) descriptors;
};

static void insert_event(LoopEvent *previous, LoopEvent *event) {
    event->previous = previous;
    event->next = previous->next;
    previous->next->previous = event;
    previous->next = event;
}

EventLoop *loop_new() {
    EventLoop *loop = NEW(EventLoop);
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK || !(loop->multi = curl_multi_init()))
        exit_out_of_memory();
    loop->timers.next = loop->timers.previous = &loop->timers;
    loop->watches.next = loop->watches.previous = &loop->watches;
    return loop;
}

void loop_free(EventLoop *loop) {
    if (!loop)
        return;
    curl_multi_cleanup(loop->multi);
    curl_global_cleanup();
    VEC_FREE(loop->descriptors);
    free(loop);
}

void loop_wake(EventLoop *loop) {
    curl_multi_wakeup(loop->multi);
}

void *loop_get_multi(EventLoop *loop) {
    return loop->multi;
}

void loop_stop(LoopEvent *event) {
    if (!loop_is_pending(event))
        return;
    event->previous->next = event->next;
    event->next->previous = event->previous;
    event->next = event->previous = nullptr;
}

void loop_set_timer(EventLoop *loop, LoopEvent *event, Micros delay, LoopCallback *callback,
                    void *context) {
    loop_stop(event);
    *event =
        (LoopEvent){.callback = callback, .context = context, .due = get_monotonic_time() + delay};
    LoopEvent *previous = loop->timers.previous;
    while (previous != &loop->timers && previous->due > event->due)
        previous = previous->previous;
    insert_event(previous, event);
}

void loop_watch_input(EventLoop *loop, LoopEvent *event, int descriptor, LoopCallback *callback,
                      void *context) {
    loop_stop(event);
    *event = (LoopEvent){.callback = callback, .context = context, .descriptor = descriptor};
    insert_event(loop->watches.previous, event);
}

void loop_watch_output(EventLoop *loop, LoopEvent *event, int descriptor, LoopCallback *callback,
                       void *context) {
    loop_watch_input(loop, event, descriptor, callback, context);
    event->awaits_output = true;
}

void loop_start_transfer(EventLoop *loop, LoopTransfer *transfer) {
    curl_easy_setopt(transfer->easy, CURLOPT_PRIVATE, transfer);
    if (curl_multi_add_handle(loop->multi, transfer->easy) != CURLM_OK)
        exit_out_of_memory();
}

void loop_stop_transfer(EventLoop *loop, LoopTransfer *transfer) {
    curl_multi_remove_handle(loop->multi, transfer->easy);
}

static int compute_timeout(const EventLoop *loop, int timeout_ms) {
    if (loop->has_backlog)
        return 0;
    Micros max_ms = timeout_ms < 0 ? INT_MAX : timeout_ms;
    if (loop->timers.next == &loop->timers)
        return (int)max_ms;
    Micros left = MAX_OF(loop->timers.next->due - get_monotonic_time(), 0);
    return (int)MIN_OF((left + MICROS_PER_MILLI - 1) / MICROS_PER_MILLI, max_ms);
}

static void poll_descriptors(EventLoop *loop, LoopWatch *watches, size_t count, int timeout_ms) {
    loop->descriptors.count = 0;
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(loop->descriptors,
                 (struct curl_waitfd){watches[i].descriptor, CURL_WAIT_POLLIN, 0});
    for (LoopEvent *event = loop->watches.next; event != &loop->watches; event = event->next)
        VEC_PUSH(loop->descriptors,
                 (struct curl_waitfd){event->descriptor,
                                      event->awaits_output ? CURL_WAIT_POLLOUT : CURL_WAIT_POLLIN,
                                      0});

    // libcurl reports a hang-up or an error as input.
    curl_multi_poll(loop->multi, loop->descriptors.items, (unsigned)loop->descriptors.count,
                    timeout_ms, nullptr);

    for (size_t i = 0; i < count; i++)
        watches[i].readable = loop->descriptors.items[i].revents != 0;
    LoopEvent *event = loop->watches.next;
    for (size_t i = count; i < loop->descriptors.count; i++) {
        LoopEvent *next = event->next;
        if (loop->descriptors.items[i].revents)
            loop_set_timer(loop, event, -1, event->callback, event->context);
        event = next;
    }
}

static void finish_transfers(EventLoop *loop) {
    int count = 0;
    curl_multi_perform(loop->multi, &count);
    Micros end = get_monotonic_time() + MAX_CALLBACK_TIME;
    loop->has_backlog = false;
    for (CURLMsg *message;
         !loop->has_backlog && (message = curl_multi_info_read(loop->multi, &count));) {
        char *private = nullptr;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &private);
        LoopTransfer *transfer = (LoopTransfer *)(void *)private;
        CURLcode code = message->data.result;
        loop_stop_transfer(loop, transfer);
        transfer->done(transfer->context, (int)code);
        loop->has_backlog = get_monotonic_time() > end;
    }
}

// A timer that a callback sets fires in the next iteration, so that input is read in between.
static void fire_timers(EventLoop *loop) {
    Micros now = get_monotonic_time();
    while (loop->timers.next != &loop->timers && loop->timers.next->due < now) {
        LoopEvent *event = loop->timers.next;
        loop_stop(event);
        event->callback(event->context);
    }
}

void loop_wait(EventLoop *loop, LoopWatch *watches, size_t count, int timeout_ms) {
    poll_descriptors(loop, watches, count, compute_timeout(loop, timeout_ms));
    finish_transfers(loop);
    fire_timers(loop);
}
