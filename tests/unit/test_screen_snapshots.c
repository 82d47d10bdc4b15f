// Every view's whole screen against its file in tests/snapshots/screens/. These pin layout only.
// `make snapshots` rewrites the files for review.
#include "tests/support/screen.h"

#include <stdio.h>

typedef struct {
    const char *name;
    const char *source; // nullptr for the list of jobs
    const char *keys;
} ScreenCase;

static const ScreenCase cases[] = {
    {"jobs", nullptr, "j"},
    {"triage", nullptr, "w"},
    {"exceptions-python", "demo:orders-failed", "1"},
    {"exceptions-java", "demo:parcels", "1"},
    {"exceptions-go", "demo:meters", "1"},
    {"exceptions-none", "demo:orders-good", "1"},
    {"steps", "demo:parcels", "2"},
    {"samples", "demo:orders-failed", "3"},
    {"element", "demo:buoys", "3 Enter"},
    {"profile", "demo:orders-failed", "1 p"},
    {"compare", "demo:orders-failed", "1 c"},
    {"messages", "demo:meters", "4"},
    {"job", "demo:parcels", "5"},
    {"health", "demo:vessels", ""},
    {"help", "demo:orders-good", "?"},
};

static const struct {
    int columns, rows;
} sizes[] = {{80, 24}, {200, 50}};

static void check_snapshot(const char *path, Buffer *screen_text) {
    if (getenv("UPDATE_SNAPSHOTS")) {
        FILE *file = fopen(path, "w");
        if (!file) {
            fail_msg("cannot write %s", path);
            return;
        }
        assert_true(fputs(buffer_get_text(screen_text), file) >= 0);
        assert_int_equal(fclose(file), 0);
    }
    Arena arena = {};
    assert_slice_equal(buffer_view(screen_text), read_test_file(&arena, path).data);
    arena_free(&arena);
}

static void check_screen(void **state) {
    const ScreenCase *test = *state;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        TestScreen *screen = screen_open(test->source, sizes[i].columns, sizes[i].rows);
        screen_press(screen, test->keys);
        char *path = must_format("tests/snapshots/screens/%s.%d.txt", test->name, sizes[i].columns);
        check_snapshot(path, &screen->text);
        free(path);
        screen_close(screen);
    }
}

int main() {
    Micros now;
    assert_true(parse_time(S("2026-03-20T12:00:00Z"), &now));
    time_freeze(now);
    struct CMUnitTest tests[COUNT_OF(cases)];
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        tests[i] =
            (struct CMUnitTest){cases[i].name, check_screen, .initial_state = (void *)&cases[i]};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
