// Selects samples. A query is immutable, so worker threads share it.
#pragma once

#include "query/search.h"

// Unparsed option values; nullptr if not set.
typedef struct {
    const char *step;        // a full name, a composite's name, or a unique substring
    const char *pcollection; // any name or id
    const char *since, *until;
    const char *grep;   // a regular expression
    const char *search; // a literal; case-sensitive only if it contains an uppercase letter
    const char *where;
    const char *id;
    bool only_failed;
    bool step_is_failing; // `step` matches the step that threw instead of the producer
} QueryOptions;

typedef struct Query Query;

// Copies `options`. Returns nullptr and sets ERROR_USAGE if one is invalid.
[[nodiscard]] Query *query_new(const QueryOptions *options, Error *error);
void query_free(Query *query);
// Validates `filter` for a prompt. On a syntax error, sets `error` without the caret line and
// `offset` to the byte offset.
[[nodiscard]] bool query_check_filter(Slice filter, size_t *offset, Error *error);

// Thread-safe. A nullptr query matches every sample.
bool query_matches(const Query *query, Sample *sample);
// The search that every matching sample satisfies; nullptr for a nullptr query.
const SampleSearch *query_get_search(const Query *query);
// Whether any sample of this PCollection could match.
bool query_allows_pcollection(const Query *query, const Graph *graph,
                              const PCollection *pcollection);
// Excludes the sample files that cannot hold a match. The query must outlive the result.
FileFilter query_get_file_filter(const Query *query);
// The newest `count` files that are likely to hold samples from `since` to `until`, each of which
// may be TIME_UNKNOWN. A later file can hold such a sample too, so commands do not skip by `until`.
FileSelection select_files_by_time(Micros since, Micros until, size_t count);
// For records other than samples, such as log entries.
bool query_allows_time(const Query *query, Micros time);
// The values of `since` and `until`, or TIME_UNKNOWN.
Micros query_get_start_time(const Query *query);
Micros query_get_end_time(const Query *query);
// Whether it can exclude a failure that is happening now. `since` alone cannot.
bool query_may_exclude_recent(const Query *query);
bool query_allows_step(const Query *query, const Graph *graph, Slice step);
// Fails, and suggests the closest names, if `graph` lacks the query's step or PCollection.
[[nodiscard]] bool query_check_names(const Query *query, const Graph *graph, Error *error);
// The number of texts on which a regular expression hit its limit. If not 0, the result is partial.
size_t query_count_undecided(const Query *query);
// Whether it has a condition that applies only to samples, not to log entries.
bool query_needs_sample(const Query *query);
// The number of ids in --id.
size_t query_count_ids(const Query *query);
