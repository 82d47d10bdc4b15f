#include "decode/container/infer_pcollection.h"

#include "base/hash.h"
#include "decode/container/infer.h"
#include "decode/container/names.h"
#include "decode/container/walk.h"
#include "decode/repr/printed.h"

#define MAX_OBSERVED_SAMPLES 128
constexpr size_t MAX_OBSERVED_FIELDS = 64;

// Terms of a candidate's prior, from its value, its field's name or its position in the object
// name.
enum {
    REJECT_SCORE = -50, // an observation with this prior or less is dropped
    PRIOR_IMPOSSIBLE_VALUE = 4 * REJECT_SCORE,
    PRIOR_UNLIKELY_VALUE = -45,
    PRIOR_SPACED_VALUE = -25,
    PRIOR_WORD_VALUE = -5,
    PRIOR_NUMBERED_VALUE = 5,
    PRIOR_COLLECTION_VALUE = 40,
    PRIOR_MAP_KEY = -4,
    PRIOR_PARENT_FIELD = 3,
    PRIOR_COLLECTION_FIELD = 100,
    PRIOR_DIRECTORY = -10,
    PRIOR_BASE_NAME = -12,
    PRIOR_BASE_NAME_WORD = -14,
};
// Terms of a candidate's score.
enum { BONUS_REPEATED_VALUES = 25, MAX_CORRELATION_BONUS = 100, PENALTY_UNIQUE_VALUES = 20 };
// With more observations than this, values count as unique above MAX_DISTINCT_RATIO.
constexpr int MAX_SMALL_SAMPLE_COUNT = 8;
constexpr double MAX_DISTINCT_RATIO = 0.6;
// Candidate keys up to this value are name parts; larger ones are field hashes.
#define LAST_NAME_CANDIDATE (LAST_NAME_PART - FIRST_NAME_PART)

// Counts keys, and the ordered pairs of equal keys.
typedef struct {
    IdMap counts;
    uint64_t equal_pairs;
} PairCounter;

typedef struct {
    PairCounter values, kinds, both;
    uint64_t observations, files;
    int64_t priors;
} CandidateStats;

static bool is_version(Slice text) {
    slice_strip_prefix(&text, S("v"));
    return slice_span_of(text, "0123456789.-_:TZ") == text.size;
}

static bool is_uppercase(Slice text) {
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] != '_' && (text.data[i] < 'A' || text.data[i] > 'Z'))
            return false;
    return true;
}

static int compute_value_prior(const ContainerHints *hints, Slice text) {
    bool starts_with_year =
        text.size > 10 && slice_consists_of(slice_limit(text, 4), is_digit) && text.data[4] == '-';
    if (!is_id_like(text) || starts_with_year || is_instruction(text) ||
        (hints->job_id.size && slice_contains(text, hints->job_id)) ||
        contains_any_word(text, "worker harness :// -west -east -central python java"))
        return PRIOR_IMPOSSIBLE_VALUE;
    if (is_go_pcollection(text) || contains_any_word(text, "coll") ||
        (has_digit(text) && slice_equal_nocase(slice_limit(text, 2), S("pc"))))
        return PRIOR_COLLECTION_VALUE;
    if (is_version(text) || is_uppercase(text) || equals_any_word(text, "go tmp temp staging") ||
        contains_any_word(text, "host node sdk thread shard batch sampl part- dataflow vm- job"))
        return PRIOR_UNLIKELY_VALUE;
    if (slice_contains(text, S(" ")))
        return PRIOR_SPACED_VALUE;
    return has_digit(text) ? PRIOR_NUMBERED_VALUE : PRIOR_WORD_VALUE;
}

static int compute_field_prior(const SchemaPath *path) {
    const SchemaPath *field = get_field_path(path);
    Slice name = field->name;
    if (field->step == STEP_KEY)
        return PRIOR_MAP_KEY;
    if (contains_any_word(name, "coll") ||
        equals_any_word(name, "pc pcid pc_id output stream edge"))
        return PRIOR_COLLECTION_FIELD;
    if (contains_any_word(name, "worker host job sdk version thread zone region kind type stage "
                                "project level coder machine") &&
        !contains_any_word(name, "transform step"))
        return REJECT_SCORE;
    // An id that groups samples tends to be in their parent.
    return field->parent && field->parent->elements_below > field->stats.filled ? PRIOR_PARENT_FIELD
                                                                                : 0;
}

// Fields with the same name are one candidate, at any depth.
static uint64_t compute_candidate_key(const SchemaPath *path) {
    const SchemaPath *field = get_field_path(path);
    return (field->step == STEP_NAME ? hash_bytes(field->name, 0) : path->hash) | UINT64_C(1) << 63;
}

// Hashes the punctuation at the start of the value, which depends on its type and not on its data.
static uint64_t hash_element_shape(Slice text) {
    if (starts_with_coded_element(text))
        return (unsigned char)text.data[0] + 256 * (uint64_t)(64 - __builtin_clzll(text.size));
    text = printed_strip_prefix(text);
    size_t value = slice_find(slice_limit(text, 64), S("{value="));
    text = slice_skip(text, value == SLICE_NOT_FOUND ? 0 : value + 7);
    uint64_t kind = 0;
    for (size_t i = 0, marks = 0, word = 0; i < text.size && marks < 7; i++) {
        if (is_word_char(text.data[i]) || strchr("-. ", text.data[i]) || text.data[i] & 0x80) {
            word++;
            continue;
        }
        // Include the length of a type or field name, but not that of a value.
        bool is_name =
            strchr("({=<", text.data[i]) || slice_starts_with(slice_skip(text, i), S("':"));
        kind = kind * 31 + (unsigned char)text.data[i] + (is_name ? word << 8 : 0);
        word = 0;
        marks++;
    }
    return kind;
}

typedef struct {
    RecordTree *tree;
    IdObservations *observations;
    IdObservation name_observations[LAST_NAME_CANDIDATE + 1];
    size_t name_part_count, seen, observed, stride;
} ObservationCollector;

static bool observe_sample(void *context, const ElementMatch *match) {
    ObservationCollector *collector = context;
    if (collector->seen++ % collector->stride || match->element->kind != NODE_STRING)
        return true;
    uint64_t kind = hash_element_shape(match->element->text);
    for (size_t i = 0; i < collector->name_part_count; i++) {
        VEC_PUSH(*collector->observations, collector->name_observations[i]);
        VEC_LAST(*collector->observations).element_shape = kind;
        VEC_LAST(*collector->observations).is_first_of_file = collector->observed == 0;
    }
    for (size_t i = 0; i < match->field_count && i < MAX_OBSERVED_FIELDS; i++) {
        const TreeNode *node = match->fields[i].node;
        if (node->path->role != ROLE_PCOLLECTION || match->fields[i].is_loose ||
            !node_is_filled(node))
            continue;
        bool is_string = node->kind == NODE_STRING;
        uint64_t value = node_has_text(node) ? hash_bytes(node->text, 0) : node->integer;
        int prior =
            node->path->rank + (is_string ? compute_value_prior(collector->tree->hints, node->text)
                                          : PRIOR_UNLIKELY_VALUE);
        if (prior > REJECT_SCORE)
            VEC_PUSH(*collector->observations,
                     (IdObservation){compute_candidate_key(node->path), value, kind, prior, false});
    }
    collector->observed++;
    return true;
}

static void observe_name_parts(ObservationCollector *collector, Slice name) {
    for (int number = FIRST_NAME_PART; number <= LAST_NAME_PART; number++) {
        Slice part = get_name_part(name, number, &collector->tree->path_arena);
        int prior =
            compute_value_prior(collector->tree->hints, part) + (number < -1  ? PRIOR_BASE_NAME_WORD
                                                                 : number > 0 ? PRIOR_DIRECTORY
                                                                              : PRIOR_BASE_NAME);
        if (prior > REJECT_SCORE)
            collector->name_observations[collector->name_part_count++] =
                (IdObservation){.candidate = (uint64_t)(number - FIRST_NAME_PART),
                                hash_bytes(part, 0),
                                .prior = prior};
    }
}

static bool is_eligible(const SchemaPath *path) {
    const FieldStats *stats = &path->stats;
    return is_leaf(path) && (path->role == ROLE_NONE || path->role == ROLE_PRODUCER) &&
           stats->times == 0 && stats->analyzed &&
           (stats->ids == stats->analyzed || (stats->numeric == stats->analyzed &&
                                              compute_field_prior(path) == PRIOR_COLLECTION_FIELD));
}

void collect_observations(RecordTree *tree, Slice name, bool is_document,
                          IdObservations *observations) {
    uint64_t samples = 0;
    FOR_EACH_PATH (path, tree) {
        samples += path->role == ROLE_ELEMENT ? path->stats.filled : 0;
        if (path->role == ROLE_NONE && is_eligible(path)) {
            path->role = ROLE_PCOLLECTION;
            path->rank = compute_field_prior(path);
        }
    }
    propagate_roles(tree);
    ObservationCollector collector = {
        .tree = tree, .observations = observations, .stride = samples / MAX_OBSERVED_SAMPLES + 1};
    observe_name_parts(&collector, name);
    TreeWalk walk = {&collector, observe_sample, .is_whole_file = true, .is_document = is_document};
    walk_batch(&walk, tree);
    walk_free(&walk);
    FOR_EACH_PATH (path, tree)
        if (path->role == ROLE_PCOLLECTION)
            path->role = ROLE_NONE;
    propagate_roles(tree);
}

static void count_key(PairCounter *counter, uint64_t key) {
    counter->equal_pairs += 2 * (uint64_t)(*id_map_add(&counter->counts, hash_number(key, 0)))++;
}

void candidate_scores_add(CandidateScores *scores, const IdObservations *observations) {
    for (size_t i = 0; i < observations->count; i++) {
        const IdObservation *observation = &observations->items[i];
        CandidateStats *candidate =
            map_get(&scores->candidates, AS_MAP_KEY(observation->candidate));
        if (!candidate)
            map_put(&scores->candidates, AS_MAP_KEY(observation->candidate),
                    candidate = NEW(CandidateStats));
        count_key(&candidate->values, observation->value);
        count_key(&candidate->kinds, observation->element_shape);
        count_key(&candidate->both, hash_number(observation->value, observation->element_shape));
        candidate->observations++;
        candidate->files += observation->is_first_of_file;
        candidate->priors += observation->prior;
    }
}

void candidate_scores_free(CandidateScores *scores) {
    for (size_t i = 0; i < scores->candidates.entries.count; i++) {
        CandidateStats *candidate = scores->candidates.entries.items[i].value;
        id_map_free(&candidate->values.counts);
        id_map_free(&candidate->kinds.counts);
        id_map_free(&candidate->both.counts);
        free(candidate);
    }
    map_free(&scores->candidates);
}

static int score_candidate(const CandidateStats *candidate, bool is_last_part_of_name,
                           uint64_t max_count) {
    double total = (double)candidate->observations, prior = (double)candidate->priors / total;
    size_t distinct = candidate->values.counts.count;
    bool is_suggested = prior > PENALTY_UNIQUE_VALUES;
    if (candidate->observations * 2 < max_count)
        return 0;
    if (distinct == 1)
        return (int)prior;
    if (candidate->values.equal_pairs == 0 ||
        (total > MAX_SMALL_SAMPLE_COUNT && (double)distinct > total * MAX_DISTINCT_RATIO) ||
        (is_last_part_of_name && distinct == candidate->files))
        return is_suggested ? (int)prior - PENALTY_UNIQUE_VALUES : 0;
    // Compares the probability that two elements have one shape, with and without an equal
    // candidate value.
    double conditional_rate =
        (double)candidate->both.equal_pairs / (double)candidate->values.equal_pairs;
    double base_rate = (double)candidate->kinds.equal_pairs / (total * (total - 1));
    return (int)(prior + BONUS_REPEATED_VALUES +
                 MAX_CORRELATION_BONUS * (conditional_rate - base_rate)) -
           (64 - __builtin_clzll(distinct));
}

PCollectionGuess choose_best_candidate(const CandidateScores *scores,
                                       const IdObservations *observations) {
    uint64_t max_count = 0;
    for (size_t i = 0; i < scores->candidates.entries.count; i++)
        max_count = MAX_OF(
            max_count, ((CandidateStats *)scores->candidates.entries.items[i].value)->observations);
    PCollectionGuess best = {};
    for (size_t i = 0; i < observations->count; i++) {
        uint64_t key = observations->items[i].candidate;
        const CandidateStats *candidate = map_get(&scores->candidates, AS_MAP_KEY(key));
        int score = candidate ? score_candidate(candidate, key <= -FIRST_NAME_PART, max_count) : 0;
        if (score > best.score)
            best = (PCollectionGuess){key, score};
    }
    return best;
}

void apply_guess(RecordTree *tree, PCollectionGuess guess) {
    FOR_EACH_PATH (path, tree) {
        if (guess.score && is_eligible(path) && compute_candidate_key(path) == guess.candidate) {
            path->role = ROLE_PCOLLECTION;
            path->rank = 1;
        }
    }
    propagate_roles(tree);
}

bool get_guessed_name_part(PCollectionGuess guess, int *number) {
    *number = (int)(guess.candidate & 0xff) + FIRST_NAME_PART;
    return guess.score && guess.candidate <= LAST_NAME_CANDIDATE;
}
