// Elements that the UI decodes on a worker: placeholders, cancellation and redaction.
#include "tests/support/screen.h"

#include <unistd.h>

constexpr int ELEMENT_COUNT = 4;

typedef struct {
    char path[32];
    TestScreen *screen;
} LargeElementFixture;

// Each element quotes its `email` at its start, and names it only at its end.
static int write_elements(void **state) {
    LargeElementFixture *fixture = *state = NEW(LargeElementFixture);
    strcpy(fixture->path, "/tmp/dfpeek-large-XXXXXX");
    int descriptor = mkstemp(fixture->path);
    FILE *file = descriptor < 0 ? nullptr : fdopen(descriptor, "w");
    if (!file)
        return -1;
    for (int index = 0; index < ELEMENT_COUNT; index++) {
        fprintf(file, "({'ship': 'S-%d', 'note': 'ask maria%d', 'weights': [", index, index);
        for (int weight = 0; weight < 5000; weight++)
            fprintf(file, "%d, ", 100 + weight);
        fprintf(file,
                "7], 'email': 'maria%d'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, "
                "last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))\n",
                index);
    }
    return fclose(file);
}

static int remove_elements(void **state) {
    LargeElementFixture *fixture = *state;
    if (fixture->screen)
        screen_close(fixture->screen);
    int result = unlink(fixture->path);
    free(fixture);
    return result;
}

static TestScreen *open_table(LargeElementFixture *fixture, const char *redacted_names) {
    fixture->screen = screen_open_with(
        (TuiOptions){.run = {.source.text = fixture->path, .redact = redacted_names}}, 140, 40);
    screen_press(fixture->screen, "3 g");
    return fixture->screen;
}

TEST(the_table_and_its_preview_show_large_elements) {
    TestScreen *screen = open_table(*state, nullptr);
    assert_row(screen, "ship", "note", "weights", "email");
    assert_row(screen, "S-3", "ask maria3", "[100, 101, ", "maria3");
    assert_row(screen, "ship", "\"S-0\"");
    assert_no_row(screen, "ecoding");
}

TEST(a_placeholder_replaces_the_previous_element_until_the_last_requested_one_is_decoded) {
    TestScreen *screen = open_table(*state, nullptr);
    screen_press(screen, "Enter j");
    assert_row(screen, "ship", "\"S-0\"");
    for (int index = 1; index < ELEMENT_COUNT; index++) {
        app_handle_key(screen->app, S("]"));
        screen_draw(screen);
        assert_row(screen, "Decoding");
        assert_no_row(screen, "S-");
        runtime_wait(screen->runtime, nullptr, 0, 0);
    }
    screen_wait_idle(screen);
    screen_press(screen, "y");
    assert_row(screen, "ship", "\"S-3\"");
    assert_row(screen, "clipboard: ask maria3");
}

TEST(a_search_typed_behind_the_placeholder_applies_to_the_element) {
    TestScreen *screen = open_table(*state, nullptr);
    app_handle_key(screen->app, S("Enter"));
    screen_type(screen, "/4321");
    assert_row(screen, "4221", "4321");
    assert_no_row(screen, "No match");
}

TEST(a_value_is_redacted_although_its_field_is_at_the_end_of_the_element) {
    TestScreen *screen = open_table(*state, "email");
    assert_row(screen, "S-3", "ask <redacted>");
    static const char *const keys[] = {"j", "Enter", "v", "v"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        app_handle_key(screen->app, make_slice(keys[i]));
        screen_draw(screen);
        assert_no_row(screen, "maria");
        screen_wait_idle(screen);
        assert_no_row(screen, "maria");
    }
}

TEST(a_cell_of_a_large_element_is_copied_and_filtered_by_once_it_is_decoded) {
    TestScreen *screen = open_table(*state, nullptr);
    screen_press(screen, "j");
    app_handle_key(screen->app, S("y"));
    screen_draw(screen);
    assert_no_row(screen, "clipboard");
    screen_wait_idle(screen);
    assert_row(screen, "clipboard: S-1");
    app_handle_key(screen->app, S("y"));
    screen_press(screen, "j");
    assert_no_row(screen, "clipboard");
    screen_press(screen, "=");
    assert_row(screen, "1 of 4 samples", "S-2");
}

TEST(the_job_closes_while_workers_decode) {
    TestScreen *screen = open_table(*state, nullptr);
    static const char *const keys[] = {"j", "Enter", "]", "q", "/", "S", "-"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        runtime_wait(screen->runtime, nullptr, 0, 0);
        app_handle_key(screen->app, make_slice(keys[i]));
        screen_draw(screen);
    }
    assert_true(background_is_busy(screen->app->session->background));
}

#define WITH_ELEMENTS(test) cmocka_unit_test_setup_teardown(test, write_elements, remove_elements)

int main() {
    const struct CMUnitTest tests[] = {
        WITH_ELEMENTS(the_table_and_its_preview_show_large_elements),
        WITH_ELEMENTS(
            a_placeholder_replaces_the_previous_element_until_the_last_requested_one_is_decoded),
        WITH_ELEMENTS(a_search_typed_behind_the_placeholder_applies_to_the_element),
        WITH_ELEMENTS(a_value_is_redacted_although_its_field_is_at_the_end_of_the_element),
        WITH_ELEMENTS(a_cell_of_a_large_element_is_copied_and_filtered_by_once_it_is_decoded),
        WITH_ELEMENTS(the_job_closes_while_workers_decode),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
