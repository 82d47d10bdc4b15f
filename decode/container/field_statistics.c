// Collects the statistics of the values at each path.
#include "decode/container/infer.h"
#include "decode/container/names.h"

#define MAX_ANALYZED_VALUES 32
#define MAX_EXAMPLE_BYTES 200

// Features of one string. The low bits contain an ErrorMatch and two IdMatch values.
enum {
    PCOLLECTION_SHIFT = 3,
    TRANSFORM_SHIFT = 5,
    FOUND_BINARY = 1 << 7,
    FOUND_ID = 1 << 8,
    FOUND_SPACED = 1 << 9,
    FOUND_NUMERIC = 1 << 10,
    FOUND_INSTRUCTION = 1 << 11,
    FOUND_LOG_LEVEL = 1 << 12,
    FOUND_URN = 1 << 13,
    FOUND_WORKER_ID = 1 << 14,
    FOUND_RESOURCE_NAME = 1 << 15,
};

static uint32_t analyze_string(const RecordTree *tree, Slice text) {
    if (!starts_as_text(text))
        return FOUND_BINARY;
    uint32_t found = slice_contains(slice_limit(text, KIB), S(" ")) ? FOUND_SPACED : 0;
    if (!is_id_like(text))
        return found;
    IdMatch match = match_pcollection_id(tree->hints, text);
    Slice inner = match == ID_KNOWN ? (Slice){} : parse_resource_id(tree->hints, text);
    if (inner.data) {
        match = MAX_OF(match_pcollection_id(tree->hints, inner), ID_PATTERN);
        found |= FOUND_RESOURCE_NAME;
    }
    found |= FOUND_ID | match << PCOLLECTION_SHIFT;
    if (found & 3 << PCOLLECTION_SHIFT && !tree->hints->knows_transform)
        return found;
    return found | match_transform_id(tree->hints, text) << TRANSFORM_SHIFT |
           (slice_consists_of(text, is_digit) ? FOUND_NUMERIC : 0) |
           (is_instruction(text) ? FOUND_INSTRUCTION : 0) |
           (has_transform_pattern(text) ? FOUND_WORKER_ID : 0) |
           (is_log_level(text) ? FOUND_LOG_LEVEL : 0) |
           (slice_starts_with(text, S("beam:")) ? FOUND_URN : 0);
}

static void count_features(FieldStats *stats, uint32_t found) {
    stats->pcollections[found >> PCOLLECTION_SHIFT & 3]++;
    stats->transforms[found >> TRANSFORM_SHIFT & 3]++;
    stats->binary += !!(found & FOUND_BINARY);
    stats->ids += !!(found & FOUND_ID);
    stats->spaced += !!(found & FOUND_SPACED);
    stats->numeric += !!(found & FOUND_NUMERIC);
    stats->instructions += !!(found & FOUND_INSTRUCTION);
    stats->log_levels += !!(found & FOUND_LOG_LEVEL);
    stats->worker_ids += !!(found & FOUND_WORKER_ID);
    stats->resource_names += !!(found & FOUND_RESOURCE_NAME);
    stats->urns += !!(found & FOUND_URN);
}

static void analyze_time(const RecordTree *tree, const TreeNode *node, FieldStats *stats) {
    Micros time;
    if (!node_get_time(node, &time, &stats->time_form) || !is_in_job_lifetime(tree->hints, time))
        return;
    if (stats->times++ == 0)
        stats->first_time = stats->earliest = stats->latest = time;
    stats->earliest = MIN_OF(stats->earliest, time);
    stats->latest = MAX_OF(stats->latest, time);
}

static void analyze_integer(const TreeNode *node, FieldStats *stats) {
    uint64_t number;
    if (!node_get_integer(node, &number))
        return;
    stats->min_integer = stats->integers++ ? MIN_OF(stats->min_integer, number) : number;
    stats->max_integer = MAX_OF(stats->max_integer, number);
}

static void count_error(FieldStats *stats, ErrorMatch match) {
    stats->errors += match != ERROR_NO_MATCH;
    stats->error_match = MAX_OF(stats->error_match, match);
}

static bool test_element(RecordTree *tree, Slice text, FieldStats *stats) {
    Micros event_time = TIME_UNKNOWN;
    unsigned traits = get_element_traits(text, &tree->scratch, &event_time);
    if (!traits)
        return false;
    if (stats->elements++ == 0)
        stats->first_time = event_time;
    stats->traits |= traits;
    stats->prefixed += !!(traits & TRAIT_PREFIXED);
    // These two formats may also be the start or the end of an error text.
    if (traits == TRAIT_GO || traits == TRAIT_PREFIXED)
        count_error(stats, match_error_text(text));
    return true;
}

// Returns true if the value may change the result of inference.
static bool update_string_stats(RecordTree *tree, const TreeNode *node, bool is_analyzed) {
    SchemaPath *path = node->path;
    FieldStats *stats = &path->stats;
    if (stats->elements >= MAX_TESTED_ELEMENTS ||
        (!is_analyzed && path->role != ROLE_NONE && path->role != ROLE_ELEMENT))
        return false;
    if (!path->last_value.data || !slice_equal(path->last_value, node->text)) {
        if (test_element(tree, node->text, stats)) {
            stats->tested++;
            return true;
        }
        path->last_value = node->text;
        path->last_features =
            match_error_text(node->text) | (is_analyzed ? analyze_string(tree, node->text) : 0);
    }
    if (is_analyzed)
        count_features(stats, path->last_features);
    stats->tested += node->text.size > 7 || !is_no_error_value(node->text);
    ErrorMatch match = path->last_features & 7, before = stats->error_match;
    count_error(stats, match);
    return match > before;
}

static void store_example(RecordTree *tree, const TreeNode *node) {
    Slice text = node_has_text(node)
                     ? slice_limit(node->text, MAX_EXAMPLE_BYTES)
                     : arena_format(&tree->scratch, "%llu", (unsigned long long)node->integer);
    node->path->example = arena_copy(&tree->path_arena, text);
}

static bool update_node_stats(RecordTree *tree, const TreeNode *node) {
    SchemaPath *path = node->path;
    FieldStats *stats = &path->stats;
    if (stats->filled++ == 0 && tree->keeps_examples)
        store_example(tree, node);
    stats->containers += node->kind >= NODE_OBJECT;
    stats->truncated += node->is_truncated;
    bool is_analyzed = stats->analyzed < MAX_ANALYZED_VALUES && !node->is_truncated,
         is_new = is_analyzed;
    stats->analyzed += is_analyzed;
    if (node->kind == NODE_STRING) {
        stats->strings++;
        stats->blanks += node->text.size < 8 && is_no_error_value(node->text);
        stats->opened += node->is_opened && !node->is_corrupt;
        stats->max_size = MAX_OF(stats->max_size, node->text.size);
        bool holds_structure = path->is_open || stats->opened == stats->strings;
        if (!node->is_truncated && (is_analyzed || !holds_structure))
            is_new |= update_string_stats(tree, node, is_analyzed);
    } else if (is_analyzed && node->kind < NODE_WORD) {
        stats->numeric++;
    }
    if (is_analyzed) {
        stats->parents += path->last_parent;
        analyze_integer(node, stats);
    }
    if (is_analyzed && stats->elements == 0)
        analyze_time(tree, node, stats);
    return is_new || stats->filled == 1;
}

static bool update_child_stats(RecordTree *tree, const TreeNode *parent, const TreeNode *first) {
    uint64_t serial = tree->retired + (uint64_t)(parent - tree->nodes.items) + 1;
    bool is_new = false;
    for (const TreeNode *node = first; node <= parent + parent->descendants;
         node += node->descendants + 1) {
        SchemaPath *path = node->path;
        path->stats.repeats |= path->last_parent == serial;
        path->last_parent = serial;
        if (node_is_filled(node))
            is_new |= update_node_stats(tree, node);
        if (node->descendants)
            is_new |= update_child_stats(tree, node, node + 1);
    }
    return is_new;
}

bool update_field_stats(RecordTree *tree) {
    const TreeNode *root = tree->nodes.items;
    return update_child_stats(tree, root, root + 1 + tree->carried);
}

void reset_field_stats(RecordTree *tree) {
    FOR_EACH_PATH (path, tree) {
        path->stats = (FieldStats){};
        path->misses = 0;
        path->is_open = path->is_duplicate = false;
        path->role = path->forced_role = ROLE_NONE;
    }
}
