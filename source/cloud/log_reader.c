#include "source/cloud/log_reader.h"

#include "base/id_map.h"
#include "decode/traces/continuation.h"
#include "gcs/logging.h"
#include "job/api_json.h"
#include "source/cloud/log_conditions.h"
#include "source/cloud/log_exclusions.h"
#include "source/cloud/log_spans.h"

// From the first reply of a read pass to its last request.
constexpr Micros TIME_BUDGET = 30 * MICROS_PER_SECOND;
// Per read pass. Empty pages do not count against a query's budget.
constexpr int MAX_EMPTY_PAGES = 24;
// Entries reach the log out of order, so a refresh overlaps the previous pass.
constexpr Micros QUIET_OVERLAP = 5 * MICROS_PER_MINUTE;
constexpr Micros BUSY_OVERLAP = 30 * MICROS_PER_SECOND;
constexpr size_t MIN_BUSY_ENTRIES = 200;
// Workers keep logging during teardown.
constexpr Micros TEARDOWN_DURATION = MICROS_PER_HOUR;
constexpr Micros DUMP_DURATION = 2 * MICROS_PER_SECOND;

typedef enum {
    QUERY_ERRORS,
    QUERY_OTHER_STEPS, // errors without the --step text, which may name the step by id or DoFn
    QUERY_PHRASES,
    QUERY_DUMP, // the lines after the first of a crash dump or a stuck step's warning
    QUERY_BOOT,
    QUERY_CONTAINERS,
    QUERY_LAUNCHER,
    QUERY_KIND_COUNT,
} LogQueryKind;

static const struct {
    int page_size;
    int call_budgets[2];      // for the first pass, and for a refresh
    int unfiltered_pages[2];  // before frequent errors are excluded; 0 to read only the log's end
    const char *affected_log; // for an unread span
} plans[QUERY_KIND_COUNT] = {
    [QUERY_ERRORS] = {1000, {17, 6}, .unfiltered_pages = {5, 2}},
    [QUERY_OTHER_STEPS] = {1000, {6, 3}, .unfiltered_pages = {1, 1}},
    [QUERY_PHRASES] = {1000, {3, 2}, .unfiltered_pages = {1, 1}},
    [QUERY_DUMP] = {500, .call_budgets = {1, 1}},
    [QUERY_BOOT] = {1000, {1, 1}, .affected_log = "worker-startup"},
    [QUERY_CONTAINERS] = {300, {1, 1}, .affected_log = "kubelet"},
    [QUERY_LAUNCHER] = {1000, {3, 1}, .affected_log = "launcher"},
};

typedef struct {
    LogReader *reader;
    LogQueryKind kind;
    LogPageRequest request;
    Buffer condition;
    Micros unread_end; // entries from `request.start` to here have not been delivered
    int remaining_calls, remaining_unfiltered_pages;
    size_t entry_count;
    bool is_supplement; // supplements another query, and records no unread spans
    bool has_excluded;
} LogQuery;

typedef struct {
    VEC(LogQuery *) queries;
    size_t active_count, entry_count;
    Micros start, end, newest_time, deadline;
    int empty_page_count;
    bool is_active, has_succeeded, has_queried_dump, has_queried_stack, may_need_startup_logs;
    bool has_failed[QUERY_KIND_COUNT];
    Error error;     // the first
    IdMap seen;      // entries
    json_t *entries; // unless they are delivered page by page
    Arena arena;
} LogReadPass;

struct LogReader {
    CallGroup *calls;
    const JobAddress *address;
    LogReaderEvents events;
    Micros since, until;
    Slice step;
    size_t entry_limit;               // of each query of the first pass; 0 for none
    Slice listing_condition;          // absent unless the scope is a listing
    Micros cursors[QUERY_KIND_COUNT]; // each kind's entries up to here are read or in `spans`
    LogSpanSet spans;
    bool is_refresh, is_busy, expects_messages, are_workers_ready;
    LogReadPass pass;
    Arena arena;
};

static void on_page(void *context, json_t *page, Slice text, const Error *error);

static Micros parse_bound(const char *text) {
    Micros time;
    return text && parse_user_time(make_slice(text), get_wall_time(), &time, nullptr)
               ? time
               : TIME_UNKNOWN;
}

static Slice build_listing_condition(const LogScope *scope, Arena *arena) {
    Buffer condition = {};
    buffer_format(&condition, "severity>=%s", scope->severity);
    if (scope->log) {
        buffer_append(&condition, S(" AND log_id("));
        append_log_filter_string(&condition,
                                 arena_format(arena, "dataflow.googleapis.com/%s", scope->log));
        buffer_push(&condition, ')');
    }
    if (scope->text) {
        buffer_append(&condition, S(" AND "));
        append_log_filter_string(&condition, make_slice(scope->text));
    }
    return arena_move(arena, &condition);
}

LogReader *log_reader_new(CallGroup *calls, const JobAddress *address, const LogScope *scope,
                          LogReaderEvents events) {
    LogReader *reader = NEW(LogReader);
    *reader = (LogReader){calls,
                          address,
                          events,
                          .since = parse_bound(scope->since),
                          .until = parse_bound(scope->until),
                          .entry_limit = scope->entry_limit};
    reader->step = arena_copy(&reader->arena, make_slice(scope->step));
    if (scope->severity)
        reader->listing_condition = build_listing_condition(scope, &reader->arena);
    for (LogQueryKind kind = 0; kind < QUERY_KIND_COUNT; kind++)
        reader->cursors[kind] = TIME_UNKNOWN;
    return reader;
}

static void reset_pass(LogReadPass *pass) {
    for (size_t i = 0; i < pass->queries.count; i++)
        buffer_free(&pass->queries.items[i]->condition);
    VEC_FREE(pass->queries);
    id_map_free(&pass->seen);
    json_decref(pass->entries);
    arena_free(&pass->arena);
    *pass = (LogReadPass){};
}

void log_reader_free(LogReader *reader) {
    if (!reader)
        return;
    reset_pass(&reader->pass);
    log_spans_free(&reader->spans);
    arena_free(&reader->arena);
    free(reader);
}

static void add_unread_span(const LogQuery *query, UnreadReason reason, Slice excluded_text) {
    LogReader *reader = query->reader;
    UnreadLogSpan span = {query->request.start, query->unread_end, reason,
                          .excluded_text = excluded_text,
                          .log = make_slice(plans[query->kind].affected_log)};
    // The previous pass has read the overlap.
    if (reason == UNREAD_OVER_BUDGET)
        span.start = MAX_OF(span.start, reader->cursors[query->kind]);
    if (!query->is_supplement && (span.end == TIME_UNKNOWN || span.end >= span.start))
        log_spans_add(&reader->spans, query->kind, span);
}

static void request_page(LogQuery *query, const char *token) {
    query->request.condition = buffer_get_text(&query->condition);
    query->request.page_token = token;
    query->reader->pass.active_count++;
    logging_list_entries(query->reader->calls, &query->request, on_page, query);
}

static LogQuery *create_query(LogReader *reader, LogQueryKind kind, Slice condition, Micros start,
                              Micros end) {
    LogQuery *query = ARENA_NEW(&reader->pass.arena, LogQuery);
    *query = (LogQuery){
        .reader = reader,
        .kind = kind,
        .request = {reader->address->project, reader->address->id, .start = start, .end = end,
                    .page_size = plans[kind].page_size},
        .unread_end = end,
        .remaining_calls = 1,
    };
    buffer_append(&query->condition, condition);
    VEC_PUSH(reader->pass.queries, query);
    return query;
}

static void start_query(LogReader *reader, LogQueryKind kind, Slice condition) {
    Micros start = reader->pass.start, cursor = reader->cursors[kind];
    if (cursor != TIME_UNKNOWN)
        start = MAX_OF(start, cursor - (reader->is_busy ? BUSY_OVERLAP : QUIET_OVERLAP));
    log_spans_remove_retried(&reader->spans, kind, start);
    LogQuery *query = create_query(reader, kind, condition, start, reader->pass.end);
    query->remaining_calls = plans[kind].call_budgets[reader->is_refresh];
    query->remaining_unfiltered_pages = plans[kind].unfiltered_pages[reader->is_refresh];
    request_page(query, nullptr);
}

// The first error often causes the rest, so the oldest page is read before any is excluded.
static void read_oldest_page(LogQuery *query) {
    LogQuery *oldest = create_query(query->reader, query->kind, buffer_view(&query->condition),
                                    query->request.start, query->unread_end);
    oldest->request.is_oldest_first = oldest->is_supplement = true;
    query->remaining_calls--;
    request_page(oldest, nullptr);
}

// Issues all remaining calls in parallel, each for the end of an equal slice of the unread range.
static void sample_time_ranges(const LogQuery *query) {
    Micros start = query->request.start, duration = query->unread_end - start;
    int count = query->remaining_calls;
    for (int i = count; i > 0; i--)
        request_page(create_query(query->reader, query->kind, buffer_view(&query->condition),
                                  start + duration / count * (i - 1),
                                  i == count ? query->unread_end : start + duration / count * i),
                     nullptr);
}

// Returns false if the query is to continue with its next page instead.
static bool narrow_query(LogQuery *query, json_t *entries) {
    LogReader *reader = query->reader;
    size_t entry_count = json_array_size(entries);
    if (entry_count < MIN_BUSY_ENTRIES / 4 || reader->listing_condition.data)
        return false;
    if (query->kind == QUERY_ERRORS && !query->has_excluded && !reader->is_refresh &&
        query->remaining_calls > 1)
        read_oldest_page(query);
    query->has_excluded = true;
    TextList texts = {};
    size_t excluded_count =
        append_log_exclusions(&query->condition, entries, &texts, &reader->pass.arena);
    for (size_t i = 0; i < texts.count; i++)
        add_unread_span(query, UNREAD_OVER_BUDGET, texts.items[i]);
    VEC_FREE(texts);
    if (excluded_count * 2 < entry_count && query->request.start != TIME_UNKNOWN) {
        sample_time_ranges(query);
        return true;
    }
    // With enough calls left, read further pages to count the next most frequent error exactly.
    query->remaining_unfiltered_pages = query->remaining_calls > 8 ? 3 : 1;
    query->request.end = query->unread_end;
    request_page(query, nullptr);
    return true;
}

static void continue_query(LogQuery *query, json_t *entries, const char *token) {
    LogReadPass *pass = &query->reader->pass;
    bool is_empty = json_array_size(entries) == 0;
    bool reads_end_only = !plans[query->kind].unfiltered_pages[0];
    bool is_page_full = json_array_size(entries) >= (size_t)query->request.page_size;
    // When only the log's end is read, a short page is an unfinished search, like an empty page.
    if (is_empty || (reads_end_only && query->entry_count < (size_t)query->request.page_size))
        pass->empty_page_count++;
    else
        query->remaining_calls--;
    size_t entry_limit = query->reader->is_refresh ? 0 : query->reader->entry_limit;
    if (entry_limit && query->entry_count >= entry_limit) {
        add_unread_span(query, UNREAD_OVER_LIMIT, (Slice){});
    } else if (query->remaining_calls <= 0) {
        if (!reads_end_only)
            add_unread_span(query,
                            is_page_full || query->entry_count >= MIN_BUSY_ENTRIES
                                ? UNREAD_OVER_BUDGET
                                : UNREAD_TIMED_OUT,
                            (Slice){});
    } else if (get_monotonic_time() > pass->deadline ||
               (is_empty && pass->empty_page_count > MAX_EMPTY_PAGES) ||
               pass->empty_page_count > 2 * MAX_EMPTY_PAGES) {
        add_unread_span(query, UNREAD_TIMED_OUT, (Slice){});
    } else if (is_empty || reads_end_only || --query->remaining_unfiltered_pages > 0 ||
               !narrow_query(query, entries)) {
        request_page(query, token);
    }
}

// A dump on standard error is logged as INFO lines, of which only the first has a known phrase.
static void read_rest_of_dump(LogReader *reader, json_t *entry, Micros time) {
    Slice text = api_get_text(entry, "jsonPayload.message");
    text = text.size ? text : api_get_text(entry, "textPayload");
    bool is_stuck = is_stuck_warning_without_stack(text);
    bool *has_queried = is_stuck ? &reader->pass.has_queried_stack : &reader->pass.has_queried_dump;
    if (*has_queried || time == TIME_UNKNOWN ||
        !(is_stuck || (is_crash_dump(text) && is_trace_fragment(text))))
        return;
    *has_queried = true;
    CLEANUP(buffer_free) Buffer condition = {};
    buffer_append(&condition, S("severity<ERROR AND logName="));
    append_log_filter_string(&condition, api_get_text(entry, "logName"));
    LogQuery *query =
        create_query(reader, QUERY_DUMP, buffer_view(&condition), time, time + DUMP_DURATION);
    query->request.is_oldest_first = query->is_supplement = true;
    request_page(query, nullptr);
}

static void deliver_entries(LogQuery *query, json_t *entries, Slice page_text) {
    LogReader *reader = query->reader;
    LogReadPass *pass = &reader->pass;
    json_t *new_entries = json_array(), *entry;
    size_t index;
    json_array_foreach(entries, index, entry) {
        Micros time = api_get_time(entry, "timestamp");
        pass->newest_time = MAX_OF(pass->newest_time, time);
        if (time != TIME_UNKNOWN)
            query->unread_end = round_up_log_time(time);
        if (!(*id_map_add(&pass->seen, hash_log_entry(entry, time)))++)
            json_array_append(new_entries, entry);
        if (query->kind == QUERY_PHRASES)
            read_rest_of_dump(reader, entry, time);
    }
    size_t new_count = json_array_size(new_entries);
    query->entry_count += json_array_size(entries);
    pass->entry_count += new_count;
    if (pass->entries) {
        json_array_extend(pass->entries, new_entries);
    } else if (new_count) {
        AUTO_FREE char *array =
            new_count < json_array_size(entries) ? json_dumps(new_entries, JSON_COMPACT) : nullptr;
        AUTO_FREE char *document = array ? must_format("{\"entries\":%s}", array) : nullptr;
        reader->events.page(reader->events.context, document ? make_slice(document) : page_text);
    }
    json_decref(new_entries);
}

static void write_final_document(Buffer *out, const LogReader *reader) {
    char *entries = json_dumps(reader->pass.entries, JSON_COMPACT);
    buffer_format(out, "{\"entries\":%s,\"" UNREAD_SPANS_KEY "\":", entries ? entries : "[]");
    free(entries);
    log_spans_write_json(out, &reader->spans);
    buffer_push(out, '}');
}

static void advance_pass(LogReader *reader) {
    LogReadPass *pass = &reader->pass;
    if (!pass->is_active || (pass->may_need_startup_logs && reader->expects_messages))
        return;
    if (pass->may_need_startup_logs && !reader->are_workers_ready && !pass->error.kind) {
        start_query(reader, QUERY_BOOT, S("severity<ERROR AND (" BOOT_LOGS ")"));
        start_query(reader, QUERY_CONTAINERS, S("severity<ERROR AND (" CONTAINER_LOGS ")"));
    }
    pass->may_need_startup_logs = false;
    if (pass->active_count)
        return;
    for (size_t i = 0; i < pass->queries.count; i++) {
        LogQueryKind kind = pass->queries.items[i]->kind;
        if (!pass->has_failed[kind])
            reader->cursors[kind] = MAX_OF(reader->cursors[kind], pass->newest_time);
    }
    reader->is_refresh |= pass->has_succeeded;
    reader->is_busy |= pass->entry_count >= MIN_BUSY_ENTRIES;
    CLEANUP(buffer_free) Buffer document = {};
    write_final_document(&document, reader);
    Error error = pass->has_succeeded ? (Error){} : pass->error;
    reset_pass(pass);
    reader->events.done(reader->events.context, error.kind ? (Slice){} : buffer_view(&document),
                        error.kind ? &error : nullptr);
}

static void on_page(void *context, json_t *page, Slice text, const Error *error) {
    LogQuery *query = context;
    LogReadPass *pass = &query->reader->pass;
    pass->active_count--;
    if (error) {
        pass->error = pass->error.kind ? pass->error : *error;
        pass->has_failed[query->kind] = true;
        add_unread_span(query, UNREAD_FAILED, (Slice){});
    } else {
        if (!pass->has_succeeded)
            pass->deadline = get_monotonic_time() + TIME_BUDGET;
        pass->has_succeeded = true;
        json_t *entries = json_object_get(page, "entries");
        deliver_entries(query, entries, text);
        Slice token = api_get_text(page, "nextPageToken");
        if (token.size)
            continue_query(query, entries, token.data);
    }
    advance_pass(query->reader);
}

static void start_error_queries(LogReader *reader) {
    Slice base =
        reader->listing_condition.data ? reader->listing_condition : S(ERROR_LOG_CONDITION);
    if (!reader->step.size) {
        start_query(reader, QUERY_ERRORS, base);
        return;
    }
    for (LogQueryKind kind = QUERY_ERRORS; kind <= QUERY_OTHER_STEPS; kind++) {
        CLEANUP(buffer_free) Buffer condition = {};
        buffer_format(&condition, "%.*s AND %s", SLICE_ARG(base),
                      kind == QUERY_ERRORS ? "" : "NOT ");
        append_log_filter_string(&condition, reader->step);
        start_query(reader, kind, buffer_view(&condition));
    }
}

static void start_phrase_query(LogReader *reader) {
    CLEANUP(buffer_free) Buffer condition = {};
    append_phrase_condition(&condition);
    start_query(reader, QUERY_PHRASES, buffer_view(&condition));
}

void log_reader_start(LogReader *reader, const Job *job, bool delivers_pages) {
    LogReadPass *pass = &reader->pass;
    *pass = (LogReadPass){
        .start = MAX_OF(job->created, reader->since),
        .end = reader->until,
        .newest_time = TIME_UNKNOWN,
        .is_active = true,
        .may_need_startup_logs = !reader->are_workers_ready && !slice_equal(job->state, S("DONE")),
        .entries = delivers_pages ? nullptr : json_array(),
    };
    if (job_has_ended(job) && job->state_changed != TIME_UNKNOWN &&
        (pass->end == TIME_UNKNOWN || job->state_changed + TEARDOWN_DURATION < pass->end))
        pass->end = job->state_changed + TEARDOWN_DURATION;
    start_error_queries(reader);
    if (reader->listing_condition.data)
        pass->may_need_startup_logs = false;
    else
        start_phrase_query(reader);
    if (!reader->listing_condition.data && job_failed_at_launch(job))
        start_query(reader, QUERY_LAUNCHER, S(LOG_ID("launcher")));
    advance_pass(reader);
}

void log_reader_expect_messages(LogReader *reader) {
    reader->expects_messages = true;
}

void log_reader_accept_messages(LogReader *reader, Slice document) {
    reader->expects_messages = false;
    reader->are_workers_ready |= messages_show_ready_workers(document);
    advance_pass(reader);
}
