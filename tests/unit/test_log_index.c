#include "store/log_index/log_index.h"
#include "tests/support/unit.h"

typedef struct {
    Job job;
    Graph *graph;
    LogIndex *index;
    Buffer entries;
    int entry_count;
} IndexFixture;

static IndexFixture create_fixture() {
    IndexFixture fixture = {.job = job_from_resource(nullptr),
                            .index = log_index_new((LogIndexOptions){})};
    fixture.graph = graph_new(&fixture.job, (Slice){}, nullptr);
    return fixture;
}

static void free_fixture(IndexFixture *fixture) {
    log_index_free(fixture->index);
    graph_free(fixture->graph);
    buffer_free(&fixture->entries);
}

// Entry N has the time of N seconds. `text` must need no escape in JSON.
static void add_entry(IndexFixture *fixture, const char *text) {
    int number = fixture->entry_count++;
    buffer_format(&fixture->entries,
                  "%s{\"insertId\":\"%d\",\"severity\":\"ERROR\",\"textPayload\":\"%s\","
                  "\"timestamp\":\"",
                  fixture->entries.size ? "," : "", number, text);
    append_time(&fixture->entries, number * MICROS_PER_SECOND);
    buffer_append(&fixture->entries, S("\"}"));
}

static const LogSnapshot *refresh_index(IndexFixture *fixture) {
    char *document = must_format("{\"entries\":[%s]}", buffer_get_text(&fixture->entries));
    assert_true(log_index_add_document(fixture->index, make_slice(document), nullptr));
    free(document);
    fixture->entries.size = 0;
    log_index_finish_reading(fixture->index, true);
    return log_snapshot_new(&fixture->job, fixture->graph, fixture->index);
}

TEST(a_refresh_completes_a_trace_and_skips_known_entries) {
    IndexFixture fixture = create_fixture();
    add_entry(&fixture, "java.lang.IllegalStateException: no topic");
    add_entry(&fixture, "at a.B.find(B.java:31)");
    const LogSnapshot *first = refresh_index(&fixture);
    fixture.entry_count--;
    add_entry(&fixture, "at a.B.find(B.java:31)");
    add_entry(&fixture, "at a.B.run(B.java:9)");
    const LogSnapshot *second = refresh_index(&fixture);
    size_t count;
    assert_int_equal(log_snapshot_get_entries(first, &count)->trace->chain->frame_count, 1);
    assert_int_equal(log_snapshot_get_entries(second, &count)->trace->chain->frame_count, 2);
    assert_int_equal(count, 1);
    log_snapshot_release(first);
    log_snapshot_release(second);
    free_fixture(&fixture);
}

TEST(eviction_keeps_a_rare_error_and_records_a_span) {
    IndexFixture fixture = create_fixture();
    Buffer frequent = {};
    buffer_append(&frequent, S("Connection reset\\n"));
    buffer_repeat(&frequent, '.', 20000);
    add_entry(&fixture, "KeyError: 'sku'");
    const LogSnapshot *first = refresh_index(&fixture), *last = nullptr;
    for (int refresh = 0; refresh < 10; refresh++) {
        for (int i = 0; i < 100; i++)
            add_entry(&fixture, buffer_get_text(&frequent));
        log_snapshot_release(last);
        last = refresh_index(&fixture);
    }
    size_t count, span_count;
    assert_slice_equal(log_snapshot_get_entries(first, &count)->message.text, "KeyError: 'sku'");
    const LogEntry *entries = log_snapshot_get_entries(last, &count);
    const UnreadLogSpan *span = log_snapshot_get_unread_spans(last, &span_count);
    assert_slice_equal(entries->message.text, "KeyError: 'sku'");
    assert_int_equal(span_count, 1);
    assert_int_equal(span->reason, UNREAD_EVICTED);
    // The span covers exactly the entries that are missing, which follow the ten pinned ones.
    assert_int_equal(span->start, 11 * MICROS_PER_SECOND);
    assert_int_equal(count + (size_t)((span->end - span->start) / MICROS_PER_SECOND) + 1, 1001);
    log_snapshot_release(first);
    log_snapshot_release(last);
    buffer_free(&frequent);
    free_fixture(&fixture);
}

TEST(entries_share_equal_stacks_and_keep_their_own_messages) {
    IndexFixture fixture = create_fixture();
    add_entry(&fixture, "a.BException: first\\n\\tat a.B.run(B.java:9)");
    add_entry(&fixture, "a.BException: second\\n\\tat a.B.run(B.java:9)");
    add_entry(&fixture, "a.BException: third\\n\\tat a.C.run(C.java:9)");
    add_entry(&fixture, "the end of the stream, which stays open");
    const LogSnapshot *logs = refresh_index(&fixture);
    size_t count;
    const LogEntry *entries = log_snapshot_get_entries(logs, &count);
    assert_ptr_equal(entries[0].trace->user_frame, entries[1].trace->user_frame);
    assert_slice_equal(entries[1].trace->chain->message, "second");
    assert_slice_equal(entries[2].trace->user_frame->file, "C.java");
    log_snapshot_release(logs);
    free_fixture(&fixture);
}

int main() {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_share_equal_stacks_and_keep_their_own_messages),
        cmocka_unit_test(a_refresh_completes_a_trace_and_skips_known_entries),
        cmocka_unit_test(eviction_keeps_a_rare_error_and_records_a_span),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
