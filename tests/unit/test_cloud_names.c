#include "gcs/http/url.h"
#include "gcs/storage.h"
#include "source/cloud/names.h"
#include "tests/support/unit.h"

#define ID "2026-03-02_01_15_09-12345678901234567890"

TEST(only_tls_and_true_loopback_are_protected) {
    assert_int_equal(url_get_route("https://storage.googleapis.com/"), ROUTE_TLS);
    assert_int_equal(url_get_route("HTTP://LocalHost:8/"), ROUTE_LOOPBACK);
    assert_int_equal(url_get_route("http://127.9.0.1/"), ROUTE_LOOPBACK);
    assert_int_equal(url_get_route("http://[::1]:80/"), ROUTE_LOOPBACK);
    assert_int_equal(url_get_route("http://127.0.0.1.example.invalid/"), ROUTE_PLAINTEXT);
    assert_int_equal(url_get_route("http://localhost@example.invalid/"), ROUTE_PLAINTEXT);
    assert_int_equal(url_get_route("http://example.invalid/#@localhost"), ROUTE_PLAINTEXT);
    assert_int_equal(url_get_route("file:///etc/hosts"), ROUTE_INVALID);
    assert_int_equal(url_get_route("localhost:80"), ROUTE_INVALID);
}

static void check_storage_url(const char *url, const char *bucket, const char *path) {
    Slice found_bucket, found_path;
    assert_true(parse_storage_url(make_slice(url), &found_bucket, &found_path));
    assert_slice_equal(found_bucket, bucket);
    assert_slice_equal(found_path, path);
}

TEST(storage_urls) {
    check_storage_url("gs://b/tmp/x", "b", "tmp/x");
    check_storage_url("GS://b", "b", "");
    check_storage_url("storage.googleapis.com/b/tmp", "b", "tmp");
    check_storage_url("storage.b.storage.googleapis.com/tmp", "storage.b", "tmp");
    Slice bucket, path;
    assert_false(parse_storage_url(S("gs:///x"), &bucket, &path));
    assert_false(parse_storage_url(S("/local/tmp"), &bucket, &path));
    assert_false(parse_storage_url((Slice){}, &bucket, &path));
}

TEST(job_ids_in_names) {
    assert_int_equal(match_job_id(S("tmp/x" ID ".pb"), S(ID)), JOB_ID_OWN);
    assert_int_equal(match_job_id(S("tmp/" ID "7/" ID), S(ID)), JOB_ID_OWN);
    assert_int_equal(match_job_id(S("tmp/" ID "7/a"), S(ID)), JOB_ID_OTHER);
    assert_int_equal(match_job_id(S("tmp/2026-03-02_01_15_09/a"), S(ID)), JOB_ID_NONE);
}

TEST(a_console_url_reads_back) {
    JobAddress address = {"example.com:my-project", "europe-west4", ID};
    Buffer url = {};
    Arena arena = {};
    JobReference reference;
    append_console_url(&url, &address);
    assert_true(parse_job_reference(buffer_view(&url), &arena, &reference, nullptr));
    assert_string_equal(reference.address.project, address.project);
    assert_string_equal(reference.address.region, address.region);
    assert_string_equal(reference.address.id, address.id);
    assert_true(parse_job_reference(S(" orders-nightly\r\n"), &arena, &reference, nullptr));
    assert_string_equal(reference.name, "orders-nightly");
    assert_false(
        parse_job_reference(S("https://example.invalid/a/b"), &arena, &reference, nullptr));
    buffer_free(&url);
    arena_free(&arena);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_tls_and_true_loopback_are_protected),
        cmocka_unit_test(storage_urls),
        cmocka_unit_test(job_ids_in_names),
        cmocka_unit_test(a_console_url_reads_back),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
