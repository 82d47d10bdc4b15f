#include "decode/value/field_path.h"

#include "base/lookup.h"
#include "base/number.h"
#include "base/utf8.h"
#include "decode/value/json.h"
#include "decode/value/quoted.h"

// Past this many items a tuple is more likely a sequence than a record.
#define MAX_TUPLE_ITEMS 16

static bool is_name_char(char c) {
    return is_word_char(c) || c == '$';
}

void path_append_name(Buffer *path, Slice name) {
    bool plain = name.size && !is_digit(name.data[0]);
    for (size_t i = 0; plain && i < name.size; i++)
        plain = is_name_char(name.data[i]);
    if (plain) {
        buffer_push(path, '.');
        buffer_append(path, name);
        return;
    }
    buffer_push(path, '[');
    append_quoted(path, name);
    buffer_push(path, ']');
}

void path_append_index(Buffer *path, int64_t index) {
    buffer_push(path, '[');
    append_int64(path, index);
    buffer_push(path, ']');
}

void path_append_key(Buffer *path, const Value *key) {
    if (key->kind == VALUE_STRING) {
        path_append_name(path, value_get_chars(key));
    } else if (key->kind == VALUE_INT) {
        path_append_index(path, key->integer);
    } else {
        CLEANUP(buffer_free) Buffer json = {};
        json_write(&json, key);
        path_append_name(path, buffer_view(&json));
    }
}

Slice path_get_label(Slice path) {
    if (!slice_strip_prefix(&path, S("value.")) && slice_starts_with(path, S("value[")))
        slice_strip_prefix(&path, S("value"));
    return path;
}

bool path_is_within(Slice path, Slice outer) {
    return slice_strip_prefix(&path, outer) &&
           (slice_starts_with(path, S(".")) || slice_starts_with(path, S("[")));
}

// Parsed names may hold any letter; generated ones are ASCII.
static Slice consume_name(Slice *text) {
    size_t size = 0;
    while (size < text->size && (is_name_char(text->data[size]) || text->data[size] & 0x80))
        size++;
    return slice_consume(text, size);
}

static bool consume_subscript(Slice *text, Arena *arena, PathPart *step, Error *error) {
    slice_skip_space(text);
    if (slice_starts_with_one_of(*text, "\"'")) {
        step->kind = PATH_KEY;
        if (!read_quoted_string(text, ESCAPES_TEXT, arena, &step->key, error))
            return false;
    } else if (slice_strip_prefix(text, S("*")) || slice_starts_with(*text, S("]"))) {
        step->kind = PATH_EACH;
    } else {
        size_t size = slice_starts_with(*text, S("-"));
        while (size < text->size && is_digit(text->data[size]))
            size++;
        step->kind = PATH_INDEX;
        if (!parse_int64(slice_limit(*text, size), &step->index))
            return error_set(error, ERROR_USAGE, "expected an index, a key in quotes or *");
        *text = slice_skip(*text, size);
    }
    slice_skip_space(text);
    return slice_strip_prefix(text, S("]")) || error_set(error, ERROR_USAGE, "expected ]");
}

static bool consume_step(Slice *text, Arena *arena, PathPart *step, Error *error) {
    if (slice_strip_prefix(text, S("[")))
        return consume_subscript(text, arena, step, error);
    *text = slice_skip(*text, 1);
    *step = (PathPart){.kind = PATH_KEY, .key = consume_name(text)};
    return step->key.size || error_set(error, ERROR_USAGE, "expected a field's name after the dot");
}

bool path_consume(Slice *text, Arena *arena, FieldPath *path, Error *error) {
    *path = (FieldPath){.root = consume_name(text)};
    if (!path->root.size)
        return error_set(error, ERROR_USAGE, "expected a field, such as value.name");
    AUTO_FREE VEC(PathPart) steps = {};
    bool taken = true;
    while (taken && text->size && (text->data[0] == '.' || text->data[0] == '[')) {
        PathPart step = {};
        taken = steps.count < MAX_FIELD_PATH_BYTES
                    ? consume_step(text, arena, &step, error)
                    : error_set(error, ERROR_USAGE, "the path has more than %d steps",
                                MAX_FIELD_PATH_BYTES);
        VEC_PUSH(steps, step);
    }
    path->steps = ARENA_COPY_VEC(arena, steps);
    path->count = steps.count;
    return taken;
}

bool path_parse(Slice text, Arena *arena, FieldPath *path) {
    return path_consume(&text, arena, path, nullptr) && text.size == 0;
}

static const Value *box_value(ValueBuilder *builder, Value value) {
    Value *kept = arena_alloc(builder->arena, sizeof *kept);
    *kept = value;
    return kept;
}

const Value *path_unfold(const Value *value, ValueBuilder *builder) {
    if (!value_has_chars(value) || value->count < 2)
        return value;
    char first = value->chars[0];
    if (first != '{' && first != '[' && !is_space(first))
        return value;
    // Repeated parsing must not count against LIMIT_ELEMENT_VALUES.
    size_t pushed = builder->pushed;
    Value inner;
    bool unfolded = json_unfold(value, builder, &inner);
    builder->pushed = pushed;
    return unfolded ? box_value(builder, inner) : value;
}

static bool matches_key(const PathPart *step, const Value *key) {
    if (key->kind == VALUE_INT)
        return step->kind == PATH_INDEX && key->integer == step->index;
    if (step->kind != PATH_KEY)
        return false;
    if (key->kind == VALUE_STRING)
        return slice_equal(value_get_chars(key), step->key);
    CLEANUP(buffer_free) Buffer json = {};
    json_write(&json, key);
    return slice_equal(buffer_view(&json), step->key);
}

// The $type and $text tags of a value's JSON are addressable as fields.
static const Value *find_tag(const Value *value, Slice name, ValueBuilder *builder) {
    bool typed = value->kind == VALUE_TYPED;
    if (slice_equal(name, S("$type")) && (typed || value->kind == VALUE_OBJECT))
        return box_value(builder, value_make_string(value_get_type(value)));
    if (slice_equal(name, S("$text")) && (typed || value->kind == VALUE_TEXT))
        return box_value(builder, value_make_string(value_get_chars(value)));
    return nullptr;
}

static const Value *follow_step(const PathPart *step, const Value *outer, ValueBuilder *builder) {
    const Value *value = path_unfold(outer, builder);
    if (value->kind == VALUE_LIST && step->kind == PATH_INDEX) {
        int64_t index = step->index < 0 ? step->index + value->count : step->index;
        return index >= 0 && index < value->count ? &value->items[index] : nullptr;
    }
    for (size_t i = 0; value_has_pairs(value) && i < value->count; i++)
        if (matches_key(step, value_get_key(value, i)))
            return value_get_member(value, i);
    return find_tag(outer, step->key, builder);
}

static const Value *get_child(const Value *container, size_t index) {
    return container->kind == VALUE_LIST ? &container->items[index]
                                         : value_get_member(container, index);
}

static size_t count_children(const Value *value) {
    return value->kind == VALUE_LIST || value_has_pairs(value) ? value->count : 0;
}

bool path_test_any(const FieldPath *path, const Value *root, ValueBuilder *builder,
                   bool (*test)(void *context, const Value *value), void *context) {
    const Value *value = root;
    for (size_t at = 0; value && at < path->count; at++) {
        if (path->steps[at].kind != PATH_EACH) {
            value = follow_step(&path->steps[at], value, builder);
            continue;
        }
        value = path_unfold(value, builder);
        FieldPath rest = {.steps = path->steps + at + 1, .count = path->count - at - 1};
        for (size_t i = 0, count = count_children(value); i < count; i++)
            if (path_test_any(&rest, get_child(value, i), builder, test, context))
                return true;
        return false;
    }
    return value && test(context, value);
}

static bool store_first(void *context, const Value *value) {
    *(const Value **)context = value;
    return true;
}

const Value *path_find(const FieldPath *path, const Value *root, ValueBuilder *builder) {
    const Value *found = nullptr;
    path_test_any(path, root, builder, store_first, (void *)&found);
    return found;
}

bool is_keyed_pair(const Value *value) {
    if (value->kind != VALUE_LIST || value->count != 2 || value->shape == SHAPE_SET)
        return false;
    // An export does not record which arrays were pairs, so infer it from the items' kinds.
    const Value *key = &value->items[0];
    return value->shape != SHAPE_PLAIN || key->kind == VALUE_STRING ||
           key->kind != value->items[1].kind;
}

typedef struct {
    Buffer *path;
    unsigned flags;
    ValueBuilder *builder;
    WalkVisitor *visit;
    void *context;
} PathWalker;

bool is_sequence(const Value *value, unsigned depth) {
    if (value->kind != VALUE_LIST)
        return false;
    if (value->shape == SHAPE_KV || value->shape == SHAPE_TUPLE)
        return value->count > MAX_TUPLE_ITEMS;
    return depth > 0 || !is_keyed_pair(value);
}

static bool walk_value(const PathWalker *walk, const Value *outer, unsigned depth) {
    Buffer *path = walk->path;
    size_t start = path->size;
    bool can_descend = start <= MAX_FIELD_PATH_BYTES;
    const Value *value =
        can_descend && !(walk->flags & WALK_FOLDED) ? path_unfold(outer, walk->builder) : outer;
    size_t count = can_descend ? count_children(value) : 0;
    if (count == 0 || walk->flags & WALK_CONTAINERS) {
        WalkNode node = {buffer_view(path), value, outer, depth, count == 0};
        WalkAction next = walk->visit(walk->context, &node);
        if (next != WALK_CONTINUE || count == 0)
            return next != WALK_STOP;
    }
    for (size_t i = 0; i < count; i++) {
        if (value->kind == VALUE_LIST)
            path_append_index(path, (int64_t)i);
        else
            path_append_key(path, value_get_key(value, i));
        bool finished = walk_value(walk, get_child(value, i), depth + 1);
        path->size = start;
        if (!finished)
            return false;
    }
    return true;
}

bool path_walk(Buffer *path, const Value *root, unsigned flags, ValueBuilder *builder,
               WalkVisitor *visit, void *context) {
    PathWalker walk = {path, flags, builder, visit, context};
    return walk_value(&walk, root, 0);
}

static FieldType classify_type_name(Slice name) {
    if (slice_ends_with(name, S("Decimal")) || slice_equal(name, S("decimal")))
        return TYPE_DECIMAL;
    return MATCHES_ANY(slice_contains_nocase, name, "date", "time", "instant", "duration")
               ? TYPE_TIME
               : TYPE_ENUM;
}

FieldType get_field_type(const Value *value) {
    static const FieldType types[] = {
        [VALUE_NULL] = TYPE_NULL,       [VALUE_BOOL] = TYPE_BOOLEAN, [VALUE_INT] = TYPE_INTEGER,
        [VALUE_BIG_INT] = TYPE_INTEGER, [VALUE_FLOAT] = TYPE_FLOAT,  [VALUE_STRING] = TYPE_STRING,
        [VALUE_BYTES] = TYPE_BYTES,     [VALUE_TEXT] = TYPE_TEXT,    [VALUE_LIST] = TYPE_LIST,
        [VALUE_MAP] = TYPE_OBJECT,      [VALUE_OBJECT] = TYPE_OBJECT};
    return value->kind == VALUE_TYPED ? classify_type_name(value_get_type(value))
                                      : types[value->kind];
}

Slice get_field_type_name(FieldType type) {
    static const char *const names[TYPE_COUNT] = {"null",    "boolean", "integer", "float",
                                                  "decimal", "string",  "bytes",   "time",
                                                  "enum",    "text",    "list",    "object"};
    return make_slice(names[type]);
}

void append_plain_value(Buffer *out, const Value *value) {
    if (value->kind == VALUE_FLOAT)
        append_double(out, value->real);
    else if (value->kind == VALUE_BYTES ? utf8_is_text(value_get_chars(value))
                                        : (value_has_chars(value) || value->kind == VALUE_TYPED) &&
                                              utf8_is_valid(value_get_chars(value)))
        buffer_append(out, value_get_chars(value));
    else
        json_write(out, value);
}
