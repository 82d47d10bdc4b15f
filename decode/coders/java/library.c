// Converts the serialized forms of library classes, such as ArrayList, to plain values.
#include "decode/coders/java/stream.h"

#include <stdckdint.h>

static Value make_list(const Value *items, size_t count, ValueShape shape) {
    return (Value){
        .kind = VALUE_LIST, .shape = (uint8_t)shape, .count = (uint32_t)count, .items = items};
}

static Value make_map(const Value *keys_and_values, size_t pairs) {
    return (Value){.kind = VALUE_MAP, .count = (uint32_t)pairs, .items = keys_and_values};
}

static bool convert_field(const JavaStreamObject *object, Value *value) {
    const Value *field = value_find(&object->fields, make_slice(object->class->field));
    *value = field ? *field : value_make_null();
    if (value->kind == VALUE_LIST && object->class->shape)
        value->shape = (uint8_t)object->class->shape;
    return field;
}

static bool convert_one_item(const JavaStreamObject *object, Value *value) {
    *value = make_list(value_find(&object->fields, make_slice(object->class->field)), 1,
                       object->class->shape);
    return value->items != nullptr;
}

static bool convert_items(const JavaStreamObject *object, Value *value) {
    *value = make_list(object->objects.items, object->objects.count, object->class->shape);
    return true;
}

// The first object is the comparator.
static bool convert_tree_set(const JavaStreamObject *object, Value *value) {
    const Value *objects = &object->objects;
    if (objects->count > 0)
        *value = make_list(objects->items + 1, objects->count - 1, SHAPE_SET);
    return objects->count > 0;
}

static bool convert_vector(const JavaStreamObject *object, Value *value) {
    const Value *elements = find_field_with_kind(&object->fields, S("elementData"), VALUE_LIST);
    int64_t count;
    if (!elements || !get_integer_field(&object->fields, S("elementCount"), &count) ||
        (uint64_t)count > elements->count)
        return false;
    *value = make_list(elements->items, (size_t)count, SHAPE_PLAIN);
    return true;
}

static bool convert_pairs(const JavaStreamObject *object, Value *value) {
    *value = make_map(object->objects.items, object->objects.count / 2);
    return object->objects.count % 2 == 0;
}

// The entries end with two nulls.
static bool convert_concurrent_map(const JavaStreamObject *object, Value *value) {
    return convert_pairs(object, value) && value->count-- > 0;
}

static bool zip_pairs(const JavaStreamObject *object, const Value *keys, const Value *values,
                      size_t count, Value *value) {
    Value *pairs = arena_alloc(object->builder->arena, 2 * count * sizeof *pairs);
    for (size_t i = 0; i < count; i++) {
        pairs[2 * i] = keys[i];
        pairs[2 * i + 1] = values[i];
    }
    *value = make_map(pairs, count);
    return true;
}

static bool convert_one_pair(const JavaStreamObject *object, Value *value) {
    const Value *key = value_find(&object->fields, S("k"));
    const Value *item = value_find(&object->fields, S("v"));
    return key && item && zip_pairs(object, key, item, 1, value);
}

static bool convert_guava_map(const JavaStreamObject *object, Value *value) {
    const Value *keys = find_field_with_kind(&object->fields, S("keys"), VALUE_LIST);
    const Value *values = find_field_with_kind(&object->fields, S("values"), VALUE_LIST);
    return keys && values && keys->count == values->count &&
           zip_pairs(object, keys->items, values->items, keys->count, value);
}

// List.of, Set.of and Map.of.
static bool convert_immutable(const JavaStreamObject *object, Value *value) {
    enum { TAG_SET = 2, TAG_MAP = 3 };
    int64_t tag;
    if (!get_integer_field(&object->fields, S("tag"), &tag))
        return false;
    *value = make_list(object->objects.items, object->objects.count,
                       (tag & 0xff) == TAG_SET ? SHAPE_SET : SHAPE_PLAIN);
    return (tag & 0xff) != TAG_MAP || convert_pairs(object, value);
}

static bool convert_big_integer(const JavaStreamObject *object, Value *value) {
    const Value *magnitude = find_field_with_kind(&object->fields, S("magnitude"), VALUE_BYTES);
    int64_t sign;
    if (!magnitude || !get_integer_field(&object->fields, S("signum"), &sign))
        return false;
    unsigned char *bytes = arena_zalloc(object->builder->arena, magnitude->count + 1, 1);
    memcpy(bytes + 1, magnitude->chars, magnitude->count);
    unsigned carry = 1;
    for (size_t i = magnitude->count + 1; sign < 0 && i-- > 0; carry >>= 8) {
        carry += bytes[i] ^ 0xffU;
        bytes[i] = (unsigned char)carry;
    }
    // Charge for the size: back-references can repeat a magnitude, and decimal conversion is
    // quadratic.
    return builder_count(object->builder, magnitude->count) &&
           value_decode_twos_complement(object->builder,
                                        (Slice){(const char *)bytes, magnitude->count + 1}, value);
}

static bool convert_big_decimal(const JavaStreamObject *object, Value *value) {
    const Value *unscaled = value_find(&object->fields, S("intVal"));
    int64_t scale;
    if (!unscaled || (unscaled->kind != VALUE_INT && unscaled->kind != VALUE_BIG_INT) ||
        !get_integer_field(&object->fields, S("scale"), &scale))
        return false;
    *value = value_make_decimal(object->builder->arena, unscaled, (int32_t)scale);
    return true;
}

static bool convert_uuid(const JavaStreamObject *object, Value *value) {
    int64_t high, low;
    if (!get_integer_field(&object->fields, S("mostSigBits"), &high) ||
        !get_integer_field(&object->fields, S("leastSigBits"), &low))
        return false;
    *value = value_make_uuid(object->builder->arena, (uint64_t)high, (uint64_t)low);
    return true;
}

static bool convert_millis(const JavaStreamObject *object, Slice type, int64_t millis, Micros extra,
                           Value *value) {
    Arena *arena = object->builder->arena;
    Micros time;
    if (ckd_mul(&time, millis, MICROS_PER_MILLI) || ckd_add(&time, time, extra) ||
        time == TIME_UNKNOWN)
        return false;
    *value = value_make_typed(arena, type, arena_format_time(arena, time));
    return true;
}

// A java.sql.Timestamp is a Date in whole seconds, plus a `nanos` field.
static bool convert_date(const JavaStreamObject *object, Value *value) {
    Slice block = object->block;
    uint64_t millis;
    int64_t nanos;
    Slice type =
        get_integer_field(&object->fields, S("nanos"), &nanos) ? S("Timestamp") : S("Date");
    return read_big_endian(&block, 8, &millis) && nanos % 1000 == 0 &&
           convert_millis(object, type, (int64_t)millis, nanos / 1000, value);
}

static bool convert_joda_time(const JavaStreamObject *object, Value *value) {
    int64_t millis;
    return get_integer_field(&object->fields, S("iMillis"), &millis) &&
           convert_millis(object, S("Timestamp"), millis, 0, value);
}

static bool convert_joda_duration(const JavaStreamObject *object, Value *value) {
    int64_t millis;
    if (!get_integer_field(&object->fields, S("iMillis"), &millis))
        return false;
    *value = java_make_joda_duration(object->builder->arena, millis);
    return true;
}

#define CLASS(literal, ...) {.name = NAME(literal), .convert = __VA_ARGS__}

static const JavaLibraryClass classes[] = {
    CLASS("java.lang.Boolean", convert_field, "value"),
    CLASS("java.lang.Byte", convert_field, "value"),
    CLASS("java.lang.Character", convert_field, "value"),
    CLASS("java.lang.Double", convert_field, "value"),
    CLASS("java.lang.Float", convert_field, "value"),
    CLASS("java.lang.Integer", convert_field, "value"),
    CLASS("java.lang.Long", convert_field, "value"),
    CLASS("java.lang.Short", convert_field, "value"),
    CLASS("java.math.BigDecimal", convert_big_decimal),
    CLASS("java.math.BigInteger", convert_big_integer),
    CLASS("java.time.Ser", java_convert_time),
    CLASS("java.util.ArrayDeque", convert_items),
    CLASS("java.util.ArrayList", convert_items),
    CLASS("java.util.Arrays$ArrayList", convert_field, "a"),
    CLASS("java.util.CollSer", convert_immutable),
    CLASS("java.util.Collections$EmptyList", convert_items),
    CLASS("java.util.Collections$EmptyMap", convert_pairs),
    CLASS("java.util.Collections$EmptySet", convert_items, .shape = SHAPE_SET),
    CLASS("java.util.Collections$SingletonList", convert_one_item, "element"),
    CLASS("java.util.Collections$SingletonMap", convert_one_pair),
    CLASS("java.util.Collections$SingletonSet", convert_one_item, "element", SHAPE_SET),
    CLASS("java.util.Collections$SynchronizedCollection", convert_field, "c"),
    CLASS("java.util.Collections$SynchronizedMap", convert_field, "m"),
    CLASS("java.util.Collections$UnmodifiableCollection", convert_field, "c"),
    CLASS("java.util.Collections$UnmodifiableMap", convert_field, "m"),
    CLASS("java.util.Date", convert_date),
    CLASS("java.util.EnumMap", convert_pairs),
    CLASS("java.util.EnumSet$SerializationProxy", convert_field, "elements", SHAPE_SET),
    CLASS("java.util.HashMap", convert_pairs),
    CLASS("java.util.HashSet", convert_items, .shape = SHAPE_SET),
    CLASS("java.util.Hashtable", convert_pairs),
    CLASS("java.util.LinkedList", convert_items),
    CLASS("java.util.TreeMap", convert_pairs),
    CLASS("java.util.TreeSet", convert_tree_set),
    CLASS("java.util.UUID", convert_uuid),
    CLASS("java.util.Vector", convert_vector),
    CLASS("java.util.concurrent.ConcurrentHashMap", convert_concurrent_map),
    CLASS("java.util.concurrent.CopyOnWriteArrayList", convert_items),
    CLASS("org.joda.time.Instant", convert_joda_time),
    CLASS("org.joda.time.base.BaseDateTime", convert_joda_time),
    CLASS("org.joda.time.base.BaseDuration", convert_joda_duration),
    CLASS("com.google.common.collect.ImmutableList$SerializedForm", convert_field, "elements"),
    CLASS("com.google.common.collect.ImmutableMap$SerializedForm", convert_guava_map),
    CLASS("com.google.common.collect.ImmutableSet$SerializedForm", convert_field, "elements",
          SHAPE_SET),
};

const JavaLibraryClass *java_find_library_class(Slice name) {
    // Beam and other libraries vendor Guava under their own package.
    size_t guava = slice_ends_with(name, S("$SerializedForm"))
                       ? slice_find(name, S("com.google.common."))
                       : SLICE_NOT_FOUND;
    if (guava != SLICE_NOT_FOUND)
        name = slice_skip(name, guava);
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (slice_equal(classes[i].name, name))
            return &classes[i];
    return nullptr;
}
