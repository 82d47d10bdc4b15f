// Field paths, such as value.customer.country, value[0] and value["a key"], for filters, columns,
// profiles and diffs. A path continues into a string or bytes that hold a JSON object or array.
#pragma once

#include "decode/value/value.h"

// A walk treats a container whose path is longer than this as a leaf.
#define MAX_FIELD_PATH_BYTES 1024

typedef enum {
    PATH_KEY,   // .name or ["a key"]; a key that is no string or integer matches by its JSON
    PATH_INDEX, // [0], [-1] from the end, or a map's integer key
    PATH_EACH,  // [*]: every item of a list, or every value of a map
} PathPartKind;

typedef struct {
    PathPartKind kind;
    Slice key;
    int64_t index;
} PathPart;

typedef struct {
    Slice root; // the first word, such as "value"
    const PathPart *steps;
    size_t count;
} FieldPath;

// Each adds one step to a path's text.
void path_append_name(Buffer *path, Slice name);
void path_append_key(Buffer *path, const Value *key);
void path_append_index(Buffer *path, int64_t index);
// Returns a column heading: a.b for value.a.b, and [0] for value[0].
Slice path_get_label(Slice path);
// Whether `path` is `outer` and at least one more step.
bool path_is_within(Slice path, Slice outer);

// Consumes a path from `text`, into which `path` may point. On failure `text` starts at the error.
bool path_consume(Slice *text, Arena *arena, FieldPath *path, Error *error);
// The whole text must be one path.
bool path_parse(Slice text, Arena *arena, FieldPath *path);

// `root` is the value of `path->root`. Results may be allocated in the builder's arena. Returns
// whether `test` returns true for any value that `path` selects.
bool path_test_any(const FieldPath *path, const Value *root, ValueBuilder *builder,
                   bool (*test)(void *context, const Value *value), void *context);
// The first such value, or nullptr if the path is missing.
const Value *path_find(const FieldPath *path, const Value *root, ValueBuilder *builder);

// The object or array that a string, bytes or text holds as JSON; else the value itself.
const Value *path_unfold(const Value *value, ValueBuilder *builder);
// Whether it is a key and its value: a KV or a pair.
bool is_keyed_pair(const Value *value);
// Whether `value` is a homogeneous list rather than a KV or a tuple. An element has depth 0.
bool is_sequence(const Value *value, unsigned depth);

typedef enum {
    WALK_LEAVES = 0,     // scalars, and containers that are empty
    WALK_CONTAINERS = 1, // also each container, before what it holds
    WALK_FOLDED = 2,     // JSON in a string stays a string
} WalkFlags;

typedef enum { WALK_CONTINUE, WALK_SKIP_INSIDE, WALK_STOP } WalkAction;

typedef struct {
    Slice path;         // valid during the call
    const Value *value; // for JSON in a string, the object or array
    const Value *outer; // that string; otherwise the same as `value`
    unsigned depth;     // 0 for the root
    bool is_leaf;
} WalkNode;

typedef WalkAction WalkVisitor(void *context, const WalkNode *node);

// Depth first, in the value's own order. `path` holds the root's path, such as "value", before and
// after. The builder is only for JSON in strings. False if the visitor stopped the walk.
bool path_walk(Buffer *path, const Value *root, unsigned flags, ValueBuilder *builder,
               WalkVisitor *visit, void *context);

// A value's type as displayed, and as the filter's type() returns it.
typedef enum {
    TYPE_NULL,
    TYPE_BOOLEAN,
    TYPE_INTEGER,
    TYPE_FLOAT,
    TYPE_DECIMAL,
    TYPE_STRING,
    TYPE_BYTES,
    TYPE_TIME, // a date, a time or both, as the SDK's own type
    TYPE_ENUM, // or any other type that is known by a name and a text
    TYPE_TEXT, // printed text that could not be split
    TYPE_LIST,
    TYPE_OBJECT,
    TYPE_COUNT,
} FieldType;

FieldType get_field_type(const Value *value);
// "null", "boolean", "integer" and so on.
Slice get_field_type_name(FieldType type);
// Appends a table cell: strings, decimals, times and textual bytes without quotes or tags, and all
// else as JSON. Not escaped for a terminal.
void append_plain_value(Buffer *out, const Value *value);
