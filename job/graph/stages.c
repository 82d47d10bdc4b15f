#include "job/graph/stages.h"

#include "job/api_json.h"

static int compare_steps(const void *left, const void *right) {
    return ORDER_OF((*(const Step *const *)left)->index, (*(const Step *const *)right)->index);
}

static int compare_stages(const void *left, const void *right) {
    const Stage *a = left, *b = right;
    int order = a->step_count && b->step_count ? compare_steps(a->steps, b->steps)
                                               : ORDER_OF(b->step_count, a->step_count);
    return order ? order : slice_compare(a->id, b->id);
}

// The runner splits some steps into several components of a stage.
static void parse_steps(Stage *stage, json_t *components, const Graph *graph, Arena *arena) {
    const Step **steps = ARENA_ARRAY(arena, const Step *, json_array_size(components));
    size_t count = 0, index;
    json_t *component;
    json_array_foreach(components, index, component) {
        const Step *step = graph_find_step(graph, api_get_text(component, "originalTransform"));
        steps[count] = step ? step : graph_find_step(graph, api_get_text(component, "userName"));
        count += steps[count] != nullptr;
    }
    qsort(steps, count, sizeof(const Step *), compare_steps);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || steps[i] != steps[i - 1])
            steps[stage->step_count++] = steps[i];
    stage->steps = steps;
}

static void parse_hot_keys(StageStragglers *stragglers, json_t *keys, Arena *arena) {
    const char *hash;
    json_t *key;
    json_object_foreach(keys, hash, key) {
        Micros age = api_get_duration(key, "hotKeyAge");
        if (stragglers->has_hot_key && age <= stragglers->hot_key_age)
            continue;
        stragglers->has_hot_key = true;
        stragglers->hot_key_age = age;
        stragglers->hot_key = arena_copy(arena, api_get_text(key, "key"));
        stragglers->is_key_truncated = json_is_true(api_get(key, "keyTruncated"));
    }
}

static StageStragglers parse_stragglers(json_t *summary, Arena *arena) {
    json_t *recent = api_get(summary, "recentStragglers"), *straggler, *cause;
    double total = api_to_number(api_get(summary, "totalStragglerCount"), 0);
    StageStragglers stragglers = {.count = (int64_t)json_array_size(recent), .start = TIME_UNKNOWN};
    if (total > (double)stragglers.count && total < 1e18)
        stragglers.count = (int64_t)total;
    size_t i;
    json_array_foreach(recent, i, straggler) {
        json_t *batch = api_get(straggler, "batchStraggler");
        Micros start =
            api_get_time(batch ? batch : api_get(straggler, "streamingStraggler"), "startTime");
        if (start != TIME_UNKNOWN && (stragglers.start == TIME_UNKNOWN || start < stragglers.start))
            stragglers.start = start;
        const char *name;
        json_object_foreach(api_get(batch, "causes"), name, cause) {
            parse_hot_keys(&stragglers, api_get(cause, "hotKey.detectedHotKeys"), arena);
            stragglers.has_hot_key |= api_get(cause, "hotKey") != nullptr;
        }
    }
    return stragglers;
}

static void parse_execution(Stage *stage, json_t *summary, Arena *arena) {
    stage->state = arena_copy(arena, api_get_text(summary, "state"));
    slice_strip_prefix(&stage->state, S("EXECUTION_STATE_"));
    Micros start = api_get_time(summary, "startTime"), end = api_get_time(summary, "endTime");
    stage->start = start > 0 ? start : TIME_UNKNOWN;
    // The end of a running stage is a prediction.
    bool has_ended = slice_is_among(stage->state, "SUCCEEDED FAILED CANCELLED");
    stage->end = has_ended && start > 0 && end >= start ? end : TIME_UNKNOWN;
    stage->progress = api_to_number(api_get(summary, "progress.currentProgress"), -1);
    stage->stragglers = parse_stragglers(api_get(summary, "stragglerSummary"), arena);
}

static Stage make_stage(Slice name, Slice id, Arena *arena) {
    return (Stage){arena_copy(arena, name), arena_copy(arena, id), .start = TIME_UNKNOWN,
                   .end = TIME_UNKNOWN, .progress = -1};
}

StageList stages_parse(const Job *job, const Graph *graph, json_t *details, Arena *arena) {
    json_t *described = api_get(job->resource, "pipelineDescription.executionPipelineStage");
    json_t *summaries = api_get(details, "stages"), *item;
    Stage *items =
        ARENA_ARRAY(arena, Stage, json_array_size(described) + json_array_size(summaries));
    StageList stages = {.items = items};
    size_t i;
    json_array_foreach(described, i, item) {
        items[i] = make_stage(api_get_text(item, "name"), api_get_text(item, "id"), arena);
        parse_steps(&items[stages.count++], api_get(item, "componentTransform"), graph, arena);
    }
    json_array_foreach(summaries, i, item) {
        Slice label = api_get_text(item, "stageId");
        const Stage *known = stages_find(&stages, label);
        if (!known)
            items[stages.count++] = make_stage((Slice){}, label, arena);
        parse_execution(&items[known ? (size_t)(known - items) : stages.count - 1], item, arena);
    }
    qsort(items, stages.count, sizeof *items, compare_stages);
    return stages;
}

const Stage *stages_find(const StageList *stages, Slice label) {
    for (size_t i = 0; label.size && i < stages->count; i++)
        if (slice_equal(stages->items[i].name, label) || slice_equal(stages->items[i].id, label))
            return &stages->items[i];
    return nullptr;
}

Slice stage_get_first_step(const Stage *stage) {
    return stage && stage->step_count ? stage->steps[0]->name : (Slice){};
}
