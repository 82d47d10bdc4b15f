#include "analysis/diagnosis/likely_failures.h"

#include "base/hash.h"
#include "base/id_map.h"
#include "decode/value/field_path.h"

#include <math.h>

constexpr double MAX_P_VALUE = 0.002;

typedef struct {
    VEC(uint64_t) features; // of one value; distinct
    uint64_t structure;
    IdMap seen;
    Buffer path, text;
    Arena arena;
    ValueBuilder builder;
} FeatureCollector;

static void add_feature(FeatureCollector *collector, uint64_t feature) {
    if ((*id_map_add(&collector->seen, feature))++ == 0)
        VEC_PUSH(collector->features, feature);
}

static WalkAction collect_leaf(void *context, const WalkNode *node) {
    FeatureCollector *collector = context;
    uint64_t typed_path = hash_bytes(node->path, node->value->kind);
    collector->structure += typed_path;
    add_feature(collector, typed_path);
    collector->text.size = 0;
    append_plain_value(&collector->text, node->value);
    add_feature(collector, hash_bytes(buffer_view(&collector->text), typed_path));
    return WALK_CONTINUE;
}

static void collect_features(FeatureCollector *collector, const Value *value) {
    collector->features.count = collector->path.size = collector->structure = 0;
    id_map_free(&collector->seen);
    arena_reset(&collector->arena);
    builder_reset(&collector->builder);
    path_walk(&collector->path, value, 0, &collector->builder, collect_leaf, collector);
    add_feature(collector, hash_number(collector->structure, 0));
}

static IdMap count_features(FeatureCollector *collector, ValueList values) {
    IdMap counts = {};
    for (size_t i = 0; i < values.count; i++) {
        collect_features(collector, &values.items[i].value);
        for (size_t j = 0; j < collector->features.count; j++)
            ++*id_map_add(&counts, collector->features.items[j]);
    }
    return counts;
}

// Returns false if no feature is significant.
static bool find_rarest_feature(FeatureCollector *collector, ValueList inputs, ValueList failing,
                                uint64_t *rarest) {
    CLEANUP(id_map_free) IdMap in_inputs = count_features(collector, inputs);
    CLEANUP(id_map_free) IdMap in_failing = count_features(collector, failing);
    size_t min_count = inputs.count;
    // The collector still has the features of the last failing value.
    for (size_t i = 0; i < collector->features.count; i++) {
        uint64_t feature = collector->features.items[i];
        size_t count = id_map_get(&in_inputs, feature);
        if (id_map_get(&in_failing, feature) == failing.count && count < min_count) {
            min_count = count;
            *rarest = feature;
        }
    }
    // The first failing value only names the feature; the others are the evidence.
    return min_count &&
           pow((double)min_count / (double)inputs.count, (double)failing.count - 1) < MAX_P_VALUE;
}

ValueList exclude_likely_failures(ValueList inputs, ValueList failing, Arena *arena) {
    FeatureCollector collector = {.builder.arena = &collector.arena};
    uint64_t feature = 0;
    if (failing.count && find_rarest_feature(&collector, inputs, failing, &feature)) {
        ValueList all = inputs;
        inputs.items = ARENA_ARRAY(arena, ComparedValue, all.count);
        inputs.count = 0;
        for (size_t i = 0; i < all.count; i++) {
            collect_features(&collector, &all.items[i].value);
            if (!id_map_get(&collector.seen, feature))
                inputs.items[inputs.count++] = all.items[i];
        }
    }
    VEC_FREE(collector.features);
    id_map_free(&collector.seen);
    buffer_free(&collector.path);
    buffer_free(&collector.text);
    builder_free(&collector.builder);
    arena_free(&collector.arena);
    return inputs;
}
