// Every view, at a small and a large size, against what the SDKs recorded of the demo's jobs.
#include "job/api_json.h"
#include "tests/support/screen.h"

#include <locale.h>
#include <unistd.h>

typedef struct {
    int columns, rows;
    TestScreen *screen;
    Arena arena;
    json_t *expected; // the open job's samples, as the SDK saw them
    json_t *run;
} ScreenFixture;

#define SCREEN_TEST(name)                                                                          \
    static void name##_on(ScreenFixture *context);                                                 \
    static void name(void **state) {                                                               \
        name##_on(*state);                                                                         \
    }                                                                                              \
    static void name##_on(ScreenFixture *context)

static int close_job(void **state) {
    ScreenFixture *context = *state;
    if (context->screen)
        screen_close(context->screen);
    json_decref(context->expected);
    json_decref(context->run);
    arena_free(&context->arena);
    *context = (ScreenFixture){.columns = context->columns, .rows = context->rows};
    return 0;
}

static Slice read_fixture_file(ScreenFixture *context, const char *fixture, const char *name) {
    return read_test_file(
        &context->arena, arena_format(&context->arena, "tests/fixtures/%s/%s", fixture, name).data);
}

static TestScreen *open_with_options(ScreenFixture *context, const char *fixture,
                                     TuiOptions options) {
    close_job((void **)&context);
    context->run = api_parse(read_fixture_file(context, fixture, "run.json"), nullptr);
    context->expected = json_array();
    for (Slice rest = read_fixture_file(context, fixture, "expected.jsonl"), line;
         slice_read_line(&rest, &line);)
        json_array_append_new(context->expected, api_parse(line, nullptr));
    if (!options.jobs.demo)
        options.run.source.text = arena_format(&context->arena, "demo:%s", fixture).data;
    return context->screen = screen_open_with(options, context->columns, context->rows);
}

static TestScreen *open_job(ScreenFixture *context, const char *fixture) {
    return open_with_options(context, fixture, (TuiOptions){});
}

#define TEXT(...) arena_format(&context->arena, __VA_ARGS__).data

static const char *get_text(ScreenFixture *context, json_t *object, const char *path) {
    json_t *value = api_get(object, path);
    if (json_is_integer(value))
        return TEXT("%lld", (long long)json_integer_value(value));
    return json_is_string(value) ? json_string_value(value) : "";
}

// The samples of a PCollection, or of all for nullptr, that have this text at this path.
typedef struct {
    const char *pcollection, *path, *text;
} SampleSelector;

static size_t count_expected(ScreenFixture *context, SampleSelector selector, json_t **first) {
    size_t count = 0, index;
    json_t *sample;
    json_array_foreach(context->expected, index, sample) {
        if ((selector.pcollection &&
             strcmp(get_text(context, sample, "pcollection"), selector.pcollection) != 0) ||
            (selector.path && strcmp(get_text(context, sample, selector.path), selector.text) != 0))
            continue;
        if (count++ == 0 && first)
            *first = sample;
    }
    assert_true(count > 0);
    return count;
}

static json_t *find_first_expected(ScreenFixture *context, SampleSelector selector) {
    json_t *first = nullptr;
    count_expected(context, selector, &first);
    return first;
}

// As a table's title has it: 11 of 138 samples.
static const char *format_subset_count(ScreenFixture *context, SampleSelector selector) {
    return TEXT(
        " %zu of %zu samples", count_expected(context, selector, nullptr),
        count_expected(context, (SampleSelector){.pcollection = selector.pcollection}, nullptr));
}

#define ORDERS "Parse/ParDo(ParseOrder).out0"

static void answer_prompt(TestScreen *screen, const char *key, const char *text) {
    screen_press(screen, key);
    screen_press(screen, "Ctrl-U");
    screen_type(screen, text);
    screen_press(screen, "Enter");
}

static TestScreen *open_orders(ScreenFixture *context, const char *where) {
    return open_with_options(context, "orders-failed",
                             (TuiOptions){.query = {.pcollection = "Parse.out0", .where = where}});
}

static json_t *show_one_order(ScreenFixture *context, SampleSelector selector) {
    open_orders(context, nullptr);
    json_t *order = find_first_expected(context, selector);
    answer_prompt(context->screen, "f",
                  TEXT("value.order_id == '%s'", get_text(context, order, "value.order_id")));
    return order;
}

// The caller removes it.
static const char *make_temp_path(ScreenFixture *context, const char *extension) {
    const char *directory = getenv("TMPDIR");
    return TEXT("%s/dfpeek-screen-%ld.%s", directory ? directory : "/tmp", (long)getpid(),
                extension);
}

SCREEN_TEST(the_jobs_list_shows_and_narrows) {
    TestScreen *screen = open_with_options(context, "parcels", (TuiOptions){.jobs.demo = true});
    assert_row(screen, "FAILED", get_text(context, context->run, "name"), "18m");
    assert_row(screen, "RUNNING", "buoys");
    screen_press(screen, "/");
    screen_type(screen, "failed team=sales");
    assert_row(screen, "1 of 7 jobs");
    assert_row(screen, "FAILED", "orders-nightly");
    screen_type(screen, "x");
    assert_row(screen, "No job matches");
    screen_press(screen, "Esc");
    assert_row(screen, "DONE", "orders-nightly");
}

SCREEN_TEST(a_cause_is_one_key_from_the_jobs_list_and_its_export_two_more) {
    TestScreen *screen = open_with_options(context, "parcels", (TuiOptions){.jobs.demo = true});
    json_t *input = find_first_expected(
        context, (SampleSelector){nullptr, "exception.guilty", "value.postcode"});
    screen_press(screen, "Enter");
    assert_row(screen, "NullPointerException: Cannot invoke");
    assert_row(screen, TEXT("%s:%s", get_text(context, input, "exception.file"),
                            get_text(context, input, "exception.line")));
    assert_row(screen, "postcode", "null", "◂");

    const char *path = make_temp_path(context, "json");
    answer_prompt(screen, "x", path);
    assert_row(screen, "Saved 1 sample to");
    json_t *saved = api_parse(read_test_file(&context->arena, path), nullptr);
    unlink(path);
    json_t *record = json_is_array(saved) ? json_array_get(saved, 0) : saved;
    const char *parcel = get_text(context, record, "value.id");
    json_t *recorded = find_first_expected(
        context, (SampleSelector){get_text(context, input, "pcollection"), "value.id", parcel});
    assert_true(json_equal(api_get(record, "value"), api_get(recorded, "value")));
    assert_row(screen, TEXT("\"%s\"", parcel));
    json_decref(saved);
    screen_press(screen, "q");
    assert_row(screen, "7 jobs");
}

SCREEN_TEST(a_failed_job_opens_on_its_largest_bug_with_the_guilty_field) {
    TestScreen *screen = open_job(context, "orders-failed");
    SampleSelector bug = {nullptr, "exception.type", "ValueError"};
    json_t *input = find_first_expected(context, bug);
    assert_row(screen, "orders-nightly", "FAILED", get_text(context, context->run, "region"),
               TEXT("%zu samples", json_array_size(context->expected)));
    assert_row(screen, TEXT(" %zu ", count_expected(context, bug, nullptr)), "Price",
               "ValueError: invalid literal");
    assert_row(screen, TEXT("orders.py:%s", get_text(context, input, "exception.line")));
    assert_row(screen, "Input 1 of 8");
    if (context->columns >= 200)
        assert_row(screen, "▌", "● Price");
    assert_row(screen, " qty ", "\"", "◂");
    screen_press(screen, "[");
    assert_row(screen, "Input 8 of 8");
    screen_press(screen, "Enter ]");
    assert_row(screen, "1 of 8", "tree");
    assert_row(screen, " qty ", "\"", "◂");
    screen_press(screen, "q e");
    assert_row(screen, "KeyError: 'country'");
    assert_row(screen, " country ", "◂");
    screen_press(screen, "Shift-Tab P");
    assert_row(screen, "clipboard: value.customer.country");
    screen_press(screen, "=");
    assert_row(
        screen,
        format_subset_count(context, (SampleSelector){"Price.out0", "exception.type", "KeyError"}),
        "missing(");
    screen_press(screen, "q <");
    assert_row(screen, "─ Parse.out0");
}

SCREEN_TEST(the_trace_keeps_beams_frames_folded_until_they_are_searched) {
    TestScreen *screen = open_job(context, "orders-failed");
    screen_press(screen, "Tab G");
    assert_row(screen, "▸", "frame");
    assert_no_row(screen, "common.py");
    answer_prompt(screen, "/", "common.py");
    assert_row(screen, "apache_beam/runners/common.py");
}

SCREEN_TEST(a_fused_java_failure_is_followed_upstream) {
    TestScreen *screen = open_job(context, "parcels");
    if (context->columns >= 200) // a frame too long for its pane wraps between its parts
        assert_row(screen, "  processElement");
    screen_press(screen, "<");
    assert_row(screen, "entering ToParcel");
    assert_row(screen, "weight_kg");
    screen_press(screen, ">");
    assert_row(screen, "Input 1 of");
    screen_press(screen, "2");
    assert_row(screen, "●   AssignRoute", "✗6");
    assert_no_row(screen, "●   ReadArchive", "✗");
    assert_row(screen, "Out: AssignRoute.out0");
}

SCREEN_TEST(a_go_job_has_its_cause_from_the_logs) {
    TestScreen *screen = open_job(context, "meters");
    answer_prompt(screen, "/", "index out of range");
    assert_row(screen, "FindPeaks", "panic", "index out of range");
    assert_row(screen, "usage.go:29");
    assert_no_row(screen, "Input 1");
    screen_press(screen, "Esc p");
    assert_row(screen, "─ SumPerHour.out0");
    screen_press(screen, "2");
    assert_row(screen, "FindPeaks", "✗4");
}

SCREEN_TEST(no_exceptions_is_explained) {
    TestScreen *screen = open_job(context, "orders-good");
    assert_row(screen, "─ Steps");
    screen_press(screen, "1");
    assert_row(screen, "xception", ".");
    assert_no_row(screen, "Still reading");
    screen_press(screen, "3 x Tab");
    answer_prompt(screen, "End", make_temp_path(context, "py"));
    assert_row(screen, "no exception samples");
    assert_no_row(screen, "--id");
}

SCREEN_TEST(steps_show_branches_counts_inputs_and_outputs) {
    TestScreen *screen = open_job(context, "orders-failed");
    screen_press(screen, "2");
    size_t priced = count_expected(context, (SampleSelector){.pcollection = "Price.out0"}, nullptr);
    assert_row(
        screen, "├─● Price",
        TEXT("✗%zu", count_expected(context, (SampleSelector){nullptr, "exception.step", "Price"},
                                    nullptr)),
        TEXT(" %zu ", priced));
    assert_row(screen, "In: Parse.out0",
               TEXT(" %zu samples",
                    count_expected(context, (SampleSelector){.pcollection = ORDERS}, nullptr)));
    assert_row(screen, "order_id", "sku", "qty");
    assert_row(screen, "Out: Price.out0", TEXT(" %zu samples", priced));
    assert_row(screen, "order_id", "customer.country", "total_eur");
    screen_press(screen, "<");
    assert_row(screen, "Out: Parse.out0");
    screen_press(screen, "z");
    assert_no_row(screen, "ByCountry ");
    answer_prompt(screen, "/", "bycountry");
    assert_row(screen, "ByCountry", "✗3");
    screen_press(screen, "Enter");
    assert_row(
        screen, "Revenue/ByCountry.out0",
        TEXT(" %zu samples",
             count_expected(context, (SampleSelector){.pcollection = "Revenue/ByCountry.out0"},
                            nullptr)));
    screen_press(screen, "<");
    assert_row(screen, "─ Price.out0");
}

SCREEN_TEST(a_row_and_its_tree_have_the_recorded_values) {
    json_t *order = show_one_order(context, (SampleSelector){ORDERS, "value.channel", "web"});
    TestScreen *screen = context->screen;
    assert_row(screen, get_text(context, order, "value.order_id"),
               get_text(context, order, "value.sku"), get_text(context, order, "value.qty"),
               get_text(context, order, "value.unit_cents"));
    screen_press(screen, "Enter");
    const char *country = TEXT("\"%s\"", get_text(context, order, "value.customer.country"));
    assert_row(screen, "    ", "country", country);
    assert_row(screen, "event time", get_text(context, order, "event_time"));
    assert_row(screen, "sampled", get_text(context, order, "sampled_at"));
    answer_prompt(screen, "/", "country");
    screen_press(screen, "P");
    assert_row(screen, "clipboard: value.customer.country");
    screen_press(screen, "h h");
    assert_row(screen, "▸ customer", "country: ", country);
    screen_press(screen, "v");
    assert_row(screen, TEXT("%.40s", get_text(context, order, "text")));
    screen_press(screen, "v");
    assert_row(screen, "000000  28 7b 27 6f", TEXT("%.16s", get_text(context, order, "text")));
}

SCREEN_TEST(json_in_bytes_unfolds) {
    const char *messages = "ReadArchive/ParMultiDo(ReadArchive).out0";
    TestScreen *screen = open_with_options(
        context, "parcels",
        (TuiOptions){.query = {.pcollection = messages, .where = "not exception"}});
    assert_row(screen, "payload.parcel", "payload.account");
    screen_press(screen, "Enter");
    assert_row(screen, "payload", "JSON in bytes");
    assert_row(screen, "parcel", "\"NL");
}

SCREEN_TEST(a_column_sorts_both_ways) {
    TestScreen *screen = open_orders(context, nullptr);
    const char *least = "Z", *greatest = "";
    size_t index;
    json_t *sample;
    json_array_foreach(context->expected, index, sample) {
        const char *id = get_text(context, sample, "value.order_id");
        if (strcmp(get_text(context, sample, "pcollection"), ORDERS) == 0) {
            least = strcmp(id, least) < 0 ? id : least;
            greatest = strcmp(id, greatest) > 0 ? id : greatest;
        }
    }
    screen_press(screen, "s y");
    assert_row(screen, "order_id ↑");
    assert_row(screen, "clipboard: ", least);
    screen_press(screen, "s y");
    assert_row(screen, "clipboard: ", greatest);
    screen_press(screen, "G y");
    assert_row(screen, "clipboard: ", least);
}

SCREEN_TEST(search_narrows_as_it_is_typed_and_widens_to_all_steps) {
    TestScreen *screen = open_orders(context, nullptr);
    screen_press(screen, "/");
    screen_type(screen, "marketpl");
    assert_row(screen, format_subset_count(
                           context, (SampleSelector){ORDERS, "value.channel", "marketplace"}));
    screen_press(screen, "Tab");
    size_t count = 0, index;
    json_t *sample;
    json_array_foreach(context->expected, index, sample) {
        count += strstr(get_text(context, sample, "text"), "marketpl") != nullptr;
    }
    assert_row(screen, "All steps",
               TEXT(" %zu of %zu samples", count, json_array_size(context->expected)));
    screen_press(screen, "Esc");
    assert_row(screen, "All steps", TEXT("  %zu samples", json_array_size(context->expected)));
}

SCREEN_TEST(a_filters_fault_is_pointed_at) {
    TestScreen *screen = open_orders(context, nullptr);
    answer_prompt(screen, "f", "value.qty > 2 and )");
    Slice prompt = screen_find_row(screen, "Filter value.qty");
    assert_int_equal(slice_find(screen_find_row(screen, "▼"), S("▼")), slice_find(prompt, S(")")));
    screen_press(screen, "Ctrl-E Ctrl-U");
    screen_type(screen, "value.cur");
    screen_press(screen, "Tab");
    screen_type(screen, " == 'GBP'");
    screen_press(screen, "Enter");
    assert_row(screen,
               format_subset_count(context, (SampleSelector){ORDERS, "value.currency", "GBP"}));
    answer_prompt(screen, "t", "2030-01-01");
    assert_row(screen, "No sample matches");
    answer_prompt(screen, "T", "soon");
    assert_row(screen, "Until soon");
}

SCREEN_TEST(the_value_under_the_cursor_filters_and_is_traced) {
    json_t *order = show_one_order(context, (SampleSelector){ORDERS, "value.channel", "app"});
    TestScreen *screen = context->screen;
    screen_press(screen, "*");
    assert_row(screen, "All steps", "containing", get_text(context, order, "value.order_id"));
    assert_row(screen, "Parse.out0", "order_id: ", get_text(context, order, "value.order_id"));
    const char *sku = get_text(context, order, "value.sku");
    screen_press(screen, "q");
    answer_prompt(screen, "f", TEXT("value.sku ~ '%s'", sku));
    screen_press(screen, "l =");
    assert_row(screen, format_subset_count(context, (SampleSelector){ORDERS, "value.sku", sku}),
               "and value.sku");
}

SCREEN_TEST(late_panes_are_flagged_and_charted) {
    SampleSelector late = {"Summarize.out0", "pane.timing", "LATE"};
    TestScreen *screen =
        open_with_options(context, "buoys", (TuiOptions){.query.pcollection = late.pcollection});
    assert_row(screen, "RUNNING", "following");
    screen_press(screen, "p");
    assert_row(screen, "samples, not totals");
    assert_row(screen, "LATE", TEXT(" %zu ", count_expected(context, late, nullptr)));
    assert_row(screen, "[07:00:00, 07:02:00)", "░", "█", "!");
    answer_prompt(screen, "/", "LATE");
    screen_press(screen, "Enter");
    assert_row(screen, format_subset_count(context, late));
    assert_row(screen, " L buoy-");
    assert_row(screen, "late ");
}

SCREEN_TEST(choosing_a_value_in_a_profile_filters_by_it) {
    TestScreen *screen = open_orders(context, nullptr);
    SampleSelector selector = {ORDERS, "value.channel", "marketplace"};
    screen_press(screen, "p");
    assert_row(screen, "qty", "integer", "string");
    answer_prompt(screen, "/", "\"marketplace");
    screen_press(screen, "n"); // the first match is in the field's summary
    assert_row(screen, "\"marketplace\"", TEXT(" %zu ", count_expected(context, selector, nullptr)),
               "▇");
    screen_press(screen, "Enter");
    assert_row(screen, format_subset_count(context, selector));
}

SCREEN_TEST(one_key_compares_with_the_previous_run) {
    TestScreen *screen = open_job(context, "orders-failed");
    screen_press(screen, "c");
    assert_row(screen, "old", "DONE");
    assert_row(screen, "Price", "ValueError");
    answer_prompt(screen, "/", "value.channel");
    assert_row(screen, "value.channel", "marketplace");
    screen_press(screen, "Enter");
    assert_row(screen, "where value.channel");
    screen = open_job(context, "orders-good");
    screen_press(screen, "c");
    assert_row(screen, "No earlier run named orders-nightly has succeeded");
}

SCREEN_TEST(a_baseline_marks_new_bugs) {
    TestScreen *screen =
        open_with_options(context, "orders-failed", (TuiOptions){.baseline = "demo:orders-good"});
    assert_row(screen, "ValueError", " new");
    screen_press(screen, "c");
    assert_row(screen, "old", "DONE");
}

SCREEN_TEST(messages_open_at_the_first_error) {
    TestScreen *screen = open_job(context, "orders-failed");
    screen_press(screen, "4");
    assert_row(screen, "Workers have started successfully");
    screen_press(screen, "Space");
    assert_row(screen, "File \"");
    screen_press(screen, "! g");
    assert_no_row(screen, "Workers have started successfully");
}

SCREEN_TEST(the_job_view_has_details_checks_and_labels) {
    TestScreen *screen = open_job(context, "orders-failed");
    screen_press(screen, "5");
    assert_row(screen, " Id ", get_text(context, context->run, "id"));
    assert_row(screen, "Checks");
    screen_press(screen, "G");
    assert_row(screen, "team", get_text(context, context->run, "labels.team"));
    assert_row(screen, "input", get_text(context, context->run, "options.input"));
}

static size_t count_lines(ScreenFixture *context, const char *path) {
    size_t count = 0;
    for (Slice rest = read_test_file(&context->arena, path), line; slice_read_line(&rest, &line);)
        count++;
    return count;
}

SCREEN_TEST(marked_and_listed_samples_are_exported_and_a_file_is_replaced_only_on_yes) {
    TestScreen *screen = open_orders(context, "value.currency == 'GBP'");
    const char *path = make_temp_path(context, "jsonl");
    screen_press(screen, "m m m k m");
    assert_row(screen, "2 marked");
    answer_prompt(screen, "x", path);
    assert_int_equal(count_lines(context, path), 2);
    screen_press(screen, "M x Tab Ctrl-U");
    screen_type(screen, path);
    screen_press(screen, "Enter");
    assert_row(screen, "Replace it?");
    screen_press(screen, "n");
    assert_int_equal(count_lines(context, path), 2);
    screen_press(screen, "Enter y");
    assert_int_equal(
        count_lines(context, path),
        count_expected(context, (SampleSelector){ORDERS, "value.currency", "GBP"}, nullptr));
    unlink(path);
    answer_prompt(screen, "x", "/no/such/directory/a.json");
    assert_row(screen, "/no/such/directory", "No such file");
    answer_prompt(screen, "End", "a.xyz");
    assert_row(screen, "End the name in");
}

SCREEN_TEST(an_export_that_another_name_would_save_is_asked_for_again) {
    TestScreen *screen = open_job(context, "orders-failed");
    screen_press(screen, "x Tab");
    assert_no_row(screen, ".bin");
    answer_prompt(screen, "End", make_temp_path(context, "bin"));
    assert_row(screen, "only one sample");
    assert_row(screen, "Tab:");
    answer_prompt(screen, "End", make_temp_path(context, "java"));
    assert_row(screen, "Python");
    const char *path = make_temp_path(context, "py");
    answer_prompt(screen, "End", path);
    assert_row(screen, "Saved 8 samples");
    json_t *input =
        find_first_expected(context, (SampleSelector){nullptr, "exception.type", "ValueError"});
    Slice test = read_test_file(&context->arena, path);
    unlink(path);
    assert_true(slice_contains(test, make_slice(get_text(context, input, "value.order_id"))));
}

SCREEN_TEST(no_view_shows_a_redacted_value) {
    TestScreen *screen =
        open_with_options(context, "orders-failed", (TuiOptions){.run.redact = "order_id,qty"});
    for (Slice keys = S("Tab Z G Tab Enter Z G v v q e e Enter v 2 < < Enter p Z 3 p Z 4 Z G c"),
               key;
         slice_split(&keys, ' ', &key);) {
        screen_press(screen, arena_copy(&context->arena, key).data);
        assert_no_row(screen, " A-"); // as each order's id starts
        assert_no_row(screen, "\"A-");
        assert_no_row(screen, "'A-");
        assert_no_row(screen, "two");
    }
}

SCREEN_TEST(help_has_every_key) {
    TestScreen *screen = open_with_options(context, "buoys", (TuiOptions){.jobs.demo = true});
    screen_press(screen, "?");
    KeyHelp key;
    for (size_t i = 0; get_key_help(i, &key); i++) {
        for (int turns = 0;
             turns < 4 && !screen_find_row(screen, TEXT(" %-16s%.50s", key.keys, key.help)).data;
             turns++)
            screen_press(screen, "PgDn");
        assert_row(screen, key.keys, TEXT("%.50s", key.help));
    }
    screen_press(screen, "?");
    assert_row(screen, "7 jobs");
}

SCREEN_TEST(outside_utf8_every_view_is_ascii) {
    TestScreen *screen = open_job(context, "orders-failed");
    setlocale(LC_CTYPE, "C");
    for (Slice keys = S("e Enter 2 Z p Z 3 s 4 5 c ? G"), key; slice_split(&keys, ' ', &key);) {
        screen_press(screen, arena_copy(&context->arena, key).data);
        assert_no_row(screen, "\\u");
        for (size_t i = 0; i < screen->text.size; i++)
            assert_false(screen->text.data[i] & 0x80);
    }
}

static int run_at_size(int columns, int rows) {
    ScreenFixture context = {.columns = columns, .rows = rows};
#define AT_SIZE(name) cmocka_unit_test_prestate_setup_teardown(name, nullptr, close_job, &context)
    const struct CMUnitTest tests[] = {
        AT_SIZE(the_jobs_list_shows_and_narrows),
        AT_SIZE(a_cause_is_one_key_from_the_jobs_list_and_its_export_two_more),
        AT_SIZE(a_failed_job_opens_on_its_largest_bug_with_the_guilty_field),
        AT_SIZE(the_trace_keeps_beams_frames_folded_until_they_are_searched),
        AT_SIZE(a_fused_java_failure_is_followed_upstream),
        AT_SIZE(a_go_job_has_its_cause_from_the_logs),
        AT_SIZE(no_exceptions_is_explained),
        AT_SIZE(steps_show_branches_counts_inputs_and_outputs),
        AT_SIZE(a_row_and_its_tree_have_the_recorded_values),
        AT_SIZE(json_in_bytes_unfolds),
        AT_SIZE(a_column_sorts_both_ways),
        AT_SIZE(search_narrows_as_it_is_typed_and_widens_to_all_steps),
        AT_SIZE(a_filters_fault_is_pointed_at),
        AT_SIZE(the_value_under_the_cursor_filters_and_is_traced),
        AT_SIZE(late_panes_are_flagged_and_charted),
        AT_SIZE(choosing_a_value_in_a_profile_filters_by_it),
        AT_SIZE(one_key_compares_with_the_previous_run),
        AT_SIZE(a_baseline_marks_new_bugs),
        AT_SIZE(messages_open_at_the_first_error),
        AT_SIZE(the_job_view_has_details_checks_and_labels),
        AT_SIZE(marked_and_listed_samples_are_exported_and_a_file_is_replaced_only_on_yes),
        AT_SIZE(an_export_that_another_name_would_save_is_asked_for_again),
        AT_SIZE(no_view_shows_a_redacted_value),
        AT_SIZE(help_has_every_key),
        AT_SIZE(outside_utf8_every_view_is_ascii),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

int main() {
    return run_at_size(80, 24) | run_at_size(200, 50);
}
