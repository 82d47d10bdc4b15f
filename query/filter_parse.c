// Recursive descent parser for filters.
// filter  = all { "or" all }          all = negated { "and" negated }
// negated = "not" negated | "(" filter ")" | test
#include "decode/value/quoted.h"
#include "query/filter_operand.h"

#define IS_UNEQUAL (IS_LESS | IS_GREATER | IS_UNORDERED)

// A symbol precedes any symbol that is its prefix.
static const struct {
    const char *symbol;
    unsigned outcomes;
} comparisons[] = {
    {"==", IS_EQUAL},
    {"!=", IS_UNEQUAL},
    {"<>", IS_UNEQUAL},
    {"<=", IS_LESS | IS_EQUAL},
    {">=", IS_GREATER | IS_EQUAL},
    {"<", IS_LESS},
    {">", IS_GREATER},
    {"=", IS_EQUAL},
};

static FilterNode *parse_disjunction(FilterParser *parser, unsigned depth);

static FilterNode *create_node(FilterParser *parser, FilterNodeKind kind, FilterNode *first) {
    FilterNode *node = ARENA_NEW(&parser->filter->arena, FilterNode);
    node->kind = kind;
    node->first_child = first;
    return node;
}

static unsigned mirror_outcomes(unsigned outcomes) {
    unsigned sides = outcomes & (IS_LESS | IS_GREATER);
    return sides == IS_LESS || sides == IS_GREATER ? outcomes ^ (IS_LESS | IS_GREATER) : outcomes;
}

static bool parse_comparison(FilterParser *parser, FilterNode *node, unsigned outcomes) {
    FilterOperand *right = ARENA_NEW(&parser->filter->arena, FilterOperand);
    if (!parse_operand(parser, right))
        return false;
    if (node->left.kind == OPERAND_LITERAL) {
        FilterOperand literal = node->left;
        node->left = *right;
        *right = literal;
        outcomes = mirror_outcomes(outcomes);
    }
    node->kind = NODE_COMPARE;
    node->outcomes = outcomes;
    node->right_operands = right;
    node->right_count = 1;
    return coerce_literal(parser, &node->left, right);
}

static bool parse_regex(FilterParser *parser, FilterNode *node) {
    slice_skip_space(&parser->rest);
    Slice quoted = parser->rest, regex;
    if (!slice_starts_with_one_of(quoted, "\"'"))
        return parser_fail_expected(parser, "a regular expression in quotes");
    if (!read_quoted_string(&parser->rest, ESCAPES_QUOTES, &parser->filter->arena, &regex,
                            parser->error))
        return false;
    size_t offset;
    Pattern *pattern = pattern_from_regex(regex, &offset, parser->error);
    if (!pattern) {
        error_locate(parser->error, "in the regular expression");
        return parser_rewind_to_error(parser, slice_skip(quoted, 1 + offset));
    }
    VEC_PUSH(parser->filter->patterns, pattern);
    node->kind = NODE_MATCH;
    node->pattern = pattern;
    return true;
}

static bool parse_in_list(FilterParser *parser, FilterNode *node) {
    Slice closer = parser_accept(parser, S("["))   ? S("]")
                   : parser_accept(parser, S("(")) ? S(")")
                                                   : (Slice){};
    if (!closer.data)
        return parser_fail_expected(parser, "a list, such as [1, 2]");
    AUTO_FREE VEC(FilterOperand) choices = {};
    bool parsed;
    do {
        FilterOperand choice;
        parsed = parse_operand(parser, &choice) && coerce_literal(parser, &node->left, &choice);
        VEC_PUSH(choices, choice);
    } while (parsed && parser_accept(parser, S(",")));
    Slice bytes = {(const char *)choices.items, choices.count * sizeof(FilterOperand)};
    node->kind = NODE_COMPARE;
    node->outcomes = IS_EQUAL;
    node->right_operands = (const FilterOperand *)arena_copy(&parser->filter->arena, bytes).data;
    node->right_count = choices.count;
    return parsed && (parser_accept(parser, closer) ||
                      parser_fail_expected(parser, "a comma or the end of the list"));
}

static bool parse_contains_operand(FilterParser *parser, FilterNode *node) {
    FilterOperand *right = ARENA_NEW(&parser->filter->arena, FilterOperand);
    node->kind = NODE_CONTAINS;
    node->right_operands = right;
    node->right_count = 1;
    if (!parse_operand(parser, right))
        return false;
    if (right->kind == OPERAND_LITERAL)
        return true;
    parser_rewind_to_error(parser, right->source);
    return parser_fail_expected(parser, "a value, such as text in quotes");
}

// "is null" and "is not None", as in SQL and Python.
static bool parse_is_operator(FilterParser *parser, FilterNode *node) {
    bool is_not = parser_accept_keyword(parser, S("not"));
    return parse_comparison(parser, node, is_not ? IS_UNEQUAL : IS_EQUAL);
}

// Parses the optional operator and right operand.
static bool parse_operator(FilterParser *parser, FilterNode *node) {
    node->negated = parser_accept(parser, S("!~"));
    if (node->negated || parser_accept(parser, S("~")) || parser_accept(parser, S("=~")))
        return parse_regex(parser, node);
    for (size_t i = 0; i < COUNT_OF(comparisons); i++)
        if (parser_accept(parser, make_slice(comparisons[i].symbol)))
            return parse_comparison(parser, node, comparisons[i].outcomes);
    if (parser_accept_keyword(parser, S("is")))
        return parse_is_operator(parser, node);
    if (parser_accept_keyword(parser, S("contains")))
        return parse_contains_operand(parser, node);
    node->negated = parser_accept_keyword(parser, S("not"));
    if (parser_accept_keyword(parser, S("in")))
        return parse_in_list(parser, node);
    if (node->negated)
        return parser_fail_expected(parser, "'in'");
    return node->left.kind == OPERAND_PATH ||
           parser_fail_expected(parser, "an operator, such as ==");
}

static FilterNode *parse_predicate(FilterParser *parser) {
    FilterNode *node = create_node(parser, NODE_TRUTHY, nullptr);
    bool is_missing_test = parser_accept_keyword(parser, S("missing"));
    if (is_missing_test || parser_accept_keyword(parser, S("exists"))) {
        node->kind = NODE_EXISTS;
        node->left.kind = OPERAND_PATH;
        if (!(parser_accept(parser, S("(")) || parser_fail_expected(parser, "(")) ||
            !parse_argument(parser, &node->left))
            return nullptr;
    } else if (!parse_operand(parser, &node->left) || !parse_operator(parser, node)) {
        return nullptr;
    }
    if (node->left.kind == OPERAND_LITERAL) {
        error_set(parser->error, ERROR_USAGE, "comparison has no field operand");
        error_advise(parser->error,
                     "Write a field path without quotes, as in value.sku == \"A-17\".");
        parser_rewind_to_error(parser, node->left.source);
        return nullptr;
    }
    filter_node_plan_prefilter(node);
    return is_missing_test ? create_node(parser, NODE_NOT, node) : node;
}

static FilterNode *parse_unary(FilterParser *parser, unsigned depth) {
    if (depth > LIMIT_NESTING) {
        error_set(parser->error, ERROR_USAGE, "the filter is nested deeper than the limit of %d",
                  LIMIT_NESTING);
        return nullptr;
    }
    if (parser_accept_keyword(parser, S("not")) || parser_accept(parser, S("!"))) {
        FilterNode *inner = parse_unary(parser, depth + 1);
        return inner ? create_node(parser, NODE_NOT, inner) : nullptr;
    }
    if (!parser_accept(parser, S("(")))
        return parse_predicate(parser);
    FilterNode *inner = parse_disjunction(parser, depth + 1);
    return inner && (parser_accept(parser, S(")")) ||
                     parser_fail_expected(parser, "'and', 'or' or )"))
               ? inner
               : nullptr;
}

static bool accept_logical_operator(FilterParser *parser, FilterNodeKind kind) {
    return kind == NODE_OR
               ? parser_accept_keyword(parser, S("or")) || parser_accept(parser, S("||"))
               : parser_accept_keyword(parser, S("and")) || parser_accept(parser, S("&&"));
}

static FilterNode *parse_logical_chain(FilterParser *parser, FilterNodeKind kind, unsigned depth) {
    FilterNode *first = nullptr, **link = &first;
    do {
        *link = kind == NODE_OR ? parse_logical_chain(parser, NODE_AND, depth)
                                : parse_unary(parser, depth);
        if (!*link)
            return nullptr;
        link = &(*link)->next_sibling;
    } while (accept_logical_operator(parser, kind));
    return first->next_sibling ? create_node(parser, kind, first) : first;
}

static FilterNode *parse_disjunction(FilterParser *parser, unsigned depth) {
    return parse_logical_chain(parser, NODE_OR, depth);
}

static bool parse_end(FilterParser *parser) {
    slice_skip_space(&parser->rest);
    if (parser->rest.size == 0)
        return true;
    parser_fail_expected(parser, "an operator, 'and' or 'or'");
    if (parser->rest.data[0] == '-')
        error_advise(parser->error, "A key with a hyphen goes in brackets: value[\"user-id\"].");
    else if (parser_accept_keyword(&(FilterParser){.rest = parser->rest}, S("like")))
        error_advise(parser->error, "Match a regular expression: value.sku ~ \"^MUG\".");
    return false;
}

Filter *filter_parse(Slice text, Micros now, size_t *offset, Error *error) {
    Filter *filter = NEW(Filter);
    text = arena_copy(&filter->arena, text.size ? text : S(""));
    FilterParser parser = {text, filter, {.arena = &filter->arena}, now, error};
    filter->root = parse_disjunction(&parser, 0);
    bool parsed = filter->root && parse_end(&parser);
    *offset = text.size - parser.rest.size;
    builder_free(&parser.builder);
    if (parsed)
        return filter;
    filter_free(filter);
    return nullptr;
}
