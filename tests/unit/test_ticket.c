// Saving and copying the diagnosis from the UI, and the related status messages.
#include "analysis/doctor/doctor.h"
#include "tests/support/screen.h"

#include <unistd.h>

static void enter_file_name(TestScreen *screen, const char *name) {
    screen_press(screen, "End Ctrl-U");
    screen_type(screen, name);
    screen_press(screen, "Enter");
}

static void x_saves_markdown_with_the_project_and_a_link(void **) {
    static const char *const sources[] = {"demo:orders-failed", "demo:meters", "demo:orders-good"};
    const char *directory = getenv("TMPDIR");
    Arena arena = {};
    const char *path =
        arena_format(&arena, "%s/dfpeek-%ld.md", directory ? directory : "/tmp", (long)getpid())
            .data;
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        TestScreen *screen = screen_open(sources[i], 80, 24);
        screen_press(screen, "1 x");
        enter_file_name(screen, path);
        assert_row(screen, "Saved the diagnosis");
        Slice text = read_test_file(&arena, path);
        assert_int_equal(unlink(path), 0);
        assert_true(slice_starts_with(text, S("# ")));
        assert_true(slice_contains(text, S("Verdict: ")));
        assert_true(slice_contains(text, S("<https://console.cloud.google.com/dataflow/jobs/")));
        assert_true(slice_contains(text, S("?project=demo-project>")));
        screen_close(screen);
    }
    arena_free(&arena);
}

static void y_copies_the_diagnosis_except_in_the_input_pane(void **) {
    TestScreen *screen = screen_open("demo:orders-failed", 80, 24);
    screen_press(screen, "Y");
    assert_row(screen, "clipboard: the diagnosis as Markdown");
    screen_press(screen, "Tab Tab Y");
    assert_row(screen, "clipboard");
    assert_no_row(screen, "the diagnosis");
    screen_close(screen);
}

static void a_rejected_name_gives_an_error(void **) {
    TestScreen *screen = screen_open("demo:orders-failed", 80, 24);
    screen_press(screen, "x");
    enter_file_name(screen, "inputs.xlsx");
    assert_row(screen, "Cannot export to that name: its extension");
    screen_close(screen);
}

static void upstream_samples_of_a_python_failure_are_called_unrelated(void **) {
    TestScreen *screen = screen_open("demo:orders-failed", 80, 24);
    screen_press(screen, "<");
    assert_row(screen, "unrelated to the failing input");
    screen_close(screen);
}

static void a_refresh_does_not_show_an_empty_view_as_loading(void **) {
    TestScreen *screen = screen_open("tests/fixtures/large-graph", 80, 24);
    LoadedJob *run = screen->app->session->run;
    loaded_job_refresh(run);
    assert_false(loaded_job_is_idle(run));
    DoctorFindings findings = {};
    doctor_explain_missing(run, MISSING_SAMPLES, nullptr, &findings);
    for (size_t i = 0; i < findings.list.count; i++)
        assert_string_not_equal(findings.list.items[i].check, "loading");
    findings_free(&findings);
    screen_close(screen);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(x_saves_markdown_with_the_project_and_a_link),
        cmocka_unit_test(y_copies_the_diagnosis_except_in_the_input_pane),
        cmocka_unit_test(a_rejected_name_gives_an_error),
        cmocka_unit_test(upstream_samples_of_a_python_failure_are_called_unrelated),
        cmocka_unit_test(a_refresh_does_not_show_an_empty_view_as_loading),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
