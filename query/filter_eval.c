// Evaluates a parsed filter on a sample.
#include "query/filter_tree.h"
#include "store/segments/prefilter.h"

#define MAX_PLAIN_BOUND_BYTES 15

// The state of evaluating one predicate on one sample.
typedef struct {
    const FilterNode *node;
    Sample *sample;
    const Value *left; // the current left value, while iterating over the right values
} FilterEvaluation;

typedef bool OperandPredicate(void *context, const Value *value);

static Slice find_last_verbatim_key(const FieldPath *path) {
    for (size_t i = path->count; i-- > 0;) {
        Slice key = path->steps[i].key;
        if (slice_consists_of(key, is_word_char) && !can_match_synthesized_key(key))
            return key;
    }
    return (Slice){};
}

void filter_node_plan_prefilter(FilterNode *node) {
    const FilterOperand *left = &node->left, *right = node->right_operands;
    if (left->kind == OPERAND_LITERAL || left->field != RECORD_VALUE)
        return;
    node->required_key = find_last_verbatim_key(&left->path);
    if (node->kind != NODE_COMPARE || left->kind != OPERAND_PATH || node->right_count != 1 ||
        right->kind != OPERAND_LITERAL || node->negated || node->outcomes & IS_UNORDERED)
        return;
    const FieldPath *path = &left->path;
    Slice last_key = path->count ? path->steps[path->count - 1].key : (Slice){};
    bool ends_in_key = last_key.data && last_key.data == node->required_key.data;
    node->needs_number = ends_in_key && right->source.size <= MAX_PLAIN_BOUND_BYTES &&
                         value_to_double(&right->literal, &node->bound);
    // A class name may be synthesized or abbreviated.
    bool selects_tag = last_key.data && slice_starts_with(last_key, S("$"));
    if (node->outcomes == IS_EQUAL && right->literal.kind == VALUE_STRING && !right->is_time &&
        !selects_tag && !can_match_synthesized_time(value_get_chars(&right->literal)) &&
        !has_escapable_punctuation(value_get_chars(&right->literal)))
        node->required_text = value_get_chars(&right->literal);
}

static bool satisfies_bound(const void *context, double number) {
    const FilterNode *node = context;
    return node->outcomes & GET_ORDERING(number, node->bound);
}

static bool is_rejected_by_prefilter(const FilterNode *node, Sample *sample) {
    Slice required = node->required_text.data ? node->required_text : node->required_key;
    if (!required.data || loaded_job_get_redaction(sample->run))
        return false;
    Slice stored = sample_get_stored(sample);
    if (!is_stored_verbatim(stored, 0))
        return false;
    return node->needs_number ? !can_contain_number(stored, required, satisfies_bound, node)
                              : slice_find(stored, required) == SLICE_NOT_FOUND;
}

static bool compute_length(const Value *value, Value *length) {
    size_t count = value->count;
    if (value->kind == VALUE_STRING || value->kind == VALUE_TEXT) {
        for (size_t i = 0; i < value->count; i++)
            count -= (value->chars[i] & 0xc0) == 0x80;
    } else if (value->kind != VALUE_BYTES && value->kind < VALUE_LIST) {
        return false;
    }
    *length = value_make_int((int64_t)count);
    return true;
}

// A predicate on the result of len() or type().
typedef struct {
    OperandKind function;
    OperandPredicate *test;
    void *context;
} FunctionPredicate;

static bool test_function_result(void *context, const Value *value) {
    const FunctionPredicate *predicate = context;
    Value result = value_make_string(get_field_type_name(get_field_type(value)));
    return (predicate->function == OPERAND_TYPE || compute_length(value, &result)) &&
           predicate->test(predicate->context, &result);
}

static bool test_any_value(const FilterOperand *operand, OperandPredicate *test,
                           FilterEvaluation *evaluation) {
    if (operand->kind == OPERAND_LITERAL)
        return test(evaluation, &operand->literal);
    Sample *sample = evaluation->sample;
    Value root = operand->field == RECORD_VALUE ? sample_get_element(sample)->value
                                                : record_get_field(sample, operand->field);
    if (operand->kind == OPERAND_PATH)
        return path_test_any(&operand->path, &root, &sample->builder, test, evaluation);
    FunctionPredicate predicate = {operand->kind, test, evaluation};
    return path_test_any(&operand->path, &root, &sample->builder, test_function_result, &predicate);
}

static bool test_exists(void *, const Value *) {
    return true;
}

static bool test_truthy(void *, const Value *value) {
    return value->kind != VALUE_NULL && (value->kind != VALUE_BOOL || value->boolean);
}

// A string that contains JSON equals the parsed object or array.
static Ordering compare_operand_values(Sample *sample, const Value *a, const Value *b) {
    if (b->kind >= VALUE_LIST)
        a = path_unfold(a, &sample->builder);
    return compare_values(a, b);
}

static Ordering compare_with_literal(Sample *sample, const Value *value,
                                     const FilterOperand *right) {
    Micros time;
    if (right->is_time && value_to_time(value, &time))
        return GET_ORDERING(time, right->time);
    return compare_operand_values(sample, value, &right->literal);
}

static bool test_right_value(void *context, const Value *right) {
    const FilterEvaluation *evaluation = context;
    Micros left_time, right_time;
    if (value_to_time(evaluation->left, &left_time) && value_to_time(right, &right_time))
        return evaluation->node->outcomes & GET_ORDERING(left_time, right_time);
    return evaluation->node->outcomes &
           compare_operand_values(evaluation->sample, evaluation->left, right);
}

static bool test_compare(void *context, const Value *left) {
    FilterEvaluation *evaluation = context;
    const FilterNode *node = evaluation->node;
    evaluation->left = left;
    for (size_t i = 0; i < node->right_count; i++) {
        const FilterOperand *right = &node->right_operands[i];
        if (right->kind == OPERAND_LITERAL
                ? node->outcomes & compare_with_literal(evaluation->sample, left, right)
                : test_any_value(right, test_right_value, evaluation))
            return !node->negated;
    }
    return node->negated;
}

static bool test_match(void *context, const Value *value) {
    const FilterEvaluation *evaluation = context;
    const Pattern *pattern = evaluation->node->pattern;
    Arena *arena = &evaluation->sample->arena;
    bool found = false;
    if (value_has_chars(value) || value->kind == VALUE_TYPED) {
        found = pattern_find(pattern, value_get_chars(value), arena, nullptr);
    } else if (value->kind != VALUE_NULL) {
        CLEANUP(buffer_free) Buffer text = {};
        append_plain_value(&text, value);
        found = pattern_find(pattern, buffer_view(&text), arena, nullptr);
    }
    return found != evaluation->node->negated;
}

static bool test_contains(void *context, const Value *value) {
    const FilterEvaluation *evaluation = context;
    const FilterOperand *right = evaluation->node->right_operands;
    if (value->kind < VALUE_LIST)
        return right->literal.kind == VALUE_STRING &&
               (value_has_chars(value) || value->kind == VALUE_TYPED) &&
               slice_contains(value_get_chars(value), value_get_chars(&right->literal));
    for (size_t i = 0; i < value->count; i++) {
        const Value *item = value->kind == VALUE_LIST ? &value->items[i] : value_get_key(value, i);
        if (compare_with_literal(evaluation->sample, item, right) == IS_EQUAL)
            return true;
    }
    return false;
}

static bool evaluate_node(const FilterNode *node, Sample *sample) {
    static OperandPredicate *const tests[] = {[NODE_EXISTS] = test_exists,
                                              [NODE_TRUTHY] = test_truthy,
                                              [NODE_COMPARE] = test_compare,
                                              [NODE_MATCH] = test_match,
                                              [NODE_CONTAINS] = test_contains};
    if (node->kind == NODE_NOT)
        return !evaluate_node(node->first_child, sample);
    if (node->kind == NODE_AND || node->kind == NODE_OR) {
        bool short_circuit_value = node->kind == NODE_OR;
        for (const FilterNode *child = node->first_child; child; child = child->next_sibling)
            if (evaluate_node(child, sample) == short_circuit_value)
                return short_circuit_value;
        return !short_circuit_value;
    }
    return !is_rejected_by_prefilter(node, sample) &&
           test_any_value(&node->left, tests[node->kind],
                          &(FilterEvaluation){.node = node, .sample = sample});
}

bool filter_matches(const Filter *filter, Sample *sample) {
    return evaluate_node(filter->root, sample);
}

size_t filter_count_undecided(const Filter *filter) {
    size_t count = 0;
    for (size_t i = 0; filter && i < filter->patterns.count; i++)
        count += pattern_count_undecided(filter->patterns.items[i]);
    return count;
}

void filter_free(Filter *filter) {
    if (!filter)
        return;
    for (size_t i = 0; i < filter->patterns.count; i++)
        pattern_free(filter->patterns.items[i]);
    VEC_FREE(filter->patterns);
    arena_free(&filter->arena);
    free(filter);
}
