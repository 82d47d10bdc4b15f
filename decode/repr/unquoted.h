// Token parsing shared by Java and Go. Their strings are unquoted, so a token's type is inferred
// from its syntax unless a coder specifies it.
#pragma once

#include "decode/coders/coder.h"

// A printed value's type, from its coder. A zeroed hint means an unknown type.
typedef struct {
    const Coder *coder;
    bool nullable;
} TypeHint;

// Strips windowed, length-prefix and nullable coders from `coder`, which may be nullptr.
TypeHint make_type_hint(const Coder *coder);

static inline CoderKind hint_get_kind(TypeHint hint) {
    return hint.coder ? hint.coder->kind : CODER_ANY;
}

// Returns an unknown type unless `hint` is of kind `container` and has component `index`.
TypeHint hint_get_component(TypeHint hint, CoderKind container, size_t index);
// Returns the index of the row field `name`, or SLICE_NOT_FOUND. The search starts at `likely`.
size_t hint_find_field(TypeHint hint, Slice name, size_t likely);
// Whether the value is a number or a boolean, whose text contains no separator.
bool hint_is_atom(TypeHint hint);
// Whether the value may be a string, whose text can contain any separator.
static inline bool hint_allows_string(TypeHint hint) {
    return hint_get_kind(hint) == CODER_STRING || hint_get_kind(hint) == CODER_ANY;
}

typedef struct {
    Slice null, nan, infinity, negative_infinity;
    // Whether the SDK prints some finite float exactly as `token`.
    bool (*is_float)(Slice token);
} TokenSyntax;

// An optional minus and digits, with no leading zero, and not "-0".
bool is_canonical_integer(Slice token);
// Returns null, a boolean or a number if `token` is its canonical form, else a string. A scalar
// `hint` takes precedence, and a token that does not match it stays VALUE_TEXT.
Value parse_unquoted_token(Slice token, TypeHint hint, const TokenSyntax *syntax, Arena *arena);

// Marks `value` and `builder` if a string would print as the same token.
static inline Value mark_inferred_token(ValueBuilder *builder, Value value, TypeHint hint) {
    if (hint_allows_string(hint) && value.kind != VALUE_STRING && value.kind != VALUE_TEXT) {
        value.shape = SHAPE_UNQUOTED;
        builder->has_inferred = true;
    }
    return value;
}

// For a container that exceeds the scan budget: sets the builder's limit error if `text` is too
// deep.
void check_unparsed_depth(ValueBuilder *builder, int depth, Slice text);

// Whether two of the pairs pushed since `mark` have equal keys, which indicates a wrong split.
bool has_repeated_key(const ValueBuilder *builder, size_t mark);
