#include "store/redact/rules.h"

#include "base/number.h"

static void add_rule(RuleSet *set, Slice first, const PathPart *rest, size_t count, Arena *arena) {
    PathPart *parts = ARENA_ARRAY(arena, PathPart, count + 1);
    TypedField *typed = VEC_LAST(set->typed);
    size_t used = 0;
    parts[used++] = (PathPart){.kind = PATH_KEY, .key = first};
    for (size_t i = 0; i < count; i++)
        parts[used++] = rest[i];
    while (parts[used - 1].kind == PATH_EACH)
        used--;
    Slice last_name = {};
    for (size_t i = 0; i < used; i++) {
        char buffer[MAX_NAME_BYTES];
        if (parts[i].kind != PATH_KEY)
            continue;
        parts[i].key = arena_copy(arena, normalize_name(parts[i].key, buffer));
        last_name = i > 0 || !slice_equal(parts[i].key, S("value")) ? parts[i].key : last_name;
    }
    typed->last_name = typed->last_name.data ? typed->last_name : last_name;
    VEC_PUSH(set->rules, (FieldRule){{.steps = parts, .count = used}, typed});
}

// A comma inside brackets belongs to a key.
static Slice consume_field(Slice *text) {
    size_t end = 0;
    for (bool bracketed = false; end < text->size && (bracketed || text->data[end] != ','); end++)
        bracketed = text->data[end] == '[' || (bracketed && text->data[end] != ']');
    Slice field = slice_trim(slice_limit(*text, end));
    *text = slice_skip(*text, end + 1);
    return field;
}

// A name such as user-id or a.b is added as a single key, and also as a path if it parses as one.
static bool parse_field(RuleSet *set, const char *option, Slice field, Arena *arena, Error *error) {
    FieldPath path;
    TypedField *typed = ARENA_NEW(arena, TypedField);
    typed->text = field;
    typed->suggestion_distance = NOT_SIMILAR;
    VEC_PUSH(set->typed, typed);
    // The UI's column headers spell an element's items as [0].
    if (field.data[0] == '[')
        field = arena_format(arena, "value%.*s", SLICE_ARG(field));
    bool is_path = path_parse(field, arena, &path), has_bracket = slice_contains(field, S("["));
    if (!is_path && has_bracket) {
        error_set(error, ERROR_USAGE, "%s: '%.*s' is neither a name nor a path", option,
                  SLICE_ARG(field));
        return error_advise(error, "Write it as email, customer.id or value[0].");
    }
    size_t dot = slice_find_last(field, S("."));
    if (is_path)
        add_rule(set, path.root, path.steps, path.count, arena);
    else if (dot != SLICE_NOT_FOUND && dot + 1 < field.size)
        add_rule(set, slice_skip(field, dot + 1), nullptr, 0, arena);
    if (!is_path || (path.count && !has_bracket))
        add_rule(set, field, nullptr, 0, arena);
    return true;
}

static bool parse_rule_set(RuleSet *set, const char *option, const char *fields, Arena *arena,
                           Error *error) {
    for (Slice rest = arena_copy(arena, make_slice(fields)); rest.size;) {
        Slice field = consume_field(&rest);
        if (field.size && !parse_field(set, option, field, arena, error))
            return false;
    }
    return set->rules.count ||
           error_set(error, ERROR_USAGE, "%s needs the name of a field", option);
}

// Absent if the rule ends in an index.
static Slice get_last_key(const FieldRule *rule) {
    return rule->path.steps[rule->path.count - 1].key;
}

Redaction *redaction_new(const char *fields, Error *error) {
    Redaction *redaction = NEW(Redaction);
    pthread_mutex_init(&redaction->suggestion_mutex, nullptr);
    if (!parse_rule_set(&redaction->hidden, "--redact", fields, &redaction->arena, error)) {
        redaction_free(redaction);
        return nullptr;
    }
    add_name_roles(&redaction->name_roles);
    add_words(&redaction->common_words, make_slice(common_error_words));
    for (size_t i = 0; i < redaction->hidden.rules.count; i++) {
        Slice key = get_last_key(&redaction->hidden.rules.items[i]);
        if (key.size == 0)
            continue;
        redaction->has_positional_name |=
            get_name_roles(&redaction->name_roles, key, key) == ROLE_POSITION;
        uint8_t first = (uint8_t)key.data[0];
        redaction->is_first_byte[first] = true;
        redaction->is_first_byte[is_letter(key.data[0]) ? first ^ 0x20 : first] = true;
    }
    // A non-ASCII character may fold to the first character of a name.
    memset(redaction->is_first_byte + 0xc0, true, 0x40);
    return redaction;
}

bool redaction_configure(Redaction *redaction, const char *kept_paths, bool is_interactive,
                         Error *error) {
    redaction->withholds_near_misses = is_interactive;
    return !kept_paths ||
           parse_rule_set(&redaction->kept, "--keep", kept_paths, &redaction->arena, error);
}

void redaction_add_step_words(Redaction *redaction, const Graph *graph) {
    for (size_t i = 0; i < graph->steps.count; i++)
        add_words(&redaction->common_words, graph->steps.items[i]->name);
}

static void rule_set_free(RuleSet *set) {
    for (size_t i = 0; i < set->typed.count; i++)
        free(set->typed.items[i]->suggestion);
    VEC_FREE(set->typed);
    VEC_FREE(set->rules);
}

void redaction_free(Redaction *redaction) {
    if (!redaction)
        return;
    rule_set_free(&redaction->hidden);
    rule_set_free(&redaction->kept);
    map_free(&redaction->name_roles);
    map_free(&redaction->common_words);
    pthread_mutex_destroy(&redaction->suggestion_mutex);
    arena_free(&redaction->arena);
    free(redaction);
}

void set_shared_flag(const atomic_bool *flag) {
    // A load first keeps the cache line shared between workers.
    if (!atomic_load_explicit(flag, memory_order_relaxed))
        atomic_store((atomic_bool *)flag, true);
}

bool redaction_has_withheld(const Redaction *redaction) {
    return redaction && atomic_load(&redaction->has_withheld);
}

static bool matches_part(const PathPart *expected, const RulePathNode *node) {
    const PathPart *part = &node->part;
    if (expected->kind != PATH_KEY)
        return expected->kind == PATH_EACH ||
               (part->kind == PATH_INDEX && part->index == expected->index);
    int64_t number;
    return part->kind == PATH_KEY
               ? slice_equal(part->key, expected->key)
               : !node->is_item && parse_int64(expected->key, &number) && number == part->index;
}

// List indexes between two names are skipped: items.sku matches items[*].sku.
static bool matches_path_end(const RulePathNode *node, const FieldPath *path) {
    for (size_t left = path->count; left > 0; left--, node = node->parent) {
        const PathPart *expected = &path->steps[left - 1];
        bool is_between_names =
            left < path->count && expected->kind == PATH_KEY && expected[1].kind != PATH_INDEX;
        while (node && node->is_item && is_between_names)
            node = node->parent;
        if (!node || !matches_part(expected, node))
            return false;
    }
    return true;
}

bool rule_set_matches(const RuleSet *set, const RulePathNode *node) {
    bool matches = false;
    for (size_t i = 0; i < set->rules.count; i++) {
        if (matches_path_end(node, &set->rules.items[i].path)) {
            matches = true;
            set_shared_flag(&set->rules.items[i].typed->is_matched);
        }
    }
    return matches;
}

bool redaction_hides_name(const Redaction *redaction, Slice name) {
    // Fast path: most texts differ in their first byte.
    if (!redaction || name.size == 0 ||
        (is_word_byte(name.data[0]) && !redaction->is_first_byte[(uint8_t)name.data[0]]))
        return false;
    char buffer[MAX_NAME_BYTES];
    name = normalize_name(name, buffer);
    for (size_t i = 0; name.size && i < redaction->hidden.rules.count; i++)
        if (slice_equal(name, get_last_key(&redaction->hidden.rules.items[i])))
            return true;
    return false;
}

// A preceding letter continues a word, unless it belongs to an escape sequence.
static bool starts_word(Slice text, size_t index) {
    return index == 0 || !is_letter(text.data[index - 1]) ||
           (index > 1 && text.data[index - 2] == '\\') ||
           (index > 2 && text.data[index - 3] == '%');
}

bool redaction_is_mentioned(const Redaction *redaction, Slice text) {
    for (size_t index = 0; index < text.size; index++) {
        if (!redaction->is_first_byte[(uint8_t)text.data[index]] || !starts_word(text, index))
            continue;
        for (size_t i = 0; i < redaction->hidden.rules.count; i++) {
            Slice name = get_last_key(&redaction->hidden.rules.items[i]);
            bool may_match = name.size && (text.data[index] & 0x80 ||
                                           (text.data[index] | 0x20) == (name.data[0] | 0x20));
            if (may_match && starts_with_name(slice_skip(text, index), name))
                return true;
        }
    }
    return false;
}
