#include "decode/container/emit_sample.h"

#include "base/number.h"
#include "decode/container/ambiguity.h"
#include "decode/container/names.h"

// A longer field that is shared by several samples is emitted only with the first.
#define MAX_SHARED_FIELD_BYTES 512
#define RANK_PER_LEVEL 50
#define UNKNOWN_ERROR "Failed to process input element"

typedef struct {
    const FieldBinding *bindings[ROLE_COUNT];
    int scores[ROLE_COUNT];
    Micros time;
} RoleSelection;

static bool is_error(const TreeNode *node) {
    const FieldStats *stats = &node->path->stats;
    if (node->kind != NODE_STRING)
        return node->path->forced_role && node->kind >= NODE_OBJECT;
    // If most values at the path are not errors, classify each value separately.
    if (!node->path->forced_role && stats->error_match >= ERROR_HEADLINE &&
        stats->errors * 2 < stats->tested)
        return match_error_text(node->text) > ERROR_WORDS;
    return !is_no_error_value(node->text);
}

static void select_binding(const SampleEmitter *emitter, const FieldBinding *binding,
                           RoleSelection *selection) {
    const TreeNode *node = binding->node;
    const SchemaPath *path = node->path;
    const ContainerHints *hints = emitter->tree->hints;
    FieldRole role = path->role;
    int score = path->rank + (role == ROLE_ERROR ? 0 : RANK_PER_LEVEL * (int)binding->level);
    const FieldBinding *current = selection->bindings[role];
    if (current && current->node->path == path && current->level == binding->level &&
        role == ROLE_PCOLLECTION && node->kind == NODE_STRING)
        score += match_pcollection_id(hints, node->text) != ID_NO_MATCH;
    if (current && score <= selection->scores[role])
        return;
    if (role == ROLE_TIME) {
        Micros time;
        TimeForm form;
        if (!node_get_time(node, &time, &form) ||
            !(path->forced_role || is_in_job_lifetime(hints, time)))
            return;
        selection->time = time;
    } else if (role == ROLE_ERROR ? !is_error(node) : node->kind > NODE_FIXED64) {
        return;
    }
    selection->bindings[role] = binding;
    selection->scores[role] = score;
}

static Slice get_binding_text(const FieldBinding *binding, Buffer *digits) {
    if (!binding)
        return (Slice){};
    if (node_has_text(binding->node))
        return binding->node->text;
    digits->size = 0;
    append_int64(digits, (int64_t)binding->node->integer);
    return buffer_view(digits);
}

static bool try_output(SampleEmitter *emitter, Slice step, const char *separator, Slice output) {
    const ContainerHints *hints = emitter->tree->hints;
    emitter->pcollection.size = 0;
    buffer_format(&emitter->pcollection, "%.*s%s%.*s", SLICE_ARG(step), separator,
                  SLICE_ARG(output));
    return match_pcollection_id(hints, buffer_view(&emitter->pcollection)) == ID_KNOWN;
}

// Returns the id of the only output of `step`, or of the output that another field names; else
// `step`.
static Slice find_step_output(SampleEmitter *emitter, const ElementMatch *match, Slice step) {
    if (!try_output(emitter, step, ".out", S("1")))
        return try_output(emitter, step, ".out", S("0")) ? buffer_view(&emitter->pcollection)
                                                         : step;
    for (size_t i = match->field_count; i-- > 0;) {
        const FieldBinding *field = &match->fields[i];
        if (field->node->kind > NODE_INTEGER || field->node->path->role)
            continue;
        Slice output = get_binding_text(field, &emitter->instruction);
        bool is_index = contains_any_word(field->node->path->name, "out");
        if (output.size < 64 &&
            try_output(emitter, step,
                       is_index && slice_consists_of(output, is_digit) ? ".out" : ".", output))
            return buffer_view(&emitter->pcollection);
    }
    return step;
}

static Slice get_binding_id(SampleEmitter *emitter, const FieldBinding *field) {
    Slice text = get_binding_text(field, &emitter->pcollection);
    if (!field || field->node->path->stats.resource_names == 0)
        return text;
    Slice id = parse_resource_id(emitter->tree->hints, text);
    return id.data ? id : text;
}

// An id in the graph takes priority over a pattern match, and a field over the object name.
static Slice resolve_pcollection(SampleEmitter *emitter, const ElementMatch *match,
                                 RoleSelection *selection) {
    const FieldBinding **field = &selection->bindings[ROLE_PCOLLECTION];
    int id_match = *field ? (*field)->node->path->rank / RANK_PER_ID_MATCH : -1;
    if (id_match >= ID_KNOWN)
        return get_binding_id(emitter, *field);
    Slice id = emitter->name_id;
    const LayoutOverride *override = &emitter->reader->cache->override;
    bool may_search = !(override->roles & ROLE_BIT(ROLE_PCOLLECTION)) ||
                      (override->uses_name && !override->has_name_part);
    if (id.data || (may_search && (int)reader_get_name_id(emitter->reader, &id) >
                                      MAX_OF(id_match, ID_NO_MATCH))) {
        *field = nullptr;
        return id;
    }
    const FieldBinding *step = selection->bindings[ROLE_PRODUCER];
    if (*field || !step || step->node->kind != NODE_STRING)
        return get_binding_id(emitter, *field);
    return find_step_output(emitter, match, step->node->text);
}

// Joins a trace that is a list of lines, and prepends an exception class from a separate field.
static Slice build_error_text(SampleEmitter *emitter, const ElementMatch *match,
                              const FieldBinding *chosen) {
    const SchemaPath *path = chosen->node->path;
    Buffer *text = &emitter->error;
    text->size = 0;
    size_t lines = 0;
    for (const FieldBinding *field = match->fields; field < match->fields + match->field_count;
         field++) {
        const SchemaPath *other = field->node->path;
        if (other->role == ROLE_ERROR && other->parent == path->parent && other != path &&
            text->size == 0 && path->stats.error_match < ERROR_CLASS &&
            other->stats.error_match == ERROR_CLASS && field->node->kind == NODE_STRING)
            buffer_format(text, "%.*s: ", SLICE_ARG(field->node->text));
    }
    for (const FieldBinding *field = match->fields; field < match->fields + match->field_count;
         field++) {
        if (field->node->path != path || field->level != chosen->level ||
            !node_has_text(field->node))
            continue;
        if (lines++ && !slice_ends_with(buffer_view(text), S("\n")))
            buffer_push(text, '\n');
        buffer_append(text, field->node->text);
    }
    return buffer_view(text);
}

// A step that every record names is the failed transform, unless it produced `pcollection`.
static Slice get_failed_transform(const RoleSelection *selection, Slice pcollection) {
    const FieldBinding *binding = selection->bindings[ROLE_TRANSFORM];
    if (!binding || binding->node->kind != NODE_STRING)
        return (Slice){};
    const SchemaPath *path = binding->node->path,
                     *error = selection->bindings[ROLE_ERROR]->node->path;
    bool is_producer = slice_strip_prefix(&pcollection, binding->node->text) &&
                       slice_starts_with(pcollection, S(".out")) && !path->forced_role &&
                       (path->stats.filled > error->stats.filled ||
                        binding->level < selection->bindings[ROLE_ERROR]->level);
    return is_producer ? (Slice){} : binding->node->text;
}

static void append_label(SampleEmitter *emitter, SchemaPath *path, size_t repeat) {
    Buffer *out = &emitter->extra_fields;
    buffer_push(out, out->size ? ',' : '{');
    if (!path->label.data) {
        size_t start = out->size;
        buffer_push(out, '"');
        append_path(out, path);
        path->label = arena_copy(&emitter->tree->path_arena, slice_skip(buffer_view(out), start));
    } else {
        buffer_append(out, path->label);
    }
    if (repeat)
        buffer_format(out, " (%zu)", repeat + 1);
    buffer_append(out, S("\":"));
}

static bool is_oversized_field(FileReader *reader, const ElementMatch *match,
                               const TreeNode *node) {
    bool is_oversized = node_has_text(node) && node->text.size > LIMIT_ELEMENT_BYTES;
    if (is_oversized)
        report_record_error(reader, ERROR_LIMIT, reader->input->offset + match->record_start,
                            "has a field larger than the limit of 64 MiB");
    return is_oversized;
}

static Slice format_extra_fields(SampleEmitter *emitter, const ElementMatch *match,
                                 const RoleSelection *selection) {
    emitter->extra_fields.size = 0;
    for (size_t i = 0; i < match->field_count; i++) {
        const FieldBinding *binding = &match->fields[i];
        const TreeNode *node = binding->node;
        SchemaPath *path = node->path;
        const FieldBinding *chosen = selection->bindings[path->role];
        if (chosen == binding ||
            (chosen && path->role == ROLE_ERROR && chosen->node->path == path) ||
            !node_is_filled(node) ||
            (path->last_shown == node && node_has_text(node) &&
             node->text.size + node->descendants > MAX_SHARED_FIELD_BYTES))
            continue;
        path->last_shown = node;
        if (is_oversized_field(emitter->reader, match, node))
            continue;
        bool is_repeat = path->shown_with == emitter->reader->sample_count;
        path->shown_count = is_repeat ? path->shown_count + 1 : 0;
        path->shown_with = emitter->reader->sample_count;
        append_label(emitter, path, path->shown_count);
        append_node_json(&emitter->extra_fields, node);
    }
    if (emitter->extra_fields.size == 0)
        return (Slice){};
    buffer_push(&emitter->extra_fields, '}');
    return buffer_view(&emitter->extra_fields);
}

ElementHints make_element_hints(unsigned traits) {
    unsigned printed = traits & TRAITS_PRINTED;
    return (ElementHints){.form =
                              printed && !(traits & TRAIT_CODED) ? STORED_PRINTED : STORED_EITHER,
                          .sdk = printed == TRAIT_PYTHON ? SDK_PYTHON
                                 : printed == TRAIT_JAVA ? SDK_JAVA
                                 : printed == TRAIT_GO   ? SDK_GO
                                                         : SDK_UNKNOWN};
}

// Splits an element with the console's failure prefix from the trace that may follow it.
static void split_failure(RecordTree *tree, RawSample *sample) {
    Slice text = sample->element, element;
    sample->error = S(UNKNOWN_ERROR);
    Framer framer = {.tree = tree, .is_last = true, .no_end_until = text.data};
    if (get_element_traits(text, &tree->scratch, nullptr) == TRAIT_PREFIXED &&
        find_element(&framer, text, &element) == SCAN_FOUND) {
        sample->element = element;
        sample->error = slice_trim(slice_skip(text, element.size + 1));
    }
}

static void mark_errors_attached(SampleEmitter *emitter, const ElementMatch *match) {
    const RecordTree *tree = emitter->tree;
    if (emitter->is_attached.size == 0)
        buffer_repeat(&emitter->is_attached, 0, tree->nodes.count);
    for (size_t i = 0; i < match->field_count; i++) {
        const FieldBinding *field = &match->fields[i];
        if (field->node->path->role == ROLE_ERROR && !field->is_loose)
            memset(emitter->is_attached.data + (field->node - tree->nodes.items), 1,
                   field->node->descendants + 1);
    }
}

// "nanos" pairs with any seconds key, and "time_nanos" with "time" or "time_seconds".
static bool is_nanoseconds_key(Slice key, Slice seconds_key) {
    size_t start = slice_find_nocase(key, S("nano"));
    Slice prefix = slice_limit(key, start);
    slice_strip_suffix(&prefix, S("_"));
    return start != SLICE_NOT_FOUND && slice_starts_with(seconds_key, prefix);
}

// A time in integer seconds may have its fraction in a sibling field.
static Micros add_nanoseconds(const ElementMatch *match, const RoleSelection *selection) {
    const FieldBinding *time = selection->bindings[ROLE_TIME];
    if (!time || time->node->path->step != STEP_NAME || selection->time % MICROS_PER_SECOND)
        return selection->time;
    for (size_t i = 0; i < match->field_count; i++) {
        const TreeNode *node = match->fields[i].node;
        uint64_t nanos;
        if (node->path->parent == time->node->path->parent && node->path->role == ROLE_NONE &&
            node_get_integer(node, &nanos) && nanos < 1000 * MICROS_PER_SECOND &&
            is_nanoseconds_key(node->path->name, time->node->path->name))
            return selection->time + (Micros)(nanos / 1000);
    }
    return selection->time;
}

bool emit_sample(void *context, const ElementMatch *match) {
    SampleEmitter *emitter = context;
    FileReader *reader = emitter->reader;
    const TreeNode *element = match->element;
    if (!node_has_text(element))
        return true;
    if (!is_within_element_limit(reader, element->text,
                                 reader->input->offset + match->record_start))
        return true;
    reader->sample_count++;
    RoleSelection selection = {.time = TIME_UNKNOWN};
    for (size_t i = 0; i < match->field_count; i++) {
        const FieldBinding *binding = &match->fields[i];
        if (binding->node->path->role > ROLE_ELEMENT && !binding->is_loose &&
            node_is_filled(binding->node) &&
            (binding->is_own || !is_referenced_table_entry(reader, match, binding)))
            select_binding(emitter, binding, &selection);
    }
    const FieldBinding *error = selection.bindings[ROLE_ERROR];
    if (error)
        mark_errors_attached(emitter, match);
    if (error && is_oversized_field(reader, match, error->node))
        return true;
    RawSample sample = {.element = element->text,
                        .hints = make_element_hints(element->path->stats.traits)};
    sample.pcollection = resolve_pcollection(emitter, match, &selection);
    if (selection.bindings[ROLE_ERROR]) {
        sample.error = build_error_text(emitter, match, selection.bindings[ROLE_ERROR]);
        sample.failed_transform = get_failed_transform(&selection, sample.pcollection);
        sample.instruction =
            get_binding_text(selection.bindings[ROLE_INSTRUCTION], &emitter->instruction);
    } else if (has_failure_prefix(sample.element)) {
        split_failure(emitter->tree, &sample);
    } else if (has_failure_flag(reader, match)) {
        sample.error = S(UNKNOWN_ERROR);
    }
    sample.sampled_at = add_nanoseconds(match, &selection);
    report_ambiguities(reader, match, &sample);
    if (!sample.failed_transform.data)
        selection.bindings[ROLE_TRANSFORM] = nullptr;
    if (!sample.instruction.data)
        selection.bindings[ROLE_INSTRUCTION] = nullptr;
    sample.extra_fields = format_extra_fields(emitter, match, &selection);
    return reader_emit(reader, &sample);
}

void emit_corruption_error(void *context, size_t record_start) {
    SampleEmitter *emitter = context;
    uint64_t offset = emitter->reader->input->offset + record_start;
    if (offset + 1 != emitter->last_corrupt_offset)
        report_corrupt_record(emitter->reader, offset);
    emitter->last_corrupt_offset = offset + 1;
}

void sample_emitter_free(SampleEmitter *emitter) {
    buffer_free(&emitter->extra_fields);
    buffer_free(&emitter->pcollection);
    buffer_free(&emitter->instruction);
    buffer_free(&emitter->error);
    buffer_free(&emitter->is_attached);
}
