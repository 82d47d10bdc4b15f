#include "decode/container/layout_option.h"

#include "base/number.h"
#include "base/percent.h"
#include "decode/container/infer.h"

Slice get_role_name(FieldRole role) {
    static const char *const names[ROLE_COUNT] = {nullptr, "element", "pcollection", "step",
                                                  "time",  "error",   "transform",   "instruction"};
    return make_slice(names[role]);
}

static FieldRole parse_role(Slice name) {
    for (FieldRole role = ROLE_ELEMENT; role < ROLE_COUNT; role++)
        if (slice_equal_nocase(name, get_role_name(role)))
            return role;
    if (equals_any_word(name, "sampled_at timestamp sample_time"))
        return ROLE_TIME;
    if (equals_any_word(name, "exception trace"))
        return ROLE_ERROR;
    return equals_any_word(name, "instruction_id") ? ROLE_INSTRUCTION
           : equals_any_word(name, "transform_id") ? ROLE_TRANSFORM
                                                   : ROLE_NONE;
}

static bool set_framing(LayoutOverride *layout, Slice name, Error *error) {
    const Framing *lists[] = {text_framings, binary_framings};
    CLEANUP(buffer_free) Buffer names = {};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const Framing *framing = lists[i]; framing->name; framing++) {
            buffer_format(&names, "%s%s", names.size ? ", " : "", framing->name);
            if (slice_equal_nocase(name, make_slice(framing->name)))
                layout->framing = framing;
        }
    }
    if (!layout->framing) {
        error_set(error, ERROR_USAGE, "--layout has no framing named \"%.*s\"", SLICE_ARG(name));
        error_advise(error, "The framings are: %s.", buffer_get_text(&names));
    }
    return layout->framing;
}

static bool add_path(LayoutOverride *layout, FieldRole role, Slice path) {
    int64_t part = 0;
    layout->roles |= ROLE_BIT(role);
    if (role == ROLE_PCOLLECTION && slice_strip_prefix(&path, S("@name"))) {
        layout->uses_name = true;
        layout->has_name_part = slice_strip_prefix(&path, S("."));
        bool is_valid = layout->has_name_part ? parse_int64(path, &part) : path.size == 0;
        layout->name_part = (int)part;
        return is_valid && part > -100 && part < 100;
    }
    if (!slice_equal(path, S("@none")))
        VEC_PUSH(layout->paths, (RolePattern){role, path});
    return path.size > 0;
}

static bool parse_setting(LayoutOverride *layout, Slice setting, Error *error) {
    Slice value = setting, key = {};
    slice_split(&value, '=', &key);
    key = slice_trim(key);
    if (slice_equal_nocase(key, S("framing")))
        return set_framing(layout, slice_trim(value), error);
    FieldRole role = parse_role(key);
    bool is_valid = role != ROLE_NONE && value.size > 0;
    for (Slice path; is_valid && slice_split(&value, '|', &path);)
        is_valid = add_path(layout, role, slice_trim(path));
    if (is_valid)
        return true;
    error_set(error, ERROR_USAGE, "--layout has an invalid setting \"%.*s\"", SLICE_ARG(setting));
    return error_advise(error,
                        "Write KEY=PATH with commas between. The keys are element, "
                        "pcollection, step, time, error, transform, instruction and framing. "
                        "`dfpeek inspect FILE` lists a file's paths.");
}

bool layout_override_parse(Slice text, LayoutOverride *layout, Error *error) {
    *layout = (LayoutOverride){};
    for (Slice setting; slice_split(&text, ',', &setting);)
        if (slice_trim(setting).size && !parse_setting(layout, slice_trim(setting), error))
            return false;
    return true;
}

void layout_override_free(LayoutOverride *layout) {
    VEC_FREE(layout->paths);
}

// List steps are optional, so a.b, a[].b and $.a[*].b are equivalent.
static bool consume_step(Slice *pattern, Slice *step) {
    while (slice_strip_prefix(pattern, S("[]")) || slice_strip_prefix(pattern, S("[*]")) ||
           consume_byte(pattern, '.') || consume_byte(pattern, '$') || consume_byte(pattern, '/') ||
           consume_byte(pattern, '[') || consume_byte(pattern, ']'))
        continue;
    *step = slice_consume(pattern, slice_span_until(*pattern, "./[]"));
    return step->size > 0;
}

static bool matches_step(RecordTree *tree, const SchemaPath *path, Slice step) {
    int64_t number;
    switch (path->step) {
    case STEP_NUMBER:
        return parse_int64(step, &number) && number == path->number;
    case STEP_NAME:
        return slice_equal(step, S("*")) ||
               slice_equal(percent_decode(step, &tree->scratch), path->name);
    case STEP_ENTRY:
        return slice_equal(step, S("*"));
    case STEP_KEY:
        return slice_equal(step, S("@key"));
    case STEP_DECODED:
        return slice_strip_prefix(&step, S("@")) && slice_equal(step, path->name);
    default:
        return false;
    }
}

static bool is_implicit_step(const SchemaPath *path) {
    return path->step == STEP_RECORD || path->step == STEP_ITEM || path->step == STEP_VALUE ||
           path->step == STEP_DECODED;
}

// Assigns `role` to the list items or decoded payload of `path`, or else to `path` itself.
static void force_value_roles(SchemaPath *path, FieldRole role) {
    bool has_descended = false;
    for (SchemaPath *child = path->first_child; child; child = child->next_sibling) {
        bool is_target = child->step == STEP_DECODED ? path->is_open : path->stats.strings == 0;
        if (is_implicit_step(child) && child->stats.filled && is_target) {
            force_value_roles(child, role);
            has_descended = true;
        }
    }
    if (!has_descended && path->parent)
        force_role(path, role);
}

// With ROLE_NONE, only marks maps and tuples, and returns true if any is new.
static bool apply_pattern(RecordTree *tree, SchemaPath *path, Slice pattern, FieldRole role) {
    Slice rest = pattern, step;
    if (!consume_step(&rest, &step)) {
        if (role != ROLE_NONE)
            force_value_roles(path, role);
        return false;
    }
    bool changed = false;
    for (SchemaPath *child = path->first_child; child; child = child->next_sibling) {
        if (child->stats.filled == 0)
            continue;
        if (role == ROLE_NONE && child->step == STEP_NAME && slice_equal(step, S("*")) &&
            !path->is_map)
            changed = path->is_map = true;
        if (role == ROLE_NONE && child->step == STEP_ITEM && slice_consists_of(step, is_digit) &&
            !path->is_tuple && child->stats.filled > child->stats.containers &&
            child->stats.opened == 0)
            changed = path->is_tuple = true;
        if (matches_step(tree, child, step))
            changed |= apply_pattern(tree, child, rest, role);
        else if (is_implicit_step(child))
            changed |= apply_pattern(tree, child, pattern, role);
    }
    return changed;
}

bool layout_override_reshape(const LayoutOverride *layout, RecordTree *tree) {
    bool changed = false;
    for (size_t i = 0; i < layout->paths.count; i++)
        changed |= apply_pattern(tree, tree->root, layout->paths.items[i].path, ROLE_NONE);
    if (changed)
        reset_field_stats(tree);
    return changed;
}

void layout_override_apply(const LayoutOverride *layout, RecordTree *tree) {
    for (size_t i = 0; i < layout->paths.count; i++)
        apply_pattern(tree, tree->root, layout->paths.items[i].path, layout->paths.items[i].role);
}

void append_layout(Buffer *out, const RecordTree *tree) {
    size_t start = out->size;
    for (FieldRole role = ROLE_ELEMENT; role < ROLE_COUNT; role++) {
        FOR_EACH_PATH (path, tree) {
            if (path->role != role)
                continue;
            buffer_format(out, "%s%s=", out->size > start ? "," : "", get_role_name(role).data);
            append_path(out, path);
        }
    }
}
