#include "analysis/profile/fields.h"

#include "analysis/profile/frequency_sketch.h"
#include "analysis/profile/numeric_summary.h"
#include "base/hash.h"
#include "decode/value/compare.h"

#include <math.h>

// Limit the field count: a map with dynamic keys has unbounded cardinality.
#define MAX_CHILD_COUNT 1000
#define MAX_FIELD_COUNT 4000

struct FieldAccumulator {
    FieldProfile counts; // only the counters; summarize_field computes the rest
    FieldAccumulator *first_child, *last_child, *next_sibling;
    size_t child_count;
    // Lookup cache: the fields that came first in it and after it in the previous element.
    FieldAccumulator *predicted_child, *predicted_next;
    Value key; // in its parent: a name or an index; null for [*] and for any other key
    bool is_item;

    size_t last_sample, last_sample_value_count;
    uint64_t sum_of_squares; // sum of the squared value counts per sample
    NumberAccumulator numbers, lengths;
    FrequencySketch sketch;
};

typedef struct {
    FieldSet *fields;
    uint64_t random_bits;
    ValueBuilder *builder;
    unsigned inferred_kinds; // a bit for each ValueKind that is only one reading of the text
} FieldVisit;

void time_range_merge(TimeRange *range, TimeRange other) {
    if (other.first == TIME_UNKNOWN)
        return;
    range->first = range->first == TIME_UNKNOWN ? other.first : MIN_OF(range->first, other.first);
    range->last = MAX_OF(range->last, other.last);
}

// Finds or adds the field. Returns nullptr at the field count limit.
static FieldAccumulator *intern_field(FieldSet *fields, Slice path, FieldAccumulator *parent) {
    size_t number = map_find(&fields->paths, path);
    if (number != MAP_ABSENT)
        return fields->items.items[number];
    if (parent &&
        (parent->child_count == MAX_CHILD_COUNT || fields->items.count == MAX_FIELD_COUNT)) {
        parent->counts.has_more_fields = true;
        return nullptr;
    }
    FieldAccumulator *field = NEW(FieldAccumulator);
    number = map_add(&fields->paths, path, nullptr);
    field->counts = (FieldProfile){.path = fields->paths.entries.items[number].key,
                                   .depth = parent ? parent->counts.depth + 1 : 0,
                                   .times = NO_TIME_RANGE};
    if (parent) {
        *(parent->child_count++ ? &parent->last_child->next_sibling : &parent->first_child) = field;
        parent->last_child = field;
    }
    VEC_PUSH(fields->items, field);
    return field;
}

// As slice_equal, without a call to memcmp for the short names that most keys are.
static inline bool is_same_name(const Value *a, const Value *b) {
    size_t size = a->count;
    if (size != b->count || size == 0)
        return size == b->count;
    const char *x = a->chars, *y = b->chars;
    if (size < 4)
        return x[0] == y[0] && x[size / 2] == y[size / 2] && x[size - 1] == y[size - 1];
    if (size <= 8)
        return memcmp(x, y, 4) == 0 && memcmp(x + size - 4, y + size - 4, 4) == 0;
    return memcmp(x, y, size) == 0;
}

// `key` is nullptr for the items of a sequence.
static bool has_key(const FieldAccumulator *field, const Value *key) {
    if (!key)
        return field->is_item;
    return key->kind == field->key.kind &&
           (key->kind == VALUE_STRING
                ? is_same_name(key, &field->key)
                : key->kind == VALUE_INT && key->integer == field->key.integer);
}

[[gnu::noinline]] static FieldAccumulator *intern_child(FieldSet *fields, FieldAccumulator *parent,
                                                        const Value *key) {
    fields->path.size = 0;
    buffer_append(&fields->path, parent->counts.path);
    if (key)
        path_append_key(&fields->path, key);
    else
        buffer_append(&fields->path, S("[*]"));
    size_t field_count = fields->items.count;
    FieldAccumulator *field = intern_field(fields, buffer_view(&fields->path), parent);
    if (fields->items.count > field_count) {
        field->is_item = !key;
        if (key && (key->kind == VALUE_STRING || key->kind == VALUE_INT))
            field->key = value_copy(&fields->keys, key);
    }
    return field;
}

static inline void count_scalar(FieldAccumulator *field, const Value *value, uint64_t random_bits) {
    double nearest;
    Micros time;
    sketch_add(&field->sketch, value);
    if (value->kind != VALUE_STRING && value_to_double(value, &nearest)) {
        if (isfinite(nearest))
            numbers_add(&field->numbers, value, nearest, random_bits);
    } else if (value_to_time(value, &time)) {
        time_range_merge(&field->counts.times, (TimeRange){time, time});
        field->counts.time_count++;
    }
}

static inline void count_value(const FieldVisit *visit, FieldAccumulator *field,
                               const Value *outer);

// The items of a sequence share the path [*]. A path is formatted only if its key is unexpected.
[[gnu::hot]] static void count_children(const FieldVisit *visit, FieldAccumulator *parent,
                                        const Value *container) {
    bool is_list = container->kind == VALUE_LIST;
    bool merges_items = is_sequence(container, parent->counts.depth);
    FieldAccumulator **predicted = &parent->predicted_child;
    for (size_t i = 0; i < container->count; i++) {
        Value index = value_make_int((int64_t)i);
        const Value *key = merges_items ? nullptr : is_list ? &index : value_get_key(container, i);
        if (!*predicted || !has_key(*predicted, key))
            *predicted = intern_child(visit->fields, parent, key);
        FieldAccumulator *field = *predicted;
        if (!field)
            continue;
        if (!merges_items)
            predicted = &field->predicted_next;
        count_value(visit, field, is_list ? &container->items[i] : value_get_member(container, i));
    }
}

[[gnu::always_inline]] static inline void count_value(const FieldVisit *visit,
                                                      FieldAccumulator *field, const Value *outer) {
    FieldProfile *counts = &field->counts;
    bool can_descend = counts->path.size <= MAX_FIELD_PATH_BYTES;
    const Value *value =
        can_descend && value_has_chars(outer) ? path_unfold(outer, visit->builder) : outer;
    uint64_t random_bits = visit->random_bits;
    if (field->last_sample == visit->fields->samples) {
        random_bits = hash_number(field->last_sample_value_count, random_bits);
    } else {
        field->last_sample = visit->fields->samples;
        field->last_sample_value_count = 0;
        counts->present++;
    }
    field->sum_of_squares += 2 * field->last_sample_value_count++ + 1;
    counts->count++;
    FieldType type = get_field_type(outer);
    counts->types[type]++;
    if (outer->shape == SHAPE_UNQUOTED || visit->inferred_kinds & 1U << outer->kind)
        counts->inferred_types[type]++;
    counts->json_count += outer != value;
    if (type == TYPE_STRING || type == TYPE_BYTES || type == TYPE_TEXT || type == TYPE_LIST)
        numbers_add_size(&field->lengths, outer->count, random_bits);
    if (value->kind >= VALUE_LIST)
        counts->container_count++;
    else if (type != TYPE_NULL)
        count_scalar(field, outer, random_bits);
    if (value->kind < VALUE_LIST || !can_descend)
        return;
    // JSON has quotes, so its types are certain.
    FieldVisit inner = *visit;
    inner.inferred_kinds = outer == value ? visit->inferred_kinds : 0;
    count_children(&inner, field, value);
}

// Java and Go print strings without quotes, so a string may read as another type, and a container
// that holds one may not split.
static unsigned get_inferred_kinds(Sample *sample) {
    const Element *element = sample_get_element(sample);
    if (element->sdk != SDK_JAVA && element->sdk != SDK_GO)
        return 0;
    unsigned kinds = 1U << VALUE_TEXT;
    if (element->value_inferred)
        kinds |= 1U << VALUE_LIST | 1U << VALUE_MAP;
    // An export does not record which of an element's scalars were inferred.
    if (element->value_inferred && sample_is_exported(sample))
        kinds |= 1U << VALUE_BOOL | 1U << VALUE_INT | 1U << VALUE_BIG_INT | 1U << VALUE_FLOAT;
    return kinds;
}

void fields_add(FieldSet *fields, Sample *sample, uint64_t random_bits) {
    if (fields->samples++ == 0)
        intern_field(fields, S("value"), nullptr);
    FieldVisit visit = {fields, random_bits, &sample->builder, get_inferred_kinds(sample)};
    count_value(&visit, fields->items.items[0], &sample_get_element(sample)->value);
}

static void merge_field(FieldSet *fields, FieldAccumulator *parent, const FieldAccumulator *from) {
    FieldAccumulator *into = intern_field(fields, from->counts.path, parent);
    if (!into)
        return;
    FieldProfile *counts = &into->counts;
    counts->present += from->counts.present;
    counts->count += from->counts.count;
    for (size_t i = 0; i < TYPE_COUNT; i++) {
        counts->types[i] += from->counts.types[i];
        counts->inferred_types[i] += from->counts.inferred_types[i];
    }
    counts->json_count += from->counts.json_count;
    counts->container_count += from->counts.container_count;
    counts->has_more_fields |= from->counts.has_more_fields;
    counts->time_count += from->counts.time_count;
    time_range_merge(&counts->times, from->counts.times);
    into->sum_of_squares += from->sum_of_squares;
    numbers_merge(&into->numbers, &from->numbers);
    numbers_merge(&into->lengths, &from->lengths);
    sketch_merge(&into->sketch, &from->sketch);
    for (const FieldAccumulator *child = from->first_child; child; child = child->next_sibling)
        merge_field(fields, into, child);
}

void fields_merge(FieldSet *into, const FieldSet *from) {
    into->samples += from->samples;
    if (from->items.count)
        merge_field(into, nullptr, from->items.items[0]);
}

// Writes the field and its descendants in preorder. Returns the next output position.
static FieldProfile *summarize_field(const FieldSet *fields, const FieldAccumulator *field,
                                     const FieldProfile *parent, FieldProfile *out,
                                     ValueBuilder *builder) {
    *out = field->counts;
    out->parent = parent;
    out->missing = fields->samples - out->present;
    // Kish's effective sample size.
    out->effective_size = (double)out->count * (double)out->count / (double)field->sum_of_squares;
    out->numbers = numbers_summarize(&field->numbers, builder->arena);
    out->lengths = numbers_summarize(&field->lengths, builder->arena);
    out->top = sketch_summarize(&field->sketch, builder);
    FieldProfile *next = out + 1;
    for (const FieldAccumulator *child = field->first_child; child; child = child->next_sibling)
        next = summarize_field(fields, child, out, next, builder);
    return next;
}

const FieldProfile *fields_summarize(const FieldSet *fields, ValueBuilder *builder) {
    FieldProfile *profiles = ARENA_ARRAY(builder->arena, FieldProfile, fields->items.count);
    if (fields->items.count)
        summarize_field(fields, fields->items.items[0], nullptr, profiles, builder);
    return profiles;
}

void fields_free(FieldSet *fields) {
    for (size_t i = 0; i < fields->items.count; i++) {
        FieldAccumulator *field = fields->items.items[i];
        numbers_free(&field->numbers);
        numbers_free(&field->lengths);
        sketch_free(&field->sketch);
        free(field);
    }
    VEC_FREE(fields->items);
    arena_free(&fields->keys);
    map_free(&fields->paths);
    buffer_free(&fields->path);
}

FieldType field_get_dominant_type(const FieldProfile *field) {
    FieldType main = TYPE_NULL;
    for (FieldType type = TYPE_NULL + 1; type < TYPE_COUNT; type++)
        if (field->types[type] > (main == TYPE_NULL ? 0 : field->types[main]))
            main = type;
    return main;
}

bool field_has_inferred_type(const FieldProfile *field) {
    const size_t *inferred = field->inferred_types;
    return inferred[TYPE_BOOLEAN] || inferred[TYPE_INTEGER] || inferred[TYPE_FLOAT] ||
           ((inferred[TYPE_LIST] || inferred[TYPE_OBJECT]) && field->types[TYPE_STRING]);
}
