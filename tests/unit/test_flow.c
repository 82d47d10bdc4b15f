// Run names, rates, and error outputs that only their element type marks.
#include "analysis/health/flow.h"
#include "job/graph/build.h"
#include "job/run_name.h"
#include "tests/support/unit.h"

TEST(run_suffixes_are_ignored) {
    static const char *const cases[][2] = {
        {"sales-2026-03-02", "sales"},
        {"sales-20260302t091500z", "sales"},
        {"sales20260302", "sales"},
        {"sales-3fa85f64", "sales"},
        {"sales-run-17", "sales"},
        {"sales-v2-20260302-0915", "sales-v2"},
        {"sales-europe-west1", "sales-europe-west1"},
        {"sales-feed", "sales-feed"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_slice_equal(strip_run_suffix(make_slice(cases[i][0])), cases[i][1]);
}

static Graph *create_empty_graph() {
    Job job = job_from_resource(nullptr);
    return graph_new(&job, (Slice){}, nullptr);
}

static void set_count(Graph *graph, const char *time, int count) {
    json_t *reply = json_pack("{s:s,s:[{s:{s:s,s:s,s:{s:s}},s:i}]}", "metricTime", time, "metrics",
                              "name", "origin", "dataflow/v1b3", "name", "ElementCount", "context",
                              "output_user_name", "Read-out0", "scalar", count);
    graph_set_element_counts(graph, reply);
    json_decref(reply);
}

TEST(rate_needs_two_replies_ten_seconds_apart) {
    Graph *graph = create_empty_graph();
    const PCollection *output = graph_add_next_output(graph, graph_add_step(graph, S("Read")));
    set_count(graph, "2026-03-02T09:00:00Z", 1000);
    set_count(graph, "2026-03-02T09:00:02Z", 1500);
    assert_false(output->rate.is_known);
    set_count(graph, "2026-03-02T09:00:20Z", 2000);
    assert_true(output->rate.is_known && output->rate.per_second == 50);
    graph_free(graph);
}

TEST(element_type_marks_an_error_output_unless_all_outputs_have_it) {
    Graph *graph = create_empty_graph();
    Step *step = graph_add_step(graph, S("Convert"));
    PCollection *first = graph_add_next_output(graph, step);
    PCollection *second = graph_add_next_output(graph, step);
    const Coder failsafe = {.kind = CODER_ROW, .type_name = S("FailsafeElement")};
    second->coder = &failsafe;
    assert_true(is_error_output(second) && !is_error_output(first));
    first->coder = &failsafe;
    assert_false(is_error_output(second));
    graph_free(graph);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(run_suffixes_are_ignored),
        cmocka_unit_test(rate_needs_two_replies_ten_seconds_apart),
        cmocka_unit_test(element_type_marks_an_error_output_unless_all_outputs_have_it),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
