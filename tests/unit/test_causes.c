// The table of causes against tests/fixtures/causes.jsonl, and its advice for each kind of job.
#include "analysis/doctor/checks.h"
#include "job/api_json.h"
#include "job/causes/causes.h"
#include "tests/support/unit.h"

#define PYTHON_SDK                                                                                 \
    "\"jobMetadata\": {\"sdkVersion\": {\"versionDisplayName\": \"Beam Python SDK\"}}"
#define JAVA_SDK                                                                                   \
    "\"jobMetadata\": {\"sdkVersion\": {\"versionDisplayName\": \"Beam SDK for Java\"}}"
#define GO_SDK "\"jobMetadata\": {\"sdkVersion\": {\"versionDisplayName\": \"Beam SDK for Go\"}}"
#define TEMPLATE(type) "\"labels\": {\"goog-dataflow-provided-template-type\": \"" type "\"}"
#define OPTIONS(json) "\"environment\": {\"sdkPipelineOptions\": {\"options\": {" json "}}}"
#define ACCOUNT(email) "\"environment\": {\"serviceAccountEmail\": \"" email "\"}"

static json_t *load_cases(Arena *arena) {
    json_t *cases = json_array();
    Slice rest = read_test_file(arena, "tests/fixtures/causes.jsonl");
    for (Slice line; slice_read_line(&rest, &line);)
        if (line.size)
            assert_int_equal(
                json_array_append_new(cases, json_loadb(line.data, line.size, 0, nullptr)), 0);
    return cases;
}

static Job parse_job(const char *json) {
    json_t *resource = json_loads(json, 0, nullptr);
    assert_non_null(resource);
    Job job = job_from_resource(resource);
    json_decref(resource);
    return job;
}

static const KnownCause *match_text(CauseInput input) {
    Arena arena = {};
    Trace trace = trace_parse(input.text, nullptr, &arena);
    input.trace = &trace;
    const KnownCause *cause = find_known_cause(&input);
    arena_free(&arena);
    return cause;
}

TEST(each_case_matches_its_row) {
    Arena arena = {};
    json_t *cases = load_cases(&arena), *test_case;
    size_t index, failure_count = 0;
    json_array_foreach(cases, index, test_case) {
        Slice level = api_get_text(test_case, "importance");
        const KnownCause *cause = match_text((CauseInput){
            .text = api_get_text(test_case, "text"),
            .log = api_get_text(test_case, "log"),
            .importance = slice_equal(level, S("basic"))     ? IMPORTANCE_BASIC
                          : slice_equal(level, S("warning")) ? IMPORTANCE_WARNING
                                                             : IMPORTANCE_ERROR,
        });
        if (!slice_equal(make_slice(cause ? cause->name : ""), api_get_text(test_case, "name")) ||
            !slice_equal(make_slice(cause ? cause->id : ""), api_get_text(test_case, "id"))) {
            print_error("causes.jsonl:%zu matched %s\n", index + 1, cause ? cause->name : "no row");
            failure_count++;
        }
    }
    json_decref(cases);
    arena_free(&arena);
    assert_int_equal(failure_count, 0);
}

TEST(each_row_has_a_case_a_documented_id_and_complete_advice) {
    Arena arena = {};
    json_t *cases = load_cases(&arena);
    Slice manual = read_test_file(&arena, "docs/causes.md");
    size_t row_count;
    const KnownCause *rows = get_known_causes(&row_count);
    for (const KnownCause *row = rows; row < rows + row_count; row++) {
        size_t index, case_count = 0;
        json_t *test_case;
        json_array_foreach(cases, index, test_case) {
            case_count += slice_equal(api_get_text(test_case, "name"), make_slice(row->name));
        }
        if (!case_count)
            fail_msg("causes.jsonl has no case for the row %s", row->name);
        if (row->role == CAUSE_IS_HARMLESS)
            assert_string_equal(row->id, "harmless");
        else
            assert_true(slice_contains(manual, arena_format(&arena, "| `%s` |", row->id)));
        Buffer advice = {};
        append_cause_advice(&advice, row, nullptr, S(""));
        assert_null(strpbrk(buffer_get_text(&advice), "{}"));
        // A final command has no full stop, so that it can be copied.
        const char *command = strstr(row->advice, "{logs} ");
        assert_true(slice_ends_with(buffer_view(&advice), S(".")) ||
                    (command && !strchr(command + strlen("{logs} "), ' ')));
        buffer_free(&advice);
    }
    json_decref(cases);
    arena_free(&arena);
}

TEST(advice_names_what_this_job_would_change) {
    static const struct {
        const char *job, *text, *expected;
    } cases[] = {
        {"{" PYTHON_SDK "}", "Out of memory", "Set --machine_type to"},
        {"{" JAVA_SDK "}", "Out of memory", "Set --workerMachineType to"},
        {"{" GO_SDK "}", "Out of memory", "Set --worker_machine_type to"},
        {"{" GO_SDK "}", "No space left on device", "Raise --disk_size_gb,"},
        {"{}", "Out of memory", "Set the worker machine type to"},
        {"{}", "java.lang.OutOfMemoryError: Java heap space", "--workerMachineType"},
        {"{" JAVA_SDK "," TEMPLATE("legacy") "}", "Out of memory", "--worker-machine-type"},
        {"{" JAVA_SDK "," TEMPLATE("flex") "}", "No space left on device",
         "--parameters diskSizeGb"},
        {"{" OPTIONS("\"template_location\": \"gs://b/template_launches/j/job_object\"") "}",
         "No such object: b/tmp/a", "--temp-location"},
        {"{}", "ModuleNotFoundError: No module named 'shop.io'", "If shop.io is your own"},
        {"{}", "NameError: name 'json' is not defined", "If json is imported"},
        {"{}", "java.lang.ClassNotFoundException: org.example.Codec", "holds org.example.Codec to"},
        {"{}", "Quota 'IN_USE_ADDRESSES' exceeded.  Limit: 8.0", "the quota IN_USE_ADDRESSES in"},
        {"{}", "Constraint constraints/gcp.resourceLocations violated",
         "satisfy constraints/gcp.resourceLocations,"},
        {"{}", "SERVICE_DISABLED: see https://example.com/apis/api/spanner.googleapis.com/overview",
         "Enable spanner.googleapis.com with"},
        {"{" ACCOUNT("etl@p1.iam.gserviceaccount.com") "}",
         "Permission bigquery.tables.create denied on dataset p1:d",
         "Grant etl@p1.iam.gserviceaccount.com a role with bigquery.tables.create on"},
        {"{" ACCOUNT("etl@p1.iam.gserviceaccount.com") "}",
         "other@p2.iam.gserviceaccount.com does not have storage.objects.get access",
         "Grant other@p2.iam.gserviceaccount.com a role with storage.objects.get on"},
        {"{" ACCOUNT("42-compute@developer.gserviceaccount.com") "}",
         "Required 'compute.subnetworks.use' permission", "to service-42@dataflow-service"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Job job = parse_job(cases[i].job);
        Slice text = make_slice(cases[i].text);
        const KnownCause *cause = match_text((CauseInput){.text = text});
        assert_non_null(cause);
        Buffer advice = {};
        append_cause_advice(&advice, cause, &job, text);
        if (!strstr(buffer_get_text(&advice), cases[i].expected))
            fail_msg("expected \"%s\" in \"%s\"", cases[i].expected, buffer_get_text(&advice));
        buffer_free(&advice);
        job_free(&job);
    }
}

TEST(a_retried_failure_only_slows_the_job_until_it_is_an_error) {
    CauseInput input = {.text = S("Connection refused"), .importance = IMPORTANCE_WARNING};
    assert_int_equal(match_text(input)->role, CAUSE_SLOWS);
    input.importance = IMPORTANCE_ERROR;
    assert_int_equal(match_text(input)->role, CAUSE_KILLS);
}

TEST(a_name_error_is_a_bug_if_the_main_session_was_saved) {
    Job job = parse_job("{" OPTIONS("\"save_main_session\": true") "}");
    assert_null(
        match_text((CauseInput){.text = S("NameError: name 'rat' is not defined"), .job = &job}));
    job_free(&job);
}

TEST(the_job_resource_decides_sdk_support_and_streaming_engine) {
#define STREAMING "\"type\": \"JOB_TYPE_STREAMING\", \"currentState\": \"JOB_STATE_RUNNING\""
    static const struct {
        const char *job, *expected_check;
    } cases[] = {
        {"{\"jobMetadata\": {\"sdkVersion\": {\"sdkSupportStatus\": \"DEPRECATED\"}}}",
         "sdk-support"},
        {"{\"jobMetadata\": {\"sdkVersion\": {\"sdkSupportStatus\": \"SUPPORTED\"}}}", ""},
        {"{" STREAMING ", \"environment\": {\"experiments\": [\"a\"]}}", "streaming-engine"},
        {"{" STREAMING ", \"environment\": {\"experiments\": [\"enable_streaming_engine\"]}}", ""},
        {"{" STREAMING "}", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Job job = parse_job(cases[i].job);
        DoctorFindings findings = {};
        check_job_settings(&job, &findings);
        assert_string_equal(findings.list.count ? findings.list.items[0].check : "",
                            cases[i].expected_check);
        findings_free(&findings);
        job_free(&job);
    }
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_case_matches_its_row),
        cmocka_unit_test(each_row_has_a_case_a_documented_id_and_complete_advice),
        cmocka_unit_test(advice_names_what_this_job_would_change),
        cmocka_unit_test(a_retried_failure_only_slows_the_job_until_it_is_an_error),
        cmocka_unit_test(a_name_error_is_a_bug_if_the_main_session_was_saved),
        cmocka_unit_test(the_job_resource_decides_sdk_support_and_streaming_engine),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
