// Traverses failing and healthy values in parallel, one field path at a time.
#include "analysis/diagnosis/predicates.h"

#define MAX_DIFFERENCE_COUNT 8
#define MIN_SCORE 0.3
// Lists that all have the same length, up to this, are compared index by index.
#define MAX_TUPLE_LENGTH 64
#define MAX_EXAMPLE_BYTES 128U

static void compare_cells(InputComparison *comparison, ValueCells failing, ValueCells healthy);

Slice difference_kind_get_name(DifferenceKind kind) {
    static const char *const names[] = {"missing", "null", "type", "value", "extra"};
    return make_slice(names[kind]);
}

static void copy_examples(DifferenceSide *side, Arena *arena) {
    for (Value *value = side->values; value < side->values + MAX_EXAMPLE_COUNT; value++) {
        if (value->kind == VALUE_STRING || value->kind == VALUE_TEXT)
            value->count = MIN_OF(value->count, MAX_EXAMPLE_BYTES);
        *value = value_copy(arena, value);
    }
}

void comparison_add_difference(InputComparison *comparison, const ValuePredicate *predicate,
                               double certainty, InputDifference difference) {
    const MessageReferences *references = &comparison->references;
    bool in_message =
        difference.named || (certainty > 0 && references_have_field(references, comparison->name));
    bool in_code =
        (certainty > 0 || in_message) && code_has_identifier(references->source, comparison->name);
    difference.score =
        (double)difference.failing.count / (double)comparison->input_count *
        (certainty + (in_message ? 0.5 : 0) + (in_code ? 0.2 : 0) +
         (in_code && code_has_identifier(references->blamed, comparison->name) ? 0.1 : 0));
    // Keep a low score if no healthy sample matches: one bug can have several kinds of bad input.
    if (difference.score < MIN_SCORE && certainty < 0.95)
        return;
    difference.failing.total = comparison->input_count;
    difference.named = in_message || in_code;
    Arena *arena = comparison->arena;
    difference.path = arena_copy(arena, buffer_view(&comparison->path));
    ValuePredicate *copy = &difference.predicate;
    *copy = *predicate;
    copy->path = copy->path.data ? arena_copy(arena, copy->path) : difference.path;
    copy->key = arena_copy(arena, copy->key);
    Slice hashes = {(const char *)copy->healthy_hashes,
                    copy->healthy_hash_count * sizeof(uint64_t)};
    copy->healthy_hashes = (const void *)arena_copy(arena, hashes).data;
    copy_examples(&difference.failing, arena);
    copy_examples(&difference.healthy, arena);
    VEC_PUSH(comparison->found, difference);
}

ValueCells allocate_cells(InputComparison *comparison, size_t capacity) {
    return (ValueCells){arena_alloc(comparison->scratch, capacity * sizeof(ValueCell)), 0};
}

static void add_cell(InputComparison *comparison, ValueCells *cells, const Value *outer,
                     const ValueCell *parent) {
    builder_reset(&comparison->builder);
    const Value *value = path_unfold(outer, &comparison->builder);
    cells->items[cells->count++] = (ValueCell){
        value, outer, parent->sample_index, (uint8_t)get_cell_kind(value, outer),
        parent->is_inferred && value == outer}; // embedded JSON has quotes, so its types are exact
}

static double compute_certainty(size_t healthy_with, size_t healthy) {
    double proportion = (double)healthy_with / (double)healthy;
    return proportion > MAX_HEALTHY_PROPORTION ? 0 : healthy_with ? 0.7 * (1 - 2 * proportion) : 1;
}

int count_kinds(ValueCells cells, size_t counts[KIND_COUNT]) {
    int commonest = cells.items->kind;
    for (size_t i = 0; i < cells.count; i++)
        if (++counts[cells.items[i].kind] > counts[commonest])
            commonest = cells.items[i].kind;
    return commonest;
}

static void compare_kinds(InputComparison *comparison, ValueCells failing, ValueCells healthy) {
    size_t counts[KIND_COUNT] = {}, failing_counts[KIND_COUNT] = {};
    count_kinds(failing, failing_counts);
    int usual = count_kinds(healthy, counts);
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        if (!failing_counts[kind] || kind == usual)
            continue;
        ValuePredicate predicate = {.test = TEST_KIND, .kind = kind};
        size_t all = count_matching_samples(healthy, nullptr);
        bool both_numbers = (kind == TYPE_INTEGER || kind == TYPE_FLOAT) &&
                            (usual == TYPE_INTEGER || usual == TYPE_FLOAT);
        ValuePredicate is_usual = {.test = TEST_KIND, .kind = usual};
        InputDifference difference = {
            .kind = kind == TYPE_NULL ? DIFFERENCE_NULL : DIFFERENCE_TYPE,
            .failing = {.count = count_matching_samples(failing, &predicate), .kind = kind},
            .healthy = {count_matching_samples(healthy, &is_usual), all, .kind = usual}};
        for (size_t i = 0; i < failing.count; i++)
            difference.named |=
                failing.items[i].kind == kind &&
                references_have_value(&comparison->references, failing.items[i].value);
        double certainty = compute_certainty(count_matching_samples(healthy, &predicate), all);
        comparison_add_difference(comparison, &predicate, certainty * (both_numbers ? 0.8 : 1),
                                  difference);
    }
}

// Embedded JSON is selected by its parsed type.
static ValueCells filter_cells_by_type(InputComparison *comparison, ValueCells cells, int type) {
    size_t counts[KIND_COUNT] = {};
    if (count_kinds(cells, counts) == type && counts[type] == cells.count)
        return cells;
    ValueCells chosen = allocate_cells(comparison, cells.count);
    for (size_t i = 0; i < cells.count; i++)
        if (get_cell_kind(cells.items[i].value, cells.items[i].value) == type)
            chosen.items[chosen.count++] = cells.items[i];
    return chosen;
}

static HashMap collect_fields(InputComparison *comparison, const ValueCells sides[2]) {
    HashMap fields = {};
    for (int pass = 0; pass < 2; pass++)
        for (int side = 0; side < 2; side++)
            for (const ValueCell *cell = sides[side].items;
                 cell < sides[side].items + sides[side].count; cell++)
                for (size_t pair = 0; pair < cell->value->count; pair++) {
                    const Value *key = value_get_key(cell->value, pair);
                    if (key->kind != VALUE_STRING)
                        continue;
                    FieldCells *field = map_get(&fields, value_get_chars(key));
                    if (!field)
                        map_put(&fields, value_get_chars(key),
                                field = ARENA_NEW(comparison->scratch, FieldCells));
                    if (pass == 0) {
                        field->counts[side]++;
                        continue;
                    }
                    if (!field->sides[side].items)
                        field->sides[side] = allocate_cells(comparison, field->counts[side]);
                    add_cell(comparison, &field->sides[side], value_get_member(cell->value, pair),
                             cell);
                }
    return fields;
}

typedef struct {
    ValueCells failing, healthy;
    size_t healthy_owners;
    double new_key_probability; // high where keys are data, such as ids
} ObjectCells;

static void compare_presence(InputComparison *comparison, const ObjectCells *objects,
                             const FieldCells *field, size_t parent_size) {
    size_t all = objects->healthy_owners, with = count_matching_samples(field->sides[1], nullptr);
    size_t missing_count =
        objects->healthy.count - MIN_OF(field->counts[1], objects->healthy.count);
    double certainty = compute_certainty(missing_count, objects->healthy.count);
    InputDifference difference = {.kind = DIFFERENCE_MISSING,
                                  .healthy = {.count = with, .total = all}};
    if (field->counts[0] < objects->failing.count && certainty > 0) {
        Slice parent = slice_limit(buffer_view(&comparison->path), parent_size);
        ValuePredicate predicate = {TEST_LACKS_KEY, parent, .key = comparison->name};
        difference.failing.count = count_matching_samples(objects->failing, &predicate);
        comparison_add_difference(comparison, &predicate, certainty, difference);
    } else if (field->counts[0] && !with) {
        difference.kind = DIFFERENCE_EXTRA;
        difference.failing.count = count_matching_samples(field->sides[0], nullptr);
        difference.healthy.count = all;
        comparison_add_difference(comparison, &(ValuePredicate){.test = TEST_PRESENT},
                                  0.8 * MAX_OF(1 - objects->new_key_probability, 0), difference);
    }
}

static void compare_objects(InputComparison *comparison, ValueCells failing, ValueCells healthy) {
    CLEANUP(map_free) HashMap fields = collect_fields(comparison, (ValueCells[]){failing, healthy});
    if (join_inferred_fields(comparison, failing, &fields)) {
        map_free(&fields);
        fields = collect_fields(comparison, (ValueCells[]){failing, healthy});
    }
    ObjectCells objects = {failing, healthy, count_matching_samples(healthy, nullptr), 0};
    for (size_t i = 0; i < fields.entries.count && healthy.count > 1; i++)
        if (((const FieldCells *)fields.entries.items[i].value)->counts[1] == 1)
            objects.new_key_probability += 1 / (double)healthy.count;
    size_t parent_size = comparison->path.size;
    Slice parent_name = comparison->name;
    for (size_t i = 0; i < fields.entries.count; i++) {
        const FieldCells *field = fields.entries.items[i].value;
        comparison->name = fields.entries.items[i].key;
        path_append_name(&comparison->path, comparison->name);
        compare_presence(comparison, &objects, field, parent_size);
        compare_cells(comparison, field->sides[0], field->sides[1]);
        comparison->path.size = parent_size;
    }
    comparison->name = parent_name;
}

#define EVERY_ITEM SIZE_MAX

static ValueCells collect_items(InputComparison *comparison, ValueCells lists, size_t index) {
    size_t capacity = 0;
    for (size_t i = 0; i < lists.count; i++)
        capacity += index == EVERY_ITEM ? lists.items[i].value->count : 1;
    ValueCells items = allocate_cells(comparison, capacity);
    for (const ValueCell *list = lists.items; list < lists.items + lists.count; list++)
        for (size_t item = index == EVERY_ITEM ? 0 : index;
             item < list->value->count && item <= index; item++)
            add_cell(comparison, &items, &list->value->items[item], list);
    return items;
}

// Exports and some coders do not distinguish tuples from lists, so test for equal lengths.
static bool are_tuples(ValueCells lists) {
    const Value *first = lists.items->value;
    for (size_t i = 1; i < lists.count; i++)
        if (lists.items[i].value->count != first->count)
            return false;
    return first->count <= MAX_TUPLE_LENGTH;
}

static void compare_lists(InputComparison *comparison, ValueCells failing, ValueCells healthy) {
    compare_lengths(comparison, failing, healthy);
    bool by_index = are_tuples(healthy);
    // A comma within a string shifts the items after it.
    if (by_index && has_inferred_length(failing))
        by_index =
            are_tuples(failing) && failing.items->value->count == healthy.items->value->count;
    size_t parent_size = comparison->path.size;
    for (size_t i = 0; i < (by_index ? healthy.items->value->count : 1); i++) {
        if (by_index)
            path_append_index(&comparison->path, (int64_t)i);
        else
            buffer_append(&comparison->path, S("[*]"));
        size_t index = by_index ? i : EVERY_ITEM;
        compare_cells(comparison, collect_items(comparison, failing, index),
                      collect_items(comparison, healthy, index));
        comparison->path.size = parent_size;
    }
}

static void compare_cells(InputComparison *comparison, ValueCells failing, ValueCells healthy) {
    if (!failing.count || !healthy.count || comparison->path.size > MAX_FIELD_PATH_BYTES)
        return;
    // Free each field's cells before the next field's, since large elements have millions.
    Arena *parent_scratch = comparison->scratch;
    CLEANUP(arena_free) Arena scratch = {};
    comparison->scratch = comparison->builder.arena = &scratch;
    failing = compare_inferred_kinds(comparison, failing, healthy);
    compare_kinds(comparison, failing, healthy);
    bool is_done[KIND_COUNT] = {[TYPE_NULL] = true};
    for (size_t i = 0; i < failing.count; i++) {
        int type = get_cell_kind(failing.items[i].value, failing.items[i].value);
        if (is_done[type])
            continue;
        is_done[type] = true;
        ValueCells healthy_cells = filter_cells_by_type(comparison, healthy, type);
        if (healthy_cells.count)
            (type == TYPE_OBJECT ? compare_objects
             : type == TYPE_LIST ? compare_lists
                                 : compare_scalars)(
                comparison, filter_cells_by_type(comparison, failing, type), healthy_cells);
    }
    comparison->scratch = comparison->builder.arena = parent_scratch;
}

static ValueCells make_root_cells(InputComparison *comparison, ValueList values) {
    ValueCells cells = allocate_cells(comparison, values.count);
    for (size_t i = 0; i < values.count; i++)
        add_cell(comparison, &cells, &values.items[i].value,
                 &(ValueCell){.sample_index = (uint32_t)i,
                              .is_inferred = values.is_unquoted && values.items[i].is_inferred});
    return cells;
}

static int compare_scores(const void *a, const void *b) {
    const InputDifference *left = a, *right = b;
    int order = ORDER_OF(right->score, left->score);
    if (!order)
        order = ORDER_OF(left->kind, right->kind);
    return order ? order : slice_compare(left->path, right->path);
}

InputDifferences find_input_differences(ValueList failing, ValueList healthy, const Trace *trace,
                                        Arena *arena) {
    CLEANUP(arena_free) Arena scratch = {};
    InputComparison comparison = {.arena = arena,
                                  .scratch = &scratch,
                                  .builder = {.arena = &scratch},
                                  .references = parse_references(trace->chain->message, trace),
                                  .input_count = failing.count,
                                  .is_unquoted = failing.is_unquoted};
    buffer_append(&comparison.path, S("value"));
    compare_cells(&comparison, make_root_cells(&comparison, failing),
                  make_root_cells(&comparison, healthy));
    VEC_SORT(comparison.found, compare_scores);
    comparison.found.count = MIN_OF(comparison.found.count, MAX_DIFFERENCE_COUNT);
    InputDifferences differences = {ARENA_COPY_VEC(arena, comparison.found),
                                    comparison.found.count};
    VEC_FREE(comparison.found);
    buffer_free(&comparison.path);
    builder_free(&comparison.builder);
    return differences;
}
