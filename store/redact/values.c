// Redacts a value tree. A scalar is shown only if it is under a field name that is neither redacted
// nor generic. The tree is copied, and scalars are replaced in the copy.
#include "base/utf8.h"
#include "decode/value/json.h"
#include "store/redact/text.h"

// A number with this many digits may be an identifier, and rarely repeats by coincidence.
constexpr size_t MIN_IDENTIFYING_DIGIT_COUNT = 5;
// Nesting limit for JSON embedded in strings.
constexpr unsigned MAX_UNFOLD_DEPTH = 8;

// What the enclosing field names allow to be shown. Each level includes those before it.
typedef enum {
    SHOW_NO_SCALAR,     // a column of a row, a KV's key
    SHOW_SMALL_NUMBERS, // the element itself or a KV's value, which is often a count or a sum
    SHOW_NUMBERS,       // under a generic name
    SHOW_TEXT,          // under a specific name
} Visibility;

typedef struct {
    const RulePathNode *node;
    Visibility visibility;
    unsigned roles;   // of the nearest name
    bool is_hidden;   // --redact matches
    bool is_withheld; // the whole subtree, which may be the value of a hidden field
    bool is_kept;     // --keep matches here or above
    bool is_name;     // the value is itself a field's name
    const Value
        *names; // the column names for this list's items, or for each of its rows; may be nullptr
} RedactionScope;

// A value in the copy that must be revisited once every hidden value is known.
typedef struct DeferredValue {
    Value *target;
    const Value *original;
    Value *json; // for a string that holds JSON, the copy of `original`, which is its content
    bool is_withheld;
    struct DeferredValue *next;
} DeferredValue;

typedef struct {
    const Redaction *redaction;
    ValueBuilder *builder;
    Arena *arena;
    RedactedValues *found;
    bool searches_near_misses;
    unsigned unfold_depth;
    DeferredValue *slots; // newest first, so that a JSON string follows its content
} ValueRedactor;

static void redact_node(ValueRedactor *redactor, const Value *value, RedactionScope scope,
                        Value *target);

static DeferredValue *add_slot(ValueRedactor *redactor, const Value *original, Value *target) {
    DeferredValue *slot = arena_alloc(redactor->arena, sizeof *slot);
    *slot = (DeferredValue){.target = target, .original = original, .next = redactor->slots};
    return redactor->slots = slot;
}

static void withhold_value(ValueRedactor *redactor, const Value *value, Value *target) {
    WithheldValue *entry = arena_alloc(redactor->arena, sizeof *entry);
    *entry = (WithheldValue){value, redactor->found->withheld};
    redactor->found->withheld = entry;
    *target = value_make_string(S(WITHHELD));
    add_slot(redactor, value, target)->is_withheld = true;
    set_shared_flag(&redactor->redaction->has_withheld);
}

static void enter_node(ValueRedactor *redactor, RedactionScope *scope, RulePathNode node) {
    scope->node = memcpy(arena_alloc(redactor->arena, sizeof node), &node, sizeof node);
    scope->is_hidden |= rule_set_matches(&redactor->redaction->hidden, scope->node);
    if (rule_set_matches(&redactor->redaction->kept, scope->node)) {
        scope->is_kept = true;
        scope->is_withheld = false;
    }
}

static void enter_index(ValueRedactor *redactor, RedactionScope *scope, int64_t index,
                        bool is_item) {
    enter_node(redactor, scope,
               (RulePathNode){scope->node, {.kind = PATH_INDEX, .index = index}, {}, is_item});
}

static void enter_key(ValueRedactor *redactor, RedactionScope *scope, Slice name) {
    char buffer[MAX_NAME_BYTES];
    Slice key = arena_copy(redactor->arena, normalize_name(name, buffer));
    enter_node(redactor, scope,
               (RulePathNode){scope->node, {.kind = PATH_KEY, .key = key}, name, false});
}

// A flattened key is matched as a whole and as the path that it spells.
static RedactionScope enter_field(ValueRedactor *redactor, RedactionScope scope, Slice name) {
    const Redaction *redaction = redactor->redaction;
    const RulePathNode *parent = scope.node;
    Slice rest = name, segment;
    enter_key(redactor, &scope, name);
    const RulePathNode *full_key = scope.node;
    if (consume_key_segment(&rest, &segment) && segment.size < name.size) {
        scope.node = parent;
        for (rest = slice_limit(name, MAX_NAME_BYTES * 4); consume_key_segment(&rest, &segment);)
            if (!is_digit(segment.data[0]) || scope.node == parent)
                enter_key(redactor, &scope, segment);
        scope.node = scope.node == parent ? full_key : scope.node;
    }
    if (redactor->searches_near_misses && !scope.is_hidden && is_name_like(name)) {
        bool is_near_miss = full_key != scope.node && record_near_miss(redaction, full_key);
        for (const RulePathNode *node = scope.node; node != parent; node = node->parent)
            is_near_miss |= record_near_miss(redaction, node);
        scope.is_withheld |= is_near_miss && redaction->withholds_near_misses;
    }
    scope.roles = get_name_roles(&redaction->name_roles, scope.node->name, scope.node->part.key);
    if (scope.roles & ROLE_POSITION)
        scope.visibility = redaction->has_positional_name ? SHOW_TEXT : SHOW_NO_SCALAR;
    else
        scope.visibility = scope.roles & ROLE_GENERIC ? SHOW_NUMBERS : SHOW_TEXT;
    return scope;
}

// The text of a value that could be a field's name; else absent.
static Slice get_name_text(const Value *value) {
    bool is_text =
        value->kind == VALUE_STRING || value->kind == VALUE_BYTES || value->kind == VALUE_TYPED;
    return is_text && value_get_chars(value).size < MAX_NAME_BYTES ? value_get_chars(value)
                                                                   : (Slice){};
}

static bool is_hidden_name(const ValueRedactor *redactor, const Value *value) {
    return redaction_hides_name(redactor->redaction, get_name_text(value));
}

// Whether `list` holds field names: it contains a hidden name, or its key has ROLE_LABEL.
static bool is_name_list(const ValueRedactor *redactor, const Value *list, unsigned roles) {
    if (list->kind != VALUE_LIST || list->count == 0 || roles & ROLE_CATEGORY)
        return false;
    bool has_names = roles & ROLE_LABEL;
    for (size_t i = 0; i < list->count && !has_names; i++)
        has_names = is_hidden_name(redactor, &list->items[i]);
    for (size_t i = 0; i < list->count && has_names; i++)
        has_names =
            get_name_text(&list->items[i]).size && is_name_like(get_name_text(&list->items[i]));
    return has_names;
}

static bool has_hidden_name(const ValueRedactor *redactor, const Value *list) {
    for (size_t i = 0; list->kind == VALUE_LIST && i < list->count; i++)
        if (is_hidden_name(redactor, &list->items[i]))
            return true;
    return false;
}

// Items of a homogeneous list inherit its visibility. Tuples, mixed and nested lists are rows.
static Visibility get_item_visibility(const Value *list, RedactionScope scope) {
    bool has_text = false, has_other = false;
    for (size_t i = 0; i < list->count; i++) {
        ValueKind kind = list->items[i].kind;
        bool is_text = kind >= VALUE_STRING && kind <= VALUE_TEXT;
        has_text |= is_text;
        has_other |= !is_text && kind != VALUE_NULL;
    }
    bool is_tuple = list->shape == SHAPE_TUPLE || list->shape == SHAPE_KV;
    if (!scope.node->parent || (is_tuple && scope.visibility < SHOW_NUMBERS))
        return SHOW_NO_SCALAR;
    return has_text && (has_other || is_tuple || scope.node->is_item) ? SHOW_NO_SCALAR
                                                                      : scope.visibility;
}

// ("email", x), or any pair with a name in a list of headers.
static bool is_named_pair(const ValueRedactor *redactor, const Value *list, RedactionScope scope) {
    Slice name = list->count == 2 ? get_name_text(&list->items[0]) : (Slice){};
    return name.size && (is_hidden_name(redactor, &list->items[0]) ||
                         (scope.roles & ROLE_PAIRS && scope.node->is_item && is_name_like(name)));
}

static void redact_list(ValueRedactor *redactor, const Value *list, RedactionScope scope,
                        Value *items) {
    const Value *names = scope.names;
    bool has_rows = list->items[0].kind == VALUE_LIST;
    bool is_parallel = names && !has_rows && names->count == list->count;
    bool is_pair = !names && !scope.is_name && is_named_pair(redactor, list, scope);
    bool is_kv = list->count == 2 && scope.visibility < SHOW_NUMBERS;
    Visibility visibility = get_item_visibility(list, scope);
    // ["email", x, "city", y], or a header row above its rows.
    bool has_name =
        !scope.is_name && !(scope.roles & ROLE_CATEGORY) && has_hidden_name(redactor, list);
    if (has_name || (names && !is_parallel))
        visibility = SHOW_NO_SCALAR;
    for (size_t i = 0; i < list->count; i++) {
        const Value *item = &list->items[i];
        RedactionScope inner = scope;
        inner.visibility = is_kv && i == 1 && !names ? scope.visibility : visibility;
        inner.names = has_rows ? names : nullptr;
        enter_index(redactor, &inner, (int64_t)i, true);
        Slice name = is_parallel ? get_name_text(&names->items[i])
                     : i > 0     ? get_name_text(item - 1)
                                 : (Slice){};
        if (is_parallel || (is_pair && i == 1)) {
            inner.node = scope.node;
            inner = enter_field(redactor, inner, name);
        } else if (has_name && !is_pair && !is_hidden_name(redactor, item)) {
            inner.is_withheld = !scope.is_kept || redaction_hides_name(redactor->redaction, name);
        } else if (i == 1 && is_kv && name.size && is_name_like(name) &&
                   redactor->searches_near_misses) {
            // A KV's key does not affect visibility, but it may be a near miss.
            inner.is_withheld |= enter_field(redactor, scope, name).is_withheld;
        }
        inner.is_name |= (is_pair && i == 0) || (has_name && is_hidden_name(redactor, item));
        redact_node(redactor, item, inner, &items[i]);
    }
}

// The members of a map whose values are field names, which then apply to the other members.
typedef struct {
    const Value *names;   // a list of names, parallel to lists of values
    bool has_label;       // {"field": "city", …} names the generic members
    bool is_hidden_label; // {"field": "email", …}: any other member may be the value
    bool is_withheld;
} MapLabels;

static void read_label(ValueRedactor *redactor, const Value *value, RedactionScope outer,
                       RedactionScope *member, MapLabels *labels) {
    if (is_name_list(redactor, value, member->roles)) {
        if (!labels->names || has_hidden_name(redactor, value))
            labels->names = value;
        // Without a hidden name in it, a list called `columns` may hold a row's values.
        member->is_name = has_hidden_name(redactor, value);
        return;
    }
    Slice name = get_name_text(value);
    bool is_label = member->roles & ROLE_LABEL;
    if (name.size == 0 || member->roles & ROLE_CATEGORY ||
        !(is_label || is_hidden_name(redactor, value)))
        return;
    // Bigtable's JSON has qualifiers in base64.
    Slice decoded = is_label ? decode_base64_text(name, redactor->arena) : (Slice){};
    name = redaction_hides_name(redactor->redaction, decoded) ? decoded : name;
    if (!is_name_like(name))
        return;
    RedactionScope labelled = enter_field(redactor, outer, name);
    // The `key` member of a top-level record is a KV's key, not a label.
    bool is_field_name =
        is_label && !(member->roles & ROLE_GENERIC && outer.visibility < SHOW_TEXT);
    bool is_hidden = labelled.is_hidden || redaction_hides_name(redactor->redaction, name);
    labels->is_hidden_label |= is_hidden;
    labels->is_withheld |= labelled.is_withheld;
    labels->has_label |= is_field_name && labelled.visibility == SHOW_TEXT;
    member->is_name = is_hidden || is_field_name;
}

static void apply_labels(ValueRedactor *redactor, const MapLabels *labels, const Value *value,
                         RedactionScope *member) {
    bool holds_value = member->roles & (ROLE_GENERIC | ROLE_CHANGE);
    if (member->is_name || value == labels->names)
        return;
    if (labels->is_hidden_label && holds_value)
        member->is_hidden = true;
    else if (labels->is_hidden_label || (labels->is_withheld && holds_value))
        member->is_withheld =
            labels->is_withheld || !rule_set_matches(&redactor->redaction->kept, member->node);
    else if (labels->has_label && holds_value && value->kind != VALUE_BYTES &&
             value->kind != VALUE_LIST)
        member->visibility = SHOW_TEXT;
    if (!labels->names || !has_hidden_name(redactor, labels->names)) {
        // Only to find near misses among the names.
        for (size_t i = 0; redactor->searches_near_misses && labels->names &&
                           value->kind == VALUE_LIST && i < labels->names->count;
             i++)
            member->is_withheld |=
                enter_field(redactor, *member, get_name_text(&labels->names->items[i])).is_withheld;
    } else if (value->kind == VALUE_LIST) {
        member->names = labels->names;
    } else if (holds_value) {
        member->visibility = SHOW_NO_SCALAR;
    }
}

// Sets the copy of the key, and returns the scope of its value.
static RedactionScope redact_key(ValueRedactor *redactor, const Value *key, RedactionScope scope,
                                 size_t *withheld_count, Value *target) {
    RedactionScope member = scope;
    bool is_text = value_has_chars(key) || key->kind == VALUE_TYPED;
    Slice name = is_text ? value_get_chars(key) : S("");
    if (key->kind == VALUE_INT)
        enter_index(redactor, &member, key->integer, false);
    else
        member = enter_field(redactor, member, name);
    bool is_name = is_text && key->kind != VALUE_TEXT &&
                   (is_name_like(name) || redaction_hides_name(redactor->redaction, name));
    if (is_name) {
        *target = *key;
        if (!member.is_hidden)
            add_slot(redactor, key, target);
        return member;
    }
    // The key is data, so the value inherits the map's visibility.
    RedactionScope key_scope = scope;
    key_scope.visibility = MIN_OF(scope.visibility, SHOW_SMALL_NUMBERS);
    redact_node(redactor, key, key_scope, target);
    // Number the placeholders, since JSON readers merge equal keys.
    if (target->kind == VALUE_STRING && slice_equal(value_get_chars(target), S(WITHHELD)) &&
        ++*withheld_count > 1)
        *target =
            value_make_string(arena_format(redactor->arena, "<withheld %zu>", *withheld_count));
    member.visibility = scope.visibility;
    member.roles = scope.roles & ROLE_GENERIC;
    member.is_withheld |=
        is_text && text_mentions_hidden_field(redactor->redaction, name, redactor->arena);
    if (!is_text && has_hidden_name(redactor, key))
        member.is_hidden = true;
    return member;
}

static void redact_map(ValueRedactor *redactor, const Value *map, RedactionScope scope,
                       Value *items) {
    RedactionScope *members = arena_alloc(redactor->arena, map->count * sizeof *members);
    MapLabels labels = {};
    size_t withheld_count = 0;
    scope.is_name = false;
    scope.names = nullptr;
    for (size_t i = 0; i < map->count; i++) {
        members[i] =
            redact_key(redactor, value_get_key(map, i), scope, &withheld_count, &items[2 * i]);
        if (!members[i].is_hidden)
            read_label(redactor, value_get_member(map, i), scope, &members[i], &labels);
    }
    for (size_t i = 0; i < map->count; i++) {
        apply_labels(redactor, &labels, value_get_member(map, i), &members[i]);
        redact_node(redactor, value_get_member(map, i), members[i], &items[2 * i + 1]);
    }
}

static bool is_number(const Value *value) {
    return value->kind == VALUE_INT || value->kind == VALUE_BIG_INT || value->kind == VALUE_FLOAT ||
           (value->kind == VALUE_TYPED && slice_ends_with(value_get_type(value), S("Decimal")));
}

static bool is_small_number(ValueRedactor *redactor, const Value *value) {
    Slice text = format_scalar(value, redactor->arena);
    slice_strip_prefix(&text, S("-"));
    return slice_limit(text, slice_find(text, S("."))).size < MIN_IDENTIFYING_DIGIT_COUNT;
}

static bool is_scalar_shown(ValueRedactor *redactor, const Value *value, RedactionScope scope) {
    if (is_number(value))
        return scope.is_kept || scope.visibility >= SHOW_NUMBERS ||
               (scope.visibility == SHOW_SMALL_NUMBERS && is_small_number(redactor, value));
    Slice text = value_get_chars(value);
    if (text.size == 0 || slice_equal(text, S(REDACTED)) || (scope.is_name && is_name_like(text)))
        return true;
    if (!scope.is_kept &&
        (scope.visibility < (value->kind == VALUE_TYPED ? SHOW_NUMBERS : SHOW_TEXT) ||
         value->kind == VALUE_TEXT ||
         !(value->kind == VALUE_BYTES ? utf8_is_text(text) : utf8_is_valid(text)) ||
         text_has_unnamed_fields(text, redactor->arena)))
        return false;
    return is_hidden_name(redactor, value) ||
           !text_mentions_hidden_field(redactor->redaction, text, redactor->arena);
}

static void redact_scalar(ValueRedactor *redactor, const Value *value, RedactionScope scope,
                          Value *target) {
    const Value *json = path_unfold(value, redactor->builder);
    if (json != value && redactor->unfold_depth < MAX_UNFOLD_DEPTH) {
        Value *copy = add_slot(redactor, json, target)->json = ARENA_NEW(redactor->arena, Value);
        redactor->unfold_depth++;
        redact_node(redactor, json, scope, copy);
        redactor->unfold_depth--;
    } else if (json == value && is_scalar_shown(redactor, value, scope)) {
        if (!scope.is_name || !is_hidden_name(redactor, value))
            add_slot(redactor, value, target);
    } else {
        withhold_value(redactor, value, target);
    }
}

static void redact_node(ValueRedactor *redactor, const Value *value, RedactionScope scope,
                        Value *target) {
    *target = *value;
    if (scope.is_hidden) {
        VEC_PUSH(redactor->found->hidden, value);
        *target = value_make_string(S(REDACTED));
    } else if (value->kind == VALUE_NULL || value->kind == VALUE_BOOL) {
        return;
    } else if (scope.is_withheld) {
        withhold_value(redactor, value, target);
    } else if (value->kind < VALUE_LIST) {
        redact_scalar(redactor, value, scope, target);
    } else if (value->count) {
        bool is_list = value->kind == VALUE_LIST;
        size_t count = (is_list ? 1 : 2) * (size_t)value->count + (value->kind == VALUE_OBJECT);
        size_t size = count * sizeof(Value);
        Value *items = memcpy(arena_alloc(redactor->arena, size), value->items, size);
        target->items = items;
        (is_list ? redact_list : redact_map)(redactor, value, scope, items);
    }
}

static void replace_text(Value *target, Slice text) {
    *target = value_make_chars(target->kind == VALUE_BYTES ? VALUE_BYTES : VALUE_STRING, text);
}

static void finish_slot(ValueRedactor *redactor, const DeferredValue *slot, RepeatSet *repeats) {
    if (slot->json) {
        if (value_equal(slot->json, slot->original))
            return;
        Buffer json = {};
        json_write(&json, slot->json);
        replace_text(slot->target, arena_move(redactor->arena, &json));
        return;
    }
    Slice text = repeats->texts.count ? format_scalar(slot->original, redactor->arena) : (Slice){};
    bool is_text = !is_number(slot->original);
    if (!is_text && text.size < MIN_IDENTIFYING_DIGIT_COUNT)
        return;
    Slice replaced = repeat_set_replace(repeats, text, redactor->arena);
    bool is_full_match = slice_equal(replaced, S(REDACTED));
    if (!replaced.data || ((slot->is_withheld || !is_text) && !is_full_match))
        return;
    replace_text(slot->target, replaced);
}

Value redact_value(const Redaction *redaction, const Value *value, ValueBuilder *builder,
                   RedactedValues *found) {
    ValueRedactor redactor = {.redaction = redaction,
                              .builder = builder,
                              .arena = builder->arena,
                              .found = found,
                              .searches_near_misses = redaction_has_unmatched_name(redaction)};
    set_shared_flag(&redaction->was_used);
    RedactionScope scope = {.visibility = SHOW_SMALL_NUMBERS};
    enter_key(&redactor, &scope, S("value"));
    Value result;
    redact_node(&redactor, value, scope, &result);
    CLEANUP(repeat_set_free) RepeatSet repeats = {};
    for (size_t i = 0; i < found->hidden.count; i++)
        repeat_set_add_value(&repeats, found->hidden.items[i], builder);
    for (const DeferredValue *slot = redactor.slots; slot; slot = slot->next)
        finish_slot(&redactor, slot, &repeats);
    return result;
}
