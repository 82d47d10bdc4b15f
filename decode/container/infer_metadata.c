// Infers which paths contain a sample's PCollection, time and exception. Key names mainly break
// ties between fields of similar content.
#include "decode/container/infer.h"

#include <math.h>

// Numbers that match the timestamp range by accident are spread more widely than this.
#define MAX_TIME_RANGE (60 * MICROS_PER_DAY)

// Ranks of an error path, by its strongest evidence. Prose is text with spaces.
enum {
    RANK_PER_ERROR_MATCH = 100,
    RANK_NAMED_PROSE = 290,
    RANK_PROSE_WITH_IDS = 280,
    RANK_CLASS_NAME = 200,
    RANK_NAMED_WORD = 150,
    RANK_WORD_WITH_IDS = 140,
    RANK_WEAK_ERROR = 100,
    PENALTY_QUOTED_ELEMENT = 250,
};
// Terms of a PCollection path's rank. Their sum is below RANK_PER_ID_MATCH.
enum {
    MAX_COVERAGE_BONUS = 400,
    MAX_PURITY_BONUS = 200,
    BONUS_PLAIN_ID = 200,
    BONUS_COLLECTION_NAME = 20,
    BONUS_NOT_OUTPUT = 10,
};
// Terms of an instruction or transform path's rank.
enum {
    RANK_ID_MATCH = 100,
    RANK_NAMED_TRANSFORM = 50,
    BONUS_FAILURE_ONLY = 40,
    BONUS_BESIDE_ERROR = 20,
    BONUS_FAILURE_NAME = 10,
    BONUS_NOT_PRODUCER = 5,
};
// Terms of a time path's rank.
enum {
    RANK_TIME = 500,
    BONUS_SAMPLE_NAME = 40,
    BONUS_VARYING_TIME = 20,
    BONUS_PRECISE_TIME = 8,
    BONUS_TIME_NAME = 4,
    PENALTY_EVENT_TIME = 400,
    PENALTY_FAILURE_ONLY = 60,
    PENALTY_LIFECYCLE_NAME = 30,
    PENALTY_PER_DELAY_DOUBLING = 2,
};
// The percentage of a time path's values that must be timestamps.
constexpr uint32_t MIN_NUMERIC_TIME_PERCENT = 75;
constexpr uint32_t MIN_TEXT_TIME_PERCENT = 50;
constexpr size_t MIN_INSTRUCTION_DIGITS = 10;

typedef struct {
    RecordTree *tree;
    uint64_t samples, prefixed, errors;
    const SchemaPath *element, *error; // the best path for each role
    bool has_plain_errors;             // some field has an exception headline or a trace
} RankContext;

static bool is_named(const SchemaPath *path, const char *words) {
    return contains_any_word(get_field_path(path)->name, words);
}

static const SchemaPath *get_container_path(const SchemaPath *path) {
    const SchemaPath *field = get_field_path(path);
    return field->parent ? field->parent : field;
}

static bool is_within(const SchemaPath *path, const SchemaPath *outer) {
    while (path->depth > outer->depth)
        path = path->parent;
    return path == outer;
}

static IdMatch get_best_id_match(const uint32_t counts[ID_KNOWN + 1]) {
    return counts[ID_KNOWN] ? ID_KNOWN : counts[ID_PATTERN] ? ID_PATTERN : ID_NO_MATCH;
}

static bool has_failure_ids(const FieldStats *stats) {
    return stats->instructions || stats->transforms[ID_PATTERN] || stats->transforms[ID_KNOWN];
}

// Whether `path` is a sibling of a list of samples, rather than a field of one sample.
static bool is_above_samples(const RankContext *context, const SchemaPath *path) {
    const SchemaPath *container = get_container_path(path);
    if (!is_within(context->element, container))
        return false;
    for (const SchemaPath *inner = context->element; inner != container; inner = inner->parent)
        if (path_is_repeated(inner))
            return true;
    return false;
}

// Any text counts as an error if it occurs only together with a transform or instruction id.
static bool occurs_with_failure_ids(const RankContext *context, const SchemaPath *path) {
    size_t id_field_count = 0;
    bool is_by_worker = false;
    for (const SchemaPath *other = get_container_path(path)->first_child; other;
         other = other->next_sibling) {
        if (other != get_field_path(path) && other->stats.error_match > ERROR_WORDS)
            return false;
        if (other == path || other->stats.filled != path->stats.filled ||
            other->stats.parents != get_field_path(path)->stats.parents ||
            !has_failure_ids(&other->stats))
            continue;
        id_field_count++;
        is_by_worker |=
            other->stats.worker_ids || other->stats.instructions || is_named(other, "fail");
    }
    bool is_separate_message =
        get_container_path(path)->elements_below == 0 && get_container_path(path)->depth > 1;
    if (is_above_samples(context, path))
        return id_field_count >= 2 && path->stats.spaced && path->stats.filled < context->samples;
    // A plain step name or a comment may occur in any record, so these need more evidence.
    if (path->stats.filled < context->samples)
        return id_field_count >=
               (path->stats.spaced && (is_by_worker || is_separate_message) ? 1 : 2);
    return id_field_count >= 2 && is_separate_message &&
           (path->stats.spaced || get_container_path(path)->child_count == 3);
}

static int rank_error(const RankContext *context, const SchemaPath *path) {
    const FieldStats *stats = &path->stats;
    if (!is_leaf(path) || stats->strings == 0 || stats->tested == 0 || stats->times ||
        get_best_id_match(stats->pcollections) != ID_NO_MATCH)
        return 0;
    if (stats->error_match >= ERROR_HEADLINE)
        return RANK_PER_ERROR_MATCH * (int)stats->error_match -
               (path->is_duplicate && stats->prefixed ? PENALTY_QUOTED_ELEMENT : 0);
    if (stats->binary || stats->numeric == stats->analyzed || stats->log_levels ||
        has_failure_ids(stats))
        return 0;
    bool is_sparse = stats->filled - stats->blanks < context->samples;
    bool has_name = (is_named(path, "err exception trace failure cause") &&
                     !is_named(path, "id count code step transform instruction")) ||
                    (is_named(path, "message msg text description") &&
                     is_named(get_container_path(path), "err exception fail"));
    if (has_name && (stats->spaced || is_sparse || stats->error_match ||
                     equals_any_word(get_field_path(path)->name, "error exception")))
        return stats->spaced ? RANK_NAMED_PROSE : RANK_NAMED_WORD;
    if (occurs_with_failure_ids(context, path))
        return stats->spaced ? RANK_PROSE_WITH_IDS : RANK_WORD_WITH_IDS;
    if (stats->error_match == ERROR_CLASS)
        return RANK_CLASS_NAME;
    bool is_with_prefix = is_sparse && stats->spaced && context->prefixed &&
                          !context->has_plain_errors && !is_above_samples(context, path);
    return (is_sparse && stats->errors == stats->tested) || is_with_prefix ||
                   (path->is_duplicate && stats->prefixed)
               ? RANK_WEAK_ERROR
               : 0;
}

// The error text may be in a message nested in the exception's message.
static bool is_with_error(const RankContext *context, const SchemaPath *path) {
    const SchemaPath *container = get_container_path(path);
    return container == get_container_path(context->error) ||
           (container->elements_below == 0 && is_within(context->error, container));
}

// Whether `path` has values only in records with an error.
static bool is_failure_only(const RankContext *context, const SchemaPath *path) {
    return context->error && path->stats.filled - path->stats.blanks <= context->errors &&
           (context->errors < context->samples ||
            is_within(path, get_container_path(context->error)) || is_with_error(context, path));
}

static int rank_pcollection(const RankContext *context, const SchemaPath *path) {
    const FieldStats *stats = &path->stats;
    IdMatch match = get_best_id_match(stats->pcollections);
    if (!is_leaf(path) || match == ID_NO_MATCH ||
        (get_best_id_match(stats->transforms) >= match && is_failure_only(context, path)))
        return 0;
    int coverage = (int)(MAX_COVERAGE_BONUS * MIN_OF(stats->filled, context->samples) /
                         MAX_OF(context->samples, 1));
    int purity = (int)(MAX_PURITY_BONUS * (stats->analyzed - stats->pcollections[ID_NO_MATCH]) /
                       stats->analyzed);
    return (int)match * RANK_PER_ID_MATCH + coverage + purity +
           (stats->transforms[ID_KNOWN] || stats->resource_names ? 0 : BONUS_PLAIN_ID) +
           (is_named(path, "coll") ? BONUS_COLLECTION_NAME : 0) +
           (is_named(path, "output next down") ? 0 : BONUS_NOT_OUTPUT);
}

static int rank_error_proximity(const RankContext *context, const SchemaPath *path) {
    return 1 + (is_failure_only(context, path) ? BONUS_FAILURE_ONLY : 0) +
           (is_with_error(context, path) ? BONUS_BESIDE_ERROR : 0);
}

static int rank_instruction(const RankContext *context, const SchemaPath *path) {
    const FieldStats *stats = &path->stats;
    if (!is_leaf(path) || !context->error || stats->transforms[ID_KNOWN] ||
        stats->transforms[ID_PATTERN] || stats->spaced)
        return 0;
    if (stats->instructions * 2 > stats->analyzed || is_named(path, "instruction bundle"))
        return RANK_ID_MATCH + rank_error_proximity(context, path);
    // Some runners number their instructions.
    return stats->strings && stats->numeric == stats->analyzed && is_failure_only(context, path) &&
           stats->max_size >= MIN_INSTRUCTION_DIGITS;
}

static int rank_transform(const RankContext *context, const SchemaPath *path) {
    const FieldStats *stats = &path->stats;
    if (!is_leaf(path) || !context->error || stats->ids == 0)
        return 0;
    int rank =
        rank_error_proximity(context, path) + (is_named(path, "fail") ? BONUS_FAILURE_NAME : 0);
    if (get_best_id_match(stats->transforms) != ID_NO_MATCH)
        return RANK_ID_MATCH + rank + (is_named(path, "produc") ? 0 : BONUS_NOT_PRODUCER);
    if (!is_failure_only(context, path) || stats->error_match || stats->numeric ||
        stats->log_levels)
        return 0;
    if (is_named(path, "transform step"))
        return RANK_NAMED_TRANSFORM + rank;
    // Without other evidence, accept the only remaining id field of the exception's message.
    const SchemaPath *container = get_container_path(context->error);
    size_t unassigned_count = 0;
    for (const SchemaPath *other = container->first_child; other; other = other->next_sibling)
        unassigned_count +=
            other->stats.ids && other->role == ROLE_NONE && !other->stats.instructions;
    return get_container_path(path) == container && container->elements_below == 0 &&
           unassigned_count == 1 && container->depth > 1 &&
           !is_named(path, "type kind class worker code");
}

// A running job has no end time, so penalize numbers by their distance from its start time.
static int compute_delay_penalty(const RankContext *context, const FieldStats *stats) {
    Micros start = context->tree->hints->job_start_time;
    if (start == TIME_UNKNOWN || stats->time_form != TIME_NUMBER || stats->earliest <= start)
        return 0;
    return PENALTY_PER_DELAY_DOUBLING *
           (int)log2(1 + (double)(stats->earliest - start) / MICROS_PER_DAY);
}

static int rank_time(const RankContext *context, const SchemaPath *path) {
    const FieldStats *stats = &path->stats;
    if (!path->is_live || stats->times == 0 || path->elements_below ||
        stats->times * 100 < stats->analyzed * (stats->time_form == TIME_NUMBER
                                                    ? MIN_NUMERIC_TIME_PERCENT
                                                    : MIN_TEXT_TIME_PERCENT))
        return 0;
    if (stats->time_form == TIME_NUMBER && stats->latest - stats->earliest > MAX_TIME_RANGE)
        return 0;
    if (is_named(path, "event watermark window expir deadline ttl"))
        return 0;
    bool is_event_time = stats->first_time / MICROS_PER_MILLI ==
                         context->element->stats.first_time / MICROS_PER_MILLI;
    bool is_alone = stats->analyzed == 1;
    bool is_bare_seconds =
        stats->time_form == TIME_NUMBER && stats->latest % MICROS_PER_SECOND == 0;
    return RANK_TIME - compute_delay_penalty(context, stats) -
           (is_event_time ? PENALTY_EVENT_TIME : 0) -
           (is_failure_only(context, path) ? PENALTY_FAILURE_ONLY : 0) +
           (!is_alone && stats->latest == stats->earliest ? 0 : BONUS_VARYING_TIME) +
           (is_bare_seconds ? 0 : BONUS_PRECISE_TIME) +
           (is_named(path, "sampl") ? BONUS_SAMPLE_NAME : 0) +
           (is_named(path, "time creat captur") ? BONUS_TIME_NAME : 0) -
           (is_named(path, "start end updat flush writ upload job worker") ? PENALTY_LIFECYCLE_NAME
                                                                           : 0);
}

static void assign_role(RankContext *context, const InferenceOptions *options, FieldRole role,
                        int (*rank)(const RankContext *, const SchemaPath *)) {
    FOR_EACH_PATH (path, context->tree) {
        // The fields of a Timestamp message get no role of their own.
        path->is_live &= path->parent->is_live && path->parent->role != ROLE_TIME;
        if (path->role == ROLE_NONE && !(options->forced_roles & ROLE_BIT(role)) &&
            (path->rank = rank(context, path)) > 0)
            path->role = role;
        if (path->role != ROLE_ERROR || role != ROLE_ERROR)
            continue;
        context->errors += path->rank >= RANK_PER_ERROR_MATCH * ERROR_HEADLINE || !context->error
                               ? path->stats.filled - path->stats.blanks
                               : 0;
        if (!context->error || path->rank > context->error->rank)
            context->error = path;
    }
}

// Records may name the producing step instead of its output.
static int rank_producer(const RankContext *context, const SchemaPath *path) {
    return is_leaf(path) && path->stats.transforms[ID_KNOWN] && !is_failure_only(context, path);
}

void propagate_roles(RecordTree *tree) {
    for (SchemaPath *path = tree->root; path; path = path->next)
        path->has_roles_below = false;
    for (size_t i = tree->paths.count; i-- > 1;) {
        const SchemaPath *path = tree->paths.items[i];
        path->parent->has_roles_below |= path->has_roles_below || path->role != ROLE_NONE;
    }
}

void infer_metadata(RecordTree *tree, const InferenceOptions *options) {
    RankContext context = {.tree = tree};
    FOR_EACH_PATH (path, tree) {
        context.has_plain_errors |= is_leaf(path) && !path->role && !path->is_duplicate &&
                                    path->stats.error_match >= ERROR_HEADLINE;
        if (path->role != ROLE_ELEMENT)
            continue;
        context.samples += path->stats.filled;
        context.prefixed += path->stats.prefixed;
        if (!context.element || path->stats.filled > context.element->stats.filled)
            context.element = path;
    }
    if (context.element) {
        assign_role(&context, options, ROLE_ERROR, rank_error);
        assign_role(&context, options, ROLE_PCOLLECTION, rank_pcollection);
        assign_role(&context, options, ROLE_TIME, rank_time);
        if (!options->pcollection_is_named && !has_role(tree, ROLE_PCOLLECTION) &&
            !(options->forced_roles & ROLE_BIT(ROLE_PCOLLECTION)))
            assign_role(&context, options, ROLE_PRODUCER, rank_producer);
        assign_role(&context, options, ROLE_INSTRUCTION, rank_instruction);
        assign_role(&context, options, ROLE_TRANSFORM, rank_transform);
    }
    propagate_roles(tree);
}
