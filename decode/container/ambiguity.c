#include "decode/container/ambiguity.h"

#include "decode/container/names.h"

// An upper bound on the size of the pane, which ends a printed element.
constexpr size_t MAX_PANE_BYTES = 160;

static bool is_own_extra_field(const FieldBinding *field) {
    return field->is_own && field->node->path->role == ROLE_NONE && node_is_filled(field->node);
}

// "error", "error_id", "hasException", "failed"; not "error_count".
static bool is_failure_name(Slice name) {
    static const char *const stems[] = {"error", "err", "exception", "failure", "failed"};
    for (size_t i = 0; i < COUNT_OF(stems); i++) {
        size_t start = slice_find_nocase(name, make_slice(stems[i]));
        if (start == SLICE_NOT_FOUND)
            continue;
        Slice prefix = slice_limit(name, start),
              suffix = slice_skip(name, start + strlen(stems[i]));
        slice_strip_suffix(&prefix, S("_"));
        slice_strip_prefix(&suffix, S("_"));
        if ((prefix.size == 0 || equals_any_word(prefix, "has is")) &&
            (suffix.size == 0 || equals_any_word(suffix, "id index idx ref code")))
            return true;
    }
    return false;
}

static FailureKey classify_key(SchemaPath *path) {
    if (path->failure_key == FAILURE_KEY_UNCLASSIFIED) {
        Slice name = get_field_path(path)->name;
        path->failure_key = name.size == 0          ? FAILURE_KEY_NONE
                            : is_failure_name(name) ? FAILURE_KEY_ERROR
                            : equals_any_word(name, "status state outcome result")
                                ? FAILURE_KEY_STATUS
                                : FAILURE_KEY_NONE;
    }
    return path->failure_key;
}

// Whether all values of `path` are valid 0-based or 1-based indexes into a table of `size` entries.
static bool has_index_values(const SchemaPath *path, uint64_t size) {
    const FieldStats *stats = &path->stats;
    return stats->integers == stats->analyzed && stats->max_integer <= size &&
           (stats->min_integer < stats->max_integer || contains_any_word(path->name, "coll"));
}

static bool has_error_reference(const SchemaPath *element) {
    for (SchemaPath *path = get_field_path(element)->parent->first_child; path;
         path = path->next_sibling)
        if (path->role == ROLE_NONE && path->stats.integers &&
            (path->stats.max_integer || path->stats.filled < element->stats.filled) &&
            classify_key(path) == FAILURE_KEY_ERROR)
            return true;
    return false;
}

// Protobuf fields have no names, so a field counts as an index if only some samples have it or some
// have it as 0, and its values fit a table of `error_count` errors.
static bool fits_error_table(const SchemaPath *path, const SchemaPath *element,
                             uint64_t error_count) {
    const FieldStats *stats = &path->stats;
    return error_count && path->step == STEP_NUMBER && stats->integers == stats->analyzed &&
           stats->max_integer <= error_count &&
           (stats->filled < element->stats.filled ||
            (stats->min_integer == 0 && stats->max_integer));
}

void detect_error_index(FileReader *reader, const RecordTree *tree) {
    if (reader->cache->override.roles & ROLE_BIT(ROLE_ERROR) || !has_role(tree, ROLE_ERROR))
        return;
    bool has_attached_by_position = !reader->error_index && reader->failed_count;
    uint64_t error_count = 0;
    FOR_EACH_CHILD (record, tree->nodes.items) {
        const TreeNode *error = node_find_role(record, ROLE_ERROR);
        if (error && error->path->stats.error_match >= ERROR_HEADLINE &&
            !node_find_role(record, ROLE_ELEMENT))
            error_count = error->path->stats.filled;
    }
    reader->error_table_size = MAX_OF(reader->error_table_size, error_count);
    FOR_EACH_CHILD (record, tree->nodes.items) {
        const TreeNode *element =
            reader->error_table_size ? node_find_role(record, ROLE_ELEMENT) : nullptr;
        for (const TreeNode *node = record; element && node <= record + record->descendants; node++)
            if (node->kind == NODE_INTEGER && node->path->is_live && !node->path->role &&
                fits_error_table(node->path, element->path, reader->error_table_size))
                reader->error_index = node->path;
    }
    if (reader->error_index && has_attached_by_position)
        report_warning_once(reader, WARNING_LATE_ERROR_INDEX);
}

// Whether the error beside the sample is its own, although samples have `reader->error_index`. It
// is if the sample has that field set, and the field can only be a flag or refer to the only error.
static bool is_adjacent_error_confirmed(const FileReader *reader, const ElementMatch *match) {
    const FieldStats *stats = &reader->error_index->stats;
    bool is_sparse = stats->filled < match->element->path->stats.filled;
    bool is_flag =
        stats->max_integer == 1 &&
        (!is_sparse || (stats->min_integer == 1 && stats->filled == reader->error_table_size));
    for (size_t i = 0; i < match->field_count; i++)
        if (match->fields[i].is_own && match->fields[i].node->path == reader->error_index)
            return (is_flag || reader->error_table_size == 1) &&
                   (is_sparse || match->fields[i].node->integer);
    return false;
}

bool is_referenced_table_entry(const FileReader *reader, const ElementMatch *match,
                               const FieldBinding *field) {
    const SchemaPath *path = field->node->path;
    if (field->is_own || path->forced_role)
        return false;
    if (path->role == ROLE_ERROR)
        return has_error_reference(match->element->path) ||
               (reader->error_index && !is_adjacent_error_confirmed(reader, match));
    // A table is several ids in a row, or an object whose keys are numbers.
    uint64_t size =
        slice_consists_of(path->name, is_digit) ? path->parent->child_count : field->block_size;
    if (path->role != ROLE_PCOLLECTION || size < 2)
        return false;
    for (size_t i = 0; i < match->field_count; i++)
        if (is_own_extra_field(&match->fields[i]) &&
            has_index_values(match->fields[i].node->path, size))
            return true;
    return false;
}

static bool is_unnamed_error_index(const FileReader *reader, const ElementMatch *match,
                                   const FieldBinding *field) {
    uint64_t error_count = reader->error_table_size;
    for (size_t i = 0; i < match->field_count; i++) {
        const SchemaPath *table = match->fields[i].node->path;
        if (table->role == ROLE_ERROR && match->fields[i].is_loose &&
            table->stats.error_match >= ERROR_HEADLINE)
            error_count = MAX_OF(error_count, table->stats.filled);
    }
    return fits_error_table(field->node->path, match->element->path, error_count);
}

bool has_failure_flag(FileReader *reader, const ElementMatch *match) {
    if (reader->cache->override.roles & ROLE_BIT(ROLE_ERROR))
        return false;
    for (const FieldBinding *field = match->fields; field < match->fields + match->field_count;
         field++) {
        const TreeNode *node = field->node;
        if (!is_own_extra_field(field))
            continue;
        FailureKey key = is_unnamed_error_index(reader, match, field) ? FAILURE_KEY_ERROR
                                                                      : classify_key(node->path);
        uint64_t number;
        if (key == FAILURE_KEY_STATUS && node->kind == NODE_STRING &&
            equals_any_word(node->text, "failed failure error exception"))
            return true;
        if (key != FAILURE_KEY_ERROR)
            continue;
        if (!node_get_integer(node, &number)) {
            if (node->kind != NODE_NUMBER && !is_no_error_value(node->text))
                return true;
        } else if (number || node->path->stats.filled < match->element->path->stats.filled) {
            // 0 is an index only if healthy samples lack the field.
            report_warning_once(reader, WARNING_ERROR_REFERENCE);
            return true;
        }
    }
    return false;
}

static bool has_numeric_directory(FileReader *reader) {
    return slice_consists_of(get_name_part(reader->file->name, 1, &reader->arena), is_digit);
}

static void report_missing_pcollection(FileReader *reader, const ElementMatch *match) {
    for (size_t i = 0; i < match->field_count; i++) {
        const FieldBinding *field = &match->fields[i];
        if (field->node->path->role == ROLE_PCOLLECTION &&
            is_referenced_table_entry(reader, match, field))
            report_warning_once(reader, WARNING_PCOLLECTION_REFERENCE);
    }
    if (reader->sample_count == 1 && has_numeric_directory(reader))
        report_warning_once(reader, WARNING_NUMERIC_DIRECTORY);
}

// A Go element has no start delimiter, so only the job's lifetime distinguishes a leading sample
// time from the value.
static bool may_start_with_sample_time(const FileReader *reader, const RawSample *sample) {
    Slice rest = sample->element, word;
    Micros time;
    return sample->hints.sdk == SDK_GO && sample->sampled_at == TIME_UNKNOWN &&
           reader->is_free_text && reader->cache->hints.job_start_time == TIME_UNKNOWN &&
           slice_split(&rest, ' ', &word) && !slice_starts_with(rest, S("[@")) &&
           (parse_sample_time(word, &time) || parse_epoch(word, &time) ||
            parse_sample_time(slice_limit(sample->element, word.size + sizeof "09:20:31"), &time));
}

void report_no_break_header(FileReader *reader, Slice element) {
    Slice tail = slice_skip(element, MAX_OF(element.size, MAX_PANE_BYTES) - MAX_PANE_BYTES);
    // Coder bytes can contain any sequence by chance.
    if (memchr(tail.data, '\xa0', tail.size) && starts_as_text(element) &&
        has_no_break_header(tail))
        report_warning_once(reader, WARNING_NO_BREAK_SPACES);
}

void report_ambiguities(FileReader *reader, const ElementMatch *match, const RawSample *sample) {
    if (!sample->pcollection.data)
        report_missing_pcollection(reader, match);
    if (may_start_with_sample_time(reader, sample))
        report_warning_once(reader, WARNING_TIME_IN_VALUE);
    report_no_break_header(reader, sample->element);
}

static bool is_inherited(const TreeWalk *walk, const TreeNode *node) {
    for (size_t i = 0; i < walk->inherited.count; i++)
        if (walk->inherited.items[i] == node)
            return true;
    return false;
}

void report_unattached_errors(FileReader *reader, const RecordTree *tree, const TreeWalk *walk,
                              size_t size, Slice is_attached) {
    if (!has_role(tree, ROLE_ERROR))
        return;
    const TreeNode *root = tree->nodes.items;
    for (const TreeNode *record = root + 1 + tree->carried;
         record <= root + root->descendants && record->start < size;
         record += record->descendants + 1) {
        for (const TreeNode *node = record; node <= record + record->descendants; node++) {
            size_t index = (size_t)(node - root);
            if (node->path->role == ROLE_ERROR && node->kind == NODE_STRING &&
                !record->is_truncated && !(index < is_attached.size && is_attached.data[index]) &&
                match_error_text(node->text) >= ERROR_HEADLINE && !is_inherited(walk, node)) {
                reader->error_table_size = node->path->stats.filled;
                report_warning_once(reader, WARNING_UNATTACHED_ERROR);
                return;
            }
        }
    }
}
