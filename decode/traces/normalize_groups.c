// Restores the nesting of a flattened Python exception group from the numbers in its separator
// lines (rules) and the member count in each group's message.
#include "decode/traces/languages.h"

// Python prints 10 levels, and 15 members and a line for the rest.
#define MAX_GROUP_DEPTH 12
#define MAX_GROUP_MEMBERS 16

typedef struct {
    int64_t member, count; // a count of 0 is unknown
    bool had_group; // this member contains a group, after which Python prints no closing rule
} OpenGroup;

typedef struct {
    Arena *arena;
    Buffer out;
    OpenGroup groups[MAX_GROUP_DEPTH];
    size_t level;
    bool is_ambiguous;
} GroupNesting;

static void add_line(GroupNesting *nesting, const char *gutter, Slice line) {
    if (*gutter)
        buffer_format(&nesting->out, "%*s%s", 2 + 2 * (int)nesting->level, "", gutter);
    buffer_append(&nesting->out, line);
    buffer_push(&nesting->out, '\n');
}

static void add_part(GroupNesting *nesting, Slice part) {
    Slice lines;
    bool may_hold_root = !nesting->level || nesting->groups->member == 1;
    nesting->is_ambiguous |= !unflatten_group_part(part, &lines, nesting->arena) && may_hold_root;
    for (Slice line; slice_split(&lines, '\n', &line);)
        add_line(nesting, nesting->level ? "| " : "", line);
}

static bool may_have_ended(const OpenGroup *group) {
    return group->had_group && group->member >= group->count;
}

static bool starts_with_link(Slice text) {
    return slice_starts_with(text, S(PYTHON_CAUSE)) || slice_starts_with(text, S(PYTHON_CONTEXT));
}

// A chain link after a bar continues the current member; one without a bar continues the top level.
static void add_text(GroupNesting *nesting, Slice text) {
    text = slice_trim(text);
    for (size_t at = 0; nesting->level && at < text.size; at++) {
        if (!starts_with_link(slice_skip(text, at)))
            continue;
        if (slice_ends_with(slice_trim_end(slice_limit(text, at), is_space), S("|"))) {
            nesting->is_ambiguous |=
                nesting->level > 1 && may_have_ended(&nesting->groups[nesting->level - 1]);
            continue;
        }
        add_part(nesting, slice_limit(text, at));
        text = slice_skip(text, at);
        nesting->level = 0;
    }
    if (text.size && *text.data != '|')
        nesting->level = 0;
    add_part(nesting, text);
}

// Parses the count in: ExceptionGroup: checks (2 sub-exceptions)
static int64_t parse_member_count(Slice text) {
    size_t end = slice_find_last(text, S(" sub-exception"));
    if (end == SLICE_NOT_FOUND)
        return 0;
    text = slice_limit(text, end);
    text = slice_skip(text, slice_find_last(text, S("(")) + 1);
    int64_t count;
    consume_decimal(&text, &count);
    return MIN_OF(count, MAX_GROUP_MEMBERS);
}

static void open_group(GroupNesting *nesting, int64_t count) {
    add_line(nesting, PYTHON_FIRST_MEMBER, S(""));
    if (nesting->level)
        nesting->groups[nesting->level - 1].had_group = true;
    nesting->is_ambiguous |= nesting->level == MAX_GROUP_DEPTH || (nesting->level && !count);
    if (nesting->level < MAX_GROUP_DEPTH)
        nesting->groups[nesting->level++] = (OpenGroup){1, count, false};
}

static void open_member(GroupNesting *nesting, int64_t number) {
    while (nesting->level > 1 && may_have_ended(&nesting->groups[nesting->level - 1]))
        nesting->level--;
    OpenGroup *group = nesting->level ? &nesting->groups[nesting->level - 1] : nullptr;
    nesting->is_ambiguous |= !group || group->member + 1 != number;
    if (group)
        *group = (OpenGroup){number, group->count, false};
    add_line(nesting, "+---", S(""));
}

// Consumes a rule at the start of `text`, if there is one. `before` is the text since the previous
// rule.
static bool consume_rule(GroupNesting *nesting, Slice *text, Slice before) {
    Slice rest = *text;
    int64_t number = MAX_GROUP_MEMBERS;
    if (slice_strip_prefix(text, S(PYTHON_FIRST_MEMBER))) {
        add_text(nesting, before);
        open_group(nesting, parse_member_count(before));
    } else if (slice_strip_prefix(text, S("+------------------------------------"))) {
        add_text(nesting, before);
        nesting->level -= nesting->level > 0;
    } else if (slice_strip_prefix(&rest, S("+---------------- ")) &&
               (slice_strip_prefix(&rest, S("...")) || consume_decimal(&rest, &number)) &&
               slice_strip_prefix(&rest, S(" ----------------"))) {
        add_text(nesting, before);
        open_member(nesting, number);
        *text = rest;
    } else {
        return false;
    }
    return true;
}

static Slice strip_truncated_rule(Slice text) {
    size_t at = text.size;
    while (at && text.size - at < strlen(PYTHON_FIRST_MEMBER) &&
           is_one_of(text.data[at - 1], "+- .0123456789"))
        at--;
    size_t rule = slice_find(slice_skip(text, at), S(" +-"));
    return rule == SLICE_NOT_FOUND ? text : slice_limit(text, at + rule);
}

Slice unflatten_groups(Slice text, Arena *arena) {
    GroupNesting nesting = {.arena = arena};
    const char *start = text.data;
    for (size_t at; (at = slice_find(text, S("+-"))) != SLICE_NOT_FOUND;) {
        text = slice_skip(text, at);
        if (consume_rule(&nesting, &text, slice_from_range(start, text.data)))
            start = text.data;
        else
            text = slice_skip(text, 1);
    }
    add_text(&nesting, strip_truncated_rule(slice_from_range(start, slice_get_end(text))));
    Slice lines = arena_move(arena, &nesting.out);
    return nesting.is_ambiguous ? S(PYTHON_HEADER) : lines;
}
