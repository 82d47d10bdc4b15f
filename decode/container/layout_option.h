// Parses, applies and prints the --layout option: element=PATH,pcollection=PATH,…
#pragma once

#include "decode/container/framing.h"

typedef struct {
    FieldRole role;
    Slice path;
} RolePattern;

typedef struct {
    VEC(RolePattern) paths;
    unsigned roles;         // ROLE_BIT of each role that is set, including to @none
    const Framing *framing; // or nullptr
    bool uses_name;         // pcollection=@name
    bool has_name_part;     // pcollection=@name.N
    int name_part;
} LayoutOverride;

// `layout` points into `text`, and must be freed even on failure.
[[nodiscard]] bool layout_override_parse(Slice text, LayoutOverride *layout, Error *error);
void layout_override_free(LayoutOverride *layout);

// Marks the maps and tuples along the patterns. Returns true if any is new.
bool layout_override_reshape(const LayoutOverride *layout, RecordTree *tree);
// Call after infer_structure.
void layout_override_apply(const LayoutOverride *layout, RecordTree *tree);

// Returns an absent slice for ROLE_NONE.
Slice get_role_name(FieldRole role);
// Appends the tree's roles in --layout syntax.
void append_layout(Buffer *out, const RecordTree *tree);
