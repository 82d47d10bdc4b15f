// The syntax tree of a filter: built by filter_parse.c and evaluated by filter_eval.c.
#pragma once

#include "base/pattern.h"
#include "decode/value/compare.h"
#include "decode/value/field_path.h"
#include "query/filter.h"
#include "store/record.h"

typedef enum { OPERAND_LITERAL, OPERAND_PATH, OPERAND_LENGTH, OPERAND_TYPE } OperandKind;

typedef struct {
    OperandKind kind;
    Slice source; // source text, for error messages
    RecordField field;
    FieldPath path;
    Value literal;
    bool is_time; // `literal` also parses as `time`
    Micros time;
} FilterOperand;

typedef enum {
    NODE_OR,
    NODE_AND,
    NODE_NOT,
    NODE_EXISTS,
    NODE_TRUTHY,
    NODE_COMPARE,
    NODE_MATCH,
    NODE_CONTAINS,
} FilterNodeKind;

typedef struct FilterNode {
    FilterNodeKind kind;
    struct FilterNode *first_child,
        *next_sibling; // first child of an and, or or not node; next sibling

    FilterOperand left;
    const FilterOperand *right_operands; // several for `in`
    size_t right_count;
    unsigned outcomes; // the Outcome bits that satisfy a comparison
    const Pattern *pattern;
    bool negated; // !~, and `not in`

    // Prefilter: text that a verbatim element must contain in order to match. Each may be absent.
    Slice required_key, required_text;
    bool needs_number; // the key must be followed by a number that satisfies the comparison with
                       // `bound`
    double bound;
} FilterNode;

struct Filter {
    FilterNode *root;
    VEC(Pattern *) patterns;
    Arena arena;
};

// Computes the prefilter fields of a parsed predicate.
void filter_node_plan_prefilter(FilterNode *node);
