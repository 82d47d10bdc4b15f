#include "analysis/profile/frequency_sketch.h"

#include "base/hash.h"
#include "decode/value/compare.h"
#include "decode/value/json.h"

#include <math.h>

#define MAX_ENTRY_COUNT 512
#define MAX_VALUE_BYTES 120
#define MIN_SLOT_COUNT 32
// A merge has up to twice MAX_ENTRY_COUNT entries.
#define MAX_SLOT_COUNT (4 * MAX_ENTRY_COUNT)
#define MIN_SLOTS_PER_ENTRY 4
#define REGISTER_BITS 12
#define REGISTERS (1U << REGISTER_BITS)

struct SketchEntry {
    uint64_t hash;
    size_t count;
    size_t max_error;  // upper bound on the occurrences that were not counted
    Value value;       // if it has chars, `integer` is their offset in the sketch's `chars`
    uint8_t name_size; // a typed value's chars start with its type's name
    bool is_truncated;
    // Set once `count` exceeds the sketch's `max_error`; a rarer value is never reported.
    bool has_value;
};

// A container is stored as JSON.
static bool stores_chars(const Value *value) {
    return value_has_chars(value) || value->kind >= VALUE_TYPED;
}

// Returns the slot of `hash`, which is 0 if it has no entry. The sketch must have slots.
static inline uint16_t *find_slot(const FrequencySketch *sketch, uint64_t hash) {
    for (size_t index = hash;; index++) {
        uint16_t *slot = &sketch->slots[index & (sketch->slot_count - 1)];
        if (*slot == 0 || sketch->entries.items[*slot - 1].hash == hash)
            return slot;
    }
}

static void rebuild_slots(FrequencySketch *sketch) {
    memset(sketch->slots, 0, sketch->slot_count * sizeof *sketch->slots);
    for (size_t i = 0; i < sketch->entries.count; i++)
        *find_slot(sketch, sketch->entries.items[i].hash) = (uint16_t)(i + 1);
}

// Grows in large steps, since each batch fills its own sketches from empty.
[[gnu::noinline]] static void grow_slots(FrequencySketch *sketch) {
    sketch->slot_count = MAX_OF(8 * sketch->slot_count, MIN_SLOT_COUNT);
    free(sketch->slots);
    sketch->slots = must_alloc(sketch->slot_count * sizeof *sketch->slots);
    VEC_RESERVE(sketch->entries, MIN_OF(sketch->slot_count / MIN_SLOTS_PER_ENTRY, MAX_ENTRY_COUNT));
    rebuild_slots(sketch);
}

static void update_registers(uint8_t *registers, uint64_t hash) {
    uint8_t rank = (uint8_t)(__builtin_clzll(hash << REGISTER_BITS | 1) + 1);
    uint8_t *slot = &registers[hash >> (64 - REGISTER_BITS)];
    *slot = MAX_OF(*slot, rank);
}

static void merge_registers(uint8_t *restrict into, const uint8_t *restrict from) {
    for (size_t i = 0; i < REGISTERS; i++)
        into[i] = MAX_OF(into[i], from[i]);
}

static void start_estimating(FrequencySketch *sketch) {
    if (sketch->registers)
        return;
    sketch->registers = must_zalloc(REGISTERS, 1);
    for (size_t i = 0; i < sketch->entries.count; i++)
        update_registers(sketch->registers, sketch->entries.items[i].hash);
}

static Slice get_entry_chars(const FrequencySketch *sketch, const SketchEntry *entry) {
    if (!stores_chars(&entry->value))
        return (Slice){};
    return slice_limit(slice_skip(buffer_view(&sketch->chars), (size_t)entry->value.integer),
                       entry->value.count);
}

static void copy_value(FrequencySketch *sketch, SketchEntry *entry, const FrequencySketch *from,
                       const SketchEntry *source) {
    Slice chars = get_entry_chars(from, source);
    entry->value = source->value;
    entry->name_size = source->name_size;
    entry->is_truncated = source->is_truncated;
    entry->has_value = true;
    if (stores_chars(&entry->value)) {
        entry->value.integer = (int64_t)sketch->chars.size;
        buffer_append(&sketch->chars, chars);
    }
}

// Finds the entry of `hash`, or adds one with a count of 0.
static inline SketchEntry *intern_entry(FrequencySketch *sketch, uint64_t hash) {
    if (MIN_SLOTS_PER_ENTRY * sketch->entries.count >= sketch->slot_count &&
        sketch->slot_count < MAX_SLOT_COUNT)
        grow_slots(sketch);
    uint16_t *slot = find_slot(sketch, hash);
    if (*slot)
        return &sketch->entries.items[*slot - 1];
    if (sketch->registers)
        update_registers(sketch->registers, hash);
    VEC_PUSH(sketch->entries, (SketchEntry){.hash = hash, .max_error = sketch->max_error});
    *slot = (uint16_t)sketch->entries.count;
    return &VEC_LAST(sketch->entries);
}

// Returns the `rank`th largest of `bounds`, counting from 0, by bisection between `low` and the
// maximum. Returns `low` if that is larger.
static size_t select_bound(const size_t *bounds, size_t count, size_t rank, size_t low) {
    size_t high = low;
    for (size_t i = 0; count > rank && i < count; i++)
        high = MAX_OF(high, bounds[i]);
    while (low < high) {
        size_t middle = low + (high - low) / 2, larger_count = 0;
        for (size_t i = 0; i < count; i++)
            larger_count += bounds[i] > middle;
        if (larger_count > rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Evicts at least the less frequent half.
[[gnu::noinline]] static void evict_entries(FrequencySketch *sketch) {
    start_estimating(sketch);
    size_t bounds[2 * MAX_ENTRY_COUNT], count = 0, floor = sketch->max_error + 1;
    FrequencySketch old = *sketch;
    for (size_t i = 0; i < old.entries.count; i++) {
        bounds[count] = old.entries.items[i].count + old.entries.items[i].max_error;
        count += bounds[count] > floor;
    }
    floor = select_bound(bounds, count, MAX_ENTRY_COUNT / 2, floor);
    sketch->max_error = floor;
    sketch->entries.count = 0;
    sketch->chars = (Buffer){};
    for (size_t i = 0; i < old.entries.count; i++) {
        if (old.entries.items[i].count + old.entries.items[i].max_error <= floor)
            continue;
        // A copy, since the kept entry may overwrite it.
        SketchEntry entry = old.entries.items[i];
        SketchEntry *kept = &sketch->entries.items[sketch->entries.count++];
        *kept = entry;
        if (entry.has_value)
            copy_value(sketch, kept, &old, &entry);
    }
    buffer_free(&old.chars);
    rebuild_slots(sketch);
}

static Slice truncate_chars(Slice chars) {
    size_t size = MIN_OF(chars.size, MAX_VALUE_BYTES);
    for (int step = 0; step < 3 && size < chars.size && (chars.data[size] & 0xc0) == 0x80; step++)
        size--;
    return slice_limit(chars, size);
}

[[gnu::noinline]] static void store_value(FrequencySketch *sketch, SketchEntry *entry,
                                          const Value *value, Slice chars) {
    entry->value = *value;
    entry->has_value = true;
    if (!stores_chars(value))
        return;
    Slice name = value->kind == VALUE_TYPED ? truncate_chars(value_get_type(value)) : S("");
    Slice kept = truncate_chars(chars);
    entry->value.integer = (int64_t)sketch->chars.size;
    entry->value.count = (uint32_t)(name.size + kept.size);
    entry->name_size = (uint8_t)name.size;
    entry->is_truncated = kept.size < chars.size;
    buffer_append(&sketch->chars, name);
    buffer_append(&sketch->chars, kept);
}

static inline void add_hashed_value(FrequencySketch *sketch, const Value *value, Slice chars,
                                    uint64_t hash) {
    sketch->total++;
    if (sketch->entries.count >= MAX_ENTRY_COUNT && !*find_slot(sketch, hash))
        evict_entries(sketch);
    SketchEntry *entry = intern_entry(sketch, hash);
    if (++entry->count > sketch->max_error && !entry->has_value)
        store_value(sketch, entry, value, chars);
}

// Not inlined, so that its cleanup does not slow scalars down.
[[gnu::noinline]] static void add_container(FrequencySketch *sketch, const Value *value) {
    CLEANUP(buffer_free) Buffer json = {};
    json_write(&json, value);
    add_hashed_value(sketch, value, buffer_view(&json), hash_bytes(buffer_view(&json), VALUE_LIST));
}

[[gnu::flatten]] void sketch_add(FrequencySketch *sketch, const Value *value) {
    if (value->kind >= VALUE_LIST) {
        add_container(sketch, value);
    } else if (stores_chars(value)) {
        add_hashed_value(sketch, value, value_get_chars(value),
                         hash_bytes(value_get_chars(value), value->kind));
    } else {
        uint64_t bits = value->kind == VALUE_BOOL ? value->boolean : (uint64_t)value->integer;
        add_hashed_value(sketch, value, S(""),
                         hash_number(value->kind == VALUE_NULL ? 0 : bits, value->kind));
    }
}

void sketch_merge(FrequencySketch *into, const FrequencySketch *from) {
    if (from->registers) {
        start_estimating(into);
        merge_registers(into->registers, from->registers);
    }
    for (size_t i = 0; from->max_error && i < into->entries.count; i++)
        if (!*find_slot(from, into->entries.items[i].hash))
            into->entries.items[i].max_error += from->max_error;
    for (size_t i = 0; i < from->entries.count; i++) {
        const SketchEntry *source = &from->entries.items[i];
        SketchEntry *entry = intern_entry(into, source->hash);
        entry->count += source->count;
        entry->max_error += source->max_error;
        // A count above the sum of both errors was above one of them, so that entry has the value.
        if (entry->count > into->max_error + from->max_error && !entry->has_value)
            copy_value(into, entry, from, source);
    }
    into->total += from->total;
    into->max_error += from->max_error;
    if (into->entries.count > MAX_ENTRY_COUNT)
        evict_entries(into);
}

static size_t estimate_distinct(const FrequencySketch *sketch) {
    double sum = 0, empty = 0, count = REGISTERS;
    for (size_t i = 0; i < REGISTERS; i++) {
        sum += ldexp(1, -sketch->registers[i]);
        empty += sketch->registers[i] == 0;
    }
    double estimate = 0.7213 / (1 + 1.079 / count) * count * count / sum;
    if (estimate <= 2.5 * count && empty > 0)
        estimate = count * log(count / empty);
    return MIN_OF(MAX_OF((size_t)llround(estimate), MAX_ENTRY_COUNT + 1), sketch->total);
}

static TopValue make_top_value(const FrequencySketch *sketch, const SketchEntry *entry,
                               ValueBuilder *builder) {
    TopValue top = {entry->value, entry->is_truncated, entry->count};
    Slice chars = arena_copy(builder->arena, get_entry_chars(sketch, entry));
    builder_reset(builder);
    if (value_has_chars(&entry->value))
        top.value = value_make_chars(entry->is_truncated && entry->value.kind == VALUE_BIG_INT
                                         ? VALUE_TEXT
                                         : entry->value.kind,
                                     chars);
    else if (entry->value.kind == VALUE_TYPED)
        top.value = value_make_typed(builder->arena, slice_limit(chars, entry->name_size),
                                     slice_skip(chars, entry->name_size));
    else if (chars.data && !json_parse(chars, JSON_TAGGED, builder, &top.value, nullptr))
        top.value = value_make_text(chars);
    return top;
}

static int compare_top_values(const void *a, const void *b) {
    const TopValue *x = a, *y = b;
    return x->count != y->count ? ORDER_OF(y->count, x->count)
                                : compare_by_kind_and_value(&x->value, &y->value);
}

TopValues sketch_summarize(const FrequencySketch *sketch, ValueBuilder *builder) {
    TopValue *items = ARENA_ARRAY(builder->arena, TopValue, sketch->entries.count);
    size_t count = 0;
    for (size_t i = 0; i < sketch->entries.count; i++)
        if (sketch->entries.items[i].count > sketch->max_error)
            items[count++] = make_top_value(sketch, &sketch->entries.items[i], builder);
    qsort(items, count, sizeof *items, compare_top_values);
    bool is_exact = !sketch->registers;
    return (TopValues){items,         count,
                       sketch->total, is_exact ? sketch->entries.count : estimate_distinct(sketch),
                       is_exact,      sketch->max_error};
}

void sketch_free(FrequencySketch *sketch) {
    VEC_FREE(sketch->entries);
    free(sketch->slots);
    free(sketch->registers);
    buffer_free(&sketch->chars);
}
