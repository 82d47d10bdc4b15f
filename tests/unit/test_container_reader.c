// What the command line cannot show: how much is read and when, and the fields without a role.
#include "decode/container/probe.h"
#include "tests/support/unit.h"

#define ELEMENT "ValueInGlobalWindow{value=1, pane=PaneInfo.NO_FIRING}"

// A file of one head and then the same piece over and over.
typedef struct {
    Slice head, piece;
    size_t pieces_left, given, given_at_first_sample;
    size_t samples, problems;
    Buffer unplaced;
} ContainerFixture;

static bool on_read(void *context, Slice *bytes, Error *) {
    ContainerFixture *feed = context;
    *bytes = feed->head;
    feed->head = S("");
    if (bytes->size == 0 && feed->pieces_left) {
        feed->pieces_left--;
        *bytes = feed->piece;
    }
    feed->given += bytes->size;
    return true;
}

static bool on_sample(void *context, const RawSample *sample) {
    ContainerFixture *feed = context;
    if (feed->samples++ == 0) {
        feed->given_at_first_sample = feed->given;
        buffer_append(&feed->unplaced, sample->extra_fields);
    }
    return true;
}

static void count_problem(void *context, const Error *) {
    ((ContainerFixture *)context)->problems++;
}

static FileStatus read_fixture(ContainerFixture *feed) {
    ContainerHints hints = {.job_start_time = TIME_UNKNOWN, .job_end_time = TIME_UNKNOWN};
    LayoutCache *layouts = layout_cache_new(&hints, nullptr);
    ContainerFile file = {S("file"), feed,          on_read,
                          on_sample, count_problem, .attempt = ATTEMPT_FIRST};
    FileStatus verdict = container_read(layouts, &file);
    layout_cache_free(layouts);
    assert_int_equal(feed->problems, 0);
    return verdict;
}

TEST(first_samples_come_before_the_file_is_read) {
    ContainerFixture feeds[] = {
        {S(""), S("{\"p\":\"A.out0\",\"e\":\"" ELEMENT "\"}\n"), .pieces_left = 20000},
        {S("\x0a\x06"
           "A.out0"),
         S("\x12\x37\x0a\x35" ELEMENT), .pieces_left = 20000},
        {S(""),
         S("\x3f\x0a\x06"
           "A.out0\x12\x35" ELEMENT),
         .pieces_left = 20000},
        {S("# A.out0\n"), S(ELEMENT "\n"), .pieces_left = 20000},
    };
    for (ContainerFixture *feed = feeds; feed < feeds + COUNT_OF(feeds); feed++) {
        assert_int_equal(read_fixture(feed), FILE_HAS_SAMPLES);
        assert_int_equal(feed->samples, 20000);
        assert_true(feed->given_at_first_sample < 256 * KIB);
        buffer_free(&feed->unplaced);
    }
}

TEST(only_archives_are_left_after_their_first_bytes) {
    ContainerFixture feeds[] = {
        {S("PK\x03\x04"), S("a member's bytes"), .pieces_left = 100000},
        {S("["), S("{\"id\":7,\"name\":\"a row of output\"},"), .pieces_left = 100000},
        {S("id,name\n"), S("7,a row of output\n"), .pieces_left = 100000},
        {S(""), S("\x0a\x05hello\x10\x07"), .pieces_left = 100000},
    };
    for (ContainerFixture *feed = feeds; feed < feeds + COUNT_OF(feeds); feed++) {
        assert_int_not_equal(read_fixture(feed), FILE_HAS_SAMPLES);
        assert_true(feed == feeds ? feed->given < 256 * KIB : feed->pieces_left == 0);
    }
}

TEST(fields_without_a_role_stay_with_the_sample) {
    ContainerFixture feed = {
        .head = S("{\"version\":3,\"s\":[{\"p\":\"A.out0\",\"e\":\"" ELEMENT
                  "\",\"worker\":{\"zone\":\"b\",\"tags\":[1,true]},\"note\":null}]}")};
    read_fixture(&feed);
    assert_slice_equal(buffer_view(&feed.unplaced),
                       "{\"version\":3,\"s[].worker\":{\"zone\":\"b\",\"tags\":[1,true]}}");
    buffer_free(&feed.unplaced);
}

TEST(a_head_cut_anywhere_shows_whether_there_are_samples) {
    Arena arena = {};
    const char *paths[] = {
        "source/demo/jobs/buoys/samples/000.pb", "source/demo/jobs/buoys/samples/001.pb.gz",
        "source/demo/jobs/meters/samples/000.pb", "tests/fixtures/parcels/coded/001.pb"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        for (size_t size = 400; size < 4000; size += 37)
            assert_true(container_has_samples(slice_limit(read_test_file(&arena, paths[i]), size)));
    for (size_t size = 0; size < 8000; size += 37) {
        assert_false(container_has_samples(
            slice_limit(read_test_file(&arena, "source/demo/jobs/buoys/pipeline.pb"), size)));
        assert_false(container_has_samples(
            slice_limit(read_test_file(&arena, "source/demo/jobs/buoys/logs.json"), size)));
        arena_reset(&arena);
    }
    arena_free(&arena);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(first_samples_come_before_the_file_is_read),
        cmocka_unit_test(only_archives_are_left_after_their_first_bytes),
        cmocka_unit_test(fields_without_a_role_stay_with_the_sample),
        cmocka_unit_test(a_head_cut_anywhere_shows_whether_there_are_samples),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
