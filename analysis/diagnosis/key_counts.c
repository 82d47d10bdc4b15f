#include "analysis/diagnosis/key_counts.h"

#include "decode/value/field_path.h"
#include "decode/value/json.h"
#include "job/graph/stages.h"
#include "job/logs/slow_step.h"
#include "store/load/file_metadata.h"

typedef struct {
    const PCollection *pcollection;
    size_t sample_count;
    HashMap matches; // KeyMatches by key
} KeyCounter;

const Step *find_enclosing_step(const Graph *graph, Slice name) {
    for (;;) {
        const Step *step = name.size ? graph_find_step(graph, name) : nullptr;
        size_t slash = slice_find_last(name, S("/"));
        if (step || slash == SLICE_NOT_FOUND)
            return step;
        name = slice_limit(name, slash);
    }
}

void key_counts_add_reported_keys(KeyCounts *counts, const LoadedJob *run) {
    const Graph *graph = loaded_job_get_graph(run);
    CLEANUP(map_free) HashMap step_names = {};
    size_t count;
    const LogEntry *entries = log_snapshot_get_entries(loaded_job_get_logs(run), &count);
    for (size_t i = 0; i < count; i++) {
        const SlowStepWarning *warning = entries[i].message.slow_step;
        if (!warning || warning->kind != SLOW_HOT_KEY)
            continue;
        if (warning->key.data)
            map_add(&counts->keys, warning->key, nullptr);
        bool is_new;
        map_add(&step_names, entries[i].step, &is_new);
        const Step *step = is_new ? find_enclosing_step(graph, entries[i].step) : nullptr;
        if (step)
            VEC_PUSH(counts->steps, step);
    }
    json_t *details = loaded_job_get_status(run)->resources[RESOURCE_STAGES].json;
    if (!details || !counts->steps.count)
        return;
    auto stages = stages_parse(loaded_job_get_latest(run), graph, details, &counts->arena);
    for (size_t i = 0; i < stages.count; i++)
        if (stages.items[i].stragglers.hot_key.size)
            map_add(&counts->keys, stages.items[i].stragglers.hot_key, nullptr);
}

static bool is_input_or_output(const PCollection *pcollection, const Step *step) {
    for (size_t i = 0; i < pcollection->consumers.count; i++)
        if (step_is_within(pcollection->consumers.items[i], step))
            return true;
    return step_is_within(pcollection->producer, step);
}

static KeyCounter *intern_counter(KeyCounts *counts, const PCollection *pcollection) {
    bool is_new;
    size_t index = map_add(&counts->pcollections, pcollection->name, &is_new);
    MapEntry *entry = &counts->pcollections.entries.items[index];
    for (size_t i = 0; is_new && !entry->value && i < counts->steps.count; i++)
        if (is_input_or_output(pcollection, counts->steps.items[i])) {
            KeyCounter *counter = entry->value = ARENA_NEW(&counts->arena, KeyCounter);
            counter->pcollection = pcollection;
        }
    return entry->value;
}

static Slice format_key_filter(const Value *key, Arena *arena) {
    Buffer filter = {};
    buffer_append(&filter, S("value[0] == "));
    json_write(&filter, key);
    return arena_move(arena, &filter);
}

static void count_sample(KeyCounts *counts, KeyCounter *counter, Sample *sample) {
    counter->sample_count++;
    const Value *pair = &sample_get_element(sample)->value;
    if (pair->kind != VALUE_LIST || pair->count != 2 || pair->items->kind >= VALUE_LIST)
        return;
    counts->scratch.size = 0;
    append_plain_value(&counts->scratch, pair->items);
    Slice key = buffer_view(&counts->scratch);
    if (map_find(&counts->keys, key) == MAP_ABSENT)
        return;
    KeyMatches *matches = map_get(&counter->matches, key);
    if (!matches) {
        map_put(&counter->matches, key, matches = ARENA_NEW(&counts->arena, KeyMatches));
        matches->pcollection = counter->pcollection;
        matches->filter = format_key_filter(pair->items, &counts->arena);
    }
    matches->match_count++;
    matches->last_match = sample->number;
}

void key_counts_add_segment(KeyCounts *counts, const Segment *segment, const LogSnapshot *logs,
                            Sample *sample) {
    if (!counts->keys.entries.count)
        return;
    Micros min_time = loaded_job_get_options(sample->run)->filter.min_update_time;
    sample_enter_segment(sample, segment, logs, true);
    for (uint32_t entry = 0; entry < segment->count; entry++) {
        sample_move_to_entry(sample, entry);
        KeyCounter *counter = intern_counter(counts, sample->pcollection);
        if (counter && !is_written_before(sample->sampled_at, min_time))
            count_sample(counts, counter, sample);
    }
}

KeyMatches key_counts_find_matches(const KeyCounts *counts, const Step *step, Slice key) {
    KeyMatches best = {};
    for (size_t i = 0; i < counts->pcollections.entries.count; i++) {
        const KeyCounter *counter = counts->pcollections.entries.items[i].value;
        const KeyMatches *matches = counter ? map_get(&counter->matches, key) : nullptr;
        if (!matches || !is_input_or_output(counter->pcollection, step))
            continue;
        if (matches->match_count > best.match_count ||
            (matches->match_count == best.match_count && matches->last_match < best.last_match)) {
            best = *matches;
            best.sample_count = counter->sample_count;
        }
    }
    return best;
}

void key_counts_free(KeyCounts *counts) {
    for (size_t i = 0; i < counts->pcollections.entries.count; i++) {
        KeyCounter *counter = counts->pcollections.entries.items[i].value;
        if (counter)
            map_free(&counter->matches);
    }
    VEC_FREE(counts->steps);
    map_free(&counts->keys);
    map_free(&counts->pcollections);
    buffer_free(&counts->scratch);
    arena_free(&counts->arena);
}
