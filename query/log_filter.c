#include "query/log_filter.h"

static const struct {
    const char *names; // the first is printed
    const char *service_name;
} severities[] = {
    [IMPORTANCE_DEBUG] = {"debug default all", "DEFAULT"},
    // The service ranks an entry without a severity below INFO, yet such entries are shown as info.
    [IMPORTANCE_DETAILED] = {"info notice detailed basic", "DEFAULT"},
    [IMPORTANCE_BASIC] = {"info", "DEFAULT"},
    [IMPORTANCE_WARNING] = {"warning warn", "WARNING"},
    [IMPORTANCE_ERROR] = {"error critical", "ERROR"},
};

Slice get_severity_name(Importance importance) {
    Slice names = make_slice(severities[importance].names);
    return slice_limit(names, slice_find(names, S(" ")));
}

Slice get_log_name(const JobMessage *message) {
    return message->log.size ? message->log : S("job-message");
}

static bool parse_severity(const char *text, Importance *importance, Error *error) {
    for (*importance = IMPORTANCE_DEBUG; *importance <= IMPORTANCE_ERROR; ++*importance)
        for (Slice names = make_slice(severities[*importance].names), name;
             slice_split(&names, ' ', &name);)
            if (slice_equal_nocase(name, slice_trim(make_slice(text))))
                return true;
    return error_set(error, ERROR_USAGE,
                     "--severity must be debug, info, warning or error, not '%s'", text);
}

// Returns worker for projects/P/logs/dataflow.googleapis.com%2Fworker, too.
static Slice get_short_log_name(Slice name) {
    name = slice_skip(name, slice_find_last(name, S("/")) + 1);
    size_t offset = slice_find_nocase(name, S("%2F"));
    return offset == SLICE_NOT_FOUND ? name : slice_skip(name, offset + strlen("%2F"));
}

LogFilterOptions parse_log_filter_words(Slice words, Arena *arena) {
    LogFilterOptions options = {};
    const struct {
        Slice key;
        const char **value;
    } keys[] = {{S("severity:"), &options.severity},
                {S("log:"), &options.log},
                {S("step:"), &options.step},
                {S("since:"), &options.since},
                {S("until:"), &options.until}};
    Buffer regex = {};
    for (Slice word; (words = slice_trim(words)).size;) {
        size_t index = 0;
        while (index < COUNT_OF(keys) && !slice_strip_prefix(&words, keys[index].key))
            index++;
        bool has_key = index < COUNT_OF(keys);
        word = S("");
        slice_split(&words, has_key && slice_strip_prefix(&words, S("\"")) ? '"' : ' ', &word);
        if (has_key)
            *keys[index].value = word.size ? arena_copy(arena, word).data : nullptr;
        else
            buffer_format(&regex, "%s%.*s", regex.size ? " " : "", SLICE_ARG(word));
    }
    options.grep = regex.size ? arena_move(arena, &regex).data : nullptr;
    return options;
}

bool log_filter_init(LogFilter *filter, const LogFilterOptions *options, Error *error) {
    *filter = (LogFilter){};
    Arena *arena = &filter->arena;
    size_t offset;
    if (!parse_severity(options->severity ? options->severity : "warning", &filter->min_importance,
                        error))
        return false;
    filter->query = query_new(
        &(QueryOptions){.step = options->step, .since = options->since, .until = options->until},
        error);
    if (!filter->query)
        return false;
    if (options->grep &&
        !(filter->pattern = pattern_from_regex(make_slice(options->grep), &offset, error)))
        return error_locate(error, "--grep, at byte %zu", offset);
    if (options->log)
        filter->log = arena_copy(arena, get_short_log_name(make_slice(options->log)));
    filter->scope = (LogScope){
        .since = arena_copy(arena, make_slice(options->since)).data,
        .until = arena_copy(arena, make_slice(options->until)).data,
        .step = arena_copy(arena, make_slice(options->step)).data,
        .severity = severities[filter->min_importance].service_name,
        .log = filter->log.data,
        .text = filter->pattern ? arena_copy(arena, pattern_get_literal(filter->pattern)).data
                                : nullptr,
    };
    return true;
}

void log_filter_free(LogFilter *filter) {
    if (filter->query)
        query_free(filter->query);
    pattern_free(filter->pattern);
    arena_free(&filter->arena);
    *filter = (LogFilter){};
}

LogEntryList log_filter_select(const LogFilter *filter, const LogSnapshot *logs,
                               const Graph *graph) {
    LogEntryList selected = {};
    CLEANUP(arena_free) Arena scratch = {};
    size_t count;
    const LogEntry *entries = log_snapshot_get_entries(logs, &count);
    for (size_t i = 0; i < count; i++) {
        const JobMessage *message = &entries[i].message;
        arena_reset(&scratch);
        if (message->importance >= filter->min_importance &&
            (!filter->log.size || slice_equal_nocase(get_log_name(message), filter->log)) &&
            query_allows_time(filter->query, message->time) &&
            query_allows_step(filter->query, graph, entries[i].step) &&
            (!filter->pattern || pattern_find(filter->pattern, message->text, &scratch, nullptr)))
            VEC_PUSH(selected, &entries[i]);
    }
    return selected;
}
