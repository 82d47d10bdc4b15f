#include "base/event_loop.h"
#include "tests/support/unit.h"

#include <pthread.h>
#include <unistd.h>

typedef struct {
    LoopEvent event;
    char letter;
    Buffer *fired;
    LoopEvent *stops;
} TestTimer;

static void on_timer(void *context) {
    TestTimer *alarm = context;
    buffer_push(alarm->fired, alarm->letter);
    if (alarm->stops)
        loop_stop(alarm->stops);
}

TEST(timers_fire_in_order_unless_stopped) {
    EventLoop *loop = loop_new();
    Buffer fired = {};
    TestTimer late = {.letter = 'c', &fired}, stopped = {.letter = 'x', &fired};
    TestTimer first = {.letter = 'a', &fired, &stopped.event}, second = {.letter = 'b', &fired};
    loop_set_timer(loop, &late.event, 2 * MICROS_PER_MILLI, on_timer, &late);
    loop_set_timer(loop, &stopped.event, -MICROS_PER_MINUTE, on_timer, &stopped);
    loop_set_timer(loop, &second.event, -MICROS_PER_HOUR, on_timer, &second);
    loop_set_timer(loop, &first.event, -MICROS_PER_DAY, on_timer, &first);
    assert_int_equal(fired.size, 0);
    while (loop_is_pending(&late.event))
        loop_wait(loop, nullptr, 0, -1);
    assert_slice_equal(buffer_view(&fired), "abc");
    buffer_free(&fired);
    loop_free(loop);
}

TEST(a_hung_up_descriptor_is_readable) {
    EventLoop *loop = loop_new();
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    LoopWatch watch = {ends[0], true};
    loop_wait(loop, &watch, 1, 0);
    assert_false(watch.readable);
    close(ends[1]);
    loop_wait(loop, &watch, 1, -1);
    assert_true(watch.readable);
    close(ends[0]);
    loop_free(loop);
}

static void *wake_loop(void *loop) {
    loop_wake(loop);
    return loop;
}

TEST(another_thread_ends_a_wait) {
    EventLoop *loop = loop_new();
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, nullptr, wake_loop, loop), 0);
    loop_wait(loop, nullptr, 0, -1);
    assert_int_equal(pthread_join(thread, nullptr), 0);
    loop_free(loop);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(timers_fire_in_order_unless_stopped),
        cmocka_unit_test(a_hung_up_descriptor_is_readable),
        cmocka_unit_test(another_thread_ends_a_wait),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
