#include "query/query.h"

#include "base/hash.h"
#include "base/terminal_escape.h"
#include "base/utf8.h"
#include "job/graph/names.h"
#include "query/filter.h"
#include "store/load/file_metadata.h"

#include <wctype.h>

// Workers write a batch about every 30 seconds, so a sample is in a file by this much later.
#define USUAL_WRITE_DELAY (5 * MICROS_PER_MINUTE)
#define MIN_ID_DIGITS 6
// The context that an error message shows on each side of the error location.
#define ERROR_CONTEXT_WIDTH 60

typedef struct {
    uint64_t bits, mask;
} IdPrefix;

struct Query {
    Slice step, pcollection;
    bool only_failed, step_is_failing;
    Micros since, until; // TIME_UNKNOWN where not given
    VEC(IdPrefix) ids;
    SampleSearch grep, search;
    Filter *filter;
    Arena arena;
};

// Appends `text` and a caret under `offset` to the error's message. Returns false.
static bool add_error_caret(const char *option, Slice text, size_t offset, Error *error) {
    if (!error)
        return false;
    size_t start = offset > ERROR_CONTEXT_WIDTH ? offset - ERROR_CONTEXT_WIDTH : 0;
    while (start > 0 && (text.data[start] & 0xc0) == 0x80)
        start--;
    Slice before = slice_skip(slice_limit(text, offset), start);
    CLEANUP(buffer_free) Buffer shown = {};
    append_safe(&shown, before, SAFE_ONE_LINE);
    append_safe_fitted(&shown, slice_skip(text, offset), ERROR_CONTEXT_WIDTH, SAFE_ONE_LINE);
    size_t column = 1;
    for (size_t i = 0; i < offset && i < text.size; i++)
        column += (text.data[i] & 0xc0) != 0x80;
    Error cause = *error;
    error_set(error, ERROR_USAGE, "%s, column %zu: %s\n  %s\n  %*s^", option, column, cause.message,
              buffer_get_text(&shown), (int)measure_width(before, SIZE_MAX, SAFE_ONE_LINE), "");
    return error_advise(error, "%s", cause.advice);
}

static bool parse_time_option(const char *option, const char *text, Micros now, Micros *time,
                              Error *error) {
    *time = TIME_UNKNOWN;
    return !text || parse_user_time(make_slice(text), now, time, error) ||
           error_locate(error, "%s", option);
}

static bool parse_time_options(Query *query, const QueryOptions *options, Micros now,
                               Error *error) {
    if (!parse_time_option("--since", options->since, now, &query->since, error) ||
        !parse_time_option("--until", options->until, now, &query->until, error))
        return false;
    return !options->since || !options->until || query->since <= query->until ||
           error_set(error, ERROR_USAGE, "--since %s is after --until %s", options->since,
                     options->until);
}

static bool parse_id_option(Query *query, const char *text, Error *error) {
    for (Slice rest = make_slice(text), id; slice_split(&rest, ',', &id);) {
        id = slice_trim(id);
        char digits[HASH_DIGITS];
        memset(digits, '0', sizeof digits);
        memcpy(digits, id.data, MIN_OF(id.size, sizeof digits));
        IdPrefix start;
        if (id.size < MIN_ID_DIGITS || id.size > HASH_DIGITS ||
            !parse_hash((Slice){digits, sizeof digits}, &start.bits)) {
            query->ids.count = 0;
            break;
        }
        start.mask = UINT64_MAX << 4 * (HASH_DIGITS - id.size);
        VEC_PUSH(query->ids, start);
    }
    if (!text || query->ids.count)
        return true;
    error_set(error, ERROR_USAGE, "--id: '%s' is not a sample id", text);
    return error_advise(error, "An id is %d hexadecimal digits; a prefix needs at least %d.",
                        HASH_DIGITS, MIN_ID_DIGITS);
}

static bool has_uppercase(Slice text) {
    while (text.size) {
        uint32_t point;
        size_t length = utf8_decode(text, &point);
        if (length && iswupper((wint_t)point))
            return true;
        text = slice_skip(text, length ? length : 1);
    }
    return false;
}

static bool parse_expression_options(Query *query, const QueryOptions *options, Micros now,
                                     Error *error) {
    Slice search = make_slice(options->search), grep = make_slice(options->grep);
    Slice where = make_slice(options->where);
    size_t offset;
    if (search.size)
        query->search = search_create(pattern_from_text(search, !has_uppercase(search)));
    if (grep.data) {
        query->grep = search_create(pattern_from_regex(grep, &offset, error));
        if (!query->grep.pattern)
            return add_error_caret("--grep", grep, offset, error);
    }
    if (slice_trim(where).size == 0)
        return true;
    query->filter = filter_parse(where, now, &offset, error);
    return query->filter || add_error_caret("--where", where, offset, error);
}

Query *query_new(const QueryOptions *options, Error *error) {
    Query *query = NEW(Query);
    query->step = arena_copy(&query->arena, make_slice(options->step));
    query->pcollection = arena_copy(&query->arena, make_slice(options->pcollection));
    query->only_failed = options->only_failed;
    query->step_is_failing = options->step_is_failing;
    Micros now = get_wall_time();
    if (parse_time_options(query, options, now, error) &&
        parse_id_option(query, options->id, error) &&
        parse_expression_options(query, options, now, error))
        return query;
    query_free(query);
    return nullptr;
}

void query_free(Query *query) {
    if (!query)
        return;
    pattern_free(query->grep.pattern);
    pattern_free(query->search.pattern);
    filter_free(query->filter);
    VEC_FREE(query->ids);
    arena_free(&query->arena);
    free(query);
}

bool query_check_filter(Slice filter, size_t *offset, Error *error) {
    *offset = 0;
    if (slice_trim(filter).size == 0)
        return true;
    Filter *parsed = filter_parse(filter, get_wall_time(), offset, error);
    bool is_valid = parsed != nullptr;
    filter_free(parsed);
    return is_valid;
}

const SampleSearch *query_get_search(const Query *query) {
    return !query ? nullptr : query->search.pattern ? &query->search : &query->grep;
}

size_t query_count_undecided(const Query *query) {
    return query ? pattern_count_undecided(query->grep.pattern) +
                       filter_count_undecided(query->filter)
                 : 0;
}

static bool has_id(const Query *query, uint64_t id) {
    for (size_t i = 0; i < query->ids.count; i++)
        if ((id & query->ids.items[i].mask) == query->ids.items[i].bits)
            return true;
    return false;
}

static bool matches_step(const Query *query, Sample *sample) {
    if (query->step_is_failing && !sample->failed)
        return false;
    Slice step =
        query->step_is_failing ? sample_get_exception(sample)->step : sample_get_step(sample);
    return step_is_named(loaded_job_get_graph(sample->run), step, query->step);
}

// The cheapest tests come first.
bool query_matches(const Query *query, Sample *sample) {
    return !query ||
           ((!query->only_failed || sample->failed) &&
            query_allows_time(query, sample->sampled_at) &&
            (!query->pcollection.data ||
             pcollection_is_named(loaded_job_get_graph(sample->run), sample->pcollection,
                                  query->pcollection)) &&
            (!query->step.data || matches_step(query, sample)) &&
            (!query->ids.count || has_id(query, sample_get_id(sample))) &&
            search_matches(&query->search, sample) && search_matches(&query->grep, sample) &&
            (!query->filter || filter_matches(query->filter, sample)));
}

bool query_allows_pcollection(const Query *query, const Graph *graph,
                              const PCollection *pcollection) {
    // A PCollection without a known producer may still be attributed to any step.
    if (!query || !pcollection || !pcollection->producer)
        return true;
    return (!query->pcollection.data ||
            pcollection_is_named(graph, pcollection, query->pcollection)) &&
           (query->step_is_failing || query_allows_step(query, graph, pcollection->producer->name));
}

static bool filter_allows_pcollection(const void *query, const Graph *graph,
                                      const PCollection *pcollection) {
    return query_allows_pcollection(query, graph, pcollection);
}

FileFilter query_get_file_filter(const Query *query) {
    if (!query)
        return (FileFilter){};
    return (FileFilter){get_min_update_time(query->since), filter_allows_pcollection, query};
}

FileSelection select_files_by_time(Micros since, Micros until, size_t count) {
    return (FileSelection){count, get_min_update_time(since),
                           .max_time = until == TIME_UNKNOWN ? 0 : until + USUAL_WRITE_DELAY};
}

bool query_allows_time(const Query *query, Micros time) {
    if (!query || (query->since == TIME_UNKNOWN && query->until == TIME_UNKNOWN))
        return true;
    return time != TIME_UNKNOWN && time >= query->since &&
           (query->until == TIME_UNKNOWN || time < query->until);
}

Micros query_get_start_time(const Query *query) {
    return query ? query->since : TIME_UNKNOWN;
}

Micros query_get_end_time(const Query *query) {
    return query ? query->until : TIME_UNKNOWN;
}

bool query_may_exclude_recent(const Query *query) {
    return query && (query_needs_sample(query) || query->step.data || query->until != TIME_UNKNOWN);
}

bool query_allows_step(const Query *query, const Graph *graph, Slice step) {
    return !query || !query->step.data || step_is_named(graph, step, query->step);
}

bool query_check_names(const Query *query, const Graph *graph, Error *error) {
    return !query ||
           ((!query->step.data || check_step_name(graph, query->step, error)) &&
            (!query->pcollection.data || check_pcollection_name(graph, query->pcollection, error)));
}

bool query_needs_sample(const Query *query) {
    return query && (query->pcollection.data || query->ids.count || query->filter ||
                     query->grep.pattern || query->search.pattern);
}

size_t query_count_ids(const Query *query) {
    return query ? query->ids.count : 0;
}
