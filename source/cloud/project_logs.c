#include "source/cloud/project_logs.h"

#include "base/hash.h"
#include "base/hash_map.h"
#include "gcs/logging.h"
#include "job/api_json.h"
#include "source/cloud/log_conditions.h"
#include "source/cloud/log_exclusions.h"

constexpr int PAGE_ENTRY_COUNT = 1000;
// A job's term has about 75 bytes, and a filter at most MAX_LOG_FILTER_BYTES.
constexpr size_t MAX_QUERY_JOB_COUNT = 200;
constexpr size_t MAX_QUERY_EXCLUSION_BYTES = 3000;
constexpr Micros TIME_BUDGET = 30 * MICROS_PER_SECOND;

typedef enum {
    SHARED_ERRORS,
    SHARED_PHRASES,
    SHARED_OLDEST, // when the errors of the running jobs that flood their logs began
    SHARED_STARTUP,
    SHARED_CONTAINERS,
    SHARED_KIND_COUNT,
} SharedQueryKind;

// The budgets add up to a third of Logging's quota for a minute.
static const struct {
    int call_budget;
    size_t flood_entry_count; // from which a job is limited, so that the others are read
    bool reads_end_only;      // the older entries of a job that has some are no unread span
} plans[SHARED_KIND_COUNT] = {
    [SHARED_ERRORS] = {11, 50, false},    [SHARED_PHRASES] = {4, 50, false},
    [SHARED_OLDEST] = {1, 1, true},       [SHARED_STARTUP] = {3, 300, true},
    [SHARED_CONTAINERS] = {1, 100, true},
};

typedef struct {
    JobLogs *logs;
    bool is_removed;    // from the filter
    size_t entry_count; // since its term last changed
    Slice exclusions;   // " AND …" terms for its most frequent errors
} QueriedJob;

typedef struct {
    ProjectLogs *owner;
    SharedQueryKind kind;
    Slice condition;
    HashMap ids; // a job's index in `jobs`
    QueriedJob *jobs;
    size_t job_count, exclusion_bytes;
    Micros start, end;
    Micros unread_end; // entries from `start` to here have not been delivered
} SharedQuery;

typedef VEC(JobLogs *) JobLogsList;

struct ProjectLogs {
    CallGroup calls;
    const char *project;
    VEC(SharedQuery *) queries;
    size_t active_count;
    int call_counts[SHARED_KIND_COUNT];
    JobLogsList flooding_jobs; // for SHARED_OLDEST
    IdMap seen;                // entries
    Micros deadline;
    Error error;
    Arena arena;
};

static void on_page(void *context, json_t *page, Slice text, const Error *error);

static void add_unread_span(const SharedQuery *query, const QueriedJob *job, UnreadReason reason,
                            Slice excluded_text) {
    bool is_needed = query->unread_end == TIME_UNKNOWN || query->unread_end > job->logs->start;
    if (is_needed && query->kind != SHARED_OLDEST &&
        !(plans[query->kind].reads_end_only && job->entry_count))
        VEC_PUSH(job->logs->unread_spans, (UnreadLogSpan){job->logs->start, query->unread_end,
                                                          reason, .excluded_text = excluded_text});
}

static void abandon_query(const SharedQuery *query, UnreadReason reason) {
    for (size_t i = 0; i < query->job_count; i++)
        if (!query->jobs[i].is_removed)
            add_unread_span(query, &query->jobs[i], reason, (Slice){});
}

// Returns false if every job has been removed.
static bool append_condition(Buffer *out, const SharedQuery *query) {
    size_t count = 0;
    buffer_append(out, query->condition);
    for (const QueriedJob *job = query->jobs; job < query->jobs + query->job_count; job++) {
        if (job->is_removed)
            continue;
        buffer_format(out, "%s%sresource.labels.job_id=", count++ ? " OR " : " AND (",
                      job->exclusions.size ? "(" : "");
        append_log_filter_string(out, make_slice(job->logs->id));
        buffer_format(out, "%.*s%s", SLICE_ARG(job->exclusions), job->exclusions.size ? ")" : "");
    }
    buffer_push(out, ')');
    return count > 0;
}

static void request_page(SharedQuery *query, const char *token) {
    ProjectLogs *logs = query->owner;
    CLEANUP(buffer_free) Buffer condition = {};
    if (logs->call_counts[query->kind] == plans[query->kind].call_budget) {
        abandon_query(query, UNREAD_OVER_BUDGET);
    } else if (get_monotonic_time() > logs->deadline) {
        abandon_query(query, UNREAD_TIMED_OUT);
    } else if (append_condition(&condition, query)) {
        logs->call_counts[query->kind]++;
        logs->active_count++;
        LogPageRequest request = {.project = logs->project,
                                  .condition = buffer_get_text(&condition),
                                  .start = query->start,
                                  .end = query->end,
                                  .is_oldest_first = query->kind == SHARED_OLDEST,
                                  .page_size = PAGE_ENTRY_COUNT,
                                  .page_token = token};
        logging_list_entries(&logs->calls, &request, on_page, query);
    }
}

static void start_queries(ProjectLogs *logs, SharedQueryKind kind, Slice condition,
                          JobLogs *const *jobs, size_t count) {
    for (size_t first = 0; first < count; first += MAX_QUERY_JOB_COUNT) {
        SharedQuery *query = ARENA_NEW(&logs->arena, SharedQuery);
        *query = (SharedQuery){logs,
                               kind,
                               arena_copy(&logs->arena, condition),
                               .job_count = MIN_OF(count - first, MAX_QUERY_JOB_COUNT),
                               .start = jobs[first]->start,
                               .end = TIME_UNKNOWN,
                               .unread_end = TIME_UNKNOWN};
        query->jobs = ARENA_ARRAY(&logs->arena, QueriedJob, query->job_count);
        for (size_t i = 0; i < query->job_count; i++) {
            query->jobs[i].logs = jobs[first + i];
            query->start = MIN_OF(query->start, jobs[first + i]->start);
            map_add(&query->ids, make_slice(jobs[first + i]->id), nullptr);
        }
        VEC_PUSH(logs->queries, query);
        request_page(query, nullptr);
    }
}

static size_t find_entry_job(const SharedQuery *query, json_t *entry) {
    return map_find(&query->ids, api_get_text(entry, "resource.labels.job_id"));
}

static void distribute_entries(SharedQuery *query, json_t *entries) {
    json_t *entry;
    size_t entry_index;
    json_array_foreach(entries, entry_index, entry) {
        Micros time = api_get_time(entry, "timestamp");
        size_t index = find_entry_job(query, entry);
        if (time != TIME_UNKNOWN)
            query->unread_end = round_up_log_time(time);
        if (index == MAP_ABSENT)
            continue;
        QueriedJob *job = &query->jobs[index];
        job->entry_count++;
        if (!job->logs->entries)
            job->logs->entries = json_array();
        if (!(*id_map_add(&query->owner->seen, hash_number(index, hash_log_entry(entry, time))))++)
            json_array_append(job->logs->entries, entry);
    }
}

// Excludes the frequent errors of one job only, since the same error in another job is needed.
// Returns false if they are not most of its entries in `page_entries`.
static bool exclude_frequent_errors(SharedQuery *query, QueriedJob *job, json_t *page_entries) {
    json_t *entries = json_array(), *entry;
    size_t index;
    json_array_foreach(page_entries, index, entry) {
        if (find_entry_job(query, entry) == (size_t)(job - query->jobs))
            json_array_append(entries, entry);
    }
    CLEANUP(buffer_free) Buffer terms = {};
    AUTO_FREE TextList texts = {};
    Arena *arena = &query->owner->arena;
    bool is_effective =
        2 * append_log_exclusions(&terms, entries, &texts, arena) > json_array_size(entries) &&
        query->exclusion_bytes + terms.size <= MAX_QUERY_EXCLUSION_BYTES;
    if (is_effective) {
        for (size_t i = 0; i < texts.count; i++)
            add_unread_span(query, job, UNREAD_OVER_BUDGET, texts.items[i]);
        query->exclusion_bytes += terms.size;
        job->exclusions = arena_copy(arena, buffer_view(&terms));
        job->entry_count = 0;
    }
    json_decref(entries);
    return is_effective;
}

// Returns whether the filter changed. A running job gets one attempt at excluding its frequent
// errors, which may be harmless. The messages of a failed job give its cause anyway.
static bool limit_flooding_jobs(SharedQuery *query, json_t *entries) {
    bool has_changed = false;
    for (QueriedJob *job = query->jobs; job < query->jobs + query->job_count; job++) {
        if (job->is_removed || job->entry_count < plans[query->kind].flood_entry_count)
            continue;
        has_changed = true;
        bool is_first_flood =
            query->kind == SHARED_ERRORS && !job->logs->has_ended && !job->exclusions.size;
        if (is_first_flood)
            VEC_PUSH(query->owner->flooding_jobs, job->logs);
        if (!is_first_flood || !exclude_frequent_errors(query, job, entries)) {
            job->is_removed = true;
            add_unread_span(query, job, UNREAD_OVER_BUDGET, (Slice){});
        }
    }
    return has_changed;
}

static void on_page(void *context, json_t *page, Slice, const Error *error) {
    SharedQuery *query = context;
    ProjectLogs *logs = query->owner;
    logs->active_count--;
    if (error) {
        logs->error = logs->error.kind ? logs->error : *error;
        abandon_query(query, UNREAD_FAILED);
        return;
    }
    json_t *entries = json_object_get(page, "entries");
    distribute_entries(query, entries);
    Slice token = api_get_text(page, "nextPageToken");
    if (token.size) {
        // A token is valid only for an unchanged filter.
        bool is_restarted = limit_flooding_jobs(query, entries);
        query->end = is_restarted ? query->unread_end : query->end;
        request_page(query, is_restarted ? nullptr : token.data);
    }
    if (!logs->active_count && !logs->call_counts[SHARED_OLDEST])
        start_queries(logs, SHARED_OLDEST, S(ERROR_LOG_CONDITION), logs->flooding_jobs.items,
                      logs->flooding_jobs.count);
}

void project_logs_read_errors(ProjectLogs *logs, JobLogs *const *jobs, size_t count) {
    logs->deadline = get_monotonic_time() + TIME_BUDGET;
    CLEANUP(buffer_free) Buffer phrases = {};
    append_phrase_condition(&phrases);
    start_queries(logs, SHARED_ERRORS, S(ERROR_LOG_CONDITION), jobs, count);
    start_queries(logs, SHARED_PHRASES, buffer_view(&phrases), jobs, count);
}

void project_logs_read_startup(ProjectLogs *logs, JobLogs *const *jobs, size_t count) {
    logs->deadline = get_monotonic_time() + TIME_BUDGET;
    start_queries(logs, SHARED_STARTUP,
                  S("severity<ERROR AND (" BOOT_LOGS " OR " LOG_ID("launcher") ")"), jobs, count);
    start_queries(logs, SHARED_CONTAINERS, S("severity<ERROR AND (" CONTAINER_LOGS ")"), jobs,
                  count);
}

ProjectLogs *project_logs_new(Cloud *cloud, const char *project) {
    ProjectLogs *logs = NEW(ProjectLogs);
    logs->calls.cloud = cloud;
    logs->project = arena_copy(&logs->arena, make_slice(project)).data;
    return logs;
}

void project_logs_free(ProjectLogs *logs) {
    if (!logs)
        return;
    call_group_cancel(&logs->calls);
    for (size_t i = 0; i < logs->queries.count; i++)
        map_free(&logs->queries.items[i]->ids);
    VEC_FREE(logs->queries);
    VEC_FREE(logs->flooding_jobs);
    id_map_free(&logs->seen);
    arena_free(&logs->arena);
    free(logs);
}

bool project_logs_is_reading(const ProjectLogs *logs) {
    return logs->active_count > 0;
}

const Error *project_logs_get_error(const ProjectLogs *logs) {
    return logs->error.kind ? &logs->error : nullptr;
}

void job_logs_write_document(Buffer *out, const JobLogs *job) {
    char *entries = json_dumps(job->entries, JSON_COMPACT);
    buffer_format(out, "{\"entries\":%s,\"" UNREAD_SPANS_KEY "\":[", entries ? entries : "[]");
    free(entries);
    for (size_t i = 0; i < job->unread_spans.count; i++) {
        buffer_append(out, i ? S(",") : S(""));
        unread_span_write_json(out, &job->unread_spans.items[i]);
    }
    buffer_append(out, S("]}"));
}

void job_logs_free(JobLogs *job) {
    json_decref(job->entries);
    job->entries = nullptr;
    VEC_FREE(job->unread_spans);
}
