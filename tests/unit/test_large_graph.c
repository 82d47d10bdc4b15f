// Whole screens of a graph of 146 transforms, which Beam's DataflowRunner built for a job with
// default settings.
#include "job/graph/names.h"
#include "report/graph_layout.h"
#include "tests/support/screen.h"

static const char SOURCE[] = "tests/fixtures/large-graph";
static const int widths[] = {80, 130, 200};
// From tests/record/python/record_large_graph.py and Beam's connectors.
static const char NESTED_LABEL[] = "FlatMap(restore_metadata_default_window)";

static bool has_letter(Slice text) {
    for (size_t i = 0; i < text.size; i++)
        if (is_letter(text.data[i]))
            return true;
    return false;
}

static void no_name_is_shortened_and_every_row_has_one(void **) {
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        TestScreen *screen = screen_open(SOURCE, widths[i], 260);
        screen_press(screen, "2 Z");
        assert_row(screen, NESTED_LABEL);
        assert_row(screen, "WriteDeadLetters/BigQueryBatchFileLoads ▾");
        assert_no_row(screen, "…");
        for (Slice rest = buffer_view(&screen->text), row; slice_read_line(&rest, &row);)
            assert_true(has_letter(row) || !slice_contains(row, S("○")));
        screen_close(screen);
    }
}

static void a_narrow_screen_keeps_fold_markers_and_both_ends_of_names(void **) {
    TestScreen *screen = screen_open(SOURCE, 36, 260);
    screen_press(screen, "2 Z");
    assert_row(screen, "WriteDead", "…", "FileLoads ▾");
    screen_close(screen);
}

static void a_folded_composite_shows_its_side_output(void **) {
    TestScreen *screen = screen_open(SOURCE, 80, 40);
    screen_press(screen, "2");
    assert_row(screen, "WriteOrders/_StreamToBigQuery ▸");
    assert_row(screen, "StreamInsertRows.out");
    assert_no_row(screen, "AddInsertIds");
    screen_close(screen);
}

static void a_step_shows_its_class_and_masked_display_data(void **) {
    TestScreen *screen = screen_open(SOURCE, 130, 40);
    screen_press(screen, "2 /");
    screen_type(screen, "Parse");
    screen_press(screen, "Enter");
    assert_row(screen, "DoFn", "ParseOrder");
    assert_row(screen, "schema_version", "3");
    assert_row(screen, "registry_password");
    assert_no_row(screen, "correct-horse");
    screen_close(screen);
}

static void assert_label_selects_row(const Graph *graph, const GraphLayoutRow *row, Slice label) {
    Error error;
    if (row->kind == LAYOUT_PCOLLECTION) {
        assert_true(check_pcollection_name(graph, label, &error));
        assert_true(pcollection_is_named(graph, row->output, label));
    } else {
        assert_true(check_step_name(graph, label, &error));
        assert_true(step_is_named(graph, find_innermost_alias(graph, row->step)->name, label));
    }
}

static void every_displayed_name_selects_its_row(void **) {
    TestScreen *screen = screen_open(SOURCE, 80, 24);
    const JobSession *session = screen->app->session;
    const Graph *graph = loaded_job_get_graph(session->run);
    GraphLayout layout = {};
    Buffer label = {};
    for (int is_unfolded = 0; is_unfolded < 2; is_unfolded++) {
        for (size_t i = 0; i < graph->steps.count; i++)
            graph_layout_set_unfolded(&layout, graph->steps.items[i], is_unfolded);
        graph_layout_build(&layout, graph, diagnosis_task_get_result(session->groups));
        assert_true(layout.rows.count > (is_unfolded ? 120 : 8));
        for (size_t i = 0; i < layout.rows.count; i++)
            for (size_t width = 12; width < 70; width += 8) {
                label.size = 0;
                append_fitted_label(&label, layout.rows.items[i].label, width);
                assert_label_selects_row(graph, &layout.rows.items[i], buffer_view(&label));
            }
    }
    buffer_free(&label);
    graph_layout_free(&layout);
    screen_close(screen);
}

static void no_view_blames_a_job_with_default_settings(void **) {
    static const char *const keys[] = {"1", "2", "3", "p", "5"};
    TestScreen *screen = screen_open(SOURCE, 80, 50);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        screen_press(screen, keys[i]);
        assert_row(screen, "No samples, as is normal", "doctor).");
        assert_no_row(screen, "✗");
        assert_no_row(screen, "quota");
    }
    screen_close(screen);
}

static void the_job_view_shows_the_workers_and_no_internal_option(void **) {
    TestScreen *screen = screen_open(SOURCE, 80, 60);
    screen_press(screen, "5");
    assert_row(screen, "Account", "etl@demo-project.iam.gserviceaccount.com");
    assert_row(screen, "Machine", "n2-standard-4");
    assert_row(screen, "Options", "input_pattern=gs://demo-input/orders-*.json");
    size_t option_count = 0;
    for (Slice rest = buffer_view(&screen->text), row; slice_read_line(&rest, &row);)
        option_count += slice_contains(row, S("="));
    assert_int_equal(option_count, 1);
    screen_close(screen);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_name_is_shortened_and_every_row_has_one),
        cmocka_unit_test(a_narrow_screen_keeps_fold_markers_and_both_ends_of_names),
        cmocka_unit_test(a_folded_composite_shows_its_side_output),
        cmocka_unit_test(a_step_shows_its_class_and_masked_display_data),
        cmocka_unit_test(every_displayed_name_selects_its_row),
        cmocka_unit_test(no_view_blames_a_job_with_default_settings),
        cmocka_unit_test(the_job_view_shows_the_workers_and_no_internal_option),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
